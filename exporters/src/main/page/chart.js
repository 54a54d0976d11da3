// Axes and curves of bytes over time.

import {BYTE_UNITS, formatSeconds} from './format.js';

/** @import {Estimate, Point} from './report.js' */
/** @typedef {d3.Selection<SVGSVGElement, undefined, null, undefined>} Chart */
/** @typedef {d3.ScaleLinear<number, number>} Scale */

export const CHART_MARGIN = {top: 22, right: 24, bottom: 24, left: 68};

/** @param {{timeNanos: number}} point */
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
export function chartWithAxes(label, x, maxBytes, heightPixels) {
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
