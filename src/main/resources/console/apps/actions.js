// Hold, move, kill and rerun. The server knows who administers a queue, so it has the last word on who may.

import { getAll, newKey, post, send } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { plural } from '../lib/format.js';
import { ONCE, useLive } from '../lib/live.js';
import { appHref } from '../lib/router.js';
import { field } from '../lib/ui.js';
import { h } from '../lib/view.js';
import { appName, appPath, hasEnded, isOwnerOrAdmin } from './parts.js';

export const rerunHref = (app) => `${appHref(app.id)}/rerun`;
export const mayRerun = (app, me) => hasEnded(app) && app.kind === 'JOB' && isOwnerOrAdmin(app, me);
export const change = (app, changes) => send('PATCH', appPath(app.id), changes);

/** @param {boolean | undefined} held undefined if the user cannot know */
export function actions(app, me, held) {
  if (me.role === 'VIEWER') return null;
  const button = (tag, label, open) => h(tag, { key: label, onclick: () => open(app) }, label);
  if (hasEnded(app)) return mayRerun(app, me) && [h('a.button', { href: rerunHref(app) }, 'Rerun with changes'), button('button', 'Rerun', rerun)];
  return [
    app.kind === 'JOB' && held !== undefined && h('button', { onclick: () => hold(app, !held) }, held ? 'Release' : 'Hold'),
    button('button', 'Move', move),
    button('button.danger', 'Kill', kill),
  ];
}

function hold(app, held) {
  const confirm = held ? 'Hold' : 'Release';
  ask({
    title: `${confirm} ${appName(app)}?`,
    body: h('p', null, held ? 'It starts no task or retry until it is released. Its running tasks carry on, and so does its timeout.' : 'Its tasks may start again.'),
    confirm,
    action: () => change(app, { held }).then(() => `${appName(app)} is ${held ? 'held' : 'released'}.`),
  });
}

function kill(app) {
  ask({
    title: `Kill ${appName(app)}?`,
    body: [
      h('p', null, `It belongs to ${app.user} and holds ${plural(app.containers, 'container')}. This cannot be undone.`),
      field('Reason', h('input', { name: 'reason', autocomplete: 'off' }), 'Optional. Its owner will see it.'),
    ],
    confirm: 'Kill',
    danger: true,
    action: async ({ reason }) => {
      const { state, finalStatus } = await post(appPath(app.id, '/kill'), { reason: reason || null });
      if (!hasEnded({ state })) return `${appName(app)} ends once its tasks have handed over their checkpoints.`;
      return state === 'KILLED' ? `${appName(app)} is killed.` : `Nothing was killed: ${appName(app)} had already ended as ${finalStatus.toLowerCase()}.`;
    },
  });
}

function move(app) {
  ask({
    title: `Move ${appName(app)}`,
    body: [
      field('Queue', h('input', { name: 'queue', list: 'leaf-queues', placeholder: app.queue, autocomplete: 'off' }), `Now in ${app.queue}. Its containers run on.`),
      h(LeafQueues),
      field('Priority', h('input', { name: 'priority', type: 'number', defaultValue: app.priority, required: true }), 'Higher goes first.'),
    ],
    confirm: 'Move',
    action: async (fields) => {
      const changes = { queue: fields.queue.trim() || null, priority: Number(fields.priority) === app.priority ? null : Number(fields.priority) };
      if (changes.queue === null && changes.priority === null) throw new Error('Give another queue or another priority.');
      const { queue, priority } = await change(app, changes);
      return `${appName(app)} is in ${queue}, with priority ${priority}.`;
    },
  });
}

function LeafQueues() {
  const { data: queues = [] } = useLive({ load: (signal) => getAll('/queues', {}, signal), everyMs: ONCE });
  return h('datalist', { id: 'leaf-queues' }, queues.filter(({ leaf, stopped }) => leaf && !stopped).map(({ path }) => h('option', { value: path })));
}

/** The field `which` of a form: `failed` or `all`. */
export function tasksToRerun({ tasks }) {
  const left = tasks.total - tasks.succeeded;
  const option = (value, label, defaultChecked) => h('label.choice', null, h('input', { type: 'radio', name: 'which', value, defaultChecked }), label);
  return [
    left > 0 && option('failed', `The ${plural(left, 'task')} that did not succeed`, true),
    option('all', `The whole job: ${plural(tasks.total, 'task')}`, left === 0),
  ];
}

function rerun(app) {
  // One key for the dialog, so that confirming again after a lost answer starts nothing more.
  const headers = { 'Idempotency-Key': newKey() };
  ask({
    title: `Rerun ${appName(app)}`,
    body: [h('p', null, 'This submits a new job from the same spec.'), tasksToRerun(app)],
    confirm: 'Rerun',
    action: async ({ which }) => {
      const { id } = await post(appPath(app.id, '/rerun'), { failed: which === 'failed' }, { headers });
      location.hash = appHref(id);
      return `Submitted as ${id}.`;
    },
  });
}
