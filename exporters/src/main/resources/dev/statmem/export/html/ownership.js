// Tells the reader's own code from libraries and the runtime.

import {report} from './report.js';

const RUNTIME_PACKAGES = ['java', 'javax', 'jdk', 'sun', 'com.sun', 'kotlin', 'scala', 'clojure'];

/** Libraries that start threads or call main, and so would pass for own code in the guess below. */
const FRAMEWORK_PACKAGES = [
  'akka',
  'ch.qos',
  'com.fasterxml',
  'com.google',
  'com.intellij',
  'com.mysql',
  'com.zaxxer',
  'dev.statmem.agent',
  'dev.statmem.export',
  'dev.statmem.internal',
  'dev.statmem.junit',
  'dev.statmem.sampler',
  'dev.statmem.shaded',
  'dev.statmem.PropagatingExecutorService',
  'dev.statmem.RegionContext',
  'dev.statmem.Statmem',
  'io.grpc',
  'io.micronaut',
  'io.netty',
  'io.quarkus',
  'io.reactivex',
  'io.undertow',
  'io.vertx',
  'jakarta',
  'kotlinx',
  'okhttp3',
  'org.apache',
  'org.codehaus',
  'org.eclipse',
  'org.glassfish',
  'org.gradle',
  'org.h2',
  'org.hibernate',
  'org.jboss',
  'org.junit',
  'org.openjdk',
  'org.postgresql',
  'org.springframework',
  'org.testng',
  'reactor',
  'worker.org.gradle',
];

/** A reversed domain name, or else the first part of a package. */
const ORGANISATION = /^(?:(?:io|com)\.github\.|(?:com|org|net|dev|edu|gov|[a-z]{2})\.)?[^.]+(?=\.)/;

/**
 * @param {string} className
 * @param {string[]} packages
 */
function isUnder(className, packages) {
  return packages.some(
    (name) => className.startsWith(name) && '.$'.includes(className.charAt(name.length)),
  );
}

/** @param {string} className */
const isForeign = (className) =>
  isUnder(className, RUNTIME_PACKAGES) || isUnder(className, FRAMEWORK_PACKAGES);

/** Own code is where stacks begin: the outermost frame that is no runtime's or framework's. */
function guessOwnPackages() {
  const foreign = report.frames.map((frame) => isForeign(frame.className));
  const entries = new Set(report.stacks.map((stack) => stack.findLast((frame) => !foreign[frame])));
  const packages = [...entries].flatMap((frame) =>
    frame === undefined ? [] : (report.frames[frame].className.match(ORGANISATION) ?? []),
  );
  return [...new Set(packages)].sort();
}

export const guessedPackages = guessOwnPackages();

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
  return (className) => {
    const isOwn =
      typed.length > 0
        ? isUnder(className, typed)
        : !className.includes('.') ||
          (isUnder(className, guessedPackages) && !isForeign(className));
    return isOwn ? 'own' : isUnder(className, RUNTIME_PACKAGES) ? 'runtime' : 'library';
  };
}
