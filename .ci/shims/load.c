/* Loads a library with every symbol bound, and looks up the names that follow its path. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **words) {
  void *library = dlopen(words[1], RTLD_NOW);
  for (int i = 2; i < count; i++) {
    if (library == NULL || dlsym(library, words[i]) == NULL) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
  }
  printf("musl loaded the shim and found %d functions\n", count - 2);
  return 0;
}
