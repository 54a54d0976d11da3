// Adds up sites, with an interval. The page sums by function, which the profile does not.

import {report} from './report.js';

/** @import {Estimate, Tally} from './report.js' */

/**
 * What widens an interval beyond sampling noise. Any of the lost amount may belong in a sum.
 * @typedef {{biasAllowance: number, lost: number, intervalBytes: number}} Doubt
 */

const Z_95 = 1.959964;

/** With no sample, this many intervals of bytes could have been missed one time in twenty. */
const UNSEEN_INTERVALS = 2.995732;

/**
 * The gamma quantile of docs/estimates.md.
 * @param {number} mean
 * @param {number} variance
 * @param {number} z
 */
function gammaQuantile(mean, variance, z) {
  const spread = variance / (9 * mean * mean);
  return mean * Math.max(0, 1 - spread + z * Math.sqrt(spread)) ** 3;
}

/**
 * @param {string | undefined} kind of resource, or undefined for the heap
 * @param {boolean} objects
 * @returns {Doubt}
 */
export function doubtOf(kind, objects = false) {
  const lost = report.lost.find(({resourceKind}) => resourceKind === kind)?.allocated;
  const own = report.health.resourceIntervals.find(({name}) => name === kind);
  return {
    intervalBytes: own?.intervalBytes ?? report.resolutionBytes,
    biasAllowance: kind ? 0 : report.health.biasAllowance,
    lost: lost?.[objects ? 2 : 1] ?? 0,
  };
}

/** The bytes or the objects of some sites. */
export class Sum {
  /** The figure itself, which in a difference may be negative. */
  value = 0;
  /** The sites' figures without their signs, which is what widths and shares are drawn from. */
  size = 0;
  /** What was added plus what was removed: the amount that sampling noise comes from. */
  gross = 0;
  variance = 0;
  bytes = 0;
  intervalMoment = 0;

  /**
   * Returns the figure of one site.
   * @param {Tally | undefined} added
   * @param {Tally | undefined} removed
   * @param {boolean} objects
   */
  static of(added, removed, objects) {
    const sum = new Sum();
    const column = objects ? 2 : 1;
    for (const tally of [added, removed]) {
      if (tally) {
        sum.gross += tally[column];
        sum.variance += tally[column + 2];
        sum.bytes += tally[1];
        sum.intervalMoment += tally[5];
      }
    }
    sum.value = (added?.[column] ?? 0) - (removed?.[column] ?? 0);
    sum.size = Math.abs(sum.value);
    return sum;
  }

  /** @param {Sum} other */
  add(other) {
    this.value += other.value;
    this.size += other.size;
    this.gross += other.gross;
    this.variance += other.variance;
    this.bytes += other.bytes;
    this.intervalMoment += other.intervalMoment;
    return this;
  }

  /**
   * @param {Doubt} doubt
   * @returns {Estimate}
   */
  estimate({biasAllowance, lost, intervalBytes}) {
    const {value, gross, variance, bytes} = this;
    if (gross <= 0 || bytes <= 0) {
      return {value, low: value, high: gross > 0 ? value : UNSEEN_INTERVALS * intervalBytes + lost};
    }
    const missed = Math.max(variance / gross, (this.intervalMoment / bytes) * (gross / bytes));
    const bias = variance > 0 ? biasAllowance * gross : 0;
    const below = gross - gammaQuantile(gross, variance, -Z_95);
    const above = gammaQuantile(gross + missed, variance + missed * missed, Z_95) - gross;
    const low = value - Math.hypot(below, bias);
    return {
      value,
      low: value === gross ? Math.max(0, low) : low,
      high: value + Math.hypot(above, bias) + lost,
    };
  }
}

/**
 * Adds to the sum that a map holds for a key.
 * @template K
 * @param {Map<K, Sum>} sums
 * @param {K} key
 * @param {Sum} part
 */
export function addTo(sums, key, part) {
  const sum = sums.get(key);
  if (sum) {
    sum.add(part);
  } else {
    sums.set(key, new Sum().add(part));
  }
}

/**
 * @template K
 * @param {Map<K, Sum>} sums
 */
export const largestFirst = (sums) => [...sums].sort(([, a], [, b]) => b.size - a.size);
