/*
 * A copy of the process, forked in a callback of the JVM's thread, that has only that thread. It
 * can reach nothing outside itself but the memory of copy_share. Elsewhere than on Linux, each call
 * fails. docs/internals/holders.md has the reasons.
 */
#ifndef STATMEM_COPY_H
#define STATMEM_COPY_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  COPY_RUNS,
  COPY_FINISHED,
  COPY_BLOCKED, /* it made a call that it may not make, as to wait for a lock */
  COPY_LOST,
} copy_state;

/* Returns zeroed memory that a later copy shares, or NULL. Only what is touched takes room. */
void *copy_share(size_t bytes);

void copy_unshare(void *memory, size_t bytes);

/* Does what takes locks, ahead of the first copy_fork. Returns whether there can be a copy. */
bool copy_prepare(JNIEnv *jni);

/*
 * Returns 0 in the copy, its id in the host, or -1. The copy finishes when the JVM reads the clock
 * and is_done agrees: a walk of the heap has no last callback, but the JVM times it.
 */
int copy_fork(int64_t limit_nanos, size_t memory_bytes, bool (*is_done)(void));

void copy_finish(void);

/* Returns the first of the JVM's static variables that holds a pointer, or NULL. */
void *copy_find_in_jvm(const void *pointer);

/* Reaps the copy if it has ended, and with `ends` kills it first. */
copy_state copy_poll(int id, bool ends);

#endif
