/* The native methods of ResidentPages.java, which documents them. */
#define _GNU_SOURCE
#include <jni.h>

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_shim_ResidentPages_##name

#ifdef __linux__

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vm_tables.h"

enum { BATCH_PAGES = 16384, MAX_GUARD_PAGES = 16, MAX_STACK_BYTES = 16 << 20 };

static int64_t resident_bytes(uintptr_t from, uintptr_t to) {
  unsigned char pages[BATCH_PAGES];
  uintptr_t page = (uintptr_t)getpagesize();
  int64_t count = 0;
  for (; from < to; from += BATCH_PAGES * page) {
    size_t batch = (to - from) / page < BATCH_PAGES ? (to - from) / page : BATCH_PAGES;
    if (mincore((void *)from, batch * page, pages) != 0) {
      return -1;
    }
    for (size_t i = 0; i < batch; i++) {
      count += pages[i] & 1;
    }
  }
  return count * (int64_t)page;
}

NATIVE(jlong, ofHeap)(JNIEnv *jni, jclass caller) {
  (void)caller;
  int64_t heap = vm_static_address(jni, "Universe", "_collectedHeap");
  int64_t region = vm_offset(jni, "CollectedHeap", "_reserved");
  int64_t start = vm_offset(jni, "MemRegion", "_start");
  int64_t words = vm_offset(jni, "MemRegion", "_word_size");
  if ((heap | region | start | words) < 0) {
    return -1;
  }
  const char *reserved = *(const char **)heap + region;
  uintptr_t from = *(const uintptr_t *)(reserved + start);
  size_t bytes = *(const size_t *)(reserved + words) * sizeof(void *);
  return bytes == 0 ? -1 : resident_bytes(from, from + bytes);
}

/* A stack is writable memory of no file, straight above a few pages that guard it. */
NATIVE(jlong, ofStacks)(JNIEnv *jni, jclass caller) {
  (void)jni, (void)caller;
  FILE *maps = fopen("/proc/self/maps", "re");
  char line[512];
  uintptr_t guard_end = 0, guard_bytes = MAX_GUARD_PAGES * (uintptr_t)getpagesize();
  int64_t bytes = 0;
  while (maps != NULL && fgets(line, sizeof line, maps) != NULL) {
    char *rest;
    uintptr_t from = strtoumax(line, &rest, 16);
    uintptr_t to = *rest == '-' ? strtoumax(rest + 1, &rest, 16) : from;
    bool anonymous = strstr(rest, " 00:00 0") != NULL;
    if (from == guard_end && anonymous && strncmp(rest, " rw", 3) == 0) {
      int64_t own = resident_bytes(from, to - from < MAX_STACK_BYTES ? to : from + MAX_STACK_BYTES);
      bytes += own > 0 ? own : 0;
    }
    guard_end = anonymous && strncmp(rest, " ---", 4) == 0 && to - from <= guard_bytes ? to : 0;
  }
  if (maps != NULL) {
    fclose(maps);
  }
  return bytes;
}

#else

NATIVE(jlong, ofHeap)(JNIEnv *jni, jclass caller) { return (void)jni, (void)caller, -1; }

NATIVE(jlong, ofStacks)(JNIEnv *jni, jclass caller) { return (void)jni, (void)caller, 0; }

#endif
