// The profile that the page embeds. The Java package export.json lists every key.

/**
 * @typedef {{value: number, low: number, high: number}} Estimate
 * @typedef {{allocatedBytes: Estimate, allocatedObjects: Estimate, liveBytes: Estimate,
 *     liveObjects: Estimate, survivedBytes: Estimate, shortLivedBytes: Estimate}} Usage
 * @typedef {[samples: number, bytes: number, objects: number, bytesVariance: number,
 *     objectsVariance: number, intervalMoment: number]} Tally
 * @typedef {[siteId: number, firstPoint: number, lastPoint: number, samples: number,
 *     bytes: number, bytesVariance: number]} Span
 * @typedef {{className: string, methodName: string, fileName?: string, lineNumber: number,
 *     owner: 'own' | 'library' | 'runtime'}} Frame
 * @typedef {{link: string, retainedBytes: Estimate, sharedBytes: Estimate, sharesMuch: boolean,
 *     sharedWith: string[], loaders: number}} Cut
 * @typedef {{path: string[], softlyHeld: boolean, liveBytes: Estimate, live?: Tally,
 *     cut?: Cut}} Holder
 * @typedef {Usage & {id: number, stack: number, truncated?: boolean, type: string,
 *     beforeSampling?: boolean, regions: string[], resourceKind?: string, remark?: string,
 *     holders?: Holder[], peak?: Tally, function?: string,
 *     sums: Record<string, Tally | undefined> & {thinnedBytes?: number}}} Site
 * @typedef {Usage & {kind: string, remark?: string}} ResourceUsage
 * @typedef {{heap: Usage, resources: ResourceUsage[]}} Totals
 * @typedef {Usage & {name: string, timeNanos: number}} Measurement
 * @typedef {{timeNanos: number, label?: string, showsLiveness: boolean, tick?: boolean}} Moment
 * @typedef {Moment & {liveBytes: Estimate, allocatedBytes?: Estimate,
 *     highWaterBytes: number}} Point
 * @typedef {{name: string, growing: boolean, growthBytes?: Estimate}} PartGrowth
 * @typedef {{name: string, diedOldBytes: Estimate, median: string, medianBounds: string,
 *     medianCollections: string, shares: [step: number, share: number][]}} LineLifetimes
 * @typedef {Holder & {siteIds: number[], parts: {siteId: number, live?: Tally}[]}} HolderGroup
 * @typedef {{region: string, startEpochMicros: number, durationNanos: number, label?: string,
 *     allocatedBytes: Estimate, sites: {id: number, allocated?: Tally}[]}} HeavyEntry
 *
 * @typedef {object} Report
 * @property {{id: string, startEpochMillis: number, fromNanos: number, timeNanos: number,
 *     derived: boolean}} run
 * @property {{regions: string[], bySite: boolean}} [filter]
 * @property {{kind: string, text: string, unit: string, growthBytes?: Estimate,
 *     evidenceAgeNanos?: number, suspectsMayBeGarbage?: boolean,
 *     growingSites: {id: number, growthBytes: Estimate}[], regions: PartGrowth[],
 *     resources: PartGrowth[], suspects?: {siteIds: number[], promotedBytes: number}[],
 *     growingLines?: {frame: string, siteIds: number[], growthBytes: Estimate}[]}} verdict
 * @property {{residentBytes: number, limitBytes: number,
 *     parts: {name: string, bytes: number, detail: string, growing: boolean}[]}} [process]
 * @property {{sight: string, shown: boolean, liveBytes: Estimate, text: string}} [peak]
 * @property {{region?: string, allLines: number, lines: LineLifetimes[]}[]} lifetimeRankings
 * @property {{packages: string[], guessed: boolean}} ownCode
 * @property {HolderGroup[]} holderGroups
 * @property {HolderGroup[]} resourceHolderGroups
 * @property {HeavyEntry[]} heaviestEntries
 * @property {Totals & {regions: (Totals & {name: string, entries?: number,
 *     bytesPerEntry?: Estimate})[]}} totals
 * @property {{engine: string, jvm: string, intervalBytes: number, coverage?: number,
 *     liveTracking: boolean, liveBackedByCollection: boolean, biasAllowance: number,
 *     regionIntervals: {name: string, intervalBytes: number}[],
 *     resourceIntervals: {name: string, intervalBytes: number}[],
 *     counters: Record<string, number>, losses: string[], notes: string[]}} health
 * @property {Measurement[]} measurements
 * @property {{resourceKind?: string, allocated?: Tally}[]} lost
 * @property {number} resolutionBytes
 * @property {Point[]} timeline
 * @property {{points: (Moment & {bySite: boolean, resident?: {totalBytes: number},
 *     heap?: {usedBytes: number, limitBytes: number}})[], spans: Span[]}} history
 * @property {Site[]} sites
 * @property {number[][]} stacks
 * @property {Frame[]} frames
 */

/** @type {Report} Replaced when a live page refreshes. */
export let report;

/**
 * What the text report says. Story.java writes it.
 * @typedef {{title: string, link: string, alignments: string, headings: string[],
 *     rows: {cells: string[]}[], remarks: string[]}} StoryTable
 * @typedef {{kind?: string, total: boolean, functions: string[], siteIds: number[]}} Marks
 *     what exceeds the noise in the heap or in one resource kind
 * @type {{word: string, sentence: string, facts: {label: string, lines: string[]}[],
 *     tables: StoryTable[], functions?: string[], allocated?: Marks[], live?: Marks[]}}
 */
export let story;

/** Where the page comes from. Whatever is saved of it from now on is a file. */
export const source = document.body.dataset.source;
document.body.dataset.source = 'FILE';

/**
 * What the writer knows beyond the profile. A comparison has the names before and after, their
 * beforeMillis and afterMillis, and the measure and scope to open on.
 */
export const setup = new URLSearchParams(document.body.dataset.setup);

/** @type {(() => void)[]} */
const reportListeners = [];

/** @param {() => void} derive works something out from the report, now and after each refresh */
export function fromEachReport(derive) {
  reportListeners.push(derive);
  derive();
}

/** @param {Document} page this one, or a newer one from the same address */
export function readReport(page) {
  report = JSON.parse(page.getElementById('report-data')?.textContent ?? '');
  story = JSON.parse(page.getElementById('report-story')?.textContent ?? '');
  story.functions?.forEach((name, index) => (report.sites[index].function = name));
  // Every view names a site by its type, so that is where a pool's chunk is marked as one.
  for (const site of report.sites) {
    if (site.remark !== undefined) {
      site.type += ` (${site.remark})`;
    }
    site.sums.peak = site.peak;
  }
  reportListeners.forEach((derive) => derive());
}

readReport(document);
