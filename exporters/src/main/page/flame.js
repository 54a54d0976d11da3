// Draws a flame graph, of stacks or of holders, for the pointer and the keyboard.

import {attachTooltip, button, el, muted} from './dom.js';
import {explainEmpty} from './empty.js';
import {layOutFlame, zoomOf} from './flame-layout.js';
import {colourLegend, paintOf} from './paint.js';
import {currentSearch, explainNoMatch} from './search.js';
import {sumOfRows} from './selection.js';
import {state, update} from './state.js';
import {symbols} from './symbols.js';

/** @import {Child} from './dom.js' */
/** @import {Box} from './flame-layout.js' */
/** @import {Row, Slice} from './selection.js' */

/**
 * @typedef {object} Flame
 * @property {string} id of its element
 * @property {string} label
 * @property {'zoom' | 'held' | 'heldZoom'} zoomKey
 * @property {string} reset the label of the button that undoes the zoom
 * @property {string} hint
 * @property {Child[]} extras what else its bar shows
 * @property {Row[]} rows
 * @property {Slice} slice which words the figures
 */

const ROW_PIXELS = 20;
const MIN_LABEL_PIXELS = 30;
const MIN_FIGURE_PIXELS = 260;

/** @type {Map<string, {id: number, zoom: string}>} In each graph, the box that Tab reaches. */
const rovingBoxes = new Map();

/**
 * Returns the boxes that match the search, and those over a match that is too narrow to draw.
 * @param {Box[]} boxes
 */
function markMatches(boxes) {
  const search = currentSearch();
  if (!search) {
    return {matching: new Set(), hiding: new Set()};
  }
  const matching = new Set(
    boxes.filter(
      ({id, rows}) =>
        search.hasSymbol(id) &&
        rows.some(({site, sum}) => !sum.isEmpty && search.hasSymbolIn(id, site)),
    ),
  );
  const shown = new Set([...matching].flatMap(({rows}) => rows));
  const unseen = new Set(
    boxes[0].rows.filter((row) => !row.sum.isEmpty && !shown.has(row) && search.hasRow(row)),
  );
  const hiding = new Set(
    boxes.toReversed().filter(({rows}) => rows.filter((row) => unseen.delete(row)).length > 0),
  );
  return {matching, hiding};
}

/**
 * Adds up the matches: those in sight apart from those that the zoom leaves out.
 * @param {Flame} flame
 * @param {Box} zoomed
 * @param {boolean} someAreHidden
 */
function searchResult({rows, slice, zoomKey}, zoomed, someAreHidden) {
  const within = new Set(zoomed.rows);
  const matches = rows.filter((row) => currentSearch()?.hasRow(row));
  if (matches.every(({sum}) => sum.isEmpty)) {
    return explainNoMatch('box', zoomKey === 'held' ? undefined : slice);
  }
  const [inside, outside] = [true, false].map((wanted) =>
    sumOfRows(matches.filter((row) => within.has(row) === wanted)),
  );
  return [
    inside.isEmpty ? 'No match in the zoomed box.' : `Matches: ${slice.describe(inside)}.`,
    !outside.isEmpty && ` Outside the zoomed box: ${slice.describe(outside)}.`,
    someAreHidden && ' An underlined box has a match that is too narrow to draw.',
  ];
}

/**
 * @param {Flame} flame
 * @param {Box} box
 * @param {boolean} opensDetails
 */
function zoomTo({id, zoomKey}, box, opensDetails) {
  const {name, className} = symbols[box.id];
  const zoom = zoomOf(box);
  rovingBoxes.set(id, {id: box.id, zoom});
  const selected = box.depth === 0 ? '' : className && opensDetails ? name : state.selected;
  update(
    zoomKey === 'held' ? {held: zoom, heldZoom: '', selected: ''} : {[zoomKey]: zoom, selected},
  );
}

/**
 * Lets a click zoom, the arrow keys walk the boxes, and Enter or Space zoom too.
 * @param {Flame} flame
 * @param {Box[]} boxes
 * @param {HTMLElement[]} cells in the same order
 * @param {Box} zoomed
 */
