// Keeps part of a page up to date, and says so when it cannot.

import { isRefused } from './api.js';
import { clock } from './format.js';
import { failure, notice } from './ui.js';
import { h, useLatest, useLayoutEffect, useState, useTask } from './view.js';

/** As `everyMs`, for what seldom changes. It is still loaded again after a failure, a change or a return to the tab. */
export const ONCE = null;
const EVERY_MS = 3000;

/** Loads all that the page shows again. */
export const refreshAll = () => dispatchEvent(new Event('refresh'));

document.addEventListener('visibilitychange', () => document.hidden || refreshAll());

/**
 * Calls `load` again and again while the tab is in view, and at once when one of the `inputs` changes. After a failure
 * the last good data stay, unless the server has refused the request.
 * @template T
 * @param {{load: (signal: AbortSignal) => Promise<T>, inputs?: unknown[], everyMs?: ?number}} options
 * @returns {{data?: T, loadedAt?: number, error?: Error}}
 */
export function useLive({ load, inputs = [], everyMs = EVERY_MS }) {
  const [state, setState] = useState({});
  const latestLoad = useLatest(load);
  useTask((signal) => {
    let timer;
    let turns = 0;

    async function refresh() {
      clearTimeout(timer);
      const turn = ++turns;
      const { data, error } = await latestLoad.current(signal).then((value) => ({ data: value }), (cause) => ({ error: cause }));
      if (turn !== turns || signal.aborted) return;
      if (error && error.status === undefined) console.error(error);
      if (error) setState((before) => (isRefused(error) ? { error } : { ...before, error }));
      else setState({ data, loadedAt: Date.now() });
      if (everyMs !== ONCE || (error && !isRefused(error))) timer = setTimeout(() => document.hidden || refresh(), everyMs ?? EVERY_MS);
    }

    addEventListener('refresh', refresh, { signal });
    signal.addEventListener('abort', () => clearTimeout(timer));
    refresh();
  }, [...inputs, everyMs]);
  return state;
}

/** Shows `render(data)`, with the options of {@link useLive}. */
export const live = (options, render) => h(Live, { ...options, render });

function Live({ render, ...options }) {
  const { data, loadedAt, error } = useLive(options);
  // A row that changes its place is taken out and put back, which drops the focus.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused !== document.body && document.activeElement === document.body) focused?.focus({ preventScroll: true });
  });
  const waiting = error ? failure(error) : h('p.empty.loading', null, 'Loading…');
  return h('div.live', null,
    h('div.live-status', { role: 'status' }, loadedAt && error && notice('warn', `Not updated since ${clock(loadedAt)}. `, error.message)),
    h('div.stack', { class: loadedAt && error && 'stale' }, loadedAt ? render(data) : waiting));
}
