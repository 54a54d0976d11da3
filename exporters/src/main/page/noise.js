// Tells a change from sampling noise by the rule of the diff command. Noise.java derives it.

import {Sum} from './sum.js';

/** @import {Doubt} from './sum.js' */
/** @typedef {'rose' | 'fell' | 'noise'} Trend */
/** @typedef {{count: number, missChance: number, exact: boolean}} Side */

const FALSE_ALARM_CHANCE = 0.05;
const LEAST_CHANCE_OF_A_MISS = 1e-15;
const SEARCH_STEPS = 60;

/** @type {(count: number, expected: number) => number} */
const devianceTerm = (count, expected) =>
  2 * ((count === 0 ? 0 : count * Math.log(count / expected)) - (count - expected));

/**
 * @param {Side} side
 * @param {number} trueCount
 */
function deviance({count, missChance}, trueCount) {
  const picked = count * (1 - missChance);
  return (
    devianceTerm(picked, trueCount * (1 - missChance)) +
    devianceTerm(Math.max(0, trueCount - picked), trueCount * missChance)
  );
}

/**
 * Returns whether no true count explains both sides.
 * @param {Side} lower
 * @param {Side} higher
 * @param {number} threshold
 */
function areApart(lower, higher, threshold) {
  let from = Math.max(lower.count, higher.count * (1 - higher.missChance));
  let to = higher.count;
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const thirds = [from + (to - from) / 3, to - (to - from) / 3];
    const [left, right] = thirds.map((count) => deviance(lower, count) + deviance(higher, count));
    if (Math.min(left, right) <= threshold) {
      return false;
    }
    [from, to] = left < right ? [from, thirds[1]] : [thirds[0], to];
  }
  return true;
}

/**
 * @param {Sum} change
 * @param {Doubt} doubt
 * @param {number} rows how many changes share the allowed chance of a false alarm
 * @returns {Trend}
 */
export function judgeChange(change, {biasAllowance, lost}, rows) {
  if (Math.abs(change.value) < 0.5) {
    return 'noise';
  }
  const removed = change.removed ?? new Sum();
  const objects = change.objects + removed.objects;
  const sizeBytes = Math.max(1, (change.bytes + removed.bytes) / objects);
  const perObject = Math.max(1, (change.added + removed.added) / objects);
  const [before, after] = [removed, change].map(({added, variance, meanIntervalBytes}) => {
    const intervalBytes = Math.round(added > 0 ? meanIntervalBytes : change.resolutionBytes);
    const expected = Math.exp(-Math.round(sizeBytes) / intervalBytes);
    const measured = added > 0 ? variance / (variance + perObject * added) : 0;
    return {
      count: added / perObject,
      missChance: Math.max(LEAST_CHANCE_OF_A_MISS, expected, measured),
      exact: intervalBytes === 0 && variance === 0,
    };
  });
  const exact = before.exact && after.exact;
  const [lower, higher] = change.value > 0 ? [before, after] : [after, before];
  lower.count += (exact ? 0 : biasAllowance * higher.count) + lost / perObject;
  const threshold = 2 * Math.log((2 * rows) / FALSE_ALARM_CHANCE);
  const exceeds = lower.count < higher.count && (exact || areApart(lower, higher, threshold));
  return !exceeds ? 'noise' : change.value > 0 ? 'rose' : 'fell';
}
