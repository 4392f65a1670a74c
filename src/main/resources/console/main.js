// The shell: finds out who the user is, and shows the page that the link names.

import { token } from './lib/api.js';
import { current, match, navigate } from './lib/router.js';
import { useSession } from './lib/session.js';
import { startTheme, toggleTheme } from './lib/theme.js';
import { empty, failure } from './lib/ui.js';
import { h, render, useErrorBoundary, useEventCount, useState, useTask } from './lib/view.js';
import { SignIn } from './pages/sign-in.js';

/**
 * The props of the default export of a module in pages/. A page stays mounted while only the query changes.
 * @typedef {Object} Page
 * @property {Object<string, string>} params from the path
 * @property {Object<string, string>} query
 * @property {{user: string, role: string}} me
 */

const SECTIONS = [
  { path: '/', title: 'Overview', key: 'o', page: 'overview' },
  { path: '/apps', title: 'Applications', key: 'a', page: 'apps' },
  { path: '/schedules', title: 'Schedules', key: 'c', page: 'schedules' },
  { path: '/queues', title: 'Queues', key: 'q', page: 'queues' },
  { path: '/nodes', title: 'Nodes', key: 'n', page: 'nodes' },
  { path: '/submit', title: 'Submit', key: 's', page: 'submit' },
];
const ROUTES = [...SECTIONS, { path: '/apps/:id', page: 'app' }, { path: '/nodes/:id', page: 'node' },
  { path: '/apps/:id/ui', page: 'app-ui' }, { path: '/apps/:id/rerun', title: 'Rerun', page: 'rerun' },
  { path: '/queues/file', title: 'Queue file', page: 'queue-file' }];

function Shell() {
  useEventCount('hashchange');
  const { path, query } = current();
  const session = useSession();
  const { me, signedOut, refusal, error } = session;
  return [
    header(path, session),
    h('main', { tabindex: -1 },
      signedOut && h(SignIn, { refusal, onToken: session.signIn }),
      error && failure(error),
      me && h(Visit, { key: path, path, query, me })),
  ];
}

function header(path, { me, signOut }) {
  const section = `/${path.split('/')[1]}`;
  return h('header.top', null,
    h('a.brand', { href: '#/' }, h('img', { src: 'console/icon.svg', alt: '', width: 20, height: 20 }), 'Heddle'),
    h('nav', { 'aria-label': 'Sections' }, me && SECTIONS.map(({ path: to, title, key }) =>
      h('a', { href: `#${to}`, title: `g, then ${key}`, 'aria-current': to === section ? 'page' : null }, title))),
    h('div.row', { id: 'session' },
      me && h('span.muted.clip', null, `${me.user} · ${me.role.toLowerCase()}`),
      me && token.get() && h('button.quiet', { onclick: signOut }, 'Sign out'),
      h('button.quiet', { id: 'theme', onclick: toggleTheme, title: 'Light or dark' }, 'Theme')));
}

/** One page, from when its path is opened until another is. */
function Visit({ path, query, me }) {
  const route = ROUTES.find((each) => match(each.path, path));
  const params = route && match(route.path, path);
  const [{ page, unloaded }, setModule] = useState({});
  const [broken] = useErrorBoundary(console.error);
  useTask(() => {
    document.title = `${route?.title ?? params?.id ?? 'Not found'} · Heddle`;
    document.querySelector('dialog')?.close();
    document.querySelector('main').focus({ preventScroll: true });
    scrollTo(0, 0);
    if (route) import(`./pages/${route.page}.js`).then((module) => setModule({ page: module.default }), () => setModule({ unloaded: true }));
  }, []);
  if (!route) return empty('No such page', h('a', { href: '#/' }, 'Go to the overview'));
  if (unloaded) return failure({ status: 0, message: 'The server did not send this page. Reload to try again.' });
  return broken ? failure(broken) : h('div.stack', null, page && h(page, { params, query, me }));
}

let lastKey = null;

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest('input, select, dialog, .editor')) return;
  const section = lastKey === 'g' && SECTIONS.find(({ key }) => key === event.key);
  const search = event.key === '/' && document.querySelector('main input[type=search]');
  lastKey = event.key;
  if (section) navigate(section.path);
  if (search) {
    event.preventDefault();
    search.select();
    search.focus();
  }
}

addEventListener('keydown', onKey);
startTheme();
render(h(Shell), document.getElementById('console'));
