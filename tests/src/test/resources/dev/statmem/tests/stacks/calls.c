/* The native methods of NativeCalls.java. */
#include <jni.h>
#include <pthread.h>

#define NATIVE(name) JNIEXPORT void JNICALL Java_dev_statmem_tests_stacks_NativeCalls_##name

static JavaVM *vm;

NATIVE(callBack)(JNIEnv *jni, jclass caller, jobject work) {
  (*jni)->NewByteArray(jni, 1000);
  jclass runnable = (*jni)->FindClass(jni, "java/lang/Runnable");
  (*jni)->CallVoidMethod(jni, work, (*jni)->GetMethodID(jni, runnable, "run", "()V"));
}

static void *attach_twice(void *work) {
  for (int time = 0; time < 2; time++) {
    JNIEnv *jni;
    (*vm)->AttachCurrentThread(vm, (void **)&jni, NULL);
    /* With no Java frame at all. */
    for (int i = 0; i < 20; i++) {
      (*jni)->DeleteLocalRef(jni, (*jni)->NewByteArray(jni, 1000));
    }
    Java_dev_statmem_tests_stacks_NativeCalls_callBack(jni, NULL, work);
    (*vm)->DetachCurrentThread(vm);
  }
  return NULL;
}

NATIVE(onAttachedThread)(JNIEnv *jni, jclass caller, jobject work) {
  (*jni)->GetJavaVM(jni, &vm);
  jobject shared = (*jni)->NewGlobalRef(jni, work);
  pthread_t thread;
  pthread_create(&thread, NULL, attach_twice, shared);
  pthread_join(thread, NULL);
  (*jni)->DeleteGlobalRef(jni, shared);
}
