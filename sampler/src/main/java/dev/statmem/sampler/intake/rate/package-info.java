/** Decides the interval: the user's, a budget's, and that of the finest open region. */
package dev.statmem.sampler.intake.rate;
