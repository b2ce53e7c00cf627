R"page(
// Throughput over time. The legend hides and shows lines, and has the rates under the pointer, or else the latest.

import { byId, html, nameOf, show, svg, toggles } from './dom.js';
import { brief, clock, rate } from './format.js';

const MARGIN = { left: 44, right: 16, top: 8, bottom: 22 };

const chart = byId('chart');
const hidden = new Set();
let shown;
let pointer; // From the chart's left edge.

function pointAt(position) {
  pointer = position;
  showChart(shown);
}
chart.addEventListener('pointermove', ({ clientX }) => pointAt(clientX - chart.getBoundingClientRect().left));
chart.addEventListener('pointerleave', () => pointAt(undefined));
toggles(byId('legend'), hidden, () => showChart(shown));

/** The multiples of `step` from `least` to `most`. */
function ticks(least, most, step) {
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, i) => (first + i) * step);
}

export function showChart(state) {
  shown = state;
  const { history, own } = state;
  const visible = own.filter(({ index }) => !hidden.has(index));
  const { width, height } = chart.getBoundingClientRect();
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];

  const first = history[0]?.[0] ?? 0;
  const last = Math.max(history.at(-1)?.[0] ?? 0, first + 30);
  const timeStep = [5, 10, 15, 30, 60, 120].find(step => step / (last - first) * (right - left) >= 80) ?? 300;
  const peak = Math.max(1, ...history.map(row => Math.max(...visible.map(({ index }) => row[index + 1]))));
  const rateStep = [1, 2, 5, 10].map(digit => digit * 10 ** Math.floor(Math.log10(peak / 5)))
    .find(step => peak / step <= 5);
  const rates = ticks(0, peak + 0.999 * rateStep, rateStep);
  const x = time => left + (time - first) / (last - first) * (right - left);
  const y = value => bottom - value / rates.at(-1) * (bottom - top);

  const picked = history.find(([time]) => x(time + 0.5) >= pointer) ?? history.at(-1);
  show(chart,
    rates.map(value => [
      svg('line', { x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg('text', { x: left - 8, y: y(value) + 4, 'text-anchor': 'end' }, brief(value))]),
    ticks(first, last, timeStep).map(time => svg('text', { x: x(time), y: height - 4 }, clock(time))),
    picked && pointer !== undefined && svg('line', { x1: x(picked[0]), x2: x(picked[0]), y1: top, y2: bottom }),
    picked && visible.map(({ index, colour }) => svg('g', { class: colour },
      svg('polyline', { points: history.map(row => [x(row[0]), y(row[index + 1])]).join(' ') }),
      svg('circle', { cx: x(picked[0]), cy: y(picked[index + 1]), r: 3 }))));
  show(byId('legend'), own.map(each =>
    html('button', { 'data-index': each.index, 'aria-pressed': !hidden.has(each.index) },
      nameOf(each), picked && html('small', {}, rate(picked[each.index + 1])))));
}
)page"
