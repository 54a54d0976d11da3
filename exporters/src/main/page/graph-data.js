// Chooses the functions and the calls that the call graph shows.

import {sumByFunction} from './selection.js';
import {addTo, largestFirst} from './sum.js';
import {symbols} from './symbols.js';

/** @import {Row, Slice} from './selection.js' */
/** @import {Sum} from './sum.js' */

/** @typedef {{from: number, to: number, sum: Sum, indirect: boolean}} Call */

/** A function's heaviest caller is always drawn, and its others from this share of its total. */
const LEAST_DIRECT_SHARE = 0.1;
const LEAST_INDIRECT_SHARE = 0.33;

const MAX_SOUGHT = 5;

/**
 * Takes functions by self and by total in turn. By total alone, the chain of callers that all
 * stacks share would fill the graph, so a function that only passes its caller's total on waits.
 * @param {Row[]} rows
 * @param {ReturnType<typeof sumByFunction>} sums
 */
function rankFunctions(rows, {self, total}) {
  const sizes = new Float64Array(symbols.length);
  total.forEach(({size}, id) => (sizes[id] = size));
  const startsPart = new Uint8Array(symbols.length);
  for (const {path} of rows) {
    for (let i = 0; i < path.length - 1; i++) {
      if (i === 0 || Math.abs(sizes[path[i - 1]] - sizes[path[i]]) > 0.1 * sizes[path[i]]) {
        startsPart[path[i]] = 1;
      }
    }
  }
  const bySelf = largestFirst(self).map(([id]) => id);
  const byTotal = largestFirst(total).map(([id]) => id);
  const parts = byTotal.filter((id) => startsPart[id]);
  const inTurn = d3.range(byTotal.length).flatMap((i) => [bySelf[i], parts[i]]);
  return [...inTurn.filter((id) => id !== undefined), ...byTotal];
}

/**
 * Returns the calls between shown functions, heaviest first. An indirect one skips others.
 * @param {Row[]} rows
 * @param {Set<number>} shown
 * @returns {Call[]}
 */
function callsBetween(rows, shown) {
  /** @type {Map<number, Sum>} */
  const sums = new Map();
  const direct = new Set();
  for (const {path, sum} of rows) {
    const counted = new Set();
    let caller = -1;
    path.forEach((id, i) => {
      if (!shown.has(id)) {
        return;
      }
      const key = caller * symbols.length + id;
      if (caller >= 0 && caller !== id && !counted.has(key)) {
        counted.add(key);
        addTo(sums, key, sum);
        if (path[i - 1] === caller) {
          direct.add(key);
        }
      }
      caller = id;
    });
  }
  return largestFirst(sums).map(([key, sum]) => ({
    from: Math.floor(key / symbols.length),
    to: key % symbols.length,
    sum,
    indirect: !direct.has(key),
  }));
}

/**
 * @param {Slice} slice
 * @param {number} count of functions to show
 * @param {number | undefined} focus a function whose stacks alone count
 * @param {(id: number) => boolean} isSought the first few such functions are added to the rest
 */
export function callGraphOf(slice, count, focus, isSought) {
  const all = slice.allRows.filter(({path}) => focus === undefined || path.includes(focus));
  const rows = all.filter(({sum}) => !sum.isEmpty);
  const sums = focus === undefined ? slice.functions : sumByFunction(all);
  const ranked = new Set([...(focus === undefined ? [] : [focus]), ...rankFunctions(rows, sums)]);
  const sought = [...ranked].filter(isSought).slice(0, MAX_SOUGHT);
  const ids = [...new Set([...[...ranked].slice(0, count), ...sought])];
  const called = new Set();
  const calls = callsBetween(rows, new Set(ids)).filter(({to, sum, indirect}) => {
    const isHeaviest = !called.has(to);
    called.add(to);
    const leastShare = indirect ? LEAST_INDIRECT_SHARE : LEAST_DIRECT_SHARE;
    return isHeaviest || sum.size >= leastShare * (sums.total.get(to)?.size ?? 0);
  });
  return {ids, calls, ...sums};
}
