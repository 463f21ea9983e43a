! Each gang counts its own iterations, so the results show which gang ran each one (EXE-9).
program main
  implicit none
  integer :: chunked(10), blocked(10), collapsed(3, 3), counter, chunk_size, i, j
  chunk_size = 2
  !$acc parallel num_gangs(3) private(counter) copyout(chunked)
  counter = 0
  !$acc loop gang(static:chunk_size)
  do i = 10, 1, -1
    counter = counter + 1
    chunked(i) = counter
  end do
  !$acc end parallel

  !$acc parallel num_gangs(3) private(counter) copyout(blocked)
  counter = 0
  !$acc loop gang(static:*)
  do i = 1, 10
    counter = counter + 1
    blocked(i) = counter
  end do
  !$acc end parallel

  !$acc parallel num_gangs(2) private(counter) copyout(collapsed)
  counter = 0
  !$acc loop gang(static:2) collapse(2)
  do j = 1, 3
    do i = 1, 3
      counter = counter + 1
      collapsed(i, j) = counter
    end do
  end do
  !$acc end parallel
  print '(*(i2))', chunked
  print '(*(i2))', blocked
  print '(*(i2))', collapsed
end program main
