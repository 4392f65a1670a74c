// A list that stays up to date, a page at a time, with its filters and its place in the link.

import { live } from './live.js';
import { current, hrefWith, setQuery } from './router.js';
import { h } from './view.js';

const PAGE_SIZE = 50;
/** Cursors lead only forwards, so the link also holds those of the pages before, as `trail`. */
const LONGEST_TRAIL = 50;
const FIRST_PAGE = { after: null, trail: null };

/** Changes filters, and goes back to the first page. */
export const filter = (changes) => setQuery({ ...changes, ...FIRST_PAGE });
export const filterHref = (changes) => hrefWith({ ...changes, ...FIRST_PAGE });

/**
 * @template {{items: Array, next: ?string}} T
 * @param {(query: Object, signal: AbortSignal) => Promise<T>} load gets the link's query and a `limit`
 * @param {(page: T) => import('./view.js').Child} render
 */
export function paged(load, render) {
  const { query } = current();
  return live(
    { inputs: [JSON.stringify(query)], load: async (signal) => ({ page: await load({ ...query, limit: PAGE_SIZE }, signal), asked: query }) },
    ({ page, asked }) => [render(page), (page.next || asked.after) && pager(asked, page.next)]);
}

function pager({ after, trail }, next) {
  // Commas separate the cursors, so a cursor's own are escaped.
  const before = trail?.split(',') ?? [];
  const back = { after: before.at(-1)?.replaceAll('%2C', ','), trail: before.slice(0, -1).join() };
  const on = { after: next, trail: (after ? [...before, after.replaceAll(',', '%2C')] : []).slice(-LONGEST_TRAIL).join() };
  const button = (label, enabled, place) => h('button', {
    disabled: !enabled,
    onclick: ({ target }) => {
      setQuery(place);
      if (target.closest('.live').getBoundingClientRect().top < 0) scrollTo(0, 0);
    },
  }, label);
  return h('nav.row.end', { 'aria-label': 'Pages' }, button('First', after, FIRST_PAGE), button('Previous', after, back), button('Next', next, on));
}
