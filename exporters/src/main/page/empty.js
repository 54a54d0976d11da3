// Says why a view has nothing to show.

import {action, emptyNotice} from './dom.js';
import {describeFilter} from './extent.js';
import {report} from './report.js';
import {chooseScope} from './scope-list.js';
import {update} from './state.js';

/** @import {Slice} from './selection.js' */

/** Returns why the whole profile has no site, or nothing if it has some. */
export function explainNoSites() {
  const {sites, filter} = report;
  if (sites.length > 0 || !filter) {
    return undefined;
  }
  return filter.bySite
    ? 'The filter that this profile was written with kept no site.'
    : `No sample was taken in ${describeFilter()}. Check the spelling, and that its code has run.`;
}

/** @param {Slice} slice has no width */
export function explainEmpty({scope, sites, rows, measure, isChange}) {
  const resources = scope.kind === 'heap' ? report.totals.resources : scope.resources;
  if (measure === 'live' && !report.health.liveTracking) {
    return emptyNotice('Live tracking was off in this run.');
  }
  if (sites.length === 0 && resources.length > 0) {
    return emptyNotice(
      `In ${scope.phrase}, only resources were sampled. `,
      resources.map(({kind}) => action(`See ${kind}`, () => chooseScope(`resource:${kind}`))),
    );
  }
  if (sites.length === 0) {
    const advice =
      scope.usage.allocatedBytes.high > 0 ? ' A finer interval sees smaller amounts.' : '';
    return emptyNotice(
      explainNoSites() ?? `No allocation was sampled in ${scope.phrase}.${advice}`,
    );
  }
  if (isChange || rows.length > 0) {
    return emptyNotice(`Nothing that was sampled in ${scope.phrase} has changed.`);
  }
  const other = measure === 'live' ? 'allocated' : 'live';
  return emptyNotice(
    measure === 'live'
      ? `Nothing that was sampled in ${scope.phrase} is still live. `
      : `No allocation was sampled in ${scope.phrase} in this time. `,
    action(`See ${other} bytes`, () => update({view: 'flame', measure: other})),
  );
}
