!mod$ v1 sum:d2b148ec57aa237d
module kernels
contains
subroutine weather(snow,air,fall)
real(4),intent(inout)::snow(:,:)
real(4),intent(in)::air(:,:)
real(4),intent(in)::fall(:,:)
end
end
