program string_wide
  implicit none
  integer, parameter :: ucs4 = selected_char_kind('ISO_10646')
  character(6, ucs4) :: wide
  character(:, ucs4), allocatable :: grown
  character(6) :: narrow
  wide = ucs4_' ab'//char(955, ucs4)
  grown = trim(adjustl(wide))//repeat(ucs4_'z', 2)
  print *, len(grown), len_trim(wide), index(wide, char(955, ucs4)), scan(grown, ucs4_'z', .true.), wide < grown
  narrow = wide(:3)
  print *, narrow, ichar(grown(3:3))
end program
