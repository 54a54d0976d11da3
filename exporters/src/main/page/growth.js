// The sites that grow, and what holds live memory.

import {drawCurve, secondsOf} from './chart.js';
import {action, el, muted} from './dom.js';
import {explainNoSites} from './empty.js';
import {isChange} from './extent.js';
import {
  formatBytes,
  formatCount,
  formatEstimate,
  formatFrame,
  formatMargin,
  plural,
  withSign,
} from './format.js';
import {describeCut} from './cuts.js';
import {adviseOnHolders} from './live.js';
import {report} from './report.js';
import {chooseScope} from './scope-list.js';
import {clearSearchButton, currentSearch, explainNoMatch} from './search.js';
import {liveSeries} from './series.js';
import {remember, state} from './state.js';
import {Sum, doubtOf} from './sum.js';
import {namingFrame} from './symbols.js';

/** @import {Child} from './dom.js' */
/** @import {Estimate, Holder, Site} from './report.js' */
/** @import {Scope} from './scopes.js' */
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

const openStacks = () => state.open.split('.').filter(Boolean);

/** @param {Holder} holder */
function holderPath({path, softlyHeld, liveBytes, cut}) {
  return el(
    'div',
    {class: 'holder'},
    el(
      'span',
      {title: formatEstimate(liveBytes)},
      `${formatBytes(liveBytes.value)} ${softlyHeld ? 'softly ' : ''}held by`,
    ),
    path.flatMap((link, i) => [i > 0 && muted('→'), el('code', {}, link)]),
    cut && el('p', {class: 'cut'}, describeCut(cut)),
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
  const [formatLive, liveLabel] = isChange('live')
    ? [withSign(formatBytes), 'change in live']
    : [formatBytes, 'live'];
  const facts = [
    site.resourceKind ? `resource ${site.resourceKind}` : site.type,
    site.resourceKind && site.remark,
    growthBytes &&
      `${formatLive(site.liveBytes.value)} ${formatMargin(site.liveBytes)} ${liveLabel}`,
    site.regions.length > 0 && `in ${site.regions.join(' › ')}`,
  ];
  const figure = growthBytes ?? site.liveBytes;
  const noteOpen = (/** @type {{target: HTMLDetailsElement}} */ {target}) => {
    const others = openStacks().filter((id) => id !== String(site.id));
    remember({open: (target.open ? [...others, site.id] : others).join('.')});
  };
  return el(
    'article',
    {class: growthBytes ? 'finding growing' : 'finding'},
    el(
      'div',
      {},
      el(
        'strong',
        {class: 'figure'},
        (growthBytes ? withSign(formatBytes) : formatLive)(figure.value),
      ),
      muted(
        `${formatMargin(figure)} ${growthBytes ? `per ${report.verdict.unit.toLowerCase()}` : liveLabel}`,
      ),
      sparkline(site),
    ),
    el(
      'div',
      {},
      el('code', {class: 'site'}, frame ? formatFrame(frame) : site.type),
      site.beforeSampling && el('p', {class: 'muted'}, 'Allocated before sampling'),
      el('p', {class: 'muted'}, facts.filter(Boolean).join(' · ')),
      site.holders?.map(holderPath),
      stack.length > 0 &&
        el(
          'details',
          {open: openStacks().includes(String(site.id)), toggle: noteOpen},
          el('summary', {'data-key': `stack:${site.id}`}, 'Stack'),
          stack,
          site.truncated && el('code', {}, '(truncated)'),
        ),
    ),
  );
}

/** @param {Site} site */
function siteMatchesSearch(site) {
  const search = currentSearch();
  const links = site.holders?.flatMap(({path}) => path) ?? [];
  const names = [
    site.type,
    site.resourceKind ? `resource ${site.resourceKind}` : '',
    ...site.regions,
    ...links,
  ];
  return !search || names.some((name) => search.matches(name)) || search.hasStack(site);
}

/**
 * Draws what some sites have in common: a line, or a holder.
 * @param {Estimate | number} figure a bare number has no interval
 * @param {string} caption
 * @param {boolean} grows
 * @param {Child[]} content
 */
function sharedFinding(figure, caption, grows, ...content) {
  const [value, margin] =
    typeof figure === 'number' ? [figure, 'or so'] : [figure.value, formatMargin(figure)];
  return el(
    'article',
    {class: grows ? 'shared finding growing' : 'shared finding'},
    el(
      'div',
      {},
      el('strong', {class: 'figure'}, (grows ? '+' : '') + formatBytes(value)),
      muted(`${margin} ${caption}`),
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
  const {growingLines, suspects, suspectsMayBeGarbage, unit} = report.verdict;
  const groups = relevant(report.holderGroups).map((group) => {
    const parts = group.parts.filter(({siteId}) => sites.has(siteId));
    const sum = parts.reduce((all, {live}) => all.add(Sum.of(live, undefined, false)), new Sum());
    const siteIds = group.siteIds.filter((id) => sites.has(id));
    return {...group, siteIds, liveBytes: sum.estimate(doubtOf(undefined))};
  });
  /** @type {[string, Child[]][]} */
  const sections = [
    [
      'Growing lines, each with all its stacks and types in the whole profile',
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
      `Surviving bytes that rise in the whole profile${suspectsMayBeGarbage ? ', and may be garbage' : ''}`,
      relevant(suspects).map(({siteIds, promotedBytes}) =>
        sharedFinding(promotedBytes, 'survived', true, lineOf(siteIds)),
      ),
    ],
    [
      `Largest holders${isChange('live') ? ' in the later profile' : ''}`,
      groups.map((group) =>
        sharedFinding(
          group.liveBytes,
          'live',
          false,
          holderPath(group),
          el(
            'p',
            {class: 'muted'},
            `Allocated at ${plural(group.siteIds.length, 'site')}, most at`,
          ),
          lineOf(group.siteIds),
        ),
      ),
    ],
  ];
  return sections.map(([title, list]) => (list.length > 0 ? [el('h2', {}, title), ...list] : []));
}

/**
 * @param {Scope} scope
 * @param {boolean} hasLines whether lines are shown that grow over several sites
 * @returns {Child[]}
 */
function explainNoGrowth({kind, phrase}, hasLines) {
  const {verdict} = report;
  if (report.run.derived && report.run.fromNanos === 0) {
    return ['Growth is judged within one run, and this profile is of several runs or tests.'];
  }
  if (hasLines) {
    return ['No single site stands out. The lines above grow over all their sites.'];
  }
  if (verdict.growingSites.length + (verdict.growingLines?.length ?? 0) > 0) {
    return [`What grows is outside ${phrase}. `, action('See all growth', () => chooseScope(''))];
  }
  const reason = {
    INCONCLUSIVE: 'Too little is known to judge growth; the verdict says what to do.',
    GROWING: 'No single site stands out; the verdict says what grows.',
  }[verdict.kind];
  const where = kind === 'heap' ? '' : ` in ${phrase}`;
  return [explainNoSites() ?? reason ?? `No site${where} was found to grow.`];
}

/** @param {Slice} slice */
export function growthView({scope}) {
  const growth = new Map(report.verdict.growingSites.map(({id, growthBytes}) => [id, growthBytes]));
  // Nothing is added up here, so resources can be listed beside the heap.
  const inScope = report.sites.filter(
    (site) =>
      scope.kind === 'heap' ||
      (scope.kind === 'resource' ? scope.holds(site) : site.regions.includes(scope.name)),
  );
  const [lines, suspects, holders] = sharedFindings(inScope.filter(siteMatchesSearch));
  const sites = d3.index(inScope, ({id}) => id);
  const growing = [...growth.keys()].flatMap((id) => sites.get(id) ?? []);
  const held = d3.sort(
    inScope.filter((site) => site.holders && !growth.has(site.id)),
    ({liveBytes}) => -liveBytes.value,
  );
  /** @type {(all: Site[], what: string, ifNone: Child[]) => Child[]} */
  const findings = (all, what, ifNone) => {
    const list = all.filter(siteMatchesSearch);
    const note = (/** @type {Child[]} */ ...content) => el('p', {class: 'muted remark'}, content);
    if (list.length === 0) {
      return [note(...(all.length > 0 ? explainNoMatch(what) : ifNone))];
    }
    return [
      ...list.slice(0, MAX_FINDINGS).map((site) => finding(site, growth.get(site.id))),
      list.length > MAX_FINDINGS &&
        note(`${formatCount(list.length - MAX_FINDINGS)} more left out. Search to find them.`),
      list.length < all.length &&
        note(
          `The search hides ${formatCount(all.length - list.length)} more. `,
          clearSearchButton(),
        ),
    ];
  };
  const noHolders = report.sites.some((site) => site.holders)
    ? [`No other site in ${scope.phrase} has a known holder.`]
    : adviseOnHolders();
  const hasLines =
    lines.length > 0 || (state.search !== '' && sharedFindings(inScope)[0].length > 0);
  const noGrowth =
    hasLines && lines.length === 0
      ? explainNoMatch('growing line')
      : explainNoGrowth(scope, hasLines);
  return [
    ...lines,
    ...suspects,
    el('h2', {}, 'Growing sites'),
    ...findings(growing, 'growing site', noGrowth),
    ...holders,
    el('h2', {}, growing.length > 0 ? 'Holders of other live memory' : 'Holders of live memory'),
    ...findings(held, 'site with a holder', noHolders),
  ];
}
