/* Puts the hooks into each library's import table, and takes them out. See Mallocs.java. */
#define _GNU_SOURCE
#include <jni.h>

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_shim_Mallocs_##name

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "imports.h"
#include "malloc_blocks.h"
#include "malloc_hooks.h"

enum { MAX_LIBRARIES = 1024 };

/* Only added to, under the lock. Library 0 stands for code that is in none. */
static struct {
  uintptr_t from, to;
  char name[96];
} libraries[MAX_LIBRARIES];
static _Atomic int32_t library_count = 1;

static _Atomic bool on;
static _Atomic(const void *) in_jvm;
static _Atomic uint64_t seen_loads;

static int32_t library_at(const void *code) {
  /* The newest first, since it may lie where an unloaded one did. */
  int32_t id = library_count - 1;
  while (id > 0 && ((uintptr_t)code < libraries[id].from || (uintptr_t)code >= libraries[id].to)) {
    id--;
  }
  return id;
}

static bool is_runtime(int32_t id) { return strstr(libraries[id].name, "c++.so") != NULL; }

/* The C++ runtime's own, set once it has been met. */
static _Atomic(int (*)(int (*)(void *, void *), void *)) unwind;
static _Atomic(uintptr_t (*)(void *)) address_in;

static int find_caller(void *frame, void *found) {
  enum { GO_ON = 0, STOP = 5 };
  int32_t id = library_at((void *)address_in(frame));
  if (id == 0 || is_runtime(id)) {
    return GO_ON;
  }
  *(int32_t *)found = id;
  return STOP;
}

int32_t malloc_library_at(const void *code) {
  int32_t id = library_at(code);
  /* The runtime takes a string's memory for someone else. */
  if (is_runtime(id) && unwind != NULL && address_in != NULL) {
    unwind(find_caller, &id);
  }
  return id;
}

static const char *short_name(const char *path) {
  return strrchr(path, '/') == NULL ? path : strrchr(path, '/') + 1;
}

static void note_library(const struct dl_phdr_info *library) {
  uintptr_t from = UINTPTR_MAX, to = 0;
  for (int i = 0; i < library->dlpi_phnum; i++) {
    uintptr_t start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
    uintptr_t end = start + library->dlpi_phdr[i].p_memsz;
    from = library->dlpi_phdr[i].p_type == PT_LOAD && start < from ? start : from;
    to = library->dlpi_phdr[i].p_type == PT_LOAD && end > to ? end : to;
  }
  const char *name = short_name(library->dlpi_name);
  blocks_lock();
  int32_t known = library_at((void *)from), id = library_count;
  if (id < MAX_LIBRARIES && (libraries[known].from != from ||
                             strncmp(libraries[known].name, name, sizeof libraries->name - 1) != 0)) {
    libraries[id].from = from;
    libraries[id].to = to;
    strncpy(libraries[id].name, name, sizeof libraries->name - 1);
    library_count = id + 1;
  }
  blocks_unlock();
}

static void scan(void);

/* So a JNI library has its hooks before JNI_OnLoad runs. */
static void *jvm_dlopen(const char *path, int mode) {
  void *library = dlopen(path, mode);
  if (library != NULL) {
    scan();
  }
  return library;
}

/* Java code that looks up malloc to call it has no import table. */
static void *jvm_dlsym(void *library, const char *name) {
  void *found = dlsym(library, name);
  for (hook *next = malloc_hooks; next->name != NULL && found != NULL; next++) {
    if (found == next->real && strcmp(name, next->name) == 0) {
      return next->wrapper;
    }
  }
  return found;
}

typedef struct {
  const struct dl_phdr_info *library;
  void *handle;
  bool is_jvm;
} patching;

static void swap(const import *found, void *real, void *wrapper) {
  blocks_lock();
  if (on || *found->slot == wrapper) {
    imports_write(found, on ? wrapper : real);
  }
  blocks_unlock();
}

/* Returns whether the slot leads to the hook's function, or would once it is bound. */
static bool leads_to(const patching *in, const import *found, hook *wanted) {
  void *global = dlsym(RTLD_DEFAULT, wanted->name);
  void *bound = global != NULL ? global : wanted->of_cplusplus ? dlsym(in->handle, wanted->name) : NULL;
  Dl_info provider;
  /* A library that brings its own operators is seen where those call malloc. */
  if (bound == NULL || dladdr(bound, &provider) == 0 ||
      (global == NULL && strstr(provider.dli_fname, "c++") == NULL)) {
    return false;
  }
  /* It is never closed, so the function stays. */
  if (wanted->real == NULL && (global != NULL || dlopen(provider.dli_fname, RTLD_LAZY | RTLD_NOLOAD))) {
    atomic_compare_exchange_strong(&wanted->real, &(void *){NULL}, bound);
  }
  void *now = *found->slot;
  return wanted->real == bound &&
         (now == bound || (found->lazy && imports_library_has(in->library, now)));
}

static void patch_import(const import *found, void *data) {
  const patching *in = data;
  if (in->is_jvm && strcmp(found->name, "dlopen") == 0) {
    swap(found, (void *)dlopen, (void *)jvm_dlopen);
  } else if (in->is_jvm && strcmp(found->name, "dlsym") == 0) {
    swap(found, (void *)dlsym, (void *)jvm_dlsym);
  }
  for (hook *next = malloc_hooks; next->name != NULL; next++) {
    /* Unsafe may free what a library has taken. */
    if (strcmp(found->name, next->name) == 0 && (!in->is_jvm || next->frees) &&
        (on ? *found->slot != next->wrapper && leads_to(in, found, next) : *found->slot == next->wrapper)) {
      swap(found, next->real, next->wrapper);
    }
  }
}

