// The printer on a front end's output, with the names and lines of the source.
// RUN: %plain_clang -g -O0 -Xclang -disable-O0-optnone -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-values>' -disable-output %t.ll | FileCheck %s

// It leaves the module as it was.
// RUN: %opt -passes='print<polly-values>' -S %t.ll -o %t.after.ll > /dev/null
// RUN: opt-22 -S %t.ll | diff - %t.after.ll

void fail(void);

// CHECK-LABEL: function triangle
// CHECK: block %for.body3: domain {{.*}}#for.cond1 + 1 <= #for.cond
// CHECK-NEXT: (line [[#TOP:]]) never holds
// CHECK-NEXT: block %if.then: never runs
// CHECK: j.1 = #for.cond1 + 1, in [1, 2147483646]
// CHECK: loop %for.cond (line [[#TOP-2]])
// CHECK-NEXT: trip count max(1, n + 1), at most 2147483648
// CHECK-NEXT: {{^ *}}finite
// CHECK-NEXT: writes a (line [[#TOP+2]]): bytes [0, 4 * n - 4)
// CHECK-NEXT: touches unknown memory in fail
// CHECK: loop %for.cond1
// CHECK-NEXT: trip count #for.cond + 1,
// CHECK: writes a {{.*}}: bytes [0, 4 * i)
void triangle(int n, int *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      if (j >= n)
        fail();
      a[j] = i;
    }
}

// CHECK-LABEL: function shifted
// CHECK: i = #for.cond + 1, in [1, 50]
// CHECK: reads a {{.*}}: bytes [16, 39200)
// CHECK-NEXT: reads b {{.*}}: bytes [0, 784)
// CHECK-NEXT: writes a {{.*}}: bytes [800, 39984)
// CHECK-NEXT: read a {{.*}} -> write a {{.*}}: distance (-1, 2)
// CHECK-NEXT: write a {{.*}} -> write a {{.*}}: distance (0, 0)
// CHECK-NEXT: loop %for.cond1
void shifted(double a[restrict][100], double *restrict b) {
  for (int i = 1; i < 50; i++)
    for (int j = 0; j < 98; j++)
      a[i][j] = a[i - 1][j + 2] + b[j];
}

// CHECK-LABEL: function wraps
// CHECK: %conv = #for.cond - 256 * floordiv(#for.cond, 256), in [0, 255]
// CHECK: may be infinite
void wraps(unsigned char last, char *a) {
  for (unsigned char c = 0; c <= last; c++)
    a[c] = 0;
}

// CHECK-LABEL: function scatter
// CHECK: %mul is a parameter
// CHECK: trip count unknown
// CHECK: writes a {{.*}}: unknown bytes
// CHECK-NEXT: write a {{.*}} -> write a {{.*}}: distance (*)
void scatter(int *restrict a, int *restrict index) {
  for (int i = 0; index[i]; i++)
    a[index[i] * index[i]] = i;
}
