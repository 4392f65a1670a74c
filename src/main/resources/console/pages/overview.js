import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { amount, dateTime, number, percent, plural, resourceLabel, resourceNames, resources, words } from '../lib/format.js';
import { heatMap, heatMapSummary } from '../lib/heat-map.js';
import { live } from '../lib/live.js';
import { loadChart } from '../lib/load-chart.js';
import { nodeTone } from '../lib/nodes.js';
import { appHref, href } from '../lib/router.js';
import { card, empty, heading, legend, tabs } from '../lib/ui.js';

const SPANS = ['15m', '1h', '6h', '24h'];
const MOST_QUEUES = 3;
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
  RESERVED: 'Free room is held for another request',
  LOWER_PRIORITY: 'Behind work of a higher priority',
  USER_SHARE: 'Behind users who have used less',
  GANG_WAIT: 'Room for only part of a gang',
  CLUSTER_FULL: 'No suitable node has room',
  LOCALITY_WAIT: 'Waiting for a preferred node',
  IN_LINE: 'About to be granted',
  AVOIDS_NODE: 'Avoiding where it failed',
  BACK_OFF: 'Waiting to start again',
  DEPENDENCY: 'Waiting for earlier tasks',
  AFTER_APP: 'Waiting for another application',
  HELD: 'Held',
  TOKEN_RENEWAL: 'Its tokens are being renewed',
  MASTER_STARTING: 'The master is starting',
};

/** @param {import('../main.js').Page} page */
export default function overview({ root, query, signal }) {
  const span = SPANS.includes(query.span) ? query.span : '1h';
  const map = heatMap(signal);
  root.append(heading('Overview',
    legend(['used', 'Used'], ['demand', 'Waiting'], ['capacity', 'Capacity']),
    tabs('Time span', SPANS.map((each) => ({ label: each, href: href('/', { span: each }), current: each === span })))));
  live(root, {
    signal,
    everyMs: 5000,
    load: () => Promise.all([
      get('/cluster', {}, signal),
      get('/cluster/history', { span }, signal),
      get('/cluster/racks', {}, signal),
      get('/cluster/waiting', {}, signal),
    ]),
    render([cluster, history, { racks = [] }, { reasons = [] }]) {
      map.show(racks);
      return [
        totals(cluster),
        h('div.columns', null, resourceNames(cluster.resources, cluster.used).map((name) => resourceCard(name, cluster, history))),
        h('div.columns.halves', null, nodesCard(racks, map), waitingCard(reasons)),
        h('small', null, `Cluster ${cluster.id} · epoch ${cluster.epoch} · since ${dateTime(cluster.startedAt)}`, cluster.leader && ` · led by ${cluster.leader}`),
      ];
    },
  });
}

function totals({ runningApps, acceptedApps, containers, nodes = {} }) {
  const total = (label, value, link, tone) =>
    h(link ? 'a.total' : 'div.total', { href: link, class: tone, 'data-key': label }, h('small', null, label), h('strong', null, number(value)));
  const troubled = Object.entries(nodes).filter(([state, count]) => state !== 'RUNNING' && count > 0);
  return h('div.card.totals', null,
    total('Running applications', runningApps, href('/apps', { state: 'RUNNING' })),
    total('Not started', acceptedApps, href('/apps', { state: 'ACCEPTED' })),
    total('Containers', containers),
    total('Nodes in service', nodes.RUNNING, href('/nodes', { state: 'RUNNING' })),
    troubled.map(([state, count]) => total(`${words(state)} nodes`, count, href('/nodes', { state }), nodeTone(state))));
}

function resourceCard(name, cluster, history) {
  const [all, used, pending] = [cluster.resources, cluster.used, cluster.pending].map((map) => map?.[name] ?? 0);
  return card(resourceLabel(name), pending > 0 && h('span.badge.warn', null, `${amount(name, pending)} waiting`),
    h('p.figure', null, h('strong', null, all ? percent(used / all) : '–'), h('span.muted', null, `${amount(name, used)} of ${amount(name, all)}`)),
    history.samples?.length ? loadChart(name, history) : empty('No history yet', 'It starts when the server does.'));
}

function nodesCard(racks, map) {
  if (!racks.length) return card('Nodes', null, empty('No nodes', 'Start one with ', h('code', null, 'heddle agent --server URL'), '.'));
  return card(heatMapSummary(racks), legend(['ramp', 'Idle to full'], ['warn', 'Held back'], ['bad', 'Unhealthy or lost'], ['plain', 'Gone']), map.element);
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
    ...examples.map((id) => h('a', { href: appHref(id), title: id }, `#${id.split('_').at(-1)}`)),
  ];
  return h('li', { 'data-key': code },
    h('strong', { title: code }, REASONS[code] ?? words(code)),
    h('span.num', null, plural(apps, 'application'), containers > 0 && ` · ${plural(containers, 'container')}`),
    h('small.row', null, links),
    h('small.num', null, containers > 0 && resources(wanted)));
}
