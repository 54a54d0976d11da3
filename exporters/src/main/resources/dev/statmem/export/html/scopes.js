// The list on the left: everything, each region, each measured task and each resource kind.

import {button, byId, el, fill, inputById, muted} from './dom.js';
import {formatBytes, formatCount} from './format.js';
import {report} from './report.js';
import {state, update} from './state.js';

/** @import {Estimate, Site, Usage} from './report.js' */

/**
 * @typedef {object} Scope
 * @property {string} id as in the URL fragment
 * @property {'heap' | 'region' | 'task' | 'resource'} kind
 * @property {string} name
 * @property {Usage & {remark?: string}} usage
 * @property {Estimate} [growthBytes]
 * @property {(site: Site) => boolean} holds
 */

const MAX_LISTED_SCOPES = 200;
const SCOPES_WITHOUT_FILTER = 15;

/** @type {(name: string) => (site: Site) => boolean} */
const inRegion = (name) => (site) => !site.resourceKind && site.regions.includes(name);

/** @returns {Scope[]} */
function listScopes() {
  const {totals, verdict, measurements} = report;
  const regionGrowth = new Map(verdict.regions.map((part) => [part.name, part.growthBytes]));
  const kindGrowth = new Map(verdict.resources.map((part) => [part.name, part.growthBytes]));
  /** @type {Scope[]} */
  const parts = [];
  for (const {name, heap} of totals.regions) {
    const growthBytes = regionGrowth.get(name);
    parts.push({
      id: `region:${name}`,
      kind: 'region',
      name,
      usage: heap,
      growthBytes,
      holds: inRegion(name),
    });
  }
  measurements.forEach((usage, index) => {
    parts.push({
      id: `task:${index}`,
      kind: 'task',
      name: usage.name,
      usage,
      holds: inRegion(usage.name),
    });
  });
  for (const usage of totals.resources) {
    const name = usage.kind;
    const holds = (/** @type {Site} */ site) => site.resourceKind === name;
    parts.push({
      id: `resource:${name}`,
      kind: 'resource',
      name,
      usage,
      growthBytes: kindGrowth.get(name),
      holds,
    });
  }
  parts.sort((a, b) => b.usage.allocatedBytes.value - a.usage.allocatedBytes.value);
  const holds = (/** @type {Site} */ site) => !site.resourceKind;
  return [
    {
      id: '',
      kind: 'heap',
      name: 'Everything',
      usage: totals.heap,
      growthBytes: verdict.growthBytes,
      holds,
    },
    ...parts,
  ];
}

const allScopes = listScopes();
const taskNames = new Set(report.measurements.map(({name}) => name));

export const currentScope = () => allScopes.find(({id}) => id === state.scope) ?? allScopes[0];

/** @param {Scope} scope */
function scopeButton({id, kind, name, usage}) {
  const live = `${formatBytes(usage.liveBytes.value)} ${kind === 'task' ? 'kept' : 'live'}`;
  const figures =
    formatBytes(usage.allocatedBytes.value) + (report.health.liveTracking ? ` · ${live}` : '');
  return button(
    `scope:${id}`,
    [el('span', {}, name), muted(figures)],
    () => update({scope: id, zoom: ''}),
    {
      title: name,
      'aria-current': String(id === currentScope().id),
    },
  );
}

export function drawScopes() {
  const filter = inputById('scope-filter');
  filter.hidden = allScopes.length <= SCOPES_WITHOUT_FILTER;
  filter.oninput = drawScopes;
  const wanted = filter.value.toLowerCase();
  const groups = Object.entries({
    region: 'Regions',
    task: 'Tasks and tests',
    resource: 'Resources',
  });
  fill(
    byId('scopes'),
    scopeButton(allScopes[0]),
    groups.flatMap(([kind, heading]) => {
      const members = allScopes
        .filter((scope) => scope.kind === kind && scope.name.toLowerCase().includes(wanted))
        // Every task is a region too, and is listed once.
        .filter((scope) => kind !== 'region' || !taskNames.has(scope.name));
      const rest = members.length - MAX_LISTED_SCOPES;
      return [
        members.length > 0 && el('h3', {}, heading),
        ...members.slice(0, MAX_LISTED_SCOPES).map(scopeButton),
        rest > 0 && el('p', {class: 'muted'}, `${formatCount(rest)} more: filter to find them`),
      ];
    }),
  );
}
