// The call graph, with pan, zoom and focus.

import {attachTooltip, button, el, muted} from './dom.js';
import {explainEmpty} from './empty.js';
import {explainLostFocus, focusButton, focusedFunction} from './focus.js';
import {formatCount, plural} from './format.js';
import {callGraphOf} from './graph-data.js';
import {layOutGraph} from './graph-layout.js';
import {colourLegend, paintOf} from './paint.js';
import {currentSearch, explainNoMatch} from './search.js';
import {remember, state, update} from './state.js';
import {symbols} from './symbols.js';

/** @import {Place} from './graph-layout.js' */
/** @import {Slice} from './selection.js' */
/** @typedef {ReturnType<typeof callGraphOf>} CallGraph */
/** @typedef {d3.Selection<SVGGElement, undefined, null, undefined>} Canvas */

const NODE_HEIGHT = 54;
const MIN_NODE_WIDTH = 140;
const SIGNS_WIDTH = 24;
const LAYER_HEIGHT = 78;
/** Not the window's width, or nodes would move when the details panel opens. */
const LAYER_WIDTH = 1150;
const MAX_GRAPH_FUNCTIONS = 200;
const MAX_LABEL_CHARS = 24;
const PAN_PIXELS = 60;

/** Below this scale labels can't be read, so the graph opens on its top rather than whole. */
const MIN_OPENING_SCALE = 0.65;

/** @type {string | undefined} What the graph showed when the reader's viewpoint was noted. */
let viewpointKey;

const textRuler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement('canvas').getContext('2d')
);

/**
 * Returns a node's class and method, each cut to fit a line.
 * @param {number} id
 */
function nodeLabels(id) {
  const {shortName} = symbols[id];
  const dot = shortName.indexOf('.');
  return [shortName.slice(0, Math.max(0, dot)), shortName.slice(dot + 1)].map((text) =>
    text.length > MAX_LABEL_CHARS ? `${text.slice(0, MAX_LABEL_CHARS - 1)}…` : text,
  );
}

/** @param {number} id */
function labelWidth(id) {
  textRuler.font = `600 13px ${getComputedStyle(document.body).fontFamily}`;
  return 28 + Math.max(...nodeLabels(id).map((text) => textRuler.measureText(text).width));
}

/** @param {Place[]} route */
function edgePath(route) {
  const down = route[0].y < route[1].y;
  const half = (down ? 1 : -1) * (NODE_HEIGHT / 2);
  // An upward edge runs beside the downward one that it answers.
  const aside = down ? 0 : 24;
  const last = route.length - 1;
  /** @type {[number, number][]} */
  const points = route.flatMap(({x, y, width}, i) => {
    if (i > 0 && i < last) {
      return [
        [x, y - half],
        [x, y + half],
      ];
    }
    const lean = (route[i === 0 ? 1 : i - 1].x - x) / 4 + aside;
    const end = x + Math.max(-width / 2 + 10, Math.min(width / 2 - 10, lean));
    return [[end, i === 0 ? y + half : y - half * 1.22]];
  });
  return d3.line().curve(d3.curveBumpY)(points);
}

/**
 * @param {Canvas} canvas
 * @param {CallGraph} graph
 * @param {Place[][]} routes
 * @param {Slice} slice
 */
function drawEdges(canvas, {calls}, routes, slice) {
  canvas
    .append('marker')
    .attr('id', 'arrow')
    .attr('viewBox', '0 -5 10 10')
    .attr('refX', 2)
    .attr('markerUnits', 'userSpaceOnUse')
    .attr('markerWidth', 8)
    .attr('markerHeight', 8)
    .attr('orient', 'auto')
    .append('path')
    .attr('d', 'M0,-6L10,0L0,6Z');
  calls.forEach(({from, to, sum, indirect}, i) => {
    const edge = canvas
      .append('path')
      .attr('class', indirect ? 'edge indirect' : 'edge')
      .attr('tabindex', -1)
      .attr('d', edgePath(routes[i]))
      .attr('marker-end', 'url(#arrow)')
      .attr('stroke-width', 1 + 5 * Math.sqrt(sum.size / (calls[0].sum.size || 1)));
    attachTooltip(/** @type {Element} */ (edge.node()), () => [
      `${symbols[from].shortName} → ${symbols[to].shortName}`,
      slice.describe(sum) + (indirect ? ', through functions that are not shown' : ''),
    ]);
  });
}

/**
 * @param {Canvas} canvas
 * @param {CallGraph} graph
 * @param {number} id
 * @param {Place} place
 * @param {Slice} slice
 */
