// Scores each sample against a small dense layer; the hidden values live in a buffer inside the loop.
// FLAGS: -fsanitize=address
#include <stdio.h>
#include <stdlib.h>
#define H 64
#define D 512
#define S 300

__attribute__((noinline)) void layer(float (*out)[H], float (*x)[D], float (*w)[H]) {
  for (int s = 0; s < S; s++) {
    float hidden[H];
    for (int h = 0; h < H; h++) {
      float sum = 0;
      for (int d = 0; d < D; d++) sum += x[s][d] * w[d][h];
      hidden[h] = sum > 0 ? sum : 0.1f * sum;
    }
    for (int h = 0; h < H; h++) out[s][h] = hidden[h] - hidden[H - 1 - h];
  }
}
int main(void) {
  float (*w)[H] = malloc(D * sizeof *w), (*x)[D] = malloc(S * sizeof *x), (*out)[H] = malloc(S * sizeof *out);
  for (int d = 0; d < D; d++) {
    for (int h = 0; h < H; h++) w[d][h] = ((d * 7 + h * 3) % 11 - 5) * 0.25f;
    for (int s = 0; s < S; s++) x[s][d] = ((s * 5 + d) % 13 - 6) * 0.125f;
  }
  layer(out, x, w);
  double t = 0;
  for (int s = 0; s < S; s++)
    for (int h = 0; h < H; h++) t = t * 0.9999 + out[s][h] * (h + 1);
  printf("%a\n", t);
  free(w), free(x), free(out);
}

// RUN: %same_output %s -O3 --optimized=layer
