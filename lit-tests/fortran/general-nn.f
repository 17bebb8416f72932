! C = alpha A B + beta C, by columns, skipping zeros.
! RUN: %flang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: %same_output %s %S/Inputs/product.f90 %S/Inputs/data.f90 -O3 --optimized=f_ \
! RUN:   --polly=-polly-process-unprofitable
! CHECK: general-nn.f:{{.*}}optimized loop nest: {{.*(reordered|tiled)}}

      SUBROUTINE F(M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (ZERO = 0D0)
      DIMENSION A(LDA,*), B(LDB,*), C(LDC,*)
      DO J = 1, N
        DO I = 1, M
          C(I,J) = BETA*C(I,J)
        END DO
        DO L = 1, K
          IF (B(L,J).NE.ZERO) THEN
            T = ALPHA*B(L,J)
            DO I = 1, M
              C(I,J) = C(I,J) + T*A(I,L)
            END DO
          END IF
        END DO
      END DO
      END
