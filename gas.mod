!mod$ v1 sum:5154d2cfc7f3c8e0
module gas
contains
subroutine update(n,m,rho,mx,my,e,u,v,p,dt)
integer(4),intent(in)::n
integer(4),intent(in)::m
real(8),intent(in)::rho(1_8:int(n,kind=8),1_8:int(m,kind=8))
real(8),intent(inout)::mx(1_8:int(n,kind=8),1_8:int(m,kind=8))
real(8),intent(inout)::my(1_8:int(n,kind=8),1_8:int(m,kind=8))
real(8),intent(inout)::e(1_8:int(n,kind=8),1_8:int(m,kind=8))
real(8),intent(out)::u(1_8:int(n,kind=8),1_8:int(m,kind=8))
real(8),intent(out)::v(1_8:int(n,kind=8),1_8:int(m,kind=8))
real(8),intent(out)::p(1_8:int(n,kind=8),1_8:int(m,kind=8))
real(8),intent(in)::dt
end
end
