// The top of the page: the run, the verdict, the totals and the profile's health.

import {button, byId, el, fill, muted} from './dom.js';
import {
  formatBytes,
  formatCount,
  formatEstimate,
  formatMargin,
  formatPercent,
  formatSeconds,
  plural,
} from './format.js';
import {report} from './report.js';
import {timelineOf} from './series.js';
import {update} from './state.js';

/** @import {Estimate} from './report.js' */
/** @import {Slice} from './selection.js' */

/** Draws what no choice changes. */
export function drawHeading() {
  const {run, health, verdict} = report;
  const time = new Date(run.startEpochMillis + run.timeNanos / 1e6);
  const interval =
    health.intervalBytes > 0
      ? `a sample every ${formatBytes(health.intervalBytes)}`
      : 'every allocation';
  byId('run').textContent = [
    `${formatSeconds(Math.round((run.timeNanos - run.fromNanos) / 1e7) / 100)} up to ${time.toLocaleString()}`,
    health.jvm,
    `${health.engine} engine`,
    interval,
  ].join(' · ');

  byId('verdict').dataset.kind = verdict.kind;
  fill(
    byId('verdict'),
    el('strong', {}, verdict.kind),
    verdict.text.slice(verdict.kind.length),
    verdict.growingSites.length + (verdict.growingLines?.length ?? 0) > 0 &&
      button('verdict', 'See what grows', () => update({view: 'growth', scope: ''}), {
        class: 'link',
      }),
  );
  drawHealth();
}

function drawHealth() {
  const {counters, losses, notes, biasAllowance} = report.health;
  const lost = losses.map(
    (key) =>
      `${key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)} ${formatCount(counters[key])}`,
  );
  const bias =
    biasAllowance > 0 ? `, which allows ${formatPercent(biasAllowance)} for the JVM's bias` : '';
  fill(
    byId('health'),
    el(
      'summary',
      {},
      lost.length > 0 ? el('span', {class: 'loss'}, `Losses: ${lost.join(', ')}`) : 'No losses',
      notes.length > 0 && ` · ${plural(notes.length, 'note')} on this profile`,
    ),
    el(
      'ul',
      {},
      notes.map((note) => el('li', {}, note)),
      el('li', {}, `The figure after ± reaches the farther end of the 95% interval${bias}.`),
    ),
  );
  byId('health').toggleAttribute(
    'open',
    notes.some((note) => /truncated/i.test(note)),
  );
}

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
 */
function totalCard(label, figure, note) {
  const content =
    typeof figure === 'string'
      ? [el('strong', {}, figure)]
      : [
          el('strong', {}, formatBytes(figure.value)),
          ' ',
          muted(formatMargin(figure)),
          errorBar(figure),
        ];
  return el('div', {}, el('dt', {}, label), el('dd', {}, content), el('dd', {class: 'note'}, note));
}

/** @param {Slice} slice */
function liveCard({scope: {kind, usage}}) {
  const {liveTracking, liveBackedByCollection} = report.health;
  if (!liveTracking) {
    return totalCard('Live', 'unknown', 'live tracking was off');
  }
  const label =
    kind === 'task' ? 'Kept after' : report.run.fromNanos > 0 ? 'Change in live' : 'Live';
  const backed = liveBackedByCollection || kind === 'task' || kind === 'resource';
  return totalCard(
    label,
    usage.liveBytes,
    (backed ? countNote(usage.liveObjects, kind) : 'with garbage not yet collected') +
      (usage.remark === undefined ? '' : `. ${usage.remark}`),
  );
}

/**
 * @param {Estimate} count
 * @param {string} scopeKind
 */
const countNote = (count, scopeKind) =>
  `${formatEstimate(count, formatCount)} ${scopeKind === 'resource' ? 'resources' : 'objects'}`;

/** @param {Slice} slice */
export function drawTotals(slice) {
  const {kind, usage, growthBytes} = slice.scope;
  const {counters, coverage} = report.health;
  const points = timelineOf(slice);
  const marks = points.filter(({label}) => label !== undefined).length;
  const highWaterBytes = points.at(-1)?.highWaterBytes;
  const peak = points.find(({liveBytes}) => Math.abs(liveBytes.value - (highWaterBytes ?? 0)) < 1);
  fill(
    byId('totals'),
    totalCard('Allocated', usage.allocatedBytes, countNote(usage.allocatedObjects, kind)),
    liveCard(slice),
    growthBytes &&
      totalCard('Growth', growthBytes, `live bytes per ${report.verdict.unit.toLowerCase()}`),
    highWaterBytes === undefined
      ? totalCard('High-water', 'unknown', 'no collection was seen')
      : totalCard(
          'High-water',
          peak?.liveBytes ?? formatBytes(highWaterBytes),
          'most live after a collection',
        ),
    totalCard(
      'Collections',
      formatCount(counters.collections ?? 0),
      `${plural(marks, 'mark')} on the timeline`,
    ),
    totalCard(
      'Coverage',
      coverage === undefined ? 'unknown' : formatPercent(coverage),
      'of what the JVM counted',
    ),
  );
}
