/**
 * Serves a running sampler's profiles over HTTP, from a server of its own or from the program's.
 *
 * <p>These rules for scrapers were read in their sources:
 *
 * <ul>
 *   <li>Alloy fails on more than Go's four sample types. It subtracts each scrape from the next, so
 *       allocated totals never shrink, each row is rounded by itself, and locations keep their
 *       addresses.
 *   <li>An evicted site keeps its row with the bytes last served, so that any number of scrapers
 *       each count every byte once. Those rows are capped. The bytes of the oldest then move to the
 *       overflow row, but with {@code virtual=0} they are left out, since Alloy would count them
 *       again.
 *   <li>Pyroscope refuses over 16,000 rows or 4 MiB, cuts the allocating end off stacks deeper than
 *       1,000 frames, and drops negative values. So {@code virtual=0} folds the smallest sites, and
 *       cuts stacks at the other end first.
 *   <li>Pyroscope and Parca keep only one value of a label, hence {@code statmem_region}.
 *   <li>Parca takes a profile with a duration to be a difference, so only answers to {@code
 *       seconds} have one.
 * </ul>
 */
package dev.statmem.export.http;
