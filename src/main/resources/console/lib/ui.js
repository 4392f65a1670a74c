// The parts that pages are made of.

import { ago, dateTime, percent, words } from './format.js';
import { appHref, logsHref } from './router.js';
import { h, useLatest, useLayoutEffect, useRef, useState } from './view.js';

const TONES = {
  ok: ['SUCCEEDED', 'FINISHED'],
  info: ['RUNNING', 'LOCALIZING', 'LAUNCHED'],
  warn: ['ACCEPTED', 'PENDING', 'WAITING', 'DRAINING', 'DRAINED', 'RECONNECTING', 'PREEMPTED', 'STOPPING', 'HELD', 'PAUSED', 'SUSPENDED'],
  bad: ['FAILED', 'REFUSED', 'UNHEALTHY', 'LOST', 'NODE_LOST', 'OUT_OF_MEMORY', 'OUT_OF_DISK', 'TOO_MANY_PROCESSES', 'STDIN_LOST', 'TIMEOUT', 'LOCALIZATION_FAILED', 'OUTPUTS_FAILED'],
};
const FAILURES = { 0: 'No answer', 307: 'Standby', 403: 'Not allowed', 404: 'Not found', 503: 'Not available' };
const IDS = /\b(application_\d+_\d+|container(?:_e\d+)?_\d+_\d+_\d+_\d+)\b/;
const TYPING_PAUSE_MS = 200;

export const toneOf = (state) => Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? 'plain';
export const badge = (state, tone = toneOf(state)) => h(`span.badge.${tone}`, null, words(state));

/** @param {'info' | 'ok' | 'warn' | 'bad'} tone */
export const notice = (tone, ...content) => h(`div.notice.${tone}`, null, ...content);
export const empty = (title, ...hint) => h('div.empty', null, h('strong', null, title), h('p', null, hint));
export const failure = (error) => h('div.failure', { role: 'alert' }, empty(FAILURES[error.status] ?? 'That did not work', error.message));
export const time = (at) => (at ? h('time', { datetime: at, title: dateTime(at) }, ago(at)) : '–');

/** A message in which the ids of applications and containers are links. */
export const withLinks = (text) => text.split(IDS).map((part, i) =>
  (i % 2 ? h('a', { href: part.startsWith('container') ? logsHref(part) : appHref(part) }, part) : part));

/** A page's title, with controls at its right. */
export const heading = (title, ...controls) => h('div.heading', null, h('h1', null, title), h('div.row', null, controls));

/** @param {import('./view.js').Child} aside goes at the right of the title */
export const card = (title, aside, ...content) =>
  h('section.card', null, title && h('header', null, h('h2', null, title), h('div.row', null, aside)), ...content);

/** @param {Array<[string, import('./view.js').Child] | false>} pairs */
export const facts = (pairs) =>
  h('dl.facts', null, pairs.filter(Boolean).map(([name, value]) => h('div', { key: name }, h('dt', null, name), h('dd', null, value ?? '–'))));

export const meter = (fraction, tone = 'info') =>
  h(`span.meter.${tone}`, { role: 'img', 'aria-label': percent(fraction || 0) },
    h('span', { style: { width: `${Math.min(1, fraction || 0) * 100}%` } }));

/**
 * @template T
 * @param {Array<{title: string, cell: (row: T) => import('./view.js').Child, class?: string} | false>} columns
 *     The class `num` aligns right, and `lead` marks what heads the row on a narrow screen
 * @param {T[]} rows
 * @param {(row: T) => string} [key]
 */
export function table(columns, rows, key = (row) => row.id) {
  const shown = columns.filter(Boolean);
  const head = h('tr', null, shown.map((column) => h('th', { key: column.title, scope: 'col', class: column.class }, column.title)));
  // On a narrow screen a row is a block, whose cells carry their own titles.
  const cell = (row, column) => {
    const content = column.cell(row);
    return h(content === '–' ? 'td.none' : 'td', { key: column.title, class: column.class, 'data-title': column.title }, content);
  };
  const line = (row) => h('tr', { key: key(row) }, shown.map((column) => cell(row, column)));
  return h('div.scroll', null, h('table', null, h('thead', null, head), h('tbody', null, rows.map(line))));
}

/** Links of which one is the present view. @param {Array<{label: string, href: string, current: boolean}>} links */
export const tabs = (label, links) =>
  h('nav.tabs', { 'aria-label': label }, links.map((link) => h('a', { href: link.href, 'aria-current': link.current ? 'true' : null }, link.label)));

export const field = (label, control, hint) => h('label.field', null, h('span', null, label), control, hint && h('small', null, hint));

/** The key `/` moves the focus here. `onsearch` is called once typing pauses. */
export const searchBox = (label, value, onsearch) => h(SearchBox, { label, value: value ?? '', onsearch });

function SearchBox({ label, value, onsearch }) {
  const [text, setText] = useState(value);
  const sent = useRef(value);
  const search = useLatest(onsearch);
  // A link may change the value. What comes back from a search must not undo what has been typed since.
  useLayoutEffect(() => {
    if (value !== sent.current) setText(value);
    sent.current = value;
  }, [value]);
  useLayoutEffect(() => {
    if (text.trim() === sent.current) return undefined;
    const timer = setTimeout(() => {
      sent.current = text.trim();
      search.current(sent.current);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return h('input', { type: 'search', placeholder: label, 'aria-label': label, value: text, oninput: ({ target }) => setText(target.value) });
}

/** @param {Array<[string, string]>} options values and their labels */
export const select = (label, options, value, onchange) =>
  h('select', { 'aria-label': label, onchange: ({ target }) => onchange(target.value) },
    options.map(([each, text]) => h('option', { key: each, value: each, selected: each === (value ?? '') }, text)));

/** @param {...[string, string]} entries the class of a swatch, and what it means */
export const legend = (...entries) =>
  h('small.legend', null, entries.map(([kind, label]) => h('span', null, h('i', { class: kind }), label)));
