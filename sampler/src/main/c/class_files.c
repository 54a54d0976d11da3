/* The native methods of ClassFiles.java, which documents them. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "collections.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_shim_ClassFiles_##name

/* Written before the event is enabled. The class is weak, so that its loader can go. */
static jvmtiEnv *jvmti;
static jweak class_files;
static jmethodID weave;
static char names[4096];

/* Takes a name that may end in a semicolon, as in a signature. */
static bool is_wanted(const char *name) {
  char pattern[256];
  int length = snprintf(pattern, sizeof pattern, ";%.*s;", (int)strcspn(name, ";"), name);
  return length < (int)sizeof pattern && strstr(names, pattern) != NULL;
}

static void JNICALL on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint length,
                                  const unsigned char *file, jint *new_length,
                                  unsigned char **new_file) {
  (void)redefined, (void)loader, (void)domain;
  if (name == NULL || !is_wanted(name) || (*jni)->ExceptionCheck(jni)) {
    return;
  }
  jbyteArray given = (*jni)->NewByteArray(jni, length), woven = NULL;
  if (given != NULL) {
    (*jni)->SetByteArrayRegion(jni, given, 0, length, (const jbyte *)file);
    woven = (*jni)->CallStaticObjectMethod(jni, class_files, weave, given);
  }
  if (!(*jni)->ExceptionCheck(jni) && woven != NULL) {
    jsize woven_length = (*jni)->GetArrayLength(jni, woven);
    if ((*env)->Allocate(env, woven_length, new_file) == JVMTI_ERROR_NONE) {
      (*jni)->GetByteArrayRegion(jni, woven, 0, woven_length, (jbyte *)*new_file);
      *new_length = woven_length;
    }
  }
  (*jni)->ExceptionClear(jni);
}

/* In one batch, since each stops the world. */
static jvmtiError retransform(JNIEnv *jni) {
  jint count, wanted = 0;
  jclass *classes;
  jvmtiError error = (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
  if (error != JVMTI_ERROR_NONE) {
    return error;
  }
  for (jint i = 0; i < count; i++) {
    char *signature = NULL;
    (*jvmti)->GetClassSignature(jvmti, classes[i], &signature, NULL);
    if (signature != NULL && is_wanted(signature + 1)) {
      classes[wanted++] = classes[i];
    } else {
      (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
  }
  error = (*jvmti)->RetransformClasses(jvmti, wanted, classes);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
  return error;
}

static jvmtiError set_up(JNIEnv *jni, jclass caller, jstring wanted) {
  jvmtiEnv *env = collections_environment(jni);
  weave = (*jni)->GetStaticMethodID(jni, caller, "weave", "([B)[B");
  if (env == NULL || weave == NULL || (*jni)->GetStringUTFLength(jni, wanted) >= (jsize)sizeof names) {
    return JVMTI_ERROR_INVALID_ENVIRONMENT;
  }
  (*jni)->GetStringUTFRegion(jni, wanted, 0, (*jni)->GetStringLength(jni, wanted), names);
  class_files = (*jni)->NewWeakGlobalRef(jni, caller);
  jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};
  (*env)->SetEventCallbacks(env, &callbacks, sizeof callbacks);
  jvmtiError error = (*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_retransform_classes = 1});
  jvmti = error == JVMTI_ERROR_NONE ? env : NULL;
  return error;
}

NATIVE(jint, apply)(JNIEnv *jni, jclass caller, jstring wanted, jboolean on) {
  jvmtiError error = jvmti == NULL ? set_up(jni, caller, wanted) : JVMTI_ERROR_NONE;
  if (error == JVMTI_ERROR_NONE) {
    error = (*jvmti)->SetEventNotificationMode(jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE,
                                               JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
  }
  return error == JVMTI_ERROR_NONE ? retransform(jni) : error;
}

NATIVE(jclass, define)(JNIEnv *jni, jclass caller, jbyteArray file) {
  (void)caller;
  jsize length = (*jni)->GetArrayLength(jni, file);
  jbyte *bytes = (*jni)->GetByteArrayElements(jni, file, NULL);
  if (bytes == NULL) {
    return NULL;
  }
  jclass defined = (*jni)->DefineClass(jni, NULL, NULL, bytes, length);
  (*jni)->ReleaseByteArrayElements(jni, file, bytes, JNI_ABORT);
  return defined;
}
