// One resource over time: what is used, what waits on top of that, and the capacity.

import { amount, clock, resourceLabel } from '../lib/format.js';
import { h } from '../lib/view.js';

const WIDTH = 1000;
const HEIGHT = 100;
/** Demand beyond this many times the capacity is cut off, or it would flatten what is used. */
const MOST_SHOWN = 2;

/** @param {{stepMs: number, samples: Array<Object>}} history with at least one sample */
export function loadChart(name, { stepMs, samples }) {
  const points = samples.map(({ at, resources, used, pending }) => ({
    at: Date.parse(at),
    capacity: resources?.[name] ?? 0,
    used: used?.[name] ?? 0,
    demand: (used?.[name] ?? 0) + (pending?.[name] ?? 0),
  }));
  const most = (key) => Math.max(...points.map((point) => point[key]));
  const top = Math.max(most('capacity'), most('used'), Math.min(most('demand'), most('capacity') * MOST_SHOWN || Infinity)) || 1;
  const start = points[0].at;
  const end = points.at(-1).at + stepMs;
  const x = (at) => (((at - start) / (end - start)) * WIDTH).toFixed(1);
  const y = (value) => (HEIGHT * (1 - Math.min(value, top) / top)).toFixed(1);
  const stretches = unbroken(points, stepMs);
  const steps = (run, key) => run.map((point, i) => `V${y(point[key])}H${x(run[i + 1]?.at ?? point.at + stepMs)}`).join('');
  const line = (key) => stretches.map((run) => `M${x(run[0].at)} ${y(run[0][key])}${steps(run, key)}`).join('');
  const area = (key) => stretches.map((run) => `M${x(run[0].at)} ${HEIGHT}${steps(run, key)}V${HEIGHT}Z`).join('');

  function describe({ currentTarget, clientX }) {
    const box = currentTarget.getBoundingClientRect();
    const at = start + ((clientX - box.left) / box.width) * (end - start);
    const point = points.findLast((each) => each.at <= at) ?? points[0];
    currentTarget.parentNode.dataset.reading =
      `${clock(point.at)} · ${amount(name, point.used)} used · ${amount(name, point.demand - point.used)} waiting`;
  }

  return h('div.chart', null,
    h('small.ceiling', null, amount(name, top), most('demand') > top && ' (demand goes higher)'),
    h('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': `${resourceLabel(name)} over time`, onpointermove: describe },
      h('path.demand', { d: area('demand') }),
      h('path.used', { d: area('used') }),
      h('path.used-edge', { d: line('used') }),
      h('path.capacity', { d: line('capacity') })),
    h('div.axis', null, h('small', null, clock(start)), h('small', null, clock(points.at(-1).at))));
}

/** Splits where samples are missing, so that an outage shows as a gap. */
function unbroken(points, stepMs) {
  const runs = [];
  points.forEach((point, i) => {
    if (i === 0 || point.at - points[i - 1].at > 2.5 * stepMs) runs.push([]);
    runs.at(-1).push(point);
  });
  return runs;
}
