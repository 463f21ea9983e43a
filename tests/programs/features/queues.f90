! Each way to order work on queues (ASY-1 to ASY-11).
program queues
  use openacc
  implicit none
  integer, parameter :: n = 8
  integer :: a(n), b(n), c(n), i, part, lo, hi, scale, total
  integer, allocatable :: chunk(:, :)

  !$acc enter data create(a, b, c)
  do part = 1, 2
    lo = 4 * part - 3
    hi = lo + 3
    a(lo:hi) = part
    scale = 10 * part
    !$acc update device(a(lo:hi)) async(part)
    !$acc parallel loop async(part) present(a, b)
    do i = lo, hi
      b(i) = scale * a(i)
    end do
    !$acc kernels async(part) present(b)
    b(lo:hi) = b(lo:hi) + scale
    !$acc end kernels
  end do
  !$acc parallel loop wait(1, 2) async(3) present(b, c)
  do i = 1, n
    c(i) = b(i) + b(n + 1 - i)
  end do
  !$acc wait(3) async(4)
  !$acc update self(c) async(4)
  do while (.not. acc_async_test(4))
  end do
  print '(a, *(1x, i0))', 'joined', c

  !$acc set default_async(5)
  !$acc kernels async present(a)
  a = 7
  !$acc end kernels
  !$acc update self(a) wait(5)
  print '(a, *(1x, i0))', 'default queue', a(1), acc_get_default_async()

  !$acc kernels async(1) present(b)
  b = 1
  !$acc end kernels
  !$acc exit data copyout(b) delete(a, c) wait async(2)
  call acc_wait_all()
  print '(a, *(1x, i0))', 'wait for all', sum(b)

  allocate (chunk(n, 3), source=1)
  do part = 1, 3
    !$acc data copy(chunk(:, part)) async(part)
    !$acc parallel loop async(part)
    do i = 1, n
      chunk(i, part) = chunk(i, part) + part
    end do
    !$acc end data
  end do
  !$acc wait(devnum: 0: queues: 1, 2, 3)
  print '(a, *(1x, i0))', 'data regions', chunk(1, :)

  total = 0
  !$acc parallel loop async(1) reduction(+:total) copyin(chunk)
  do i = 1, n
    total = total + chunk(i, 3)
  end do
  !$acc wait(1)
  print '(a, *(1x, i0))', 'reduction', total

  !$acc parallel loop async(acc_async_sync) copyout(a)
  do i = 1, n
    a(i) = i
  end do
  print '(a, *(1x, i0))', 'synchronous', a(n)

  !$acc parallel loop copyout(a) async(1) device_type(nvidia) async(2)
  do i = 1, n
    a(i) = -i
  end do
  !$acc wait(2)
  print '(a, *(1x, i0))', 'device type', a(n)

  !$acc data copyout(b)
  do part = 1, 2
    !$acc kernels async(part)
    b(part) = twice(part)
    !$acc end kernels
  end do
  !$acc wait
  !$acc end data
  print '(a, *(1x, i0))', 'scalar that a routine reads', b(1:2)
contains
  integer function twice(x)
    !$acc routine seq
    integer, intent(in) :: x
    twice = 2 * x
  end function
end program
