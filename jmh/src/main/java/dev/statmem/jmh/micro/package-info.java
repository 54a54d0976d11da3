/** JMH benchmarks of single calls. */
@NullMarked
package dev.statmem.jmh.micro;

import org.jspecify.annotations.NullMarked;
