// Live and allocated bytes over time, with the marks.

import {attachTooltip, el, emptyNotice, muted} from './dom.js';
import {BYTE_UNITS, formatBytes, formatEstimate, formatSeconds} from './format.js';
import {report} from './report.js';
import {timelineOf} from './series.js';

/** @import {Estimate, Point} from './report.js' */
/** @import {Slice} from './selection.js' */
/** @typedef {d3.Selection<SVGSVGElement, undefined, null, undefined>} Chart */
/** @typedef {d3.ScaleLinear<number, number>} Scale */

const CHART_MARGIN = {top: 22, right: 24, bottom: 24, left: 68};
const MAX_MARK_CHARS = 18;

/** @param {Point} point */
export const secondsOf = (point) => point.timeNanos / 1e9;

/**
 * Draws a figure over time as a line, inside the band of its interval.
 * @param {Chart} svg
 * @param {Point[]} points
 * @param {(point: Point) => Estimate} figure
 * @param {Scale} x
 * @param {Scale} y
 */
export function drawCurve(svg, points, figure, x, y) {
  /** @type {(end: keyof Estimate) => (point: Point) => number} */
  const heightOf = (end) => (point) => y(figure(point)[end]);
  const xOf = (/** @type {Point} */ point) => x(secondsOf(point));
  svg
    .append('path')
    .attr('class', 'band')
    .attr('d', d3.area(xOf, heightOf('low'), heightOf('high'))(points));
  svg
    .append('path')
    .attr('class', 'curve')
    .attr('d', d3.line(xOf, heightOf('value'))(points));
}

/**
 * Returns an empty chart with its axes. Ticks fall on round figures in binary units.
 * @param {string} label
 * @param {Scale} x
 * @param {number} maxBytes
 * @param {number} heightPixels
 */
function chartWithAxes(label, x, maxBytes, heightPixels) {
  const {top, bottom, left} = CHART_MARGIN;
  const power = Math.floor(Math.log2(Math.max(1, maxBytes)) / 10);
  const unit = 1024 ** power;
  const inUnits = d3.scaleLinear([0, Math.max(1, maxBytes) / unit], [0, 1]).nice(5);
  const y = d3.scaleLinear([0, inUnits.domain()[1] * unit], [heightPixels - bottom, top]);
  const svg = d3
    .create('svg')
    .attr('class', 'chart')
    .attr('height', heightPixels)
    .attr('role', 'img')
    .attr('aria-label', label);
  svg
    .append('g')
    .attr('transform', `translate(${left},0)`)
    .call(
      d3
        .axisLeft(y)
        .tickValues(inUnits.ticks(heightPixels / 55).map((tick) => tick * unit))
        .tickSize(left - x.range()[1])
        .tickPadding(8)
        .tickFormat((bytes) => `${Number(bytes) / unit} ${BYTE_UNITS[power]}`),
    );
  svg
    .append('g')
    .attr('transform', `translate(0,${heightPixels - bottom})`)
    .call(
      d3
        .axisBottom(x)
        .ticks(x.range()[1] / 130)
        .tickFormat((seconds) => formatSeconds(Number(seconds))),
    );
  return {svg, y};
}

/**
 * Draws a line at each mark, and its label where there is room.
 * @param {Chart} svg
 * @param {Point[]} points
 * @param {Scale} x
 * @param {Scale} y
 */
function drawMarks(svg, points, x, y) {
  let freeFrom = 0;
  for (const point of points.filter(({label}) => label !== undefined)) {
    const at = x(secondsOf(point));
    svg
      .append('line')
      .attr('class', 'mark')
      .attr('x1', at)
      .attr('x2', at)
      .attr('y1', y(0))
      .attr('y2', CHART_MARGIN.top - 5);
    const label = point.label ?? '';
    const text = label.length > MAX_MARK_CHARS ? `${label.slice(0, MAX_MARK_CHARS - 1)}…` : label;
    const halfWidth = 3.2 * text.length + 4;
    const centre = Math.min(at, x.range()[1] + CHART_MARGIN.right - halfWidth);
    if (centre - halfWidth >= freeFrom) {
      svg.append('text').attr('class', 'mark-label').attr('x', centre).attr('y', 11).text(text);
      freeFrom = centre + halfWidth;
    }
  }
}

/** @param {Point} point */
function eventOf({label, showsLiveness, tick}) {
  const event = label === undefined ? 'Collection' : `Mark: ${label}`;
  return tick ? 'No collection' : event + (showsLiveness ? '' : ' (not of the whole heap)');
}

/**
 * @param {Point[]} points
 * @param {Scale} x
 */
