// A child of fork finishes its nests, however the parent started the runtime, and the parent keeps its threads.
// DEFINE: %{backend} = GNU
// DEFINE: %{runtime} = -lgomp
// DEFINE: %{check} = %clang -O2 -fPIC -c %S/Inputs/divide.c -o %t.o -mllvm -polly -mllvm -polly-parallel-force \
// DEFINE:     -mllvm -polly-scheduling=static -mllvm -polly-omp-backend=%{backend} \
// DEFINE:   && %plain_clang -shared %t.o %{runtime} -o %t.so \
// DEFINE:   && %plain_clang %s %t.o %{runtime} -rdynamic -Wl,--gc-sections -o %t \
// DEFINE:   && env OMP_NUM_THREADS=2 %t %t.so | FileCheck %s
// RUN: %{check}
// REDEFINE: %{runtime} = -fopenmp=libomp
// RUN: %{check}
// REDEFINE: %{backend} = LLVM
// RUN: %{check}
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 64, M = 16 };
typedef void Nest(long, long, double (*)[M], double (*)[M]);
Nest divide;
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
static _Thread_local int is_caller;
static int worker_calls;
static const char *library;

double probe(double x) {
  if (!is_caller) worker_calls++;
  return x;
}

static void run(const char *name, Nest *nest) {
  static double a[N][M], b[N][M];
  double sum = worker_calls = 0;
  for (int i = 0; i < N * M; i++) a[i / M][i % M] = 6, b[i / M][i % M] = 2;
  nest(N, M, a, b);
  for (int i = 0; i < N * M; i++) sum += a[i / M][i % M];
  printf("%s: %g, %d on workers\n", name, sum, worker_calls);
}

static Nest *linked(void) { return divide; }
static Nest *loaded(void) { return (Nest *)dlsym(dlopen(library, RTLD_NOW), "divide"); }

static void in_child(const char *name, pid_t (*fork)(void), Nest *(*nest)(void)) {
  if (fork() == 0) alarm(10), run(name, nest()), _exit(0);
  wait(NULL);
}

static void own_region(void *unused) { probe(0); }

int main(int count, char **arguments) {
  is_caller = 1, library = arguments[1];
  setbuf(stdout, NULL);
  // CHECK: own OpenMP: 1 on workers
  GOMP_parallel(own_region, NULL, 2, 0);
  printf("own OpenMP: %d on workers\n", worker_calls);
  // CHECK-NEXT: after own OpenMP: 3072, 0 on workers
  in_child("after own OpenMP", fork, linked);
  // CHECK-NEXT: parent: 3072, 512 on workers
  run("parent", divide);
  // CHECK-NEXT: after the nest: 3072, 0 on workers
  in_child("after the nest", fork, linked);
  // CHECK-NEXT: without handlers: 3072, 0 on workers
  in_child("without handlers", _Fork, linked);
  // CHECK-NEXT: loaded in the child: 3072, 0 on workers
  in_child("loaded in the child", fork, loaded);
  // CHECK-NEXT: loaded in the parent: 3072, 512 on workers
  run("loaded in the parent", loaded());
}
