// Takes the browser on to the pages of an application's master, which are on another origin.

import { appPath } from '../apps/parts.js';
import { post } from '../lib/api.js';
import { appHref } from '../lib/router.js';
import { card, failure } from '../lib/ui.js';
import { h, useRef, useState, useTask } from '../lib/view.js';

/** @param {import('../main.js').Page} page */
export default function MasterPages({ params, query: { page } }) {
  const [error, setError] = useState(null);
  const visit = useRef();
  const open = () => post(appPath(params.id, '/ui-link'), {}, { query: { page }, signal: visit.current }).then(({ url }) => location.replace(url), setError);
  useTask((signal) => {
    visit.current = signal;
    // Anyone can write this link, and some pages act when they are opened, such as the one that kills a Spark job.
    if (!page) open();
  }, [page]);
  return [
    card(null, null, h('div.stack', null,
      h('p', null, 'The master of ', h('a', { href: appHref(params.id) }, params.id), ' has pages of its own.'),
      page && h('div.row', null, h('code.wrap', null, page), h('button.primary', { onclick: open }, 'Open')))),
    error && failure(error),
  ];
}