function flameListeners(flame, boxes, cells, zoomed) {
  const {id, zoom} = rovingBoxes.get(flame.id) ?? {};
  let at = boxes.findIndex((box) => box.id === id && zoomOf(box) === zoom);
  at = at < 0 ? boxes.indexOf(zoomed) : at;
  /** @param {number} index */
  const rove = (index) => {
    cells[at].tabIndex = -1;
    delete cells[at].dataset.key;
    at = index;
    cells[at].tabIndex = 0;
    cells[at].dataset.key = flame.id;
  };
  rove(at);
  const click = (/** @type {MouseEvent} */ {target}) => {
    const index = cells.findIndex((cell) => cell === target);
    if (index >= 0) {
      rove(index);
      zoomTo(flame, boxes[index], true);
    }
  };
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    const box = boxes[at];
    const beside = (/** @type {number} */ step) =>
      boxes[at + step]?.depth === box.depth ? boxes[at + step] : box;
    const target = {
      ArrowUp: box.parent ?? box,
      ArrowDown: box.widestChild ?? box,
      ArrowLeft: beside(-1),
      ArrowRight: beside(1),
    }[event.key];
    if (target && !event.altKey) {
      event.preventDefault();
      rovingBoxes.set(flame.id, {id: target.id, zoom: zoomOf(target)});
      rove(boxes.indexOf(target));
      cells[at].focus();
    } else if (event.key === 'Enter' || event.key === ' ') {
      event.preventDefault();
      zoomTo(flame, box, event.key === 'Enter');
    }
  };
  return {click, keydown};
}

/**
 * @param {Flame} flame
 * @param {number} widthPixels
 */
export function flameGraph(flame, widthPixels) {
  const {id, label, rows, slice, zoomKey} = flame;
  const {boxes, zoomed, cut} = layOutFlame(rows, state[zoomKey], widthPixels);
  const {matching, hiding} = markMatches(boxes);
  const cells = boxes.map((box) => {
    const {name, shortName} = symbols[box.id];
    const trend = slice.trendOf(box.sum);
    const {classes, style, mark} = paintOf(box.id, trend, matching.has(box));
    const role = box.depth < zoomed.depth ? ' ancestor' : hiding.has(box) ? ' hides-match' : '';
    const figure = slice.format(box.sum.value);
    const pixels = box.width * widthPixels;
    const cell = el(
      'div',
      {
        class: `cell ${classes}${role}`,
        style: `${style}left:${100 * box.left}%;width:${100 * box.width}%;top:${ROW_PIXELS * box.depth}px`,
        role: 'button',
        tabindex: -1,
        'aria-label': `${name}, ${figure}${trend ? `, ${trend}` : ''}`,
      },
      pixels >= MIN_LABEL_PIXELS &&
        mark + shortName + (pixels > MIN_FIGURE_PIXELS ? ` · ${figure}` : ''),
    );
    attachTooltip(cell, () => [name, slice.describe(box.sum)]);
    return cell;
  });
  const someAreHidden = [...hiding].some(({depth}) => depth >= zoomed.depth);
  const height = ROW_PIXELS * (boxes[boxes.length - 1].depth + 1);
  return [
    el(
      'div',
      {class: 'bar'},
      zoomed.depth > 0 && button(`reset-${id}`, flame.reset, () => zoomTo(flame, boxes[0], true)),
      currentSearch()
        ? el('span', {role: 'status'}, searchResult(flame, zoomed, someAreHidden))
        : muted(flame.hint),
      flame.extras,
    ),
    zoomed.depth < state[zoomKey].split('.').filter(Boolean).length &&
      el(
        'p',
        {class: 'remark loss', role: 'status'},
        `The box that you zoomed to has no ${slice.measure} bytes here, so this shows more.`,
      ),
    el(
      'div',
      {
        id,
        class: 'flame',
        role: 'group',
        'aria-label': label,
        style: `height:${height}px`,
        ...flameListeners(flame, boxes, cells, zoomed),
      },
      cells,
    ),
    cut && muted('Deeper boxes are left out. Zoom in to see them.'),
  ];
}

/**
 * @param {Slice} slice
 * @param {number} widthPixels
 */
export function flameView(slice, widthPixels) {
  if (slice.total.size === 0) {
    return [explainEmpty(slice)];
  }
  return flameGraph(
    {
      id: 'flame',
      label: slice.caption,
      zoomKey: 'zoom',
      reset: 'Reset zoom',
      hint: slice.isChange
        ? 'A box is as wide as the rises and falls under it. Its figure is their balance.'
        : 'Click a box to zoom in.',
      extras: [colourLegend(slice, ['own', 'library', 'runtime', 'type'])],
      rows: slice.allRows,
      slice,
    },
    widthPixels,
  );
}
