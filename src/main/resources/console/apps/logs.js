// The logs of one container, live.

import { nodeLink } from '../cluster/nodes.js';
import { get } from '../lib/api.js';
import { sentence } from '../lib/format.js';
import { live } from '../lib/live.js';
import { segment, setQuery } from '../lib/router.js';
import { badge, card, empty, notice, select, withLinks } from '../lib/ui.js';
import { h, useLayoutEffect, useRef, useState, useTask } from '../lib/view.js';
import { follow } from './follow.js';
import { logText } from './log-text.js';
import { appPath, containerName, download, outcome, outcomeBadge } from './parts.js';

const OFFERED = 100;

export function Logs({ app, query }) {
  return live({ load: (signal) => load(app, query.container, signal), inputs: [query.container] }, (found) =>
    (found ? h(ContainerLogs, { ...found, query }) : card(null, null, empty('No logs', 'It has not been granted a container.'))));
}

function ContainerLogs({ container, offered, names, query }) {
  const { id, diagnostics } = container;
  const { tone } = outcome(container);
  const name = query.log ?? (tone === 'bad' ? 'stderr' : 'stdout');
  const path = `/containers/${segment(id)}/logs/${segment(name)}`;
  // What was chosen for the user goes into the link, or a later failure would change the log under their eyes.
  useLayoutEffect(() => {
    if ((query.container ?? id) === id && !(query.container && query.log)) setQuery({ container: id, log: name });
  });
  const choices = [...new Map([...offered, [id, label(container)]])].sort(([a], [b]) => a.localeCompare(b));
  return card(null, null, h('div.stack', null,
    h('div.row', null,
      select('Container', choices, query.container ?? id, (other) => setQuery({ container: other, log: null })),
      h('div.row', { role: 'group', 'aria-label': 'Log' }, [...new Set(['stdout', 'stderr', ...names, name])].map((log) =>
        h('button.toggle', { key: log, 'aria-pressed': log === name, onclick: () => setQuery({ log }) }, log))),
      outcomeBadge(container), h('span.muted', null, 'on ', nodeLink(container.nodeId)), h('code.muted.push.wrap', null, id)),
    diagnostics && tone !== 'ok' && notice(tone, h('pre.wrap.diagnostics', null, withLinks(diagnostics))),
    h(LogViewer, { key: path, path, fileName: `${id}-${name}.log` })));
}

function label(container) {
  const { text, tone } = outcome(container);
  return `${containerName(container)}${tone === 'bad' ? ' ✗' : ' ·'} ${text.toLowerCase()}`;
}

async function load(app, wanted, signal) {
  const offered = await worthReading(app, signal);
  const id = wanted ?? offered[0]?.[0];
  if (!id) return null;
  const [container, names] = await Promise.all([
    get(`/containers/${segment(id)}`, {}, signal),
    // Whatever keeps the names from being listed keeps the log from being read, and is reported there.
    get(`/containers/${segment(id)}/logs`, {}, signal).then((page) => page.items, () => []),
  ]);
  return { container, offered, names };
}

/** Ids with labels: failed tasks, running ones, then the first containers. The other tabs link to all the rest. */
async function worthReading(app, signal) {
  const items = (route, query) => get(appPath(app.id, route), { ...query, limit: OFFERED }, signal).then((page) => page.items);
  const [first, ...tasks] = await Promise.all([
    items('/containers'),
    ...(app.kind === 'JOB' ? ['FAILED', 'RUNNING'] : []).map((state) => items('/tasks', { state })),
  ]);
  const latestTry = (task) => ({ ...task, id: task.containerId, task: task.name, try: task.tries, state: task.state === 'FAILED' ? 'COMPLETED' : task.state });
  return [...tasks.flat().filter((task) => task.containerId).map(latestTry), ...first].map((container) => [container.id, label(container)]);
}

function LogViewer({ path, fileName }) {
  const box = useRef();
  const [{ length, trimmed }, setText] = useState({ length: 0 });
  const [{ state, cut, error }, setProgress] = useState({});
  useTask((signal) => {
    const append = logText(box.current);
    follow(path, { signal, ontext: (more) => setText(append(more)), onstate: (now, detail) => setProgress({ state: now, ...detail }) });
  }, []);
  const blank = length === 0;
  return h('div.stack', null,
    h('div', { role: 'alert' }, error && notice(state === 'refused' ? 'plain' : 'warn', sentence(error.message), state === 'retrying' && ' Trying again.')),
    h('pre.log', { ref: box, tabindex: 0, role: 'log', 'aria-live': 'off', 'aria-label': 'Log', class: blank && (error || state === 'complete') && 'blank' }),
    h('div.heading', null,
      h('div.row', { role: 'status' }, state && !error && [
        badge(state.toUpperCase(), state === 'following' ? 'info' : 'plain'),
        blank && h('small', null, state === 'complete' ? 'Nothing was written to this log.' : 'Nothing has been written yet.'),
        (cut || trimmed) && h('small', null, 'Only the end is shown. The download has all that is kept.'),
      ]),
      !blank && h('button', { onclick: () => download(path, {}, fileName) }, 'Download')));
}
