// The views of an application that are tables.

import { nodeLink } from '../cluster/nodes.js';
import { get } from '../lib/api.js';
import { dateTime, memory, number, resources, words } from '../lib/format.js';
import { filter, paged } from '../lib/paged.js';
import { appHref, logsHref, segment } from '../lib/router.js';
import { badge, card, empty, searchBox, select, table, time, withLinks } from '../lib/ui.js';
import { h } from '../lib/view.js';
import { appNumber, appPath, containerName, download, outcomeBadge, runTime } from './parts.js';

const TASK_STATES = [['', 'Any state'], ...['PENDING', 'RUNNING', 'SUCCEEDED', 'FAILED', 'KILLED', 'SKIPPED'].map((state) => [state, words(state)])];

const logsLink = (container) => container && h('a', { href: logsHref(container) }, 'Logs');
const peakOf = (peak, limit, format) => (peak ? format(peak) : '–') + (limit ? ` of ${format(limit)}` : '');
const pairs = (map = {}) => h('span.pairs', null, Object.entries(map).map(([name, value]) => h('code', null, h('span.muted', null, `${name}=`), value)));
const DIAGNOSTICS = {
  title: 'Diagnostics',
  class: 'wide',
  cell: ({ diagnostics: text }) => text && h('details', null, h('summary.clip', null, text.split('\n')[0]), h('pre.wrap', null, withLinks(text))),
};

/** `filters` names the parameters that go from the link to the route. A column with `when` is left out unless a row needs it. */
function list({ app, query }, { route, filters = [], controls, columns, key, none }) {
  const load = (asked, signal) => get(appPath(app.id, route), Object.fromEntries([...filters, 'after', 'limit'].map((name) => [name, asked[name]])), signal);
  return card(null, null, h('div.stack', null, controls && h('div.row.app-filters', null, controls), paged(load, ({ items }) => {
    if (items.length) return table(columns.filter(({ when }) => !when || items.some(when)), items, key);
    return filters.some((name) => query[name]) ? empty('Nothing matches', 'A group must be named in full.') : empty(...none);
  })));
}

export function Tasks(view) {
  const { app, query } = view;
  return list(view, {
    route: '/tasks',
    filters: ['name', 'state'],
    controls: [
      searchBox('Group', query.name, (name) => filter({ name })),
      select('State', TASK_STATES, query.state, (state) => filter({ state })),
    ],
    key: (task) => `${task.name}[${task.index}]`,
    none: ['No tasks'],
    columns: [
      { title: 'Task', class: 'lead', cell: (task) => `${task.name}[${task.index}]` },
      { title: 'Parameters', class: 'wide', when: (task) => task.params, cell: (task) => pairs(task.params) },
      { title: 'State', cell: (task) => badge(task.state) },
      { title: 'Tries', class: 'num', cell: ({ name, index, tries }) => (tries ? h('a', { href: appHref(app.id, { tab: 'containers', task: name, index }) }, tries) : 0) },
      { title: 'Failures', class: 'num', cell: (task) => task.failures },
      { title: 'Last end', cell: ({ exitReason, exitCode }) => (exitReason && exitReason !== 'EXITED' ? words(exitReason) : exitCode == null ? '–' : `Exit ${exitCode}`) },
      { title: 'Node', cell: (task) => nodeLink(task.nodeId) },
      { title: '', cell: (task) => logsLink(task.containerId) },
    ],
  });
}

export function Containers(view) {
  const { app, query } = view;
  return list(view, {
    route: '/containers',
    filters: ['task', 'index'],
    controls: app.kind === 'JOB' && [
      searchBox('Group', query.task, (task) => filter({ task })),
      searchBox('Index', query.index, (index) => filter({ index })),
    ],
    none: ['No containers', 'It has not been granted any.'],
    columns: [
      { title: 'Container', class: 'lead nowrap', cell: (each) => h('a', { href: logsHref(each.id), title: each.id }, containerName(each)) },
      { title: 'State', cell: outcomeBadge },
      { title: 'Node', class: 'nowrap', cell: (each) => nodeLink(each.nodeId) },
      { title: 'Ports', when: (each) => each.ports, cell: (each) => pairs(each.ports) },
      { title: 'Asked', class: 'nowrap', cell: (each) => resources(each.resources) },
      { title: 'Peak memory', class: 'num', cell: ({ usage }) => (usage?.peakMemoryMb ? memory(usage.peakMemoryMb) : '–') },
      { title: 'Peak disk', class: 'num', cell: ({ usage }) => peakOf(usage?.peakDiskMb, usage?.diskLimitMb, memory) },
      { title: 'Peak processes', class: 'num', cell: ({ usage }) => peakOf(usage?.peakProcesses, usage?.processLimit, number) },
      { title: 'Granted', class: 'num', cell: (each) => time(each.grantedAt) },
      { title: 'Ran for', class: 'num', cell: runTime },
      DIAGNOSTICS,
    ],
  });
}

export function Attempts(view) {
  return list(view, {
    route: '/attempts',
    none: ['No attempts yet'],
    columns: [
      { title: 'Attempt', cell: ({ id }) => h('span', { title: id }, appNumber(id)) },
      { title: 'State', cell: ({ state }) => badge(state) },
      { title: 'Began', class: 'nowrap', cell: ({ createdAt }) => dateTime(createdAt) },
      { title: 'Lasted', class: 'num', cell: ({ createdAt, finishedAt }) => runTime({ startedAt: createdAt, finishedAt }) },
      { title: 'Master', cell: ({ nodeId, masterContainerId }) => (view.app.kind === 'JOB' ? 'The server' : [nodeLink(nodeId), ' ', logsLink(masterContainerId)]) },
      DIAGNOSTICS,
    ],
  });
}

export function Events(view) {
  return list(view, {
    route: '/events',
    key: (event) => event.number,
    none: ['No events'],
    columns: [
      { title: 'Time', class: 'nowrap', cell: (event) => dateTime(event.at) },
      { title: 'Event', cell: (event) => badge(event.type) },
      { title: 'Message', class: 'wide wrap', cell: (event) => [withLinks(event.message ?? ''), ' ', logsLink(event.containerId)] },
    ],
  });
}

export function Outputs(view) {
  const save = ({ containerId, path }) => download(`/containers/${segment(containerId)}/outputs`, { path }, path.split('/').at(-1));
  return list(view, {
    route: '/outputs',
    key: ({ containerId, path }) => `${containerId}/${path}`,
    none: ['No outputs', 'The files that a spec names under ', h('code', null, 'outputs'), ' appear here as each task ends.'],
    columns: [
      { title: 'From', class: 'nowrap', cell: ({ task, index, containerId }) => (task == null ? containerId : `${task}[${index}]`) },
      { title: 'Try', class: 'num', cell: (output) => output.try },
      { title: 'Path', class: 'lead mono wrap', cell: (output) => output.path },
      { title: 'Bytes', class: 'num', cell: (output) => number(output.size) },
      { title: '', class: 'num action', cell: (output) => h('button', { onclick: () => save(output) }, 'Download') },
    ],
  });
}
