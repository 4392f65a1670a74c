// Reruns an ended job from an edited spec.

import { tasksToRerun } from '../apps/actions.js';
import { appName, appPath } from '../apps/parts.js';
import { SpecForm } from '../apps/spec-form.js';
import { specText } from '../apps/spec.js';
import { get, post } from '../lib/api.js';
import { live, ONCE } from '../lib/live.js';
import { appHref } from '../lib/router.js';
import { heading, notice, withLinks } from '../lib/ui.js';
import { h } from '../lib/view.js';

/** @param {import('../main.js').Page} page */
export default function Rerun({ params, me }) {
  const load = (signal) => Promise.all([get(appPath(params.id), {}, signal), specText(params.id, signal)]);
  return live({ load, everyMs: ONCE }, ([app, initial]) => [
    heading(`Rerun ${appName(app)}`, h('a', { href: appHref(app.id) }, 'Back to the application')),
    app.diagnostics && notice('plain', h('pre.wrap.diagnostics', null, withLinks(app.diagnostics))),
    h(SpecForm, { name: `rerun.${app.id}`, initial, confirm: 'Rerun', me, send: (...call) => rerun(app, ...call) },
      h('div.row', null, app.tasks && tasksToRerun(app)),
      h('small', null, 'The groups must keep their names and order. Secrets and uploaded files carry over.')),
  ]);
}

/** The request holds the spec under a key on its first line, so the lines that a refusal names are one too high. */
async function rerun(app, text, headers, { which }) {
  const body = `spec:\n${text.replace(/^---[ \t]*$/m, '').replaceAll(/^/gm, '  ')}`;
  try {
    return await post(appPath(app.id, '/rerun'), body.replace(/ +$/, ''), { headers, query: { failed: which === 'failed' } });
  } catch (error) {
    error.message = error.message.replace(/\bline (\d+)(: spec\.)?/g, (all, line, path) => `line ${Math.max(1, line - 1)}${path ? ': ' : ''}`);
    throw error;
  }
}
