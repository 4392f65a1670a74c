// Calls the server's API with the token of this tab.

const TOKEN = 'heddle.token';
const RENEWAL = 'heddle.renewal';
const RENEWAL_PAUSE_MS = 10_000;
const TIMEOUT_MS = 20_000;

export class ApiError extends Error {
  /** @param {number} status 0 if the server gave no answer */
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** Whether the server has turned the request itself down, so that sending it again would not help. */
export const isRefused = ({ status }) => status >= 400 && status < 500 && status !== 429;

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (text) => sessionStorage.setItem(TOKEN, text),
  clear: () => [TOKEN, RENEWAL].forEach((key) => sessionStorage.removeItem(key)),
  /** What signing in at the provider gave. */
  take({ token: text, ttlMs, refreshToken }) {
    token.clear();
    token.set(text);
    if (refreshToken) renewIn(ttlMs * 0.75, refreshToken);
  },
};

function renewIn(ms, refreshToken) {
  sessionStorage.setItem(RENEWAL, JSON.stringify({ refreshToken, atMs: Date.now() + Math.max(ms, RENEWAL_PAUSE_MS) }));
}

let renewing = null;

/** Calls wait for this, since a tab that has slept wakes with an expired token. After a failure, the old token serves on. */
function renewIfDue() {
  const { refreshToken, atMs } = JSON.parse(sessionStorage.getItem(RENEWAL)) ?? {};
  if (atMs <= Date.now()) {
    const old = token.get();
    renewIn(0, refreshToken);
    renewing = post('/sign-in/redeem', { refreshToken }).then(
      (credentials) => old === token.get() && token.take(credentials),
      (error) => old === token.get() && isRefused(error) && sessionStorage.removeItem(RENEWAL));
  }
  return renewing;
}

/** An idempotency key. `crypto.randomUUID` is missing from pages that come over plain HTTP. */
export const newKey = () => `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;

/** For a promise's `catch`: gives null in place of a refusal with one of these statuses. */
export const nullIf = (...statuses) => (error) => {
  if (statuses.includes(error.status)) return null;
  throw error;
};

/** A query string without the empty values; an array repeats its name. */
export function queryString(query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== '')).toString();
  return text ? `?${text}` : '';
}

let challenged = false;

/**
 * Gives the response if it is a success, and throws an {@link ApiError} otherwise.
 * @param {string} path below /api/v1, such as `/nodes`
 * @param {{query?: Object, body?: Object | string, headers?: Object, signal?: AbortSignal, timeoutMs?: number}} options
 */
export async function request(method, path, { query, body, headers, signal, timeoutMs = TIMEOUT_MS } = {}) {
  if (!path.startsWith('/sign-in')) await renewIfDue();
  const bearer = token.get();
  const response = await fetch(`api/v1${path}${queryString(query)}`, {
    method,
    headers: {
      ...(bearer && { Authorization: `Bearer ${bearer}` }),
      ...(body !== undefined && { 'Content-Type': 'application/json' }),
      ...headers,
    },
    body: typeof body === 'object' ? JSON.stringify(body) : body,
    cache: 'no-store',
    // The leader is another origin, which gets neither this page's calls nor its token.
    redirect: 'manual',
    signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
  }).catch((cause) => {
    throw signal?.aborted ? cause : new ApiError(0, 'unreachable', 'The server does not answer.');
  });
  if (response.ok) return response;
  // Chromium on Linux leaves its very first challenge unanswered.
  if (response.status === 401 && response.headers.get('WWW-Authenticate') === 'Negotiate' && !challenged) {
    challenged = true;
    return request(method, path, { query, body, headers, signal, timeoutMs });
  }
  const error = await refusal(response);
  // The server names the line of a mistake, which means nothing if the user filled in a form.
  if (typeof body === 'object') error.message = error.message.replace(/^line 1: /, '');
  // Of several calls that a token fails at once, only the first signs the user out.
  if (error.status === 401 && bearer === token.get()) dispatchEvent(new CustomEvent('unauthenticated', { detail: bearer && error.message }));
  throw error;
}

async function refusal(response) {
  if (response.type === 'opaqueredirect') {
    return new ApiError(307, 'standby', 'This server is now a standby. Reload the page to go to the leader.');
  }
  const problem = await response.json().catch(() => ({}));
  return new ApiError(response.status, problem.code, problem.detail ?? `The answer was ${response.status}.`);
}

async function json(method, path, options) {
  const text = await (await request(method, path, options)).text();
  return text ? JSON.parse(text) : null;
}

export const get = (path, query, signal) => json('GET', path, { query, signal });
export const post = (path, body = {}, options) => json('POST', path, { body, ...options });
export const send = (method, path, body, options) => json(method, path, { body, ...options });

/** The items of every page of a list, or of as many pages as hold `most`. */
export async function getAll(path, query, signal, most = Infinity) {
  const items = [];
  let after;
  do {
    const page = await get(path, { ...query, limit: 1000, after }, signal);
    items.push(...page.items);
    after = page.next;
  } while (after && items.length < most);
  return items;
}
