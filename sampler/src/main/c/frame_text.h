/* Names frames without the Java heap. FrameText.java reads what this writes. */
#ifndef STATMEM_FRAME_TEXT_H
#define STATMEM_FRAME_TEXT_H

#include <jvmti.h>
#include <stddef.h>

/* Asks for what frame_text needs. */
void frame_text_prepare(jvmtiEnv *jvmti);

/* Writes a line for each frame that fits: its class, method, file and line, parted by tabs. */
void frame_text(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames, jint count, char *text,
                size_t room);

#endif
