/*
 * Knows the current thread's stack again by its machine frames, which it only reads, by the offsets
 * that HotSpot exports for debuggers. It names nothing and keeps no pointer: a jmethodID can crash
 * the JVM once its class is unloaded.
 *
 * The JVM uses addresses again, so an address alone never stands for a frame:
 *
 * - Compiled code is hashed by its return address and the number of its compilation, which is never
 *   used twice. Code is looked up in the JVM's map each time, since a cache could outlive it.
 * - An interpreted frame is hashed by its bytecode pointer, its method's class and number, and the
 *   first 512 bytes of its tables. Those begin with the line numbers, which tells a redefined
 *   method from the one that was freed.
 * - The count of unloaded classes is in every hash, so each stack is learnt anew after an
 *   unloading.
 *
 * Each address is checked against the thread's stack, its chunk or the code cache before it is
 * read. Methods lie outside those, and are read only after a walk has reached the first frame.
 *
 * The walk gives up on a frame that is being deoptimised, on a foreign upcall and past 1,024
 * frames. It gives up on a virtual thread's frames in the heap under -Xcheck:jni, and on early
 * updates of JDK 21, whose chunks have other fields.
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
