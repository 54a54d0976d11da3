/*
 * The blocks of malloc's that were picked, from their pick until the aggregator has heard of their
 * free. Mallocs.java documents the native methods. Only for Linux.
 */
#ifndef STATMEM_MALLOC_BLOCKS_H
#define STATMEM_MALLOC_BLOCKS_H

#include <jni.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { BLOCK_BUCKET_BITS = 16 };

/* The first block of each bucket, or 0. A free that finds 0 is done. */
extern _Atomic int32_t block_buckets[1 << BLOCK_BUCKET_BITS];

static inline _Atomic int32_t *block_bucket(const void *address) {
  return &block_buckets[(uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BLOCK_BUCKET_BITS)];
}

/* Comes before the others, on a platform thread. Returns false if the JVM refuses. */
bool blocks_prepare(JNIEnv *jni, jobject current, bool checks_jni);

/* Any thread may call these two, in whatever state the JVM has it. */
void blocks_add(void *address, int64_t size_bytes, int64_t interval_bytes, int32_t library);
void blocks_free(void *address);

/* Moves what has changed into the array, and returns the words used. */
jint blocks_drain(JNIEnv *jni, jlongArray into);

jstring blocks_stack(JNIEnv *jni, jint stack);

/* A lock that takes no memory. Its holder calls nothing that could wait. */
void blocks_lock(void);
void blocks_unlock(void);

#endif
