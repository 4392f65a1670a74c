import { get } from '../lib/api.js';
import { leaveForProvider } from '../lib/provider.js';
import { field, notice } from '../lib/ui.js';
import { h, useLayoutEffect, useRef, useState, useTask } from '../lib/view.js';

/** @param {{refusal: ?string, onToken: (token: string) => void}} props `refusal` says why the last token was not taken */
export function SignIn({ refusal, onToken }) {
  const input = useRef();
  const [issuer, setIssuer] = useState(null);
  const [failure, setFailure] = useState(null);
  const fail = (error) => setFailure(error.message);
  useTask((signal) => get('/sign-in', {}, signal).then((provider) => setIssuer(provider.issuer), (error) => signal.aborted || fail(error)), []);
  useLayoutEffect(() => input.current.focus(), []);

  function onsubmit(event) {
    event.preventDefault();
    setFailure(null);
    onToken(input.current.value.trim());
    event.target.reset();
  }

  return h('form.card.stack.sign-in', { onsubmit },
    h('h1', null, 'Sign in'),
    h('div', { role: 'alert' }, (failure ?? refusal) && notice('bad', failure ?? refusal)),
    issuer && h('button.primary', { type: 'button', onclick: () => leaveForProvider().catch(fail) }, `Sign in at ${new URL(issuer).hostname}`),
    field('Token',
      h('input', { ref: input, type: 'password', name: 'token', required: true, autocomplete: 'off', pattern: '\\s*[!-~]+\\s*', title: 'A token is one word of ASCII' }),
      ['An administrator makes one with ', h('code', null, 'heddle token create'), '. It is kept until this tab closes.']),
    h(issuer ? 'button' : 'button.primary', { type: 'submit' }, issuer ? 'Use this token' : 'Sign in'));
}
