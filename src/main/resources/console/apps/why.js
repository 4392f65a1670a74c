// Why an application waits or failed, or what its services are doing.

import { dateTime, fromNow } from '../lib/format.js';
import { href } from '../lib/router.js';
import { notice, withLinks } from '../lib/ui.js';
import { h } from '../lib/view.js';
import { mayRerun, rerunHref } from './actions.js';
import { hasEnded } from './parts.js';

const SERVICE_CODES = ['SERVICE', 'BACK_OFF', 'HEALTH_CHECK'];

/** @param {?Array<{code: string, message: string, fix: string}>} reasons null if they are not for this user to see */
export function explanation(app, reasons, me) {
  const expected = app.estimatedStartAt && h('p', null,
    h('strong', null, `Expected to start ${fromNow(app.estimatedStartAt)}`), `, at ${dateTime(app.estimatedStartAt)}, if the running tasks use their whole timeouts.`);
  if (!reasons) {
    const waits = !hasEnded(app) && (app.state === 'ACCEPTED' || Object.values(app.pending).some(Boolean));
    return (waits || (hasEnded(app) && app.finalStatus !== 'SUCCEEDED'))
      && notice('plain', `Only its owner and administrators may see why it ${waits ? 'waits' : 'ended'}.`, expected);
  }
  if (!reasons.length) return app.diagnostics && notice('plain', h('pre.wrap', null, withLinks(app.diagnostics)));
  const [tone, title] = verdict(app, reasons);
  const told = reasons.some(({ message }) => message.includes(app.diagnostics));
  return notice(tone, h('div.why', null, h('h2', null, title),
    reasons.map(({ code, message, fix }) => h('div.reason', null,
      h('code', null, code),
      h('div', null, h('p.wrap', null, withLinks(message)), fix && code !== 'SERVICE' && h('p.muted', null, 'Fix: ', withCommands(fix)), nextStep(app, code, me)))),
    expected,
    !told && h('details', null, h('summary', null, 'Diagnostics'), h('pre.wrap', null, withLinks(app.diagnostics)))));
}

/** A fix has its commands between backticks. */
const withCommands = (text) => text.split('`').map((part, i) => (i % 2 ? h('code.command', null, part) : withLinks(part)));

function nextStep(app, code, me) {
  if (code === 'USER_SHARE') return h('a.nowrap', { href: href('/queues', { search: app.queue }) }, 'See the users’ standing');
  return code !== 'KILLED' && mayRerun(app, me) && h('a.nowrap', { href: rerunHref(app) }, 'Change the spec and rerun');
}

function verdict(app, reasons) {
  if (app.finalStatus === 'KILLED') return ['plain', 'Why it ended'];
  if (hasEnded(app)) return ['bad', 'Why it failed'];
  if (app.state === 'ACCEPTED') return ['warn', 'Why it waits'];
  return ['plain', reasons.some(({ code }) => SERVICE_CODES.includes(code)) ? 'What it is doing' : 'Why some of it waits'];
}
