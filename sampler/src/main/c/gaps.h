/*
 * Knows which interval drew a thread's running gap, and ends gaps by allocating junk.
 *
 * The JVM draws a thread's next gap just before it posts an event, with the interval of that
 * moment. So each event must be weighed by the interval that its thread noted one event earlier.
 */
#ifndef STATMEM_GAPS_H
#define STATMEM_GAPS_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* Belongs to one thread, which alone may pass it to the functions below. */
typedef struct {
  int64_t armed_bytes;        /* the interval that drew the gap now running */
  int64_t maybe_armed_bytes;  /* a finer one that may have drawn it instead */
  int64_t doubt_position;     /* the thread's allocated bytes when that doubt arose, or 0 */
  int64_t own_bytes;          /* what junk and samples have added to its allocated bytes */
  int64_t primed_events;
  bool priming;               /* events are junk, and only counted in primed_events */
} thread_gaps;

/* Ends the running gap, so that the JVM's current interval holds from here on. */
void gaps_prime(JNIEnv *jni, thread_gaps *self);

/* Uses up that many of the JVM's draws. */
void gaps_skip(JNIEnv *jni, thread_gaps *self, int64_t draws);

/* Returns the interval that drew the gap that an object of this size has just ended. */
int64_t gaps_ended_interval(JNIEnv *jni, thread_gaps *self, int64_t size_bytes);

/*
 * Makes sure, at the end of a callback, that the next gap is what the thread has noted. Two things
 * can spoil it. The callback's own allocations run into it. And if the interval has just got coarser
 * than finest_bytes, the draw may have come first: a short gap weighed as a long one invents bytes.
 */
void gaps_settle(JNIEnv *jni, thread_gaps *self, int64_t tlab_bytes, int64_t finest_bytes,
                 bool allocated);

#endif
