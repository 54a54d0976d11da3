// Numbers the functions, types and holders of the profile, and gives each site's path through them.

import {ownerOf} from './ownership.js';
import {fromEachReport, report} from './report.js';
import {state} from './state.js';

/** @import {Frame, Site} from './report.js' */

/**
 * A function, an allocated type, a link of a holder, or a placeholder for what is missing.
 * @typedef {object} Sym
 * @property {string} name
 * @property {string} shortName without the package
 * @property {string} className empty except for a function
 * @property {'own' | 'library' | 'runtime' | 'type' | 'holding'} owner
 */

/** @type {Sym[]} A refresh adds to them, and changes no number. */
export const symbols = [];

/** @type {Map<string, number>} */
export const functionIds = new Map();

/** @type {Map<string, number>} */
const typeIds = new Map();

/** @type {Map<string, number>} */
const linkIds = new Map();

/**
 * @param {Map<string, number>} ids
 * @param {string} name
 * @param {string} className
 */
function intern(ids, name, className = '') {
  let id = ids.get(name);
  if (id === undefined) {
    const owner = ids === typeIds ? 'type' : ids === linkIds ? 'holding' : 'runtime';
    const start = owner === 'holding' ? 0 : (className || name).lastIndexOf('.') + 1;
    id = symbols.push({name, shortName: name.slice(start) || name, className, owner}) - 1;
    ids.set(name, id);
  }
  return id;
}

export const ROOT = intern(functionIds, 'all');
const TRUNCATED = intern(functionIds, '(truncated)');
const NO_OWN_CODE = intern(functionIds, '(library and runtime)');
const NO_STACK = intern(functionIds, '(no stack)');
const BEFORE_SAMPLING = intern(functionIds, '(allocated before sampling)');
export const NO_PATH = intern(functionIds, '(no path found)');

/** @type {number[]} The function of each of the report's frames. */
export let frameFunctions;

/** @param {Site} site */
export const typeOf = (site) => intern(typeIds, site.type);

/** @param {string} link */
export const linkOf = (link) => intern(linkIds, link);

/** @type {string | undefined} */
let appliedOwn;

fromEachReport(() => {
  frameFunctions = report.frames.map(({className, methodName}) =>
    intern(functionIds, `${className}.${methodName}`, className),
  );
  appliedOwn = undefined;
});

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
const isShown = (frame) => state.library === 'on' || frameOwner(frame) === 'own';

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
    path.push(stack.length > 0 ? NO_OWN_CODE : site.beforeSampling ? BEFORE_SAMPLING : NO_STACK);
  }
  path.push(typeOf(site));
  return path;
}

/**
 * Returns the frame that names a site, by the rule of OwnCode.namingFrame. The reader may have
 * changed whose a frame is.
 * @param {Site} site
 * @returns {Frame | undefined}
 */
export function namingFrame(site) {
  const stack = report.stacks[site.stack];
  const first = (/** @type {string} */ owner) => stack.find((each) => frameOwner(each) === owner);
  return report.frames[first('own') ?? first('library') ?? stack[0]];
}

/**
 * Returns a number that stands for a name in every profile.
 * @param {string} name
 */
export function hashOf(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) {
    hash = (Math.imul(hash, 1_000_003) + name.charCodeAt(i)) | 0;
  }
  return hash >>> 0;
}
