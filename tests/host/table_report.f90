program table_report
  implicit none
  character(*), parameter :: names(3) = [character(7) :: 'density', 'u', 'energy']
  character(60) :: layout, rows(4)
  real(8) :: values(3, 3)
  integer :: i, width
  values = reshape([1.225d0, -0.004d0, 2.5d5, 0d0, 1d-120, 999.9996d0, huge(1d0), -12345.678d0, 0.1d0], [3, 3])
  do width = 9, 15, 3
    write (layout, '("(a8,",i0,"(1x,g",i0,".",i0,"))")') 3, width, width - 7
    do i = 1, 3
      write (rows(i), layout) adjustr(names(i)), values(i, :)
    end do
    print '(a,"|")', (trim(rows(i)), i=1, 3)
  end do
  print '(3en14.3/3f10.3/-2p,2f12.1,0p,e10.2e1)', values(:, 1), values(:, 2), values(3, 1), values(2, 3), values(1, 1)
  print '(*(g0,:,";"))', names(2), 42, .true., 1.5, values(:, 2), (1.0, -2.0)
  do i = 1, 3
    write (*, '(a,tr2)', advance='no') trim(names(i))
  end do
  write (*, '(t3,a,tl1,l2)') 'x', .false.
  write (*, '(dc,f6.2,1x,rd,f6.2,1x,ru,f6.2)') 1.005, 1.009, 1.001
end program
