// Tells the reader's own code from libraries and the runtime.

import {report} from './report.js';

/**
 * @param {string} className
 * @param {string[]} packages
 */
function isUnder(className, packages) {
  return packages.some(
    (name) => className.startsWith(name) && '.$'.includes(className.charAt(name.length)),
  );
}

/**
 * Returns a function that says whose a class is.
 * @param {string} own packages as the reader typed them, or empty for the guess
 * @returns {(className: string) => 'own' | 'library' | 'runtime'}
 */
export function ownerOf(own) {
  const typed = own
    .split(/[\s,]+/)
    .map((name) => name.replace(/[.*]+$/, ''))
    .filter(Boolean);
  // What the profile's writer made of each class, by its guess or by the packages it was given.
  const writtenOwners = new Map(report.frames.map(({className, owner}) => [className, owner]));
  return (className) => {
    const written = writtenOwners.get(className) ?? 'library';
    if (typed.length === 0) {
      return written;
    }
    return isUnder(className, typed) ? 'own' : written === 'runtime' ? 'runtime' : 'library';
  };
}
