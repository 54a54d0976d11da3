package dev.statmem.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * Netty's pooled buffers that were never released, and whose chunks only a collection has freed.
 * They are not live, but a pool that relies on collections can fill a container between two.
 *
 * @param latest the frame that took the latest of them, if it is known
 */
public record ForgottenBuffers(long bytes, @Nullable String latest) {
  public String describe() {
    return "Netty's pooled buffers are being lost: about "
        + Units.bytes((double) bytes)
        + " of bytebuf were never released"
        + (latest == null ? "" : ", the latest from " + latest)
        + ". Only collections have freed their chunks.";
  }
}
