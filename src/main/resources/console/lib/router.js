// Every view has a link: #/path?query.

import { queryString } from './api.js';

/** The link to a view. Put ids through {@link segment}. */
export const href = (path, query) => `#${path}${queryString(query)}`;
export const segment = (id) => encodeURIComponent(id).replaceAll('%3A', ':');
export const appHref = (id, query) => href(`/apps/${segment(id)}`, query);
export const logsHref = (container) => appHref(appOf(container), { tab: 'logs', container });
export const nodeHref = (id) => href(`/nodes/${segment(id)}`);

/** A container's id holds the cluster's number and the application's. */
export const appOf = (containerId) => `application_${containerId.split('_').slice(-4, -2).join('_')}`;

export function navigate(path, query) {
  location.hash = href(path, query);
}

/** @returns {{path: string, query: Object<string, string>}} */
export function current() {
  const [, path, search] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { path: path || '/', query: Object.fromEntries(new URLSearchParams(search)) };
}

/** The link to the present view with a changed query. A null removes a name. */
export function hrefWith(changes) {
  const { path, query } = current();
  return href(path, { ...query, ...changes });
}

/** Goes to {@link hrefWith} without a new entry in the browser's history, as typing in a filter needs. */
export function setQuery(changes) {
  history.replaceState(null, '', hrefWith(changes));
  dispatchEvent(new Event('hashchange'));
}

/** The values of a pattern's `:names`, or null if the path does not fit. */
export function match(pattern, path) {
  const found = path.match(new RegExp(`^${pattern.replace(/:(\w+)/g, '(?<$1>[^/]+)')}$`));
  if (!found) return null;
  try {
    return Object.fromEntries(Object.entries(found.groups ?? {}).map(([name, text]) => [name, decodeURIComponent(text)]));
  } catch {
    return null;
  }
}
