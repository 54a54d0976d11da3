#include "heap_picks.h"

#include <math.h>

float picks_draw(const Picker *picker, uint64_t address, int64_t size_bytes) {
  uint64_t hash = graph_mix(graph_mix(address ^ picker->seed));
  double uniform = ((double)(hash >> 12) + 0.5) * 0x1p-52;
  /* The gap is never below the uniform number, which spares nearly every object the logarithm. */
  if (uniform * (double)picker->interval_bytes > (double)size_bytes) {
    return 0;
  }
  float coarsest_bytes = (float)((double)size_bytes / -log1p(-uniform));
  return coarsest_bytes >= (float)picker->interval_bytes ? coarsest_bytes : 0;
}

void picks_add(Picker *picker, Graph *graph, Pick pick) {
  Pick *room = graph_append(graph, &graph->picks, sizeof(Pick));
  if (room != NULL) {
    *room = pick;
  }
  while (graph->picks.count > picker->most) {
    Pick *picks = graph->picks.items;
    int32_t kept = 0;
    picker->interval_bytes *= 2;
    for (int32_t i = 0; i < graph->picks.count; i++) {
      if (picks[i].coarsest_bytes >= (float)picker->interval_bytes) {
        picks[kept++] = picks[i];
      }
    }
    graph->picks.count = kept;
  }
}
