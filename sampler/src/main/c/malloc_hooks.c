/* Picks blocks by a Poisson process over each thread's bytes. */
#ifdef __linux__
#include "malloc_hooks.h"

#include <errno.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "code.h"
#include "malloc_blocks.h"
#include "platform.h"

_Atomic int64_t malloc_interval_bytes = -1;

typedef struct {
  int64_t left_bytes;     /* to the next pick */
  int64_t interval_bytes; /* that drew that gap */
  const void *outer;      /* the caller of a `new` whose block is not counted yet */
  uint64_t random;
} thread_state;

static _Thread_local thread_state current_thread = {.interval_bytes = -2};

static void draw_gap(thread_state *self, int64_t interval_bytes) {
  self->random = (self->random != 0 ? self->random : (uint64_t)platform_nanos() ^ (uintptr_t)self << 20) +
                 UINT64_C(0x9e3779b97f4a7c15);
  uint64_t bits = hash_mix(0, hash_mix(0, hash_mix(0, self->random)));
  self->interval_bytes = interval_bytes;
  self->left_bytes = interval_bytes < 0 ? INT64_MAX
                                        : (int64_t)(-log((double)((bits >> 11) + 1) * 0x1p-53) *
                                                    (double)interval_bytes);
}

static __attribute__((noinline)) void look_closer(thread_state *self, void *block, int64_t bytes,
                                                  const void *caller) {
  int saved = errno;
  int64_t interval_bytes = malloc_interval_bytes;
  if (interval_bytes != self->interval_bytes) {
    draw_gap(self, interval_bytes);
    self->left_bytes -= bytes;
  }
  if (self->left_bytes < 0) {
    draw_gap(self, interval_bytes);
    blocks_add(block, bytes, interval_bytes, malloc_library_at(caller));
  }
  errno = saved;
}

static inline void *count(thread_state *self, void *block, size_t bytes, const void *caller) {
  caller = self->outer != NULL ? self->outer : caller;
  self->outer = NULL;
  if (block != NULL &&
      ((self->left_bytes -= (int64_t)bytes) < 0 ||
       self->interval_bytes != atomic_load_explicit(&malloc_interval_bytes, memory_order_relaxed))) {
    look_closer(self, block, (int64_t)bytes, caller);
  }
  return block;
}

/* It comes before the real free, after which another thread may get the address. */
static inline void forget(uintptr_t block) {
  if (block != 0 && atomic_load_explicit(block_bucket((void *)block), memory_order_relaxed) != 0) {
    blocks_free((void *)block);
  }
}

/* Each of these functions takes at most three words. */
typedef void *function(uintptr_t, uintptr_t, uintptr_t);

#define TAKERS(X)                                    \
  X(malloc, 0, result, a)                            \
  X(calloc, 0, result, a * b)                        \
  X(realloc, a, result, b)                           \
  X(reallocarray, a, result, b * c)                  \
  X(aligned_alloc, 0, result, b)                     \
  X(memalign, 0, result, b)                          \
  X(valloc, 0, result, a)                            \
  X(pvalloc, 0, result, a)                           \
  X(posix_memalign, 0, (int)(intptr_t)result == 0 ? *(void **)a : NULL, c) \
  X(strdup, 0, result, strlen((char *)a) + 1)        \
  X(strndup, 0, result, result == NULL ? 0 : strlen(result) + 1)

#define OPERATORS(X, one, many, rest) X(one##rest) X(many##rest)
#define NEWS(X)                                    \
  OPERATORS(X, _Znw, _Zna, m)                      \
  OPERATORS(X, _Znw, _Zna, mRKSt9nothrow_t)        \
  OPERATORS(X, _Znw, _Zna, mSt11align_val_t)       \
  OPERATORS(X, _Znw, _Zna, mSt11align_val_tRKSt9nothrow_t)
#define DELETES(X)                                 \
  OPERATORS(X, _Zdl, _Zda, Pv)                     \
  OPERATORS(X, _Zdl, _Zda, Pvm)                    \
  OPERATORS(X, _Zdl, _Zda, PvRKSt9nothrow_t)       \
  OPERATORS(X, _Zdl, _Zda, PvSt11align_val_t)      \
  OPERATORS(X, _Zdl, _Zda, PvmSt11align_val_t)     \
  OPERATORS(X, _Zdl, _Zda, PvSt11align_val_tRKSt9nothrow_t)

#define INDEX(name) AT_##name,
#define TAKER_INDEX(name, ...) AT_##name,
enum { TAKERS(TAKER_INDEX) NEWS(INDEX) DELETES(INDEX) AT_free };

#define REAL(name) \
  ((function *)atomic_load_explicit(&malloc_hooks[AT_##name].real, memory_order_acquire))

#define TAKER(name, replaced, block, bytes)                             \
  static void *wrap_##name(uintptr_t a, uintptr_t b, uintptr_t c) {     \
    forget(replaced);                                                   \
    void *result = REAL(name)(a, b, c);                                 \
    count(&current_thread, block, bytes, __builtin_return_address(0));  \
    return result;                                                      \
  }

/* A `new` that calls a wrapped malloc is counted there, and else here. */
#define NEW(name)                                                   \
  static void *wrap_##name(uintptr_t a, uintptr_t b, uintptr_t c) { \
    thread_state *self = &current_thread;                           \
    self->outer = self->outer != NULL ? self->outer : __builtin_return_address(0); \
    void *result = REAL(name)(a, b, c);                             \
    return self->outer != NULL ? count(self, result, a, NULL) : result; \
  }

#define FREE(name)                                                  \
  static void *wrap_##name(uintptr_t a, uintptr_t b, uintptr_t c) { \
    forget(a);                                                      \
    return REAL(name)(a, b, c);                                     \
  }

TAKERS(TAKER)
NEWS(NEW)
DELETES(FREE)
FREE(free)

#define TAKER_ROW(name, ...) {#name, (void *)wrap_##name, false, false, NULL},
#define NEW_ROW(name) {#name, (void *)wrap_##name, false, true, NULL},
#define DELETE_ROW(name) {#name, (void *)wrap_##name, true, true, NULL},

hook malloc_hooks[] = {TAKERS(TAKER_ROW) NEWS(NEW_ROW) DELETES(DELETE_ROW)
                       {"free", (void *)wrap_free, true, false, NULL},
                       {NULL, NULL, false, false, NULL}};
#endif
