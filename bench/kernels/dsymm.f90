! C = alpha A B + beta C for a symmetric A (upper triangle), in the style of the reference BLAS.
! FLAGS: -cpp
include 'harness.inc'

SUBROUTINE DSYMM_LU(M, N, ALPHA, A, LDA, B, LDB, BETA, C, LDC)
  IMPLICIT NONE
  INTEGER M, N, LDA, LDB, LDC, I, J, K
  DOUBLE PRECISION ALPHA, BETA, A(LDA, *), B(LDB, *), C(LDC, *), TEMP1, TEMP2
  DOUBLE PRECISION, PARAMETER :: ZERO = 0D0
  DO J = 1, N
    DO I = 1, M
      TEMP1 = ALPHA*B(I, J)
      TEMP2 = ZERO
      DO K = 1, I - 1
        C(K, J) = C(K, J) + TEMP1*A(K, I)
        TEMP2 = TEMP2 + B(K, J)*A(K, I)
      END DO
      IF (BETA.EQ.ZERO) THEN
        C(I, J) = TEMP1*A(I, I) + ALPHA*TEMP2
      ELSE
        C(I, J) = BETA*C(I, J) + TEMP1*A(I, I) + ALPHA*TEMP2
      END IF
    END DO
  END DO
END SUBROUTINE

program main
  use harness
  implicit none
  double precision, allocatable :: a(:, :), b(:, :), c(:, :), initial(:, :)
  double precision :: start, seconds
  integer :: n, pass
  n = choose([32, 1001, 2048])
  call random_matrix(a, n)
  call random_matrix(b, n)
  call random_matrix(initial, n)
  seconds = 0
  do pass = 1, choose([2000, 1, 1])
    c = initial
    start = now()
#ifdef OPENBLAS
    call dsymm('L', 'U', n, n, 1.5d0, a, n, b, n, 0.75d0, c, n)
#else
    !dir$ noinline
    call dsymm_lu(n, n, 1.5d0, a, n, b, n, 0.75d0, c, n)
#endif
    seconds = seconds + (now() - start)
  end do
  call report(c, seconds)
end program
