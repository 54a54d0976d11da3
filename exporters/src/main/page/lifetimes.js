// How long the objects of each line live.

import {el, emptyNotice, muted} from './dom.js';
import {explainEmpty} from './empty.js';
import {formatCount, formatEstimate} from './format.js';
import {report} from './report.js';

/** @import {LineLifetimes} from './report.js' */
/** @import {Slice} from './selection.js' */

/** The step of what has outlived every death. Step n ends at 2^n ms. */
const STILL_LIVE = 45;

/** @type {[step: number, label: string][]} */
const AGE_TICKS = [
  [1, '1 ms'],
  [6, '30 ms'],
  [11, '1 s'],
  [17, '1 min'],
  [23, '1 h'],
];

/**
 * Draws a bar for each step of age, and last one for what still lives.
 * @param {LineLifetimes} line
 * @param {number} steps
 */
function ageBars({shares, median}, steps) {
  const byStep = new Map(shares);
  const bars = [...d3.range(steps), STILL_LIVE].map((step) => {
    const percent = Math.round(100 * (byStep.get(step) ?? 0));
    const isLive = step === STILL_LIVE;
    const span = isLive ? 'still lives' : `dies before ${formatCount(2 ** step)} ms`;
    return el(
      'span',
      {class: isLive && 'still-live', title: percent > 0 && `About ${percent}% ${span}`},
      el('i', {style: `height:${percent}%`}),
    );
  });
  return el('div', {class: 'ages', role: 'img', 'aria-label': `Median: ${median}`}, bars);
}

/** @param {number} steps */
function ageAxis(steps) {
  const labels = new Map([...AGE_TICKS.filter(([step]) => step < steps - 2), [STILL_LIVE, 'live']]);
  return el(
    'div',
    {class: 'ages axis', 'aria-hidden': 'true'},
    [...d3.range(steps), STILL_LIVE].map((step) =>
      el('span', {class: step === STILL_LIVE && 'still-live'}, labels.get(step)),
    ),
  );
}

/** @param {Slice} slice */
export function lifetimesView(slice) {
  const {scope, sites} = slice;
  if (sites.length === 0) {
    return [explainEmpty(slice)];
  }
  if (scope.kind === 'resource') {
    return [emptyNotice('Lifetimes are kept only for objects on the heap.')];
  }
  const region = scope.kind === 'heap' ? undefined : scope.name;
  const ranking = report.lifetimeRankings.find((each) => each.region === region);
  if (!ranking) {
    return [emptyNotice(`This page lacks them. Run: report --lifetimes --region "${region}"`)];
  }
  const {lines, allLines} = ranking;
  if (lines.length === 0) {
    return [emptyNotice('There are no lifetimes here. A comparison or a test has none.')];
  }
  const used = lines.flatMap(({shares}) => shares.map(([step]) => step % STILL_LIVE));
  const steps = Math.max(14, ...used) + 1;
  return [
    el('h2', {}, 'Lines by the bytes that were promoted and then died'),
    muted('The bars show at what age the bytes die. Each is twice the age of the one before.'),
    el(
      'ol',
      {id: 'lifetimes'},
      lines.map((line) =>
        el(
          'li',
          {},
          el(
            'div',
            {},
            el('code', {}, line.name),
            el('div', {}, el('strong', {}, formatEstimate(line.diedOldBytes)), ' died old'),
            muted(
              `Median life: ${line.median} (${line.medianBounds}). Collections survived: ${line.medianCollections}.`,
            ),
          ),
          el('div', {}, ageBars(line, steps), ageAxis(steps)),
        ),
      ),
    ),
    allLines > lines.length && muted(`${formatCount(allLines - lines.length)} more are left out.`),
  ];
}
