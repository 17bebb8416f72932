// A flat subscript is split into row and column.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: array a at a + 0, strides [4*lda, 4]
// CHECK: write {{.*}} -> a[i0, i1]

void f(long n, long m, long lda, float *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i * lda + j] += 1;
}
