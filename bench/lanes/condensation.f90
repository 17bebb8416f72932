! Vapour condenses in each cell until it is just saturated, by a Newton iteration over assumed-shape arrays.
include '../kernels/harness.inc'

module cloud
  implicit none
contains
  subroutine adjust(heat, vapour, water)
    double precision, intent(in) :: heat(:, :), vapour(:, :)
    double precision, intent(out) :: water(:, :)
    double precision :: t, excess, slope, change
    integer :: i, j, try
    do j = 1, size(heat, 2)
      do i = 1, size(heat, 1)
        change = 0
        if (vapour(i, j) > 0.3d0*heat(i, j)) then
          do try = 1, 20
            t = heat(i, j) + 2.5d0*change
            excess = vapour(i, j) - change - t*(0.3d0 + t*t*(0.2d0 + 0.05d0*t))
            slope = 1 + 2.5d0*(0.3d0 + t*t*(0.6d0 + 0.2d0*t))
            change = change + excess/slope
            if (abs(excess) < 1d-12) exit
          end do
        end if
        water(i, j) = change
      end do
    end do
  end subroutine
end module

program main
  use harness
  use cloud
  implicit none
  double precision, allocatable :: heat(:, :), vapour(:, :), water(:, :)
  double precision :: start
  integer :: n, step
  n = choose([200, 203, 200])
  call random_matrix(heat, n)
  call random_matrix(vapour, n)
  call random_matrix(water, n)
  start = now()
  do step = 1, 100
    !dir$ noinline
    call adjust(heat, vapour, water)
    heat(1, 1) = heat(1, 1) + 1d-9*water(2, 2)
  end do
  call report(water, now() - start)
end program
