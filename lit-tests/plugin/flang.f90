! In flang too, -polly starts our pass and not a built-in Polly.
! RUN: %flang -O2 -c %s -o %t.o -mllvm -polly -mllvm -polly-opt-fusion=max -Xflang -fdebug-pass-manager 2>&1 \
! RUN:   | FileCheck %s --implicit-check-not=Polly --implicit-check-not=polly::
! CHECK: Running pass: polly-rs:polly on clear_
subroutine clear(n, a)
  integer :: n, i
  real :: a(n)
  do i = 1, n
    a(i) = i
  end do
end subroutine
