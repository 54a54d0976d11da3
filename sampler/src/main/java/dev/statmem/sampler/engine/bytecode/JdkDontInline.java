package dev.statmem.sampler.engine.bytecode;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Stands in for {@code jdk.internal.vm.annotation.DontInline} while the templates compile. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@interface JdkDontInline {}
