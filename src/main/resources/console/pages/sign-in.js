import { field, notice } from '../lib/ui.js';
import { h, useLayoutEffect, useRef } from '../lib/view.js';

/** @param {{refusal: ?string, onToken: (token: string) => void}} props `refusal` says why the last token was not taken */
export function SignIn({ refusal, onToken }) {
  const input = useRef();
  useLayoutEffect(() => input.current.focus(), []);

  function onsubmit(event) {
    event.preventDefault();
    onToken(input.current.value.trim());
    event.target.reset();
  }

  return h('form.card.stack.sign-in', { onsubmit },
    h('h1', null, 'Sign in'),
    h('div', { role: 'alert' }, refusal && notice('bad', refusal)),
    field('Token',
      h('input', { ref: input, type: 'password', name: 'token', required: true, autocomplete: 'off', pattern: '\\s*[!-~]+\\s*', title: 'A token is one word of ASCII' }),
      ['An administrator makes one with ', h('code', null, 'heddle token create'), '. It is kept until this tab closes.']),
    h('button.primary', { type: 'submit' }, 'Sign in'));
}
