package dev.statmem.internal.model;

import java.util.List;

/** The raw form of {@code Holder}. */
public record HolderData(List<String> path, boolean soft, Tally live) {}
