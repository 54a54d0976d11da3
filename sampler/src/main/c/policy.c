#include "policy.h"

#include <stdatomic.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

/* Level n stands for an interval of 1 KiB << n. It holds while its credit of bytes is positive. */
#define LEVELS 7
#define MAX_CREDIT_BYTES (64 * MIB)

/* A suspect object pays for this many times its bytes, so a share of 3% holds its level. */
#define SUSPECT_FACTOR 32

/* The JVM sizes a TLAB so that a thread refills it this often between two collections. */
#define REFILLS_PER_CYCLE 50

/* The JVM retires a TLAB with less than this part left, so smaller objects never land outside. */
#define TLAB_WASTE_FRACTION 64

#define FIRST_CYCLE_BYTES (16 * MIB)
#define HARMLESS_THREAD_STARTS 8
#define THREAD_START_LEVEL 1
#define THREAD_START_CREDIT_BYTES (512 * KIB)

/* Plain counters, each meaningful alone, so no ordering between them is needed. */
static _Atomic int64_t credit_bytes[LEVELS];
static _Atomic int64_t max_tlab;
static _Atomic int64_t collections;
static _Atomic int64_t cycle_bytes, last_cycle_bytes;
static _Atomic int64_t cycle_threads, last_cycle_threads;
static _Atomic int64_t suspect_bytes;
static _Atomic int64_t thread_starts;

static int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }

static int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }

void policy_reset(int64_t max_tlab_bytes) {
  for (int level = 0; level < LEVELS; level++) {
    credit_bytes[level] = 0;
  }
  max_tlab = max_tlab_bytes;
  cycle_bytes = 0;
  last_cycle_bytes = FIRST_CYCLE_BYTES;
  cycle_threads = 0;
  last_cycle_threads = 1;
  suspect_bytes = 0;
  thread_starts = 0;
}

void policy_on_collection(void) {
  /* The short pauses of a concurrent cycle, with little allocated between, start no new TLABs. */
  if (cycle_bytes >= 2 * MIB) {
    last_cycle_bytes = atomic_exchange(&cycle_bytes, 0);
    last_cycle_threads = max(1, atomic_exchange(&cycle_threads, 0));
    collections++;
  }
}

static void add_credit(int level, int64_t bytes) {
  int64_t credit = credit_bytes[level];
  if (credit < MAX_CREDIT_BYTES) {
    credit_bytes[level] += min(bytes, MAX_CREDIT_BYTES - credit) - min(credit, 0);
  }
}

/* Follows the JVM's own sizing: by the thread's history, or by the average while it has none. */
static int64_t estimate_tlab_bytes(policy_thread *thread, int64_t estimated_bytes) {
  int64_t now = collections + 1;
  if (thread->collection != now) {
    if (thread->collection != 0) {
      thread->bytes_per_cycle = (thread->bytes_per_cycle + thread->bytes) / 2;
      thread->cycles += thread->cycles < 3;
    }
    thread->collection = now;
    thread->bytes = 0;
    cycle_threads++;
  }
  thread->bytes += estimated_bytes;
  cycle_bytes += estimated_bytes;
  int64_t share = thread->cycles == 3
                      ? thread->bytes_per_cycle
                      : last_cycle_bytes / max(last_cycle_threads, cycle_threads);
  return min(share / REFILLS_PER_CYCLE, max_tlab);
}

void policy_on_event(policy_thread *thread, int64_t size_bytes, int64_t estimated_bytes) {
  for (int level = 0; level < LEVELS; level++) {
    if (credit_bytes[level] > 0) {
      credit_bytes[level] -= estimated_bytes;
    }
  }
  if (max_tlab == 0) {
    return;
  }
  thread->tlab_bytes = estimate_tlab_bytes(thread, estimated_bytes);
  int64_t waste_bytes = thread->tlab_bytes / TLAB_WASTE_FRACTION;
  if (size_bytes >= max(waste_bytes, KIB / 2)) {
    int level = 0;
    while (level + 1 < LEVELS && KIB << (level + 1) <= waste_bytes) {
      level++;
    }
    add_credit(level, SUSPECT_FACTOR * estimated_bytes);
    suspect_bytes += estimated_bytes;
  }
}

bool policy_on_thread_start(void) {
  if (++thread_starts <= HARMLESS_THREAD_STARTS) {
    return false;
  }
  add_credit(THREAD_START_LEVEL, THREAD_START_CREDIT_BYTES);
  return true;
}

int64_t policy_interval(int64_t wanted_bytes) {
  for (int level = 0; level < LEVELS; level++) {
    if (credit_bytes[level] > 0) {
      return min(wanted_bytes, KIB << level);
    }
  }
  return min(wanted_bytes, COARSEST_BYTES);
}

int64_t policy_suspect_bytes(void) { return suspect_bytes; }

int64_t policy_thread_starts(void) { return max(0, thread_starts - HARMLESS_THREAD_STARTS); }
