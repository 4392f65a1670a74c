import { granted, isNodeManager, nodeBadge, nodeLink, noNodes, OUT_OF_SERVICE, serviceButtons, troubles } from '../cluster/nodes.js';
import { get } from '../lib/api.js';
import { number, resourceLabel, resourceNames, words } from '../lib/format.js';
import { filter, filterHref, paged } from '../lib/paged.js';
import { href } from '../lib/router.js';
import { card, empty, heading, searchBox, table, tabs, time } from '../lib/ui.js';
import { h } from '../lib/view.js';

/** @param {import('../main.js').Page} page */
export default function Nodes({ query, me }) {
  return [
    heading('Nodes', searchBox('Search ids, racks and labels', query.search, (search) => filter({ search }))),
    card(null, null, paged(load, ({ items, cluster, counts }) => [
      h('div.heading', null, stateTabs(counts, query),
        query.rack && h('a.button', { href: filterHref({ rack: null }), title: 'Show all racks' }, `Rack ${query.rack} ×`)),
      items.length ? table(columns(cluster, items, me), items) : nothing(query),
    ])),
  ];
}

async function load({ search, state, rack, after, limit }, signal) {
  const [page, cluster, byRack] = await Promise.all([
    get('/nodes', { search, state, rack, after, limit }, signal),
    get('/cluster', {}, signal),
    rack && get('/cluster/racks', {}, signal),
  ]);
  return { ...page, cluster, counts: rack ? countStates(byRack.racks?.find((each) => each.rack === rack)?.nodes) : cluster.nodes ?? {} };
}

function countStates(nodes = []) {
  const counts = {};
  for (const { state } of nodes) counts[state] = (counts[state] ?? 0) + 1;
  return counts;
}

/** The counts know nothing of a search, so they are left out of one. */
function stateTabs(counts, { state: chosen, search }) {
  const tab = (name, count, state) => ({ label: search ? name : `${name} ${number(count)}`, href: filterHref({ state }), current: state === chosen });
  const sum = (states) => states.reduce((total, state) => total + (counts[state] ?? 0), 0);
  const allOut = OUT_OF_SERVICE.join();
  return tabs('State', [
    tab('All', sum(Object.keys(counts))),
    tab('Running', counts.RUNNING, 'RUNNING'),
    ...(sum(OUT_OF_SERVICE) || chosen === allOut ? [tab('Out of service', sum(OUT_OF_SERVICE), allOut)] : []),
    ...OUT_OF_SERVICE.filter((state) => counts[state] || state === chosen).map((state) => tab(words(state), counts[state], state)),
  ]);
}

const columns = (cluster, nodes, me) => [
  { title: 'Node', class: 'lead nowrap', cell: (node) => nodeLink(node.id) },
  { title: 'State', class: 'wide', cell: (node) => h('div.state', null, nodeBadge(node), troubles(node).map(({ text }) => h('small', null, text))) },
  nodes.some(isNodeManager) && { title: 'Kind', cell: (node) => (isNodeManager(node) ? 'NodeManager' : 'Agent') },
  { title: 'Rack', class: 'nowrap', cell: (node) => h('a.muted', { href: filterHref({ rack: node.rack }) }, node.rack) },
  ...resourceNames(cluster.resources, ...nodes.map((node) => node.resources)).map((name) => ({ title: resourceLabel(name), cell: (node) => granted(node, name) })),
  { title: 'Containers', class: 'num', cell: (node) => number(node.containers) },
  { title: 'Last heard', class: 'num muted', cell: (node) => time(node.lastHeartbeatAt) },
  me.role === 'ADMIN' && { title: '', class: 'num action', cell: (node) => serviceButtons(node, me) },
];

const nothing = (query) => (Object.keys(query).length ? empty('No node matches', h('a', { href: href('/nodes') }, 'Show all nodes')) : empty(...noNodes));
