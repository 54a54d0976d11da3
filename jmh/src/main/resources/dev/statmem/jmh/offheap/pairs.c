#include <stdlib.h>

/* Takes and frees so many blocks of 32 bytes. */
void Java_dev_statmem_jmh_offheap_ProcessCost_pairs(void *jni, void *type, int count) {
  for (int i = 0; i < count; i++) {
    void *volatile block = malloc(32);
    free(block);
  }
}
