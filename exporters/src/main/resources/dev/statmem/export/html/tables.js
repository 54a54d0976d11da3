// The sortable tables of functions and of types.

import {button, el, emptyNotice, muted} from './dom.js';
import {formatCount, formatPercent} from './format.js';
import {matchesSearch, state, update} from './state.js';
import {Sum, addTo} from './sum.js';
import {symbols} from './symbols.js';

/** @import {Slice} from './selection.js' */

/**
 * @typedef {object} Column
 * @property {string} key as in the URL fragment
 * @property {string} title
 * @property {number} span how many cells it has
 * @property {(id: number) => number | string} order the rank of a row: least comes first
 * @property {(id: number) => HTMLElement[]} cells
 */

const PAGE_ROWS = 100;
const NO_SUM = new Sum();

/** How many rows the reader has asked to see. */
let shownRows = PAGE_ROWS;

/**
 * Returns a column with a figure, its margin and its share.
 * @param {string} title
 * @param {Map<number, Sum>} sums
 * @param {Slice} slice
 * @returns {Column}
 */
function figureColumn(title, sums, slice) {
  return {
    key: title.toLowerCase(),
    title,
    span: 3,
    order: (id) => -Math.abs(sums.get(id)?.value ?? 0),
    cells: (id) => {
      const sum = sums.get(id) ?? NO_SUM;
      const share = formatPercent(slice.share(sum));
      return [
        el('td', {}, sum.size > 0 ? slice.format(sum.value) : muted('–')),
        el('td', {class: 'margin'}, slice.margin(sum)),
        el('td', {class: 'share', style: `--share:${share}`}, sum.size > 0 && share),
      ];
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
    span: 1,
    order: (id) => symbols[id].name,
    cells: (id) => {
      const {name, shortName, owner} = symbols[id];
      const label = el('span', {}, muted(name.slice(0, -shortName.length)), el('wbr'), shortName);
      const content =
        owner === 'type'
          ? label
          : button(`function:${id}`, label, () => update({selected: name}), {class: 'link'});
      return [
        el('td', {class: 'name'}, el('div', {}, el('i', {class: `swatch ${owner}`}), content)),
      ];
    },
  };
}

/**
 * @param {Column[]} columns the first is the name, and the second the default order
 * @param {number[]} allIds
 */
function sortableTable(columns, allIds) {
  const named = columns.find(({key}) => key === state.sort.replace('-', ''));
  const sorted = named ?? columns[1];
  const reversed = named !== undefined && state.sort.startsWith('-');
  const ids = d3.sort(
    allIds.filter((id) => !state.search || matchesSearch(symbols[id].name)),
    sorted.order,
  );
  if (ids.length === 0) {
    return [emptyNotice('No name matches the search.')];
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
        colspan: column.span,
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
      columns.flatMap(({cells}) => cells(id)),
    ),
  );
  const showMore = () => {
    shownRows += 5 * PAGE_ROWS;
    update({});
  };
  return [
    el(
      'div',
      {class: 'scroller'},
      el('table', {}, el('thead', {}, el('tr', {}, headings)), el('tbody', {}, rows)),
    ),
    ids.length > rows.length &&
      button('more', `Show more (${formatCount(ids.length - rows.length)} left out)`, showMore, {
        class: 'more',
      }),
  ];
}

/** @param {Slice} slice */
export function functionsView(slice) {
  if (slice.rows.length === 0) {
    return [slice.explainEmpty()];
  }
  const {self, total} = slice.functions;
  return sortableTable(
    [
      nameColumn('Function'),
      figureColumn('Self', self, slice),
      figureColumn('Total', total, slice),
    ],
    [...total.keys()],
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
    span: 1,
    order: (id) => -shareOf(id),
    cells: (id) => [el('td', {}, shareOf(id) < 0 ? muted('–') : formatPercent(shareOf(id)))],
  };
}

/** @param {Slice} slice */
export function typesView(slice) {
  if (slice.rows.length === 0) {
    return [slice.explainEmpty()];
  }
  /** @type {Map<number, Sum>} */
  const sums = new Map();
  slice.rows.forEach(({path, sum}) => addTo(sums, path[path.length - 1], sum));
  const title = state.measure === 'live' ? 'Live' : 'Allocated';
  return sortableTable(
    [nameColumn('Type'), figureColumn(title, sums, slice), survivedColumn(slice)],
    [...sums.keys()],
  );
}
