! An array statement over a row, inside a loop.
! RUN: %same_output %s -O3 -Rpass=polly --expect-optimized-path 2>&1 | FileCheck %s
! CHECK: remark: optimized loop nest: {{.*}}reordered

module kernels
contains
  include 'Inputs/data.inc'

  subroutine f(n, m, a, b)
    real(8) :: a(n, m), b(n, m)
    do i = 1, n
      a(i, :) = a(i, :) + i * b(i, :)
    end do
  end subroutine
end module

program main
  use kernels
  integer, volatile :: n = 131, m = 117
  real(8), allocatable :: a(:, :), b(:, :)
  allocate (a(n, m), b(n, m))
  call fill(a, size(a))
  call fill(b, size(b))
  call f(n, m, a, b)
  call show(a, size(a))
end program
