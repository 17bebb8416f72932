// Every loop gets one verdict, also those that the optimizer has no reason to look at.
// DEFINE: %{compile} = %clang -O3 -g --target=x86_64-linux-gnu -mavx2 -mllvm -polly -c %s
// RUN: %{compile} -Rpass=polly -Rpass-missed=polly -fno-caret-diagnostics -o %t.heard.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:

// Finding the verdicts leaves no trace in the code.
// RUN: %{compile} -o %t.o && cmp %t.o %t.heard.o
typedef double Row[1000];
void report(int);

void good(int n, double *a, const double *b) {
  // CHECK: :[[#@LINE+1]]:3: remark: loop nest not optimized: it is good as it is, since LLVM can vectorize it
  for (int i = 0; i < n; i++) a[i] += b[i];
}

// The verdict on the nest covers its inner loop.
void good_nest(int n, Row *a) {
  // CHECK: :[[#@LINE+1]]:3: remark: loop nest not optimized: no other order of these loops is expected to be faster
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] += 1;
}

void inside_a_declined_loop(int steps, int n, double *a) {
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[#@LINE+3]]:5: remark: loop nest at line [[#@LINE-1]] not optimized: it calls `report`
    // CHECK: :[[#@LINE+1]]:5: remark: loop nest not optimized: it is good as it is
    for (int i = 0; i < n; i++) a[i] *= 2;
    report(t);
  }
}

unsigned hash(int n, const unsigned char *text) {
  unsigned state = 7;
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: {{.*}} each iteration needs `state` from the one before it
  for (int i = 0; i < n; i++) state = state * 31 + text[i];
  return state;
}

void dependent(int n, short *a) {
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: {{.*}} an iteration may need what another one stores to `a`
  for (int i = 0; i < n; i++) a[2 * i] = a[i] + 1;
}

struct Node { struct Node *next; int key; };
int length(const struct Node *node) {
  int count = 0;
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: {{.*}} when the loop ends depends on data
  for (; node; node = node->next) count++;
  return count;
}

void histogram(int n, const unsigned char *pixel, int *bins) {
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: {{.*}} a store to `bins` {{.*}} read from `pixel` at line [[#@LINE+1]] [-R
  for (int i = 0; i < n; i++) bins[pixel[i]]++;
}

void forbidden(int n, double *a) {
  // CHECK: remark: loop nest not optimized: a loop has a pragma
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) a[i] += 1;
}

void two_as_one(int n, Row *a, Row *b) {
  // CHECK: :[[#@LINE+1]]:3: remark: optimized loop nest:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += 1;
  // CHECK: :[[#@LINE+1]]:3: remark: optimized loop nest: together with the one at line [[#@LINE-2]]
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) b[i][j] += a[i][j];
}

__attribute__((cold)) void rare(int n, Row *a) {
  // CHECK: :[[#@LINE+1]]:3: remark: loop nest not optimized: the function is marked cold
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += 1;
}

// Inlining would not help, so it is not advised.
__attribute__((noinline)) void logged(double *cell) { report(++*cell); }

void through_a_callee(int n, double *a) {
  // CHECK: :[[#@LINE+1]]:{{.*}} it calls `logged`, in which it calls `report`, {{.*}}; move that out of the loop
  for (int i = 0; i < n; i++) logged(&a[i]);
}

void rows(int n, int m, Row *restrict a, Row *restrict b) {
  // CHECK: :[[#@LINE+1]]:3: remark: loop nest not optimized: no other order of these loops is expected to be faster
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] = b[i][j];
}
