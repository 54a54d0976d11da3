// The sites that grow, and what holds live memory.

import {el, muted} from './dom.js';
import {formatBytes, formatCount, formatEstimate, formatFrame, formatMargin} from './format.js';
import {report} from './report.js';
import {liveSeries} from './series.js';
import {matchesSearch, state} from './state.js';
import {frameFunctions, namingFrame, symbols} from './symbols.js';
import {drawCurve, secondsOf} from './timeline.js';

/** @import {Estimate, Holder, Site} from './report.js' */
/** @import {Slice} from './selection.js' */

const MAX_FINDINGS = 30;
const SPARKLINE = {width: 160, height: 34};

/** @param {Site} site */
function sparkline(site) {
  const points = liveSeries([site], site.resourceKind).filter(({showsLiveness}) => showsLiveness);
  if (points.length < 2) {
    return undefined;
  }
  const x = d3.scaleLinear(
    [secondsOf(points[0]), secondsOf(points[points.length - 1])],
    [0, SPARKLINE.width],
  );
  const y = d3.scaleLinear(
    [0, d3.max(points, ({liveBytes}) => liveBytes.high) || 1],
    [SPARKLINE.height, 0],
  );
  const svg = d3
    .create('svg')
    .attr('width', SPARKLINE.width)
    .attr('height', SPARKLINE.height)
    .attr('role', 'img')
    .attr('aria-label', 'Live bytes over time');
  drawCurve(svg, points, ({liveBytes}) => liveBytes, x, y);
  return svg.node() ?? undefined;
}

/** @param {Holder} holder */
function holderPath({path, softlyHeld, liveBytes}) {
  return el(
    'div',
    {class: 'holder'},
    el(
      'span',
      {title: formatEstimate(liveBytes)},
      `${formatBytes(liveBytes.value)} ${softlyHeld ? 'softly ' : ''}held by`,
    ),
    path.flatMap((link, i) => [i > 0 && muted('→'), el('code', {}, link)]),
  );
}

/**
 * @param {Site} site
 * @param {Estimate | undefined} growthBytes
 */
function finding(site, growthBytes) {
  const frame = namingFrame(site);
  const stack = report.stacks[site.stack].map((index) =>
    el('code', {}, formatFrame(report.frames[index])),
  );
  const facts = [
    site.resourceKind ? `resource ${site.resourceKind}` : site.type,
    growthBytes && `${formatEstimate(site.liveBytes)} live`,
    site.regions.length > 0 && `in ${site.regions.join(' › ')}`,
  ];
  const figure = growthBytes ?? site.liveBytes;
  return el(
    'article',
    {class: growthBytes ? 'finding growing' : 'finding'},
    el(
      'div',
      {},
      el('strong', {class: 'figure'}, (growthBytes ? '+' : '') + formatBytes(figure.value)),
      muted(
        `${formatMargin(figure)} ${growthBytes ? `per ${report.verdict.unit.toLowerCase()}` : 'live'}`,
      ),
      sparkline(site),
    ),
    el(
      'div',
      {},
      el('code', {class: 'site'}, frame ? formatFrame(frame) : site.type),
      el('p', {class: 'muted'}, facts.filter(Boolean).join(' · ')),
      site.holders?.map(holderPath),
      stack.length > 0 &&
        el(
          'details',
          {},
          el('summary', {}, 'Stack'),
          stack,
          site.truncated && el('code', {}, '(truncated)'),
        ),
    ),
  );
}

/** @param {Site} site */
function siteMatchesSearch(site) {
  return (
    matchesSearch(site.type) ||
    report.stacks[site.stack].some((frame) => matchesSearch(symbols[frameFunctions[frame]].name)) ||
    site.holders?.some(({path}) => path.some(matchesSearch))
  );
}

/** @param {Slice} slice */
export function growthView(slice) {
  const growth = new Map(report.verdict.growingSites.map(({id, growthBytes}) => [id, growthBytes]));
  // Nothing is added up here, so Everything can list resources beside the heap.
  const sites = (slice.scope.kind === 'heap' ? report.sites : slice.sites)
    .filter((site) => growth.has(site.id) || site.holders)
    .filter((site) => !state.search || siteMatchesSearch(site));
  const growing = d3.sort(
    sites.filter(({id}) => growth.has(id)),
    ({id}) => -(growth.get(id)?.value ?? 0),
  );
  const held = d3.sort(
    sites.filter(({id}) => !growth.has(id)),
    ({liveBytes}) => -liveBytes.value,
  );
  const findings = (/** @type {Site[]} */ list) => [
    ...list.slice(0, MAX_FINDINGS).map((site) => finding(site, growth.get(site.id))),
    list.length > MAX_FINDINGS &&
      muted(`${formatCount(list.length - MAX_FINDINGS)} more left out. Search to find them.`),
  ];
  const noGrowth =
    report.verdict.kind === 'INCONCLUSIVE'
      ? 'Too little is known to judge growth; the verdict says what to do.'
      : 'No site here was found to grow.';
  const noHolders = report.sites.some(({holders}) => holders)
    ? 'No other site here has a known holder.'
    : 'This profile has no holders. Take it with snapshotWithHolders(), or give the agent holders=true.';
  return [
    el('h2', {}, 'Growing sites'),
    ...(growing.length > 0 ? findings(growing) : [el('p', {class: 'muted finding'}, noGrowth)]),
    el('h2', {}, growing.length > 0 ? 'Holders of other live memory' : 'Holders of live memory'),
    ...(held.length > 0 ? findings(held) : [el('p', {class: 'muted finding'}, noHolders)]),
  ];
}
