! A matrix product.
subroutine multiply(n, z, x, y)
  integer :: n, i, j, k
  real(8) :: z(n, n), x(n, n), y(n, n)
  do i = 1, n
    do j = 1, n
      do k = 1, n
        z(i, j) = z(i, j) + x(i, k) * y(k, j)
      end do
    end do
  end do
end subroutine

! It uses only the C library, since flang's runtime may be a package of its own.
integer(c_int) function main() bind(c)
  use iso_c_binding
  interface
    integer(c_long) function put(file, cells, bytes) bind(c, name='write')
      import
      integer(c_int), value :: file
      real(c_double) :: cells(*)
      integer(c_size_t), value :: bytes
    end function
  end interface
  integer, parameter :: size = 160
  integer, volatile :: n = size
  integer :: i, j
  real(8), save :: a(size, size), b(size, size), c(size, size) = 0
  do j = 1, size
    do i = 1, size
      a(i, j) = 1d0 / (i + j)
      b(i, j) = (i - 2 * j) / 7d0
    end do
  end do
  call multiply((n), c, a, b)
  main = merge(0, 1, put(1, c, c_sizeof(c)) == c_sizeof(c))
end function
