// Containers as bars over time, on a canvas, since thousands of elements would be slow. A row is reused once its
// container has ended, so the chart is as tall as the application was wide.

import { startDrawing } from '../lib/canvas.js';
import { clock, dateTime, duration, memory, plural } from '../lib/format.js';
import { logsHref, setQuery } from '../lib/router.js';
import { card, legend } from '../lib/ui.js';
import { h, useEventCount, useLayoutEffect, useMemo, useRef, useState, useWidth } from '../lib/view.js';
import { containerName, outcome, outcomeBadge } from './parts.js';

const AXIS = 22;
const MAX_HEIGHT = 300;
const MAX_ROW = 18;
const MIN_SPAN_MS = 100;
const DAY_MS = 86_400_000;
const STEPS_MS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200].map((seconds) => seconds * 1000);
// Drawn in this order, so that failures stay in sight where bars share pixels.
const TONES = [['ok', 'Succeeded'], ['info', 'Running'], ['plain', 'Stopped'], ['warn', 'Preempted or lost'], ['bad', 'Failed']];
const HINT = 'Drag to zoom, and click a bar for its logs. Keys: arrows choose, Enter opens, + and − zoom, 0 shows all.';

function layOut(containers) {
  const now = Date.now();
  const rowEnds = [];
  const bars = containers.map((container) => {
    const start = Date.parse(container.grantedAt);
    const end = Math.max(start, container.finishedAt ? Date.parse(container.finishedAt) : now);
    let row = rowEnds.findIndex((free) => free <= start);
    if (row < 0) row = rowEnds.length;
    rowEnds[row] = container.finishedAt ? end : Infinity;
    return { container, start, end, row, tone: outcome(container).tone };
  });
  const from = bars.reduce((least, bar) => Math.min(least, bar.start), Infinity);
  const to = bars.reduce((most, bar) => Math.max(most, bar.end), from + MIN_SPAN_MS);
  return { bars, rows: rowEnds.length, whole: { from, to } };
}

/** Between times and pixels, for the part of the chart that is in view. */
function scaleOf(chart, { from, to }, width) {
  return {
    from,
    to,
    width,
    rowHeight: Math.min(MAX_ROW, MAX_HEIGHT / chart.rows),
    xOf: (at) => ((at - from) / (to - from)) * width,
    timeAt: (x) => from + (x / width) * (to - from),
  };
}

