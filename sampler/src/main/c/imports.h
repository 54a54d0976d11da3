/* The slots through which a loaded library calls the functions of others. Only for Linux. */
#ifndef STATMEM_IMPORTS_H
#define STATMEM_IMPORTS_H

#include <link.h>
#include <stdbool.h>

typedef struct {
  const char *name;
  void **slot;
  bool read_only;
  bool lazy; /* until the first call, it may lead into the library itself */
} import;

bool imports_library_has(const struct dl_phdr_info *library, const void *address);

/* The caller keeps the library loaded, as dl_iterate_phdr does. */
void imports_each(const struct dl_phdr_info *library, void (*visit)(const import *, void *),
                  void *data);

/* Returns false if the system forbids it. */
bool imports_write(const import *found, void *function);

#endif
