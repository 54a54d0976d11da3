// The tabs, the switches, the search box, the theme and the page's keys.

import {byId, inputById} from './dom.js';
import {entriesOf} from './entries.js';
import {fromEachReport, report, setup} from './report.js';
import {currentScope} from './scopes.js';
import {NO_ZOOM, state, update} from './state.js';

const SEARCH_DELAY_MILLIS = 120;
const CHOICE_KEYS = /** @type {const} */ (['view', 'measure', 'unit']);
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** @param {string} key */
const choiceButtons = (key) =>
  /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll(`button[data-${key}]`)]);

const isDark = () => (state.theme ? state.theme === 'dark' : systemIsDark.matches);

/** @type {number | undefined} Set while typed text has yet to reach the state. */
let searchTimer;

/** Kept so that a refresh doesn't undo what is being typed. */
let shownOwn = '';

export function connectControls() {
  for (const key of CHOICE_KEYS) {
    for (const choice of choiceButtons(key)) {
      // The summary is of the whole profile.
      const whole = choice.dataset.view === 'summary' ? {scope: setup.get('scope') ?? ''} : {};
      choice.onclick = () => update({...whole, [key]: choice.dataset[key]});
    }
  }
  const library = inputById('library');
  library.onchange = () =>
    update({library: library.checked ? 'on' : 'off', zoom: '', heldZoom: ''});
  const own = inputById('own');
  fromEachReport(() => (own.placeholder = report.ownCode.packages.join(', ') || 'com.example'));
  own.onchange = () => update({own: own.value.trim()});
  const search = inputById('search');
  search.oninput = () => {
    clearTimeout(searchTimer);
    searchTimer = setTimeout(() => {
      searchTimer = undefined;
      update({search: search.value}, {replace: true});
    }, SEARCH_DELAY_MILLIS);
  };
  byId('theme').onclick = () => update({theme: isDark() ? 'light' : 'dark'}, {replace: true});
  systemIsDark.onchange = showControls;
  byId('tabs').onkeydown = moveBetweenTabs;
  addEventListener('keydown', handlePageKey);
}

/** @param {KeyboardEvent} event */
function moveBetweenTabs({key}) {
  const step = {ArrowLeft: -1, ArrowRight: 1}[key];
  if (step) {
    const tabs = choiceButtons('view').filter(({hidden}) => !hidden);
    const index = tabs.findIndex((tab) => tab.dataset.view === state.view);
    const next = tabs[(index + step + tabs.length) % tabs.length];
    next.focus();
    next.click();
  }
}

/** @param {KeyboardEvent} event */
function handlePageKey(event) {
  const typing = event.target instanceof HTMLInputElement && event.target.type !== 'checkbox';
  if (typing || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (event.key === '/') {
    event.preventDefault();
    if (byId('switches').hidden) {
      update({view: 'flame'});
    }
    byId('search').focus();
  } else if (event.key === 'Escape') {
    update(byId('details').hidden ? {...NO_ZOOM, focus: '', selected: ''} : {selected: ''});
  }
}

/** Makes the controls agree with the state. */
export function showControls() {
  document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
  byId('theme').textContent = isDark() ? 'Light' : 'Dark';
  for (const key of CHOICE_KEYS) {
    for (const choice of choiceButtons(key)) {
      const chosen = choice.dataset[key] === state[key];
      choice.setAttribute(key === 'view' ? 'aria-selected' : 'aria-pressed', String(chosen));
      choice.tabIndex = key === 'view' && !chosen ? -1 : 0;
    }
  }
  byId('view').setAttribute('aria-labelledby', `${state.view}-tab`);
  byId('runs-tab').hidden = state.view !== 'runs' && currentScope().runs.length === 0;
  byId('entries-tab').hidden = state.view !== 'entries' && entriesOf(currentScope()).length === 0;
  byId('switches').hidden = ['summary', 'timeline', 'lifetimes', 'entries', 'runs'].includes(
    state.view,
  );
  // Growth, holders and the peak are always in live bytes.
  for (const group of byId('switches').querySelectorAll('.segments')) {
    group.toggleAttribute('hidden', ['growth', 'holders', 'peak'].includes(state.view));
  }
  inputById('library').checked = state.library === 'on';
  byId('own-label').hidden = state.library === 'on';
  if (shownOwn !== state.own) {
    inputById('own').value = shownOwn = state.own;
  }
  if (searchTimer === undefined) {
    inputById('search').value = state.search;
  }
}
