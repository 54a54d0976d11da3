// Live bytes over time for a part of the profile, from the spans of its history.

import {report} from './report.js';
import {Sum, doubtOf} from './sum.js';

/** @import {Point, Site} from './report.js' */
/** @import {Slice} from './selection.js' */

/**
 * Returns the live bytes of some sites, at the points that have kept their sites.
 * @param {Site[]} sites
 * @param {string | undefined} resourceKind
 * @returns {Point[]}
 */
export function liveSeries(sites, resourceKind) {
  const {points, spans} = report.history;
  const ids = new Set(sites.map(({id}) => id));
  const live = sites.reduce((sum, site) => sum.add(Sum.ofSite(site, 'live', false)), new Sum());
  const sums = points.map(() => new Sum());
  for (const [siteId, first, last, samples, bytes, variance] of spans) {
    if (ids.has(siteId)) {
      const span = Sum.of([samples, bytes, 0, variance, 0, 0], undefined, false);
      for (let point = first; point <= last; point++) {
        sums[point].add(span);
      }
    }
  }
  let highWaterBytes = 0;
  return points.flatMap(({timeNanos, label, showsLiveness, tick, bySite}, index) => {
    if (!bySite || (tick && resourceKind === undefined)) {
      return [];
    }
    sums[index].sampling = live.sampling;
    const liveBytes = sums[index].estimate(doubtOf(resourceKind));
    highWaterBytes = Math.max(highWaterBytes, liveBytes.value);
    return [{timeNanos, label, showsLiveness, tick, liveBytes, highWaterBytes}];
  });
}

/** @param {Slice} slice */
export function timelineOf(slice) {
  return slice.scope.kind === 'heap'
    ? report.timeline
    : liveSeries(slice.sites, slice.resourceKind);
}
