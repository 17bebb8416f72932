// A nest in a Windows exception handler is optimized once it has a function of its own.
// RUN: %clangxx --target=x86_64-pc-windows-msvc -O3 -gdwarf -mllvm -polly -Rpass-missed=polly -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ADVICE
// RUN: %clangxx --target=x86_64-pc-windows-msvc -O3 -gdwarf -mllvm -polly -Rpass=polly -fno-caret-diagnostics -c %s -o %t.o -DFOLLOWED 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FOLLOWED
#ifdef FOLLOWED
__attribute__((noinline))
#endif
static void recover(int n, double a[][1000]) {
  // ADVICE: :[[#@LINE+2]]:{{.*}} exception handler; move it to a `noinline` function of its own
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += 1;
}

void risky();

void attempt(int n, double a[][1000]) {
  try {
    risky();
  } catch (...) {
    recover(n, a);
  }
}
