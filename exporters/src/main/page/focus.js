// The function whose stacks alone are in the call graph and the holder graph.

import {action, button, emptyNotice} from './dom.js';
import {state, update} from './state.js';
import {functionIds, symbols} from './symbols.js';

/** @import {Slice} from './selection.js' */

/** @param {Slice} slice */
export function focusedFunction(slice) {
  const id = functionIds.get(state.focus);
  return id !== undefined && slice.functions.total.has(id) ? id : undefined;
}

/** @param {number} id */
export const focusButton = (id) =>
  button('unfocus', `Only stacks through ${symbols[id].shortName} ×`, () => update({focus: ''}), {
    title: 'Show all stacks',
  });

/**
 * Says that the function in focus has none of these bytes, if that is so.
 * @param {Slice} slice
 * @param {number | undefined} focus what focusedFunction has found
 */
export function explainLostFocus(slice, focus) {
  const id = functionIds.get(state.focus);
  return (
    id !== undefined &&
    focus === undefined &&
    emptyNotice(
      `${symbols[id].shortName} has no ${slice.measure} bytes in ${slice.scope.phrase}. `,
      action('Show all stacks', () => update({focus: ''})),
    )
  );
}
