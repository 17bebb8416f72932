// The least value of a field, and where it is first found.
#include "../kernels/harness.h"

KERNEL int coldest(int n, const double *heat) {
  int at = 0;
  double least = heat[0];
  for (int i = 1; i < n; i++)
    if (heat[i] < least) least = heat[i], at = i;
  return at;
}

int main(void) {
  volatile Size size = {20000, 0, 8000};
  double *heat = doubles(size.n);
  int at = 0;
  output(&at, sizeof at);
  MEASURE(size, at = coldest(size.n - repeat % 2, heat));
}
