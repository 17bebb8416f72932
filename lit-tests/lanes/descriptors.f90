! Arrays of assumed shape, whose descriptors are read only under a condition. A section with a stride falls back.
! RUN: %same_output %s -O3 -march=native --polly=-polly-lanes=always --optimized=_QMcellsPsettle --fallback=_QMcellsPsettle
module cells
  implicit none
contains
  subroutine settle(x, y, extra)
    real(8), intent(in) :: x(:)
    real(8), intent(inout) :: y(:)
    real(8), intent(in), optional :: extra(:)
    integer :: i
    do i = 1, size(x)
      if (x(i) > 0.3d0) then
        if (x(i) > 2) y(i) = extra(i)
        do while (y(i) > x(i))
          y(i) = y(i)/(1 + x(i))
        end do
      end if
    end do
  end subroutine
end module

program main
  use cells
  implicit none
  real(8) :: x(150), y(150)
  integer :: i
  x = [(mod(37*i, 101)/101d0, i = 1, 150)]
  y = 5
  !dir$ noinline
  call settle(x, y)
  x(77) = 3
  y = y + 2
  !dir$ noinline
  call settle(x, y, x)
  y = y + 2
  !dir$ noinline
  call settle(x(::2), y(::2), x)
  print '(4z17.16)', y
end program
