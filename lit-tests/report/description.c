// Who gets a nest's description, what it says, and that it changes no code.
// DEFINE: %{compile} = %clang -O2 -g -mllvm -polly -mllvm -polly-tile-sizes=16,16 -c %s
// RUN: %{compile} -Rpass=polly -Rpass-missed=polly -Rpass-analysis=polly -o %t.o 2>&1 | FileCheck %s --check-prefix=QUIET
// RUN: %{compile} -Rpass=polly -Rpass-analysis=. -o %t.o 2>&1 | FileCheck %s --check-prefix=QUIET
// RUN: %{compile} -Rpass=polly -Rpass-analysis=polly -foptimization-record-file=%t.yaml -o %t.recorded.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=QUIET
// RUN: FileCheck %s < %t.yaml
// RUN: %{compile} -mllvm -polly-report -Rpass-analysis=polly -o %t.asked.o 2>&1 | FileCheck %s
// RUN: %{compile} -o %t.o && cmp %t.o %t.recorded.o && cmp %t.o %t.asked.o

// QUIET:     optimized loop nest
// QUIET-NOT: {"version"

// CHECK:      {"version":1,"before":["for (c0 = 1; c0 <= m - 1; c0 += 1) // sequential, j",
// CHECK-SAME: a[c1][c0] = a[c1 - 2][c0 - 1] + a[c1][c0]; // S0"],"after":[
// CHECK-SAME: "axes":["j","i"]
// The window lies around the corner of a tile. In a tile, j now runs fastest.
// CHECK-SAME: {"at":[10,10],"step":0,"tiles":[0,0]},{"at":[10,11],"step":6,"tiles":[0,0]}
// CHECK-SAME: {"at":[10,16],"step":72,"tiles":[1,0]}
// CHECK-SAME: {"at":[11,10],"step":1,"tiles":[0,0]}
// CHECK-SAME: {"at":[16,10],"step":36,"tiles":[0,1]}
// One row of 12 points and two more points lie between a write and its read.
// CHECK-SAME: "dependences":[{"kind":"flow","array":"a","pairs":{{\[}}[0,14],[1,15],
void recurrence(int n, int m, double a[n][m]) {
  for (int j = 1; j < m; j++)
    for (int i = 2; i < n; i++)
      a[i][j] = a[i - 2][j - 1] + a[i][j];
}
