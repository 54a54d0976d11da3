// Numbers the functions and types of the profile, and gives each site's path through them.

import {el} from './dom.js';
import {ownerOf} from './ownership.js';
import {report} from './report.js';
import {matchesSearch, state} from './state.js';

/** @import {Frame, Site} from './report.js' */

/**
 * A function, an allocated type, or a placeholder for frames that are missing or hidden.
 * @typedef {object} Sym
 * @property {string} name
 * @property {string} shortName without the package
 * @property {string} className empty except for a function
 * @property {'own' | 'library' | 'runtime' | 'type'} owner
 */

/** @type {Sym[]} The same file always numbers them the same way, so links may hold numbers. */
export const symbols = [];

/** @type {Map<string, number>} */
export const functionIds = new Map();

/** @type {Map<string, number>} */
const typeIds = new Map();

/**
 * @param {Map<string, number>} ids
 * @param {string} name
 * @param {string} className
 */
function intern(ids, name, className = '') {
  let id = ids.get(name);
  if (id === undefined) {
    const shortName = name.slice((className || name).lastIndexOf('.') + 1) || name;
    id =
      symbols.push({name, shortName, className, owner: ids === typeIds ? 'type' : 'runtime'}) - 1;
    ids.set(name, id);
  }
  return id;
}

export const ROOT = intern(functionIds, 'all');
const TRUNCATED = intern(functionIds, '(truncated)');
const NO_OWN_CODE = intern(functionIds, '(library and runtime)');
const NO_STACK = intern(functionIds, '(no stack)');

/** The function of each of the report's frames. */
export const frameFunctions = report.frames.map(({className, methodName}) =>
  intern(functionIds, `${className}.${methodName}`, className),
);

/** @param {Site} site */
export const typeOf = (site) => intern(typeIds, site.type);
report.sites.forEach(typeOf);

/** @type {string | undefined} */
let appliedOwn;

/** Sets each function's owner from the reader's choice of own packages. */
export function assignOwners() {
  if (appliedOwn !== state.own) {
    appliedOwn = state.own;
    const owner = ownerOf(state.own);
    for (const symbol of symbols.filter(({className}) => className)) {
      symbol.owner = owner(symbol.className);
    }
  }
}

/** @param {number} frame */
const frameOwner = (frame) => symbols[frameFunctions[frame]].owner;

/** @param {number} frame */
export const isShown = (frame) => state.library === 'on' || frameOwner(frame) === 'own';

/**
 * Returns a site's functions, outermost first, and then its type. There is always a function.
 * @param {Site} site
 */
export function pathOf(site) {
  const stack = report.stacks[site.stack];
  const path = site.truncated ? [TRUNCATED] : [];
  const start = path.length;
  for (let i = stack.length - 1; i >= 0; i--) {
    if (isShown(stack[i])) {
      path.push(frameFunctions[stack[i]]);
    }
  }
  if (path.length === start) {
    path.push(stack.length > 0 ? NO_OWN_CODE : NO_STACK);
  }
  path.push(typeOf(site));
  return path;
}

/**
 * Returns the frame that names a site: the innermost that is shown and is not the runtime's.
 * @param {Site} site
 * @returns {Frame | undefined}
 */
export function namingFrame(site) {
  const stack = report.stacks[site.stack];
  const frame = stack.find((each) => isShown(each) && frameOwner(each) !== 'runtime');
  return report.frames[frame ?? stack[0]];
}

/**
 * Returns the classes and style that colour a symbol.
 * @param {number} id
 */
export function paintOf(id) {
  const {name, className, owner} = symbols[id];
  let hash = 0;
  for (let i = 0; i < className.length; i++) {
    hash = (hash * 31 + className.charCodeAt(i)) % 101;
  }
  const match = id !== ROOT && matchesSearch(name);
  return {classes: match ? `${owner} match` : owner, style: `--shade:${hash / 100};`};
}

/** @param {boolean} withTypes */
export function colourLegend(withTypes) {
  const entries = Object.entries({
    own: 'own code',
    library: 'library',
    runtime: 'runtime',
    type: 'allocated type',
  });
  return el(
    'div',
    {class: 'legend'},
    entries
      .filter(([owner]) => withTypes || owner !== 'type')
      .map(([owner, label]) => el('span', {}, el('i', {class: `swatch ${owner}`}), label)),
  );
}
