! B = alpha B A', in place, with A upper triangular.
! RUN: %flang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: %same_output %s %S/Inputs/product.f90 %S/Inputs/data.f90 -O3 --optimized=f_ \
! RUN:   --polly=-polly-process-unprofitable
! CHECK: triangular-right-upper-t.f:{{.*}}optimized loop nest: {{.*(reordered|tiled)}}

      SUBROUTINE F(M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (ZERO = 0D0)
      DIMENSION A(LDA,*), B(LDB,*), C(LDC,*)
      DO L = 1, N
        DO J = 1, L - 1
          IF (A(J,L).NE.ZERO) THEN
            T = ALPHA*A(J,L)
            DO I = 1, M
              B(I,J) = B(I,J) + T*B(I,L)
            END DO
          END IF
        END DO
        T = ALPHA*A(L,L)
        DO I = 1, M
          B(I,L) = T*B(I,L)
        END DO
      END DO
      END
