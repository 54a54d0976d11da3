/* One thread uses it, for seconds. Small blocks are used again, and large ones give pages back. */
#define _GNU_SOURCE
#ifdef __linux__
#include "copy_memory.h"

#include <malloc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALL_UNITS = 64, LARGEST_PAGE = 65536 };

typedef struct header {
  size_t units; /* of the block behind it, each as large as a header */
  struct header *next_free;
} header;

static header *first, *next, *end, *free_blocks[SMALL_UNITS];

bool copy_memory_open(size_t bytes) {
  next = first =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (first == MAP_FAILED) {
    return false;
  }
  end = first + bytes / sizeof(header);
  return true;
}

static bool is_ours(void *block) {
  return (uintptr_t)block - (uintptr_t)first < (uintptr_t)end - (uintptr_t)first;
}

void *copy_malloc(size_t bytes) {
  size_t units = bytes / sizeof(header) + 1;
  header *block = units < SMALL_UNITS ? free_blocks[units] : NULL;
  if (block != NULL) {
    free_blocks[units] = block->next_free;
    return memset(block + 1, 0, bytes);
  } else if (units >= (size_t)(end - next)) {
    return NULL;
  }
  block = next;
  next += 1 + units;
  block->units = units;
  return block + 1;
}

void *copy_calloc(size_t count, size_t bytes) { return copy_malloc(count * bytes); }

void copy_free(void *block) {
  if (!is_ours(block)) {
    return;
  }
  header *freed = (header *)block - 1;
  uintptr_t from = ((uintptr_t)block + LARGEST_PAGE) & -(uintptr_t)LARGEST_PAGE;
  uintptr_t to = (uintptr_t)(freed + freed->units) & -(uintptr_t)LARGEST_PAGE;
  if (freed->units < SMALL_UNITS) {
    freed->next_free = free_blocks[freed->units];
    free_blocks[freed->units] = freed;
  } else if (from < to) {
    madvise((void *)from, to - from, MADV_DONTNEED);
  }
}

void *copy_realloc(void *old, size_t bytes) {
  void *block = copy_malloc(bytes);
  if (block != NULL && old != NULL) {
    size_t had = is_ours(old) ? ((header *)old - 1)->units * sizeof(header) : malloc_usable_size(old);
    memcpy(block, old, had < bytes ? had : bytes);
    copy_free(old);
  }
  return block;
}
#endif
