// Runs a kernel on vectors of given lengths, and prints what it threw and what it left behind.

#include "../../Inputs/data.h"
#include <stdexcept>
#include <vector>

using Vector = std::vector<double>;

HELPER Vector numbers(size_t length) {
  static unsigned seed = 1;
  Vector all(length);
  for (double &each : all)
    each = (int)(seed = seed * 1664525 + 1013904223) / 2147483659.0;
  return all;
}

template <class Work> HELPER void attempt(const char *name, Work work) {
  try {
    work();
    printf("%s returns\n", name);
  } catch (std::out_of_range &error) {
    printf("%s throws %s\n", name, error.what());
  }
}

HELPER void show_vector(const Vector &all) { show_bytes(all.data(), all.size() * sizeof(double)); }
