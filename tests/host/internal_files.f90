program internal_files
  implicit none
  character(10) :: records(4), single
  character(:), allocatable :: grown
  integer :: a, b, c
  records = 'untouched'
  write (records, *) 1, 2, 3, 4, 5, 6, 7, 8
  print '(a,"|")', records
  write (records(4:1:-2), '(i3)') 40, 20
  print '(a,"|")', records
  read (records, '(i2/i3//i3)') a, b, c
  print *, a, b, c
  single = 'xxxxxxxxxx'
  write (single(3:6), '(i2)') 7
  print *, single
  write (single, '(t5,a,t1,a)') 'b', 'a'
  print *, single, '|'
  grown = repeat(' ', 6)
  write (grown, '(f6.2)') 3.14159
  print *, grown, ' ', label(12)//label(345)
contains
  function label(n)
    integer, intent(in) :: n
    character(4) :: label
    write (label, '(i4.4)') n
  end function
end program
