/**
 * Virtual sizes: picks them by the same Poisson rule as heap bytes, and hands out their handles.
 */
package dev.statmem.sampler.intake.resource;
