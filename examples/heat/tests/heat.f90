program heat
  use solver
  implicit none
  character(8) :: argument
  integer :: steps
  call get_command_argument(1, argument)
  read(argument, *) steps
  call create_grid(4)
  call advance(steps)
  print '(4f7.2)', temperature(1:4)
  call destroy_grid()
end program
