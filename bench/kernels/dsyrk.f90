! The upper triangle of C = alpha A A' + beta C, in the style of the reference BLAS.
! FLAGS: -cpp
include 'harness.inc'

SUBROUTINE DSYRK_UN(N, K, ALPHA, A, LDA, BETA, C, LDC)
  IMPLICIT NONE
  INTEGER N, K, LDA, LDC, I, J, L
  DOUBLE PRECISION ALPHA, BETA, A(LDA, *), C(LDC, *), TEMP
  DOUBLE PRECISION, PARAMETER :: ZERO = 0D0, ONE = 1D0
  DO J = 1, N
    IF (BETA.EQ.ZERO) THEN
      DO I = 1, J
        C(I, J) = ZERO
      END DO
    ELSE IF (BETA.NE.ONE) THEN
      DO I = 1, J
        C(I, J) = BETA*C(I, J)
      END DO
    END IF
    DO L = 1, K
      IF (A(J, L).NE.ZERO) THEN
        TEMP = ALPHA*A(J, L)
        DO I = 1, J
          C(I, J) = C(I, J) + TEMP*A(I, L)
        END DO
      END IF
    END DO
  END DO
END SUBROUTINE

program main
  use harness
  implicit none
  double precision, allocatable :: a(:, :), c(:, :), initial(:, :)
  double precision :: start, seconds
  integer :: n, pass
  n = choose([33, 1000, 2155])
  call random_matrix(a, n)
  call random_matrix(initial, n)
  seconds = 0
  do pass = 1, choose([3000, 1, 1])
    c = initial
    start = now()
#ifdef OPENBLAS
    call dsyrk('U', 'N', n, n, 1.5d0, a, n, 0.75d0, c, n)
#else
    !dir$ noinline
    call dsyrk_un(n, n, 1.5d0, a, n, 0.75d0, c, n)
#endif
    seconds = seconds + (now() - start)
  end do
  call report(c, seconds)
end program
