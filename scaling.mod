!mod$ v1 sum:8f1f41639e7c16db
module scaling
contains
subroutine rescale(f,factor,rows,cols)
real(4),intent(in),pointer::f(:,:)
real(4),intent(in),pointer::factor(:)
integer(4),intent(in)::rows
integer(4),intent(in)::cols
end
end
