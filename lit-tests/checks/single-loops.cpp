// A single loop is copied only if its checks are what keeps LLVM from vectorizing it.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=mirrored --fallback=mirrored 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='remark: optimized'
// RUN: %clangxx %s -O3 -mllvm -polly -S -emit-llvm -o - | FileCheck %s --check-prefix=NEW
// RUN: %plain_clangxx %s -O3 -S -emit-llvm -o - | FileCheck %s --check-prefix=PLAIN
// NEW: fsub <{{[0-9]+}} x float>
// PLAIN-NOT: fsub <

#include "Inputs/attempt.h"

using Floats = std::vector<float>;

extern "C" KERNEL void mirrored(long n, long last, Floats &out, const Floats &in) {
  // CHECK: single-loops.cpp:[[@LINE+1]]:{{.*}} remark: optimized loop nest
  for (long i = 0; i < n; i++)
    out.at(i) = in.at(i) - in.at(last - i);
}

// LLVM vectorizes this one with its checks.
extern "C" KERNEL void forward(long n, Floats &out, const Floats &in) {
  for (long i = 0; i < n; i++)
    out.at(i) += in.at(i);
}

// Nothing could vectorize this one.
extern "C" KERNEL float ordered(long n, const Floats &in) {
  float sum = 0;
  for (long i = 0; i < n; i++)
    sum += in.at(2 * i);
  return sum;
}

HELPER Floats floats(size_t length) {
  Floats all;
  for (double each : numbers(length))
    all.push_back(each);
  return all;
}

int main() {
  Floats out = floats(5000), in = floats(5000);
  for (long last : {4999, 4998}) {
    attempt("mirrored", [&] { mirrored(5000, last, out, in); });
    show_bytes(out.data(), out.size() * sizeof(float));
  }
}
