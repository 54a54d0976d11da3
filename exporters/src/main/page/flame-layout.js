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
 * Returns the boxes under one, widest first.
 * @param {Box} parent
 * @param {number} minWidth
 * @returns {Box[]}
 */
function childBoxes(parent, minWidth) {
  /** @type {Map<number, {id: number, rows: Row[], size: number}>} */
  const groups = new Map();
  for (const row of parent.rows) {
    const id = row.path[parent.depth];
    const group = groups.get(id);
    if (group) {
      group.rows.push(row);
      group.size += row.sum.size;
    } else if (id !== undefined) {
      groups.set(id, {id, rows: [row], size: row.sum.size});
    }
  }
  const scale = parent.width / parent.sum.size;
  let right = parent.left;
  return [...groups.values()]
    .filter(({size}) => size * scale > minWidth)
    .sort((a, b) => b.size - a.size)
    .map(({id, rows, size}) => {
      const sum = rows.length === parent.rows.length ? parent.sum : sumOfRows(rows);
      const width = size * scale;
      right += width;
      return {id, depth: parent.depth + 1, rows, sum, left: right - width, width, parent};
    });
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
    const child = childBoxes(parent, 0).find(({id}) => zoomStep(id) === step);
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
    const visible = childBoxes(boxes[next], MIN_BOX_PIXELS / widthPixels);
    boxes[next].widestChild = visible[0];
    boxes.push(...visible);
  }
  return {boxes, zoomed, cut: next < boxes.length};
}
