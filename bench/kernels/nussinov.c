// The most base pairs that an RNA strand can form without crossings. S starts as zeros.
#include "harness.h"

static int max(int a, int b) { return a > b ? a : b; }

KERNEL void nussinov(int n, int base[n], int S[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      S[i][j] = S[i + 1][j - 1] + (j > i + 1 && base[i] + base[j] == 3);
      for (int k = i; k < j; k++) S[i][j] = max(S[i][j], S[i][k] + S[k + 1][j]);
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{64, 0, 800}, {1001, 0, 1}, {2150, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *base = ints(n, 4), *S = ints(n * n, 1);
  output(S, sizeof(int) * n * n);
  MEASURE(size, nussinov(n, base, S));
}
