! Implicit vertical mixing: a tridiagonal solve in each column, with automatic work arrays.
include '../kernels/harness.inc'

subroutine mix(levels, columns, kappa, t)
  implicit none
  integer, intent(in) :: levels, columns
  double precision, intent(in) :: kappa(levels, columns)
  double precision, intent(inout) :: t(levels, columns)
  double precision :: upper(levels), right(levels), pivot
  integer :: i, k
  do i = 1, columns
    pivot = 1 + kappa(1, i)
    upper(1) = -kappa(1, i)/pivot
    right(1) = t(1, i)/pivot
    do k = 2, levels
      pivot = 1 + kappa(k, i) + kappa(k - 1, i)*(1 + upper(k - 1))
      upper(k) = -kappa(k, i)/pivot
      right(k) = (t(k, i) + kappa(k - 1, i)*right(k - 1))/pivot
    end do
    t(levels, i) = right(levels)
    do k = levels - 1, 1, -1
      t(k, i) = right(k) - upper(k)*t(k + 1, i)
    end do
  end do
end subroutine

program main
  use harness
  implicit none
  double precision, allocatable :: kappa(:, :), t(:, :)
  double precision :: start
  integer :: n, step
  n = choose([120, 121, 120])
  call random_matrix(kappa, n)
  call random_matrix(t, n)
  start = now()
  do step = 1, 1500
    !dir$ noinline
    call mix(n, n, kappa, t)
  end do
  call report(t, now() - start)
end program
