// Figures and names as people read them, in the units of the text report.

/** @import {Estimate, Frame} from './report.js' */

export const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const WHOLE = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});

/** @param {number} bytes */
export function formatBytes(bytes) {
  let scaled = Math.abs(bytes);
  let unit = 0;
  for (; scaled >= 1023.5 && unit < BYTE_UNITS.length - 1; unit++) {
    scaled /= 1024;
  }
  const digits = unit === 0 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
  return `${bytes <= -0.5 ? '-' : ''}${scaled.toFixed(digits)} ${BYTE_UNITS[unit]}`;
}

/** @param {number} count */
export function formatCount(count) {
  if (Math.abs(count) < 999_999.5) {
    return WHOLE.format(Math.round(count) || 0);
  }
  let scaled = count / 1e6;
  let unit = 0;
  for (; Math.abs(scaled) >= 999.5 && unit < 2; unit++) {
    scaled /= 1000;
  }
  return `${scaled.toPrecision(3)} ${'MGT'[unit]}`;
}

/**
 * Returns a format that gives a rise its plus sign.
 * @param {(figure: number) => string} format
 */
export const withSign = (format) => (/** @type {number} */ change) =>
  (change >= 0.5 ? '+' : '') + format(change);

/** @param {number} share */
export const formatPercent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {number} seconds */
export function formatSeconds(seconds) {
  if (seconds < 60) {
    return `${Number(seconds.toFixed(3))} s`;
  }
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {number} nanos shown to a hundredth of a second */
export const formatNanos = (nanos) => formatSeconds(Math.round(nanos / 1e7) / 100);

/**
 * Returns the distance to the farther end of the interval, such as "± 3 MiB", or "exact".
 * @param {Estimate} estimate
 * @param {(figure: number) => string} format
 */
export function formatMargin({value, low, high}, format = formatBytes) {
  const margin = Math.max(high - value, value - low);
  const rounded = format === formatCount ? Number(Math.ceil(margin).toPrecision(3)) : margin;
  return margin < 0.005 ? 'exact' : `± ${format(rounded)}`;
}

/**
 * @param {Estimate} estimate
 * @param {(figure: number) => string} format
 */
export function formatEstimate(estimate, format = formatBytes) {
  return `${format(estimate.value)} ${formatMargin(estimate, format)}`;
}

/** @param {Frame} frame */
export function formatPlace({fileName, lineNumber}) {
  return fileName ? fileName + (lineNumber > 0 ? `:${lineNumber}` : '') : 'Unknown Source';
}

/** @param {Frame} frame */
export const formatFrame = (frame) =>
  `${frame.className}.${frame.methodName}(${formatPlace(frame)})`;

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export const plural = (count, one, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;
