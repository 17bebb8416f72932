!mod$ v1 sum:e937ea66697d8644
module algebra
contains
subroutine multiply(a,b,c)
real(8),intent(in)::a(:,:)
real(8),intent(in)::b(:,:)
real(8),intent(out)::c(:,:)
end
end
