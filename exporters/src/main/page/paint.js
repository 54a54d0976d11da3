// The colours of boxes: by whose code it is, or in a difference by what happened to it.

import {legend} from './dom.js';
import {hashOf, symbols} from './symbols.js';

/** @import {Slice, Trend} from './selection.js' */

const OWNER_LABELS = {
  own: 'own code',
  library: 'library',
  runtime: 'runtime',
  holding: 'reference',
  type: 'allocated type',
};

/** A mark repeats what the colour says. */
const TREND_MARKS = {rose: '▲ ', fell: '▼ ', noise: '≈ '};
export const TREND_LABELS = {rose: '▲ rose', fell: '▼ fell', noise: '≈ within the noise'};

/**
 * @param {number} id of a symbol
 * @param {Trend | undefined} trend
 * @param {boolean} isMatch
 */
export function paintOf(id, trend, isMatch = false) {
  const {className, owner} = symbols[id];
  return {
    classes: (trend ?? owner) + (isMatch ? ' match' : ''),
    style: `--shade:${(hashOf(className) % 101) / 100};`,
    mark: trend ? TREND_MARKS[trend] : '',
  };
}

/**
 * @param {Slice} slice
 * @param {(keyof typeof OWNER_LABELS)[]} owners those that the view can show
 */
export const colourLegend = (slice, owners) =>
  legend(
    slice.isChange
      ? Object.entries(TREND_LABELS)
      : owners.map((owner) => [owner, OWNER_LABELS[owner]]),
  );
