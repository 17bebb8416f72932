! Sizes, data and timing for the Fortran kernels; the protocol is that of harness.h.
module harness
  use iso_fortran_env, only: int64, error_unit
  implicit none
  private
  public :: choose, random_matrix, now, count_flops, report
  integer(int64) :: seed = 1
contains
  ! Picks the small, usual or large entry, as the command line says.
  integer function choose(values)
    integer, intent(in) :: values(3)
    character(16) :: name
    name = 'usual'
    if (command_argument_count() > 0) call get_command_argument(1, name)
    select case (name)
    case ('small'); choose = values(1)
    case ('usual'); choose = values(2)
    case ('large'); choose = values(3)
    case default; error stop 'usage: kernel [small|usual|large]'
    end select
  end function

  subroutine random_matrix(a, n)
    double precision, allocatable, intent(out) :: a(:, :)
    integer, intent(in) :: n
    integer :: i, j
    allocate (a(n, n))
    do j = 1, n
      do i = 1, n
        seed = mod(seed*48271_int64, 2147483647_int64)
        a(i, j) = dble(seed)/2147483647d0
      end do
    end do
  end subroutine

  double precision function now()
    integer(int64) :: ticks, rate
    call system_clock(ticks, rate)
    now = dble(ticks)/dble(rate)
  end function

  subroutine count_flops(flops)
    double precision, intent(in) :: flops
    write (error_unit, '(a, f20.0)') 'flops ', flops
  end subroutine

  subroutine report(a, seconds)
    double precision, intent(in) :: a(:, :), seconds
    integer(int64) :: digest, bits
    integer :: i, j
    digest = 0
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        bits = transfer(a(i, j), bits)
        digest = mod(digest*1009 + ibits(bits, 0, 32), 1125899906842597_int64)
        digest = mod(digest*1009 + ibits(bits, 32, 32), 1125899906842597_int64)
      end do
    end do
    print '(z16.16)', digest
    write (error_unit, '(a, f14.6)') 'seconds ', seconds
  end subroutine
end module
