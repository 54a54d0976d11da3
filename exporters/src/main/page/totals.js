// The cards with the totals of the chosen part, under a line that says what they cover.

import {byId, el, fill, muted} from './dom.js';
import {describeFilter, describeTime, extent, isChange} from './extent.js';
import {formatBytes, formatCount, formatMargin, plural, withSign} from './format.js';
import {report} from './report.js';
import {isAsKept} from './scopes.js';
import {timelineOf} from './series.js';
import {state} from './state.js';

/** @import {Estimate, ResourceUsage} from './report.js' */
/** @import {Scope} from './scopes.js' */
/** @import {Slice} from './selection.js' */

/**
 * Draws a bar from 0 to the value, with a whisker over the interval.
 * @param {Estimate} estimate
 */
function errorBar({value, low, high}) {
  const x = d3.scaleLinear([Math.min(0, low), Math.max(0, high) * 1.1 || 1], [0, 100]);
  const svg = d3.create('svg').attr('class', 'error-bar').attr('role', 'img');
  svg.append('title').text(`95% interval: ${formatBytes(low)} to ${formatBytes(high)}`);
  svg
    .append('rect')
    .attr('y', 2)
    .attr('height', 5)
    .attr('x', `${x(Math.min(0, value))}%`)
    .attr('width', `${Math.abs(x(value) - x(0))}%`);
  for (const [x1, y1, x2, y2] of [
    [low, 4.5, high, 4.5],
    [low, 0, low, 9],
    [high, 0, high, 9],
  ]) {
    svg
      .append('line')
      .attr('x1', `${x(x1)}%`)
      .attr('y1', y1)
      .attr('x2', `${x(x2)}%`)
      .attr('y2', y2);
  }
  return svg.node() ?? undefined;
}

/**
 * @param {string} label
 * @param {Estimate | string} figure bytes, or text
 * @param {string} note
 * @param {boolean} isSigned
 */
function totalCard(label, figure, note, isSigned = false) {
  const content =
    typeof figure === 'string'
      ? [el('strong', {}, figure)]
      : [
          el('strong', {}, (isSigned ? withSign(formatBytes) : formatBytes)(figure.value)),
          ' ',
          muted(formatMargin(figure)),
          errorBar(figure),
        ];
  return el('div', {}, el('dt', {}, label), el('dd', {}, content), el('dd', {class: 'note'}, note));
}

/**
 * @param {Scope} scope
 * @param {'allocated' | 'live'} measure
 */
function usageCard(scope, measure) {
  const {kind, usage} = scope;
  const {liveTracking, liveBackedByCollection} = report.health;
  if (measure === 'live' && !liveTracking) {
    return totalCard('Live', 'unknown', 'live tracking was off');
  }
  const isSigned = isChange(measure);
  const plain = measure === 'allocated' ? 'Allocated' : isAsKept(scope) ? 'Kept after' : 'Live';
  const count = usage[`${measure}Objects`];
  const figure = (isSigned ? withSign(formatCount) : formatCount)(count.value);
  const hasGarbage = measure === 'live' && !liveBackedByCollection && kind !== 'resource';
  return totalCard(
    isSigned ? `Change in ${measure}` : plain,
    usage[`${measure}Bytes`],
    hasGarbage
      ? 'with garbage not yet collected'
      : `${figure} ${formatMargin(count, formatCount)} ${kind === 'resource' ? 'resources' : 'objects'}`,
    isSigned,
  );
}

/** @param {Scope} scope */
function perEntryCard({runs, entries, bytesPerEntry}) {
  if (!entries || !bytesPerEntry) {
    return undefined;
  }
  return entries === runs.length
    ? entries > 1 && totalCard('Allocated per run', bytesPerEntry, `the mean of ${entries} runs`)
    : totalCard(
        'Allocated per entry',
        bytesPerEntry,
        `over ${plural(entries, 'entry', 'entries')} or requests`,
      );
}

/** @param {Slice} slice */
function highWaterCard(slice) {
  const points = timelineOf(slice);
  const highWaterBytes = points.at(-1)?.highWaterBytes;
  if (highWaterBytes === undefined || slice.sites.length === 0) {
    return undefined;
  }
  const peak = points.find(({liveBytes}) => Math.abs(liveBytes.value - highWaterBytes) < 1);
  const note = slice.resourceKind ? 'most live on the timeline' : 'most live after a collection';
  return totalCard('High-water', peak?.liveBytes ?? formatBytes(highWaterBytes), note);
}

/** @param {Slice} slice */
function peakCard({scope}) {
  const {peak} = report;
  return peak && peak.sight !== 'NONE' && scope.kind === 'heap'
    ? totalCard('Peak', peak.liveBytes, 'most that a collection showed to be live')
    : undefined;
}

/** @param {ResourceUsage} usage */
function resourceCard({kind, liveBytes, remark = 'not part of the heap'}) {
  const isSigned = isChange('live');
  return totalCard(`${isSigned ? 'Change in live' : 'Live'} ${kind}`, liveBytes, remark, isSigned);
}

/** @param {Scope} scope */
function describeScope({id, kind, phrase, runs, usage}) {
  const filter = kind !== 'heap' && report.filter ? `, only for ${describeFilter()}` : '';
  const ofRuns = runs.length > 1 ? `all ${formatCount(runs.length)} runs together` : 'in one run';
  const time = runs.length > 0 ? ofRuns : describeTime();
  return [
    id !== state.scope && `This profile has no ${state.scope.replace(':', ' “')}”. `,
    el('strong', {}, phrase[0].toUpperCase() + phrase.slice(1)),
    `${kind === 'region' || kind === 'task' ? ' on the heap' : ''}${filter}, ${time}. `,
    usage.remark,
  ];
}

/** @param {Slice} slice */
export function drawTotals(slice) {
  const {scope} = slice;
  const pace = `live bytes per ${report.verdict.unit.toLowerCase()}`;
  fill(byId('covers'), describeScope(scope));
  fill(
    byId('totals'),
    usageCard(scope, 'allocated'),
    perEntryCard(scope),
    usageCard(scope, 'live'),
    slice.sites.length > 0 &&
      scope.growthBytes &&
      totalCard('Net growth', scope.growthBytes, pace, true),
    // The mark of a difference may date from before it.
    peakCard(slice) ?? (extent === 'run' && highWaterCard(slice)),
    scope.resources.map(resourceCard),
  );
}
