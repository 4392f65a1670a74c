// A job's groups, and the applications that it comes after, with an arrow for each wait.

import { get, nullIf } from '../lib/api.js';
import { plural, resources } from '../lib/format.js';
import { ONCE, useLive } from '../lib/live.js';
import { appHref } from '../lib/router.js';
import { card } from '../lib/ui.js';
import { h } from '../lib/view.js';
import { BOX, layOut } from './graph-layout.js';
import { appBadge, appName, appNumber, appPath, hasEnded, isOwnerOrAdmin, progressBar, taskSummary } from './parts.js';

const MOST_GROUPS = 100;
const MOST_APPS = 12;
const CONDITIONS = { success: 'must succeed', failure: 'must fail', end: 'must end' };

/** Nothing for a lone group that waits for nobody. Only those who may read the spec see the other applications. */
export function Graph({ app, groups, me }) {
  const { data: needs = [] } = useLive({ load: async (signal) => (isOwnerOrAdmin(app, me) ? needsOf(app, signal) : []), everyMs: ONCE });
  const shownNeeds = needs.slice(0, MOST_APPS);
  const { data: others = new Map() } = useLive({
    load: async (signal) => new Map(await Promise.all(shownNeeds.map(async ({ id }) => [id, await get(appPath(id), {}, signal).catch(nullIf(403, 404))]))),
    inputs: [shownNeeds.length],
    everyMs: hasEnded(app) ? ONCE : 5000,
  });
  if (groups.length + needs.length < 2) return null;

  const shownGroups = groups.slice(0, MOST_GROUPS);
  // A slash is in no group's name.
  const first = shownNeeds.map(({ id }) => `/${id}`);
  const { boxes, arrows, width, height } = layOut([
    ...shownNeeds.map((need) => ({ id: `/${need.id}`, after: [], content: appBox(need, others.get(need.id)) })),
    ...shownGroups.map((group) => ({ id: group.name, after: group.after?.length ? group.after : first, content: groupBox(app, group) })),
  ]);
  const left = [groups.length > MOST_GROUPS && plural(groups.length - MOST_GROUPS, 'more group'), needs.length > MOST_APPS && plural(needs.length - MOST_APPS, 'more application')];
  return card('Pipeline', left.some(Boolean) && h('small', null, `Not shown: ${left.filter(Boolean).join(' and ')}.`),
    h('div.scroll', null, h('div.graph', { style: { width, height } },
      h('svg', { width, height, 'aria-hidden': 'true' }, arrows.map((d) => h('path', { d }))),
      boxes.map(({ id, content, x, y }) => h('div.place', { key: id, style: { left: x, top: y, ...BOX } }, content)))));
}

/** The applications that it waits for or takes outputs from, each once. */
async function needsOf(app, signal) {
  const { spec } = await get(appPath(app.id, '/spec'), {}, signal);
  const inputs = (spec.tasks ?? []).flatMap((group) => group.inputs ?? []).filter((input) => input.app);
  const notes = new Map([...(spec.afterApps ?? []).map(({ id, on = 'success' }) => [id, CONDITIONS[on]]), ...inputs.map((input) => [input.app, 'gives inputs'])]);
  return [...notes].map(([id, note]) => ({ id, note }));
}

function appBox({ id, note }, other) {
  return h('a.box.other', { href: appHref(id), title: id },
    h('strong.clip', null, other ? appName(other) : id),
    h('small.clip', null, `Application ${appNumber(id)} ${note}`),
    h('span', null, other && appBadge(other)));
}

function groupBox(app, { name, after = [], tasks, resources: size, gang, service }) {
  const tone = (tasks.failed && 'bad') || (tasks.running && 'info') || (tasks.succeeded === tasks.total && 'ok') || 'plain';
  const title = [`${plural(tasks.total, 'task')} of ${resources(size)}`, taskSummary(tasks), after.length && `After ${after.join(', ')}`];
  return h(`a.box.${tone}`, { href: appHref(app.id, { tab: 'tasks', name }), title: title.filter(Boolean).join('\n') },
    h('span.clip', null, h('strong', null, name), h('small', null, service && ' service', gang && ' gang')),
    h('small.clip', null, taskSummary(tasks)),
    progressBar({ tasks }));
}
