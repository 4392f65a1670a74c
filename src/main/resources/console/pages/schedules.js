// The user's schedules; for an admin, everyone's.

import { appLink } from '../apps/parts.js';
import { get, post, send } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { dateTime, fromNow } from '../lib/format.js';
import { filter, paged } from '../lib/paged.js';
import { href, segment } from '../lib/router.js';
import { badge, card, empty, heading, searchBox, table, time, withLinks } from '../lib/ui.js';
import { h } from '../lib/view.js';

const COLUMNS = [
  {
    title: 'Name',
    class: 'lead',
    cell: ({ name, user, paused }) => [h('a', { href: href('/apps', { tag: `schedule:${name}`, user }), title: 'What it has submitted' }, name), ' ', paused && badge('PAUSED')],
  },
  { title: 'User', cell: ({ user }) => h('span.clip', null, user) },
  { title: 'Cron line', cell: ({ cron, zone, overlap }) => [h('code.nowrap', null, cron), h('small.below', null, zone, overlap && ' · may overlap')] },
  { title: 'Next tick', cell: ({ nextAt }) => (nextAt ? [h('time', null, dateTime(nextAt)), h('small.below', null, fromNow(nextAt))] : '–') },
  {
    title: 'Last tick',
    class: 'wide',
    cell: ({ lastTick: tick }) => (tick ? [badge(tick.outcome), ' ', time(tick.at), tick.message && h('small.below', null, withLinks(tick.message))] : 'None yet'),
  },
  { title: 'Last application', cell: ({ lastAppId }) => (lastAppId ? appLink(lastAppId) : '–') },
  { title: '', class: 'num action', cell: buttons },
];

/** @param {import('../main.js').Page} page */
export default function Schedules({ query, me }) {
  if (me.role === 'VIEWER') return [heading('Schedules'), card(null, null, empty('Not allowed', 'Only its owner and administrators may see a schedule.'))];
  const load = ({ user, after, limit }, signal) => get('/schedules', { user, after, limit }, signal);
  return [
    heading('Schedules', me.role === 'ADMIN' && searchBox('User', query.user, (user) => filter({ user }))),
    card(null, null, paged(load, ({ items }) => (items.length
      ? table(COLUMNS, items, ({ user, name }) => `${name} ${user}`)
      : empty('No schedules', 'Make one with ', h('code', null, "heddle schedules create nightly --cron '0 2 * * *' job.yaml"))))),
  ];
}

function buttons({ name, user, paused }) {
  const path = `/schedules/${segment(name)}`;
  const options = { query: { user } };
  const button = (confirm, text, call, done) => h('button', {
    'aria-label': `${confirm} ${name}`,
    onclick: () => ask({ title: `${confirm} ${name}?`, body: h('p', null, text), confirm, danger: confirm === 'Delete', action: () => call().then(() => `${name} is ${done}.`) }),
  }, confirm);
  return [
    paused
      ? button('Resume', 'It goes on from its next tick.', () => post(`${path}/resume`, {}, options), 'resumed')
      : button('Pause', 'The ticks that it misses are not made up.', () => post(`${path}/pause`, {}, options), 'paused'),
    button('Delete', `It belongs to ${user}. What it has submitted stays. This cannot be undone.`, () => send('DELETE', path, undefined, options), 'deleted'),
  ];
}
