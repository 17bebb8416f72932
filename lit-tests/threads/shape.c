// Which loops run on threads, and what they call.
// DEFINE: %{cc} = %clang -O2 -mllvm -polly -S -emit-llvm %s -o -
// RUN: %{cc} -mllvm -polly-parallel -Rpass=polly -o %t 2>&1 | FileCheck %s --implicit-check-not='on threads'
// RUN: %{cc} -mllvm -polly-parallel | FileCheck %s --check-prefix=GNU --implicit-check-not=__kmpc
// RUN: %{cc} -mllvm -polly-parallel -mllvm -polly-omp-backend=LLVM | FileCheck %s --check-prefix=LLVM --implicit-check-not=GOMP
// RUN: %{cc} -mllvm -polly-num-threads=2 -mllvm -polly-omp-backend=LLVM | not grep -E 'GOMP|kmpc|omp_get'
// RUN: %{cc} -mllvm -polly-parallel-force -ffreestanding | not grep -E 'GOMP|kmpc|omp_get'

// GNU-DAG: call void @GOMP_parallel(
// GNU-DAG: call {{.*}} @GOMP_loop_runtime_next(
// GNU-DAG: fdiv <{{[0-9]+}} x float>
// LLVM-DAG: call {{.*}} @__kmpc_fork_call(
// LLVM-DAG: call void @__kmpc_dispatch_init_8({{.*}}, i32 37,
double log(double), costly(double) __attribute__((const));

void nest(long n, long m, float a[restrict][m], float b[restrict][m]) {
  // CHECK: shape.c:[[@LINE+1]]:{{.*}}runs {{.*}} on threads
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) a[i][j] /= b[i][j];
}

void lone_and_costly(long n, double *a) {
  // CHECK: shape.c:[[@LINE+1]]:{{.*}}runs {{.*}} on threads
  for (long i = 0; i < n; i++) a[i] = costly(a[i]);
}

void lone_and_cheap(long n, double *a) {
  for (long i = 0; i < n; i++) a[i] += 1;
}

// The last failure decides which of two codes errno has.
void sets_errno(long n, double a[][100]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 100; j++) a[i][j] = log(a[i][j]);
}

void small(float a[20][20]) {
  for (long i = 0; i < 20; i++)
    for (long j = 0; j < 20; j++) a[i][j] += 1;
}
