! Lower bounds other than 1, and a loop that counts down.
! RUN: %same_output %s %S/Inputs/data.f90 -O3 -Rpass=polly -mllvm -inline-instr-cost=1000 --optimized=_QMkernelsPf \
! RUN:   2>&1 \
! RUN:   | FileCheck %s
! CHECK: remark: optimized loop nest: {{.*}}reordered

module kernels
  real(8), allocatable :: a(:, :), b(:, :)
contains
  subroutine f()
    do i = lbound(a, 1), ubound(a, 1)
      do j = ubound(a, 2) - 1, lbound(a, 2), -1
        a(i, j) = a(i, j + 1) / 2 + b(i, j)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  integer, volatile :: n = 131, m = 117
  allocate (a(-3:n, 0:m), b(-5:n, -1:m))
  call fill(a, size(a))
  call fill(b, size(b))
  call f()
  call show(a, size(a))
end program
