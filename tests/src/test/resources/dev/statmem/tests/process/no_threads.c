/* Preloaded, it refuses every thread once there is a file "no-threads". */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

int pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*work)(void *), void *data) {
  __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
  return access("no-threads", F_OK) == 0 ? EAGAIN : real(thread, how, work, data);
}
