// Remarks name fields, vectors and functions as the source does, at the user's line and not in a library's header.
// DEFINE: %{remarks} = %clangxx -O3 -mllvm -polly -mllvm -polly-lanes=never -Rpass-missed=polly -fno-caret-diagnostics -c %s -o %t.o
// RUN: %{remarks} -g 2>&1 | FileCheck %s --implicit-check-not='-g gives'
// RUN: %{remarks} 2>&1 | FileCheck %s --check-prefix=BARE
#include <vector>

struct Cell { double mass, *flux; };
struct Base { int size; };
struct Mesh : Base {
  std::vector<int> owner;
  struct { std::vector<double> x, y; } force;
  Cell *cells;
  void gather(int n);
};

// BARE: a store to an array {{.*}} read from memory at line {{[0-9]+}} (-g gives names)
void by_pointer(int n, Mesh *mesh) {
  // CHECK: names.cpp:[[#@LINE+1]]:{{.*}} a store to `mesh->force.y` {{.*}} read from `mesh->owner` at line [[#@LINE+1]]
  for (int i = 0; i < n; i++) mesh->force.y[mesh->owner[i]] += 1;
}

void by_reference(int n, Mesh &mesh) {
  // CHECK: names.cpp:[[#@LINE+1]]:{{.*}} a store to `mesh.cells[].mass`
  for (int i = 0; i < n; i++) mesh.cells[mesh.owner[i]].mass += 1;
}

void Mesh::gather(int n) {
  // CHECK: names.cpp:[[#@LINE+1]]:{{.*}} a store to `force.x` {{.*}} read from `owner`
  for (int i = 0; i < n; i++) force.x[owner[i]] += 1;
}

void carried(int n, int m, double *packed) {
  int next = 0;
  for (int i = 0; i < n; i++)
    // CHECK: names.cpp:[[#@LINE+1]]:{{.*}} a store to `packed` {{.*}} as `next` is
    for (int j = 0; j < m; j++) packed[next += j] += 1;
}

namespace physics { void advance(Cell &); }
void calls(int n, Cell *cells) {
  // CHECK: names.cpp:[[#@LINE+2]]:{{.*}} it calls `physics::advance`
  // BARE: it calls `physics::advance`
  for (int i = 0; i < n; i++) physics::advance(cells[i]);
}

struct Opaque { Opaque(); int size; double *sums; int *owner; };
void elsewhere(int n, Opaque &mesh) {
  // CHECK: a store to a member of `mesh` {{.*}} (-fstandalone-debug gives the names of members)
  for (int i = 0; i < n; i++) mesh.sums[mesh.owner[i]] += 1;
}
