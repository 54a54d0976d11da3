// Who holds the heap: paths from roots down to types, over the stacks that allocated them.

import {cutList} from './cuts.js';
import {action, el, emptyNotice} from './dom.js';
import {explainEmpty} from './empty.js';
import {isChange} from './extent.js';
import {zoomedBoxes} from './flame-layout.js';
import {flameGraph} from './flame.js';
import {explainLostFocus, focusButton, focusedFunction} from './focus.js';
import {adviseOnHolders} from './live.js';
import {colourLegend} from './paint.js';
import {report} from './report.js';
import {currentScope} from './scopes.js';
import {Slice} from './selection.js';
import {NO_ZOOM, state, update} from './state.js';
import {Sum} from './sum.js';
import {NO_PATH, linkOf, pathOf, symbols, typeOf} from './symbols.js';

/** @import {Site, Tally} from './report.js' */
/** @import {Row} from './selection.js' */

/**
 * Returns a row for each of a site's holders, and one for its live bytes that have none.
 * @param {Site} site
 * @returns {Row[]}
 */
function holderRows(site) {
  const {holders = [], sums} = site;
  const rows = holders.map(({path, softlyHeld, live}) => ({
    site,
    path: [...(softlyHeld ? ['(softly held)', ...path] : path).map(linkOf), typeOf(site)],
    sum: Sum.of(live, undefined, false),
  }));
  // In a difference the site's own figure is a change, of which holders are no part.
  if (sums.live && !isChange('live')) {
    const rest = /** @type {Tally} */ (
      sums.live.map((all, i) => Math.max(0, all - d3.sum(holders, ({live}) => live?.[i])))
    );
    if (rest[0] > 0) {
      rows.push({site, path: [NO_PATH, typeOf(site)], sum: Sum.of(rest, undefined, false)});
    }
  }
  return rows.filter(({sum}) => sum.size > 0);
}

/** @param {Row[]} rows of holders, for which the sites' stacks are put in */
const sliceOfStacks = (rows) =>
  new Slice(
    'live',
    'bytes',
    rows.map(({site, sum}) => ({site, path: pathOf(site), sum})),
  );

/** Returns the holders' paths, and the stacks under the one that is chosen. */
export function selectHolders() {
  const all = report.sites.filter(currentScope().holds).flatMap(holderRows);
  const stacks = sliceOfStacks(all);
  const focus = focusedFunction(stacks);
  const rows = all.filter((_, i) => focus === undefined || stacks.rows[i].path.includes(focus));
  const chosen = zoomedBoxes(rows, state.held).at(-1);
  const held = sliceOfStacks(chosen?.rows ?? []);
  if (chosen?.depth) {
    held.caption += `, under ${symbols[chosen.id].shortName}`;
  }
  return {paths: new Slice('live', 'bytes', rows), held, focus, isChosen: Boolean(chosen?.depth)};
}

/** @param {Slice} paths */
function explainNoPath({rows, resourceKind}) {
  const seeStacks = () => update({...NO_ZOOM, view: 'flame', measure: 'live'});
  return (
    rows.some(({path}) => path[0] === NO_PATH) &&
    el(
      'p',
      {class: 'muted remark'},
      resourceKind
        ? 'A resource has no path if no object owns it, or if it came after the search. Look for a missing close or release. '
        : 'Bytes have no path if they came after the search, or if that ended before it reached them. The notes at the top say more. ',
      action('See where they were allocated', seeStacks),
    )
  );
}

/**
 * @param {ReturnType<typeof selectHolders>} selection
 * @param {number} widthPixels
 */
export function holdersView({paths, held, focus, isChosen}, widthPixels) {
  if (report.sites.length > 0 && !report.sites.some(({holders}) => holders)) {
    return [emptyNotice(adviseOnHolders())];
  }
  const lost = explainLostFocus(paths, focus);
  if (lost) {
    return [lost];
  }
  if (paths.rows.length === 0) {
    return [
      isChange('live')
        ? emptyNotice(`No site in ${paths.scope.phrase} has a known holder.`)
        : explainEmpty(paths),
    ];
  }
  const when = isChange('live') ? ', in the later profile' : '';
  const pathGraph = flameGraph(
    {
      id: 'holders',
      label: 'Paths from roots down to types',
      zoomKey: 'held',
      reset: 'Back to all holders',
      hint: 'Each box holds those under it. Click one to see where its bytes were allocated.',
      extras: [focus !== undefined && focusButton(focus), colourLegend(paths, ['holding', 'type'])],
      rows: paths.rows,
      slice: paths,
    },
    widthPixels,
  );
  const heading = el('h2', {}, `${paths.caption}, by what holds them${when}`);
  if (!isChosen && focus === undefined) {
    const sites = report.sites.filter(currentScope().holds);
    return [heading, ...pathGraph, explainNoPath(paths), ...cutList(sites)];
  }
  const stackGraph = flameGraph(
    {
      id: 'held-stacks',
      label: 'Stacks that allocated them',
      zoomKey: 'heldZoom',
      reset: 'Reset zoom',
      hint: 'The function that allocated is on top, and its callers are under it.',
      extras: [colourLegend(held, ['own', 'library', 'runtime'])],
      rows: held.rows.map((row) => ({...row, path: row.path.slice(0, -1).reverse()})),
      slice: held,
    },
    widthPixels,
  );
  return [
    heading,
    ...pathGraph,
    el('h2', {id: 'held-heading'}, `Where these ${held.format(held.total.value)} were allocated`),
    ...stackGraph,
  ];
}
