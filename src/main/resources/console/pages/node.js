import { containerName } from '../apps/parts.js';
import { granted, isNodeManager, nodeBadge, serviceButtons, troubles } from '../cluster/nodes.js';
import { get } from '../lib/api.js';
import { dateTime, memory, number, resourceLabel, resourceNames, resources } from '../lib/format.js';
import { live } from '../lib/live.js';
import { href, logsHref, segment } from '../lib/router.js';
import { badge, card, empty, facts, heading, notice, table, time } from '../lib/ui.js';
import { h } from '../lib/view.js';

const MOST_CONTAINERS = 500;
const COLUMNS = [
  { title: 'Container', class: 'lead mono', cell: ({ id }) => h('a', { href: logsHref(id) }, id) },
  { title: 'Task', cell: containerName },
  { title: 'State', cell: (container) => badge(container.state) },
  { title: 'Granted', class: 'nowrap', cell: (container) => resources(container.resources) },
  { title: 'Memory in use', class: 'num', cell: ({ usage }) => (usage ? memory(usage.memoryMb) : '–') },
  { title: 'Started', class: 'num muted', cell: (container) => time(container.startedAt) },
];

/** @param {import('../main.js').Page} page */
export default function Node({ params, me }) {
  const path = `/nodes/${segment(params.id)}`;
  const load = (signal) => Promise.all([get(path, {}, signal), get(`${path}/containers`, { limit: MOST_CONTAINERS }, signal)]);
  return live({ load }, ([node, containers]) => [
    heading([node.id, ' ', nodeBadge(node)], serviceButtons(node, me)),
    troubles(node).map(({ tone, text }) => notice(tone, text)),
    card('Granted', null, facts(resourceNames(node.resources).map((name) => [resourceLabel(name), granted(node, name)]))),
    card('Details', null, details(node)),
    containersCard(node, containers.items),
  ]);
}

function details(node) {
  const { rack, url, labels = {}, utilization, overrides, health, suspension, registeredAt, lastHeartbeatAt } = node;
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  return facts([
    ['Kind', isNodeManager(node) ? 'Hadoop’s NodeManager, which runs only YARN’s applications' : 'Agent'],
    ['Address', url],
    ['Rack', h('a', { href: href('/nodes', { rack }) }, rack)],
    ['Labels', pairs.join(', ') || null],
    ['Really in use', utilization && resources(utilization)],
    ['Registered', dateTime(registeredAt)],
    ['Last heard', time(lastHeartbeatAt)],
    health.healthy && health.report && ['Health report', health.report],
    suspension && ['Last suspended', dateTime(suspension.since)],
    overrides && ['Overrides', 'An administrator has set its resources or labels'],
  ]);
}

function containersCard({ containers }, shown) {
  const count = shown.length < containers ? `${number(shown.length)} of ${number(containers)} shown` : number(containers);
  return card('Containers', h('span.muted', null, count), shown.length ? table(COLUMNS, shown) : empty('No containers to show'));
}
