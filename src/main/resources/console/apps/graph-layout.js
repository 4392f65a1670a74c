// Lays out a graph without cycles from left to right, each box in the column after the last that it waits for.

export const BOX = { width: 200, height: 74 };
const GAP = { across: 48, down: 10 };
/** An arrow that passes a column has a lane of its own there, so that it crosses no box. */
const LANE_HEIGHT = 6;

/**
 * @param {Array<{id: string, after: string[]}>} nodes ids in `after` that are no node's are passed over
 * @returns {{boxes: Array<{x: number, y: number}>, arrows: string[], width: number, height: number}} the nodes with their
 *     places, and SVG paths
 */
export function layOut(nodes) {
  const byId = new Map(nodes.map((node) => [node.id, { ...node, height: BOX.height, lanes: [] }]));
  const boxes = [...byId.values()];
  const parentsOf = (box) => box.after.map((id) => byId.get(id)).filter(Boolean);
  const columnOf = (box) => (box.column ??= Math.max(-1, ...parentsOf(box).map(columnOf)) + 1);
  const columns = Array.from({ length: Math.max(...boxes.map(columnOf)) + 1 }, (_, column) => boxes.filter((box) => box.column === column));

  /** What carries the arrows from a box in that column: the box itself, or one of its lanes. */
  function carrier(box, column) {
    if (column === box.column) return box;
    if (!box.lanes[column]) {
      box.lanes[column] = { height: LANE_HEIGHT, from: [carrier(box, column - 1)] };
      columns[column].push(box.lanes[column]);
    }
    return box.lanes[column];
  }

  for (const box of boxes) box.from = parentsOf(box).map((parent) => carrier(parent, box.column - 1));
  const heightOf = (column) => column.reduce((sum, item) => sum + item.height + GAP.down, -GAP.down);
  const height = Math.max(...columns.map(heightOf));
  columns.forEach((column, i) => place(column, i * (BOX.width + GAP.across), (height - heightOf(column)) / 2));
  return {
    boxes: boxes.sort((a, b) => a.x - b.x || a.y - b.y),
    arrows: columns.flat().flatMap((item) => item.from.map((source) => arrow(source, item))),
    width: columns.length * (BOX.width + GAP.across) - GAP.across,
    height,
  };
}

const middle = (item) => item.y + item.height / 2;

/** Each goes near what it comes from, which keeps arrows from crossing. */
function place(column, x, top) {
  const pull = ({ from }) => from.reduce((sum, source) => sum + middle(source) / from.length, 0);
  let y = top;
  for (const item of column.sort((a, b) => pull(a) - pull(b))) {
    Object.assign(item, { x, y });
    y += item.height + GAP.down;
  }
}

function arrow(source, target) {
  const start = source.x + BOX.width;
  const bend = start + GAP.across / 2;
  const end = target.lanes ? 'h6m-5 -4l5 4l-5 4' : `h${BOX.width + 6}`;
  return `M${start} ${middle(source)}C${bend} ${middle(source)} ${bend} ${middle(target)} ${target.x - 6} ${middle(target)}${end}`;
}
