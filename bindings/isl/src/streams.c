// Debian builds libisl.a for executables, so its code expects the standard streams within reach of a 32-bit
// offset, which a shared library cannot promise. These private copies are within reach.

#define _GNU_SOURCE
#include <dlfcn.h>

__attribute__((visibility("hidden"))) void *stderr;
__attribute__((visibility("hidden"))) void *stdout;

static void *stream(const char *name) {
  void **real = dlsym(RTLD_DEFAULT, name);
  return real ? *real : 0;
}

__attribute__((constructor)) static void copy_streams(void) {
  stderr = stream("stderr");
  stdout = stream("stdout");
}
