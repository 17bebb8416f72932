! Remarks name dummy arrays, components and procedures as the source does.
! RUN: mkdir -p %t.d
! RUN: %flang -O3 -g -mllvm -polly -mllvm -polly-lanes=never -Rpass-missed=polly -module-dir %t.d -c %s -o %t.o 2>&1 \
! RUN:   | FileCheck %s
module meshes
  type mesh
    integer, allocatable :: owner(:)
    real(8), allocatable :: mass(:), force(:)
  end type
contains
  subroutine assumed_shape(owner, force)
    integer :: owner(:)
    real(8) :: force(:)
    do i = 1, size(owner)
      ! CHECK: :[[#@LINE+1]]:{{.*}} a store to `force` {{.*}} read from `owner`
      force(owner(i)) = force(owner(i)) + 1
    end do
  end subroutine

  subroutine components(grid, n)
    type(mesh) :: grid
    do i = 1, n
      ! CHECK: :[[#@LINE+1]]:{{.*}} a store to `grid%force` {{.*}} read from `grid%owner`
      grid%force(grid%owner(i)) = grid%force(grid%owner(i)) + 1
    end do
  end subroutine

  subroutine calls(a, n)
    real(8) :: a(n)
    do i = 1, n
      ! CHECK: :[[#@LINE+1]]:{{.*}} it calls `advance`, {{.*}}; define it in this file
      call advance(a(i))
    end do
    do i = 1, n
      ! CHECK: :[[#@LINE+1]]:{{.*}} it does input or output
      print *, a(i)
    end do
  end subroutine
end module
