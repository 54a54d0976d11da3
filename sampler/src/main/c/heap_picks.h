/*
 * A Poisson sample of all that a walk meets. An object's draw comes from its address, so it is the
 * same at each reference to it, and a coarser interval keeps a part of what a finer one has picked.
 */
#ifndef STATMEM_HEAP_PICKS_H
#define STATMEM_HEAP_PICKS_H

#include "heap_graph.h"

/* HeapGraph.java reads these in place. */
typedef struct {
  int64_t size_bytes;
  int32_t node;
  float coarsest_bytes; /* the interval up to which it is picked */
} Pick;

typedef struct {
  uint64_t seed;
  int64_t interval_bytes;
  int32_t most;
} Picker;

/* Returns the interval up to which an object is picked, or 0 if it is not picked now. */
float picks_draw(const Picker *picker, uint64_t address, int64_t size_bytes);

/* Doubles the interval whenever there are too many. */
void picks_add(Picker *picker, Graph *graph, Pick pick);

#endif
