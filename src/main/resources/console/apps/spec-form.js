// Edits a spec and sends it. The draft keeps one idempotency key until the server has taken it, through edits and
// reloads, so sending again after a lost answer cannot make a second application.

import { newKey } from '../lib/api.js';
import { useDraft } from '../lib/drafts.js';
import { Editor, EDITOR_KEYS } from '../lib/editor.js';
import { appHref, href } from '../lib/router.js';
import { card, notice, withLinks } from '../lib/ui.js';
import { h, useRef, useState } from '../lib/view.js';

const FIELDS = [
  ['queue, priority', 'where it waits; higher goes first'],
  ['timeout', 'such as 90s or 2h, for the job or a task'],
  ['afterApps', 'applications that must end first'],
  ['tasks', 'groups of like tasks, each with:'],
  ['command', 'a string for a shell, or a list'],
  ['count', 'how many tasks'],
  ['params', 'a task for each value: {LR: [0.1, 0.01]}'],
  ['resources', 'memory, vcores and gpu of each'],
  ['after', 'groups that must succeed first'],
  ['outputs', 'files to keep, such as [out/*.csv]'],
  ['inputs', 'groups whose outputs it gets'],
  ['limits', 'like {disk: 10Gi, processes: 500}'],
  ['retries', 'how often a failed task runs again'],
  ['env, secrets', 'variables; secrets are never shown'],
  ['labels', 'run only on nodes that have these'],
  ['service, ports', 'true to keep it running; like [http]'],
];

/**
 * @param {{name: string, initial: string, confirm: string, me: {user: string}, children?: import('../lib/view.js').Child,
 *     send: (text: string, headers: Object, fields: Object<string, string>) => Promise<Object>}} props `name` is the
 *     draft's, and `send` gets the named fields among the `children`
 */
export function SpecForm({ name, initial, confirm, me, send, children }) {
  const [draft, keep, discard] = useDraft(`${name}.${me.user}`);
  const [{ busy, answer, refusal }, setState] = useState({});
  const form = useRef();
  const text = draft.text ?? initial;

  async function onsubmit(event) {
    event.preventDefault();
    const { key = newKey(), unanswered: inDoubt } = draft;
    setState({ busy: true });
    keep({ text, key, unanswered: true });
    try {
      const app = await send(text, { 'Content-Type': 'application/yaml', 'Idempotency-Key': key }, Object.fromEntries(new FormData(form.current)));
      discard();
      if (app.attemptToken) setState({ answer: unmanaged(app) });
      else if (form.current) location.hash = appHref(app.id);
    } catch (error) {
      // Once the user is signed out, nothing may be kept.
      if (error.status !== 401) setState(explain(error, inDoubt));
    }
  }

  function explain(error, inDoubt) {
    if (!(error.status >= 400 && error.status < 500)) {
      return { answer: notice('warn', h('h2', null, 'It may or may not have been submitted'), h('p', null, error.message), h('p', null, 'Send it again: it will not run twice.')) };
    }
    if (error.status === 409 && inDoubt) {
      keep({ key: newKey(), unanswered: false });
      return {
        answer: notice('warn', h('h2', null, 'An earlier version may have been submitted'), h('p', null, withLinks(error.message)),
          h('p', null, 'Look at ', h('a', { href: href('/apps', { user: me.user }) }, 'your applications'), '. Sending it again makes a new one.')),
      };
    }
    keep({ unanswered: inDoubt });
    return { refusal: error, answer: notice('bad', h('h2', null, 'The server refused it'), h('p.wrap', null, error.message)) };
  }

  return h('div.submit', null,
    card(null, null, h('form.stack', { ref: form, onsubmit },
      h(Editor, { label: 'Spec', text, refusal, onchange: (edited) => keep({ text: edited }) }),
      children,
      h('div.heading', null,
        h('small', null, `YAML or JSON. Ctrl+Enter sends it. ${EDITOR_KEYS}`),
        h('div.row', null,
          text !== initial && h('button', { type: 'button', onclick: () => keep({ text: undefined }) }, 'Discard the changes'),
          h('button.primary', { type: 'submit', disabled: busy }, confirm))))),
    h('div.stack', null, h('div', { id: 'refusal', role: 'alert' }, answer), reference()));
}

/** The token is in this answer alone, so the page stays to show it. */
const unmanaged = (app) => notice('ok', h('h2', null, 'Submitted ', h('a', { href: appHref(app.id) }, app.id)),
  h('p', null, `Its master registers as ${app.attemptId} with this token, which is shown once:`), h('pre.wrap', null, app.attemptToken));

const reference = () => card('Common fields', null,
  h('dl.spec-fields', null, FIELDS.map(([field, meaning]) => [h('dt.mono', null, field), h('dd.muted', null, meaning)])));
