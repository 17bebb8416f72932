! B = alpha B A, in place, with A lower triangular.
! RUN: %flang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: %same_output %s %S/Inputs/product.f90 %S/Inputs/data.f90 -O3 --optimized=f_ \
! RUN:   --polly=-polly-process-unprofitable
! CHECK: triangular-right-lower-n.f:{{.*}}optimized loop nest: {{.*(reordered|tiled)}}

      SUBROUTINE F(M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (ZERO = 0D0)
      DIMENSION A(LDA,*), B(LDB,*), C(LDC,*)
      DO J = 1, N
        T = ALPHA*A(J,J)
        DO I = 1, M
          B(I,J) = T*B(I,J)
        END DO
        DO L = J + 1, N
          IF (A(L,J).NE.ZERO) THEN
            T = ALPHA*A(L,J)
            DO I = 1, M
              B(I,J) = B(I,J) + T*B(I,L)
            END DO
          END IF
        END DO
      END DO
      END
