// One application: how it stands and why, and below that one view of its parts.

import { actions } from '../apps/actions.js';
import { Graph } from '../apps/graph.js';
import { Attempts, Containers, Events, Outputs, Tasks } from '../apps/lists.js';
import { Logs } from '../apps/logs.js';
import { Overview } from '../apps/overview.js';
import { appBadge, appLink, appName, appPath, hasEnded, isOwnerOrAdmin, progressBar, runTime, taskStates } from '../apps/parts.js';
import { Service } from '../apps/services.js';
import { Spec } from '../apps/spec.js';
import { explanation } from '../apps/why.js';
import { get, nullIf } from '../lib/api.js';
import { dateTime, number, percent, resources, words } from '../lib/format.js';
import { live, ONCE, useLive } from '../lib/live.js';
import { appHref, href } from '../lib/router.js';
import { badge, card, empty, facts, heading, tabs } from '../lib/ui.js';
import { h, useLayoutEffect } from '../lib/view.js';

const MOST_SERVICES = 10;
/** `insiders` marks what only those may see who may also know why it waits. */
const VIEWS = [
  { tab: 'timeline', label: 'Overview', view: Whole },
  { tab: 'tasks', label: 'Tasks', view: Tasks, offered: (app) => app.kind === 'JOB' },
  { tab: 'containers', label: 'Containers', view: Containers },
  { tab: 'logs', label: 'Logs', view: Logs, insiders: true },
  { tab: 'outputs', label: 'Outputs', view: Outputs, insiders: true },
  { tab: 'spec', label: 'Spec', view: Spec, offered: isOwnerOrAdmin },
  { tab: 'attempts', label: 'Attempts', view: Attempts },
  { tab: 'events', label: 'Events', view: Events, insiders: true },
];

/** @param {import('../main.js').Page} page */
export default function ApplicationPage({ params, query, me }) {
  const load = (signal) => Promise.all([
    get(appPath(params.id), {}, signal),
    get(appPath(params.id, '/why'), {}, signal).then((why) => why.reasons ?? [], nullIf(403)),
  ]);
  return live({ load, everyMs: 2000 }, ([app, reasons]) => h(Application, { app, reasons, query, me }));
}

/** `reasons` is null if they are not for this user to see. */
function Application({ app, reasons, query, me }) {
  useLayoutEffect(() => { document.title = `${appName(app)} · Heddle`; }, [app.name]);
  const held = reasons?.some(({ code }) => code === 'HELD');
  const views = VIEWS.filter(({ offered }) => !offered || offered(app, me));
  const shown = views.find(({ tab }) => tab === query.tab) ?? views[0];
  return [
    heading([appName(app), ' ', appBadge(app), ' ', held && badge('HELD')], actions(app, me, held)),
    h('div', null, explanation(app, reasons, me)),
    summary(app, Boolean(reasons)),
    h('div', null, tabs('Views', views.map(({ tab, label }) => ({ label, href: appHref(app.id, { tab }), current: tab === shown.tab })))),
    h('div.stack.view', null, shown.insiders && !reasons
      ? card(null, null, empty('Not for you to see', `Only its owner, ${app.user}, and administrators may see its ${shown.label.toLowerCase()}.`))
      : h(shown.view, { app, query, me })),
  ];
}

function Whole({ app, query, me }) {
  const { data: groups = [] } = useLive({
    load: async (signal) => (app.kind === 'JOB' ? (await get(appPath(app.id, '/groups'), { counts: true }, signal)).items : []),
    everyMs: hasEnded(app) ? ONCE : 3000,
  });
  return [
    !hasEnded(app) && groups.filter(({ service }) => service).slice(0, MOST_SERVICES).map((group) => h(Service, { key: group.name, app, group, me })),
    groups.length > 0 && h(Graph, { app, groups, me }),
    h(Overview, { app, query }),
  ];
}

function summary(app, insider) {
  const link = (name, value) => h('a', { href: href('/apps', { [name]: value }) }, value);
  const tracking = insider && app.state !== 'KILLED' && app.master?.trackingUrl;
  const hours = (app.resourceSeconds?.vcores ?? 0) / 3600;
  const progress = app.tasks
    ? taskStates(app.tasks).map(([state, text]) => h('a', { key: state, href: appHref(app.id, { tab: 'tasks', state }) }, text))
    : `${percent(app.progress)}, as its master reports`;
  return card(null, null, h('div.stack', null,
    h('div.app-progress', null, h('div.heading', null, h('span.pairs', null, progress), h('code.muted', null, app.id)), progressBar(app)),
    facts([
      ['User', link('user', app.user)],
      ['Queue', link('queue', app.queue)],
      ['Submitted', dateTime(app.submittedAt)],
      ['Ran for', runTime(app)],
      hasEnded(app) ? ['Ended', dateTime(app.finishedAt)] : ['Holds', resources(app.used)],
      hasEnded(app) ? ['Core hours', hours > 0 && hours < 0.01 ? 'Under 0.01' : number(hours)] : ['Waits for', resources(app.pending)],
      app.priority !== 0 && ['Priority', app.priority],
      app.kind !== 'JOB' && ['Type', `${app.type} (${words(app.kind).toLowerCase()})`],
      app.timeout && ['Timeout', app.timeout],
      app.tags?.length > 0 && ['Tags', h('span.row', null, app.tags.map((tag) => link('tag', tag)))],
      app.unmatchedOutputs && ['Outputs that matched nothing', `${app.unmatchedOutputs.names.join(', ')} (first in ${app.unmatchedOutputs.first})`],
      app.rerunOf && ['Rerun of', appLink(app.rerunOf)],
      tracking && tracking !== 'N/A' && ['Its own page', h('a.button.primary.small', { href: `${appHref(app.id)}/ui` }, hasEnded(app) ? 'History' : 'Open')],
    ])));
}
