// The panel beside or under the view: one function's figures, callers, callees, types and lines.

import {button, byId, el, fill, muted} from './dom.js';
import {formatCount, formatPercent, formatPlace} from './format.js';
import {paintOf} from './paint.js';
import {report} from './report.js';
import {NO_ZOOM, state, update} from './state.js';
import {Sum, addTo, largestFirst, sampledOnly} from './sum.js';
import {frameFunctions, functionIds, symbols} from './symbols.js';

/** @import {Slice} from './selection.js' */

const MAX_DETAIL_ROWS = 12;
const VIEWS_WITH_DETAILS = ['flame', 'graph', 'functions', 'types', 'holders'];

/**
 * Sums what surrounds a function. Each neighbour counts once in a stack, however it recurses.
 * @param {Slice} slice
 * @param {number} id
 */
function surroundingsOf(slice, id) {
  /** @type {Map<number, Sum>[]} */
  const [callers, callees, types, lines] = [new Map(), new Map(), new Map(), new Map()];
  const [self, total] = [new Sum(), new Sum()];
  for (const {site, path, sum} of slice.allRows.filter((row) => row.path.includes(id))) {
    const innermost = path.length - 2;
    total.add(sum);
    if (path[innermost] === id) {
      self.add(sum);
      addTo(types, path[innermost + 1], sum);
    }
    new Set(path.filter((_, i) => path[i + 1] === id)).forEach((caller) =>
      addTo(callers, caller, sum),
    );
    new Set(path.filter((_, i) => path[i - 1] === id && i <= innermost)).forEach((callee) =>
      addTo(callees, callee, sum),
    );
    new Set(report.stacks[site.stack].filter((frame) => frameFunctions[frame] === id)).forEach(
      (frame) => addTo(lines, frame, sum),
    );
  }
  return {self, total, callers, callees, types, lines};
}

/** @param {Slice} slice */
export function drawDetails(slice) {
  const id = functionIds.get(state.selected);
  const panel = byId('details');
  panel.hidden = id === undefined || !VIEWS_WITH_DETAILS.includes(state.view);
  if (id === undefined || panel.hidden) {
    return;
  }
  const {name, shortName} = symbols[id];
  const {self, total, callers, callees, types, lines} = surroundingsOf(slice, id);

  /** @type {(title: string, sums: Map<number, Sum>, label: (key: number) => HTMLElement) => HTMLElement | false} */
  const list = (title, all, label) => {
    const sums = sampledOnly(all);
    const items = largestFirst(sums)
      .slice(0, MAX_DETAIL_ROWS)
      .map(([key, sum]) =>
        el(
          'li',
          {class: 'share', style: `--share:${formatPercent(sum.size / (total.size || 1))}`},
          label(key),
          el(
            'span',
            {title: slice.describe(sum)},
            paintOf(id, slice.trendOf(sum)).mark,
            slice.format(sum.value),
          ),
        ),
      );
    const rest =
      sums.size > items.length && muted(`${formatCount(sums.size - items.length)} more left out`);
    return (
      sums.size > 0 &&
      el('section', {'aria-label': title}, el('h3', {}, title), el('ul', {}, items), rest)
    );
  };
  /** @type {(role: string) => (other: number) => HTMLElement} */
  const link = (role) => (other) =>
    button(
      `${role}:${other}`,
      symbols[other].shortName,
      () => update({selected: symbols[other].name}),
      {
        class: 'link',
        title: symbols[other].name,
      },
    );

  fill(
    panel,
    el(
      'div',
      {class: 'bar title'},
      el('h2', {}, shortName),
      button('close-details', '×', () => update({selected: ''}), {
        'aria-label': 'Close the details',
      }),
    ),
    name !== shortName && el('p', {class: 'muted'}, name),
    el('p', {class: 'muted'}, slice.caption),
    el(
      'dl',
      {},
      el('dt', {}, 'Self'),
      el('dd', {}, slice.describe(self)),
      el('dt', {}, 'Total'),
      el('dd', {}, slice.describe(total)),
    ),
    total.size > 0 &&
      el(
        'div',
        {class: 'bar'},
        button('focus', 'Focus the call graph', () => update({view: 'graph', focus: name})),
        report.sites.some(({holders}) => holders) &&
          button('holders', 'See its holders', () =>
            update({...NO_ZOOM, view: 'holders', focus: name, selected: ''}),
          ),
      ),
    list('Callers', callers, link('caller')),
    list('Callees', callees, link('callee')),
    list('Allocates', types, (type) =>
      el('span', {title: symbols[type].name}, symbols[type].shortName),
    ),
    list('Lines', lines, (frame) => el('span', {}, formatPlace(report.frames[frame]))),
  );
}
