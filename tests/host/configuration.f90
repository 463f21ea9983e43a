program configuration
  implicit none
  type species
    character(6) :: name = 'none'
    real(8) :: mass = 0
    logical :: active(2) = .false.
  end type
  type(species) :: gases(3)
  integer :: steps = 10, grid(2, 2) = 0, unit, status
  real :: dt = 0.1
  character(80) :: message
  namelist /run/ steps, dt, grid
  namelist /chemistry/ gases
  open (newunit=unit, status='scratch')
  write (unit, '(a)') '! comment', '&chemistry', ' gases(1) = "O2", 32, T, F', " gases(3)%name = 'it''s',", &
    ' gases(2:3)%mass = 2*1.5d1 /', '&RUN Steps = 250, ! why not', '  grid(:,2) = 3 4, dt=1e-3', '/', '&run oops=1 /'
  rewind (unit)
  read (unit, nml=run)
  read (unit, nml=run, iostat=status, iomsg=message)
  print *, status /= 0
  rewind (unit)
  read (unit, chemistry)
  write (*, run)
  write (*, nml=chemistry, delim='quote')
end program
