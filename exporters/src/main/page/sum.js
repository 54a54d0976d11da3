// Adds up sites, with an interval. The page sums by function, which the profile does not.

import {report} from './report.js';

/** @import {Estimate, Site, Tally} from './report.js' */

/**
 * What widens an interval beyond sampling noise. Any of the lost amount may belong in a sum.
 * @typedef {{biasAllowance: number, lost: number, intervalBytes: number, objects: boolean}} Doubt
 */

const Z_95 = 1.959964;

/** With no sample, this many intervals of bytes could have been missed one time in twenty. */
const UNSEEN_INTERVALS = 2.995732;

const SMALLEST_OBJECT_BYTES = 16;
const LOST_TYPE = '(lost samples)';

/**
 * The gamma quantile of docs/internals/estimates.md.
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
    objects,
  };
}

/** What some sites' other figures tell of the samples that a sum of them may have missed. */
class Sampling {
  // Of what they allocated. In a difference, the earlier figures are those that it subtracts.
  bytes = 0;
  intervalMoment = 0;
  earlierBytes = 0;
  earlierIntervalMoment = 0;

  // Of their typical object.
  allBytes = 0;
  allObjects = 0;

  /** The most that one sample came to stand for by thinning, which can hide behind no sample. */
  thinnedBytes = 0;
  /** Whether one of them is the row of lost samples, so that none lie outside the sum. */
  holdsLost = false;

  /**
   * @param {Site} site
   * @param {string} measure
   */
  static of({sums, type}, measure) {
    const {allocated, allocatedRemoved, liveRemoved} = sums;
    const sampling = new Sampling();
    sampling.bytes = allocated?.[1] ?? 0;
    sampling.intervalMoment = allocated?.[5] ?? 0;
    sampling.earlierBytes = allocatedRemoved?.[1] ?? 0;
    sampling.earlierIntervalMoment = allocatedRemoved?.[5] ?? 0;
    sampling.allBytes = sampling.bytes + sampling.earlierBytes + (liveRemoved?.[1] ?? 0);
    sampling.allObjects =
      (allocated?.[2] ?? 0) + (allocatedRemoved?.[2] ?? 0) + (liveRemoved?.[2] ?? 0);
    sampling.thinnedBytes = measure === 'allocated' ? 0 : (sums.thinnedBytes ?? 0);
    sampling.holdsLost = type === LOST_TYPE;
    return sampling;
  }

  /** @param {Sampling} other */
  add(other) {
    this.bytes += other.bytes;
    this.intervalMoment += other.intervalMoment;
    this.earlierBytes += other.earlierBytes;
    this.earlierIntervalMoment += other.earlierIntervalMoment;
    this.allBytes += other.allBytes;
    this.allObjects += other.allObjects;
    this.thinnedBytes = Math.max(this.thinnedBytes, other.thinnedBytes);
    this.holdsLost ||= other.holdsLost;
  }

  /**
   * Returns the bytes that a missed sample would have stood for.
   * @param {number} intervalBytes to assume if the sites allocated nothing
   */
  unitBytes(intervalBytes) {
    const own = Math.max(
      this.intervalMoment / this.bytes || 0,
      this.earlierIntervalMoment / this.earlierBytes || 0,
    );
    return Math.max(this.bytes + this.earlierBytes > 0 ? own : intervalBytes, this.thinnedBytes);
  }
}

/** The bytes or the objects of some sites. Its intervals are those of Usage.java. */
export class Sum {
  /** The figure itself, which in a difference may be negative. */
  value = 0;
  /** The parts' figures without their signs, which is what widths and shares are drawn from. */
  size = 0;

  // The samples that are added.
  added = 0;
  variance = 0;
  bytes = 0;
  objects = 0;
  intervalMoment = 0;

