! as written: stale-host
print '(2i2)', create_pair(3)
contains
  function create_pair(first) result(pair)
    integer :: first, pair(2)
    !$acc declare copyout(pair)
    !$acc serial
    pair = [first, first + 1]
    !$acc end serial
  end function
end
