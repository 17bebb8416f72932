// Linked with --wrap=write: takes the lines of -polly-trace out of a test's output, and adds each to $TRACE once.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ssize_t __real_write(int descriptor, const void *text, size_t length);

ssize_t __wrap_write(int descriptor, const void *text, size_t length) {
  static const char prefix[] = "polly: ";
  if (descriptor != STDERR_FILENO || length < strlen(prefix) || memcmp(text, prefix, strlen(prefix)))
    return __real_write(descriptor, text, length);
  // Each line is a constant, so its address names it. A collision only repeats a line.
  enum { SLOTS = 65521 };
  static const void *seen[SLOTS];
  const void **slot = &seen[(uintptr_t)text % SLOTS];
  if (*slot != text) {
    *slot = text;
    int trace = open(getenv("TRACE"), O_WRONLY | O_APPEND);
    __real_write(trace, text, length);
    close(trace);
  }
  return length;
}
