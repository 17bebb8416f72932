// -polly-process-unprofitable drops the size test.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-ast>' -polly-process-unprofitable -disable-output %t.ll | FileCheck %s
// CHECK: guard:
// CHECK-NOT: size:
// CHECK: for (c0

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
