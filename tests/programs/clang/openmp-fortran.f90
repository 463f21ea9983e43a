! flags: -fopenmp
program openmp
  !$ use omp_lib
  implicit none
  integer :: i, j, scratch, total, last, ticket, values(6), counts(2)
  integer, save :: own = 3
  !$omp threadprivate(own)
  integer, allocatable :: offsets(:)
  scratch = 5
  total = 100
  counts = 0
  offsets = [10]
  !$omp parallel do private(scratch) firstprivate(offsets) lastprivate(last) reduction(+:total, counts) collapse(2)
  do i = 0, 1
    do j = 3, 1, -1
      scratch = 3 * i + j
      values(scratch) = offsets(1)
      offsets(1) = offsets(1) + 1
      last = scratch
      if (j == 2) cycle
      total = total + j
      counts(i + 1) = counts(i + 1) + 1
    end do
  end do
  !$omp parallel copyin(own)
  !$omp atomic capture
  ticket = total
  total = total + own
  !$omp end atomic
  !$omp sections reduction(+:total)
  !$omp section
  total = omp_get_num_threads()
  !$omp end sections
  !$omp simd
  do i = 1, 6
    values(i) = values(i) + 1
  end do
  !$omp single
  !$acc parallel loop copy(values)
  do i = 1, 6
    values(i) = 2 * values(i)
  end do
  !$omp end single
  !$omp end parallel
  print '(*(i0, :, 1x))', scratch, offsets, last, ticket, total, counts, values(1), values(6)
  call check_counters()
  call check_linear_variables()
  call check_private_copies(3, 'text')
contains
  ! The counter of a SIMD loop ends with the value that it has after a sequential loop.
  subroutine check_counters()
    integer :: i, j, seen, results(8)
    integer(8) :: wide
    !$omp simd
    do i = 1, 4
      values(i) = i
    end do
    results(1) = i
    !$omp simd
    do wide = 6, 1, -2
      values(wide) = 0
    end do
    results(2) = int(wide)
    !$omp simd collapse(2)
    do i = 1, 2
      do j = 1, 3
        values(3 * i + j - 3) = j
      end do
    end do
    results(3:4) = [i, j]
    !$omp parallel do simd
    do i = 1, 6, 4
      values(i) = i
    end do
    results(5) = i
    !$omp parallel private(i)
    !$omp simd
    do i = 1, 2
      values(i) = i
    end do
    seen = i
    !$omp end parallel
    results(6:7) = [seen, i]
    !$omp parallel do simd lastprivate(i)
    do i = 2, 5
      values(i) = i
    end do
    results(8) = i
    print '(*(i0, :, 1x))', results
  end subroutine

  subroutine check_linear_variables()
    integer :: i, position, stride, sum
    position = 10
    stride = 3
    sum = 0
    !$omp parallel do simd linear(position:stride) reduction(+:sum)
    do i = 1, 4
      sum = sum + position
      position = position + stride
    end do
    !$omp parallel do linear(position)
    do i = 1, 6
      values(i) = position
      position = position + 1
    end do
    !$omp simd linear(i:2)
    do i = 1, 3, 2
      values(i) = -values(i)
    end do
    print '(*(i0, :, 1x))', sum, position, i, values
  end subroutine

  subroutine check_private_copies(count, text)
    integer, intent(in) :: count
    character(*), intent(in) :: text
    type :: cell
      integer :: weight = 7
    end type
    type(cell) :: item
    character(len(text)) :: word
    integer :: i, work(count), row(2), sum
    integer, allocatable :: buffer(:)
    item%weight = 1
    word = text
    work = 1
    buffer = [4, 5]
    sum = 0
    !$omp parallel do simd private(work, item, buffer) firstprivate(word) lastprivate(row) reduction(+:sum)
    do i = 1, count
      work = i
      buffer(:) = 0
      item%weight = 2
      row = [i, size(buffer)]
      sum = sum + work(count) * item%weight + index(word, 'x')
    end do
    !$omp task firstprivate(work, word) shared(sum) depend(inout:sum)
    work(1) = 50
    word(1:1) = 'x'
    sum = sum + work(1) + work(2) + index(word, 'x')
    !$omp end task
    !$omp taskwait
    print '(a, *(1x, i0))', word, sum, work, row, buffer, item%weight
  end subroutine
end
