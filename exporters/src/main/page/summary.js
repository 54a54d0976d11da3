// The first screen: the run, the text report's answer and tables, and the profile's health.

import {action, button, byId, el, fill} from './dom.js';
import {explainEmpty, explainNoSites} from './empty.js';
import {describeFilter, describeTime, extent} from './extent.js';
import {formatBytes, formatCount, formatNanos, formatPercent, plural} from './format.js';
import {report, setup, story} from './report.js';
import {NO_ZOOM, update} from './state.js';

/** @import {StoryTable} from './report.js' */
/** @import {Slice} from './selection.js' */
/** @import {State} from './state.js' */

/**
 * Opens a view from a link that may be a screen away from it.
 * @param {Partial<State>} changes
 */
function goTo(changes) {
  update({...NO_ZOOM, ...changes});
  byId('tabs').scrollIntoView();
}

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

/** Draws the answer, as the text report gives it. */
export function drawVerdict() {
  const emptiness = explainNoSites();
  const {word, sentence, facts} = emptiness
    ? {word: 'NO SAMPLES', sentence: emptiness, facts: []}
    : story;
  const {growingSites, growingLines = [], evidenceAgeNanos} = report.verdict;
  const isVerdict = word === report.verdict.kind;
  const seeGrowth = () => goTo({view: 'growth', scope: '', search: ''});
  const age = (evidenceAgeNanos ?? 0) < 1e8 ? 'just' : formatNanos(evidenceAgeNanos ?? 0);
  const basis = [
    `The verdict covers ${report.filter ? `only ${describeFilter()}` : 'the whole program'}${extent === 'span' ? `, ${describeTime()}` : ''}.`,
    evidenceAgeNanos !== undefined &&
      `The last collection that showed what is live came ${age} before this profile.`,
  ];
  // Tests have no timeline to judge.
  byId('verdict').hidden = extent === 'tests';
  byId('verdict').dataset.kind = word;
  fill(
    byId('verdict'),
    el(
      'p',
      {},
      el('strong', {}, word),
      `: ${sentence} `,
      isVerdict &&
        growingSites.length + growingLines.length > 0 &&
        action('See what grows', seeGrowth),
    ),
    facts.length > 0 &&
      el(
        'dl',
        {},
        facts.flatMap(({label, lines}) => [
          el('dt', {}, label),
          ...lines.map((line) => el('dd', {class: line.startsWith(' ') && 'detail'}, line.trim())),
        ]),
      ),
    isVerdict && el('p', {class: 'muted'}, basis.filter(Boolean).join(' ')),
  );
}

/** @param {StoryTable} table */
function storyTable({title, link, alignments, headings, rows, remarks}) {
  const last = alignments.length - 1;
  /** @type {(tag: string, cells: string[]) => HTMLElement} */
  const row = (tag, cells) =>
    el(
      'tr',
      {class: cells[last]?.startsWith(' ') && 'detail'},
      cells.map((cell, i) =>
        el(
          cell ? tag : 'td',
          {class: i === last ? 'last' : alignments[i] === 'r' ? 'figure' : 'margin'},
          cell.trim(),
        ),
      ),
    );
  const target = Object.fromEntries(new URLSearchParams(link));
  const open = () => goTo({scope: setup.get('scope') ?? '', ...target});
  const label = `${byId(`${target.view}-tab`).textContent} ›`;
  return [
    el('h2', {}, `${title} `, button(`see:${title}`, label, open, {class: 'link action'})),
    rows.length > 0 &&
      el(
        'div',
        {class: 'story', role: 'group', 'aria-label': title, tabindex: 0},
        el(
          'table',
          {},
          headings.length > 0 && el('thead', {}, row('th', headings)),
          el(
            'tbody',
            {},
            rows.map(({cells}) => row('td', cells)),
          ),
        ),
      ),
    ...remarks.map((remark) => el('p', {class: 'muted'}, remark)),
  ];
}

/**
 * Shows the tables of the text report.
 * @param {Slice} slice
 */
export const summaryView = (slice) =>
  story.tables.length > 0 && report.sites.length > 0
    ? story.tables.flatMap(storyTable)
    : [explainEmpty(slice)];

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
