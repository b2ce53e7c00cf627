R"page(
// The topology: components and labels are HTML, which can shorten long names, over edges in SVG.

import { byId, html, meter, nameOf, show, svg } from './dom.js';
import { count, counted, percent, rate } from './format.js';
import { layOut } from './layout.js';

const NODE = { width: 156, height: 88 };
const LABEL_HEIGHT = 32;
const LEAST_ZOOM = 0.7; // Any smaller is hard to read, so the graph scrolls instead.

const frame = byId('graph');
let layouts; // A job's graph never changes.

export function showGraph({ own, streams, bottleneck }) {
  const isFirst = !layouts;
  layouts ??= [false, true].map(isUpright => arrange(own, streams, isUpright));
  const room = frame.clientWidth - 2 * parseFloat(getComputedStyle(frame).paddingLeft);
  const [flat, upright] = layouts;
  const layout = flat.width * LEAST_ZOOM <= room || flat.width < upright.width ? flat : upright;
  const { width, height } = layout;
  const zoom = Math.max(LEAST_ZOOM, Math.min(1, room / width));
  const most = Math.max(1, ...streams.map(stream => stream.rate));

  show(frame, html('div', { class: 'canvas', style: `width: ${width}px; height: ${height}px; zoom: ${zoom}` },
    svg('svg', { width, height, 'aria-hidden': true }, streams.map((each, i) => edge(each, layout.edges[i], most))),
    streams.map((stream, i) => label(stream, layout.edges[i].style)),
    own.map((component, i) => node(component, layout.nodes[i], component.name === bottleneck))));
  if (isFirst && layout === upright) frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
  show(byId('verdict'), bottleneck ? ['The bottleneck is ', html('b', {}, bottleneck), '.'] : 'No bottleneck.');
}

function arrange(components, streams, isUpright) {
  const turn = (a, b) => isUpright ? [b, a] : [a, b];
  const size = (width, height) => isUpright ? { along: height, across: width } : { along: width, across: height };
  const index = name => components.findIndex(each => each.name === name);
  const { points, routes, along, across } = layOut(
    components.map(() => size(NODE.width, NODE.height)),
    streams.map(each => (
      { ...size(labelWidth(each), LABEL_HEIGHT), from: index(each.source), to: index(each.target) })));

  const box = point => {
    const [left, top] = turn((point.start + point.end - point.along) / 2, point.centre - point.across / 2);
    const [width, height] = turn(point.along, point.across);
    return `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
  };
  const edges = routes.map(route => {
    let line = `M${turn(route[0].end, route[0].centre)}`;
    const { start: tip, centre } = route.at(-1);
    route.slice(1).forEach((to, i) => {
      const [from, isLast] = [route[i], to === route.at(-1)];
      const start = isLast ? tip - 8 : to.start;
      const half = (from.end + start) / 2;
      line += `C${turn(half, from.centre)} ${turn(half, to.centre)} ${turn(start, to.centre)}`;
      if (!isLast) line += `L${turn(to.end, to.centre)}`;
    });
    const head = `M${turn(tip, centre)} ${turn(tip - 9, centre - 5)} ${turn(tip - 9, centre + 5)}z`;
    return { line, head, style: box(route[1]) };
  });
  const [width, height] = turn(along, across);
  return { width, height, edges, nodes: points.map(box) };
}

function labelWidth(stream) {
  const probe = frame.appendChild(label(stream, ''));
  const width = probe.offsetWidth + 1;
  probe.remove();
  return width;
}

function edge({ grouping, stream, rate: flow }, { line, head }, most) {
  const kind = grouping === 'chained' ? 'chained' : stream === 'default' ? '' : 'named';
  return svg('g', { class: `edge ${kind}` },
    svg('path', { d: line, 'stroke-width': (1.2 + 1.8 * Math.sqrt(flow / most)).toFixed(1) }),
    svg('path', { d: head, class: 'head' }));
}

function label({ source, target, stream, grouping, transferred, rate: flow }, style) {
  const title = `${source} → ${target}\nStream: ${stream}\nGrouping: ${grouping}\nTransferred: ${count(transferred)}`;
  return html('div', { class: 'label', style, title },
    html('span', {}, stream !== 'default' && [html('em', {}, stream), ' · '], grouping),
    html('b', {}, rate(flow)));
}

function node(component, style, isBottleneck) {
  const { is_spout, isChained, executors, tasks, capacity } = component;
  const kind = is_spout ? 'spout' : isChained ? 'chained' : '';
  const detail = isChained ? `chained to ${component.host}`
    : `${counted(executors.length, 'executor')}, ${counted(tasks, 'task')}`;
  return html('div', { class: `node ${kind} ${isBottleneck ? 'bottleneck' : ''}`, style },
    isBottleneck && html('mark', {}, 'bottleneck'),
    html('div', { class: 'row' }, nameOf(component), is_spout && html('small', {}, 'spout')),
    html('small', { title: detail }, detail),
    html('div', { class: 'row' },
      html('b', {}, rate(is_spout ? component.emit_rate : component.execute_rate)),
      html('small', { title: 'Capacity' }, percent(capacity))),
    meter(capacity));
}
)page"
