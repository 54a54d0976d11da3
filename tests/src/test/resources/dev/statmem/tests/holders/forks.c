/* A library that would notice a fork, and that keeps malloc's lock busy. */
#define _GNU_SOURCE
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic int disturbances;

static void on_fork(void) { disturbances++; }

static void on_signal(int number) { disturbances += number != 0; }

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *unused) {
  pthread_atfork(on_fork, on_fork, on_fork);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
  return JNI_VERSION_1_8;
}

JNIEXPORT jint JNICALL Java_dev_statmem_tests_holders_CopyScenarios_disturbances(JNIEnv *jni,
                                                                                 jclass type) {
  return disturbances;
}

/* It stays in native code, so a safepoint does not stop it. */
JNIEXPORT void JNICALL Java_dev_statmem_tests_holders_CopyScenarios_churnMalloc(JNIEnv *jni,
                                                                                jclass type) {
  for (int i = 0; i < 1000000; i++) {
    void *volatile block = malloc(2000 + i % 50000);
    free(block);
  }
}
