program fortran_env
  use iso_fortran_env
  implicit none
  integer :: status
  character(4) :: line
  write (output_unit, *) input_unit, output_unit, error_unit, iostat_end, iostat_eor
  write (error_unit, *) 'not on standard output'
  print *, int8, int16, int32, int64, real32, real64, numeric_storage_size, file_storage_size
  read (input_unit, '(a)', iostat=status) line
  print *, status == iostat_end
  flush (output_unit)
  stop
end program
