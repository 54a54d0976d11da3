// Lays paths out as a flame graph, root on top. Only boxes that are wide enough to see are built.

import {sumOfRows} from './selection.js';
import {ROOT, hashOf, symbols} from './symbols.js';

/** @import {Row} from './selection.js' */
/** @import {Sum} from './sum.js' */

/**
 * @typedef {object} Box
 * @property {number} id of its symbol
 * @property {number} depth
 * @property {Row[]} rows those whose paths run through it
 * @property {Sum} sum
 * @property {number} left as a share of the graph's width, as is width
 * @property {number} width
 * @property {Box} [parent]
 * @property {Box} [widestChild]
 */

const MIN_BOX_PIXELS = 2;
const MAX_BOXES = 6000;

/** @param {number} id named by its hash, so that a zoom outlasts a reload of the live page */
const zoomStep = (id) => hashOf(symbols[id].name).toString(36);

/** @param {Box} box */
export const zoomOf = ({rows, depth}) => rows[0].path.slice(0, depth).map(zoomStep).join('.');

/**
 * @param {Box} parent
 * @returns {Box[]}
 */
function childBoxes(parent) {
  /** @type {Map<number, Row[]>} */
  const groups = new Map();
  for (const row of parent.rows) {
    const id = row.path[parent.depth];
    if (id !== undefined && !groups.get(id)?.push(row)) {
      groups.set(id, [row]);
    }
  }
  const depth = parent.depth + 1;
  const children = Array.from(groups, ([id, rows]) => {
    const sum = sumOfRows(rows);
    const width = (parent.width * sum.size) / parent.sum.size;
    return {id, depth, rows, sum, left: 0, width, parent};
  }).sort((a, b) => b.width - a.width);
  let left = parent.left;
  for (const child of children) {
    child.left = left;
    left += child.width;
  }
  return children;
}

/**
 * Returns the boxes from the root down to the zoomed one, as far as the rows have that path.
 * @param {Row[]} rows
 * @param {string} zoom
 */
export function zoomedBoxes(rows, zoom) {
  /** @type {Box[]} */
  const boxes = [{id: ROOT, depth: 0, rows, sum: sumOfRows(rows), left: 0, width: 1}];
  for (const step of zoom.split('.').filter(Boolean)) {
    const parent = boxes[boxes.length - 1];
    const child = childBoxes(parent).find(({id, width}) => width > 0 && zoomStep(id) === step);
    if (!child) {
      break;
    }
    boxes.push((parent.widestChild = {...child, left: 0, width: 1}));
  }
  return boxes;
}

/**
 * Returns the boxes level by level: those above the zoomed one, that one, and those below.
 * @param {Row[]} rows
 * @param {string} zoom
 * @param {number} widthPixels
 */
export function layOutFlame(rows, zoom, widthPixels) {
  const boxes = zoomedBoxes(rows, zoom);
  let next = boxes.length - 1;
  const zoomed = boxes[next];
  for (; next < boxes.length && boxes.length < MAX_BOXES; next++) {
    const visible = childBoxes(boxes[next]).filter(
      ({width}) => width * widthPixels >= MIN_BOX_PIXELS,
    );
    boxes[next].widestChild = visible[0];
    boxes.push(...visible);
  }
  return {boxes, zoomed, cut: next < boxes.length};
}
