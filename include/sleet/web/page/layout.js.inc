R"page(
// Sugiyama's layered layout of an acyclic graph. "Along" is the direction of flow, and "across" the other.
//
// Nodes take the even layers. An edge has a point in each layer that it crosses, and one of those is its label, so
// that no label and no edge lies on a node.

const mean = numbers => numbers.reduce((sum, each) => sum + each, 0) / numbers.length;
const SPACING = 22;

/**
 * `nodes` are sizes, `{along, across}`. `edges` are their labels' sizes, with the indices `from` and `to`.
 * Each point of the result has a size, the `start` and `end` of its layer, and its `centre` across.
 */
export function layOut(nodes, edges) {
  const layers = [];
  const add = (layer, { along, across }) => {
    const point = { along, across, before: [], after: [] };
    (layers[layer] ??= []).push(point);
    return point;
  };
  const ranks = rank(nodes, edges);
  const points = nodes.map((size, i) => add(2 * ranks[i], size));
  const routes = edges.map(edge => {
    const route = [points[edge.from]];
    for (let layer = 2 * ranks[edge.from] + 1; layer < 2 * ranks[edge.to]; ++layer)
      route.push(add(layer, route.length === 1 ? edge : { along: 0, across: 0 }));
    route.push(points[edge.to]);
    for (let i = 1; i < route.length; ++i) {
      route[i].before.push(route[i - 1]);
      route[i - 1].after.push(route[i]);
    }
    return route;
  });
  const ordered = order(layers);
  return { points, routes, across: placeAcross(ordered), along: placeAlong(ordered) };
}

/** By the longest path, but a source moves up to its first reader. */
function rank(nodes, edges) {
  const ranks = nodes.map(() => 0);
  for (let pass = 0; pass < nodes.length; ++pass)
    for (const { from, to } of edges) ranks[to] = Math.max(ranks[to], ranks[from] + 1);
  return ranks.map((own, i) => {
    const readers = edges.filter(({ from }) => from === i).map(({ to }) => ranks[to]);
    return own === 0 && readers.length ? Math.min(...readers) - 1 : own;
  });
}

/** Sorts each layer by its neighbours' places, to and fro, and keeps the order with the fewest crossings. */
function order(layers) {
  const number = layer => layer.forEach((point, i) => { point.place = i; });
  layers.forEach(number);
  let best = { crossings: Infinity };
  for (let sweep = 0; sweep < 12 && best.crossings > 0; ++sweep) {
    const [side, other] = sweep % 2 ? ['after', 'before'] : ['before', 'after'];
    for (const layer of sweep % 2 ? layers.toReversed() : layers) {
      // A point with no neighbour on that side keeps its place.
      const pull = (point, from) => mean(point[from].map(({ place }) => place));
      const free = layer.filter(point => point[side].length)
        .sort((a, b) => pull(a, side) - pull(b, side) || pull(a, other) - pull(b, other));
      layer.forEach((point, i) => { if (point[side].length) layer[i] = free.shift(); });
      number(layer);
    }
    const crossings = layers.reduce((sum, layer) => sum + crossingsAfter(layer), 0);
    if (crossings < best.crossings) best = { crossings, layers: layers.map(layer => [...layer]) };
  }
  return best.layers;
}

function crossingsAfter(layer) {
  const ends = layer.flatMap(point => point.after.map(({ place }) => place).sort((a, b) => a - b));
  return ends.reduce((sum, end, i) => sum + ends.slice(0, i).filter(earlier => earlier > end).length, 0);
}

/** Draws each point towards its neighbours. Returns the breadth. */
function placeAcross(layers) {
  const points = layers.flat();
  for (const point of points) point.centre = 0;
  for (let sweep = 0; sweep < 80; ++sweep) {
    for (const layer of sweep % 2 ? layers.toReversed() : layers) pack(layer, layer.map(wish));
  }
  const least = Math.min(...points.map(({ centre, across }) => centre - across / 2));
  for (const point of points) point.centre -= least;
  return Math.max(...points.map(({ centre, across }) => centre + across / 2));
}

function wish({ before, after, centre }) {
  const sides = [before, after].filter(side => side.length).map(side => mean(side.map(each => each.centre)));
  return sides.length ? mean(sides) : centre;
}

/** Comes as near to the wishes as order and spacing allow: points that would collide move as one block. */
function pack(layer, wishes) {
  const offsets = [0];
  for (let i = 1; i < layer.length; ++i)
    offsets.push(offsets[i - 1] + (layer[i - 1].across + layer[i].across) / 2 + SPACING);
  const blocks = [];
  wishes.forEach((wanted, i) => {
    const block = [wanted - offsets[i]];
    while (blocks.length && mean(blocks.at(-1)) > mean(block)) block.push(...blocks.pop());
    blocks.push(block);
  });
  blocks.flatMap(block => block.fill(mean(block))).forEach((shift, i) => { layer[i].centre = shift + offsets[i]; });
}

/** Leaves more room after a layer whose edges must bend far. Returns the length. */
function placeAlong(layers) {
  let start = 0;
  for (const layer of layers) {
    const end = start + Math.max(...layer.map(({ along }) => along));
    const bends = layer.flatMap(point => point.after.map(({ centre }) => Math.abs(centre - point.centre)));
    for (const point of layer) Object.assign(point, { start, end });
    start = end + Math.min(24 + Math.max(0, ...bends) / 3, 100);
  }
  return layers.at(-1)[0].end;
}
)page"
