! Test data, to be included after `contains`.

! Values between -1 and 1, with some zeros.
subroutine fill(x, n)
  integer :: n, i
  real(8) :: x(n)
  integer(8), save :: seed = 1
  do i = 1, n
    seed = mod(seed * 48271, 2147483647_8)
    x(i) = merge(0d0, seed / 1073741827d0 - 1, mod(seed, 11_8) == 0)
  end do
end subroutine

subroutine show(x, n)
  integer :: n, i
  real(8) :: x(n)
  integer(8) :: hash
  hash = 0
  do i = 1, n
    hash = ieor(ishftc(hash, 7), transfer(x(i), hash))
    hash = ieor(hash, ishft(hash, -13))
  end do
  print '(z16.16)', hash
end subroutine
