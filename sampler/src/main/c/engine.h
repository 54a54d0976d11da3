/* What the JVMTI engine's threads share: the intervals, the counters and the way back into Java. */
#ifndef STATMEM_ENGINE_H
#define STATMEM_ENGINE_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

#define PAUSED (-1)

/* In the order of NativeSampler.Statistic. */
enum { EVENTS, FINE_EVENTS, FAILURES, SKIPPED_CLONES, JUNK_BYTES, COUNTERS };

/* Written by start, before it enables events. Weak, so that our class loader can go after close. */
extern jvmtiEnv *jvmti;
extern jweak sampler_class, thread_death_class;
extern jmethodID allocated_bytes;
extern bool exact_counting;

extern _Atomic bool running;
extern _Atomic int64_t wanted_bytes;
extern _Atomic int64_t counters[COUNTERS];

/* Our copy of the JVM's interval. Only update_interval writes it. */
extern _Atomic int64_t jvm_bytes;

void count(int counter, int64_t amount);

/*
 * Moves the JVM to the interval that is due. Returns false if another thread is at it. That thread
 * looks again before it leaves.
 */
bool update_interval(void);

/* An exception left pending would be thrown at the application's `new`. Only its own may stay. */
bool contain_exception(JNIEnv *jni);

/* Returns the bytes that this thread has allocated, or at most 0 if they are unknown. */
int64_t thread_position(JNIEnv *jni);

#endif
