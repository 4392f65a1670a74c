// Asks before a change, stays open to show a refusal, and says what came of it.

import { sentence } from './format.js';
import { refreshAll } from './live.js';
import { notice } from './ui.js';
import { h, render, useState } from './view.js';

const SHOWN_MS = 10_000;
let timer;

/** Shows the outcome of something that the user did. Bad news stays until it is closed. */
export function tell(tone, message) {
  clearTimeout(timer);
  if (tone !== 'bad') timer = setTimeout(dismiss, SHOWN_MS);
  render(notice(tone, h('span', null, message), h('button.quiet', { 'aria-label': 'Close', onclick: dismiss }, '×')), document.getElementById('outcome'));
}

export const dismiss = () => render(null, document.getElementById('outcome'));

/**
 * @param {{title: string, body?: import('./view.js').Child, confirm: string, danger?: boolean,
 *     action: (fields: Object<string, string>) => Promise<string>}} options `action` gets the body's named fields, and
 *     gives a sentence that says what it did
 */
export function ask(options) {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  dialog.ariaLabel = options.title;
  dialog.onclose = () => {
    render(null, dialog);
    dialog.remove();
  };
  render(h(Question, { ...options, dialog }), dialog);
  dialog.showModal();
}

function Question({ title, body, confirm, danger, action, dialog }) {
  const [{ busy, problem }, setState] = useState({});

  async function onsubmit(event) {
    event.preventDefault();
    setState({ busy: true });
    try {
      tell('ok', await action(Object.fromEntries(new FormData(event.target))));
      dialog.close();
    } catch (error) {
      if (dialog.open) setState({ problem: error.message });
      else tell('bad', `${confirm} did not work. ${sentence(error.message)}`);
    }
    refreshAll();
  }

  return h('form.stack', { onsubmit },
    h('h2', null, title),
    body,
    h('div', { role: 'alert' }, problem && notice('bad', problem)),
    h('div.row.end', null,
      h('button', { type: 'button', onclick: () => dialog.close() }, 'Cancel'),
      h(danger ? 'button.danger' : 'button.primary', { type: 'submit', disabled: busy }, confirm)));
}
