// The flame graph, root on top. Only boxes that are wide enough to see are ever built.

import {attachTooltip, button, el, muted} from './dom.js';
import {sumOfRows} from './selection.js';
import {matchesSearch, state, update} from './state.js';
import {ROOT, colourLegend, paintOf, symbols} from './symbols.js';

/** @import {Row, Slice} from './selection.js' */
/** @import {Sum} from './sum.js' */

/**
 * @typedef {object} Box
 * @property {number} id of its symbol
 * @property {number} depth
 * @property {Row[]} rows the sites whose paths run through it
 * @property {Sum} sum
 * @property {number} left as a share of the graph's width, as is width
 * @property {number} width
 * @property {Box} [parent]
 * @property {Box} [widestChild]
 */

const ROW_PIXELS = 20;
const MIN_BOX_PIXELS = 2;
const MIN_LABEL_PIXELS = 30;
const MAX_BOXES = 6000;

/** @type {Box | undefined} The box that Tab reaches. Arrow keys lead to the others. */
let rovingBox;

/** @param {Box} parent */
function childBoxes(parent) {
  const {rows, depth} = parent;
  let left = parent.left;
  return d3
    .groups(
      rows.filter(({path}) => depth < path.length),
      ({path}) => path[depth],
    )
    .map(([id, own]) => ({id, rows: own, sum: sumOfRows(own)}))
    .sort((a, b) => b.sum.size - a.sum.size)
    .map((child) => {
      const width = (parent.width * child.sum.size) / parent.sum.size;
      left += width;
      return {...child, depth: depth + 1, left: left - width, width, parent};
    });
}

/**
 * Returns the boxes level by level: those above the zoomed one, that one, and those below.
 * @param {Slice} slice
 * @param {number} widthPixels
 */
function layOutFlame(slice, widthPixels) {
  /** @type {Box[]} */
  const boxes = [{id: ROOT, depth: 0, rows: slice.rows, sum: slice.total, left: 0, width: 1}];
  for (const step of state.zoom.split('.').filter(Boolean)) {
    const parent = boxes[boxes.length - 1];
    const child = childBoxes(parent).find(({id}) => id === Number(step));
    if (!child) {
      break;
    }
    boxes.push((parent.widestChild = {...child, left: 0, width: 1}));
  }
  const zoomDepth = boxes.length - 1;
  let next = zoomDepth;
  for (; next < boxes.length && boxes.length < MAX_BOXES; next++) {
    const visible = childBoxes(boxes[next]).filter(
      ({width}) => width * widthPixels >= MIN_BOX_PIXELS,
    );
    boxes[next].widestChild = visible[0];
    boxes.push(...visible);
  }
  return {boxes, zoomDepth, cut: next < boxes.length};
}

/** @param {Box} box */
const zoomPath = ({rows, depth}) => rows[0].path.slice(0, depth).join('.');

/** @param {Box} box */
function zoomTo(box) {
  const {name, owner} = symbols[box.id];
  rovingBox = box;
  update({
    zoom: zoomPath(box),
    selected: box.id === ROOT ? '' : owner === 'type' ? state.selected : name,
  });
}

/**
 * @param {Box} box
 * @param {Slice} slice
 * @param {boolean} isAncestor
 * @param {number} widthPixels
 */
function flameCell(box, slice, isAncestor, widthPixels) {
  const {name, shortName} = symbols[box.id];
  const {classes, style} = paintOf(box.id);
  const pixels = box.width * widthPixels;
  const label = pixels > 260 ? `${shortName} · ${slice.format(box.sum.value)}` : shortName;
  const cell = el(
    'div',
    {
      class: `cell ${classes}${isAncestor ? ' ancestor' : ''}${box.sum.value < 0 ? ' fell' : ''}`,
      style: `${style}left:${100 * box.left}%;width:${100 * box.width}%;top:${ROW_PIXELS * box.depth}px`,
      role: 'button',
      tabindex: -1,
      'aria-label': `${name}, ${slice.format(box.sum.value)}`,
      click: () => zoomTo(box),
    },
    pixels >= MIN_LABEL_PIXELS && label,
  );
  attachTooltip(cell, () => [name, slice.describe(box.sum)]);
  return cell;
}

/**
 * Lets the arrow keys walk the boxes, and Enter zoom.
 * @param {Box[]} boxes
 * @param {HTMLElement[]} cells in the same order
 * @param {Box} zoomed
 */
function flameKeys(boxes, cells, zoomed) {
  const remembered = rovingBox && zoomPath(rovingBox);
  let at = boxes.findIndex((box) => box.id === rovingBox?.id && zoomPath(box) === remembered);
  at = at < 0 ? boxes.indexOf(zoomed) : at;
  /** @param {number} index */
  const rove = (index) => {
    cells[at].tabIndex = -1;
    delete cells[at].dataset.key;
    at = index;
    cells[at].tabIndex = 0;
    cells[at].dataset.key = 'flame';
  };
  rove(at);
  return (/** @type {KeyboardEvent} */ event) => {
    const box = boxes[at];
    const beside = (/** @type {number} */ step) =>
      boxes[at + step]?.depth === box.depth ? boxes[at + step] : box;
    const target = {
      ArrowUp: box.parent ?? box,
      ArrowDown: box.widestChild ?? box,
      ArrowLeft: beside(-1),
      ArrowRight: beside(1),
    }[event.key];
    if (target) {
      event.preventDefault();
      rovingBox = target;
      rove(boxes.indexOf(target));
      cells[at].focus();
    } else if (event.key === 'Enter' || event.key === ' ') {
      event.preventDefault();
      zoomTo(box);
    }
  };
}

/** @param {Slice} slice */
function searchResult(slice) {
  const matching = symbols.map(({name}) => matchesSearch(name));
  const rows = slice.rows.filter(({path}) => path.some((id) => matching[id]));
  return el(
    'span',
    {role: 'status'},
    rows.length > 0 ? `Matches: ${slice.describe(sumOfRows(rows))}` : 'No match',
  );
}

/**
 * @param {Slice} slice
 * @param {number} widthPixels
 */
export function flameView(slice, widthPixels) {
  if (slice.rows.length === 0) {
    return [slice.explainEmpty()];
  }
  const {boxes, zoomDepth, cut} = layOutFlame(slice, widthPixels);
  const cells = boxes.map((box) => flameCell(box, slice, box.depth < zoomDepth, widthPixels));
  const height = ROW_PIXELS * (boxes[boxes.length - 1].depth + 1);
  const signed = slice.total.size > slice.total.value;
  const hint = signed ? 'Width is the size of a change, up or down.' : 'Click a box to zoom in.';
  return [
    el(
      'div',
      {class: 'bar'},
      zoomDepth > 0 && button('reset-zoom', 'Reset zoom', () => update({zoom: ''})),
      state.search ? searchResult(slice) : muted(hint),
      colourLegend(true),
    ),
    el(
      'div',
      {
        id: 'flame',
        style: `height:${height}px`,
        keydown: flameKeys(boxes, cells, boxes[zoomDepth]),
      },
      cells,
    ),
    cut && muted('Deeper boxes are left out. Zoom in to see them.'),
  ];
}
