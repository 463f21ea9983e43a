program format_control
  implicit none
  character(30) :: built
  integer :: i
  print '(a,t10,a,tl5,a,tr2,a,5x)', 'a', 'b', 'c', 'd'
  print '(i2,2(i3,a))', 1, 2, 'x', 3, 'y', 4, 'z', 5, 'w', 6
  print '("head",/,2(2(i2),"|"),2/,"tail")', (i, i=1, 9)
  print '(3(i2,:,","))', 1, 2
  print '(3(i2,","))', 1, 2
  print '(a3,a8,1x,a)', 'abcdef', 'abc', ''
  print '(''it''''s'',1x,"say ""hi""")'
  write (built, '(a,i0,a)') '(', 3, ' I 4 . 2 )'
  print built, 1, 2, 3, 4
  print 10, 1.5, 2
10 format(1x, f4.1, 3h ok, i2)
  print '()'
end program
