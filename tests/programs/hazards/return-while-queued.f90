! A function's local array ends while a transfer from it may still be running (ASY-5).
real function start()
  real :: staged(2)
  staged = 1
  !$acc enter data copyin(staged) async(1)
  !$acc exit data delete(staged) async(1)
  start = 0
end function ! expect: async-race

print *, start()
end
