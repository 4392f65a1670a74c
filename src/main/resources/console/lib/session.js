// Who the user is, and signing in and out.

import { get, token } from './api.js';
import { dismiss } from './dialog.js';
import { forgetDrafts } from './drafts.js';
import { returnFromProvider } from './provider.js';
import { useEvent, useState, useTask } from './view.js';

const RETRY_MS = 3000;

/**
 * @returns {{me?: {user: string, role: string}, signedOut?: boolean, refusal?: ?string, error?: Error,
 *     signIn: (token: string) => void, signOut: () => void}} `refusal` says why the last token was not taken, and
 *     `error` why the server cannot be asked
 */
export function useSession() {
  const [state, setState] = useState({});
  const [tries, setTries] = useState(0);

  async function identify(signal) {
    await returnFromProvider().catch(({ message }) => setState({ refusal: message }));
    return get('/whoami', {}, signal);
  }

  useTask((signal) => identify(signal).then((me) => setState({ me }), (error) => {
    if (signal.aborted || error.status === 401) return;
    setState({ error });
    setTimeout(() => signal.aborted || setTries(tries + 1), RETRY_MS);
  }), [tries]);

  function end(refusal) {
    token.clear();
    forgetDrafts();
    dismiss();
    document.querySelector('dialog')?.close();
    setState((before) => ({ signedOut: true, refusal: refusal ?? before.refusal }));
  }

  function signIn(text) {
    token.set(text);
    setTries(tries + 1);
  }

  useEvent('unauthenticated', ({ detail }) => end(detail));
  return { ...state, signIn, signOut: () => end(null) };
}
