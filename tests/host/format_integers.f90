program format_integers
  implicit none
  integer(1) :: tiny_one = -128
  integer(2) :: short = 32767
  integer(8) :: long = -huge(1_8) - 1
  print '(i5,i5.3,i2,i0,1x,i0.4)', 42, 7, 123, -9, -5
  print '(a,i3.0,a,i0.0,a)', '[', 0, '|', 0, ']'
  print '(sp,2i4,ss,i4,sp,i0,s,i3)', 1, 0, 1, 12, 3
  print '(3(i0,1x))', tiny_one, short, long
  print '(b8,1x,b8.8,1x,b0,1x,b2)', 5, 5, tiny_one, 9
  print '(o4,o12,1x,o0)', 8, -1, long
  print '(z4,z6.4,1x,z0,1x,z8,1x,z16)', 255, 255, -2, 1.0, 1d0
  print '(g0,g6.2,l2,l5,g3.1)', 17, 17, .true., .false., .true.
end program
