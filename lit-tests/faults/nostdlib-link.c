// A program without a C library. Build with -O3 -nostdlib -static -mstackrealign.
static float a[200][200], b[200][200], c[200][200];
void *memset(void *p, int v, unsigned long n){volatile char*q=p;while(n--)*q++=v;return p;}
void _start(void){ __asm__ volatile(""::"r"(a),"r"(b):"memory"); for (int i=0;i<200;i++) for (int j=0;j<200;j++) for (int k=0;k<200;k++) c[i][j]+=a[i][k]*b[k][j]; __asm__ volatile("syscall"::"a"(60),"D"(0),"r"(c):"memory"); }

// RUN: %clang -O3 -nostdlib -static -mstackrealign -mllvm -polly -Rpass=polly %s -o %t 2>&1 | FileCheck %s
// RUN: %t
// CHECK: optimized loop nest
