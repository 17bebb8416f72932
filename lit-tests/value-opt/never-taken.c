// RUN: %clang -std=gnu99 -O3 -mllvm -polly -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='call void @gone'
// RUN: %clang -std=gnu99 -Os -mllvm -polly -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='call void @gone'
// RUN: %clang -std=gnu99 -O3 -mllvm -polly -mllvm -polly-run-value-opt=0 -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF
// CHECK-LABEL: @empty_finite(
// CHECK-NEXT: ret void
// OFF-COUNT-4: call void @gone

// No call to gone() can run, and stock -O3 keeps one in each function.
void gone(void);
void use(long);
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

void band(int n) {
  for (int i = 0; i < n; i++)
    for (int j = MAX(0, i - 3); j < MIN(n, i + 4); j++) {
      if (j - i > 3 || i - j > 3) gone();
      use(j);
    }
}

void meet_in_the_middle(int n) {
  for (int i = 0, j = n - 1; i < j; i++, j--) {
    if (2 * (long)i >= n) gone();
    use(i);
  }
}

void pairs(int n) {
  for (int i = 0; i < n / 2; i++) {
    if (2 * i + 1 >= n) gone();
    use(i);
  }
}

void antidiagonals(int n, int m) {
  for (int d = 0; d < n + m - 1; d++)
    for (int i = MAX(0, d - m + 1); i <= MIN(d, n - 1); i++) {
      if (d - i < 0 || d - i >= m) gone();
      use(d - i);
    }
}

// This loop always ends and does nothing, and stock -O3 keeps it.
void empty_finite(unsigned n) {
  if (n % 6 || n > 6000) return;
  for (unsigned i = 0; i != n; i += 6) {}
}
