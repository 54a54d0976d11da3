/** The sampler's figures as Micrometer's meters. */
@NullMarked
package dev.statmem.micrometer;

import org.jspecify.annotations.NullMarked;
