/* What other libraries call in the place of malloc and its relatives. Only for Linux. */
#ifndef STATMEM_MALLOC_HOOKS_H
#define STATMEM_MALLOC_HOOKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *name;
  void *wrapper;
  bool frees;
  bool of_cplusplus;
  _Atomic(void *) real; /* set once, before the wrapper is used */
} hook;

/* It ends with one that has no name. */
extern hook malloc_hooks[];

/* The mean gap between picks, or -1 for none. */
extern _Atomic int64_t malloc_interval_bytes;

/* Returns the library on whose behalf some code is running now, or 0. malloc_libraries.c provides it. */
int32_t malloc_library_at(const void *code);

#endif
