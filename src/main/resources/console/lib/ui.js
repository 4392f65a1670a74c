// The parts that pages are made of.

import { h } from './dom.js';
import { ago, dateTime, percent, words } from './format.js';

const TONES = {
  ok: ['SUCCEEDED', 'FINISHED'],
  info: ['RUNNING', 'LOCALIZING', 'LAUNCHED'],
  warn: ['ACCEPTED', 'PENDING', 'WAITING', 'DRAINING', 'DRAINED', 'RECONNECTING', 'PREEMPTED', 'STOPPING'],
  bad: ['FAILED', 'UNHEALTHY', 'LOST', 'NODE_LOST', 'OUT_OF_MEMORY', 'OUT_OF_DISK', 'TOO_MANY_PROCESSES', 'NO_INPUT', 'TIMEOUT', 'LOCALIZATION_FAILED', 'OUTPUTS_FAILED'],
};
const FAILURES = { 0: 'No answer', 307: 'Standby', 403: 'Not allowed', 404: 'Not found', 503: 'Not available' };

export const toneOf = (state) => Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? 'plain';
export const badge = (state, tone = toneOf(state)) => h(`span.badge.${tone}`, null, words(state));

/** @param {'info' | 'ok' | 'warn' | 'bad'} tone */
export const notice = (tone, ...content) => h(`div.notice.${tone}`, null, content);
export const empty = (title, ...hint) => h('div.empty', null, h('strong', null, title), h('p', null, hint));
export const failure = (error) => h('div.failure', { role: 'alert' }, empty(FAILURES[error.status] ?? 'That did not work', error.message));
export const time = (at) => (at ? h('time', { datetime: at, title: dateTime(at) }, ago(at)) : '–');

/** A page's title, with controls at its right. */
export const heading = (title, ...controls) => h('div.heading', null, h('h1', null, title), h('div.row', null, controls));

/** @param {import('./dom.js').Child} aside goes at the right of the title */
export const card = (title, aside, ...content) =>
  h('section.card', null, title && h('header', null, h('h2', null, title), h('div.row', null, aside)), content);

/** @param {Array<[string, import('./dom.js').Child] | false>} pairs */
export const facts = (pairs) =>
  h('dl.facts', null, pairs.filter(Boolean).map(([name, value]) => h('div', null, h('dt', null, name), h('dd', null, value ?? '–'))));

export const meter = (fraction, tone = 'info') =>
  h(`span.meter.${tone}`, { role: 'img', 'aria-label': percent(fraction || 0) },
    h('span', { style: { width: `${Math.min(1, fraction || 0) * 100}%` } }));

/**
 * @template T
 * @param {Array<{title: string, cell: (row: T) => import('./dom.js').Child, class?: string}>} columns `num` aligns right
 * @param {T[]} rows
 * @param {(row: T) => string} [key]
 */
export function table(columns, rows, key = (row) => row.id) {
  const head = h('tr', null, columns.map((column) => h('th', { scope: 'col', class: column.class }, column.title)));
  const line = (row) => h('tr', { 'data-key': key(row) }, columns.map((column) => h('td', { class: column.class }, column.cell(row))));
  return h('div.scroll', null, h('table', null, h('thead', null, head), h('tbody', null, rows.map(line))));
}

/** Links of which one is the present view. @param {Array<{label: string, href: string, current: boolean}>} links */
export const tabs = (label, links) =>
  h('nav.tabs', { 'aria-label': label }, links.map((link) => h('a', { href: link.href, 'aria-current': link.current && 'true' }, link.label)));

export const field = (label, control, hint) => h('label.field', null, h('span', null, label), control, hint && h('small', null, hint));

/** The key `/` moves the focus here. `onsearch` is called once typing pauses. */
export function searchBox(label, value, onsearch) {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => target.isConnected && onsearch(target.value.trim()), 200);
  };
  return h('input', { type: 'search', placeholder: label, 'aria-label': label, value, oninput });
}

/** @param {Array<[string, string]>} options values and their labels */
export const select = (label, options, value, onchange) =>
  h('select', { 'aria-label': label, onchange: ({ target }) => onchange(target.value) },
    options.map(([each, text]) => h('option', { value: each, selected: each === (value ?? '') }, text)));

/** @param {...[string, string]} entries the class of a swatch, and what it means */
export const legend = (...entries) =>
  h('small.legend', null, entries.map(([kind, label]) => h('span', null, h('i', { class: kind }), label)));

/** Selects the line of a text area that a refusal names, if it names one. */
export function selectLineOf(error, editor) {
  const line = Number(error.message.match(/\bline (\d+)/)?.[1]);
  if (!line) return;
  const lines = editor.value.split('\n');
  const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}
