! C = C + A B.
! FLAGS: -cpp
include 'harness.inc'

subroutine gemm(n, a, b, c)
  implicit none
  integer, intent(in) :: n
  double precision, intent(in) :: a(n, n), b(n, n)
  double precision, intent(inout) :: c(n, n)
  integer :: i, j, k
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
end subroutine

program main
  use harness
  implicit none
  double precision, allocatable :: a(:, :), b(:, :), c(:, :), initial(:, :)
  double precision :: start, seconds
  integer :: n, pass
  n = choose([32, 1024, 2201])
  call random_matrix(a, n)
  call random_matrix(b, n)
  call random_matrix(initial, n)
  seconds = 0
  do pass = 1, choose([3000, 1, 1])
    c = initial
    start = now()
#ifdef OPENBLAS
    call dgemm('N', 'N', n, n, n, 1d0, a, n, b, n, 1d0, c, n)
#else
    !dir$ noinline
    call gemm(n, a, b, c)
#endif
    seconds = seconds + (now() - start)
  end do
  call count_flops(2*dble(n)**3*choose([3000, 1, 1]))
  call report(c, seconds)
end program
