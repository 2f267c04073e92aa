// Preloaded into any GDB, this fails as Linux does for GDB 13 on a processor with AMX.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <linux/ptrace.h>

long ptrace(int request, int process, long address, void *data) {
  if (request == PTRACE_SETREGSET && address == NT_X86_XSTATE) {
    errno = EFAULT;
    return -1;
  }
  long (*real)(int, int, long, void *) = dlsym(RTLD_NEXT, "ptrace");
  return real(request, process, address, data);
}
