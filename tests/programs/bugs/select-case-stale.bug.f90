! A namelist changes an option that an elemental device function tests.
module opt
  integer :: scheme = 1
  !$acc declare copyin(scheme)
contains
  elemental real function limiter(r)
    !$acc routine seq
    real, intent(in) :: r
    select case (scheme)  ! expect: stale-device
    case (1)
      limiter = min(r, 1.0)
    case default
      limiter = r
    end select
  end function
end module
program main
  use opt
  real :: r(200)
  character(20) :: input = '&n scheme=2 /'
  namelist /n/ scheme
  read(input, nml=n)
  r = 2
  !$acc kernels
  r = limiter(r)
  !$acc end kernels
  print '(F0.1)', sum(r)
end program
