// The services of a live job: where their tasks listen, and how many there are.

import { get } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { number, plural } from '../lib/format.js';
import { live } from '../lib/live.js';
import { logsHref, segment } from '../lib/router.js';
import { card, field, table, time } from '../lib/ui.js';
import { h, useMemo } from '../lib/view.js';
import { change } from './actions.js';
import { appNumber, appPath } from './parts.js';

const MOST_TASKS = 20;

export function Service({ app, group, me }) {
  const load = useMemo(() => reader(app, group.name), []);
  const columns = [
    { title: 'Task', class: 'lead', cell: ({ task, index }) => `${task}[${index}]` },
    { title: 'Addresses', class: 'wide', cell: addresses },
    { title: 'Started', class: 'num', cell: (container) => time(container.startedAt) },
    { title: 'Restarts', class: 'num', cell: (container) => number(container.try - 1) },
    { title: '', class: 'num', cell: ({ id }) => h('a', { href: logsHref(id) }, 'Logs') },
  ];
  return card(`Service ${group.name}`,
    [h('span.muted', null, `${number(group.tasks.running)} of ${number(group.count)} running`),
      me.role !== 'VIEWER' && h('button', { onclick: () => scale(app, group) }, 'Change the count')],
    live({ load }, (containers) => {
      const [port] = Object.keys(containers[0]?.ports ?? {});
      return containers.length > 0 && [
        table(columns, containers),
        h('small', null, group.tasks.running > MOST_TASKS && `The first ${MOST_TASKS} are shown. `,
          port && ['If you cannot reach the nodes, use ', h('code', null, `heddle forward ${appNumber(app.id)} ${port}`), '.']),
      ];
    }));
}

/** A container keeps its ports, so each is read only until it runs. */
function reader(app, name) {
  let known = [];
  return async (signal) => {
    const { items } = await get(appPath(app.id, '/tasks'), { name, state: 'RUNNING', limit: MOST_TASKS }, signal);
    known = await Promise.all(items.map(({ containerId }) =>
      known.find(({ id, state }) => id === containerId && state === 'RUNNING') ?? get(`/containers/${segment(containerId)}`, {}, signal)));
    return known;
  };
}

function addresses({ nodeId, ports }) {
  const host = nodeId.replace(/:\d+$/, '');
  return ports ? h('span.pairs', null, Object.entries(ports).map(([name, port]) => h('span', null, h('span.muted', null, `${name} `), h('code.address', null, `${host}:${port}`)))) : '–';
}

function scale(app, { name, count }) {
  ask({
    title: `Change the count of ${name}`,
    body: field('Tasks', h('input', { name: 'count', type: 'number', min: 1, defaultValue: count, required: true }), 'With fewer, those with the highest indexes are stopped.'),
    confirm: 'Change',
    action: (fields) => change(app, { task: name, count: Number(fields.count) }).then(() => `${name} has ${plural(Number(fields.count), 'task')}.`),
  });
}
