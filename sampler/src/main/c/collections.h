#ifndef STATMEM_COLLECTIONS_H
#define STATMEM_COLLECTIONS_H

#include <jvmti.h>
#include <stdint.h>

/* The collector's pauses, counted between GcEvents.start and stop. */
extern _Atomic int64_t collections_pauses;

/* Returns a new environment without capabilities, or NULL. */
jvmtiEnv *collections_environment(JNIEnv *jni);

#endif
