! A remark names the line of the outermost `do`, which flang does not put in the loop's metadata.
!
! RUN: %flang -O3 -g -mllvm -polly -Rpass=polly -c %s -o /dev/null 2>&1 | FileCheck %s

subroutine product(a, b, c)
  real(8), intent(in) :: a(:,:), b(:,:)
  real(8), intent(inout) :: c(:,:)
  integer :: i, j, k
  ! CHECK: :[[@LINE+1]]:3: remark: optimized loop nest
  do i = 1, size(a, 1)
    do j = 1, size(b, 2)
      do k = 1, size(a, 2)
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine
