// Draws the page from the state, at the start and after every change.

import {connectControls, showControls} from './controls.js';
import {drawDetails} from './details.js';
import {byId, fill, hideTooltip} from './dom.js';
import {entriesView} from './entries.js';
import {flameView} from './flame.js';
import {graphView} from './graph.js';
import {growthView} from './growth.js';
import {holdersView, selectHolders} from './holders.js';
import {lifetimesView} from './lifetimes.js';
import {connectLive} from './live.js';
import {peakView} from './peak.js';
import {carefully} from './redraw.js';
import {fromEachReport} from './report.js';
import {runsView} from './runs.js';
import {drawScopes} from './scope-list.js';
import {currentSlice} from './selection.js';
import {state, watchState} from './state.js';
import {drawHeading, drawVerdict, summaryView} from './summary.js';
import {assignOwners} from './symbols.js';
import {functionsView, typesView} from './tables.js';
import {timelineView} from './timeline.js';
import {drawTotals} from './totals.js';

/** @import {Child} from './dom.js' */
/** @import {Slice} from './selection.js' */

/** @type {Record<string, (slice: Slice, widthPixels: number) => Child[]>} */
const VIEWS = {
  summary: summaryView,
  flame: flameView,
  graph: graphView,
  functions: functionsView,
  types: typesView,
  timeline: timelineView,
  peak: peakView,
  lifetimes: lifetimesView,
  growth: growthView,
  entries: entriesView,
  runs: runsView,
};

const VIEW_PADDING_PIXELS = 28;
const RESIZE_DELAY_MILLIS = 150;

let drawnHeld = '';

function drawPage() {
  hideTooltip();
  showControls();
  assignOwners();
  const slice = currentSlice();
  const holders = state.view === 'holders' ? selectHolders() : undefined;
  drawScopes();
  drawVerdict();
  drawTotals(slice);
  drawDetails(holders?.held ?? slice);
  const view = byId('view');
  const widthPixels = view.clientWidth - VIEW_PADDING_PIXELS;
  fill(view, holders ? holdersView(holders, widthPixels) : VIEWS[state.view](slice, widthPixels));
  if (drawnHeld !== state.held) {
    drawnHeld = state.held;
    document.getElementById('held-heading')?.scrollIntoView({block: 'nearest'});
  }
}

const redraw = carefully(drawPage);

/** @type {number | undefined} */
let resizeTimer;
let drawnWidthPixels = innerWidth;
addEventListener('resize', () => {
  if (innerWidth !== drawnWidthPixels) {
    drawnWidthPixels = innerWidth;
    clearTimeout(resizeTimer);
    resizeTimer = setTimeout(redraw, RESIZE_DELAY_MILLIS);
  }
});

connectControls();
connectLive();
fromEachReport(drawHeading);
watchState(redraw);
performance.mark('statmem-drawn');
