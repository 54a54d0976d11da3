#include "vm_tables.h"

#include <string.h>

#include "platform.h"

#define MAX_THREAD_BYTES 65536

/* Returns the word that HotSpot exports as gHotSpotVM<table><suffix>, or -1. */
static int64_t exported(JNIEnv *jni, const char *table, const char *suffix) {
  char name[64] = "gHotSpotVM";
  void *jvm = (void *)(*jni)->GetVersion; /* any address in HotSpot's library */
  int64_t *word = platform_symbol(jvm, strcat(strcat(name, table), suffix));
  return word == NULL ? -1 : *word;
}

/* Returns one column of a type's row, or with a field's name of that field's row. */
static int64_t look_up(JNIEnv *jni, const char *type, const char *field, const char *column) {
  const char *table = field == NULL ? "Type" : "Struct";
  int64_t rows = exported(jni, table, "s");
  int64_t stride = exported(jni, table, "EntryArrayStride");
  int64_t type_at = exported(jni, table, "EntryTypeNameOffset");
  int64_t field_at = field == NULL ? 0 : exported(jni, table, "EntryFieldNameOffset");
  int64_t value_at = exported(jni, table, column);
  if (rows == 0 || (rows | stride | type_at | field_at | value_at) < 0) {
    return -1;
  }
  for (char *row = (char *)(intptr_t)rows; *(char **)(row + type_at) != NULL; row += stride) {
    if ((field == NULL || strcmp(*(char **)(row + field_at), field) == 0) &&
        strcmp(*(char **)(row + type_at), type) == 0) {
      return *(int64_t *)(row + value_at);
    }
  }
  return -1;
}

int64_t vm_offset(JNIEnv *jni, const char *type, const char *field) {
  return look_up(jni, type, field, "EntryOffsetOffset");
}

int64_t vm_static_address(JNIEnv *jni, const char *type, const char *field) {
  return look_up(jni, type, field, "EntryAddressOffset");
}

int64_t vm_size(JNIEnv *jni, const char *type) {
  return look_up(jni, type, NULL, "EntrySizeOffset");
}

int64_t vm_environment_offset(JNIEnv *jni, jobject current) {
  jfieldID eetop = (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, current), "eetop", "J");
  (*jni)->ExceptionClear(jni);
  int64_t offset = eetop == NULL ? -1 : (intptr_t)jni - (*jni)->GetLongField(jni, current, eetop);
  return offset > 0 && offset <= MAX_THREAD_BYTES ? offset : -1;
}
