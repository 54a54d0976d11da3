// The parts of the profile: the heap, each region, each measured task and each resource kind.

import {describeFilter, extent} from './extent.js';
import {fromEachReport, report} from './report.js';
import {state} from './state.js';

/** @import {Estimate, Measurement, ResourceUsage, Site, Usage} from './report.js' */

/**
 * @typedef {object} Scope
 * @property {string} id as in the URL fragment
 * @property {'heap' | 'region' | 'task' | 'resource'} kind
 * @property {string} name
 * @property {string} phrase names it within a sentence
 * @property {Usage & {remark?: string}} usage
 * @property {(site: Site) => boolean} holds
 * @property {Measurement[]} runs of a task
 * @property {ResourceUsage[]} resources those taken in a region
 * @property {Estimate} [growthBytes]
 * @property {number} [entries]
 * @property {Estimate} [bytesPerEntry]
 */

/** The kinds that the agent tracks, with a word for the list where their figures need one. */
export const OFF_HEAP_KINDS = new Map([
  ['direct', {phrase: 'direct byte buffers', aside: ''}],
  ['bytebuf', {phrase: "Netty's buffers", aside: 'lies inside the others'}],
  ['segment', {phrase: 'memory segments', aside: ''}],
  ['unsafe', {phrase: 'memory from Unsafe', aside: ''}],
  ['class', {phrase: 'classes', aside: 'estimated metaspace'}],
  ['thread', {phrase: 'threads', aside: 'reserved stack'}],
  ['malloc', {phrase: 'native libraries', aside: ''}],
  ['zlib', {phrase: 'inflaters and deflaters', aside: 'estimated sizes'}],
]);

/** @returns {Scope} */
function heapScope() {
  const {totals, verdict, filter} = report;
  const only = totals.regions.find(({name}) => name === filter?.regions.at(-1));
  const [name, phrase] =
    extent === 'tests' ? ['All tests', 'all tests'] : ['Whole heap', 'the whole heap'];
  return {
    id: '',
    kind: 'heap',
    name: filter ? `Only ${describeFilter()}` : name,
    phrase: describeFilter() || phrase,
    usage: totals.heap,
    holds: (site) => !site.resourceKind,
    runs: [],
    resources: [],
    growthBytes: verdict.growthBytes,
    entries: only?.entries,
    bytesPerEntry: only?.bytesPerEntry,
  };
}

/** Every task is a region too. Its figures are the region's, since the views are. */
function regionScopes() {
  const {totals, verdict, measurements} = report;
  const regions = d3.index(totals.regions, ({name}) => name);
  const growth = d3.index(verdict.regions, ({name}) => name);
  const tasks = d3.group(measurements, ({name}) => name);
  return [...new Set([...regions.keys(), ...tasks.keys()])].flatMap((name) => {
    const [region, runs] = [regions.get(name), tasks.get(name) ?? []];
    // With no site, it either allocated nothing or was filtered out.
    if (!region && runs.some(({allocatedBytes}) => allocatedBytes.value > 0)) {
      return [];
    }
    const kind = runs.length > 0 ? 'task' : 'region';
    /** @type {Scope} */
    const scope = {
      id: `region:${name}`,
      kind,
      name,
      phrase: `${kind} “${name}”`,
      usage: region?.heap ?? runs[0],
      holds: (site) => !site.resourceKind && site.regions.includes(name),
      runs,
      resources: region?.resources ?? [],
      growthBytes: growth.get(name)?.growthBytes,
      entries: region?.entries,
      bytesPerEntry: region?.bytesPerEntry,
    };
    return [scope];
  });
}

/** @returns {Scope[]} */
function resourceScopes() {
  const growth = d3.index(report.verdict.resources, ({name}) => name);
  return report.totals.resources.map((usage) => {
    const name = usage.kind;
    const known = OFF_HEAP_KINDS.get(name);
    return {
      id: `resource:${name}`,
      kind: 'resource',
      name,
      phrase: known ? `${known.phrase} (${name})` : `resource “${name}”`,
      usage,
      holds: (site) => site.resourceKind === name,
      runs: [],
      resources: [],
      growthBytes: growth.get(name)?.growthBytes,
    };
  });
}

/** @type {Scope[]} The heap, and then the rest by size. */
export let allScopes;

fromEachReport(() => {
  const parts = [...regionScopes(), ...resourceScopes()];
  allScopes = [heapScope(), ...d3.sort(parts, ({usage}) => -Math.abs(usage.allocatedBytes.value))];
});

export const currentScope = () => allScopes.find(({id}) => id === state.scope) ?? allScopes[0];

/**
 * Returns whether the live bytes are just what tasks or tests had left when they ended.
 * @param {Scope} scope
 */
export const isAsKept = ({runs, usage}) =>
  extent === 'tests' ||
  extent === 'task' ||
  (runs.length > 0 &&
    Math.abs(d3.sum(runs, ({liveBytes}) => liveBytes.value) - usage.liveBytes.value) < 1);
