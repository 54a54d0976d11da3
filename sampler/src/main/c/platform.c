#define _GNU_SOURCE
#include "platform.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

int64_t platform_nanos(void) {
  LARGE_INTEGER ticks, per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return (int64_t)((double)ticks.QuadPart * 1e9 / (double)per_second.QuadPart);
}

void *platform_symbol(void *in_library, const char *name) {
  HMODULE library;
  DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  return GetModuleHandleExA(flags, in_library, &library) ? (void *)GetProcAddress(library, name)
                                                         : NULL;
}

void *platform_symbol_in_file(const char *path, const char *name) {
  HMODULE library = GetModuleHandleA(path);
  return library == NULL ? NULL : (void *)GetProcAddress(library, name);
}

#else

#include <dlfcn.h>
#include <stddef.h>
#include <time.h>

int64_t platform_nanos(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Opens that library by name, since a launcher need not have made its symbols global. */
void *platform_symbol(void *in_library, const char *name) {
  Dl_info info;
  return dladdr(in_library, &info) ? platform_symbol_in_file(info.dli_fname, name) : NULL;
}

void *platform_symbol_in_file(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == NULL) {
    return NULL;
  }
  void *symbol = dlsym(library, name);
  dlclose(library);
  return symbol;
}

#endif
