#include "hotspot.h"

#include <stddef.h>

#include "vm_tables.h"

/* Below this, the events that aiming short would take cost more than it could ever correct. */
#define NEAR_BYTES 256

/* Distances from a thread's JNIEnv. Written by hotspot_locate, before any thread is aimed. */
static ptrdiff_t allocated, countdown, tlab_start, tlab_top, tlab_end, tlab_desired_words;

static int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }

/* Volatile, since the GC's threads change a TLAB while we run in native code. */
static volatile size_t *word(JNIEnv *jni, ptrdiff_t distance) {
  return (volatile size_t *)((char *)jni + distance);
}

bool hotspot_locate(JNIEnv *jni, jthread current, int64_t skew_bytes) {
  int64_t thread = -vm_environment_offset(jni, current);
  int64_t bytes = vm_offset(jni, "Thread", "_allocated_bytes");
  int64_t tlab = vm_offset(jni, "Thread", "_tlab");
  int64_t start = vm_offset(jni, "ThreadLocalAllocBuffer", "_start");
  int64_t top = vm_offset(jni, "ThreadLocalAllocBuffer", "_top");
  int64_t end = vm_offset(jni, "ThreadLocalAllocBuffer", "_end");
  int64_t desired = vm_offset(jni, "ThreadLocalAllocBuffer", "_desired_size");
  /* A word must be as wide as the count of bytes. */
  if (thread >= 0 || sizeof(size_t) != sizeof(jlong) ||
      (bytes | tlab | start | top | end | desired) < 0) {
    return false;
  }
  allocated = thread + bytes;
  countdown = allocated + (ptrdiff_t)sizeof(jlong) + skew_bytes;
  tlab_start = thread + tlab + start;
  tlab_top = thread + tlab + top;
  tlab_end = thread + tlab + end;
  tlab_desired_words = thread + tlab + desired;
  return true;
}

static int64_t read_position(JNIEnv *jni) {
  return (int64_t)(*word(jni, allocated) + *word(jni, tlab_top) - *word(jni, tlab_start));
}

int64_t hotspot_position(JNIEnv *jni) {
  /*
   * A collection retires the TLAB in several stores, and its thread may stall between them, so two
   * equal readings alone prove nothing. But a call into the JVM waits until that work is done.
   */
  int64_t position = read_position(jni), earlier;
  do {
    earlier = position;
    (*jni)->ExceptionCheck(jni);
    position = read_position(jni);
  } while (position != earlier);
  return position;
}

int64_t hotspot_short_aim(JNIEnv *jni, int64_t distance_bytes) {
  if (distance_bytes < NEAR_BYTES) {
    return distance_bytes;
  }
  /* Each of the three is safe alone; docs/internals/estimates.md says why. */
  int64_t tlab_bytes = (int64_t)(*word(jni, tlab_desired_words) * sizeof(size_t));
  size_t top = *word(jni, tlab_top);
  size_t end = *word(jni, tlab_end);
  int64_t free_bytes = top == 0 || end < top ? 0 : (int64_t)(end - top);
  return max(max(distance_bytes / 3, distance_bytes - tlab_bytes),
             min(distance_bytes, free_bytes / 2));
}

int64_t hotspot_tlab_state(JNIEnv *jni) {
  return (int64_t)(*word(jni, allocated) << 24 ^ *word(jni, tlab_end));
}

int64_t hotspot_countdown(JNIEnv *jni) { return (int64_t)*word(jni, countdown); }

void hotspot_set_countdown(JNIEnv *jni, int64_t bytes) { *word(jni, countdown) = (size_t)bytes; }
