// Signing in at the OpenID Connect provider: the way to its page, and the way back.

import { post, token } from './api.js';

const BEGUN = 'heddle.signIn';

const redirectUri = () => location.origin + location.pathname;

export async function leaveForProvider() {
  const { url, state, verifier } = await post('/sign-in/begin', { redirectUri: redirectUri() });
  sessionStorage.setItem(BEGUN, JSON.stringify({ state, verifier, view: location.hash }));
  location.assign(url);
}

/** If the provider has just sent the user back, takes the token, and goes to the view that they had asked for. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has('state')) return;
  const begun = JSON.parse(sessionStorage.getItem(BEGUN));
  sessionStorage.removeItem(BEGUN);
  history.replaceState(null, '', location.pathname + (begun?.view ?? ''));
  // Otherwise a link could sign the user in as its author, or show its text as the provider's.
  if (begun?.state !== answer.get('state')) throw new Error('This sign-in was not begun in this tab. Sign in again.');
  if (answer.has('error')) throw new Error(`The provider refused the sign-in: ${answer.get('error_description') ?? answer.get('error')}`);
  token.take(await post('/sign-in/redeem', { code: answer.get('code'), verifier: begun.verifier, redirectUri: redirectUri() }));
}
