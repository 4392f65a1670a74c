// What the pages that show nodes have in common.

import { post } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { amount, dateTime, plural, sentence } from '../lib/format.js';
import { nodeHref, segment } from '../lib/router.js';
import { badge, field, meter, toneOf } from '../lib/ui.js';
import { h } from '../lib/view.js';

export const OUT_OF_SERVICE = ['UNHEALTHY', 'DRAINING', 'DRAINED', 'RECONNECTING', 'LOST', 'SHUTDOWN', 'EXCLUDED'];

const isSuspended = ({ state, health, suspension }) => state === 'UNHEALTHY' && health.healthy && Boolean(suspension);

export const isNodeManager = (node) => node.kind === 'NODE_MANAGER';
export const nodeLink = (id) => (id ? h('a', { href: nodeHref(id) }, id) : '–');
export const nodeTone = (state) => (state === 'RUNNING' ? 'ok' : toneOf(state));
export const nodeBadge = (node) => badge(isSuspended(node) ? 'SUSPENDED' : node.state, nodeTone(node.state));

export const noNodes = ['No nodes', 'Start one with ', h('code', null, 'heddle agent --server URL'), '.'];

/** How much of one resource the node has granted. */
export function granted(node, name) {
  const [used, all] = [node.used?.[name] ?? 0, node.resources[name]];
  return all ? h('div.granted', null, `${amount(name, used)} / ${amount(name, all)}`, meter(used / all)) : '–';
}

/**
 * Why it is out of service, or will be. The cause of its present state comes first.
 * @returns {Array<{tone: string, text: string}>}
 */
export function troubles(node) {
  const { state, diagnostics, health, drain } = node;
  const ownCause = !['RUNNING', 'DRAINING', 'DRAINED'].includes(state) && diagnostics;
  return [
    ownCause && { tone: nodeTone(state), text: isSuspended(node) ? suspensionNote(node.suspension) : sentence(diagnostics) },
    drain && { tone: 'warn', text: drainNote(node) },
    state !== 'UNHEALTHY' && health.healthy === false && { tone: 'plain', text: `Its last health report: ${health.report}` },
  ].filter(Boolean);
}

function suspensionNote({ until, users = [], gpus = [] }) {
  return `Suspended until ${dateTime(until)}: work of ${users.join(', ')} failed here${gpus.length ? ` on GPU ${gpus.join(', ')}` : ''} and succeeded elsewhere`;
}

function drainNote({ drain: { by, reason, startsAt, deadline }, containers }) {
  const order = `${startsAt ? `To be drained at ${dateTime(startsAt)}` : 'Drained'} by ${by}${reason ? `: ${reason}` : ''}`;
  return deadline && (startsAt || containers > 0) ? `${order}. What still runs is stopped at ${dateTime(deadline)}` : order;
}

/** Nothing unless the user is an admin. */
export function serviceButtons(node, me) {
  const button = (label, open) => h('button', { 'aria-label': `${label} ${node.id}`, onclick: () => open(node) }, label);
  return me.role === 'ADMIN' && [
    button(node.drain ? 'Change drain' : 'Drain', drain),
    (node.drain || isSuspended(node)) && button('Resume', resume),
  ];
}

function drain(node) {
  const order = node.drain;
  const input = (name, props) => h('input', { name, autocomplete: 'off', ...props });
  ask({
    title: `${order ? 'Change the drain of' : 'Drain'} ${node.id}`,
    confirm: order ? 'Change' : 'Drain',
    danger: true,
    body: [
      h('p', null, order ? `${drainNote(node)}.` : `It runs ${plural(node.containers, 'container')}. Once the drain begins, it gets no new ones until it is resumed.`),
      field('Reason', input('reason', { defaultValue: order?.reason })),
      field('Timeout', input('timeout', { placeholder: 'such as 30m', defaultValue: order?.timeout, required: Boolean(order?.timeout) }),
        order?.timeout ? 'A new timeout counts from now, or from a later beginning. To have none, resume it and drain it again.'
          : 'What still runs then is stopped. Without one, containers run to their end.'),
      (!order || order.startsAt) && field('Begins in', input('after', { placeholder: order ? 'as before' : 'now' }),
        'Such as 12h. Until then it takes only work whose timeout ends in time.'),
    ],
    action: async ({ reason, timeout, after = '' }) => {
      const when = after.trim() ? { after: after.trim() } : { at: order?.startsAt };
      return `${node.id}: ${drainNote(await post(`/nodes/${segment(node.id)}/drain`, { reason, timeout: timeout.trim() || null, ...when }))}.`;
    },
  });
}

function resume(node) {
  ask({
    title: `Resume ${node.id}`,
    confirm: 'Resume',
    body: troubles(node).map(({ text }) => h('p', null, text)),
    action: async () => {
      const [left] = troubles(await post(`/nodes/${segment(node.id)}/resume`));
      return left ? `${node.id} is resumed, but still out of service. ${left.text}` : `${node.id} is in service.`;
    },
  });
}
