! Sections are assigned by rows, from whichever end is safe. Other overlaps, types and shapes go to the library.
! RUN: %same_output %s -O3 -Rpass=polly --polly=-polly-lanes=always --assigned=_QMmovesPshift,_QMmovesPcopy --optimized=_QMmovesPmelt 2>&1 | FileCheck %s
! CHECK: assigns arrays of numbers row by row
module moves
  implicit none
contains
  subroutine shift(q, a, b, width, step, by)
    integer :: a, b, width, step, by
    real :: q(40, 6, 5)
    q(a:a + width:step, 2:5, :) = q(b:b + width:step, 2 + by:5 + by, :)
  end subroutine

  subroutine copy(to, from)
    complex(8), pointer :: to(:, :), from(:, :)
    to = from
  end subroutine

  subroutine others(grown, from, words)
    real, allocatable :: grown(:, :)
    real, target :: from(:, :)
    character(3) :: words(:)
    grown = from
    words(2:) = words(:size(words) - 1)
  end subroutine

  subroutine melt(snow, air)
    real :: snow(:, :), air(:, :)
    where (air > 0.5)
      snow = 0.5 * snow
    elsewhere
      snow = snow + air
    end where
  end subroutine
end module

program main
  use moves
  implicit none
  real :: q(40, 6, 5)
  real, allocatable :: grown(:, :)
  complex(8), target :: z(8, 8)
  complex(8), pointer :: to(:, :), from(:, :)
  character(3) :: words(3) = ['one', 'two', 'six']
  integer :: i, width, step, a, by
  do width = -9, 9
    do step = -1, 2
      do a = 10, 14
        do by = -1, 1
          if (step == 0) cycle
          q = reshape([(mod(i * 37, 101) / 101.0, i = 1, size(q))], shape(q))
          !dir$ noinline
          call shift(q, a, 12, width, step, by)
          print *, sum(q * reshape([(mod(i, 17), i = 1, size(q))], shape(q)))
        end do
      end do
    end do
  end do
  z = reshape([(cmplx(i, -i, 8), i = 1, 64)], shape(z))
  do i = 1, 4
    to => z(2:5, 1:4)
    if (i == 1) from => z(1:4, 5:8)
    if (i == 2) from => z(8:2:-2, 8:5:-1)
    if (i == 3) from => z(5:2:-1, 1:4)
    if (i == 4) from => z(1:7:2, 1:4)
    !dir$ noinline
    call copy(to, from)
    print *, z
  end do
  do i = 1, 3
    !dir$ noinline
    call others(grown, q(:10 * (1 + i / 3):3, :, i), words)
    print *, shape(grown), grown, words
  end do
  !dir$ noinline
  call melt(q(:, :, 1), q(:, :, 2))
  print *, q(:, :, 1)
end program
