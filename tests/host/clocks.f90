program clocks
  implicit none
  integer :: count4, rate4, most4, values(8)
  integer(8) :: before, after, rate, most
  real :: start, finish
  character(10) :: date, time, zone
  call system_clock(count4, rate4, most4)
  call system_clock(before, rate, most)
  call cpu_time(start)
  call date_and_time(date, time, zone, values)
  call cpu_time(finish)
  call system_clock(after)
  print *, rate4, most4, rate, most, after >= before, finish >= start, count4 >= 0
  print *, len_trim(date), time(7:7), len_trim(zone), values(1) > 2000, values(2) <= 12, values(8) < 1000
end program
