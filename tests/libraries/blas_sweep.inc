subroutine ROUTINES()
  use operands
#ifdef ON_DEVICE
  use cublas
#endif
  implicit none
#ifndef ON_DEVICE
  complex(8), external :: zdotc
  real(8), external :: dznrm2, dzasum
  integer, external :: izamax
  real, external :: sdot
#endif
  complex(8), parameter :: alpha = (2, -1), zero = 0
  character, parameter :: transes(3) = ['N', 't', 'C'], uplos(2) = ['U', 'L'], strict(2) = ['u', 'l']
  complex(8), allocatable :: a(:,:), b(:,:), c(:,:)
  complex(8) :: product
  real(8) :: norms(2)
  real :: x(5), y(6)
  integer :: i, j, k, u, order, largest
  logical :: is_on_device
  is_on_device = .false.
#ifdef ON_DEVICE
  is_on_device = .true.
#endif
  do i = 1, 3
    do j = 1, 3
      call create_matrix(a, merge(3, 2, i == 1), merge(2, 3, i == 1), 'A')
      call create_matrix(b, merge(2, 4, j == 1), merge(4, 2, j == 1), 'A')
      call create_matrix(c, 3, 4, 'A')
      if (i == j) deallocate(c)
      if (i == j) allocate(c(5, 4))
      !$acc data copyin(a, b) copy(c) if(is_on_device)
      !$acc host_data use_device(a, b, c) if(is_on_device)
      call zgemm(transes(i), transes(j), 3, 4, 2, alpha, a, size(a, 1), b, size(b, 1), merge(zero, alpha, i == j), c, 5)
      call zgemv(transes(i), size(a, 1) - 2, size(a, 2), alpha, a, size(a, 1), b, 1, alpha, c, -5)
      !$acc end host_data
      !$acc end data
      call print_matrix(c, 3, 'A')
      do u = 1, 2
        order = merge(3, 2, j == 1)
        if (j == 3) cycle
        do k = 1, 2
          call create_matrix(a, order, order, merge(uplos(u), strict(u), k == 1))
          call create_matrix(b, 3, 2, 'A')
          !$acc data copyin(a) copy(b) if(is_on_device)
          !$acc host_data use_device(a, b) if(is_on_device)
          call ztrsm(merge('L', 'R', j == 1), uplos(u), transes(i), merge('N', 'U', k == 1), 3, 2, alpha, a, order + 2, b, 5)
          !$acc end host_data
          !$acc end data
          call print_matrix(b, 3, 'A')
        end do
        call create_matrix(a, merge(3, 2, j == 1), merge(2, 3, j == 1), 'A')
        call create_matrix(c, 3, 3, uplos(u))
        !$acc data copyin(a) copy(c) if(is_on_device)
        !$acc host_data use_device(a, c) if(is_on_device)
        call zsyrk(uplos(u), transes(j), 3, 2, alpha, a, size(a, 1), alpha, c, 5)
        !$acc end host_data
        !$acc end data
        call print_matrix(c, 3, uplos(u))
      end do
    end do
  end do
  call create_matrix(a, 4, 4, 'A')
  x(1:5:2) = [1, -2, 4]
  y = [1, 2, 3, 4, 5, 6]
  !$acc data copy(a, x, y) if(is_on_device)
  !$acc host_data use_device(a, x, y) if(is_on_device)
  call zaxpy(4, alpha, a(1,1), 6, a(2,1), -6)
  call zswap(4, a(1,2), 1, a(1,4), 1)
  call zcopy(3, a(1,1), 1, a(2,3), -1)
  call zscal(2, alpha, a(4,1), 12)
  product = zdotc(4, a(1,1), 1, a(3,1), 6)
  norms = [dznrm2(4, a(2,1), 6), dzasum(4, a(1,2), 1)]
  largest = izamax(4, a(3,1), 6)
  call sger(2, 3, 2.0, x, 4, x, -2, y, 2)
  order = nint(sdot(3, x, 2, y, 1))
  !$acc end host_data
  !$acc end data
  call print_matrix(a, 4, 'A')
  print '(*(i0,1x))', nint(product%re), nint(product%im), nint(1000*norms), largest, nint(y), order
end subroutine
