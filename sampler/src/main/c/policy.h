/*
 * Chooses the JVM's own sampling interval. It is one value for the whole JVM and events cost time,
 * so it is finer than the user's only while one of the JVM's two biases needs diluting. The biases,
 * and the measurements behind the constants, are in docs/estimates.md.
 *
 * Any thread may call any function. None blocks.
 */
#ifndef STATMEM_POLICY_H
#define STATMEM_POLICY_H

#include <stdbool.h>
#include <stdint.h>

/* The JVM's default. Going no coarser bounds the junk that priming allocates. */
#define COARSEST_BYTES (512 * 1024)

/* What the policy knows of one thread. It belongs to that thread, and starts zeroed. */
typedef struct {
  int64_t collection;         /* the count of collections at its last event, plus 1 */
  int64_t bytes;              /* allocated since that collection */
  int64_t bytes_per_cycle;    /* its recent average between two collections */
  int64_t tlab_bytes;         /* our estimate of its TLAB */
  int cycles;
} policy_thread;

/* max_tlab_bytes is 0 on a JVM that counts allocations outside the TLAB correctly. */
void policy_reset(int64_t max_tlab_bytes);

void policy_on_collection(void);

/* An event stood for estimated_bytes of allocation. */
void policy_on_event(policy_thread *thread, int64_t size_bytes, int64_t estimated_bytes);

/* Returns whether threads start often enough for their repeating seeds to matter. */
bool policy_on_thread_start(void);

/* Returns the JVM's interval for a wanted one. */
int64_t policy_interval(int64_t wanted_bytes);

/* Returns the estimated bytes of objects that may have landed outside a TLAB. */
int64_t policy_suspect_bytes(void);

int64_t policy_thread_starts(void);

#endif
