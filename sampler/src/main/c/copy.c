#define _GNU_SOURCE
#include "copy.h"

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "copy_memory.h"
#include "imports.h"
#include "platform.h"

enum { MAX_REDIRECTS = 32, NICENESS = 3, READY_NANOS = 100000000, POLL_NANOS = 100000 };

/* The host writes these before a fork. Searches take turns. */
static struct {
  import from;
  void *to;
} redirects[MAX_REDIRECTS];
static int redirect_count;
static bool finds_clock;
static struct dl_phdr_info jvm;
static _Atomic bool *ready;
static bool (*done)(void);

void *copy_share(size_t bytes) {
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void copy_unshare(void *memory, size_t bytes) {
  if (memory != NULL) {
    munmap(memory, bytes);
  }
}

void copy_finish(void) { syscall(SYS_exit_group, 0); }

/* Ends the copy before the JVM adds the walk to its counters, whose file the host shares. */
static int read_clock(clockid_t clock, struct timespec *into) {
  if (done()) {
    copy_finish();
  }
  return clock_gettime(clock, into);
}

static void note_import(const import *found, void *in_jvm) {
  bool clock = in_jvm != NULL && strcmp(found->name, "clock_gettime") == 0;
  void *to = clock                                  ? (void *)read_clock
             : strcmp(found->name, "malloc") == 0  ? (void *)copy_malloc
             : strcmp(found->name, "calloc") == 0  ? (void *)copy_calloc
             : strcmp(found->name, "realloc") == 0 ? (void *)copy_realloc
             : strcmp(found->name, "free") == 0    ? (void *)copy_free
                                                   : NULL;
  if (to != NULL && redirect_count < MAX_REDIRECTS) {
    redirects[redirect_count].from = *found;
    redirects[redirect_count++].to = to;
    finds_clock |= clock;
  }
}

static int note_library(struct dl_phdr_info *library, size_t size, void *in_jvm) {
  (void)size;
  bool is_jvm = imports_library_has(library, in_jvm);
  if (is_jvm) {
    jvm = *library;
  }
  if (is_jvm || imports_library_has(library, (void *)note_library)) {
    imports_each(library, note_import, is_jvm ? in_jvm : NULL);
  }
  return 0;
}

bool copy_prepare(JNIEnv *jni) {
  if (ready == NULL && (ready = copy_share(sizeof *ready)) != NULL) {
    dl_iterate_phdr(note_library, (void *)(*jni)->GetVersion);
  }
  return finds_clock;
}

void *copy_find_in_jvm(const void *pointer) {
  for (const Elf64_Phdr *part = jvm.dlpi_phdr; part < jvm.dlpi_phdr + jvm.dlpi_phnum; part++) {
    void **words = (void **)((jvm.dlpi_addr + part->p_vaddr) & -sizeof(void *));
    for (size_t i = 0; part->p_type == PT_LOAD && (part->p_flags & PF_W) && i < part->p_memsz / sizeof *words; i++) {
      if (words[i] == pointer) {
        return &words[i];
      }
    }
  }
  return NULL;
}

static bool close_descriptors(void) {
  struct entry {
    uint64_t inode, offset;
    uint16_t bytes;
    char type, name[];
  };
  _Alignas(struct entry) char entries[4096];
  close(0); /* The host may have none to spare. */
  long listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY), filled;
  while ((filled = syscall(SYS_getdents64, listing, entries, sizeof entries)) > 0) {
    for (char *at = entries; at < entries + filled; at += ((struct entry *)at)->bytes) {
      int descriptor = 0;
      for (char *digit = ((struct entry *)at)->name; *digit >= '0' && *digit <= '9'; digit++) {
        descriptor = 10 * descriptor + *digit - '0';
      }
      if (descriptor != listing) {
        close(descriptor);
      }
    }
  }
  return filled == 0 && close(listing) == 0;
}

static void volunteer_for_oom_killer(void) {
  int score = open("/proc/self/oom_score_adj", O_WRONLY);
  if (score >= 0) {
    syscall(SYS_write, score, "1000", 4);
    close(score);
  }
}

