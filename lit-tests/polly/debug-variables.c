// Arguments, and variables that are set by the nest, keep their values for the debugger.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -g -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly -S %t.ll | FileCheck %s
// CHECK-DAG: #dbg_value(i64 %n, ![[N:[0-9]+]],
// CHECK-DAG: #dbg_value(double %{{[^,]+}}, ![[LAST:[0-9]+]],
// CHECK-DAG: !alias.scope
// CHECK-DAG: ![[N]] = !DILocalVariable(name: "n"
// CHECK-DAG: ![[LAST]] = !DILocalVariable(name: "last"

double f(long n, long m, double a[][256], double b[][256]) {
  double last = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = last = a[i][j] + b[i][j];
  return last;
}
