// What the pages of applications share.

import { request } from '../lib/api.js';
import { tell } from '../lib/dialog.js';
import { duration, number, percent, sentence, words } from '../lib/format.js';
import { appHref, segment } from '../lib/router.js';
import { badge, meter } from '../lib/ui.js';
import { h } from '../lib/view.js';

const DOWNLOAD_TIMEOUT_MS = 3_600_000;
const TASK_TONES = [['succeeded', 'ok'], ['failed', 'bad'], ['killed', 'plain'], ['skipped', 'plain'], ['running', 'info']];

export const appPath = (id, rest = '') => `/apps/${segment(id)}${rest}`;
export const hasEnded = (app) => !['ACCEPTED', 'RUNNING'].includes(app.state);
export const appNumber = (id) => Number(id.split('_').at(-1));
export const shortQueue = (path) => path.replace(/^root\./, '');
export const appLink = (id) => h('a', { href: appHref(id), title: id }, `#${appNumber(id)}`);
export const appName = (app) => app.name || app.id;
export const isOwnerOrAdmin = (app, me) => me.role === 'ADMIN' || (me.role === 'USER' && me.user === app.user);
export const runTime = ({ startedAt, finishedAt }) => (startedAt ? duration(new Date(finishedAt ?? Date.now()) - new Date(startedAt)) : '–');

/** A master that finishes may yet report a failure, so an ended application goes by its final status. */
export function appBadge(app) {
  if (app.state === 'ACCEPTED') return badge('WAITING');
  return badge(app.state === 'FINISHED' ? app.finalStatus : app.state);
}

/** A job's tasks by their states, or what a master reports. */
export function progressBar({ tasks, progress }) {
  if (!tasks) return meter(progress);
  return h('span.segments', { role: 'img', 'aria-label': taskSummary(tasks) }, TASK_TONES.map(([state, tone]) =>
    tasks[state] > 0 && h(`span.${tone}`, { style: { width: `${(tasks[state] / tasks.total) * 100}%` } })));
}

export const progressText = ({ tasks, progress }) => (tasks ? `${number(tasks.succeeded)} / ${number(tasks.total)}` : percent(progress));

/** The states that some task is in, each with a text such as `3 failed`. */
export const taskStates = (tasks) => ['succeeded', 'running', 'pending', 'failed', 'killed', 'skipped']
  .filter((state) => tasks[state]).map((state) => [state.toUpperCase(), `${number(tasks[state])} ${state}`]);

export const taskSummary = (tasks) => taskStates(tasks).map(([, text]) => text).join(' · ');

export function containerName(container) {
  if (container.task == null) return `${container.master ? 'master' : container.askId} #${appNumber(container.id)}`;
  return `${container.task}[${container.index}]${container.try > 1 ? `, try ${container.try}` : ''}`;
}

/** How a container stands or ended, with the tone to show it in. */
export function outcome({ state, exitReason = 'EXITED', exitCode }) {
  if (state !== 'COMPLETED') return { text: words(state), tone: 'info' };
  if (exitReason === 'EXITED') return exitCode === 0 ? { text: 'Succeeded', tone: 'ok' } : { text: `Exit ${exitCode ?? 'unknown'}`, tone: 'bad' };
  if (['KILLED', 'RELEASED'].includes(exitReason)) return { text: words(exitReason), tone: 'plain' };
  return { text: words(exitReason), tone: ['PREEMPTED', 'DRAINED', 'NODE_LOST', 'EXPIRED'].includes(exitReason) ? 'warn' : 'bad' };
}

export function outcomeBadge(container) {
  const { text, tone } = outcome(container);
  return h(`span.badge.${tone}`, null, text);
}

/** A link cannot carry the token, so the file is fetched first and then saved. */
export async function download(path, query, fileName) {
  try {
    const bytes = await (await request('GET', path, { query, timeoutMs: DOWNLOAD_TIMEOUT_MS })).blob();
    const href = URL.createObjectURL(bytes.slice(0, bytes.size, 'application/octet-stream'));
    Object.assign(document.createElement('a'), { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    tell('bad', `${fileName} was not downloaded. ${sentence(error.message)}`);
  }
}
