program command_line
  implicit none
  character(20) :: text
  integer :: length, status
  integer, external :: iargc
  print *, command_argument_count()
  call get_command_argument(1, text, length, status)
  print *, text, length, status
  call get_command_argument(2, text(:3), length, status)
  print *, text(:3), length, status
  call get_command_argument(3, text, length, status)
  print *, text, length, status
  call get_environment_variable('HOST_TEST_VARIABLE', text, length, status)
  print *, text, length, status
  call get_environment_variable('HOST_TEST_VARIABLE  ', length=length)
  call get_environment_variable('HOST_TEST_ABSENT', text, status=status)
  print *, text, length, status
  call getarg(1, text)
  print *, text, iargc()
end program
