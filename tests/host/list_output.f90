program list_output
  implicit none
  type point
    integer :: id
    real :: at(2)
    character(3) :: tag
  end type
  integer :: i
  print *, 0.0, 0.1, 0.09, 0.096, 1.0, 123456.0, 960000.0, 1234567.0, 1e-40, -0.0
  print *, 1d14, 1d15, 1d100, 1/3d0, tiny(1d0), huge(1d0), epsilon(1.0)
  print *, 'a', 'b', 1, 'c', .true., 'd', (1.0, 2.0), 'e'
  print *, (123456, i=1, 30)
  print *, (mod(i, 3) == 0, i=1, 45)
  print *, repeat('x', 100), 1, repeat('y', 70)
  print *, repeat('x', 66), (1.234567d0, 2.345678d0)
  print *
  print *, '', 1, '', 2
  print *, [point(1, [2, 3], 'ab'), point(4, [5, 6], 'cde')]
  write (*, *, delim='quote') 'a"b', 'c', repeat('z', 100)
  write (*, *, decimal='comma', sign='plus') (1.5, 2.0), 2.5, 3
end program
