// Samples are traced to their nests through the binary's debug data.
// RUN: rm -rf %t && mkdir -p %t/away && cd %t
// DEFINE: %{build} = %clangxx -O2 -mllvm -polly -foptimization-record-file=a.opt.yaml %s -o 'my (own) solver'
// RUN: %{build} -g -fPIE -pie && python3 %S/Inputs/sample.py 'my (own) solver' %s > perf.txt
// RUN: %polly_rs report . --profile perf.txt 2>&1 | FileCheck %s --implicit-check-not=warning

// The binary has moved.
// RUN: mv 'my (own) solver' away
// RUN: %polly_rs report . --profile perf.txt 2>&1 | FileCheck %s --check-prefix=GONE
// RUN: %polly_rs report . --profile perf.txt --binary 'away/my (own) solver' 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: not %polly_rs report . --profile perf.txt --binary perf.txt 2>&1 | FileCheck %s --check-prefix=STRANGER
// GONE: warning: {{.*}}my (own) solver cannot be read: {{.*}}; name a copy of it with --binary
// STRANGER: error: --binary names perf.txt, but no sample is from a file of that name

// It has no debug data, or is of another build.
// RUN: llvm-objcopy --strip-debug 'away/my (own) solver' 'my (own) solver'
// RUN: %polly_rs report . --profile perf.txt 2>&1 | FileCheck %s --check-prefix=STRIPPED
// STRIPPED: warning: {{.*}}my (own) solver has no line tables for them; compile with -g
// STRIPPED: 25.0% (25 samples) not optimized in void walk<float>(
// RUN: %{build} -g -falign-functions=2048
// RUN: %polly_rs report . --profile perf.txt 2>&1 | FileCheck %s --check-prefix=REBUILT
// REBUILT: warning: {{.*}}my (own) solver has changed since it was profiled

// CHECK:      Shares of 100 samples of cycles.
// CHECK-NEXT: 23.0% optimized, 75.0% not optimized, 2.0% outside nests
// CHECK:      Hottest nests that were missed:

volatile double sink;
__attribute__((noinline)) void note(double x) {
  sink = x; // noted
}
static inline double damp(double x) {
  return x / (x * x + 3); // damped
}

// Inlined code and callees count for the nest.
// @ 30 _Z5relax.* damped relax
// @ 10 _Z4noted noted note | _Z5relax.* call relax
// CHECK-NEXT: samples.cpp:[[@LINE+2]]{{.*}} 40.0% (40 samples, 10.0% in calls) not optimized in relax(
__attribute__((noinline)) void relax(int n, double (*a)[500]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[j][i] = damp(a[j][i]);
      note(a[i][j]); // call
    }
  sink = a[1][2] * 3; // after
}

// Each instance of a template has a share of its own.
// @ 25 _Z4walkIf.* walked walk<float>
// @ 10 _Z4walkId.* walked walk<double>
// CHECK: samples.cpp:[[@LINE+3]]{{.*}} 25.0% (25 samples) not optimized in void walk<float>(
// CHECK: samples.cpp:[[@LINE+2]]{{.*}} 10.0% (10 samples) not optimized in void walk<double>(
template <typename T> __attribute__((noinline)) void walk(int n, T (*a)[500]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      note(a[j][i]); // walked
}

// Perf prints `NAME.polly` as `NAME`. A shared routine is known to be this nest's only by a call chain.
// @ 5 _Z7product.*polly multiplied product
// @ 15 polly_rs.routine.* - | _Z7product.*polly multiplied product
// @ 3 polly_rs.routine.* -
// CHECK:      Hottest of the rest:
// CHECK-NEXT: samples.cpp:[[@LINE+3]]:3: 20.0% (20 samples) optimized in product(
// CHECK-NEXT: shared routines: 3.0% (3 samples) optimized
__attribute__((noinline)) void product(int n, double (*c)[500], double (*a)[500], double (*b)[500]) {
  for (int i = 0; i < n; i++) // multiplied
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// @ 2 _Z5relax.* after relax
// CHECK-NEXT: relax(int, double (*) [500]): 2.0% (2 samples) outside nests
double a[500][500], b[500][500], c[500][500];
float f[500][500];
int main(int n, char **) {
  relax(n, a), walk(n, a), walk(n, f), product(n, c, a, b);
}
