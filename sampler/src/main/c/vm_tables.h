/* The tables in which HotSpot describes its own data for debuggers. */
#ifndef STATMEM_VM_TABLES_H
#define STATMEM_VM_TABLES_H

#include <jni.h>
#include <stdint.h>

/* Each of these returns -1 for what this JVM doesn't describe. */
int64_t vm_offset(JNIEnv *jni, const char *type, const char *field);
int64_t vm_static_address(JNIEnv *jni, const char *type, const char *field);
int64_t vm_size(JNIEnv *jni, const char *type);

/* Returns where one of the JVM's flags is kept, or NULL. */
void *vm_flag(JNIEnv *jni, const char *name);

/* Returns how far any thread's JNIEnv lies inside it, given the current platform thread, or -1. */
int64_t vm_environment_offset(JNIEnv *jni, jobject current);

#endif
