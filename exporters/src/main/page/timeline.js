// Live and allocated bytes over time, with the marks, and the memory of the whole process.

import {CHART_MARGIN, chartWithAxes, drawCurve, secondsOf} from './chart.js';
import {attachTooltip, el, emptyNotice, legend, muted, plainTable} from './dom.js';
import {explainNoSites} from './empty.js';
import {extent} from './extent.js';
import {formatBytes, formatEstimate, formatSeconds} from './format.js';
import {report} from './report.js';
import {timelineOf} from './series.js';

/** @import {Chart, Scale} from './chart.js' */
/** @import {Estimate, Point} from './report.js' */
/** @import {Slice} from './selection.js' */

const MAX_MARK_CHARS = 18;

/** A limit that is more than this many times the figures would flatten them, and is only named. */
const MAX_LIMIT_RATIO = 4;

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
function processSection(x) {
  const {points} = report.history;
  /** @type {(bytesOf: (point: typeof points[0]) => number | undefined) => [number, number][]} */
  const seriesOf = (bytesOf) =>
    points.flatMap((point) => {
      const bytes = bytesOf(point);
      return bytes ? [[secondsOf(point), bytes]] : [];
    });
  const curves = [
    {
      style: 'resident',
      name: 'resident size',
      series: seriesOf(({resident}) => resident?.totalBytes),
    },
    {
      style: 'in-use',
      name: 'heap in use after a collection',
      series: seriesOf(({heap}) => heap?.usedBytes),
    },
  ].filter(({series}) => series.length > 0);
  if (curves.length === 0) {
    return [];
  }
  const maxBytes =
    d3.max(
      curves.flatMap(({series}) => series),
      ([, bytes]) => bytes,
    ) ?? 0;
  const limitBytes = points.findLast(({heap}) => heap)?.heap?.limitBytes ?? 0;
  const drawsLimit = limitBytes > 0 && limitBytes <= MAX_LIMIT_RATIO * maxBytes;
  const topBytes = Math.max(maxBytes, drawsLimit ? limitBytes : 0);
  const {svg, y} = chartWithAxes('Memory of the whole process over time', x, topBytes, 220);
  /** @type {(style: string, series: [number, number][]) => void} */
  const drawLine = (style, series) => {
    const path = d3.line()(series.map(([seconds, bytes]) => [x(seconds), y(bytes)]));
    svg.append('path').attr('class', `line ${style}`).attr('d', path);
  };
  /** @type {[string, string][]} */
  const entries = curves.map(({style, name, series}) => {
    drawLine(style, series);
    return [`line ${style}`, `${name}, last ${formatBytes(series[series.length - 1][1])}`];
  });
  if (drawsLimit) {
    drawLine(
      'limit',
      x.domain().map((seconds) => [seconds, limitBytes]),
    );
  }
  if (limitBytes > 0) {
    const place = drawsLimit ? '' : ', far above the chart';
    entries.push(['line limit', `the heap's limit, ${formatBytes(limitBytes)}${place}`]);
  }
  return [
    el('h2', {}, 'The whole process ', muted('as the system and the JVM count it')),
    legend(entries),
    svg.node() ?? undefined,
    ...processTable(),
  ];
}

function processTable() {
  if (!report.process) {
    return [];
  }
  const {residentBytes, limitBytes, parts} = report.process;
  const limit = limitBytes > 0 ? `, of the container's ${formatBytes(limitBytes)}` : '';
  const table = plainTable(
    ['Part', 'Resident', 'Trend'],
    parts.map(({name, bytes, detail, growing}) => [
      detail ? `${name} (${detail})` : name,
      formatBytes(bytes),
      growing ? 'grows' : '–',
    ]),
  );
  const caption = `The process has ${formatBytes(residentBytes)} resident${limit}`;
  return [el('div', {id: 'process'}, el('h2', {}, caption), table)];
}

/** @param {Point[]} points */
const pointTable = (points) =>
  el(
    'details',
    {},
    el('summary', {'data-key': 'points'}, 'The live bytes as a table'),
    plainTable(
      ['Event', 'After', 'Live', 'High-water'],
      points.map((point) => [
        eventOf(point),
        formatSeconds(secondsOf(point)),
        formatEstimate(point.liveBytes),
        formatBytes(point.highWaterBytes),
      ]),
    ),
  );

function explainNoPoints() {
  if (report.run.derived && report.run.fromNanos === 0) {
    return 'A timeline is of one run, and this profile was put together from several runs or tests.';
  }
  return report.timeline.length > 0
    ? 'Too many sites turned over for the timeline to keep its parts. See the whole heap.'
    : 'No collection or Statmem.mark came in this time, so the heap has no timeline.';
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
  if (points.length === 0 || explainNoSites()) {
    return [emptyNotice(explainNoSites() ?? explainNoPoints()), ...processSection(x)];
  }
  const partial = points.some(({showsLiveness}) => !showsLiveness) && !slice.resourceKind;
  const title = slice.resourceKind ? 'Live over time ' : 'Live after each collection ';
  return [
    el('h2', {}, title, muted(`in ${slice.scope.phrase}`)),
    muted(
      'The band is the 95% interval, and the dashed curve the high-water mark.' +
        (partial ? ' Hollow points follow partial collections, and include old garbage.' : '') +
        (extent === 'run' ? '' : ' These are amounts, not changes, and that mark may be older.'),
    ),
    liveChart(points, x),
    pointTable(points),
    ...processSection(x),
    ...(report.timeline.length > 0
      ? [
          el(
            'h2',
            {},
            'Allocated so far ',
            muted('on the heap, by the whole program since its start'),
          ),
          allocatedChart(x),
        ]
      : []),
  ];
}
