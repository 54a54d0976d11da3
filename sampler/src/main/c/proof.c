#include "proof.h"

#include "hotspot.h"

/*
 * A collection in the middle of a trial spoils it, so some may miss. A word that is no countdown
 * matches a trial about once in 30, and so passes with a chance under 1 in 100 million.
 */
#define TRIALS 16
#define HITS_TO_READ 8
#define HITS_TO_WRITE 3

#define MAX_OBJECT_BYTES 256
#define LONGEST_GAP_BYTES (1 << 20)
#define KNOWN_GAP_BYTES 12000
#define CALLBACK_BYTES 4000

/* These belong to the proof's thread. */
static bool located, event_came;
static int64_t gap_to_write; /* or 0, to only read */
static int64_t event_position, callback_end_position, countdown_seen;

/* Allocates the smallest array there is, since no JVM miscounts objects that fit every TLAB. */
static bool allocate(JNIEnv *jni) {
  jbyteArray junk = (*jni)->NewByteArray(jni, 0);
  if (junk == NULL) {
    (*jni)->ExceptionClear(jni);
    return false;
  }
  (*jni)->DeleteLocalRef(jni, junk);
  return true;
}

void proof_on_event(JNIEnv *jni) {
  if (!located) {
    return;
  }
  event_came = true;
  event_position = hotspot_position(jni);
  countdown_seen = hotspot_countdown(jni);
  if (gap_to_write > 0) {
    hotspot_set_countdown(jni, OUT_OF_REACH);
    while (hotspot_position(jni) - event_position < CALLBACK_BYTES && allocate(jni)) {
    }
    hotspot_set_countdown(jni, gap_to_write);
  }
  callback_end_position = hotspot_position(jni);
}

static bool run_to_event(JNIEnv *jni) {
  event_came = false;
  for (int objects = 0; objects < LONGEST_GAP_BYTES / 16 && !event_came && allocate(jni); objects++) {
  }
  return event_came;
}

static bool came_at(int64_t position, int64_t gap_bytes) {
  int64_t error_bytes = event_position - (position + gap_bytes);
  int64_t allowed_bytes = MAX_OBJECT_BYTES + gap_bytes / 32;
  return -allowed_bytes <= error_bytes && error_bytes <= allowed_bytes;
}

static bool position_follows_objects(JNIEnv *jni) {
  int64_t before = hotspot_position(jni);
  int64_t size_bytes = allocate(jni) ? hotspot_position(jni) - before : 0;
  return size_bytes > 0 && size_bytes <= MAX_OBJECT_BYTES && allocate(jni) &&
         hotspot_position(jni) == before + 2 * size_bytes;
}

static bool word_predicts_events(JNIEnv *jni) {
  int hits = 0;
  bool running = run_to_event(jni);
  for (int trial = 0; trial < TRIALS && hits < HITS_TO_READ && running; trial++) {
    int64_t from = event_position, predicted_bytes = countdown_seen;
    running = run_to_event(jni);
    hits += predicted_bytes > 0 && predicted_bytes < LONGEST_GAP_BYTES &&
            came_at(from, predicted_bytes);
  }
  return running && hits == HITS_TO_READ;
}

/* The callback's own allocations tell from where the JVM counts. */
static proof_outcome events_follow_word(JNIEnv *jni) {
  int from_event = 0, from_callback_end = 0;
  gap_to_write = KNOWN_GAP_BYTES;
  bool running = run_to_event(jni);
  for (int trial = 0; trial < TRIALS && running; trial++) {
    int64_t event = event_position, callback_end = callback_end_position;
    running = run_to_event(jni);
    if (came_at(event, KNOWN_GAP_BYTES) && ++from_event == HITS_TO_WRITE) {
      return COUNTS_FROM_LAST_EVENT;
    }
    if (came_at(callback_end, KNOWN_GAP_BYTES) && ++from_callback_end == HITS_TO_WRITE) {
      return COUNTS_FROM_CALLBACK_END;
    }
  }
  return WRONG_RESPONSE;
}

proof_outcome proof_run(JNIEnv *jni, jthread current, int64_t skew_bytes) {
  gap_to_write = 0;
  located = hotspot_locate(jni, current, skew_bytes);
  return !located                         ? NO_TABLES
         : !position_follows_objects(jni) ? WRONG_POSITION
         : !word_predicts_events(jni)     ? WRONG_PREDICTION
                                          : events_follow_word(jni);
}
