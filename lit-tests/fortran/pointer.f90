! Pointer arrays. Two that overlap take the original loops.
! RUN: %same_output %s %S/Inputs/data.f90 -O3 -Rpass=polly -mllvm -inline-instr-cost=1000 --optimized=_QMkernelsPf \
! RUN:   2>&1 \
! RUN:   | FileCheck %s
! CHECK: remark: optimized loop nest: {{.*}}reordered

module kernels
  real(8), pointer :: a(:, :), b(:, :)
contains
  subroutine f()
    do i = 1, size(b, 1)
      do j = 1, size(b, 2)
        a(i, j) = a(i, j) + b(i, j)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  integer, volatile :: n = 131, m = 117
  allocate (a(n, m), b(n, m))
  call fill(a, size(a))
  call fill(b, size(b))
  call f()
  b => a(2:, :m - 1)
  a => a(:, 2:)
  call f()
  call show(a, size(a))
end program
