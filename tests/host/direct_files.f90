program direct_files
  implicit none
  integer :: i, next, status, pair(2)
  character(8) :: a, b
  open (10, file='table.bin', access='direct', recl=8)
  do i = 4, 1, -1
    write (10, rec=i) i, i*i
  end do
  write (10, rec=2) -2
  do i = 1, 4
    read (10, rec=i) pair
    inquire (10, nextrec=next)
    print *, pair, next
  end do
  read (10, rec=9, iostat=status) pair
  print *, status
  write (10, rec=1, iostat=status) pair, pair
  print *, status
  open (11, file='table.txt', access='direct', form='formatted', recl=8)
  write (11, '(a)', rec=1) 'one', 'two', 'three'
  read (11, '(a/a)', rec=2) a, b
  inquire (11, size=i)
  print *, a, b, i
end program
