#include "gaps.h"

#include "engine.h"
#include "policy.h"

#define ARRAY_HEADER_BYTES 16
#define JUNK_PIECE_BYTES 496
#define LARGE_JUNK_BYTES (16 * 1024)
#define SMALL_TLAB_BYTES (256 * 1024)
#define MAX_PRIMING_BYTES (256 * 1024 * 1024)

/* A gap drawn at some interval is shorter than this many of them, 399 times in 400. */
#define LONGEST_GAP_INTERVALS 6

static bool allocate_junk(JNIEnv *jni, thread_gaps *self, int64_t length) {
  jbyteArray junk = (*jni)->NewByteArray(jni, (jsize)length);
  if (contain_exception(jni)) {
    return false;
  }
  (*jni)->DeleteLocalRef(jni, junk);
  count(JUNK_BYTES, length + ARRAY_HEADER_BYTES);
  self->own_bytes += length + ARRAY_HEADER_BYTES;
  return true;
}

/* Allocates junk until that many events have come, and discards them. */
static void use_up_gaps(JNIEnv *jni, thread_gaps *self, int64_t events, int64_t piece_bytes) {
  self->priming = true;
  self->primed_events = 0;
  int64_t spent_bytes = 0;
  while (self->primed_events < events && spent_bytes < MAX_PRIMING_BYTES && running &&
         allocate_junk(jni, self, piece_bytes)) {
    spent_bytes += piece_bytes + ARRAY_HEADER_BYTES;
  }
  self->priming = false;
}

void gaps_skip(JNIEnv *jni, thread_gaps *self, int64_t draws) {
  use_up_gaps(jni, self, draws, JUNK_PIECE_BYTES);
}

void gaps_prime(JNIEnv *jni, thread_gaps *self) {
  use_up_gaps(jni, self, 1, JUNK_PIECE_BYTES);
  if (!exact_counting && jvm_bytes < COARSEST_BYTES / 8) {
    /* An event outside the TLAB leaves the TLAB's old mark standing. Empty arrays land inside. */
    use_up_gaps(jni, self, 1, 0);
  }
}

int64_t gaps_ended_interval(JNIEnv *jni, thread_gaps *self, int64_t size_bytes) {
  if (self->doubt_position <= 0) {
    return self->armed_bytes;
  }
  int64_t gap_bytes = thread_position(jni) - size_bytes - self->doubt_position;
  self->doubt_position = 0;
  bool short_gap = gap_bytes <= LONGEST_GAP_INTERVALS * self->maybe_armed_bytes;
  return short_gap ? self->maybe_armed_bytes : self->armed_bytes;
}

static void settle_since_25(JNIEnv *jni, thread_gaps *self, int64_t finest_bytes, bool allocated) {
  /* If the callback's bytes ended the gap, this takes the event that the program would have got. */
  if (allocated && self->armed_bytes > 0 && !allocate_junk(jni, self, 0)) {
    return;
  }
  int64_t now_bytes = jvm_bytes;
  if (now_bytes > finest_bytes) {
    /* Ends a fine gap. A coarse one has no memory, so shortening it does no harm. */
    int64_t left_bytes = LONGEST_GAP_INTERVALS * finest_bytes;
    while (left_bytes > LARGE_JUNK_BYTES && allocate_junk(jni, self, LARGE_JUNK_BYTES)) {
      left_bytes -= LARGE_JUNK_BYTES;
    }
    if (left_bytes <= LARGE_JUNK_BYTES) {
      allocate_junk(jni, self, left_bytes);
    }
    self->armed_bytes = now_bytes;
  }
}

static void settle_before_25(JNIEnv *jni, thread_gaps *self, int64_t tlab_bytes,
                             int64_t finest_bytes, bool allocated) {
  /*
   * After a TLAB refill in the callback, the gap must first outlast the rest of the callback and is
   * then run again in full. That matters only where TLABs and gaps are about as small as a stack.
   */
  bool fine = wanted_bytes > 0 && wanted_bytes <= LARGE_JUNK_BYTES / 2;
  if (allocated && fine && self->armed_bytes <= wanted_bytes &&
      tlab_bytes < SMALL_TLAB_BYTES && !allocate_junk(jni, self, 4 * self->armed_bytes)) {
    return;
  }
  if (self->armed_bytes > 64 * finest_bytes) {
    /* Without a refill, junk in a callback ends no gap. But the gap's length will tell. */
    self->maybe_armed_bytes = finest_bytes;
    self->doubt_position = thread_position(jni);
  }
}

void gaps_settle(JNIEnv *jni, thread_gaps *self, int64_t tlab_bytes, int64_t finest_bytes,
                 bool allocated) {
  if (exact_counting) {
    settle_since_25(jni, self, finest_bytes, allocated);
  } else {
    settle_before_25(jni, self, tlab_bytes, finest_bytes, allocated);
  }
}
