/** The command line, {@code java -jar statmem.jar}, which reads what the sampler wrote. */
@NullMarked
package dev.statmem.cli;

import org.jspecify.annotations.NullMarked;
