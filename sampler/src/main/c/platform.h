/* All that the shim asks of the operating system. */
#ifndef STATMEM_PLATFORM_H
#define STATMEM_PLATFORM_H

#include <stdint.h>

/* Reads a clock that never goes back. */
int64_t platform_nanos(void);

/* Returns what the library that holds an address exports under a name, or NULL. */
void *platform_symbol(void *in_library, const char *name);

/* As that, for a library that has been loaded from a file. */
void *platform_symbol_in_file(const char *path, const char *name);

#endif
