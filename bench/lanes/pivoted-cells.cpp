// A 4 x 4 system in every element of a mesh, solved with row exchanges.
#include "../kernels/harness.h"
#include <cmath>
#include <utility>
#include <vector>

struct Element { double stiffness[4][4], load[4]; };

KERNEL void solve(const std::vector<Element> &mesh, std::vector<double> &energy) {
  for (size_t e = 0; e < mesh.size(); e++) {
    Element local = mesh[e];
    auto &a = local.stiffness;
    auto &b = local.load;
    for (int k = 0; k < 4; k++) {
      for (int r = k + 1; r < 4; r++)
        if (std::abs(a[r][k]) > std::abs(a[k][k])) {
          for (int c = k; c < 4; c++) std::swap(a[r][c], a[k][c]);
          std::swap(b[r], b[k]);
        }
      for (int r = k + 1; r < 4; r++) {
        double factor = a[r][k] / a[k][k];
        for (int c = k + 1; c < 4; c++) a[r][c] -= factor * a[k][c];
        b[r] -= factor * b[k];
      }
    }
    double sum = 0;
    for (int k = 3; k >= 0; k--) {
      for (int c = k + 1; c < 4; c++) b[k] -= a[k][c] * b[c];
      b[k] /= a[k][k];
      sum += b[k] * b[k];
    }
    energy[e] = sum;
  }
}

int main() {
  volatile Size size = {6000, 0, 400};
  Element *data = (Element *)doubles(20 * size.n);
  std::vector<Element> mesh(data, data + size.n);
  std::vector<double> energy(size.n);
  output(energy.data(), sizeof(double) * size.n);
  MEASURE(size, solve(mesh, energy));
}
