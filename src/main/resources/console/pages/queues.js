import { MOST_STANDINGS, standingsCard } from '../cluster/standings.js';
import { getAll } from '../lib/api.js';
import { amount, number, resourceLabel, resourceNames } from '../lib/format.js';
import { live } from '../lib/live.js';
import { href, hrefWith, setQuery } from '../lib/router.js';
import { card, empty, heading, legend, searchBox, table, tabs } from '../lib/ui.js';
import { h } from '../lib/view.js';

const MOST_ROWS = 300;

/** @param {import('../main.js').Page} page */
export default function Queues({ query, me }) {
  const load = (signal) => Promise.all([getAll('/queues', {}, signal), getAll('/queues/users', {}, signal, MOST_STANDINGS)]);
  return [
    heading('Queues', searchBox('Search queues and users', query.search, (search) => setQuery({ search })),
      me.role === 'ADMIN' && h('a.button', { href: href('/queues/file') }, 'Edit the queue file')),
    live({ load }, ([all, standings]) => [tree(all, query), standingsCard(standings, me, query.search)]),
  ];
}

function tree(all, query) {
  const names = resourceNames(all[0].max, all[0].used);
  const name = names.includes(query.resource) ? query.resource : names[0];
  const folded = new Set(query.search ? [] : query.folded?.split(','));
  const rows = visible(all, query.search, folded);
  const toggle = (path) => {
    if (!folded.delete(path)) folded.add(path);
    setQuery({ folded: [...folded].join(',') });
  };
  const of = (queue, key) => queue[key]?.[name] ?? 0;
  const scale = Math.max(of(all[0], 'max'), of(all[0], 'used')) || 1;
  const figure = (title, key) => ({ title, class: 'num', cell: (queue) => (of(queue, key) ? amount(name, of(queue, key)) : '–') });
  const columns = [
    { title: 'Queue', class: 'lead nowrap', cell: (queue) => label(queue, folded.has(queue.path), !query.search && toggle) },
    { title: 'Share of the cluster', class: 'wide share-column', cell: (queue) => shareBar((key) => of(queue, key) / scale) },
    figure('Used', 'used'),
    figure('Guaranteed', 'min'),
    figure('Fair share', 'fairShare'),
    figure('Maximum', 'max'),
    figure('Waiting', 'pending'),
    { title: 'Applications', class: 'num', cell: applications },
    { title: 'Policy', class: 'muted nowrap', cell: (queue) => `${queue.policy} · weight ${number(queue.weight)}` },
  ];
  return card(null, null,
    h('header', null,
      tabs('Resource', names.map((each) => ({ label: resourceLabel(each), href: hrefWith({ resource: each }), current: each === name }))),
      legend(['used', 'Used'], ['demand', 'Waiting'], ['guaranteed', 'Guaranteed'], ['fair', 'Fair share'], ['maximum', 'Maximum'])),
    rows.length ? table(columns, rows.slice(0, MOST_ROWS), (queue) => queue.path) : empty('No queue matches', 'Search for a part of its path.'),
    rows.length > MOST_ROWS && h('p.muted', null, `The first ${MOST_ROWS} of ${number(rows.length)} queues. Search or fold to see the others.`));
}

/** A search keeps the parents of what it finds, so that the result is still a tree. */
function visible(all, search, folded) {
  if (!search) return all.filter(({ path }) => !parents(path).some((parent) => folded.has(parent)));
  const found = all.filter(({ path }) => path.toLowerCase().includes(search.toLowerCase()));
  const kept = new Set(found.flatMap(({ path }) => [path, ...parents(path)]));
  return all.filter(({ path }) => kept.has(path));
}

const parents = (path) => [...path.matchAll(/\./g)].map((dot) => path.slice(0, dot.index));

function label({ path, leaf, stopped }, isFolded, toggle) {
  const fold = leaf || !toggle
    ? h('span.fold')
    : h('button.fold.quiet', { 'aria-label': `Queues below ${path}`, 'aria-expanded': String(!isFolded), onclick: () => toggle(path) });
  return h('div.queue', { style: { '--depth': parents(path).length }, class: !leaf && 'parent' },
    fold,
    h('a', { href: href('/apps', { queue: path }), title: path }, path.split('.').at(-1)),
    stopped && h('span.badge.warn', null, 'Stopped'));
}

/** The figures are in the same row, so the bar is hidden from screen readers. */
function shareBar(share) {
  const part = (kind, fraction) => h('i', { class: kind, style: { width: `${Math.min(1, fraction) * 100}%` } });
  return h('div.share', { 'aria-hidden': 'true' },
    part('maximum', share('max')),
    part('demand', Math.min(share('max'), share('used') + share('pending'))),
    part('used', share('used')),
    part('guaranteed', share('min')),
    share('fairShare') > 0 && part('fair', share('fairShare')));
}

const applications = ({ admittedApps, heldApps }) =>
  [heldApps > 0 && h('span.badge.warn', { title: 'Held, waiting for another application, or over a limit on running applications' }, `${number(heldApps)} not admitted`), ' ', number(admittedApps)];
