/** What the stress tests share; they sit in the packages of the classes that they test. */
@NullMarked
package dev.statmem.jcstress;

import org.jspecify.annotations.NullMarked;
