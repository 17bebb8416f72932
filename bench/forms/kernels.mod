!mod$ v1 sum:e44aa29cb9c02183
module kernels
contains
subroutine diverge(total,u,v)
real(4),intent(inout)::total(:,:)
real(4),intent(in)::u(:,:)
real(4),intent(in)::v(:,:)
end
end
