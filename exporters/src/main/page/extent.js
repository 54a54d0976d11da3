// What the profile covers: a whole run, a part of one, or the difference of two.

import {formatNanos} from './format.js';
import {fromEachReport, report, source} from './report.js';

/**
 * A span is the difference of two profiles of one run, and a comparison that of two runs. A task is
 * the result of one measurement, and tests are what the JUnit extension gathers.
 * @type {'run' | 'task' | 'span' | 'tests' | 'sum' | 'comparison'}
 */
export let extent;

fromEachReport(() => {
  const {run, sites, filter, measurements} = report;
  if (run.id.startsWith('difference-') || sites.some(({sums}) => sums.allocatedRemoved)) {
    extent = 'comparison';
  } else if (run.fromNanos > 0) {
    const isTask = filter && measurements.length === 1 && !sites.some(({sums}) => sums.liveRemoved);
    extent = isTask ? 'task' : 'span';
  } else {
    extent = run.id.startsWith('sum-') ? 'sum' : run.id.startsWith('junit-') ? 'tests' : 'run';
  }
});

/** @param {string} measure */
export const isChange = (measure) =>
  extent === 'comparison' || (extent === 'span' && measure === 'live');

/** Returns the time that the figures cover, to end a sentence. */
export function describeTime() {
  const {fromNanos, timeNanos} = report.run;
  const length = formatNanos(timeNanos - fromNanos);
  const part = `over ${length}, from ${formatNanos(fromNanos)} after the start`;
  return {
    run: `over ${length}`,
    task: part,
    span: part,
    tests: 'while their bodies ran',
    sum: 'summed over several runs',
    comparison: 'as the change from one run to another',
  }[extent];
}

/** Returns what the profile was narrowed to before the page was written, or nothing. */
export function describeFilter() {
  const {regions = [], bySite = false} = report.filter ?? {};
  const names = regions.map((name) => `region “${name}”`).join(' within ');
  if (!bySite) {
    return names;
  }
  // It is the one test of sites that the endpoint has.
  const isHeapOnly = source !== 'FILE';
  const sites = isHeapOnly ? 'the heap (virtual=0)' : 'the sites that a filter kept';
  return names ? `${sites} in ${names}` : sites;
}
