// An audio callback, declared nonblocking, that mixes channels through a gain matrix.
// FLAGS: -fsanitize=realtime
#include <cstdio>
static float in[64][512], gain[64][64], out[64][512];
__attribute__((noinline)) void mix(int channels, int frames) noexcept [[clang::nonblocking]] {
  for (int o = 0; o < channels; o++)
    for (int f = 0; f < frames; f++)
      for (int c = 0; c < channels; c++) out[o][f] += gain[o][c] * in[c][f];
}
int main() {
  in[3][5] = 2, gain[7][3] = 4;
  mix(64, 512);
  std::printf("%a\n", out[7][5]);
}

// RUN: %same_output %s -O3 -Rpass=polly 2>&1 | FileCheck %s
// CHECK: optimized loop nest
