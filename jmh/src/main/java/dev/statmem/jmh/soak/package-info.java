/** Runs the sampler under churn for minutes, and checks that nothing breaks or grows. */
@NullMarked
package dev.statmem.jmh.soak;

import org.jspecify.annotations.NullMarked;
