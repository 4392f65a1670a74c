// Reads a log from its last lines on, for as long as its container writes.

import { isRefused, request } from '../lib/api.js';

const TAIL_LINES = 1000;
const WAIT_MS = 10_000;
const PAUSE_MS = 250;
const RETRY_MS = 2000;

const pause = (ms) => new Promise((resolve) => { setTimeout(resolve, ms); });

/**
 * Goes on from the byte that it had reached after a broken connection, so nothing is shown twice or left out.
 * @param {{ontext: (text: string) => void, signal: AbortSignal,
 *     onstate: (state: 'following' | 'complete' | 'retrying' | 'refused', detail: {cut: boolean, error?: Error}) => void}} options
 */
export async function follow(path, { ontext, onstate, signal }) {
  const decoder = new TextDecoder();
  let offset = null;
  let cut = false;
  let failed = false;

  async function readOn() {
    const query = offset === null ? { tail: TAIL_LINES } : { offset, waitMs: failed ? 0 : WAIT_MS };
    const response = await request('GET', path, { query, signal });
    const first = Number(response.headers.get('X-Heddle-Log-Offset'));
    if (offset === null) cut = first > 0;
    offset = first;
    const reader = response.body.getReader();
    for (let part = await reader.read(); !part.done && !signal.aborted; part = await reader.read()) {
      offset += part.value.length;
      ontext(decoder.decode(part.value, { stream: true }));
    }
    return response.headers.get('X-Heddle-Log-Complete') === 'true';
  }

  while (!signal.aborted) {
    try {
      const complete = await readOn();
      if (signal.aborted) return;
      failed = false;
      onstate(complete ? 'complete' : 'following', { cut });
      if (complete) return;
    } catch (error) {
      if (signal.aborted) return;
      const refused = isRefused(error);
      failed = true;
      onstate(refused ? 'refused' : 'retrying', { cut, error });
      if (refused) return;
    }
    await pause(failed ? RETRY_MS : PAUSE_MS);
  }
}
