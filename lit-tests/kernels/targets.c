// The kernel is sized from the target, and the loop of a full block keeps every accumulator in a register.
// DEFINE: %{compile} = %clang -O3 -mllvm -polly -Rpass=polly -S %s -o %t.s
// DEFINE: %{loop} = awk '/^\.LBB/ { body = ""; count = 0; label = $1; sub(":", "", label) } \
// DEFINE:   { body = body "\n" $0 } /mulpd|vfmadd...pd|fmla/ { count++ } \
// DEFINE:   count >= 12 && $NF == label { print body; exit }' %t.s

// RUN: %{compile} --target=x86_64-linux-gnu 2>&1 | FileCheck %s -DBLOCK='6 x 4'
// RUN: %{loop} | FileCheck %s --check-prefix=SSE2 --implicit-check-not=Spill --implicit-check-not=Reload
// RUN: %{compile} --target=x86_64-linux-gnu -march=haswell 2>&1 | FileCheck %s -DBLOCK='6 x 8'
// RUN: %{loop} | FileCheck %s --check-prefix=AVX2 --implicit-check-not=Spill --implicit-check-not=Reload
// RUN: %{compile} --target=x86_64-linux-gnu -march=skylake-avx512 2>&1 | FileCheck %s -DBLOCK='8 x 24'
// RUN: %{loop} | FileCheck %s --check-prefix=AVX512 --implicit-check-not=Spill --implicit-check-not=Reload
// RUN: %{compile} --target=aarch64-linux-gnu 2>&1 | FileCheck %s -DBLOCK='8 x 6'
// RUN: %{loop} | FileCheck %s --check-prefix=NEON --implicit-check-not=Spill --implicit-check-not=Reload

// CHECK: packed matrix kernel of [[BLOCK]] cells
// SSE2-COUNT-12: mulpd {{.*}}xmm
// AVX2-COUNT-12: vfmadd{{...}}pd {{.*}}ymm
// AVX512-COUNT-24: vfmadd{{...}}pd {{.*}}zmm
// NEON-COUNT-24: fmla {{.*}}.2d

void product(long n, double *c, const double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
