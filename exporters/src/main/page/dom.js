// Builds elements. Text only ever enters the page as text nodes, so no name can be markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * Makes an element. An attribute that is false or undefined is left out; a function is a listener.
 * @param {string} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => void)>} attributes
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, String(value));
    }
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) {
    if (child) {
      parent.append(child);
    }
  }
}

/** @param {string} id of an element in page.html */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id of an input in page.html */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} text */
export const muted = (text) => el('span', {class: 'muted'}, text);

/** @param {...(Child | Child[])} content why there is nothing to show, and what to do */
export const emptyNotice = (...content) => el('p', {class: 'empty'}, ...content);

/** @param {[classes: string, label: string][]} entries */
export const legend = (entries) =>
  el(
    'div',
    {class: 'legend'},
    entries.map(([classes, label]) => el('span', {}, el('i', {class: `swatch ${classes}`}), label)),
  );

/**
 * Makes a table whose first column names the row.
 * @param {string[]} headings
 * @param {string[][]} rows
 */
export function plainTable(headings, rows) {
  /** @type {(tag: string, cells: string[]) => HTMLElement} */
  const row = (tag, cells) =>
    el(
      'tr',
      {},
      cells.map((cell) =>
        el(
          tag,
          {},
          cell.split(/ (?=±)/).flatMap((part, i) => [i > 0 && ' ', el('span', {}, part)]),
        ),
      ),
    );
  const body = rows.map((cells) => row('td', cells));
  return el('table', {class: 'plain'}, el('thead', {}, row('th', headings)), el('tbody', {}, body));
}

/**
 * Makes a button. Its key lets the keyboard focus find it again after a redraw.
 * @param {string} key
 * @param {Child | Child[]} label
 * @param {() => void} click
 * @param {Record<string, string | boolean | undefined>} attributes
 */
export function button(key, label, click, attributes = {}) {
  return el('button', {type: 'button', 'data-key': key, click, ...attributes}, label);
}

/**
 * Makes a button that stands in a sentence.
 * @param {string} label
 * @param {() => void} click
 */
export const action = (label, click) => button(label, label, click, {class: 'link action'});

/**
 * Shows lines of text while the pointer or the keyboard focus is on an element.
 * @param {Element} target
 * @param {() => string[]} lines
 */
export function attachTooltip(target, lines) {
  /** @type {(x: number, y: number) => void} */
  const show = (x, y) => {
    const tooltip = byId('tooltip');
    fill(
      tooltip,
      lines().map((line) => el('div', {}, line)),
    );
    tooltip.hidden = false;
    tooltip.style.left = '0';
    const {offsetWidth, offsetHeight} = tooltip;
    tooltip.style.left = `${Math.max(4, Math.min(x + 12, innerWidth - offsetWidth - 20))}px`;
    tooltip.style.top = `${y + offsetHeight + 24 > innerHeight ? y - offsetHeight - 24 : y + 16}px`;
  };
  target.addEventListener('mousemove', (event) => {
    const {clientX, clientY} = /** @type {MouseEvent} */ (event);
    show(clientX, clientY);
  });
  target.addEventListener('focus', () => {
    if (target.matches(':focus-visible')) {
      const {left, bottom} = target.getBoundingClientRect();
      show(left, bottom - 10);
    }
  });
  target.addEventListener('mouseleave', hideTooltip);
  target.addEventListener('blur', hideTooltip);
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}
