// The comparison must fail when it should. The program misbehaves according to which build it is.
// RUN: %same_output %s | FileCheck %s --check-prefix=SAME
// RUN: not %same_output %s -DOUTPUT 2>&1 | FileCheck %s --check-prefix=OUTPUT
// RUN: not %same_output %s -DSTATUS 2>&1 | FileCheck %s --check-prefix=STATUS
// RUN: not %same_output %s -DCRASH 2>&1 | FileCheck %s --check-prefix=CRASH
// RUN: not %same_output %s --expect-optimized-path 2>&1 | FileCheck %s --check-prefix=ANY
// RUN: %same_output %s -DTRACE --optimized=f --fallback=g
// RUN: not %same_output %s -DTRACE --optimized=f,g 2>&1 | FileCheck %s --check-prefix=PATH

// SAME: hello
// OUTPUT: different output
// STATUS: exit status 1 with the plugin, 0 without
// CRASH: the plain build died of signal
// ANY: no optimized path ran
// PATH: the optimized path never ran in g; the trace shows fallback g, optimized f

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  int with_plugin = !strcmp(strrchr(argv[0], '/'), "/polly");
  puts("hello");
#if defined OUTPUT
  printf("%d\n", with_plugin);
#elif defined STATUS
  return with_plugin;
#elif defined CRASH
  abort();
#elif defined TRACE
  fputs("polly: optimized f\npolly: fallback g\n", stderr);
#endif
}