  /** @type {Sum | undefined} The samples that a difference subtracts. */
  removed = undefined;
  /** In a difference, the part of the figure that is in sites or functions beyond the noise. */
  marked = 0;
  /** @type {Sampling | undefined} Only a sum of whole sites has it, and no holder's does. */
  sampling = undefined;

  /**
   * Returns the figure of one site, which may be empty and still widen a sum.
   * @param {Site} site
   * @param {string} measure
   * @param {boolean} objects
   */
  static ofSite(site, measure, objects) {
    const sum = Sum.of(site.sums[measure], site.sums[`${measure}Removed`], objects);
    sum.sampling = Sampling.of(site, measure);
    return sum;
  }

  /**
   * Returns the figure of some samples.
   * @param {Tally | undefined} added
   * @param {Tally | undefined} removed
   * @param {boolean} objects
   */
  static of(added, removed, objects) {
    const sum = new Sum();
    if (added) {
      sum.added = added[objects ? 2 : 1];
      sum.variance = added[objects ? 4 : 3];
      sum.bytes = added[1];
      sum.objects = added[2];
      sum.intervalMoment = added[5];
    }
    sum.removed = removed && Sum.of(removed, undefined, objects);
    sum.value = sum.added - (sum.removed?.added ?? 0);
    sum.size = Math.abs(sum.value);
    return sum;
  }

  get isEmpty() {
    return this.added <= 0 && !this.removed;
  }

  get meanIntervalBytes() {
    return this.bytes > 0 ? this.intervalMoment / this.bytes : 0;
  }

  /** @param {Sum} other */
  add(other) {
    this.value += other.value;
    this.size += other.size;
    this.added += other.added;
    this.variance += other.variance;
    this.bytes += other.bytes;
    this.objects += other.objects;
    this.intervalMoment += other.intervalMoment;
    this.marked += other.marked;
    if (other.sampling) {
      (this.sampling ??= new Sampling()).add(other.sampling);
    }
    if (other.removed) {
      (this.removed ??= new Sum()).add(other.removed);
    }
    return this;
  }

  /**
   * Returns how far the truth may lie below and above what was added.
   * @param {number} unit what one sample that was missed would have stood for
   */
  #reach(unit) {
    const {added, variance} = this;
    if (added <= 0) {
      return {below: 0, above: UNSEEN_INTERVALS * unit};
    }
    const missed = Math.max(variance / added, unit);
    return {
      below: added - gammaQuantile(added, variance, -Z_95),
      above: gammaQuantile(added + missed, variance + missed * missed, Z_95) - added,
    };
  }

  /**
   * @param {Doubt} doubt
   * @returns {Estimate}
   */
  estimate({biasAllowance, lost, intervalBytes, objects}) {
    const {value, removed, sampling} = this;
    const less = removed ?? new Sum();
    const leastBytes = sampling?.unitBytes(intervalBytes) ?? (this.isEmpty ? intervalBytes : 0);
    const typicalBytes = sampling?.allBytes
      ? sampling.allBytes / sampling.allObjects
      : SMALLEST_OBJECT_BYTES;
    const [plus, minus] = [this, less].map((side) => {
      const sizeBytes = side.bytes > 0 ? side.bytes / side.objects : typicalBytes;
      return side.#reach(Math.max(side.meanIntervalBytes, leastBytes) / (objects ? sizeBytes : 1));
    });
    const bias =
      this.variance + less.variance > 0 ? biasAllowance * Math.max(this.added, less.added) : 0;
    const low = value - Math.hypot(plus.below, removed ? minus.above : 0, bias);
    return {
      value,
      low: removed ? low : Math.max(0, low),
      high: value + Math.hypot(plus.above, minus.below, bias) + (sampling?.holdsLost ? 0 : lost),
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

/**
 * Returns the sums that have a sample.
 * @template K
 * @param {Map<K, Sum>} sums
 */
export const sampledOnly = (sums) => new Map([...sums].filter(([, sum]) => !sum.isEmpty));
