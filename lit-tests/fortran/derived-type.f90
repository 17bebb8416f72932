! Bounds and arrays that are components of a derived type.
! RUN: %same_output %s %S/Inputs/data.f90 -O3 -Rpass=polly -mllvm -inline-instr-cost=1000 --optimized=_QMkernelsPf \
! RUN:   2>&1 \
! RUN:   | FileCheck %s
! CHECK: remark: optimized loop nest: {{.*}}reordered

module kernels
  type grid
    integer :: n, m
    real(8), allocatable :: a(:, :), b(:, :)
  end type
contains
  subroutine f(g)
    type(grid) :: g
    do i = 1, g%n
      do j = 1, g%m
        g%a(i, j) = g%a(i, j) + g%b(i, j)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  integer, volatile :: n = 131, m = 117
  type(grid) :: g
  g%n = n
  g%m = m
  allocate (g%a(n, m), g%b(n, m))
  call fill(g%a, size(g%a))
  call fill(g%b, size(g%b))
  call f(g)
  call show(g%a, size(g%a))
end program
