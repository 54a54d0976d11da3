package dev.statmem.tests.harness;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** A test that is slow, or needs a certain JDK or collector. It runs under {@code -Pmatrix}. */
@Retention(RetentionPolicy.RUNTIME)
@Tag("matrix")
public @interface MatrixOnly {}
