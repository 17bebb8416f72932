// A recursive filter of second order on each channel of a recording.
#include "../kernels/harness.h"

typedef struct { float b0, b1, b2, a1, a2; } Section;

KERNEL void filter(int channels, int length, const Section *sections, const float *in, float *out) {
  for (int c = 0; c < channels; c++) {
    const Section *s = &sections[c];
    float z1 = 0, z2 = 0;
    for (int t = 0; t < length; t++) {
      float x = in[c * length + t], y = s->b0 * x + z1;
      z1 = s->b1 * x - s->a1 * y + z2;
      z2 = s->b2 * x - s->a2 * y;
      out[c * length + t] = y;
    }
  }
}

int main(void) {
  volatile Size size = {64, 1000, 800};
  Section *sections = floats(5 * size.n);
  float *in = floats(size.n * size.m), *out = floats(size.n * size.m);
  output(out, sizeof *out * size.n * size.m);
  MEASURE(size, filter(size.n, size.m, sections, in, out));
}
