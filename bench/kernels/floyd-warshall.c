// Shortest paths between all pairs of nodes.
#include "harness.h"

KERNEL void floyd_warshall(int n, int D[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int through = D[i][k] + D[k][j];
        D[i][j] = through < D[i][j] ? through : D[i][j];
      }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{33, 0, 1000}, {640, 0, 1}, {1381, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *D = ints(n * n, 100000);
  output(D, sizeof(int) * n * n);
  MEASURE(size, floyd_warshall(n, D));
}
