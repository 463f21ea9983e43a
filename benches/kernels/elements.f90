! Finite elements: small matrix products, a gather and an atomic scatter.
program fem
  implicit none
  integer, parameter :: ne = 20000
  integer, allocatable :: con(:,:)
  real(8), allocatable :: u(:), r(:)
  real(8) :: ke(4,4), b(2,4), ue(4), re(4)
  integer :: e, a, it
  allocate(con(4,ne), u(ne+202), r(ne+202))
  do e = 1, ne; con(:,e) = [e, e+1, e+201, e+200]; end do
  u = [(mod(e,9), e=1,ne+202)]; r = 0
  !$acc data copyin(con,u) copy(r)
  do it = 1, 20
  !$acc parallel loop private(ke, b, ue, re)
  do e = 1, ne
    b = reshape([-1d0,-1d0,1d0,-1d0,1d0,1d0,-1d0,1d0*mod(e,3)], [2,4])
    ke = matmul(transpose(b), b)
    ue = u(con(:,e))
    re = matmul(ke, ue)
    where (re < 0) re = 0.5d0*re
    do a = 1, 4
      !$acc atomic
      r(con(a,e)) = r(con(a,e)) + re(a)
    end do
  end do
  end do
  !$acc end data
  print '(F18.2)', sum(r)
end
