// The list of the profile's parts, which in a narrow window is a menu.

import {button, byId, el, fill, inputById, muted} from './dom.js';
import {isChange} from './extent.js';
import {formatBytes, formatCount, plural, withSign} from './format.js';
import {report} from './report.js';
import {OFF_HEAP_KINDS, allScopes, currentScope, isAsKept} from './scopes.js';
import {NO_ZOOM, state, update} from './state.js';

/** @import {Scope} from './scopes.js' */

const MAX_LISTED_SCOPES = 200;
const SCOPES_WITHOUT_FILTER = 15;
const SCOPE_HEADINGS = ['Regions', 'Tasks and tests', 'Outside the heap', 'Resources'];

/** @param {string} id */
export function chooseScope(id) {
  const hasRuns = allScopes.some((scope) => scope.id === id && scope.runs.length > 0);
  const stays = state.view === 'summary' ? id === '' : state.view !== 'runs' || hasRuns;
  update({...NO_ZOOM, scope: id, view: stays ? state.view : 'flame'});
}

/** @param {Scope} scope */
function headingOf({kind, name}) {
  const index = {heap: -1, region: 0, task: 1, resource: OFF_HEAP_KINDS.has(name) ? 2 : 3}[kind];
  return SCOPE_HEADINGS[index];
}

/** @param {Scope} scope */
function scopeFigures(scope) {
  /** @type {(measure: 'allocated' | 'live') => string} */
  const figure = (measure) =>
    (isChange(measure) ? withSign(formatBytes) : formatBytes)(scope.usage[`${measure}Bytes`].value);
  const live = ` · ${figure('live')} ${isAsKept(scope) ? 'kept' : 'live'}`;
  return figure('allocated') + (report.health.liveTracking ? live : '');
}

/** @param {Scope} scope */
function scopeAside({kind, name, runs, bytesPerEntry}) {
  if (kind === 'resource') {
    return OFF_HEAP_KINDS.get(name)?.aside;
  }
  if (kind === 'task') {
    return runs.length > 1 ? plural(runs.length, 'run') : '';
  }
  return bytesPerEntry && `${formatBytes(bytesPerEntry.value)} per entry`;
}

/** @param {Scope} scope */
function scopeButton(scope) {
  const isCurrent = scope === currentScope();
  const aside = scopeAside(scope);
  return button(
    `scope:${scope.id}`,
    [el('span', {}, scope.name), muted(scopeFigures(scope)), aside && muted(aside)],
    () => chooseScope(scope.id),
    {title: scope.name, 'aria-current': String(isCurrent), tabindex: isCurrent ? '0' : '-1'},
  );
}

/** @param {Scope} scope */
const scopeOption = (scope) =>
  el('option', {value: scope.id}, `${scope.name}: ${scopeFigures(scope)}`);

/** @param {KeyboardEvent} event the whole list is one stop for Tab */
function moveBetweenScopes(event) {
  const step = {ArrowUp: -1, ArrowDown: 1}[event.key];
  if (step) {
    event.preventDefault();
    const buttons = [...byId('scopes').querySelectorAll('button')];
    buttons[buttons.findIndex((each) => each === event.target) + step]?.focus();
  }
}

export function drawScopes() {
  const filter = inputById('scope-filter');
  filter.hidden = allScopes.length <= SCOPES_WITHOUT_FILTER;
  filter.oninput = drawScopes;
  const wanted = filter.hidden ? '' : filter.value.trim().toLowerCase();
  const current = currentScope();
  const matching = allScopes.slice(1).filter(({name}) => name.toLowerCase().includes(wanted));
  const groups = SCOPE_HEADINGS.map((heading) => {
    const members = matching.filter((scope) => headingOf(scope) === heading);
    const listed = members.slice(0, MAX_LISTED_SCOPES);
    const rest = members.length - listed.length;
    if (headingOf(current) === heading && !listed.includes(current)) {
      listed.push(current);
    }
    return {heading, listed, more: rest > 0 && `${formatCount(rest)} more: filter to find them`};
  }).filter(({listed}) => listed.length > 0);

  byId('scopes').onkeydown = moveBetweenScopes;
  fill(
    byId('scopes'),
    scopeButton(allScopes[0]),
    groups.flatMap(({heading, listed, more}) => [
      el('h2', {}, heading),
      ...listed.map(scopeButton),
      more && el('p', {class: 'muted'}, more),
    ]),
  );
  const menu = /** @type {HTMLSelectElement} */ (byId('scope-menu'));
  fill(
    menu,
    scopeOption(allScopes[0]),
    groups.map(({heading, listed, more}) =>
      el(
        'optgroup',
        {label: heading},
        listed.map(scopeOption),
        more && el('option', {disabled: ''}, more),
      ),
    ),
  );
  menu.value = current.id;
  menu.onchange = () => chooseScope(menu.value);
  byId('no-scope').hidden = wanted === '' || matching.length > 0;
}
