/* The malloc of a copy of the process. The usual one may be locked by a thread that it lacks. */
#ifndef STATMEM_COPY_MEMORY_H
#define STATMEM_COPY_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* Reserves addresses, and returns whether it could. The others may be called only after that. */
bool copy_memory_open(size_t bytes);

void *copy_malloc(size_t bytes);
void *copy_calloc(size_t count, size_t bytes);
void *copy_realloc(void *old, size_t bytes);
void copy_free(void *block);

#endif
