// The sites that the scope and the switches select, and their sums by function.

import {extent, isChange} from './extent.js';
import {formatBytes, formatCount, formatMargin, formatPercent, withSign} from './format.js';
import {judgeChange} from './noise.js';
import {TREND_LABELS} from './paint.js';
import {fromEachReport, report} from './report.js';
import {currentScope} from './scopes.js';
import {state} from './state.js';
import {Sum, addTo, doubtOf, sampledOnly} from './sum.js';
import {frameFunctions, pathOf, symbols} from './symbols.js';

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
  return {self: sampledOnly(self), total: sampledOnly(total)};
}

/**
 * An edit moves lines, so that one site seems to vanish and another to appear. Returns the change
 * along each path of functions, and scales the rows' sizes to add up to that.
 * @param {Row[]} rows
 */
function cancelMovedLines(rows) {
  return d3
    .groups(rows, ({path}) => path.join())
    .map(([, alike]) => {
      const change = sumOfRows(alike);
      const scale = Math.abs(change.value) < 0.5 ? 0 : Math.abs(change.value) / change.size;
      alike.forEach(({sum}) => (sum.size *= scale));
      return change;
    });
}

/**
 * Counts what the diff command tests: the total, each site, and each function that names one.
 * @param {Row[]} rows
 */
function countTests(rows) {
  const naming = rows.map(({site}) => {
    const stack = report.stacks[site.stack];
    const frame = stack.find((each) => report.frames[each].owner !== 'runtime') ?? stack[0];
    return frameFunctions[frame] ?? site.type;
  });
  return 1 + rows.length + new Set(naming).size;
}

export class Slice {
  /** @type {ReturnType<typeof sumByFunction> | undefined} */
  #functions;
  #tests = 1;

  /** @type {Sum[]} In a difference, the change along each path. */
  changes = [];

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
      this.rows.forEach(({site, sum}) => (sum.resolutionBytes = this.#resolutionBytes(site)));
      this.changes = cancelMovedLines(this.rows);
      this.#tests = countTests(this.rows);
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

  /** @param {Site} site */
  #resolutionBytes({regions, resourceKind, sums}) {
    const own = (resourceKind ? [] : regions)
      .flatMap((region) => report.health.regionIntervals.filter(({name}) => name === region))
      .at(-1);
    const thinnedBytes = this.measure === 'live' ? (sums.thinnedBytes ?? 0) : 0;
    return Math.max(own?.intervalBytes ?? this.doubt.intervalBytes, thinnedBytes);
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

  /** @param {Sum | undefined} sum has a trend only in a difference */
  trendOf(sum) {
    return this.isChange && sum ? judgeChange(sum, this.doubt, this.#tests) : undefined;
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