typedef struct {
  struct dl_phdr_info all[MAX_LIBRARIES];
  int count;
} listing;

/* The JDK's zlib has a kind of its own. */
static int list_library(struct dl_phdr_info *library, size_t size, void *data) {
  (void)size;
  listing *list = data;
  if (list->count < MAX_LIBRARIES && library->dlpi_name[0] != 0 &&
      strcmp(short_name(library->dlpi_name), "libzip.so") != 0 &&
      strncmp(short_name(library->dlpi_name), "ld-", 3) != 0 &&
      !imports_library_has(library, (void *)malloc) && !imports_library_has(library, (void *)getpid) &&
      !imports_library_has(library, (void *)list_library) &&
      (list->all[list->count].dlpi_name = strdup(library->dlpi_name)) != NULL) {
    list->all[list->count].dlpi_addr = library->dlpi_addr;
    list->count++;
  }
  return 0;
}

static int find_library(struct dl_phdr_info *library, size_t size, void *data) {
  (void)size;
  struct dl_phdr_info *wanted = data;
  bool same = library->dlpi_addr == wanted->dlpi_addr && strcmp(library->dlpi_name, wanted->dlpi_name) == 0;
  wanted->dlpi_phdr = library->dlpi_phdr;
  wanted->dlpi_phnum = library->dlpi_phnum;
  return same;
}

static int count_loads(struct dl_phdr_info *library, size_t size, void *loads) {
  (void)size;
  *(uint64_t *)loads = library->dlpi_adds;
  return 1;
}

static void patch_all(void) {
  listing *list = calloc(1, sizeof *list);
  if (list != NULL) {
    dl_iterate_phdr(list_library, list);
  }
  for (int i = 0; list != NULL && i < list->count; i++) {
    struct dl_phdr_info *library = &list->all[i];
    /* This waits for a library that is still being loaded, and keeps it from being unloaded. */
    void *handle = dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle != NULL) {
      if (dl_iterate_phdr(find_library, library)) {
        note_library(library);
        if (unwind == NULL && strstr(library->dlpi_name, "c++.so") != NULL &&
            dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD) != NULL) {
          address_in = dlsym(handle, "_Unwind_GetIP");
          unwind = dlsym(handle, "_Unwind_Backtrace");
        }
        imports_each(library, patch_import,
                     &(patching){library, handle, imports_library_has(library, in_jvm)});
      }
      dlclose(handle);
    }
    free((void *)library->dlpi_name);
  }
  free(list);
  dlerror();
}

static void scan(void) {
  uint64_t loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  if (on && loads != seen_loads) {
    patch_all();
    seen_loads = loads;
  }
}

NATIVE(jboolean, install)(JNIEnv *jni, jclass caller, jobject current, jboolean checks_jni) {
  (void)caller;
  if (!blocks_prepare(jni, current, checks_jni)) {
    return false;
  }
  in_jvm = (void *)(*jni)->GetVersion;
  for (hook *next = malloc_hooks; next->name != NULL; next++) {
    if (!next->of_cplusplus && next->real == NULL) {
      next->real = dlsym(RTLD_DEFAULT, next->name);
    }
  }
  on = true;
  patch_all();
  return true;
}

NATIVE(void, uninstall)(JNIEnv *jni, jclass caller) {
  (void)jni, (void)caller;
  malloc_interval_bytes = -1;
  on = false;
  patch_all();
}

NATIVE(void, scan)(JNIEnv *jni, jclass caller) {
  (void)jni, (void)caller;
  scan();
}

NATIVE(void, setInterval)(JNIEnv *jni, jclass caller, jlong bytes) {
  (void)jni, (void)caller;
  malloc_interval_bytes = on ? bytes : -1;
}

NATIVE(jint, drain)(JNIEnv *jni, jclass caller, jlongArray into) {
  return (void)caller, blocks_drain(jni, into);
}

NATIVE(jstring, stack)(JNIEnv *jni, jclass caller, jint id) {
  return (void)caller, blocks_stack(jni, id);
}

NATIVE(jbyteArray, library)(JNIEnv *jni, jclass caller, jint id) {
  (void)caller;
  jsize length = (jsize)strlen(libraries[id].name);
  jbyteArray name = (*jni)->NewByteArray(jni, length);
  if (name != NULL) {
    (*jni)->SetByteArrayRegion(jni, name, 0, length, (jbyte *)libraries[id].name);
  }
  return name;
}

#else

#pragma GCC diagnostic ignored "-Wunused-parameter"
NATIVE(jboolean, install)(JNIEnv *jni, jclass caller, jobject current, jboolean checks) { return 0; }
NATIVE(void, uninstall)(JNIEnv *jni, jclass caller) {}
NATIVE(void, scan)(JNIEnv *jni, jclass caller) {}
NATIVE(void, setInterval)(JNIEnv *jni, jclass caller, jlong bytes) {}
NATIVE(jint, drain)(JNIEnv *jni, jclass caller, jlongArray into) { return 0; }
NATIVE(jstring, stack)(JNIEnv *jni, jclass caller, jint id) { return NULL; }
NATIVE(jbyteArray, library)(JNIEnv *jni, jclass caller, jint id) { return NULL; }

#endif
