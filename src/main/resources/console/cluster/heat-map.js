// Every node as a cell, rack by rack. It is a canvas, since 10,000 elements would make each refresh slow.

import { startDrawing } from '../lib/canvas.js';
import { percent, plural, words } from '../lib/format.js';
import { href, nodeHref } from '../lib/router.js';
import { h, useEventCount, useLayoutEffect, useMemo, useRef, useState, useWidth } from '../lib/view.js';
import { nodeTone } from './nodes.js';

const LABEL_HEIGHT = 18;
const MOST_LABELLED_RACKS = 60;
const HINT = 'Point at a node, or use the arrow keys and Enter.';

export function HeatMap({ racks }) {
  const canvas = useRef();
  const width = useWidth(canvas);
  const theme = useEventCount('themechange');
  const plan = useMemo(() => layOut(racks, width), [racks, width]);
  // By id, so that the choice stays with its node when others join.
  const [chosenId, setChosenId] = useState(null);
  const chosen = plan.cells.findIndex(({ node }) => node.id === chosenId);
  const cell = plan.cells[chosen];
  useLayoutEffect(() => paint(canvas.current, plan), [plan, theme]);

  const choose = (found) => setChosenId(found?.node.id);
  const within = ({ offsetX, offsetY }, { x, y }, across, down) => offsetX >= x && offsetX <= x + across && offsetY >= y && offsetY <= y + down;
  const cellAt = (event) => plan.cells.find((each) => within(event, each, plan.size, plan.size));

  function onclick(event) {
    const clicked = cellAt(event);
    const label = plan.labels.find((each) => within(event, each, each.width, LABEL_HEIGHT));
    if (clicked || label) location.hash = clicked ? nodeHref(clicked.node.id) : href('/nodes', { rack: label.rack });
  }

  function onkeydown(event) {
    if (event.key === 'Enter' && cell) location.hash = nodeHref(cell.node.id);
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -plan.columns, ArrowDown: plan.columns }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(plan.cells[cell ? Math.max(0, Math.min(plan.cells.length - 1, chosen + step)) : 0]);
  }

  return h('div.heat-map', null,
    h('canvas', {
      ref: canvas, tabindex: 0, role: 'application', 'aria-label': `Nodes by rack. ${HINT}`, onclick, onkeydown,
      onpointermove: (event) => choose(cellAt(event)), onpointerleave: () => choose(null), onblur: () => choose(null),
    }),
    cell && h('div.cursor', { style: { left: cell.x, top: cell.y, width: plan.size, height: plan.size } }),
    h('small', { 'aria-live': 'polite' },
      cell ? `${cell.node.id} · ${cell.rack} · ${words(cell.node.state)} · ${percent(cell.node.load)} granted` : HINT));
}

export const heatMapSummary = (racks) => `${plural(countNodes(racks), 'node')} in ${plural(racks.length, 'rack')}`;

const countNodes = (racks) => racks.reduce((sum, rack) => sum + rack.nodes.length, 0);

/** Racks are blocks of one width that flow in lines. Cells shrink as the cluster grows. */
function layOut(racks, width) {
  const count = countNodes(racks);
  const pitch = Math.max(5, Math.min(28, Math.floor(Math.sqrt((width * 200) / Math.max(count, 1)))));
  const labelled = racks.length <= MOST_LABELLED_RACKS;
  const gap = labelled ? 16 : 4;
  const typical = Math.ceil(count / Math.max(racks.length, 1));
  const wanted = racks.length === 1 ? typical : Math.max(labelled ? Math.ceil(70 / pitch) : 1, Math.ceil(Math.sqrt(typical)));
  const columns = Math.max(1, Math.min(wanted, Math.floor(width / pitch)));
  const blockWidth = columns * pitch;
  const plan = { cells: [], labels: [], columns, size: pitch - (pitch > 12 ? 3 : 1), width, height: 0 };
  let x = 0;
  let y = 0;
  for (const { rack, nodes } of racks) {
    if (x > 0 && x + blockWidth > width) [x, y] = [0, plan.height + gap];
    if (labelled) plan.labels.push({ rack, x, y, width: Math.max(blockWidth, racks.length === 1 ? width : 0) });
    const top = y + (labelled ? LABEL_HEIGHT : 0);
    nodes.forEach((node, i) => plan.cells.push({ node, rack, x: x + (i % columns) * pitch, y: top + Math.floor(i / columns) * pitch }));
    plan.height = Math.max(plan.height, top + Math.ceil(nodes.length / columns) * pitch);
    x += blockWidth + gap;
  }
  return plan;
}

function paint(canvas, { cells, labels, size, width, height }) {
  const { pen, colours } = startDrawing(canvas, width, height);
  pen.fillStyle = colours.plain;
  labels.forEach((label) => pen.fillText(shortened(pen, label.rack, label.width), label.x, label.y + 11));
  for (const { node, x, y } of cells) {
    const serving = node.state === 'RUNNING';
    pen.globalAlpha = serving ? 0.12 + 0.88 * Math.min(1, node.load) : 1;
    pen.fillStyle = serving ? colours.info : colours[nodeTone(node.state)];
    pen.fillRect(x, y, size, size);
  }
}

function shortened(pen, text, width) {
  let kept = text;
  while (kept.length > 1 && pen.measureText(`…${kept}`).width > width) kept = kept.slice(1);
  return kept === text ? text : `…${kept}`;
}
