/* The least that any search by JVMTI can cost: a walk of the heap that tags and records nothing. */
#include <jvmti.h>

static jint JNICALL visit(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                          jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                          jlong *referrer_tag, jint length, void *data) {
  return JVMTI_VISIT_OBJECTS;
}

JNIEXPORT jint JNICALL Java_dev_statmem_jmh_holders_EmptyWalk_walk(JNIEnv *jni, jclass self,
                                                                   jobject start) {
  JavaVM *vm;
  jvmtiEnv *jvmti;
  (*jni)->GetJavaVM(jni, &vm);
  (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
  (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1});
  jvmtiHeapCallbacks callbacks = {.heap_reference_callback = visit};
  jvmtiError error = (*jvmti)->FollowReferences(jvmti, 0, NULL, start, &callbacks, NULL);
  (*jvmti)->DisposeEnvironment(jvmti);
  return error;
}
