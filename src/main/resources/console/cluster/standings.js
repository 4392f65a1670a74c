// Whose turn it is, in the leaves where users take turns.

import { number, resources } from '../lib/format.js';
import { href } from '../lib/router.js';
import { card, meter, table } from '../lib/ui.js';
import { h } from '../lib/view.js';

export const MOST_STANDINGS = 5000;
const MOST_ROWS = 200;
const SHARE = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 });

const share = (title, key) => ({ title, class: 'num', cell: (row) => SHARE.format(row[key]) });

/** @param {string} [search] a part of a queue's path or of a user's name */
export function standingsCard(standings, me, search = '') {
  const rows = standings.filter(({ queue, user }) => `${queue}\n${user}`.toLowerCase().includes(search.toLowerCase()))
    .sort((a, b) => a.queue.localeCompare(b.queue) || rank(a) - rank(b));
  const highest = Math.max(...rows.filter(({ weight }) => weight > 0).map(rank));
  const columns = [
    { title: 'User', class: 'lead', cell: ({ user, queue }) => [h('a', { href: href('/apps', { user, queue }) }, user), ' ', user === me.user && h('span.badge.info', null, 'You')] },
    { title: 'Queue', cell: (row) => row.queue },
    { title: 'Applications', class: 'num', cell: (row) => number(row.apps) },
    { title: 'Holds', class: 'nowrap', cell: (row) => resources(row.used) },
    share('Now', 'share'),
    share('Past use', 'pastShare'),
    { title: 'Weight', class: 'num', cell: (row) => number(row.weight) },
    { title: 'Standing', cell: (row) => (row.weight > 0 ? h('div.granted', null, SHARE.format(row.standing), meter(row.standing / highest)) : 'Last') },
  ];
  return rows.length > 0 && card('Users’ standing',
    h('small', null, 'In each queue the lowest standing goes first: what a user holds now plus past use, over the weight.'),
    table(columns, rows.slice(0, MOST_ROWS), ({ queue, user }) => `${queue}..${user}`),
    rows.length > MOST_ROWS && h('p.muted', null, `The first ${MOST_ROWS} are shown. Search for a queue or a user to see others.`));
}

const rank = ({ weight, standing }) => (weight > 0 ? standing : Number.MAX_VALUE);
