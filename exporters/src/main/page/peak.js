// What was live at the heap's highest point.

import {el, emptyNotice} from './dom.js';
import {explainEmpty} from './empty.js';
import {flameView} from './flame.js';
import {report} from './report.js';
import {functionsView} from './tables.js';

/** @import {Slice} from './selection.js' */

/**
 * @param {Slice} slice of the measure "peak"
 * @param {number} widthPixels
 */
export function peakView(slice, widthPixels) {
  const {peak} = report;
  if (slice.sites.length === 0) {
    return [explainEmpty(slice)];
  }
  if (!peak || peak.sight === 'NONE') {
    return [
      emptyNotice(
        'This profile has no peak. It takes a collection of the whole heap, and a comparison has none.',
      ),
    ];
  }
  const {scope, total} = slice;
  if (total.size === 0) {
    return [emptyNotice(`Nothing that was sampled in ${scope.phrase} was live at the peak.`)];
  }
  const size = `${slice.format(total.value)} ${slice.margin(total)}`;
  return [
    el('h2', {id: 'peak'}, `At the heap's peak, ${size} was live in ${scope.phrase}`),
    el('p', {class: 'muted'}, peak.text),
    ...flameView(slice, widthPixels),
    ...functionsView(slice),
  ];
}
