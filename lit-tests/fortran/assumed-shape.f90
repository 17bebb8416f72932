! Assumed-shape arrays, with unit stride and without.
! RUN: %same_output %s %S/Inputs/data.f90 -O3 -Rpass=polly -mllvm -inline-instr-cost=1000 --optimized=_QMkernelsPf \
! RUN:   2>&1 \
! RUN:   | FileCheck %s
! CHECK: remark: optimized loop nest: {{.*}}reordered

module kernels
contains
  subroutine f(a, b)
    real(8) :: a(:, :), b(:, :)
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        a(i, j) = a(i, j) + b(i, j)
      end do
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
  call f(a, b)
  call f(a(::2, :), b(n:1:-2, :))
  call show(a, size(a))
end program
