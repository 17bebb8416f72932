// The counters have values in the new loops too.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -g -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly -S %t.ll | FileCheck %s
// CHECK-LABEL: define
// CHECK: {{^polly.*}}:
// CHECK: #dbg_value(i{{32|64}} %
// CHECK: store double {{.*}}!alias.scope

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
