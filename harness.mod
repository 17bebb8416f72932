!mod$ v1 sum:2432c2b87cbb5e99
!need$ b86a2090de1a6bef i iso_fortran_env
module harness
use,intrinsic::iso_fortran_env,only:int64
use,intrinsic::iso_fortran_env,only:error_unit
integer(8),private::digest
integer(8),private::seed
contains
subroutine absorb(x,n)
integer(4),intent(in)::n
real(8),intent(in)::x(1_8:int(n,kind=8))
end
subroutine fill(x,n)
integer(4),intent(in)::n
real(8),intent(out)::x(1_8:int(n,kind=8))
end
function now()
real(8)::now
end
function runtime(v)
integer(4),intent(in)::v
integer(4)::runtime
end
subroutine report(seconds)
real(8),intent(in)::seconds
end
end
