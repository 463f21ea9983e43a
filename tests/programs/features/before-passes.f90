! Work for each of LLVM's OpenACC passes.
module tools
  implicit none
  integer, parameter :: weights(3) = [1, 2, 3]
contains
  integer function get_weight(i)
    integer, value :: i
    get_weight = weights(i)
  end function

  integer function weighted(i)
    !$acc routine seq
    integer, value :: i
    weighted = get_weight(1 + mod(i, 3))
  end function

  subroutine shift(row, n)
    !$acc routine vector
    integer, value :: n
    integer :: row(n), i
    !$acc loop vector
    do i = 1, n
      row(i) = row(i) + i
    end do
  end subroutine

  subroutine histogram(values, bins, work, offload)
    integer :: values(:, :), bins(:), work(:), i, j
    logical :: offload
    !$acc parallel loop reduction(+:bins) private(work) copyin(values) if(offload)
    do j = 1, size(values, 2)
      work = values(1:2, j)
      do i = 1, 2
        bins(1 + mod(work(i), 2)) = bins(1 + mod(work(i), 2)) + work(i)
      end do
    end do
  end subroutine
end module

program passes
  use tools
  implicit none
  integer :: m(5, 3), bins(2), work(2), gain, total, i, j
  integer, allocatable :: heap(:)

  gain = 10
  heap = [1, 2, 3]
  !$acc data copyout(m)
  !$acc parallel loop tile(2, 2) num_gangs(2)
  do j = 1, 3
    do i = 1, 5
      m(i, j) = gain * heap(j) + weighted(i)
    end do
  end do
  !$acc parallel loop gang
  do j = 1, 3
    call shift(m(:, j), 5)
  end do
  !$acc serial
  heap(2) = m(5, 3)
  !$acc end serial
  !$acc end data
  total = 0
  !$acc kernels loop reduction(+:total)
  do j = 1, 3
    total = total + sum(m(:, j))
  end do
  bins = 0
  call histogram(m, bins, work, .true.)
  call histogram(m, bins, work, .false.)
  print '(*(i0, :, 1x))', m(:, 3), heap, total, bins
end program
