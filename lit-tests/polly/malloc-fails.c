// If the buffer cannot be allocated, the original loops run and errno stays.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --fallback=f -Wl,--wrap=malloc 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}expanded

#include "../Inputs/data.h"
#include <errno.h>

static volatile int is_exhausted;
void *__real_malloc(size_t);

void *__wrap_malloc(size_t size) {
  if (!is_exhausted)
    return __real_malloc(size);
  errno = ENOMEM;
  return NULL;
}

KERNEL void f(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = c[i][j] * 3 + sum;
    }
}

int main(void) {
  fill();
  for (int round = 0; round < 2; round++) {
    is_exhausted = round;
    *(volatile int *)&errno = EINTR;
    f(N, (void *)C, (void *)A, (void *)B);
    is_exhausted = 0;
    printf("%d\n", *(volatile int *)&errno);
  }
  show();
}
