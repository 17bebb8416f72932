// Particles that keep their position and speed together, turned by a magnetic field.
#include "../kernels/harness.h"
#include <cmath>
#include <vector>

struct Particle { float x, y, z, vx, vy, vz, charge; };

KERNEL void push(std::vector<Particle> &particles, float field, float dt) {
  for (Particle &p : particles) {
    float gamma = std::sqrt(1 + p.vx * p.vx + p.vy * p.vy + p.vz * p.vz);
    float t = 0.5f * dt * p.charge * field / gamma, s = 2 * t / (1 + t * t);
    float wx = p.vx + t * p.vy, wy = p.vy - t * p.vx;
    p.vx += s * wy, p.vy -= s * wx;
    p.x += dt * p.vx / gamma, p.y += dt * p.vy / gamma, p.z += dt * p.vz / gamma;
  }
}

int main() {
  volatile Size size = {8000, 0, 3000};
  Particle *data = (Particle *)floats(7 * size.n);
  std::vector<Particle> particles(data, data + size.n);
  output(particles.data(), sizeof(Particle) * size.n);
  MEASURE(size, push(particles, 2, 0.01f));
}
