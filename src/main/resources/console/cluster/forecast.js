// Shows what a dry run of a queue file foresees.

import { amount, clock, number, resourceLabel, resourceNames } from '../lib/format.js';
import { appHref, appOf, nodeHref } from '../lib/router.js';
import { card, notice, select, table } from '../lib/ui.js';
import { h, useState } from '../lib/view.js';

const CAUSES = { FILE: ['info', 'The file'], PREVENTED: ['warn', 'Prevented'], ANYWAY: ['plain', 'Anyway'] };

const cause = { title: 'Cause', cell: (row) => h(`span.badge.${CAUSES[row.cause][0]}`, null, CAUSES[row.cause][1]) };
const after = { title: 'After', class: 'num', cell: (row) => row.after };
const queue = { title: 'Queue', cell: (row) => row.queue };
const application = { title: 'Application', class: 'lead', cell: (row) => h('a.clip', { href: appHref(row.appId ?? appOf(row.containerId)), title: `of ${row.user}` }, row.name) };
const figure = (title, key) => ({ title, class: 'num', cell: (row) => number(row[key]) });

const STARTS = [cause, application, queue, figure('Holds', 'holds'), figure('Gains', 'gains'), figure('Gains anyway', 'gainsAnyway'), after];
const PREEMPTIONS = [cause, application, { title: 'Work', cell: (row) => h('span', { title: row.containerId }, row.work) }, queue,
  { title: 'Node', class: 'nowrap', cell: (row) => h('a', { href: nodeHref(row.nodeId) }, row.nodeId) }, after, { title: 'Why', class: 'wide muted', cell: (row) => row.why }];
const STRANDED = [cause, application, { title: 'Why', class: 'wide', cell: ({ reason }) => [h('p', null, h('code', null, reason.code), ' ', reason.message), h('small', null, reason.fix)] }];

export function Forecast({ forecast }) {
  const [resource, setResource] = useState(null);
  return [
    forecast.complete
      ? notice('info', `From the state at ${clock(forecast.at)}, it settles ${forecast.settlesAfter === '0s' ? 'at once' : `after ${forecast.settlesAfter}`}, if no container ends by itself and nothing new arrives.`)
      : notice('warn', 'The forecast was cut short, so more may happen than it shows.'),
    shares(forecast, resource, setResource),
    section('Applications stranded', forecast.strandedCounts, forecast.stranded, STRANDED),
    section('Applications that get containers', forecast.startCounts, forecast.starts, STARTS),
    section('Containers preempted', forecast.preemptionCounts, forecast.preemptions, PREEMPTIONS),
  ];
}

function shares({ queues, queueCount }, resource, onresource) {
  const names = resourceNames(queues[0].before.max, queues[0].after.max, queues[0].after.used);
  const name = names.includes(resource) ? resource : names[0];
  const of = (info, key) => (info?.[key][name] ? amount(name, info[key][name]) : '–');
  const change = (title, key) => ({
    title,
    class: 'num',
    cell: (row) => {
      // The amounts are compared, since two that differ may be rounded to the same text.
      const rise = (row.after?.[key][name] ?? 0) - (row.before?.[key][name] ?? 0);
      return [h('span.muted', null, of(row.before, key)), rise !== 0 && [' → ', h('strong', null, of(row.after, key)),
        h('small.rise', null, `${rise > 0 ? '+' : '−'}${amount(name, Math.abs(rise))}`)]];
    },
  });
  const columns = [
    { title: 'Queue', class: 'lead nowrap', cell: label },
    change('Guaranteed', 'min'),
    change('Maximum', 'max'),
    change('Fair share', 'fairShare'),
    change('Used', 'used'),
    { title: 'Used anyway', class: 'num muted', cell: (row) => of(row.anyway, 'used') },
  ];
  return card('Shares, now and with the file', select('Resource', names.map((each) => [each, resourceLabel(each)]), name, onresource),
    table(columns, queues, (row) => row.path), more(queues.length, queueCount));
}

/** A queue that goes is listed last, away from its parent, so it shows its whole path. */
function label({ path, before, after: then }) {
  const names = path.split('.');
  const fate = (!then && 'Removed') || (!before && 'New') || (then.stopped && 'Stopped');
  return h('div.queue', { style: { '--depth': then ? names.length - 1 : 0 }, title: path },
    then ? names.at(-1) : path, fate && h(`span.badge.${fate === 'New' ? 'ok' : 'warn'}`, null, fate));
}

function section(title, { file, prevented, anyway }, rows, columns) {
  const total = file + prevented + anyway;
  const summary = [`${number(file)} because of the file`, prevented && `${number(prevented)} prevented by it`, anyway && `${number(anyway)} anyway`];
  return card(title, h('span.muted', null, total ? summary.filter(Boolean).join(' · ') : 'None'),
    total > 0 && table(columns, rows, (row) => row.containerId ?? row.appId), more(rows.length, total));
}

const more = (shown, total) => shown < total && h('p.muted', null, `${number(shown)} of ${number(total)} are shown.`);
