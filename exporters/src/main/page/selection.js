// The sites that the scope and the switches select, and their sums by function.

import {extent, isChange} from './extent.js';
import {formatBytes, formatCount, formatMargin, formatPercent, withSign} from './format.js';
import {TREND_LABELS} from './paint.js';
import {fromEachReport, report, story} from './report.js';
import {currentScope} from './scopes.js';
import {state} from './state.js';
import {Sum, addTo, doubtOf, sampledOnly} from './sum.js';
import {pathOf, symbols} from './symbols.js';

/** @import {Site} from './report.js' */

/** @typedef {{site: Site, path: number[], sum: Sum}} Row */
/** @typedef {'rose' | 'fell' | 'noise'} Trend */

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
  return {self: sampledOnly(self), total: sampledOnly(total)};
}

/**
 * An edit moves lines, so that one site seems to vanish and another to appear. Scales the rows'
 * sizes to add up to the change along each path of functions.
 * @param {Row[]} rows
 */
function cancelMovedLines(rows) {
  for (const [, alike] of d3.groups(rows, ({path}) => path.join())) {
    const change = sumOfRows(alike);
    const scale = Math.abs(change.value) < 0.5 ? 0 : Math.abs(change.value) / change.size;
    alike.forEach(({sum}) => (sum.size *= scale));
  }
}

export class Slice {
  /** @type {ReturnType<typeof sumByFunction> | undefined} */
  #functions;
  #totalIsMarked = false;

  /** @type {Set<string | undefined>} In a difference, the functions that the text marks. */
  markedFunctions = new Set();

  /**
   * @param {string} measure
   * @param {string} unit
   * @param {Row[]} [rows] in place of the scope's sites; they are amounts, and never changes
   */
  constructor(measure, unit, rows) {
    this.key = sliceKey();
    this.measure = measure;
    this.unit = unit;
    this.scope = currentScope();
    this.sites = report.sites.filter(this.scope.holds);
    this.resourceKind = this.scope.kind === 'resource' ? this.scope.name : undefined;
    this.doubt = doubtOf(this.resourceKind, unit === 'objects');
    this.isChange = !rows && isChange(measure);
    this.formatAmount = unit === 'objects' ? formatCount : formatBytes;
    this.format = this.isChange ? withSign(this.formatAmount) : this.formatAmount;
    const what = `${this.isChange ? `Change in ${measure}` : measure} ${unit}`;
    /** Says what the figures are. */
    this.caption = `${what[0].toUpperCase()}${what.slice(1)} of ${this.scope.phrase}`;
    /** With the sites that have no sample in this measure, which widen the margin of a sum. */
    this.allRows = rows ?? this.#rowsOfSites();
    this.rows = this.allRows.filter(({sum}) => !sum.isEmpty);
    if (this.isChange) {
      this.#mark();
      cancelMovedLines(this.rows);
    }
    this.total = sumOfRows(this.allRows);
  }

  /** @returns {Row[]} */
  #rowsOfSites() {
    return this.sites.map((site) => ({
      site,
      path: pathOf(site),
      sum: Sum.ofSite(site, this.measure, this.unit === 'objects'),
    }));
  }

  #mark() {
    const marks = story[this.measure === 'live' ? 'live' : 'allocated']?.find(
      ({kind}) => kind === this.resourceKind,
    );
    const sites = new Set(marks?.siteIds);
    this.#totalIsMarked = marks?.total ?? false;
    this.markedFunctions = new Set(marks?.functions);
    for (const {site, sum} of this.rows) {
      sum.marked = sites.has(site.id) || this.markedFunctions.has(site.function) ? sum.value : 0;
    }
  }

  /** Whether it has all sites of its kind, as the text does. */
  get isWhole() {
    return this.scope.kind === 'heap' || this.scope.kind === 'resource';
  }

  get functions() {
    return (this.#functions ??= sumByFunction(this.allRows));
  }

  /** @param {Sum} sum */
  share(sum) {
    return this.total.size > 0 ? sum.size / this.total.size : 0;
  }

  /** @param {Sum} sum */
  margin(sum) {
    return formatMargin(sum.estimate(this.doubt), this.formatAmount);
  }

  /**
   * Only the text's rule tests a change. Any other sum exceeds the noise if most of it does there.
   * @param {Sum | undefined} sum has a trend only in a difference
   * @param {boolean} [isMarked] if the text has this very sum
   * @returns {Trend | undefined}
   */
  trendOf(sum, isMarked) {
    if (!this.isChange || !sum) {
      return undefined;
    }
    const isAll = this.isWhole && Math.abs(sum.size - this.total.size) < 0.5;
    const exceeds = isMarked ?? (isAll ? this.#totalIsMarked : sum.marked / sum.value >= 0.5);
    return !exceeds || Math.abs(sum.value) < 0.5 ? 'noise' : sum.value > 0 ? 'rose' : 'fell';
  }

  /**
   * Returns a figure with its margin, and its share or its trend.
   * @param {Sum | undefined} sum
   */
  describe(sum) {
    if (!sum || sum.isEmpty) {
      return 'no sample';
    }
    const trend = this.trendOf(sum);
    const [before, after] = [sum.removed?.added ?? 0, sum.added].map(this.formatAmount);
    const sides = extent === 'comparison' ? `, from ${before} to ${after}` : '';
    const aside = trend ? TREND_LABELS[trend] + sides : formatPercent(this.share(sum));
    const noun = this.unit === 'objects' ? ' objects' : '';
    return `${this.format(sum.value)} ${this.margin(sum)}${noun} (${aside})`;
  }
}

const shownMeasure = () => (state.view === 'peak' ? 'peak' : state.measure);

const sliceKey = () =>
  JSON.stringify([state.scope, shownMeasure(), state.unit, state.library, state.own]);

/** @type {Slice | undefined} */
let latestSlice;
fromEachReport(() => (latestSlice = undefined));

export function currentSlice() {
  if (latestSlice?.key !== sliceKey()) {
    latestSlice = new Slice(shownMeasure(), state.view === 'peak' ? 'bytes' : state.unit);
  }
  return latestSlice;
}
