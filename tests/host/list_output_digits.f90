! Shortest forms, over the whole range of both kinds.
program list_output_digits
  implicit none
  integer(8) :: state = 88172645463325252_8
  integer :: i
  do i = 1, 120
    state = ieor(state, ishft(state, 13))
    state = ieor(state, ishft(state, -7))
    state = ieor(state, ishft(state, 17))
    print *, transfer(state, 1d0), transfer(state, 1.0), 2.0**(i - 60), i/7d0
  end do
end program
