! Four lanes are nearly as good as eight here, but only eight promise enough.
! RUN: %flang -O3 -march=x86-64-v4 -mllvm -polly -Rpass=polly -c %s -o /dev/null 2>&1 | FileCheck %s
! CHECK: ran 8 iterations side by side in lanes; rows are transposed; each lane has its own scratch space
subroutine mix(levels, columns, kappa, t)
  implicit none
  integer, intent(in) :: levels, columns
  double precision, intent(in) :: kappa(levels, columns)
  double precision, intent(inout) :: t(levels, columns)
  double precision :: upper(levels), right(levels), pivot
  integer :: i, k
  do i = 1, columns
    pivot = 1 + kappa(1, i)
    upper(1) = -kappa(1, i)/pivot
    right(1) = t(1, i)/pivot
    do k = 2, levels
      pivot = 1 + kappa(k, i) + kappa(k - 1, i)*(1 + upper(k - 1))
      upper(k) = -kappa(k, i)/pivot
      right(k) = (t(k, i) + kappa(k - 1, i)*right(k - 1))/pivot
    end do
    t(levels, i) = right(levels)
    do k = levels - 1, 1, -1
      t(k, i) = right(k) - upper(k)*t(k + 1, i)
    end do
  end do
end subroutine
