// An application's containers as a whole: when they ran, and how much of their memory they used.

import { get } from '../lib/api.js';
import { memory, number, percent, plural } from '../lib/format.js';
import { live } from '../lib/live.js';
import { card, empty, notice, table } from '../lib/ui.js';
import { h, useMemo } from '../lib/view.js';
import { appPath } from './parts.js';
import { Timeline } from './timeline.js';

const PAGE_SIZE = 1000;
const MAX_PAGES = 20;
const MAX_GROUPS = 50;

export function Overview({ app, query }) {
  const load = useMemo(() => reader(app.id), []);
  return live({ load }, ({ containers, more }) => {
    if (!containers.length) return card(null, null, empty('No containers', 'It has not been granted any.'));
    return [
      more && notice('warn', `These charts show the first ${number(containers.length)} containers. The Containers tab has all of them.`),
      h(Timeline, { containers, query }),
      h(MemoryCard, { containers }),
    ];
  });
}

/** Reads all pages once, and after that only those that can still change. */
function reader(appId) {
  const settled = new Map();
  return async (signal) => {
    const containers = [];
    let after = null;
    for (let pages = 0; pages < MAX_PAGES && (after || pages === 0); pages++) {
      const page = settled.get(after) ?? await get(appPath(appId, '/containers'), { after, limit: PAGE_SIZE }, signal);
      if (page.next && page.items.every(({ state }) => state === 'COMPLETED')) settled.set(after, page);
      containers.push(...page.items);
      after = page.next;
    }
    return { containers, more: Boolean(after) };
  };
}

function MemoryCard({ containers }) {
  const groups = useMemo(() => groupsOf(containers), [containers]);
  const legend = h('small', null, 'The track is what was asked, the bar the median peak, the mark the highest.');
  return card('Memory: asked against peak', legend, table([
    { title: 'Group', class: 'lead', cell: ({ name }) => h('span.clip', null, name) },
    { title: 'Measured', class: 'num', cell: ({ peaks, count }) => `${number(peaks.length)} of ${number(count)}` },
    { title: 'Asked', class: 'num', cell: ({ asked }) => memory(asked) },
    { title: 'Median peak', class: 'num', cell: ({ median }) => (median ? memory(median) : '–') },
    { title: 'Highest', class: 'num', cell: ({ highest }) => (highest ? memory(highest) : '–') },
    { title: 'Use', class: 'wide memory-use', cell: memoryBar },
    { title: 'Highest disk', class: 'num', cell: ({ disk }) => (disk ? memory(disk) : '–') },
    { title: 'Most processes', class: 'num', cell: ({ processes }) => (processes ? number(processes) : '–') },
    { title: 'Note', class: 'wide', cell: advice },
  ], groups.slice(0, MAX_GROUPS), ({ key }) => key),
  groups.length > MAX_GROUPS && h('small', null, `And ${plural(groups.length - MAX_GROUPS, 'more group')}.`));
}

function groupsOf(containers) {
  const groups = new Map();
  for (const { task, master, askId, resources, usage, exitReason } of containers) {
    const name = task ?? (master ? 'master' : askId);
    const key = `${resources.memoryMb} ${name}`;
    if (!groups.has(key)) groups.set(key, { key, name, asked: resources.memoryMb, count: 0, killed: 0, disk: 0, processes: 0, peaks: [] });
    const group = groups.get(key);
    group.count++;
    if (exitReason === 'OUT_OF_MEMORY') group.killed++;
    if (usage?.peakMemoryMb) group.peaks.push(usage.peakMemoryMb);
    group.disk = Math.max(group.disk, usage?.peakDiskMb ?? 0);
    group.processes = Math.max(group.processes, usage?.peakProcesses ?? 0);
  }
  return [...groups.values()].map((group) => {
    const peaks = group.peaks.sort((a, b) => a - b);
    return { ...group, median: peaks[peaks.length >> 1] ?? 0, highest: peaks.at(-1) ?? 0 };
  });
}

function memoryBar({ asked, median, highest, killed }) {
  const share = (mb) => `${(mb / Math.max(asked, highest, 1)) * 100}%`;
  return h(`div.peak.${killed ? 'bad' : 'info'}`, { 'aria-hidden': 'true' },
    h('span.asked', { style: { width: share(asked) } }),
    h('span.median', { style: { width: share(median) } }),
    highest > 0 && h('span.highest', { style: { left: share(highest) } }));
}

function advice({ asked, highest, killed }) {
  if (killed) return h('span.badge.bad', null, `${number(killed)} ran out of memory`);
  if (!highest || !asked) return h('span.muted', null, 'Not measured');
  return h('span.muted.nowrap', null, `At most ${percent(highest / asked)} of what was asked`);
}
