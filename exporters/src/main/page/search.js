// The search box's text, matched against names, and against frames as the verdict prints them.

import {action} from './dom.js';
import {formatFrame} from './format.js';
import {fromEachReport, report} from './report.js';
import {state, update} from './state.js';
import {ROOT, frameFunctions, symbols} from './symbols.js';

/** @import {Site} from './report.js' */
/** @import {Row, Slice} from './selection.js' */

/** @param {string} text */
const squeeze = (text) => text.toLowerCase().replace(/\s+/g, '');

/**
 * Drops what comes along when a name is copied from the verdict, a box, a path or a stack trace.
 * @param {string} typed
 */
const soughtText = (typed) =>
  squeeze(typed.replace(/^\s*(at|.* from|[▲▼≈]) |\s*( · |→|->).*|[.,…]\s*$/g, ''));

class Search {
  #text;
  /** Whether it asks for one line of a file. */
  isLine;
  /** @type {boolean[]} */
  #names = [];
  /** Whether each frame matches with its file and line. */
  #frames;
  /** The functions of those frames. */
  #functions;

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
    this.isLine = /:\d+\)?$/.test(text);
    // A bare word such as "java" would match every file.
    const mayBePlace = /[.:(]/.test(text);
    this.#frames = report.frames.map((frame) => mayBePlace && this.matches(formatFrame(frame)));
    this.#functions = new Set(frameFunctions.filter((_, frame) => this.#frames[frame]));
  }

  /** @param {string} name */
  matches(name) {
    const [text, all] = [this.#text, squeeze(name)];
    if (!this.isLine) {
      return all.includes(text);
    }
    // Line 13 is not line 130, and File.java is not OtherFile.java.
    const opening = /^[^(:]+\.[^(:]+:/.test(text) ? '(' : '';
    return all.endsWith(opening + text.replace(/\)?$/, ')')) || all.endsWith(`/${text}`);
  }

  /** @param {number} id */
  #hasName(id) {
    return (this.#names[id] ??= id !== ROOT && this.matches(symbols[id].name));
  }

  /** @param {number} id matches by its name, or by any of its lines */
  hasSymbol(id) {
    return this.#hasName(id) || this.#functions.has(id);
  }

  /**
   * Returns whether a symbol matches in one site, whose stack must then have the line.
   * @param {number} id
   * @param {Site} site
   */
  hasSymbolIn(id, site) {
    return (
      this.#hasName(id) ||
      (this.#functions.has(id) &&
        report.stacks[site.stack].some((at) => this.#frames[at] && frameFunctions[at] === id))
    );
  }

  /** @param {Row} row */
  hasRow({site, path}) {
    return path.some((id) => this.hasSymbolIn(id, site));
  }

  /** @param {Site} site matches by any frame, even a hidden one */
  hasStack(site) {
    return report.stacks[site.stack].some(
      (frame) => this.#frames[frame] || this.#hasName(frameFunctions[frame]),
    );
  }
}

/** @type {{typed: string, search: Search | undefined} | undefined} */
let latestSearch;
fromEachReport(() => (latestSearch = undefined));

/** Returns nothing while the box is empty. */
export function currentSearch() {
  if (latestSearch?.typed !== state.search) {
    const text = soughtText(state.search);
    latestSearch = {typed: state.search, search: text ? new Search(text) : undefined};
  }
  return latestSearch.search;
}

export const clearSearchButton = () => action('Clear the search', () => update({search: ''}));

/**
 * @param {string} what was searched, in the singular
 * @param {Slice} [slice] given if the view would show a match that is hidden with the libraries
 */
export function explainNoMatch(what, slice) {
  const isHidden =
    state.library === 'off' && slice?.rows.some(({site}) => currentSearch()?.hasStack(site));
  return [
    `No ${what} matches “${state.search.trim()}”. `,
    isHidden
      ? action('Show the library frames that do', () => update({library: 'on', zoom: ''}))
      : clearSearchButton(),
  ];
}
