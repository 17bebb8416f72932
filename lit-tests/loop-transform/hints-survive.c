// A hint on an inner loop does not stop the automatic optimizer, and holds on the new loops and on the fallback.
// DEFINE: %{loops} = %clang -O2 -mllvm -polly -mllvm -print-after=polly -mllvm -print-module-scope -Rpass=polly \
// DEFINE:   -c %s -o %t.o
// RUN: %{loops} -DHINT='"clang loop vectorize_width(8)"' 2>%t.log
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=warning: <%t.log
// RUN: python3 %S/Inputs/attributes.py <%t.log | FileCheck %s -DHINT=vectorize.width=8
// RUN: %{loops} -DHINT='"clang loop vectorize(disable)"' 2>%t.log
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=warning: <%t.log
// RUN: python3 %S/Inputs/attributes.py <%t.log | FileCheck %s -DHINT=vectorize.width=1
// RUN: %{loops} -DHINT='"nounroll"' 2>%t.log
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=warning: <%t.log
// RUN: python3 %S/Inputs/attributes.py <%t.log | FileCheck %s -DHINT=unroll.disable
// RUN: %clang -O2 -mllvm -polly -DHINT='"clang loop vectorize(disable)"' -fno-slp-vectorize -S -emit-llvm %s -o - \
// RUN:   | not grep 'x float>'

// REMARK: optimized loop nest
// CHECK-COUNT-2: loop: {{.*}}[[HINT]] {{.*}}polly.done

void columns(long n, float a[][1024], float b[][1024]) {
  for (long j = 0; j < 1024; j++)
    _Pragma(HINT) for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
