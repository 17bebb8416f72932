! B = alpha A B for an upper triangular A, in the style of the reference BLAS.
! FLAGS: -cpp
include 'harness.inc'

SUBROUTINE DTRMM_LUN(NOUNIT, M, N, ALPHA, A, LDA, B, LDB)
  IMPLICIT NONE
  LOGICAL NOUNIT
  INTEGER M, N, LDA, LDB, I, J, K
  DOUBLE PRECISION ALPHA, A(LDA, *), B(LDB, *), TEMP
  DOUBLE PRECISION, PARAMETER :: ZERO = 0D0
  DO J = 1, N
    DO K = 1, M
      IF (B(K, J).NE.ZERO) THEN
        TEMP = ALPHA*B(K, J)
        DO I = 1, K - 1
          B(I, J) = B(I, J) + TEMP*A(I, K)
        END DO
        IF (NOUNIT) TEMP = TEMP*A(K, K)
        B(K, J) = TEMP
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
  n = choose([31, 1024, 2201])
  call random_matrix(a, n)
  call random_matrix(initial, n)
  seconds = 0
  do pass = 1, choose([3000, 1, 1])
    c = initial
    start = now()
#ifdef OPENBLAS
    call dtrmm('L', 'U', 'N', 'N', n, n, 1.5d0, a, n, c, n)
#else
    !dir$ noinline
    call dtrmm_lun(.true., n, n, 1.5d0, a, n, c, n)
#endif
    seconds = seconds + (now() - start)
  end do
  call report(c, seconds)
end program
