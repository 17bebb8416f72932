// DEFINE: %{polly} = %clang -O2 -mllvm -polly -c %s -o %t.o -Rpass-missed=polly -Rpass=polly
// RUN: %{polly} -mllvm -polly-print-deps -mllvm -polly-dependences-analysis-type=memory-based \
// RUN:   | FileCheck %s --check-prefix=MEMORY
// RUN: %{polly} -mllvm -polly-print-deps -mllvm -polly-dependences-analysis-type=value-based \
// RUN:   | FileCheck %s --check-prefix=VALUE
// MEMORY: RAW on {{.*}} -> S{{[0-9]}}[o0, {{.*}}o0 > i0
// VALUE: RAW on {{.*}} -> S{{[0-9]}}[{{(o0 = )?}}1 + i0,
void sweeps(int n, double *a) {
  for (int t = 0; t < n; t++)
    for (int i = 0; i < n; i++)
      a[i] = a[i] * 0.5 + 1;
}

// RUN: env POLLY_RS_LOG=debug %{polly} 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: env POLLY_RS_LOG=debug %{polly} -mllvm -polly-detect-profitability-min-per-loop-insts=5 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LONE
// SMALL-NOT: lone: nest at line
// LONE: lone: nest at line
void lone(int n, double *a) {
  for (int i = 0; i < n; i++) a[i] += 1;
}

// RUN: env POLLY_RS_LOG=debug %{polly} -mllvm -polly-isl-arg=--no-schedule-serialize-sccs 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ISL
// ISL: fusion_strategy: Some(Max)
