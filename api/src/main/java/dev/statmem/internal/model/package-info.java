/**
 * The raw records behind the public values, and their arithmetic: intervals, differences, sums and
 * growth. It carries no promise.
 */
package dev.statmem.internal.model;
