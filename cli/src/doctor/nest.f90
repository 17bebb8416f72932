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

program nest
  integer, volatile :: n = 160
  integer :: i, j
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  allocate (a(n, n), b(n, n), c(n, n))
  do j = 1, n
    do i = 1, n
      a(i, j) = 1d0 / (i + j)
      b(i, j) = (i - 2 * j) / 7d0
    end do
  end do
  c = 0
  call multiply((n), c, a, b)
  print '(z16)', c
end program