/* Leaves it the calls for memory and time, and that which wakes a thread. Any other ends it. */
static bool confine(void) {
  enum { LOAD = 0x20, MASK = 0x54, IF_EQUAL = 0x15, RETURN = 0x06 };
  enum { NUMBER_AT = 0, SECOND_ARGUMENT_AT = 24, WAKE = 1, ALLOW = 0x7fff0000, TRAP = 0x30000 };
  enum { FILTER_MODE = 2 };
#define ALLOWS(number) {IF_EQUAL, 0, 1, number}, {RETURN, 0, 0, ALLOW}
  static const struct step {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
  } steps[] = {{LOAD, 0, 0, NUMBER_AT},
               ALLOWS(SYS_exit_group),
               ALLOWS(SYS_mmap),
               ALLOWS(SYS_munmap),
               ALLOWS(SYS_mprotect),
               ALLOWS(SYS_madvise),
               ALLOWS(SYS_clock_gettime),
               {IF_EQUAL, 0, 4, SYS_futex},
               {LOAD, 0, 0, SECOND_ARGUMENT_AT},
               {MASK, 0, 0, 0x7f},
               ALLOWS(WAKE),
               {RETURN, 0, 0, TRAP}};
  struct {
    uint16_t count;
    const struct step *steps;
  } filter = {sizeof steps / sizeof *steps, steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
         prctl(PR_SET_SECCOMP, (long)FILTER_MODE, &filter) == 0;
}

static bool set_up(pid_t host, int64_t limit_nanos, size_t memory_bytes) {
  bool closed = close_descriptors();
  *ready = true;
  if (!closed || prctl(PR_SET_PDEATHSIG, (long)SIGKILL) != 0 || getppid() != host) {
    return false;
  }
  volunteer_for_oom_killer();
  prctl(PR_SET_NAME, "statmem-search");
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
  /* Not through sigaction, which the JDK's libjsig takes over. */
  static const uint64_t default_action[4], no_signals;
  for (long signal = 1; signal <= 64; signal++) {
    syscall(SYS_rt_sigaction, signal, default_action, NULL, sizeof no_signals);
  }
  bool fit = prctl(PR_SET_DUMPABLE, 0L) == 0 && copy_memory_open(memory_bytes);
  for (int i = 0; i < redirect_count; i++) {
    fit = fit && imports_write(&redirects[i].from, redirects[i].to);
  }
  alarm((unsigned)(limit_nanos / 1000000000 + 2));
  syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &no_signals, NULL, sizeof no_signals);
  return fit && confine();
}

int copy_fork(int64_t limit_nanos, size_t memory_bytes, bool (*is_done)(void)) {
  uint64_t all_signals = UINT64_MAX, blocked;
  pid_t host = getpid();
  done = is_done;
  *ready = false;
  syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &all_signals, &blocked, sizeof blocked);
  /* Unlike fork, this runs no library's handlers, and the copy's end sends no SIGCHLD. */
  int id = (int)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
  if (id == 0) {
    if (!set_up(host, limit_nanos, memory_bytes)) {
      syscall(SYS_exit_group, 1);
    }
    return 0;
  }
  syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &blocked, NULL, sizeof blocked);
  /* Until then, a socket that the program closed would stay open. */
  for (int64_t start = platform_nanos(); id > 0 && !*ready && platform_nanos() - start < READY_NANOS;) {
    nanosleep(&(struct timespec){.tv_nsec = POLL_NANOS}, NULL);
  }
  return id;
}

copy_state copy_poll(int id, bool ends) {
  int status;
  /* Only a copy that has not been reaped is sure to own its id. */
  pid_t reaped = waitpid(id, &status, __WCLONE | WNOHANG);
  if (reaped == 0 && ends) {
    kill(id, SIGKILL);
    while ((reaped = waitpid(id, &status, __WCLONE)) < 0 && errno == EINTR) {
    }
  }
  return reaped == 0                                         ? COPY_RUNS
         : reaped < 0                                        ? COPY_LOST
         : WIFEXITED(status) && WEXITSTATUS(status) == 0     ? COPY_FINISHED
         : WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS ? COPY_BLOCKED
                                                             : COPY_LOST;
}

#else

void *copy_share(size_t bytes) { return (void)bytes, NULL; }

void copy_unshare(void *memory, size_t bytes) { (void)memory, (void)bytes; }

bool copy_prepare(JNIEnv *jni) { return (void)jni, false; }

int copy_fork(int64_t limit_nanos, size_t memory_bytes, bool (*is_done)(void)) {
  return (void)limit_nanos, (void)memory_bytes, (void)is_done, -1;
}

void copy_finish(void) {}

void *copy_find_in_jvm(const void *pointer) { return (void)pointer, NULL; }

copy_state copy_poll(int id, bool ends) { return (void)id, (void)ends, COPY_LOST; }

#endif
