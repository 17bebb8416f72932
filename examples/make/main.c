#include <stdio.h>

enum { N = 512 };

void blend(int n, float out[][N], float in[][N]);

static float out[N][N], in[N][N];

int main(void) {
  for (int i = 0; i < N; i++)
    in[i][i / 2] = i;
  blend(N, out, in);
  blend(N, out, in);
  printf("%g\n", out[500][250]);
}