function drawNode(canvas, graph, id, {x, y, width}, slice) {
  const {name} = symbols[id];
  const [self, total] = [graph.self.get(id), graph.total.get(id)];
  const {classes, style, mark} = paintOf(id, slice.trendOf(total), currentSearch()?.hasSymbol(id));
  const node = canvas
    .append('g')
    .attr('transform', `translate(${x},${y})`)
    .attr('style', style)
    .attr('class', `node ${classes}${name === state.selected ? ' selected' : ''}`)
    .attr('tabindex', 0)
    .attr('role', 'button')
    .attr('aria-description', name)
    .attr('data-key', `node:${id}`)
    .on('click', () => update({selected: name}))
    .on('keydown', (/** @type {KeyboardEvent} */ {key, ctrlKey, metaKey}) => {
      if (key === 'Enter' || (key === 'f' && !ctrlKey && !metaKey)) {
        update(key === 'f' ? {selected: name, focus: name} : {selected: name});
      }
    });
  node
    .append('rect')
    .attr('class', 'box')
    .attr('rx', 6)
    .attr('x', -width / 2)
    .attr('y', -NODE_HEIGHT / 2)
    .attr('width', width)
    .attr('height', NODE_HEIGHT);
  node
    .append('rect')
    .attr('class', 'meter')
    .attr('x', 5 - width / 2)
    .attr('y', NODE_HEIGHT / 2 - 3)
    .attr('width', total ? (width - 10) * slice.share(total) : 0)
    .attr('height', 3);
  const [className, methodName] = nodeLabels(id);
  node.append('text').attr('y', -12).text(className);
  node
    .append('text')
    .attr('class', 'name')
    .attr('y', 3)
    .text(mark + methodName);
  node
    .append('text')
    .attr('y', 18)
    .text((self ? `${slice.format(self.value)} of ` : '') + slice.format(total?.value ?? 0));
  attachTooltip(/** @type {Element} */ (node.node()), () => [
    name,
    `Self: ${slice.describe(self)}`,
    `Total: ${slice.describe(total)}`,
  ]);
}

/**
 * Returns the transform that centres the graph, at no less than a given scale.
 * @param {Place[]} places
 * @param {[number, number]} viewport
 * @param {number} minScale
 */
function fitTransform(places, [width, height], minScale) {
  const left = (d3.min(places, (place) => place.x - place.width / 2) ?? 0) - 16;
  const right = (d3.max(places, (place) => place.x + place.width / 2) ?? 0) + 16;
  const graphHeight = (d3.max(places, ({y}) => y) ?? 0) + NODE_HEIGHT + 24;
  const scale = Math.max(minScale, Math.min(1.1, width / (right - left), height / graphHeight));
  // A graph that is far too wide opens on its first caller, since its middle may be empty.
  const top = d3.least(places, ({y}) => y);
  const middle = top && scale * (right - left) > 2 * width ? top.x : (left + right) / 2;
  return d3.zoomIdentity
    .translate(width / 2 - scale * middle, 0)
    .scale(scale)
    .translate(0, NODE_HEIGHT / 2 + 12);
}

/**
 * Makes the graph pan and zoom by pointer and keyboard, and returns the buttons that do the same.
 * @param {d3.Selection<SVGSVGElement, undefined, null, undefined>} svg
 * @param {Canvas} canvas
 * @param {Place[]} places
 * @param {[number, number]} viewport
 * @param {Slice} slice
 */
