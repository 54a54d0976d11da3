// The sortable tables of functions and of types.

import {button, el, emptyNotice, muted} from './dom.js';
import {explainEmpty} from './empty.js';
import {extent} from './extent.js';
import {formatCount, formatPercent} from './format.js';
import {TREND_LABELS} from './paint.js';
import {currentSearch, explainNoMatch} from './search.js';
import {sumByFunction} from './selection.js';
import {state, update} from './state.js';
import {addTo, sampledOnly} from './sum.js';
import {functionIds, symbols, typeOf} from './symbols.js';

/** @import {Row, Slice} from './selection.js' */
/** @import {Sum} from './sum.js' */

/**
 * @typedef {object} Column
 * @property {string} key as in the URL fragment
 * @property {string} title
 * @property {(id: number) => number | string} order the rank of a row: least comes first
 * @property {(id: number) => HTMLElement} cell
 */

const PAGE_ROWS = 100;

/** How many rows the reader has asked to see. */
let shownRows = PAGE_ROWS;

/**
 * Returns a column with a figure, its margin, and its share or its trend.
 * @param {string} title
 * @param {Map<number, Sum>} sums
 * @param {Slice} slice
 * @param {(id: number) => boolean | undefined} isMarked by the text, for a change
 * @returns {Column}
 */
function figureColumn(title, sums, slice, isMarked = () => undefined) {
  return {
    key: title.toLowerCase(),
    title,
    order: (id) => -(sums.get(id)?.value ?? 0),
    cell: (id) => {
      const sum = sums.get(id);
      if (!sum) {
        return el('td', {}, muted('–'));
      }
      const [trend, share] = [slice.trendOf(sum, isMarked(id)), formatPercent(slice.share(sum))];
      return el(
        'td',
        {title: !slice.isChange && slice.describe(sum)},
        el(
          'div',
          {class: 'figures'},
          el('span', {}, slice.format(sum.value)),
          el('span', {class: 'margin'}, slice.margin(sum)),
          trend
            ? el(
                'span',
                {class: `trend ${trend}`},
                trend === 'noise' ? '≈ noise' : TREND_LABELS[trend],
              )
            : el('span', {class: 'share', style: `--share:${share}`}, share),
        ),
      );
    },
  };
}

/**
 * @param {string} title
 * @returns {Column}
 */
function nameColumn(title) {
  return {
    key: 'name',
    title,
    order: (id) => symbols[id].name,
    cell: (id) => {
      const {name, shortName, owner} = symbols[id];
      const label = el('span', {}, muted(name.slice(0, -shortName.length)), el('wbr'), shortName);
      const content =
        owner === 'type'
          ? label
          : button(`function:${id}`, label, () => update({selected: name}), {class: 'link'});
      return el('td', {class: 'name'}, el('div', {}, el('i', {class: `swatch ${owner}`}), content));
    },
  };
}

/**
 * @param {Column[]} columns the first is the name, and the second the default order
 * @param {number[]} allIds
 * @param {Slice} slice
 */
function sortableTable(columns, allIds, slice) {
  const named = columns.find(({key}) => key === state.sort.replace('-', ''));
  const sorted = named ?? columns[1];
  const reversed = named !== undefined && state.sort.startsWith('-');
  const ids = d3.sort(
    allIds.filter((id) => currentSearch()?.hasSymbol(id) ?? true),
    sorted.order,
  );
  if (ids.length === 0) {
    const what = columns[0].title.toLowerCase();
    return [emptyNotice(explainNoMatch(what, what === 'type' ? undefined : slice))];
  }
  if (reversed) {
    ids.reverse();
  }
  const headings = columns.map((column) => {
    const isName = column === columns[0];
    const sort = column === sorted && !reversed ? `-${column.key}` : column.key;
    const direction = isName === reversed ? 'descending' : 'ascending';
    return el(
      'th',
      {
        scope: 'col',
        class: isName && 'name',
        'aria-sort': column === sorted && direction,
      },
      button(`sort:${column.key}`, column.title, () => update({sort}, {replace: true}), {
        class: 'link',
      }),
    );
  });
  const rows = ids.slice(0, shownRows).map((id) =>
    el(
      'tr',
      {class: symbols[id].name === state.selected && 'selected'},
      columns.map(({cell}) => cell(id)),
    ),
  );
  const matched = `, for the ${currentSearch()?.isLine ? 'line that matches' : 'names that match'} the search`;
  const showMore = () => {
    shownRows += 5 * PAGE_ROWS;
    update({});
    // A click redraws only once it is over.
    setTimeout(() => {
      /** @type {HTMLElement | null} */
      const first = document.querySelector(`.sortable tbody tr:nth-child(${rows.length + 1})`);
      first?.setAttribute('tabindex', '-1');
      first?.focus();
    });
  };
  return [
    el(
      'div',
      {class: 'bar'},
      muted(`${slice.caption}${currentSearch() ? matched : ''}.`),
      slice.isChange && muted('Click a heading again to reverse its order.'),
    ),
    el(
      'table',
      {class: 'sortable'},
      el('thead', {}, el('tr', {}, headings)),
      el('tbody', {}, rows),
    ),
    ids.length > rows.length &&
      button('more', `Show more (${formatCount(ids.length - rows.length)} left out)`, showMore, {
        class: 'more',
      }),
  ];
}

