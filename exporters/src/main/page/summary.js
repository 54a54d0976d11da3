// The top of the page: the run, the verdict and the profile's health.

import {action, byId, el, fill} from './dom.js';
import {explainNoSites} from './empty.js';
import {describeFilter, describeTime, extent} from './extent.js';
import {formatBytes, formatCount, formatNanos, formatPercent, plural} from './format.js';
import {report, setup} from './report.js';
import {NO_ZOOM, update} from './state.js';
import {symbols} from './symbols.js';

/** @import {Child} from './dom.js' */
/** @import {Slice} from './selection.js' */

/** Draws what no choice changes. */
export function drawHeading() {
  const {run, health} = report;
  const time = new Date(run.startEpochMillis + run.timeNanos / 1e6);
  const [before, after] = ['before', 'after'].map(
    (side) => `${setup.get(side)} (${formatNanos(1e6 * Number(setup.get(`${side}Millis`)))})`,
  );
  const origin = {comparison: 'Two runs', sum: 'Several runs'}[String(extent)];
  byId('run').textContent = [
    setup.has('before') ? `From ${before} to ${after}` : (origin ?? time.toLocaleString()),
    health.jvm,
    `${health.engine} engine`,
    health.intervalBytes > 0
      ? `a sample every ${formatBytes(health.intervalBytes)}`
      : 'every allocation',
  ].join(' · ');
  drawHealth();
}

/**
 * @param {string} kind
 * @param {Child[]} sentence what follows the kind
 * @param {(string | false | null)[]} basis what it covers and rests on
 */
function showVerdict(kind, sentence, basis) {
  byId('verdict').dataset.kind = kind;
  fill(
    byId('verdict'),
    el('p', {}, el('strong', {}, kind), sentence),
    el('p', {class: 'muted'}, [...basis, setup.get('caveats')].filter(Boolean).join(' ')),
  );
}

/**
 * @param {Slice} slice
 * @param {'rose' | 'fell'} trend
 */
function largestChange(slice, trend) {
  const largest = d3.greatest(
    [...slice.functions.self].filter(([, sum]) => slice.trendOf(sum) === trend),
    ([, sum]) => Math.abs(sum.value),
  );
  return (
    largest && ` ${symbols[largest[0]].shortName} ${trend} most: ${slice.format(largest[1].value)}.`
  );
}

/** @param {Slice} slice of a comparison */
function showChange(slice) {
  const trends = d3.rollup(
    slice.changes,
    ({length}) => length,
    (change) => slice.trendOf(change),
  );
  const [rises, falls] = [trends.get('rose') ?? 0, trends.get('fell') ?? 0];
  const functions = [...slice.functions.total.values()];
  const changed = functions.filter((sum) => slice.trendOf(sum) !== 'noise').length;
  const isChanged = rises + falls + changed > 0 || slice.trendOf(slice.total) !== 'noise';
  const parts = `${formatCount(changed)} of ${plural(functions.length, 'function')}`;
  showVerdict(
    isChanged ? 'CHANGED' : 'UNCHANGED',
    [
      isChanged
        ? `: ${parts} changed beyond the noise. Of the stacks, ${formatCount(rises)} rose and ${formatCount(falls)} fell.`
        : ': no change exceeds the noise.',
      largestChange(slice, 'rose'),
      largestChange(slice, 'fell'),
    ],
    [
      `${slice.caption}: ${slice.describe(slice.total)}.`,
      'So many figures are compared that a change must pass its ± by a good deal to count.',
    ],
  );
}

/** @param {Slice} slice */
export function drawVerdict(slice) {
  const {kind, text, growingSites, growingLines = [], evidenceAgeNanos} = report.verdict;
  // Tests have no timeline to judge.
  byId('verdict').hidden = extent === 'tests';
  const emptiness = explainNoSites();
  if (emptiness) {
    showVerdict('NO SAMPLES', [`: ${emptiness}`], []);
  } else if (extent === 'comparison') {
    showChange(slice);
  } else {
    const seeGrowth = () => update({...NO_ZOOM, view: 'growth', scope: '', search: ''});
    const age = (evidenceAgeNanos ?? 0) < 1e8 ? 'just' : formatNanos(evidenceAgeNanos ?? 0);
    showVerdict(
      kind,
      [
        `${text.slice(kind.length)} `,
        growingSites.length + growingLines.length > 0 && action('See what grows', seeGrowth),
      ],
      [
        `The verdict covers ${report.filter ? `only ${describeFilter()}` : 'the whole program'}${extent === 'span' ? `, ${describeTime()}` : ''}.`,
        evidenceAgeNanos !== undefined &&
          `The last collection that showed what is live came ${age} before this profile.`,
      ],
    );
  }
}

function drawHealth() {
  const {counters, coverage, losses, notes, biasAllowance} = report.health;
  const lost = losses.map(
    (key) =>
      `${key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)} ${formatCount(counters[key])}`,
  );
  const bias =
    biasAllowance > 0 ? `, which allows ${formatPercent(biasAllowance)} for the JVM's bias` : '';
  const whole = {comparison: 'Both runs together', sum: 'All runs together'}[String(extent)];
  fill(
    byId('health-summary'),
    `${whole ?? 'The whole program, since its start'}: `,
    `${plural(counters.collections ?? 0, 'collection')} · `,
    coverage !== undefined &&
      report.run.fromNanos === 0 &&
      `coverage ${formatPercent(coverage)} · `,
    lost.length > 0 ? el('span', {class: 'loss'}, `losses: ${lost.join(', ')}`) : 'no losses',
    notes.length > 0 && ` · ${plural(notes.length, 'note')}`,
  );
  fill(
    byId('notes'),
    [
      ...notes,
      coverage !== undefined &&
        `The samples of the whole program in this time add up to ${formatPercent(coverage)} of the bytes that the JVM counted.`,
      `The figure after ± reaches the farther end of the 95% interval${bias}.`,
    ].map((note) => note && el('li', {}, note)),
  );
  if (counters.truncatedLogs) {
    byId('health').toggleAttribute('open', true);
  }
}
