! Tracers kept in an array of derived types, each with arrays of its own.
module state
  implicit none
  type tracer
    real :: decay
    real, allocatable :: amount(:, :), tendency(:, :)
  end type
  type model
    integer :: nx, ny
    type(tracer), allocatable :: tracers(:)
  end type
contains
  subroutine advance(m)
    type(model), intent(inout) :: m
    integer :: t, i, j
    !$acc parallel loop collapse(3) present(m)
    do t = 1, size(m%tracers)
      do j = 1, m%ny
        do i = 1, m%nx
          m%tracers(t)%tendency(i, j) = m%tracers(t)%amount(max(i - 1, 1), j) &
            - (1 + m%tracers(t)%decay) * m%tracers(t)%amount(i, j)
        end do
      end do
    end do
    !$acc parallel loop gang present(m)
    do t = 1, size(m%tracers)
      !$acc loop vector collapse(2)
      do j = 1, m%ny
        do i = 1, m%nx
          m%tracers(t)%amount(i, j) = m%tracers(t)%amount(i, j) + 0.1 * m%tracers(t)%tendency(i, j)
        end do
      end do
    end do
  end subroutine
end module

program members
  use state
  implicit none
  type(model) :: m
  integer :: t, step
  m%nx = 120; m%ny = 80
  allocate(m%tracers(6))
  do t = 1, 6
    m%tracers(t)%decay = 0.001 * t
    allocate(m%tracers(t)%amount(m%nx, m%ny), m%tracers(t)%tendency(m%nx, m%ny), source=real(t))
  end do
  !$acc enter data copyin(m, m%tracers)
  do t = 1, 6
    !$acc enter data copyin(m%tracers(t)%amount) create(m%tracers(t)%tendency)
  end do
  do step = 1, 400
    call advance(m)
  end do
  do t = 1, 6
    !$acc exit data copyout(m%tracers(t)%amount) delete(m%tracers(t)%tendency)
  end do
  !$acc exit data delete(m%tracers, m)
  print '(F0.3)', (m%tracers(t)%amount(60, 40), t = 1, 6)
end program
