! Calls a product routine F, which is in another file, with leading dimensions above the sizes.
program main
  real(8) :: a(140, 140), b(141, 140), c(142, 140)
  external f
  call fill(a, size(a))
  call fill(b, size(b))
  call fill(c, size(c))
  call f(131, 117, 123, 0.7d0, a, 140, b, 141, 1.3d0, c, 142)
  call f(3, 1, 0, 0.7d0, a, 140, b, 141, 1.3d0, c, 142)
  call show(b, size(b))
  call show(c, size(c))
end program
