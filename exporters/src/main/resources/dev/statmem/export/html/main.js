// Draws the page from the state, at the start and after every change.

import {connectControls, showControls} from './controls.js';
import {drawDetails} from './details.js';
import {byId, fill, hideTooltip} from './dom.js';
import {flameView} from './flame.js';
import {graphView} from './graph.js';
import {growthView} from './growth.js';
import {connectLive} from './live.js';
import {drawScopes} from './scopes.js';
import {currentSlice} from './selection.js';
import {state, watchState} from './state.js';
import {drawHeading, drawTotals} from './summary.js';
import {assignOwners} from './symbols.js';
import {functionsView, typesView} from './tables.js';
import {timelineView} from './timeline.js';

/** @import {Child} from './dom.js' */
/** @import {Slice} from './selection.js' */

/** @type {Record<string, (slice: Slice, widthPixels: number) => Child[]>} */
const VIEWS = {
  flame: flameView,
  graph: graphView,
  functions: functionsView,
  types: typesView,
  timeline: timelineView,
  growth: growthView,
};

const VIEW_PADDING_PIXELS = 28;
const RESIZE_DELAY_MILLIS = 150;

function drawPage() {
  const focused = document.activeElement;
  const focusKey =
    focused?.getAttribute('data-key') ?? (focused?.closest('#flame') ? 'flame' : undefined);
  hideTooltip();
  showControls();
  assignOwners();
  const slice = currentSlice();
  drawScopes();
  drawTotals(slice);
  drawDetails(slice);
  const view = byId('view');
  fill(view, VIEWS[state.view](slice, view.clientWidth - VIEW_PADDING_PIXELS));
  if (focusKey && !focused?.isConnected) {
    /** @type {HTMLElement[]} */
    const keyed = Array.from(document.querySelectorAll('[data-key]'));
    (keyed.find(({dataset}) => dataset.key === focusKey) ?? view).focus({preventScroll: true});
  }
}

/** @type {number | undefined} */
let resizeTimer;
let drawnWidthPixels = innerWidth;
addEventListener('resize', () => {
  if (innerWidth !== drawnWidthPixels) {
    drawnWidthPixels = innerWidth;
    clearTimeout(resizeTimer);
    resizeTimer = setTimeout(drawPage, RESIZE_DELAY_MILLIS);
  }
});

connectControls();
connectLive();
drawHeading();
watchState(drawPage);
performance.mark('statmem-drawn');
