// What only a page from the running program can do: refresh, collect, find holders and save.

import {action, byId, el, inputById} from './dom.js';
import {formatSeconds} from './format.js';
import {readReport, report, source} from './report.js';
import {state, update} from './state.js';

const AUTO_REFRESH_SECONDS = 10;
const PATIENCE_SECONDS = 120;
const MAX_ERROR_CHARS = 400;

/** About the most that docs/performance.md measured. */
const SEARCH_SECONDS_PER_OBJECT = 0.5e-6;

const HOLDERS_ARE_OFF =
  "The holder search is off. Allow it with the agent's http-holders=true, or in Spring Boot with " +
  'statmem.holders=true.';

/** A live page that was saved to disk is a file like any other. */
const isLive = source !== 'FILE' && location.protocol.startsWith('http');
const findsHolders = source === 'LIVE_WITH_HOLDERS';

/** By this browser's clock, since the program's may differ. */
let receivedMillis = Date.now();
let isAsking = false;

/** The page's own address, wherever it is mounted, without what pauses the program. */
function calmAddress() {
  const address = new URL(location.href);
  address.searchParams.delete('gc');
  address.searchParams.delete('holders');
  return address;
}

/**
 * @param {string} text
 * @param {'busy' | 'done' | 'failed'} outcome
 */
function showStatus(text, outcome) {
  byId('live-status').textContent = text;
  byId('live').dataset.outcome = outcome;
  for (const control of byId('live').querySelectorAll('button')) {
    // Unlike disabled, it leaves the focus where it is.
    control.setAttribute('aria-disabled', String(outcome === 'busy'));
  }
}

/**
 * Returns the newer page, which is at the same address wherever the endpoint is mounted.
 * @param {URL} address
 */
async function fetchPage(address) {
  address.username = address.password = '';
  const seconds = PATIENCE_SECONDS + Number(address.searchParams.get('seconds'));
  let answer, text;
  try {
    answer = await fetch(address, {
      cache: 'no-store',
      // No other site may send this, so the endpoint lets us pause the program.
      headers: {'X-Requested-With': 'Statmem'},
      signal: AbortSignal.timeout(1000 * seconds),
    });
    text = await answer.text();
  } catch {
    throw new Error('The program did not answer.');
  }
  if (!answer.ok) {
    const wait = Number(answer.headers.get('Retry-After'));
    if (answer.status === 429 && wait > 0) {
      throw new Error(`The program needs a rest. Try again in ${formatSeconds(wait)}.`);
    }
    const isOurs = answer.headers.get('Content-Type')?.startsWith('text/plain');
    throw new Error(isOurs ? text.trim().slice(0, MAX_ERROR_CHARS) : 'The server refused it.');
  }
  const page = new DOMParser().parseFromString(text, 'text/html');
  if (!page.getElementById('report-data')) {
    throw new Error('The answer was not a profile. You may have to sign in again.');
  }
  return page;
}

/** @param {'gc' | 'holders'} [pause] */
async function refresh(pause) {
  if (isAsking) {
    return;
  }
  const address = calmAddress();
  if (pause) {
    address.searchParams.set(pause, '1');
  }
  if (pause === 'holders') {
    address.searchParams.delete('seconds');
  }
  const seconds = address.searchParams.get('seconds');
  const job = pause ? {gc: 'The collection', holders: 'The holder search'}[pause] : 'The refresh';
  showStatus(`${job} is under way${seconds ? `, and watches for ${seconds} s` : ''}.`, 'busy');
  isAsking = true;
  const startMillis = Date.now();
  try {
    const page = await fetchPage(address);
    const earlier = report.run;
    readReport(page);
    for (const id of ['report-data', 'report-story']) {
      byId(id).textContent = page.getElementById(id)?.textContent ?? '';
    }
    if (report.run.id === earlier.id && report.run.timeNanos === earlier.timeNanos) {
      throw new Error('This is a saved copy, and no program stands behind it.');
    }
    const restart = report.run.id === earlier.id ? '' : 'The program has started again. ';
    receivedMillis = Date.now();
    update(pause === 'holders' && state.view !== 'growth' ? {view: 'holders'} : {});
    const took = formatSeconds((receivedMillis - startMillis) / 1000);
    showStatus(restart + (pause ? `${job} and its answer took ${took}.` : ''), 'done');
  } catch (error) {
    inputById('auto-refresh').checked = false;
    const reason = /** @type {Error} */ (error).message;
    showStatus(`${job} failed, so these are the earlier figures. ${reason}`, 'failed');
  } finally {
    isAsking = false;
    showLive();
  }
}

function showLive() {
  const seconds = Math.max(0, Math.floor((Date.now() - receivedMillis) / 1000));
  byId('age').textContent = `Taken ${formatSeconds(seconds)} ago`;
  const pauseSeconds = Math.ceil(SEARCH_SECONDS_PER_OBJECT * report.totals.heap.liveObjects.value);
  const isWhole = !report.filter && report.run.fromNanos === 0;
  byId('holders-cost').textContent = findsHolders
    ? 'Pauses briefly on Linux, if there is room. Else for a collection, and about 0.5 s more per million live objects' +
      (isWhole && pauseSeconds > 1 ? `: ${formatSeconds(pauseSeconds)} here` : '')
    : 'Off, because it pauses the program';
  if (seconds >= AUTO_REFRESH_SECONDS && inputById('auto-refresh').checked && !document.hidden) {
    refresh();
  }
}

const findHolders = () =>
  findsHolders ? refresh('holders') : showStatus(HOLDERS_ARE_OFF, 'failed');

/** Returns how to get holders into a profile that has none. */
export function adviseOnHolders() {
  if (report.health.counters.holdersSearched) {
    return ['The holder search found none. The notes at the top say why.'];
  }
  const advice = !isLive
    ? ['Take it with snapshotWithHolders(), or give the agent holders=true.']
    : findsHolders
      ? [action('Pause the program and find them', findHolders)]
      : [HOLDERS_ARE_OFF];
  return ['This profile has no holders. ', ...advice];
}

function save() {
  const page = `<!doctype html>\n${document.documentElement.outerHTML}`;
  const href = URL.createObjectURL(new Blob([page], {type: 'text/html'}));
  el('a', {href, download: 'statmem.html'}).click();
  setTimeout(() => URL.revokeObjectURL(href), 1000 * PATIENCE_SECONDS);
}

export function connectLive() {
  // A saved copy has them as they were shown.
  byId('live').hidden = !isLive;
  if (!isLive) {
    return;
  }
  // A reload must not pause the program again, or be refused for it.
  const {pathname, search, hash} = calmAddress();
  if (/\b(gc|holders)=/.test(location.search)) {
    // Relative, since a whole address would lack the password that the page was opened with.
    history.replaceState(null, '', pathname + search + hash);
  }
  byId('unfiltered').hidden = !report.filter;
  byId('refresh').onclick = () => refresh();
  byId('collect').onclick = () => refresh('gc');
  byId('find-holders').onclick = findHolders;
  byId('save').onclick = save;
  showLive();
  setInterval(showLive, 1000);
}
