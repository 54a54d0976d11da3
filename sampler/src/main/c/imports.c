#define _GNU_SOURCE
#ifdef __linux__
#include "imports.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __aarch64__
enum { CALLED = R_AARCH64_JUMP_SLOT, ADDRESSED = R_AARCH64_GLOB_DAT };
#else
enum { CALLED = R_X86_64_JUMP_SLOT, ADDRESSED = R_X86_64_GLOB_DAT };
#endif

static const Elf64_Phdr *segment(const struct dl_phdr_info *library, uint32_t type, uintptr_t at) {
  for (const Elf64_Phdr *next = library->dlpi_phdr;
       next < library->dlpi_phdr + library->dlpi_phnum; next++) {
    if (next->p_type == type &&
        (at == 0 || at - library->dlpi_addr - next->p_vaddr < next->p_memsz)) {
      return next;
    }
  }
  return NULL;
}

bool imports_library_has(const struct dl_phdr_info *library, const void *address) {
  return segment(library, PT_LOAD, (uintptr_t)address) != NULL;
}

static uintptr_t entry(const struct dl_phdr_info *library, int64_t tag) {
  const Elf64_Phdr *dynamic = segment(library, PT_DYNAMIC, 0);
  for (const Elf64_Dyn *next = dynamic == NULL ? NULL : (void *)(library->dlpi_addr + dynamic->p_vaddr);
       next != NULL && next->d_tag != DT_NULL; next++) {
    if (next->d_tag == tag) {
      return next->d_un.d_ptr;
    }
  }
  return 0;
}

/* glibc has added the library's base to these, and musl has not. */
static const void *table(const struct dl_phdr_info *library, int64_t tag) {
  uintptr_t at = entry(library, tag);
  return (void *)(at == 0 || at >= library->dlpi_addr ? at : at + library->dlpi_addr);
}

static uintptr_t page_of(uintptr_t address) { return address & -(uintptr_t)getpagesize(); }

void imports_each(const struct dl_phdr_info *library, void (*visit)(const import *, void *),
                  void *data) {
  static const int64_t lists[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  const Elf64_Sym *symbols = table(library, DT_SYMTAB);
  const char *names = table(library, DT_STRTAB);
  for (int list = 0; list < 2; list++) {
    const Elf64_Rela *relocations = table(library, lists[list][0]);
    size_t count = relocations == NULL ? 0 : entry(library, lists[list][1]) / sizeof(Elf64_Rela);
    for (size_t i = 0; i < count; i++) {
      uint32_t type = ELF64_R_TYPE(relocations[i].r_info);
      if (type == CALLED || type == ADDRESSED) {
        uintptr_t slot = library->dlpi_addr + relocations[i].r_offset;
        /* The loader protects only the whole pages of this segment. */
        const Elf64_Phdr *sealed = segment(library, PT_GNU_RELRO, slot);
        import found = {
            names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, (void **)slot,
            sealed != NULL && slot < page_of(library->dlpi_addr + sealed->p_vaddr + sealed->p_memsz),
            .lazy = type == CALLED};
        visit(&found, data);
      }
    }
  }
}

bool imports_write(const import *found, void *function) {
  void *page = (void *)page_of((uintptr_t)found->slot);
  if (found->read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) {
    return false;
  }
  __atomic_store_n(found->slot, function, __ATOMIC_RELEASE);
  if (found->read_only) {
    mprotect(page, 1, PROT_READ);
  }
  return true;
}
#endif
