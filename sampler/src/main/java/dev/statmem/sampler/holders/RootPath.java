package dev.statmem.sampler.holders;

import java.util.List;

/**
 * The links from a root to an object, as {@code Holder.path()} shows them.
 *
 * @param rooted false if it starts at a class loader whose own holder is unknown
 */
public record RootPath(List<String> links, boolean soft, boolean rooted) {}
