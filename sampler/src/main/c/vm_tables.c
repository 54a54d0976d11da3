#include "vm_tables.h"

#include <string.h>

#include "platform.h"

#define MAX_THREAD_BYTES 65536

/* One of HotSpot's tables, and where its columns lie in a row. */
typedef struct {
  int64_t rows, stride, type_at, field_at, offset_at, address_at, size_at;
} table;

/* Found once, since that is slow. Threads that race here write the same values. */
static table fields, types;

/* Returns a word that HotSpot exports, or -1. */
static int64_t exported(JNIEnv *jni, const char *name) {
  int64_t *word = platform_symbol((void *)(*jni)->GetVersion, name); /* in HotSpot's library */
  return word == NULL ? -1 : *word;
}

static void find_tables(JNIEnv *jni) {
  if (fields.stride == 0) {
    types = (table){exported(jni, "gHotSpotVMTypes"),
                    exported(jni, "gHotSpotVMTypeEntryArrayStride"),
                    exported(jni, "gHotSpotVMTypeEntryTypeNameOffset"),
                    .size_at = exported(jni, "gHotSpotVMTypeEntrySizeOffset")};
    fields = (table){exported(jni, "gHotSpotVMStructs"),
                     exported(jni, "gHotSpotVMStructEntryArrayStride"),
                     exported(jni, "gHotSpotVMStructEntryTypeNameOffset"),
                     exported(jni, "gHotSpotVMStructEntryFieldNameOffset"),
                     exported(jni, "gHotSpotVMStructEntryOffsetOffset"),
                     exported(jni, "gHotSpotVMStructEntryAddressOffset"),
                     .size_at = -1};
  }
}

/* Returns one column of a type's row, or with a field's name of that field's row. */
static int64_t look_up(const table *in, const char *type, const char *field, int64_t column_at) {
  if (in->rows == 0 || (in->rows | in->stride | in->type_at | in->field_at | column_at) < 0) {
    return -1;
  }
  for (char *row = (char *)(intptr_t)in->rows; *(char **)(row + in->type_at); row += in->stride) {
    if ((field == NULL || strcmp(*(char **)(row + in->field_at), field) == 0) &&
        strcmp(*(char **)(row + in->type_at), type) == 0) {
      return *(int64_t *)(row + column_at);
    }
  }
  return -1;
}

int64_t vm_offset(JNIEnv *jni, const char *type, const char *field) {
  find_tables(jni);
  return look_up(&fields, type, field, fields.offset_at);
}

int64_t vm_static_address(JNIEnv *jni, const char *type, const char *field) {
  find_tables(jni);
  return look_up(&fields, type, field, fields.address_at);
}

int64_t vm_size(JNIEnv *jni, const char *type) {
  find_tables(jni);
  return look_up(&types, type, NULL, types.size_at);
}

void *vm_flag(JNIEnv *jni, const char *name) {
  int64_t flags = vm_static_address(jni, "JVMFlag", "flags");
  int64_t count = vm_static_address(jni, "JVMFlag", "numFlags"), stride = vm_size(jni, "JVMFlag");
  int64_t name_at = vm_offset(jni, "JVMFlag", "_name"), value_at = vm_offset(jni, "JVMFlag", "_addr");
  for (size_t i = 0; (flags | count | stride | name_at | value_at) >= 0 && i < *(size_t *)count; i++) {
    const char *flag = *(const char **)flags + i * stride, *own = *(const char **)(flag + name_at);
    if (own != NULL && strcmp(own, name) == 0) {
      return *(void **)(flag + value_at);
    }
  }
  return NULL;
}

int64_t vm_environment_offset(JNIEnv *jni, jobject current) {
  jfieldID eetop = (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, current), "eetop", "J");
  (*jni)->ExceptionClear(jni);
  int64_t offset = eetop == NULL ? -1 : (intptr_t)jni - (*jni)->GetLongField(jni, current, eetop);
  return offset > 0 && offset <= MAX_THREAD_BYTES ? offset : -1;
}
