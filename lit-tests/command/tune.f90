! flang words its diagnostics differently from clang. The made-up times let any valid candidate win.
!
! RUN: rm -rf %t && mkdir %t && cd %t && cp %s a.f90
! RUN: %polly_rs tune --candidates 1 --rounds 1 --build '%flang -O2 -c a.f90 && cp "$POLLY_RS_RECIPES" used' \
! RUN:   --run 'if grep -q jam used; then echo 1; else echo 2; fi > "$POLLY_RS_TIME"' --nest 'add 1' 2>&1 | FileCheck %s
! CHECK: tuning add 1 (2 loops)
! CHECK: 2.00x as fast
! CHECK-NEXT: add 1: jam(4)
!
! RUN: %polly_rs tune --candidates 1 -v --build '%flang -O2 -c a.f90' --run true --nest 'skewed 1' 2>&1 \
! RUN:   | grep 'rejected: the plugin refuses it: .*dependence'

subroutine add(n, a, b)
  integer :: n, i, j
  real :: a(64, 64), b(64, 64)
  do j = 1, n
    do i = 1, n
      a(i, j) = a(i, j) + b(j, i)
    end do
  end do
end subroutine

subroutine skewed(n, a)
  integer :: n, i, j
  real :: a(64, 64)
  do j = 2, n
    do i = 1, n - 1
      a(i, j) = a(i, j) + a(i + 1, j - 1)
    end do
  end do
end subroutine
