/** The leak watch: it gathers evidence for the verdict, and acts on what that says. */
@NullMarked
package dev.statmem.sampler.watch;

import org.jspecify.annotations.NullMarked;
