/*
 * Knows the current thread's stack again by its machine frames, which it only reads. It names
 * nothing and keeps no pointer. docs/internals/stacks.md has the reasoning.
 */
#ifndef STATMEM_FRAMES_H
#define STATMEM_FRAMES_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* Finds the offsets, given the current platform thread, if this JDK's code cache is known. */
bool frames_locate(JNIEnv *jni, jvmtiEnv *jvmti, jthread current);

/*
 * Returns whether the JVM is turning a compiled frame of this thread into interpreted ones. Java
 * code must not run then: if it is deoptimised too, the JVM forgets the first frame and crashes.
 * Until frames_locate has returned true, the answer is no.
 */
bool frames_deoptimising(JNIEnv *jni);

/*
 * Locates, and compares a walk of the current platform thread with the JVM's own.
 * frames_hash may be called only after it has returned true.
 */
bool frames_prove(JNIEnv *jni, jvmtiEnv *jvmti, jthread current, const char *management_library,
                  bool reads_chunks);

/* Returns a hash that fixes the Java stack, or 0 if a frame is not understood. */
uint64_t frames_hash(JNIEnv *jni, jthread current);

#endif
