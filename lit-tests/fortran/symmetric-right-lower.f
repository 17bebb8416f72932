! C = alpha B A + beta C, from the lower half of a symmetric A.
! RUN: %flang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: %same_output %s %S/Inputs/product.f90 %S/Inputs/data.f90 -O3 --optimized=f_ \
! RUN:   --polly=-polly-process-unprofitable
! CHECK: symmetric-right-lower.f:{{.*}}optimized loop nest: {{.*(reordered|tiled)}}

      SUBROUTINE F(M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (ZERO = 0D0)
      DIMENSION A(LDA,*), B(LDB,*), C(LDC,*)
      DO J = 1, N
        T = ALPHA*A(J,J)
        DO I = 1, M
          C(I,J) = BETA*C(I,J) + T*B(I,J)
        END DO
        DO L = 1, J - 1
          T = ALPHA*A(J,L)
          DO I = 1, M
            C(I,J) = C(I,J) + T*B(I,L)
          END DO
        END DO
        DO L = J + 1, N
          T = ALPHA*A(L,J)
          DO I = 1, M
            C(I,J) = C(I,J) + T*B(I,L)
          END DO
        END DO
      END DO
      END