function makeNavigable(svg, canvas, places, viewport, slice) {
  const key = JSON.stringify([slice.key, state.top, state.focus, state.search, innerWidth]);
  const [scale, x, y] = state.at.split(',').map(Number);
  const holds = (viewpointKey ?? key) === key && scale > 0 && Number.isFinite(scale + x + y);
  const kept = holds && d3.zoomIdentity.translate(x, y).scale(scale);
  viewpointKey = key;
  if (!holds) {
    remember({at: ''});
  }
  const zoom = /** @type {d3.ZoomBehavior<SVGSVGElement, undefined>} */ (d3.zoom())
    .extent([[0, 0], viewport])
    .scaleExtent([0.05, 4])
    .on('zoom', ({transform}) => canvas.attr('transform', transform));
  svg.call(zoom).call(zoom.transform, kept || fitTransform(places, viewport, MIN_OPENING_SCALE));
  /** @param {SVGGElement} node */
  const centre = (node) => {
    const {e: x, f: y} = node.transform.baseVal[0].matrix;
    svg.call(zoom.translateTo, x, y);
  };
  const match = canvas.select('.match').node();
  if (!kept && match instanceof SVGGElement) {
    centre(match);
  }
  zoom.on('end', ({transform: at}) =>
    remember({at: [at.k.toFixed(3), at.x.toFixed(0), at.y.toFixed(0)].join()}),
  );
  const scaleBy = (/** @type {number} */ factor) => () => svg.call(zoom.scaleBy, factor);
  const panBy = (/** @type {number} */ x, /** @type {number} */ y) => () =>
    svg.call(zoom.translateBy, x, y);
  const fit = () => svg.call(zoom.transform, fitTransform(places, viewport, 0));
  /** @type {Record<string, () => void>} */
  const keys = {
    '+': scaleBy(1.3),
    '-': scaleBy(1 / 1.3),
    0: fit,
    ArrowLeft: panBy(PAN_PIXELS, 0),
    ArrowRight: panBy(-PAN_PIXELS, 0),
    ArrowUp: panBy(0, PAN_PIXELS),
    ArrowDown: panBy(0, -PAN_PIXELS),
  };
  canvas.on('keyup', (/** @type {KeyboardEvent} */ event) => {
    // Tab may have led to a node that is out of sight.
    if (event.key === 'Tab' && event.target instanceof SVGGElement) {
      centre(event.target);
    }
  });
  svg.on('keydown', (/** @type {KeyboardEvent} */ event) => {
    if (keys[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  return el(
    'div',
    {class: 'segments'},
    button('zoom-out', '−', keys['-'], {'aria-label': 'Zoom out'}),
    button('zoom-in', '+', keys['+'], {'aria-label': 'Zoom in'}),
    button('fit', 'Fit', fit),
  );
}

/**
 * @param {Slice} slice
 * @param {number} widthPixels
 */
export function graphView(slice, widthPixels) {
  if (slice.total.size === 0) {
    return [explainEmpty(slice)];
  }
  const count = Math.max(1, Math.min(MAX_GRAPH_FUNCTIONS, Math.floor(Number(state.top)) || 30));
  const focus = focusedFunction(slice);
  const lost = explainLostFocus(slice, focus);
  if (lost) {
    return [lost];
  }
  const isSought = (/** @type {number} */ id) => currentSearch()?.hasSymbol(id) ?? false;
  const graph = callGraphOf(slice, count, focus, isSought);
  const matches = [...graph.total.keys()].filter(isSought).length;
  const drawn = graph.ids.filter(isSought).length;
  const found =
    matches > 0
      ? `Matches: ${plural(matches, 'function')}, ${drawn} of them drawn`
      : explainNoMatch('function', slice);
  const minWidth = MIN_NODE_WIDTH + (slice.isChange ? SIGNS_WIDTH : 0);
  const widths = new Map(graph.ids.map((id) => [id, Math.max(minWidth, labelWidth(id))]));
  const {placeOf, routes, all} = layOutGraph(widths, graph.calls, LAYER_HEIGHT, LAYER_WIDTH);

  const heightPixels = Math.max(520, innerHeight - 200);
  const svg = d3
    .create('svg')
    .attr('id', 'graph')
    .attr('height', heightPixels)
    .attr('tabindex', 0)
    .attr('data-key', 'graph')
    .attr('role', 'group')
    .attr('aria-label', 'Call graph. Arrow keys pan; plus and minus zoom.');
  const canvas = svg.append('g');
  drawEdges(canvas, graph, routes, slice);
  d3.sort(graph.ids, (id) => placeOf(id).y).forEach((id) =>
    drawNode(canvas, graph, id, placeOf(id), slice),
  );

  const topInput = el('input', {
    id: 'graph-top',
    'data-key': 'graph-top',
    type: 'number',
    min: 1,
    max: MAX_GRAPH_FUNCTIONS,
    value: count,
    // A change can come from losing focus in a redraw, which must finish first.
    change: ({target}) => setTimeout(() => update({top: target.value}, {replace: true})),
  });
  return [
    el(
      'div',
      {class: 'bar'},
      el('label', {}, 'Top', topInput, `of ${formatCount(graph.total.size)} functions`),
      makeNavigable(svg, canvas, all, [widthPixels, heightPixels], slice),
      focus !== undefined && focusButton(focus),
      currentSearch() ? el('span', {role: 'status'}, found) : muted('Boxes: self of total'),
      colourLegend(slice, ['own', 'library', 'runtime']),
    ),
    svg.node() ?? undefined,
  ];
}
