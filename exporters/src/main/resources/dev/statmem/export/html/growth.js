// The sites that grow, and what holds live memory.

import {el, muted} from './dom.js';
import {
  formatBytes,
  formatCount,
  formatEstimate,
  formatFrame,
  formatMargin,
  plural,
} from './format.js';
import {report} from './report.js';
import {liveSeries} from './series.js';
import {matchesSearch, state} from './state.js';
import {frameFunctions, namingFrame, symbols} from './symbols.js';
import {drawCurve, secondsOf} from './timeline.js';

/** @import {Child} from './dom.js' */
/** @import {Estimate, Holder, Site} from './report.js' */
/** @import {Slice} from './selection.js' */

const MAX_FINDINGS = 30;
const MAX_SHARED = 10;
const SPARKLINE = {width: 160, height: 34};

/** @param {Site} site */
function sparkline(site) {
  const points = liveSeries([site], site.resourceKind).filter(
    ({showsLiveness}) => showsLiveness || site.resourceKind,
  );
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
    site.resourceKind && site.remark,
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

/**
 * Draws what some sites have in common: a line, or a holder.
 * @param {Estimate} figure
 * @param {string} caption
 * @param {boolean} grows
 * @param {Child[]} content
 */
function sharedFinding(figure, caption, grows, ...content) {
  return el(
    'article',
    {class: grows ? 'shared finding growing' : 'shared finding'},
    el(
      'div',
      {},
      el('strong', {class: 'figure'}, (grows ? '+' : '') + formatBytes(figure.value)),
      muted(`${formatMargin(figure)} ${caption}`),
    ),
    el('div', {}, ...content),
  );
}

/**
 * Lists the findings that span sites, where one of those is shown.
 * @param {Site[]} shown
 */
function sharedFindings(shown) {
  const sites = new Map(shown.map((site) => [site.id, site]));
  /** @type {<T extends {siteIds: number[]}>(list?: T[]) => T[]} */
  const relevant = (list = []) =>
    list.filter(({siteIds}) => siteIds.some((id) => sites.has(id))).slice(0, MAX_SHARED);
  const lineOf = (/** @type {number[]} */ ids) => {
    const [site] = d3.sort(
      ids.flatMap((id) => sites.get(id) ?? []),
      ({liveBytes}) => -liveBytes.value,
    );
    const frame = namingFrame(site);
    return el('code', {class: 'site'}, frame ? formatFrame(frame) : site.type);
  };
  const {growingLines, suspects, unit} = report.verdict;
  /** @type {[string, Child[]][]} */
  const sections = [
    [
      'Growing lines, each with all its stacks and types',
      relevant(growingLines).map(({frame, siteIds, growthBytes}) =>
        sharedFinding(
          growthBytes,
          `per ${unit.toLowerCase()}`,
          true,
          el('code', {class: 'site'}, frame),
          el('p', {class: 'muted'}, plural(siteIds.length, 'site')),
        ),
      ),
    ],
    [
      'Promoted bytes that rise, and may be garbage',
      relevant(suspects).map(({siteIds, promotedBytes: value}) =>
        sharedFinding({value, low: value, high: value}, 'promoted', true, lineOf(siteIds)),
      ),
    ],
    [
      'Largest holders, over the whole profile',
      relevant(report.holderGroups).map((group) =>
        sharedFinding(
          group.liveBytes,
          'live',
          false,
          holderPath(group),
          el('p', {class: 'muted'}, `Allocated at ${plural(group.siteIds.length, 'site')}, most at`),
          lineOf(group.siteIds),
        ),
      ),
    ],
  ];
  return sections.map(([title, list]) => (list.length > 0 ? [el('h2', {}, title), ...list] : []));
}

/** @param {Slice} slice */
export function growthView(slice) {
  const growth = new Map(report.verdict.growingSites.map(({id, growthBytes}) => [id, growthBytes]));
  // Nothing is added up here, so Everything can list resources beside the heap.
  const shown = (slice.scope.kind === 'heap' ? report.sites : slice.sites).filter(
    (site) => !state.search || siteMatchesSearch(site),
  );
  const sites = shown.filter((site) => growth.has(site.id) || site.holders);
  const [lines, suspects, holders] = sharedFindings(shown);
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
    ...lines,
    ...suspects,
    el('h2', {}, 'Growing sites'),
    ...(growing.length > 0 ? findings(growing) : [el('p', {class: 'muted finding'}, noGrowth)]),
    ...holders,
    el('h2', {}, growing.length > 0 ? 'Holders of other live memory' : 'Holders of live memory'),
    ...(held.length > 0 ? findings(held) : [el('p', {class: 'muted finding'}, noHolders)]),
  ];
}
