/* What jni.h needs to know of a platform. The JDK has this only for the one that it runs on. */
#ifndef STATMEM_JNI_MD_H
#define STATMEM_JNI_MD_H

#include <stdint.h>

#ifdef _WIN32
#define JNIEXPORT __declspec(dllexport)
#define JNICALL __stdcall
#else
#define JNIEXPORT __attribute__((visibility("default")))
#define JNICALL
#endif
#define JNIIMPORT

typedef int8_t jbyte;
typedef int32_t jint;
typedef int64_t jlong;

#endif
