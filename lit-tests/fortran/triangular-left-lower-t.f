! B = alpha A' B, in place, with A lower triangular.
! RUN: %flang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: %same_output %s %S/Inputs/product.f90 %S/Inputs/data.f90 -O3 --optimized=f_ \
! RUN:   --polly=-polly-process-unprofitable
! CHECK: triangular-left-lower-t.f:{{.*}}optimized loop nest: {{.*(reordered|tiled)}}

      SUBROUTINE F(M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (ZERO = 0D0)
      DIMENSION A(LDA,*), B(LDB,*), C(LDC,*)
      DO J = 1, N
        DO I = 1, M
          T = B(I,J)*A(I,I)
          DO L = I + 1, M
            T = T + A(L,I)*B(L,J)
          END DO
          B(I,J) = ALPHA*T
        END DO
      END DO
      END
