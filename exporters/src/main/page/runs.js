// Each run of a measured task.

import {el, emptyNotice, muted, plainTable} from './dom.js';
import {formatCount, formatEstimate, formatNanos, plural} from './format.js';
import {report} from './report.js';

/** @import {Slice} from './selection.js' */

const MAX_RUNS = 500;

/** @param {Slice} slice */
export function runsView({scope: {runs, phrase}}) {
  if (runs.length === 0) {
    return [emptyNotice(`Only a measured task has runs, and this is ${phrase}.`)];
  }
  const rows = runs.map(({timeNanos, allocatedBytes, liveBytes}, index) => [
    formatCount(index + 1),
    formatNanos(timeNanos),
    formatEstimate(allocatedBytes),
    report.health.liveTracking ? formatEstimate(liveBytes) : 'unknown',
  ]);
  return [
    el('h2', {}, `${plural(runs.length, 'run')} of ${phrase}`),
    muted(
      'Kept is what a run had left when it ended. In the other views, Allocated adds up all runs, and Live is what is left of them now.',
    ),
    plainTable(['Run', 'Ended after', 'Allocated', 'Kept'], rows.slice(-MAX_RUNS)),
    rows.length > MAX_RUNS &&
      muted(`The first ${formatCount(rows.length - MAX_RUNS)} are left out.`),
  ];
}
