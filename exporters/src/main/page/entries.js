// The heaviest entries of a region, or of all.

import {el, emptyNotice, muted} from './dom.js';
import {formatBytes, formatFrame, formatMargin, formatNanos} from './format.js';
import {report} from './report.js';
import {namingFrame} from './symbols.js';

/** @import {HeavyEntry, Site} from './report.js' */
/** @import {Scope} from './scopes.js' */
/** @import {Slice} from './selection.js' */

const MAX_ENTRIES = 10;
const MAX_ENTRY_LINES = 5;

/** @param {Scope} scope */
export const entriesOf = ({kind, name}) =>
  d3
    .sort(
      report.heaviestEntries.filter(
        ({region}) => kind === 'heap' || (kind !== 'resource' && region === name),
      ),
      ({allocatedBytes}) => -allocatedBytes.value,
    )
    .slice(0, MAX_ENTRIES);

/**
 * @param {HeavyEntry} entry
 * @param {Map<number, Site>} sites
 */
function entryCard(entry, sites) {
  const lines = d3.rollups(
    entry.sites.filter(({id}) => sites.has(id)),
    (parts) => d3.sum(parts, ({allocated}) => allocated?.[1]),
    ({id}) => {
      const site = /** @type {Site} */ (sites.get(id));
      const frame = namingFrame(site);
      return frame ? formatFrame(frame) : site.type;
    },
  );
  const began = new Date(entry.startEpochMicros / 1000).toLocaleString();
  return el(
    'article',
    {class: 'finding'},
    el(
      'div',
      {},
      el('strong', {class: 'figure'}, formatBytes(entry.allocatedBytes.value)),
      muted(`${formatMargin(entry.allocatedBytes)} allocated`),
    ),
    el(
      'div',
      {},
      el('code', {class: 'site'}, [entry.region, entry.label].filter(Boolean).join(' · ')),
      el('p', {class: 'muted'}, `Began ${began}, and took ${formatNanos(entry.durationNanos)}`),
      d3
        .sort(lines, ([, bytes]) => -bytes)
        .slice(0, MAX_ENTRY_LINES)
        .map(([line, bytes]) => el('p', {}, `${formatBytes(bytes)} at `, el('code', {}, line))),
    ),
  );
}

/** @param {Slice} slice */
export function entriesView({scope}) {
  const entries = entriesOf(scope);
  if (entries.length === 0) {
    return [emptyNotice(`No entry into a region is known for ${scope.phrase}.`)];
  }
  const sites = d3.index(report.sites, ({id}) => id);
  return [
    el('h2', {}, `The entries that allocated most in ${scope.phrase}`),
    muted('An entry whose margin is as large as its bytes may only have had luck with samples.'),
    ...entries.map((entry) => entryCard(entry, sites)),
  ];
}
