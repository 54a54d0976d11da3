/*
 * Shows by experiment that the word which hotspot.h calls the countdown is one, before any thread
 * of the program's has it written. It runs on a thread of ours, while the JVM's own interval is
 * some KiB. Only one proof runs at a time.
 */
#ifndef STATMEM_PROOF_H
#define STATMEM_PROOF_H

#include <jvmti.h>
#include <stdint.h>

/* In the order of Proof.Outcome. The first three leave the word unwritten. */
typedef enum {
  NO_TABLES,
  WRONG_POSITION,
  WRONG_PREDICTION,
  WRONG_RESPONSE,
  COUNTS_FROM_CALLBACK_END, /* as JDK 17 and 21 do, which may also fire late */
  COUNTS_FROM_LAST_EVENT    /* as JDK 25 does */
} proof_outcome;

/* Meanwhile the current thread's events must go to proof_on_event. */
proof_outcome proof_run(JNIEnv *jni, jthread current, int64_t skew_bytes);

void proof_on_event(JNIEnv *jni);

#endif
