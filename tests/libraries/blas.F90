! Every option of the BLAS routines that cuBLAS has too: on the host, and then on the device through `use cublas`.
! Padding, unused triangles and outputs are undefined, so reading them would be a finding.
! flags: -lblas
module operands
  implicit none
contains
  ! `part` is U or L for a triangle, u or l for one without its diagonal, and anything else for all rows and columns.
  subroutine create_matrix(a, rows, columns, part)
    complex(8), allocatable, intent(out) :: a(:,:)
    integer, intent(in) :: rows, columns
    character, intent(in) :: part
    integer :: i, j
    allocate(a(rows + 2, columns))
    do j = 1, columns
      do i = 1, rows
        if (part == 'U' .and. i > j .or. part == 'u' .and. i >= j) cycle
        if (part == 'L' .and. i < j .or. part == 'l' .and. i <= j) cycle
        a(i,j) = cmplx(mod(3*i + 5*j*j, 7) - 3 + merge(9, 0, i == j), mod(i*j + rows, 4) - 1, 8)
      end do
    end do
  end subroutine

  subroutine print_matrix(a, rows, part)
    complex(8), intent(in) :: a(:,:)
    integer, intent(in) :: rows
    character, intent(in) :: part
    complex(8) :: total
    integer :: i, j
    total = 0
    do j = 1, size(a, 2)
      do i = merge(j, 1, part == 'L'), merge(j, rows, part == 'U')
        total = total + a(i,j)*(i + 7*j)
      end do
    end do
    print '(2(i0,1x))', nint(1000*total%re), nint(1000*total%im)
  end subroutine
end module

#define ROUTINES host_routines
#include "blas_sweep.inc"
#undef ROUTINES
#define ROUTINES device_routines
#ifdef _OPENACC
#define ON_DEVICE
#endif
#include "blas_sweep.inc"

call host_routines()
call device_routines()
end
