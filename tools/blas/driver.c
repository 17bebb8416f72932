// Calls one branch of one BLAS routine on square matrices, again and again for SECONDS.
// Prints a digest of the result on stdout, and the fastest call's `seconds T` on stderr.
#include "harness.h"

typedef const char *Letter;
typedef const int *Int;
typedef const double *In;
// Fortran passes the length of each string after the other arguments.
typedef void Product(Letter, Letter, Int, Int, Int, In, In, Int, In, Int, In, double *, Int, size_t, size_t);
typedef void Symmetric(Letter, Letter, Int, Int, In, In, Int, In, Int, In, double *, Int, size_t, size_t);
typedef void Update(Letter, Letter, Int, Int, In, In, Int, In, double *, Int, size_t, size_t);
typedef void Triangular(Letter, Letter, Letter, Letter, Int, Int, In, In, Int, double *, Int, size_t, size_t, size_t,
                        size_t);
typedef void Vector(Letter, Int, Int, In, In, Int, In, Int, In, double *, Int, size_t);

// Weak, since a build holds only the routines that were asked for.
__attribute__((weak)) Product dgemm_, zgemm_;
__attribute__((weak)) Symmetric dsymm_, dsyr2k_;
__attribute__((weak)) Update dsyrk_;
__attribute__((weak)) Triangular dtrmm_, dtrsm_;
__attribute__((weak)) Vector dgemv_;

#define IS(name, letters) (!strcmp(routine, #name) && strlen(f) == (letters) && name##_)

static int call(const char *routine, Letter f, Int n, In A, In B, double *C) {
  const double alpha[] = {1.5, 0.25}, beta[] = {0.75, -0.5};
  const int one = 1;
  if (IS(dgemm, 2)) dgemm_(f, f + 1, n, n, n, alpha, A, n, B, n, beta, C, n, 1, 1);
  else if (IS(zgemm, 2)) zgemm_(f, f + 1, n, n, n, alpha, A, n, B, n, beta, C, n, 1, 1);
  else if (IS(dsymm, 2)) dsymm_(f, f + 1, n, n, alpha, A, n, B, n, beta, C, n, 1, 1);
  else if (IS(dsyr2k, 2)) dsyr2k_(f, f + 1, n, n, alpha, A, n, B, n, beta, C, n, 1, 1);
  else if (IS(dsyrk, 2)) dsyrk_(f, f + 1, n, n, alpha, A, n, beta, C, n, 1, 1);
  else if (IS(dtrmm, 3)) dtrmm_(f, f + 1, f + 2, "N", n, n, alpha, A, n, C, n, 1, 1, 1, 1);
  else if (IS(dtrsm, 3)) dtrsm_(f, f + 1, f + 2, "N", n, n, alpha, A, n, C, n, 1, 1, 1, 1);
  else if (IS(dgemv, 1)) dgemv_(f, n, n, alpha, A, n, B, &one, beta, C, &one, 1);
  else return 0;
  return 1;
}

int main(int argc, char **argv) {
  int n = argc == 5 ? atoi(argv[3]) : 0;
  if (n <= 0) {
    fprintf(stderr, "usage: %s ROUTINE BRANCH N SECONDS, as in: dtrsm LUN 1000 2\n", argv[0]);
    return 2;
  }
  const char *routine = argv[1];
  size_t cells = (size_t)n * n * (routine[0] == 'z' ? 2 : 1), others = strcmp(routine, "dgemv") ? cells : n;
  double *A = doubles(cells), *B = doubles(others), *C = result(others);
  // A heavy diagonal keeps a solve away from overflow and subnormal numbers.
  if (!strcmp(routine, "dtrsm"))
    for (size_t i = 0; i < n; i++) A[i * n + i] += n;
  double best = INFINITY, end = now() + atof(argv[4]);
  do {
    reset_outputs();
    double start = now();
    if (!call(routine, argv[2], &n, A, B, C)) {
      fprintf(stderr, "this build has no %s with a branch %s\n", routine, argv[2]);
      return 2;
    }
    best = fmin(best, now() - start);
  } while (now() < end);
  report(best);
}
