// The sites that the scope and the switches select, and their sums by function.

import {emptyNotice} from './dom.js';
import {formatBytes, formatCount, formatEstimate, formatMargin, formatPercent} from './format.js';
import {report} from './report.js';
import {currentScope} from './scopes.js';
import {state} from './state.js';
import {Sum, addTo, doubtOf} from './sum.js';
import {pathOf, symbols} from './symbols.js';

/** @import {Site} from './report.js' */

/** @typedef {{site: Site, path: number[], sum: Sum}} Row */

/** @param {Row[]} rows */
export const sumOfRows = (rows) => rows.reduce((sum, row) => sum.add(row.sum), new Sum());

/**
 * Returns each function's self and total. A recursive function counts once in a stack.
 * @param {Row[]} rows
 */
export function sumByFunction(rows) {
  /** @type {Map<number, Sum>} */
  const self = new Map();
  /** @type {Map<number, Sum>} */
  const total = new Map();
  const lastRow = new Int32Array(symbols.length).fill(-1);
  rows.forEach(({path, sum}, row) => {
    addTo(self, path[path.length - 2], sum);
    for (let i = 0; i < path.length - 1; i++) {
      if (lastRow[path[i]] !== row) {
        lastRow[path[i]] = row;
        addTo(total, path[i], sum);
      }
    }
  });
  return {self, total};
}

export class Slice {
  /** @type {ReturnType<typeof sumByFunction> | undefined} */
  #functions;

  constructor() {
    const {measure, unit} = state;
    this.scope = currentScope();
    this.sites = report.sites.filter(this.scope.holds);
    this.resourceKind = this.scope.kind === 'resource' ? this.scope.name : undefined;
    this.doubt = doubtOf(this.resourceKind, unit === 'objects');
    this.format = unit === 'objects' ? formatCount : formatBytes;
    /** @type {Row[]} */
    this.rows = [];
    for (const site of this.sites) {
      const sum = Sum.of(site.sums[measure], site.sums[`${measure}Removed`], unit === 'objects');
      if (sum.size > 0) {
        this.rows.push({site, path: pathOf(site), sum});
      }
    }
    this.total = sumOfRows(this.rows);
  }

  get functions() {
    return (this.#functions ??= sumByFunction(this.rows));
  }

  /** @param {Sum} sum */
  share(sum) {
    return this.total.size > 0 ? sum.size / this.total.size : 0;
  }

  /** @param {Sum} sum */
  margin(sum) {
    return sum.size > 0 ? formatMargin(sum.estimate(this.doubt), this.format) : '';
  }

  /**
   * Returns a figure with its margin and its share.
   * @param {Sum | undefined} sum
   */
  describe(sum) {
    if (!sum?.size) {
      return 'no sample';
    }
    const figure = formatEstimate(sum.estimate(this.doubt), this.format);
    return `${figure}${state.unit === 'objects' ? ' objects' : ''} (${formatPercent(this.share(sum))})`;
  }

  /** Returns what to show in the place of a view that has no rows. */
  explainEmpty() {
    if (state.measure === 'allocated') {
      return emptyNotice('No allocation was sampled here. A finer interval sees smaller amounts.');
    }
    return emptyNotice(
      report.health.liveTracking ? 'No sample is live here.' : 'Live tracking was off in this run.',
    );
  }
}

/** @type {{key: string, slice: Slice} | undefined} */
let latestSlice;

export function currentSlice() {
  const key = JSON.stringify([state.scope, state.measure, state.unit, state.library, state.own]);
  if (latestSlice?.key !== key) {
    latestSlice = {key, slice: new Slice()};
  }
  return latestSlice.slice;
}
