import { appLink } from '../apps/parts.js';
import { HeatMap, heatMapSummary } from '../cluster/heat-map.js';
import { loadChart } from '../cluster/load-chart.js';
import { nodeBadge, nodeLink, nodeTone, noNodes, OUT_OF_SERVICE, troubles } from '../cluster/nodes.js';
import { get } from '../lib/api.js';
import { amount, dateTime, number, percent, plural, resourceLabel, resourceNames, resources, words } from '../lib/format.js';
import { live } from '../lib/live.js';
import { href } from '../lib/router.js';
import { card, empty, heading, legend, tabs } from '../lib/ui.js';
import { h } from '../lib/view.js';

const SPANS = ['15m', '1h', '6h', '24h'];
const MOST_QUEUES = 3;
const MOST_NODES = 6;
const REASONS = {
  NO_NODES: 'No node has registered',
  TOO_LARGE: 'Too large for any node, or for its queue',
  NO_MATCHING_NODE: 'No node matches',
  NODES_UNHEALTHY: 'Suitable nodes are out of service',
  MAX_RUNNING_APPS: 'At the limit on running applications',
  MASTER_SHARE: 'Masters hold their whole share',
  QUEUE_MAX: 'The queue is at its maximum',
  USER_LIMIT: 'The user is at their limit',
  PREEMPTION_PENDING: 'Preemption is making room',
  RESERVED: 'Free room is reserved for another request',
  LOWER_PRIORITY: 'Behind work of a higher priority',
  USER_SHARE: 'Behind users who have used less',
  GANG_WAIT: 'Room for only part of a gang',
  CLUSTER_FULL: 'No suitable node has room',
  LOCALITY_WAIT: 'Waiting for a preferred node',
  IN_LINE: 'About to be granted',
  AVOIDS_NODE: 'Avoiding where it failed',
  MAX_PARALLEL: 'At its own limit of tasks at once',
  BACK_OFF: 'Waiting to start again',
  HEALTH_CHECK: 'Not passing a health check',
  DEPENDENCY: 'Waiting for earlier tasks',
  AFTER_APP: 'Waiting for another application',
  HELD: 'Held',
  TOKEN_RENEWAL: 'Its tokens are being renewed',
  MASTER_STARTING: 'The master is starting',
};

/** @param {import('../main.js').Page} page */
export default function Overview({ query }) {
  const span = SPANS.includes(query.span) ? query.span : '1h';
  const load = (signal) => Promise.all([
    get('/cluster', {}, signal),
    get('/cluster/history', { span }, signal),
    get('/cluster/racks', {}, signal),
    get('/cluster/waiting', {}, signal),
    get('/nodes', { state: OUT_OF_SERVICE, limit: MOST_NODES }, signal),
  ]);
  return [
    heading('Overview',
      legend(['used', 'Used'], ['demand', 'Waiting'], ['capacity', 'Capacity']),
      tabs('Time span', SPANS.map((each) => ({ label: each, href: href('/', { span: each }), current: each === span })))),
    live({ load, inputs: [span], everyMs: 5000 }, ([cluster, history, { racks = [] }, { reasons = [] }, out]) => [
      totals(cluster),
      h('div.columns', null, resourceNames(cluster.resources, cluster.used).map((name) => resourceCard(name, cluster, history))),
      h('div.columns.halves', null,
        h('div.stack', null, nodesCard(racks), outOfServiceCard(out)),
        waitingCard(reasons.filter(({ code }) => code !== 'SERVICE'))),
      h('small', null, `Cluster ${cluster.id} · epoch ${cluster.epoch} · since ${dateTime(cluster.startedAt)}`, cluster.leader && ` · led by ${cluster.leader}`),
    ]),
  ];
}

function totals({ runningApps, acceptedApps, containers, nodes = {} }) {
  const total = (label, value, link, tone) =>
    h(link ? 'a.total' : 'div.total', { href: link, class: tone, key: label }, h('small', null, label), h('strong', null, number(value)));
  const troubled = Object.entries(nodes).filter(([state, count]) => state !== 'RUNNING' && count > 0);
  return h('div.card.totals', null,
    total('Running applications', runningApps, href('/apps', { state: 'RUNNING' })),
    total('Not started', acceptedApps, href('/apps', { state: 'ACCEPTED' })),
    total('Containers', containers),
    total('Nodes in service', nodes.RUNNING, href('/nodes', { state: 'RUNNING' })),
    troubled.map(([state, count]) => total(`${words(state)} nodes`, count, href('/nodes', { state }), nodeTone(state))));
}

function resourceCard(name, cluster, history) {
  const [all, held, elsewhere, pending] = [cluster.resources, cluster.used, cluster.usedOutOfService, cluster.pending].map((map) => map?.[name] ?? 0);
  const used = held - elsewhere;
  return card(resourceLabel(name), pending > 0 && h('span.badge.warn', null, `${amount(name, pending)} waiting`),
    h('p.figure', null, h('strong', null, all ? percent(used / all) : '–'), h('span.muted', null, `${amount(name, used)} of ${amount(name, all)}`)),
    history.samples?.length ? loadChart(name, history) : empty('No history yet', 'It starts when the server does.'),
    elsewhere > 0 && h('small', null, `Another ${amount(name, elsewhere)} in use on nodes out of service.`));
}

function nodesCard(racks) {
  if (!racks.length) return card('Nodes', null, empty(...noNodes));
  return card(heatMapSummary(racks), legend(['ramp', 'Idle to full'], ['warn', 'Held back'], ['bad', 'Unhealthy or lost'], ['plain', 'Gone']), h(HeatMap, { racks }));
}

function outOfServiceCard({ items, next }) {
  const item = (node) => h('li', { key: node.id }, nodeLink(node.id), h('span.num', null, nodeBadge(node)), h('small', null, troubles(node)[0]?.text));
  return items.length > 0 && card('Out of service', next && h('a', { href: href('/nodes', { state: OUT_OF_SERVICE.join() }) }, 'Show all'),
    h('ul.reasons', null, items.map(item)));
}

function waitingCard(reasons) {
  return card('What is waiting', null,
    reasons.length ? h('ul.reasons', null, reasons.map(reasonItem)) : empty('Nothing waits', 'Every application has what it asked for.'));
}

function reasonItem({ code, apps, containers, resources: wanted, queues = {}, examples = [] }) {
  const busiest = Object.keys(queues).sort((a, b) => queues[b] - queues[a]);
  const links = [
    ...busiest.slice(0, MOST_QUEUES).map((queue) => h('a', { href: href('/queues', { search: queue }) }, queue)),
    busiest.length > MOST_QUEUES && h('span', null, `and ${busiest.length - MOST_QUEUES} more`),
    ...examples.map(appLink),
  ];
  return h('li', { key: code },
    h('strong', { title: code }, REASONS[code] ?? words(code)),
    h('span.num', null, [apps > 0 && plural(apps, 'application'), containers > 0 && plural(containers, 'container')].filter(Boolean).join(' · ')),
    h('small.row', null, links),
    h('small.num', null, containers > 0 && resources(wanted)));
}
