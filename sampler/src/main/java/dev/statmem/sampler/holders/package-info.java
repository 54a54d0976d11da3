/** Walks the heap on request, to find what keeps the live samples alive. */
package dev.statmem.sampler.holders;
