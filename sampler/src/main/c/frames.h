/*
 * Knows the current thread's stack again by its machine frames, which it only reads. It names
 * nothing and keeps no pointer. docs/internals/stacks.md has the reasoning.
 */
#ifndef STATMEM_FRAMES_H
#define STATMEM_FRAMES_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Finds the offsets, and compares a walk of the current platform thread with the JVM's own.
 * frames_hash may be called only after it has returned true.
 */
bool frames_prove(JNIEnv *jni, jvmtiEnv *jvmti, jthread current, const char *management_library,
                  bool reads_chunks);

/* Returns a hash that fixes the Java stack, or 0 if a frame is not understood. */
uint64_t frames_hash(JNIEnv *jni, jthread current);

#endif
