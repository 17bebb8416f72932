! Under flang's default flags each product is fused, or not, as in the source's loops.
! POLLY: -polly-process-unprofitable -polly-loopfusion-greedy
! RUN: %same_output %s -O3 -march=native --optimized=parted_,joined_
subroutine parted(n, a, b, c)
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n), c(n, n), t
  do i = 2, n
    do j = 1, n
      t = a(i, j)*a(i - 1, j)
      b(i, j) = b(i - 1, j) - t
      c(i, j) = (c(i, j) + t) - sin(a(1, j))*cos(a(2, j))
    end do
  end do
end subroutine

subroutine joined(n, a, b, c)
  integer :: n, i
  real(8) :: a(n), b(n), c(n), t(1000)
  do i = 1, n
    t(i) = a(i)*b(i)
  end do
  do i = 1, n
    c(i) = t(i) + c(i)
  end do
end subroutine

program main
  integer, volatile :: size = 67
  real(8) :: a(67*67), b(67*67), c(67*67)
  a = [(1d0/(3 + mod(i, 29)), i=1, 67*67)]
  b = sqrt(a)
  c = sqrt(b)
  !dir$ noinline
  call parted((size), a, b, c)
  !dir$ noinline
  call joined(10*size, a, b, c)
  print '(z16)', iparity(transfer(b, [0_8])), iparity(transfer(c, [0_8]))
end program
