// Keeps what a redraw would lose: a click under way, and the focus.

import {byId} from './dom.js';
import {state} from './state.js';

/** The key of the control that opened the details. */
let openerKey = '';

/** @type {string | undefined} */
let drawnSelected;

/** @param {string} key */
function byKey(key) {
  /** @type {HTMLElement[]} */
  const keyed = Array.from(document.querySelectorAll('[data-key]'));
  return keyed.find(({dataset}) => dataset.key === key);
}

/** @param {string} key */
const focusByKey = (key) => (byKey(key) ?? byId('view')).focus({preventScroll: true});

/** The panel takes room from the view, which moves what was clicked. */
const showOpener = () => byKey(openerKey)?.scrollIntoView({block: 'nearest'});

/** @param {() => void} draw */
function drawInPlace(draw) {
  const panel = byId('details');
  const focused = document.activeElement;
  const focusKey = focused?.getAttribute('data-key') ?? '';
  const wasInPanel = panel.contains(focused);
  draw();
  if (!panel.hidden && drawnSelected !== undefined && drawnSelected !== state.selected) {
    openerKey = wasInPanel ? openerKey : focusKey;
    showOpener();
    panel.scrollTop = 0;
    panel.focus({preventScroll: true});
  } else if (wasInPanel && panel.hidden) {
    showOpener();
    focusByKey(openerKey);
  } else if (!focused?.isConnected) {
    focusByKey(focusKey);
  }
  drawnSelected = state.selected;
}

/**
 * Returns a function that draws, but not while the mouse button is down. A field reports its change
 * as the button goes down elsewhere, and a redraw then would take away what is being clicked.
 * @param {() => void} draw
 */
export function carefully(draw) {
  let isPressed = false;
  let isDue = false;
  const drawIfDue = () => {
    if (isDue && !isPressed) {
      isDue = false;
      drawInPlace(draw);
    }
  };
  const press = (/** @type {MouseEvent} */ {button, target}) => {
    // A menu keeps the release to itself.
    isPressed = button === 0 && !(target instanceof HTMLSelectElement);
  };
  const release = () => {
    isPressed = false;
    setTimeout(drawIfDue);
  };
  addEventListener('mousedown', press, true);
  for (const type of ['mouseup', 'dragend', 'contextmenu', 'keydown']) {
    addEventListener(type, release, true);
  }
  return () => {
    isDue = true;
    drawIfDue();
  };
}