/**
 * Lists the functions of a difference as the diff command groups, ranks and marks them.
 * @param {Slice} slice
 * @param {Row[]} rows
 */
function changedFunctions(slice, rows) {
  /** @type {Map<number, Sum>} */
  const sums = new Map();
  rows.forEach(({site, sum}) =>
    addTo(sums, functionIds.get(site.function ?? '') ?? typeOf(site), sum),
  );
  /** @type {(id: number) => boolean | undefined} */
  const isMarked = (id) =>
    slice.isWhole && rows === slice.allRows
      ? slice.markedFunctions.has(symbols[id].name)
      : undefined;
  const change = figureColumn('Change', sums, slice, isMarked);
  change.order = (id) => {
    const size = Math.abs(sums.get(id)?.value ?? 0);
    return slice.trendOf(sums.get(id), isMarked(id)) === 'noise' ? 1 / (1 + size) : -size;
  };
  return sortableTable([nameColumn('Function'), change], [...sampledOnly(sums).keys()], slice);
}

/** @param {Slice} slice */
export function functionsView(slice) {
  if (slice.rows.length === 0) {
    return [explainEmpty(slice)];
  }
  const search = currentSearch();
  // A line has only some of its function's bytes.
  const rows = search?.isLine
    ? slice.allRows.filter(({site}) => search.hasStack(site))
    : slice.allRows;
  if (slice.isChange) {
    return changedFunctions(slice, rows);
  }
  const {self, total} = rows === slice.allRows ? slice.functions : sumByFunction(rows);
  return sortableTable(
    [
      nameColumn('Function'),
      figureColumn('Self', self, slice),
      figureColumn('Total', total, slice),
    ],
    [...total.keys()],
    slice,
  );
}

/**
 * Returns the column that tells churn from survivors.
 * @param {Slice} slice
 * @returns {Column}
 */
function survivedColumn(slice) {
  const shares = d3.rollup(
    slice.sites,
    (sites) => {
      const survived = d3.sum(sites, (site) => site.survivedBytes.value);
      return survived / (survived + d3.sum(sites, (site) => site.shortLivedBytes.value));
    },
    (site) => site.type,
  );
  const shareOf = (/** @type {number} */ id) => {
    const share = shares.get(symbols[id].name) ?? NaN;
    return share >= 0 && share <= 1 ? share : -1;
  };
  return {
    key: 'survived',
    title: 'Survived a collection',
    order: (id) => -shareOf(id),
    cell: (id) => el('td', {}, shareOf(id) < 0 ? muted('–') : formatPercent(shareOf(id))),
  };
}

/** @param {Slice} slice */
export function typesView(slice) {
  if (slice.rows.length === 0) {
    return [explainEmpty(slice)];
  }
  /** @type {Map<number, Sum>} */
  const sums = new Map();
  slice.allRows.forEach(({path, sum}) => addTo(sums, path[path.length - 1], sum));
  const title = slice.isChange ? 'Change' : slice.measure === 'live' ? 'Live' : 'Allocated';
  const columns = [nameColumn('Type'), figureColumn(title, sums, slice)];
  // A share of two changes means nothing.
  const all = extent === 'comparison' ? columns : [...columns, survivedColumn(slice)];
  return sortableTable(all, [...sampledOnly(sums).keys()], slice);
}
