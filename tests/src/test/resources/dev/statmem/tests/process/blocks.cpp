// A JNI library that takes known bytes in every way.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <string>

#define NATIVE(type, name) \
  extern "C" JNIEXPORT type JNICALL Java_dev_statmem_tests_process_MallocScenarios_##name

static void *volatile kept;

static void *take(int way, size_t bytes) {
  void *block = nullptr;
  switch (way) {
    case 0: return malloc(bytes);
    case 1: return calloc(bytes / 8, 8);
    case 2: return realloc(nullptr, bytes);
    case 3: return posix_memalign(&block, 64, bytes) == 0 ? block : nullptr;
    case 4: return aligned_alloc(8, bytes);
    case 5: return new char[bytes];
    default: return operator new(bytes, std::nothrow);
  }
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *, void *) {
  kept = malloc(64 << 20);
  return JNI_VERSION_1_8;
}

NATIVE(jlong, take)(JNIEnv *, jclass, jint way, jlong bytes) { return (jlong)take(way, bytes); }

NATIVE(void, give)(JNIEnv *, jclass, jint way, jlong block) {
  if (way == 5) {
    delete[] (char *)block;
  } else if (way == 6) {
    operator delete((void *)block);
  } else {
    free((void *)block);
  }
}

NATIVE(jlong, grow)(JNIEnv *, jclass, jlong block, jlong bytes) {
  return (jlong)realloc((void *)block, bytes);
}

// The runtime takes this one for us.
NATIVE(void, keepString)(JNIEnv *, jclass, jlong bytes) {
  static std::string text;
  text.reserve(bytes - 1);
}

NATIVE(void, takeInCritical)(JNIEnv *jni, jclass, jbyteArray array, jint count, jlong bytes) {
  void *elements = jni->GetPrimitiveArrayCritical(array, nullptr);
  for (int i = 0; i < count; i++) {
    free(kept = malloc(bytes));
  }
  jni->ReleasePrimitiveArrayCritical(array, elements, 0);
}

NATIVE(void, takeOnAThreadOfCs)(JNIEnv *, jclass, jlong bytes) {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *size) { return kept = malloc((size_t)size); }, (void *)bytes);
  pthread_join(thread, nullptr);
}

NATIVE(jboolean, isHooked)(JNIEnv *, jclass) {
  void *volatile own = (void *)malloc;
  return own != dlsym(RTLD_DEFAULT, "malloc");
}
