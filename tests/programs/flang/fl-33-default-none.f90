! as written: DEFAULT(NONE) clause requires
program default_none
  implicit none
  integer, parameter :: n = 3, primes(n) = [2, 3, 5]
  integer :: a(n), forgotten
  forgotten = 1
  call multiply([10, 20, 30], a)
  print '(3i4)', a
  !$acc data default(none) copy(a)
  !$acc serial
  a(1) = forgotten  ! expect: missing-declare
  !$acc end serial
  !$acc end data
contains
  subroutine multiply(inputs, outputs)
    integer :: inputs(n), outputs(n), i, j, unlisted(n)
    !$acc declare copyin(inputs)
    !$acc parallel loop default(none) copyout(outputs)
    rows: do i = 1, n
      outputs(i) = 0
      do j = 1, primes(i)
        block
          integer :: term
          term = inputs(i)
          outputs(i) = outputs(i) + term
        end block
      end do
    end do rows
    !$acc kernels default(none)
    unlisted = n  ! expect: missing-declare
    !$acc end kernels
  end subroutine
end program
