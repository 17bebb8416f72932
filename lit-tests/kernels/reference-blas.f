C     Fortran 77 in the style of the reference BLAS, with and without
C     zeros. A zero in B keeps an infinity in A out of the result.
C     RUN: %same_output %s -O3 -Rpass=polly --optimized=gemm_,trsm_ \
C     RUN:   -cpp --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
C     With no test of the sizes first, the inner bound is under the IF.
C     RUN: %same_output %s -O3 -Rpass=polly --optimized=gemm_,trsm_ \
C     RUN:   -cpp -DBOUND_UNDER_IF \
C     RUN:   --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
C     CHECK-COUNT-2: packed matrix kernel
      SUBROUTINE GEMM(M, N, K, ALPHA, A, B, C, LD)
      DOUBLE PRECISION ALPHA, TEMP, A(LD,*), B(LD,*), C(LD,*)
#ifdef BOUND_UNDER_IF
      IF (ALPHA.EQ.0D0) RETURN
#else
      IF (M.EQ.0 .OR. N.EQ.0 .OR. ALPHA.EQ.0D0) RETURN
#endif
      DO J = 1, N
        DO L = 1, K
          IF (B(L,J).NE.0D0) THEN
            TEMP = ALPHA*B(L,J)
            DO I = 1, M
              C(I,J) = C(I,J) + TEMP*A(I,L)
            END DO
          END IF
        END DO
      END DO
      END

      SUBROUTINE TRSM(M, N, A, B, LD)
      DOUBLE PRECISION A(LD,*), B(LD,*)
      DO J = 1, N
        DO K = 1, M
          IF (B(K,J).NE.0D0) THEN
            B(K,J) = B(K,J)/A(K,K)
            DO I = K + 1, M
              B(I,J) = B(I,J) - B(K,J)*A(I,K)
            END DO
          END IF
        END DO
      END DO
      END

      PROGRAM MAIN
      PARAMETER (LD = 101)
      DOUBLE PRECISION A(LD,LD), B(LD,LD), C(LD,LD)
      DO N = 1, 97, 12
        DO J = 1, LD
          DO I = 1, LD
            A(I,J) = MOD(I*37 + J*11, 23)/7D0 - 1.5D0
            B(I,J) = MOD(I*13 + J*29, 19)/3D0 - 2.9D0
            C(I,J) = I - J
          END DO
          A(J,J) = 200
        END DO
        IF (MOD(N, 24).EQ.1) THEN
          B(1,:) = 0
          B(N/2+1,3) = 0
          A(N,1) = TRANSFER(9218868437227405312_8, 1D0)
        END IF
CDIR$ NOINLINE
        CALL GEMM(N, N + 2, N + 1, 1.3D0, A, B, C, LD)
CDIR$ NOINLINE
        CALL TRSM(N, N + 3, A, B, LD)
        PRINT *, IPARITY(TRANSFER(C, [0_8])), IPARITY(TRANSFER(B,[0_8]))
      END DO
      END
