package dev.statmem.internal.model;

import java.lang.annotation.Documented;

/** Marks a member of a public value that serves Statmem's other modules, and may change. */
@Documented
public @interface Internal {}
