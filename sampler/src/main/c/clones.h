/*
 * Keeps the JVM from posting an allocation event inside Object.clone. There, generational ZGC may
 * make the copy old before it is filled in, and then loses what it refers to (JDK-8383421). Code
 * that C2 has compiled clones by itself, and allows for that.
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
