! C = alpha A B + beta C, from the upper half of a symmetric A.
! RUN: %flang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: %same_output %s %S/Inputs/product.f90 %S/Inputs/data.f90 -O3 --optimized=f_ \
! RUN:   --polly=-polly-process-unprofitable
! CHECK: symmetric-left-upper.f:{{.*}}optimized loop nest: {{.*(reordered|tiled)}}

      SUBROUTINE F(M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (ZERO = 0D0)
      DIMENSION A(LDA,*), B(LDB,*), C(LDC,*)
      DO J = 1, N
        DO I = 1, M
          T = ALPHA*B(I,J)
          S = ZERO
          DO L = 1, I - 1
            C(L,J) = C(L,J) + T*A(L,I)
            S = S + B(L,J)*A(L,I)
          END DO
          C(I,J) = BETA*C(I,J) + T*A(I,I) + ALPHA*S
        END DO
      END DO
      END
