! Two attached pointers change places on the host only.
program main
  implicit none
  type state
    real(8), pointer :: old(:), new(:)
  end type
  type(state) :: s
  real(8), pointer :: t(:)
  integer :: i, k
  allocate(s%old(200), s%new(200))
  s%old = 1; s%new = 0
  !$acc enter data copyin(s)
  !$acc enter data copyin(s%old, s%new)
  do k = 1, 3
    !$acc parallel loop present(s)
    do i = 1, 200
      s%new(i) = s%old(i) + k
    end do
    !$acc exit data detach(s%old, s%new)
    t => s%old; s%old => s%new; s%new => t
    !$acc enter data attach(s%old, s%new)
  end do
  !$acc exit data copyout(s%old, s%new)
  !$acc exit data delete(s)
  print '(F0.1)', sum(s%old)
end program
