// The list of applications. The server filters and pages, so the size of its history does not matter here.

import { appBadge, appName, appNumber, appPath, progressBar, progressText, runTime, shortQueue } from '../apps/parts.js';
import { get, nullIf } from '../lib/api.js';
import { resources, words } from '../lib/format.js';
import { filter, filterHref, paged } from '../lib/paged.js';
import { appHref, href } from '../lib/router.js';
import { card, empty, heading, searchBox, select, table, time } from '../lib/ui.js';
import { h } from '../lib/view.js';

/** An ended application goes by its final status, as on its badge. */
const ENDS = ['SUCCEEDED', 'FAILED', 'KILLED'];
const STATES = [['', 'Any state'], ['ACCEPTED,RUNNING', 'Waiting or running'], ['ACCEPTED', 'Waiting'], ['RUNNING', 'Running'], ...ENDS.map((end) => [end, words(end)])];
const PERIODS = [['', 'Any time'], ['1', 'Last hour'], ['24', 'Last day'], ['168', 'Last week'], ['720', 'Last 30 days']];
const FILTERS = ['state', 'user', 'queue', 'tag', 'hours'];

const COLUMNS = [
  { title: 'Id', class: 'num muted', cell: (app) => appNumber(app.id) },
  { title: 'Name', class: 'lead', cell: (app) => h('a.clip', { href: appHref(app.id), title: app.name }, appName(app)) },
  { title: 'State', cell: appBadge },
  { title: 'User', cell: (app) => h('a.clip.subtle', { href: filterHref({ user: app.user }) }, app.user) },
  { title: 'Queue', cell: (app) => h('a.clip.subtle', { href: filterHref({ queue: app.queue }) }, shortQueue(app.queue)) },
  { title: 'Progress', cell: (app) => h('div.progress', null, progressBar(app), h('small', null, progressText(app))) },
  { title: 'Holds', class: 'nowrap', cell: (app) => resources(app.used) },
  { title: 'Submitted', class: 'num', cell: (app) => time(app.submittedAt) },
  { title: 'Ran for', class: 'num', cell: runTime },
];

/** @param {import('../main.js').Page} page */
export default function Applications({ query, me }) {
  const text = (label, name) => searchBox(label, query[name], (value) => filter({ [name]: value }));
  const choice = (label, name, options) => select(label, including(options, query[name]), query[name], (value) => filter({ [name]: value }));
  return [
    heading('Applications', me.role !== 'VIEWER' && h('a.button.primary', { href: href('/submit') }, 'Submit a spec')),
    h('div.row.app-filters', { role: 'search' }, text('Name or id', 'search'), choice('State', 'state', STATES),
      text('User', 'user'), text('Queue', 'queue'), text('Tag', 'tag'), choice('Submitted', 'hours', PERIODS)),
    card(null, null, paged(load, ({ items, next, exact }) => [
      exact && h('p.by-id', null, `Application ${appNumber(exact.id)} is `, h('a', { href: appHref(exact.id) }, appName(exact)), ` of ${exact.user} `, appBadge(exact)),
      items.length ? table(COLUMNS, items) : !exact && nothing(query, next),
    ])),
  ];
}

/** A link may ask for what the menu does not offer, and the menu must not then claim something else. */
const including = (options, value) => (!value || options.some(([each]) => each === value) ? options : [...options, [value, words(value)]]);

async function load({ search, state, user, queue, tag, hours, after, limit }, signal) {
  const from = hours > 0 ? new Date(Date.now() - hours * 3_600_000).toJSON() : null;
  const [page, exact] = await Promise.all([
    get('/apps', { name: search, [ENDS.includes(state) ? 'finalStatus' : 'state']: state, user, queue, tag, from, after, limit }, signal),
    after ? null : byId(search ?? '', signal),
  ]);
  return { ...page, exact };
}

/** The application that a number, or the id of an application, an attempt or a container, stands for. */
function byId(text, signal) {
  const parts = text.match(/^(?:application|appattempt|container(?:_e\d+)?)_(\d+_\d+)/);
  if (!parts && !/^\d{1,9}$/.test(text)) return null;
  return get(appPath(parts ? `application_${parts[1]}` : text), {}, signal).catch(nullIf(400, 404));
}

function nothing(query, next) {
  if (next) return empty('None among the latest', 'Next looks further back.');
  if (query.after || query.search || FILTERS.some((name) => query[name])) {
    return empty('No application matches', 'A user, a queue or a tag must be given in full. ', h('a', { href: href('/apps') }, 'Clear the filters'));
  }
  return empty('No applications yet', h('a', { href: href('/submit') }, 'Submit a spec'), ', or try ', h('code', null, 'heddle run -- echo hello'));
}
