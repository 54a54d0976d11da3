// What the reader has chosen. It lives in the URL fragment, so that a link opens the same view.

import {extent} from './extent.js';
import {report, setup, source} from './report.js';

/** Between two moments of one run, everything allocates more. Who serves a span asks for that. */
const opensLive = extent === 'span' && source === 'FILE' && report.health.liveTracking;

const DEFAULT_STATE = {
  view: 'summary',
  /** Empty for everything, or region:NAME or resource:KIND. A task is a region. */
  scope: setup.get('scope') ?? '',
  measure: setup.get('measure') ?? (opensLive ? 'live' : 'allocated'),
  unit: 'bytes',
  library: 'on',
  /** The packages of the reader's own code; empty to guess them. */
  own: '',
  search: '',
  /** The flame graph's path, as hashes of names joined by dots. */
  zoom: '',
  /** The same for the holder graph, and for the stacks under it. */
  held: '',
  heldZoom: '',
  /** The function in the details panel. */
  selected: '',
  /** The function whose stacks alone are in the call graph and the holder graph. */
  focus: '',
  top: '30',
  /** The call graph's scale and shift, joined by commas; empty to fit it. */
  at: '',
  /** The sites whose stacks are open, by their ids joined by dots. */
  open: '',
  /** A table's column, after a minus if the order is reversed. */
  sort: '',
  /** Empty to follow the system. */
  theme: '',
};

/** @typedef {typeof DEFAULT_STATE} State */

const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(DEFAULT_STATE));

/** @type {Partial<Record<keyof State, string[]>>} */
const STATE_CHOICES = {
  view: [
    'summary',
    'flame',
    'graph',
    'functions',
    'types',
    'timeline',
    'peak',
    'lifetimes',
    'holders',
    'growth',
    'entries',
    'runs',
  ],
  measure: ['allocated', 'live'],
  unit: ['bytes', 'objects'],
  library: ['on', 'off'],
  theme: ['light', 'dark'],
};

/** @type {State} Changed only in this file. */
export const state = {...DEFAULT_STATE};

export const NO_ZOOM = {zoom: '', held: '', heldZoom: '', at: ''};

let onStateChange = () => {};

/** @param {keyof State} key */
const isChanged = (key) => state[key] !== DEFAULT_STATE[key];

/** The view of a link that names none. The summary would ignore its other choices. */
const unnamedView = () =>
  STATE_KEYS.some((key) => key !== 'view' && key !== 'theme' && isChanged(key))
    ? 'flame'
    : DEFAULT_STATE.view;

/** @param {() => void} listener called now, and after every change */
export function watchState(listener) {
  onStateChange = listener;
  addEventListener('hashchange', () => {
    // The theme is no step in the history, so going back keeps it.
    const {theme} = state;
    readFragment();
    update({theme: theme || state.theme}, {replace: true});
  });
  readFragment();
  listener();
}

/**
 * @param {Partial<State>} changes
 * @param {{replace?: boolean}} options replace adds no step for the browser's back button
 */
export function update(changes, {replace = false} = {}) {
  remember(changes, replace);
  onStateChange();
}

/**
 * Notes a change that is on the screen already.
 * @param {Partial<State>} changes
 * @param {boolean} replace
 */
export function remember(changes, replace = true) {
  Object.assign(state, changes);
  const changed = STATE_KEYS.filter(
    (key) => isChanged(key) || (key === 'view' && state.view !== unnamedView()),
  );
  const fragment = `#${new URLSearchParams(changed.map((key) => [key, state[key]]))}`;
  try {
    if (fragment !== (location.hash || '#')) {
      history[replace ? 'replaceState' : 'pushState'](null, '', fragment);
    }
  } catch {
    // A sandboxed frame, such as a bug tracker's preview, has no history. The view still changes.
  }
}

function readFragment() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const key of STATE_KEYS) {
    const value = parameters.get(key);
    const valid = value !== null && (STATE_CHOICES[key]?.includes(value) ?? true);
    state[key] = valid ? value : DEFAULT_STATE[key];
  }
  if (!parameters.has('view')) {
    state.view = unnamedView();
  }
}
