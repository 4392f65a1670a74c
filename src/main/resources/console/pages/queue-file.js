// Edits the queue file that is in force. Only a text that has been previewed can be applied.

import { Forecast } from '../cluster/forecast.js';
import { get, send } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { useDraft } from '../lib/drafts.js';
import { Editor, EDITOR_KEYS, withPlainLineEnds } from '../lib/editor.js';
import { plural } from '../lib/format.js';
import { live, ONCE } from '../lib/live.js';
import { href } from '../lib/router.js';
import { card, empty, heading, notice } from '../lib/ui.js';
import { h, useState } from '../lib/view.js';

const ROUTE = '/queues/config';

const textInForce = async (signal) => withPlainLineEnds((await get(ROUTE, {}, signal)).text);
const put = (text, query) => send('PUT', ROUTE, text, { query, headers: { 'Content-Type': 'text/plain; charset=utf-8' } });
const harmOf = ({ forecast }) => [forecast.preemptionCounts.file, forecast.strandedCounts.file];
const describe = ([preempted, stranded]) => `preempts ${plural(preempted, 'container')} and strands ${plural(stranded, 'application')}`;

/** @param {import('../main.js').Page} page */
export default function QueueFilePage({ me }) {
  return [
    heading('Queue file', h('a', { href: href('/queues') }, 'Back to the queues')),
    me.role === 'ADMIN'
      ? live({ load: textInForce, everyMs: ONCE }, (inForce) => h(QueueFile, { inForce }))
      : card(null, null, empty('Not allowed', 'Only an administrator may see or change the queue file.')),
  ];
}

function QueueFile({ inForce }) {
  // The draft's `base` is the file that was in force when the editing began.
  const [draft, keep, discard] = useDraft('queue-file');
  const [{ previewed, reply, refusal, applied }, setResult] = useState({});
  const [busy, setBusy] = useState(false);
  const text = draft.text ?? applied ?? inForce;
  const base = draft.text === undefined ? text : draft.base;
  const edit = (edited) => (edited === base ? discard() : keep({ text: edited, base }));

  /** Gives the reply to a dry run, and shows it or the refusal. */
  async function preview() {
    setBusy(true);
    try {
      const answer = await put(text, { dryRun: true });
      setResult({ previewed: text, reply: answer });
      return answer;
    } catch (error) {
      setResult({ refusal: error });
      return null;
    } finally {
      setBusy(false);
    }
  }

  /** The cluster moves on, so there is a fresh forecast both for the question and for the answer. */
  async function confirm() {
    const forecast = await preview();
    if (!forecast) return;
    let accepted = harmOf(forecast);
    let replaced = base;
    ask({
      title: 'Apply the queue file?',
      body: h('p', null, `As the cluster is now, it ${describe(accepted)}.`),
      confirm: 'Apply',
      danger: accepted.some(Boolean),
      action: async () => {
        const found = await textInForce();
        // If it is this text, an earlier Apply has worked and its reply was lost.
        if (found !== replaced && found !== text) {
          replaced = found;
          throw new Error('Another file has been put in force since you began. Apply again to replace it, or discard your changes to see it.');
        }
        const harm = harmOf(await put(text, { dryRun: true }));
        if (harm.some((count, i) => count > accepted[i])) {
          accepted = harm;
          throw new Error(`The cluster has changed: the file now ${describe(harm)}. Apply again to accept that.`);
        }
        setResult({ applied: text, reply: await put(text) });
        discard();
        return 'The file is in force.';
      },
    });
  }

  function onsubmit(event) {
    event.preventDefault();
    preview();
  }

  function backToFileInForce() {
    discard();
    setResult({});
  }

  return h('div.queue-file', null,
    card(null, null, h('form.stack', { onsubmit },
      h(Editor, { label: 'Queue file', text, refusal, onchange: edit }),
      h('small', null, text !== base && h('strong', null, 'Your changes are not applied yet. '), `Ctrl+Enter previews. ${EDITOR_KEYS}`),
      h('div.row.end', null,
        text !== base && h('button', { type: 'button', onclick: backToFileInForce }, 'Discard the changes'),
        h('button.primary', { type: 'submit', disabled: busy }, 'Preview'),
        h('button', { type: 'button', disabled: busy || previewed !== text, title: previewed === text ? null : 'Preview it first', onclick: confirm }, 'Apply')))),
    h('div.stack', { 'aria-live': 'polite', class: previewed !== undefined && previewed !== text && 'stale' },
      !reply && !refusal && card(null, null, empty('Try a change', 'A preview applies the file to a copy of the cluster, and changes nothing.')),
      refusal && notice('bad', h('h2', null, 'No preview'), h('p.wrap', null, refusal.message)),
      applied === text && notice('ok', 'The file is in force. ', h('a', { href: href('/queues') }, 'See the queues')),
      reply?.warnings?.length > 0 && notice('warn', reply.warnings.map((warning) => h('p', null, warning))),
      reply?.forecast && h(Forecast, { forecast: reply.forecast })));
}
