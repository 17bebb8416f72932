// A compile command with several sources gives one report, and still writes its objects.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %polly_rs report -- %plain_clang -O2 -g -c %s %S/Inputs/nests.c | FileCheck %s
// RUN: test -s command.o && test -s nests.o
// RUN: FileCheck %s --check-prefix=PAGE < polly-report.html

// CHECK: nests.c:5:3: optimized in recurrence
// CHECK: command.cpp:[[@LINE+4]]:3: optimized in clear(int, float (*) [4000])
// PAGE:  <h2>{{.*}}command.cpp</h2>
// PAGE:  Iterations of
void clear(int n, float (*a)[4000]) {
  for (int j = 0; j < 4000; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += 1;
}
