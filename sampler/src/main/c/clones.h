/*
 * Keeps the JVM from posting an allocation event inside Object.clone. There, generational ZGC may
 * make the copy old before it is filled in, and then loses what it refers to (JDK-8383421). Code
 * that C2 has compiled clones by itself, and allows for that: 1,200 such events that were each held
 * across several collections did no harm, where the native method's crashed the JVM in seconds.
 *
 * Object.clone is bound to a wrapper, which puts the thread's countdown out of reach for the call.
 * If the copy has passed the target, the wrapper takes the sample afterwards. That needs aiming,
 * and the exact counting of JDK 25. Other threads get no event until the wrapper is bound.
 */
#ifndef STATMEM_CLONES_H
#define STATMEM_CLONES_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* Is told of a copy that the JVM's sampler has not seen, whose thread has no countdown yet. */
typedef void clone_handler(JNIEnv *jni, jobject copy, int64_t countdown_bytes, bool tlab_changed);

/*
 * Binds Object.clone to a wrapper, or with NULL to the JVM's own function again. The countdown must
 * have passed its proof.
 */
bool clones_bind(JNIEnv *jni, clone_handler *handler);

#endif
