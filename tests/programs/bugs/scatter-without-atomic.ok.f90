! Neighbouring elements add their forces to one node.
program main
  implicit none
  integer, parameter :: ne = 500
  integer :: conn(2,ne), e, k
  real(8) :: force(ne+1)
  do e = 1, ne
    conn(:,e) = [e, e+1]
  end do
  force = 0
  !$acc parallel loop copyin(conn) copy(force)
  do e = 1, ne
    !$acc loop seq
    do k = 1, 2
      !$acc atomic update
      force(conn(k,e)) = force(conn(k,e)) + e*k
    end do
  end do
  print '(F0.1)', sum(force)
end program
