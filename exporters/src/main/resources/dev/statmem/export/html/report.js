// The profile that the page embeds. docs/formats.md describes every key.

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
 * @typedef {{path: string[], softlyHeld: boolean, liveBytes: Estimate}} Holder
 * @typedef {Usage & {id: number, stack: number, truncated?: boolean, type: string,
 *     regions: string[], resourceKind?: string, sums: Record<string, Tally | undefined>,
 *     remark?: string, holders?: Holder[]}} Site
 * @typedef {{heap: Usage, resources: (Usage & {kind: string, remark?: string})[]}} Totals
 * @typedef {{timeNanos: number, label?: string, showsLiveness: boolean, tick?: boolean}} Moment
 * @typedef {Moment & {liveBytes: Estimate, allocatedBytes?: Estimate,
 *     highWaterBytes: number}} Point
 * @typedef {{name: string, growing: boolean, growthBytes?: Estimate}} PartGrowth
 *
 * @typedef {object} Report
 * @property {{startEpochMillis: number, fromNanos: number, timeNanos: number}} run
 * @property {{kind: string, text: string, unit: string, growthBytes?: Estimate,
 *     growingSites: {id: number, growthBytes: Estimate}[], regions: PartGrowth[],
 *     resources: PartGrowth[], suspects?: {siteIds: number[], promotedBytes: number}[],
 *     growingLines?: {frame: string, siteIds: number[], growthBytes: Estimate}[]}} verdict
 * @property {{packages: string[], guessed: boolean}} ownCode
 * @property {(Holder & {siteIds: number[]})[]} holderGroups
 * @property {Totals & {regions: (Totals & {name: string})[]}} totals
 * @property {{engine: string, jvm: string, intervalBytes: number, coverage?: number,
 *     liveTracking: boolean, liveBackedByCollection: boolean, biasAllowance: number,
 *     resourceIntervals: {name: string, intervalBytes: number}[],
 *     counters: Record<string, number>, losses: string[], notes: string[]}} health
 * @property {(Usage & {name: string})[]} measurements
 * @property {{resourceKind?: string, allocated?: Tally}[]} lost
 * @property {number} resolutionBytes
 * @property {Point[]} timeline
 * @property {{points: (Moment & {bySite: boolean, resident?: {totalBytes: number}})[],
 *     spans: Span[]}} history
 * @property {Site[]} sites
 * @property {number[][]} stacks
 * @property {Frame[]} frames
 */

/** @type {Report} */
export const report = JSON.parse(document.getElementById('report-data')?.textContent ?? '');

// Every view names a site by its type, so that is where a pool's chunk is marked as one.
for (const site of report.sites) {
  if (site.remark !== undefined) {
    site.type += ` (${site.remark})`;
  }
}
