// Keeps part of a page up to date, and says so when it cannot.

import { isRefused } from './api.js';
import { h, patch } from './dom.js';
import { clock } from './format.js';
import { failure, notice } from './ui.js';

/**
 * Shows `render(await load())` in `target` until `signal` aborts, pausing while the tab is hidden. After a failure the
 * last good data stay, marked as stale.
 * @template T
 * @param {Element} target
 * @param {{load: () => Promise<T>, render: (data: T) => import('./dom.js').Child, signal: AbortSignal, everyMs?: number}} options
 * @returns {() => Promise<void>} refreshes now
 */
export function live(target, { load, render, signal, everyMs = 3000 }) {
  const status = h('div.live-status', { role: 'status' });
  const body = h('div.stack', null, h('p.empty.loading', null, 'Loading…'));
  target.append(status, body);
  let timer;
  let latest = 0;
  let loadedAt = null;

  async function refresh() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const turn = ++latest;
    const outdated = () => turn !== latest || signal.aborted;
    try {
      const data = await load();
      if (outdated()) return;
      show(data);
    } catch (error) {
      if (outdated()) return;
      fail(error);
    }
    timer = setTimeout(() => document.hidden || refresh(), everyMs);
  }

  function show(data) {
    patch(body, render(data));
    patch(status);
    body.classList.remove('stale');
    loadedAt = Date.now();
  }

  function fail(error) {
    if (error.status === undefined) console.error(error);
    if (isRefused(error)) loadedAt = null;
    body.classList.toggle('stale', loadedAt !== null);
    if (loadedAt === null) {
      patch(status);
      patch(body, failure(error));
    } else {
      patch(status, notice('warn', `Not updated since ${clock(loadedAt)}. `, error.message));
    }
  }

  document.addEventListener('visibilitychange', () => document.hidden || refresh(), { signal });
  refresh();
  return refresh;
}
