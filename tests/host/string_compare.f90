program string_compare
  implicit none
  character(6) :: names(5) = [character(6) :: 'delta', 'alpha', 'echo', 'Bravo', 'alpha']
  character(3) :: short = 'alp'
  print *, names(2) == 'alpha   ', short < names(2), lge(names(4), short), llt(short, 'alp'//achar(9))
  print *, names == 'alpha', names > short
  print *, max(names(1), short, names(3)), min(names(1), short), '|'
  print *, maxval(names), minval(names), minval(names, names > 'b')
  print *, maxloc(names), minloc(names, mask=names >= 'a', back=.true.), findloc(names, 'alpha'), findloc(names, 'x')
  print *, maxval(reshape(names(:4), [2, 2]), dim=1)
  select case (trim(names(3)))
  case ('a':'d')
    print *, 'early'
  case ('echo', 'foxtrot')
    print *, 'listed'
  case default
    print *, 'other'
  end select
end program
