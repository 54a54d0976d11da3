// What clearing a holder would free, and what it shares with others.

import {el} from './dom.js';
import {formatEstimate, plural} from './format.js';
import {report} from './report.js';

/** @import {Cut, Site} from './report.js' */

const MAX_CUTS = 10;

/** @param {Cut} cut */
export const describeCut = ({link, retainedBytes, sharedBytes, sharesMuch, sharedWith, loaders}) => [
  'Clearing ',
  el('code', {}, link),
  ' frees ',
  el('strong', {}, formatEstimate(retainedBytes)),
  loaders > 0 ? `, with ${plural(loaders, 'class loader')}` : '',
  sharesMuch ? `. Another ${formatEstimate(sharedBytes)} stays, shared with ` : '',
  ...(sharesMuch ? sharedWith : []).flatMap((path, i) => [
    i > 0 ? ' and ' : '',
    el('code', {}, path.replaceAll(' -> ', ' → ')),
  ]),
  sharesMuch && sharedWith.length === 0 ? 'many others.' : '.',
];

/**
 * Lists the cuts of some sites' holders, ranked as the text report ranks them.
 * @param {Site[]} sites
 */
export function cutList(sites) {
  const ids = new Set(sites.map(({id}) => id));
  const cuts = [...report.holderGroups, ...report.resourceHolderGroups]
    .filter(({siteIds}) => siteIds.some((id) => ids.has(id)))
    .flatMap(({cut}) => cut ?? []);
  const items = d3
    .groups(cuts, (cut) => JSON.stringify(cut))
    .slice(0, MAX_CUTS)
    .map(([, [cut]]) => el('li', {}, describeCut(cut)));
  return items.length === 0 ? [] : [el('h2', {}, 'What to cut'), el('ol', {class: 'cuts'}, items)];
}
