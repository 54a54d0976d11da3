/*
 * Takes a sample of a known stack without Java: it looks the stack up, and leaves the sample in a
 * ring for the aggregator. KnownStacks.java documents the other native methods.
 *
 * The type and the regions are part of the key. Statmem's own allocations have its frames in their
 * stacks, and are never learnt. A new interval changes every hash, since the table holds each key's
 * interval too. Java still takes a known sample for a listener, a budget or a resource, just after
 * a collection, and at a full ring.
 */
#ifndef STATMEM_KNOWN_H
#define STATMEM_KNOWN_H

#include <jvmti.h>
#include <stdint.h>

/* The low bits of an answer, as in KnownStacks.java. The others are the stack's hash. */
enum { KNOWN_TAKEN = 1, KNOWN_COMPARE = 2, KNOWN_URGENT = 4, KNOWN_FLAGS = 7 };

typedef struct {
  jthread thread;
  jobject object; /* NULL for a value object */
  jclass type;
  int64_t size_bytes;
} allocation;

/*
 * Returns KNOWN_TAKEN, or else what Java must be handed with the allocation. It may leave an
 * OutOfMemoryError pending.
 *
 * gap_bytes brings the finest interval that the thread may be needed at. If the allocation is
 * taken, it returns the interval for the thread's next gap.
 */
uint64_t known_take(JNIEnv *jni, const allocation *picked, int64_t picked_at_bytes,
                    int64_t *gap_bytes);

/*
 * Returns the id of the thread's regions, or -1 if only Java can tell. Unless entry is NULL, it gets
 * a local reference to the thread's innermost entry, if there is one.
 */
int64_t known_region_path(JNIEnv *jni, jthread thread, jobject *entry);

#endif
