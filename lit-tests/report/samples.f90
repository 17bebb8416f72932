! Flang's records name no folders, but the sampled binary does. Names are shown as the source has them.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: %flang -O2 -g -mllvm -polly -foptimization-record-file=a.opt.yaml -fPIC -shared -nostdlib %s -o libgrid.so
! RUN: python3 %S/Inputs/sample.py libgrid.so %s | %polly_rs report . --profile - 2>&1 \
! RUN:   | FileCheck %s --implicit-check-not=warning

module grid
contains
  subroutine relax(n, a)
    integer :: n, i, j
    real(8) :: a(n, n)
! @ 1 _QMgridPrelax first
! @ 3 _QMgridPrelax second
! CHECK: samples.f90:[[@LINE+7]]{{.*}} 75.0% (3 samples) not optimized in grid::relax
! CHECK: samples.f90:[[@LINE+1]]{{.*}} 25.0% (1 sample) not optimized in grid::relax
    do i = 1, n
    do j = 1, n
      call note(a(i, j)) ! first
    end do
    end do
    do i = 1, n
      do j = 1, n
        call note(a(j, i)) ! second
      end do
    end do
  end subroutine
end module
