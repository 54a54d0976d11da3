/*
 * All that the shim knows of HotSpot's memory: how far the current thread has allocated, and the
 * one word that we write, its sampler's countdown. Every function reaches the thread through the
 * JNIEnv that it is given, so no thread can touch another's.
 */
#ifndef STATMEM_HOTSPOT_H
#define STATMEM_HOTSPOT_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* A countdown that no callback uses up. */
#define OUT_OF_REACH (INT64_C(1) << 40)

/*
 * Finds the offsets, given the current thread, which must be a platform thread. The others may be
 * called only after it has returned true. Tests misplace the countdown by skew_bytes.
 */
bool hotspot_locate(JNIEnv *jni, jthread current, int64_t skew_bytes);

/* Returns the bytes that this thread has allocated. */
int64_t hotspot_position(JNIEnv *jni);

/*
 * Returns the longest countdown, up to distance_bytes, that fires within that distance on a JVM
 * that overlooks the current TLAB's bytes whenever an object lands outside it (JDK-8356372).
 */
int64_t hotspot_short_aim(JNIEnv *jni, int64_t distance_bytes);

/* Returns a value that changes whenever the JVM's own code has made room for an object. */
int64_t hotspot_tlab_state(JNIEnv *jni);

int64_t hotspot_countdown(JNIEnv *jni);

/* Only the proof may call this before the proof has passed. */
void hotspot_set_countdown(JNIEnv *jni, int64_t bytes);

#endif
