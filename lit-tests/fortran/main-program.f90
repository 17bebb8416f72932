! A nest with math calls over allocatable arrays is optimized in the main program, and its outer loop is parallel.
! RUN: %same_output %s %S/Inputs/data.f90 -O3 -Rpass=polly --optimized=_QQmain 2>&1 | FileCheck %s
! RUN: %plain_flang -O1 -S -emit-llvm %s -o %t.ll
! RUN: %opt -passes='print<polly-ast>' -disable-output %t.ll \
! RUN:   | FileCheck %s --check-prefix=AST --implicit-check-not=sequential
! CHECK: remark: optimized loop nest: {{.*}}precomputed
! AST-LABEL: function _QQmain
! AST: {{^  }}for (c0 {{.*}} // parallel{{.*$}}
! AST: S{{[0-9]+}}({{.*}}, {{.*}}, {{.*}});

program main
  real(8), allocatable :: lon(:), lat(:), hour(:), height(:, :, :)
  integer, volatile :: sizes(3) = [45, 37, 29]
  nlon = sizes(1)
  nlat = sizes(2)
  nt = sizes(3)
  allocate (lon(nlon), lat(nlat), hour(nt), height(nlon, nlat, nt))
  call fill(lon, nlon)
  call fill(lat, nlat)
  call fill(hour, nt)
  do i = 1, nlon
    do j = 1, nlat
      do k = 1, nt
        height(i, j, k) = asin(0.4d0 * (sin(lat(j)) + cos(lat(j)) * cos(hour(k) + lon(i))))
      end do
    end do
  end do
  call show(height, size(height))
end program
