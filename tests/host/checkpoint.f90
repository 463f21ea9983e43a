program checkpoint
  implicit none
  type header
    character(3) :: tag
    integer(2) :: version
    real(8) :: time
    logical :: final
  end type
  type(header) :: h
  real, allocatable :: field(:, :)
  integer :: unit, step, n(2), bytes, status, i
  allocate (field(0:3, -1:1))
  open (newunit=unit, file='state.bin', form='unformatted', status='replace', action='write')
  do step = 1, 3
    field = reshape([(step*i/7.0, i=1, 12)], shape(field))
    write (unit) header('chk', step, step/3d0, step == 3), shape(field)
    write (unit) field(::2, :), field(1::2, :)
  end do
  close (unit)
  inquire (file='state.bin', size=bytes)
  open (newunit=unit, file='state.bin', form='unformatted', status='old', position='append')
  backspace (unit)
  backspace (unit)
  read (unit) h, n
  deallocate (field)
  allocate (field(n(1), n(2)))
  read (unit) field
  read (unit, iostat=status) n
  print *, bytes, h, is_iostat_end(status)
  print '(4f8.4)', field
  close (unit, status='delete')
end program