function liveChart(points, x) {
  const maxBytes =
    d3.max(points, (point) => Math.max(point.liveBytes.high, point.highWaterBytes)) ?? 0;
  const {svg, y} = chartWithAxes('Live bytes over time', x, maxBytes, 290);
  drawMarks(svg, points, x, y);
  svg
    .append('path')
    .attr('class', 'high-water')
    .attr('d', d3.line()(points.map((point) => [x(secondsOf(point)), y(point.highWaterBytes)])));
  drawCurve(svg, points, (point) => point.liveBytes, x, y);
  const xs = points.map((point) => x(secondsOf(point)));
  points.forEach((point, i) => {
    svg
      .append('circle')
      .attr('class', point.showsLiveness ? null : 'partial')
      .attr('cx', xs[i])
      .attr('cy', y(point.liveBytes.value))
      .attr('r', points.length > 80 ? 2 : 3.5);
    const from = i === 0 ? x.range()[0] : (xs[i - 1] + xs[i]) / 2;
    const to = i === xs.length - 1 ? x.range()[1] : (xs[i] + xs[i + 1]) / 2;
    const target = svg
      .append('rect')
      .attr('class', 'target')
      .attr('x', from)
      .attr('width', Math.max(0, to - from))
      .attr('height', y(0));
    attachTooltip(/** @type {Element} */ (target.node()), () => [
      `${eventOf(point)}, after ${formatSeconds(secondsOf(point))}`,
      `Live: ${formatEstimate(point.liveBytes)}`,
    ]);
  });
  return svg.node() ?? undefined;
}

/** @param {Scale} x */
function allocatedChart(x) {
  const figure = (/** @type {Point} */ point) => /** @type {Estimate} */ (point.allocatedBytes);
  const maxBytes = d3.max(report.timeline, (point) => figure(point).high) ?? 0;
  const {svg, y} = chartWithAxes('Bytes allocated so far', x, maxBytes, 170);
  drawCurve(svg, report.timeline, figure, x, y);
  return svg.node() ?? undefined;
}

/** @param {Scale} x */
function residentSection(x) {
  const sizes = report.history.points.flatMap(({timeNanos, resident}) =>
    resident?.totalBytes ? [{seconds: timeNanos / 1e9, bytes: resident.totalBytes}] : [],
  );
  if (sizes.length < 2) {
    return [];
  }
  const maxBytes = d3.max(sizes, ({bytes}) => bytes) ?? 0;
  const {svg, y} = chartWithAxes('Resident size of the process', x, maxBytes, 170);
  svg
    .append('path')
    .attr('class', 'curve')
    .attr('d', d3.line()(sizes.map(({seconds, bytes}) => [x(seconds), y(bytes)])));
  return [
    el('h2', {}, 'Resident size ', muted('of the whole process, in the heap and outside it')),
    svg.node() ?? undefined,
  ];
}

/** @param {Point[]} points */
function pointTable(points) {
  /** @type {(tag: string, cells: string[]) => HTMLElement} */
  const row = (tag, cells) =>
    el(
      'tr',
      {},
      cells.map((cell, i) => el(tag, {class: i === 0 && 'name'}, cell)),
    );
  const rows = points.map((point) =>
    row('td', [
      eventOf(point),
      formatSeconds(secondsOf(point)),
      formatEstimate(point.liveBytes),
      formatBytes(point.highWaterBytes),
    ]),
  );
  return el(
    'details',
    {},
    el('summary', {}, 'The points as a table'),
    el(
      'table',
      {},
      el('thead', {}, row('th', ['Event', 'After', 'Live', 'High-water'])),
      el('tbody', {}, rows),
    ),
  );
}

/**
 * @param {Slice} slice
 * @param {number} widthPixels
 */
export function timelineView(slice, widthPixels) {
  const points = timelineOf(slice);
  const {fromNanos, timeNanos} = report.run;
  const x = d3.scaleLinear(
    [fromNanos / 1e9, timeNanos / 1e9],
    [CHART_MARGIN.left, widthPixels - CHART_MARGIN.right],
  );
  if (points.length === 0) {
    return [
      emptyNotice(
        'The timeline has no point. It gains one at each collection and at each Statmem.mark.',
      ),
      ...residentSection(x),
    ];
  }
  const partial = points.some(({showsLiveness}) => !showsLiveness) && !slice.resourceKind;
  return [
    el('h2', {}, slice.resourceKind ? 'Live over time' : 'Live after each collection'),
    muted(
      'The band is the 95% interval, and the dashed curve the high-water mark.' +
        (partial ? ' Hollow points follow partial collections, and include old garbage.' : ''),
    ),
    liveChart(points, x),
    el(
      'h2',
      {},
      'Allocated so far ',
      slice.scope.kind !== 'heap' && muted('on the heap, by the whole program'),
    ),
    allocatedChart(x),
    ...residentSection(x),
    pointTable(points),
  ];
}
