import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { dateTime, memory, number, resourceLabel, resourceNames, resources } from '../lib/format.js';
import { live } from '../lib/live.js';
import { drainOrder, granted, nodeBadge, serviceButton } from '../lib/nodes.js';
import { appHref, appOf, href, segment } from '../lib/router.js';
import { badge, card, empty, facts, heading, notice, table, time } from '../lib/ui.js';

const MOST_CONTAINERS = 500;
const COLUMNS = [
  { title: 'Container', class: 'mono', cell: (container) => h('a', { href: appHref(appOf(container.id), { tab: 'logs', container: container.id }) }, container.id) },
  { title: 'Task', cell: ({ master, task, index, askId }) => (master ? 'master' : task ? `${task} ${index}` : askId) },
  { title: 'State', cell: (container) => badge(container.state) },
  { title: 'Granted', class: 'nowrap', cell: (container) => resources(container.resources) },
  { title: 'Memory in use', class: 'num', cell: ({ usage }) => (usage ? memory(usage.memoryMb) : '–') },
  { title: 'Started', class: 'num muted', cell: (container) => time(container.startedAt) },
];

/** @param {import('../main.js').Page} page */
export default function node({ root, params, signal, me }) {
  const path = `/nodes/${segment(params.id)}`;
  const refresh = live(root, {
    signal,
    load: () => Promise.all([get(path, {}, signal), get(`${path}/containers`, { limit: MOST_CONTAINERS }, signal)]),
    render: ([found, containers]) => [
      heading([found.id, ' ', nodeBadge(found)], serviceButton(found, me, refresh)),
      h('div.stack', null, troubles(found)),
      card('Granted', null, facts(resourceNames(found.resources).map((name) => [resourceLabel(name), granted(found, name)]))),
      card('Details', null, details(found)),
      containersCard(found, containers.items),
    ],
  });
}

function troubles({ health, drain, diagnostics }) {
  const ill = health?.healthy === false;
  return [
    ill && notice('bad', `Unhealthy: ${health.report}`),
    drain && notice('warn', drainOrder(drain), ' (', time(drain.since), '). ', drain.deadline && `What still runs is stopped at ${dateTime(drain.deadline)}.`),
    !ill && !drain && diagnostics && notice('warn', diagnostics),
  ];
}

function details({ rack, url, labels = {}, utilization, overrides, health, registeredAt, lastHeartbeatAt }) {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  return facts([
    ['Rack', h('a', { href: href('/nodes', { rack }) }, rack)],
    ['Labels', pairs.join(', ') || null],
    ['Really in use', utilization && resources(utilization)],
    ['Agent', url],
    ['Registered', dateTime(registeredAt)],
    ['Last heard', time(lastHeartbeatAt)],
    health?.healthy && health.report && ['Health report', health.report],
    overrides && ['Overrides', 'An administrator has set its resources or labels'],
  ]);
}

function containersCard({ containers }, shown) {
  const count = shown.length < containers ? `${number(shown.length)} of ${number(containers)} shown` : number(containers);
  return card('Containers', h('span.muted', null, count), shown.length ? table(COLUMNS, shown) : empty('No containers to show'));
}