/** The zoom is in the link, as `from` and `to` in milliseconds since 1970. */
export function Timeline({ containers, query }) {
  const canvas = useRef();
  const width = useWidth(canvas);
  const theme = useEventCount('themechange');
  const chart = useMemo(() => layOut(containers), [containers]);
  const [chosenId, setChosenId] = useState(null);
  const [drag, setDrag] = useState(null);
  const zoom = query.to - query.from >= MIN_SPAN_MS && { from: Number(query.from), to: Number(query.to) };
  const scale = scaleOf(chart, zoom || chart.whole, width);
  const place = chart.bars.findIndex(({ container }) => container.id === chosenId);
  const chosen = chart.bars[place];
  useLayoutEffect(() => draw(canvas.current, chart, scale, chosen, drag), [chart, scale.from, scale.to, width, chosen, drag, theme]);

  const choose = (bar) => setChosenId(bar?.container.id);

  function setZoom(range) {
    const from = range && Math.floor(Math.max(range.from, chart.whole.from));
    const to = range && Math.ceil(Math.min(range.to, chart.whole.to));
    if (range && to - from < MIN_SPAN_MS) return;
    setQuery(range && (from > chart.whole.from || to < chart.whole.to) ? { from, to } : { from: null, to: null });
  }

  function zoomBy(factor, bar = chosen) {
    const middle = bar ? (bar.start + bar.end) / 2 : (scale.from + scale.to) / 2;
    const reach = ((scale.to - scale.from) * factor) / 2;
    setZoom({ from: middle - reach, to: middle + reach });
  }

  function step(by) {
    const bar = chart.bars[Math.min(chart.bars.length - 1, Math.max(0, place + by))];
    choose(bar);
    if (bar.end < scale.from || bar.start > scale.to) zoomBy(1, bar);
  }

  function open() {
    if (chosen) location.hash = logsHref(chosenId);
  }

  function onkeydown(event) {
    const action = {
      ArrowRight: () => step(1), ArrowDown: () => step(1), ArrowLeft: () => step(-1), ArrowUp: () => step(-1),
      PageDown: () => step(100), PageUp: () => step(-100), Home: () => step(-Infinity), End: () => step(Infinity),
      '+': () => zoomBy(0.5), '=': () => zoomBy(0.5), '-': () => zoomBy(2), 0: () => setZoom(null), Enter: open,
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  function onpointerdown(event) {
    if (event.button !== 0) return;
    canvas.current.setPointerCapture(event.pointerId);
    setDrag({ from: event.offsetX, to: event.offsetX });
    choose(barAt(event, chart, scale));
  }

  function onpointermove(event) {
    if (drag) setDrag({ ...drag, to: event.offsetX });
    else choose(barAt(event, chart, scale));
  }

  function onpointerup() {
    if (!drag) return;
    const [left, right] = [drag.from, drag.to].sort((a, b) => a - b);
    setDrag(null);
    if (right - left < 5) open();
    else setZoom({ from: scale.timeAt(left), to: scale.timeAt(right) });
  }

  function showAll() {
    setZoom(null);
    canvas.current.focus();
  }

  const title = plural(containers.length, 'container');
  return card(title,
    [legend(...TONES.filter(([tone]) => chart.bars.some((bar) => bar.tone === tone))), zoom && h('button.quiet.show-all', { onclick: showAll }, 'Show all')],
    h('canvas.timeline', {
      ref: canvas, tabindex: 0, role: 'application', 'aria-label': `Timeline of ${title}. ${HINT}`,
      onkeydown, onpointerdown, onpointermove, onpointerup, onpointercancel: () => setDrag(null),
    }),
    h('p.timeline-caption', { 'aria-live': 'polite' }, chosen ? describe(chosen) : h('small', null, HINT)));
}

/** Where several bars share a pixel, a failed one is the likelier to be meant. */
function barAt({ offsetX: x, offsetY: y }, { bars }, { rowHeight, xOf }) {
  const reach = Math.max(1, rowHeight / 2);
  const near = (bar) => Math.abs((bar.row + 0.5) * rowHeight - y) <= reach && xOf(bar.start) - 1 <= x && x <= xOf(bar.end) + 1;
  return bars.find((bar) => bar.tone === 'bad' && near(bar)) ?? bars.find(near);
}

function draw(canvas, { bars, rows }, scale, chosen, drag) {
  if (!scale.width) return;
  const height = Math.ceil(rows * scale.rowHeight) + AXIS;
  const { pen, colours } = startDrawing(canvas, scale.width, height);
  pen.fillStyle = colours.plain;
  drawAxis(pen, scale, height);
  for (const [tone] of TONES) {
    pen.fillStyle = colours[tone];
    pen.globalAlpha = tone === 'bad' ? 0.85 : 0.65;
    bars.forEach((bar) => bar.tone === tone && pen.fillRect(...box(bar, scale)));
  }
  pen.fillStyle = colours.text;
  pen.globalAlpha = 1;
  if (chosen) pen.fillRect(...box(chosen, scale));
  pen.globalAlpha = 0.15;
  if (drag) pen.fillRect(drag.from, 0, drag.to - drag.from, height - AXIS);
}

function box({ start, end, row }, { rowHeight, xOf, width }) {
  const gap = rowHeight >= 3 ? Math.ceil(rowHeight / 4) : 0;
  const top = Math.round(row * rowHeight);
  const left = Math.max(-9, xOf(start));
  const length = Math.min(width + 9, xOf(end)) - left;
  return [left, top, Math.max(1.5, length - 1), Math.max(1, Math.round((row + 1) * rowHeight) - top - gap)];
}

function drawAxis(pen, { from, to, width, xOf }, height) {
  const least = ((to - from) / width) * 110;
  const step = STEPS_MS.find((each) => each >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS;
  for (let tick = 0, at = Math.ceil(from / step) * step; at <= to && tick < 100; tick++, at += step) {
    const label = to - from > DAY_MS ? dateTime(at).slice(5, 16) : clock(at);
    pen.globalAlpha = 0.2;
    pen.fillRect(Math.round(xOf(at)), 0, 1, height - 4);
    pen.globalAlpha = 1;
    if (xOf(at) + 4 + pen.measureText(label).width < width) pen.fillText(label, xOf(at) + 4, height - 6);
  }
}

function describe({ container, start, end }) {
  const { peakMemoryMb: peak, peakDiskMb, peakProcesses } = container.usage ?? {};
  return [h('strong', null, containerName(container)), ' ', outcomeBadge(container),
    ` on ${container.nodeId} · from ${clock(start)} for ${duration(end - start)}`,
    peak > 0 && ` · peak ${memory(peak)} of ${memory(container.resources.memoryMb)}`,
    peakDiskMb > 0 && ` · disk ${memory(peakDiskMb)}`,
    peakProcesses > 0 && ` · processes ${peakProcesses}`];
}
