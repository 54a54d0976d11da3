// Lays a directed graph out in layers, callers above callees, by Sugiyama's method.

/**
 * A node, or a bend of an edge that passes a layer.
 * @typedef {{x: number, y: number, width: number, above: Place[], below: Place[]}} Place
 * @typedef {{from: number, to: number}} Link
 */

const BEND_WIDTH = 2;
const COLUMN_GAP = 12;
const ORDERING_SWEEPS = 8;
const PLACING_SWEEPS = 12;

/**
 * Gives each node a layer. Links come heaviest first, so a cycle is broken at its lightest.
 * @param {Map<number, number>} widths
 * @param {Link[]} links
 * @param {number} wantedWidth
 */
function assignLayers(widths, links, wantedWidth) {
  const ids = [...widths.keys()];
  const callees = new Map(ids.map((id) => [id, /** @type {number[]} */ ([])]));
  const callers = new Map(ids.map((id) => [id, /** @type {number[]} */ ([])]));
  for (const {from, to} of links) {
    const reached = new Set([to]);
    for (const id of reached) {
      callees.get(id)?.forEach((callee) => reached.add(callee));
    }
    if (!reached.has(from)) {
      callees.get(from)?.push(to);
      callers.get(to)?.push(from);
    }
  }
  /** @type {Map<number, number>} */
  const layers = new Map();
  /** @type {(id: number) => number} */
  const layerOf = (id) => {
    const layer = layers.get(id) ?? 1 + Math.max(-1, ...(callers.get(id) ?? []).map(layerOf));
    layers.set(id, layer);
    return layer;
  };
  // Nodes that call nothing go last, each to the first layer with room, so that none is too wide.
  /** @type {number[]} */
  const filled = [];
  for (const id of d3.sort(ids, (each) => callees.get(each)?.length === 0)) {
    const width = (widths.get(id) ?? 0) + COLUMN_GAP;
    let layer = layerOf(id);
    while (callees.get(id)?.length === 0 && filled[layer] + width > wantedWidth) {
      layer++;
    }
    layers.set(id, layer);
    filled[layer] = (filled[layer] ?? 0) + width;
  }
  return layerOf;
}

/**
 * Moves each place of a layer as near to its neighbours' mean as it can get without overlap.
 * Places that would overlap are pooled into a block, which sits at the mean of their wishes.
 * @param {Place[]} layer
 * @param {(place: Place) => Place[]} neighbours
 * @param {boolean} reorder
 */
function settleLayer(layer, neighbours, reorder) {
  const wishes = new Map(
    layer.map((place) => [place, d3.mean(neighbours(place), ({x}) => x) ?? place.x]),
  );
  const wish = (/** @type {Place} */ place) => wishes.get(place) ?? 0;
  if (reorder) {
    layer.sort((a, b) => wish(a) - wish(b));
  }
  /** @type {{shift: number, count: number}[]} */
  const blocks = [];
  let packedWidth = 0;
  for (const place of layer) {
    place.x = packedWidth + place.width / 2;
    packedWidth += place.width + COLUMN_GAP;
    const block = {shift: wish(place) - place.x, count: 1};
    for (let last = blocks.at(-1); last && last.shift > block.shift; last = blocks.at(-1)) {
      block.shift =
        (block.shift * block.count + last.shift * last.count) / (block.count + last.count);
      block.count += last.count;
      blocks.pop();
    }
    blocks.push(block);
  }
  blocks
    .flatMap(({shift, count}) => Array(count).fill(shift))
    .forEach((shift, i) => (layer[i].x += shift));
}

/**
 * Returns each node's place, and for each link the places along it, from caller to callee.
 * @param {Map<number, number>} widths of the nodes, by id
 * @param {Link[]} links heaviest first
 * @param {number} layerHeight
 * @param {number} wantedWidth
 */
export function layOutGraph(widths, links, layerHeight, wantedWidth) {
  const layerOf = assignLayers(widths, links, wantedWidth);
  /** @type {Place[][]} */
  const layers = [];
  /** @type {(layer: number, width: number) => Place} */
  const addPlace = (layer, width) => {
    const place = {x: 0, y: layer * layerHeight, width, above: [], below: []};
    (layers[layer] ??= []).push(place);
    return place;
  };
  const places = new Map([...widths].map(([id, width]) => [id, addPlace(layerOf(id), width)]));
  const placeOf = (/** @type {number} */ id) => /** @type {Place} */ (places.get(id));

  const routes = links.map(({from, to}) => {
    const [upper, lower] = layerOf(from) < layerOf(to) ? [from, to] : [to, from];
    const bends = d3
      .range(layerOf(upper) + 1, layerOf(lower))
      .map((layer) => addPlace(layer, BEND_WIDTH));
    const route = [placeOf(upper), ...bends, placeOf(lower)];
    for (const [above, below] of d3.pairs(route)) {
      above.below.push(below);
      below.above.push(above);
    }
    return upper === from ? route : route.reverse();
  });

  for (let sweep = 0; sweep <= ORDERING_SWEEPS; sweep++) {
    const down = sweep % 2 === 0;
    for (const layer of down ? layers : layers.toReversed()) {
      settleLayer(layer, (place) => (down ? place.above : place.below), true);
    }
  }
  for (let sweep = 0; sweep < PLACING_SWEEPS; sweep++) {
    layers.forEach((layer) => settleLayer(layer, ({above, below}) => [...above, ...below], false));
  }
  return {placeOf, routes, all: layers.flat()};
}
