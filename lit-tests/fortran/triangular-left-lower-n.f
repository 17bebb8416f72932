! B = alpha A B, in place, with A lower triangular.
! RUN: %flang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: %same_output %s %S/Inputs/product.f90 %S/Inputs/data.f90 -O3 --optimized=f_ \
! RUN:   --polly=-polly-process-unprofitable
! CHECK: triangular-left-lower-n.f:{{.*}}optimized loop nest: {{.*(reordered|tiled)}}

      SUBROUTINE F(M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (ZERO = 0D0)
      DIMENSION A(LDA,*), B(LDB,*), C(LDC,*)
      DO J = 1, N
        DO L = M, 1, -1
          IF (B(L,J).NE.ZERO) THEN
            T = ALPHA*B(L,J)
            DO I = L + 1, M
              B(I,J) = B(I,J) + T*A(I,L)
            END DO
            B(L,J) = T*A(L,L)
          END IF
        END DO
      END DO
      END
