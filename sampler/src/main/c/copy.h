/*
 * A copy of the process, forked in a callback of the JVM's thread, that has only that thread. It
 * can reach nothing outside itself but the memory of copy_share. Elsewhere than on Linux, each call
 * fails. The copy:
 *
 * - is made by clone, with no exit signal. A library's fork handler might wait for a thread that
 *   the safepoint holds, and the host's own wait must never meet the copy.
 * - closes every descriptor before the host goes on, or a socket that the host closes would stay
 *   open.
 * - has its own malloc, since a thread that it lacks may hold the usual one's lock.
 * - may make no system call but those for memory and time. A failing JVM would write a crash file
 *   and delete the host's attach socket. A wait for a lock ends it at once, and another is tried.
 * - ends when the JVM reads the clock and nothing is left to visit, since a walk has no last
 *   callback.
 * - takes default signal handlers, dumps no core, and dies with its host and at a deadline.
 * - is first for the OOM killer, and runs at a lower priority.
 *
 * A jmethodID that the JVM makes in the copy would crash the host, so every method gets its id
 * beforehand, and any other id is dropped.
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
