// What clearing a holder would free, and what it shares with others.

import {el} from './dom.js';
import {formatEstimate, plural} from './format.js';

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
  const byCut = d3.group(
    sites.flatMap(({holders = []}) => holders).filter(({cut}) => cut),
    ({cut}) => JSON.stringify(cut),
  );
  const ranked = d3.sort(
    [...byCut.values()].map((holders) => ({
      cut: /** @type {Cut} */ (holders[0].cut),
      bytes: d3.sum(holders, ({liveBytes}) => liveBytes.value),
    })),
    ({cut, bytes}) => -Math.min(bytes, cut.retainedBytes.value),
  );
  const items = ranked.slice(0, MAX_CUTS).map(({cut}) => el('li', {}, describeCut(cut)));
  return items.length === 0 ? [] : [el('h2', {}, 'What to cut'), el('ol', {class: 'cuts'}, items)];
}
