! Each `private`, `reduction`, `atomic`, `routine` and `wait`, and each boundary between two regions, is necessary.
module helpers
  implicit none
contains
  integer function square(x)
    !$acc routine seq
    integer, value :: x
    square = x * x
  end function

  subroutine fill(column, value)
    !$acc routine vector
    integer :: column(4), i
    integer, value :: value
    !$acc loop vector
    do i = 1, 4
      column(i) = value
    end do
  end subroutine
end module

program necessary_directives
  use helpers
  implicit none
  integer :: a(4), b(4), grid(4, 4), pair(2), i, j, total, largest, shared_temporary, counter, last, seen(4)
  total = 0
  largest = 0
  counter = 0
  !$acc data copyout(a, b, grid) create(shared_temporary)
  !$acc parallel loop private(pair)
  do i = 1, 4
    pair = [i, square(i)]
    a(i) = sum(pair)
  end do
  !$acc parallel loop gang private(shared_temporary)
  do j = 1, 4
    shared_temporary = a(5 - j)
    call fill(grid(:, j), shared_temporary)
  end do
  !$acc parallel loop gang reduction(+:total)
  do j = 1, 4
    !$acc loop vector reduction(+:total)
    do i = 1, 4
      total = total + grid(j, i)
    end do
  end do
  print '(i0)', total

  !$acc parallel loop async(1)
  do i = 1, 4
    b(i) = a(i) + 1
  end do
  !$acc parallel loop wait(1) async(2) reduction(max:largest)
  do i = 1, 4
    largest = max(largest, b(i))
  end do
  !$acc wait(2)
  print '(i0)', largest
  !$acc end data

  !$acc parallel loop copy(counter) copyout(last, seen)
  do i = 1, 4
    !$acc atomic update
    counter = counter + 1
    !$acc atomic write
    last = i
    !$acc atomic read
    seen(i) = counter
    !$acc atomic capture
    counter = counter + 1
    seen(i) = counter
    !$acc end atomic
  end do
  print '(i0)', counter
end program
