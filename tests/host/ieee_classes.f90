program ieee_classes
  use ieee_arithmetic
  implicit none
  real :: inf, nan, x = 1.5
  real(8) :: d = 2.5d0
  inf = ieee_value(x, ieee_positive_inf)
  nan = ieee_value(x, ieee_quiet_nan)
  print *, inf, -inf, nan
  print '(f8.2,e12.3,g10.2,f2.0,sp,f6.1)', inf, -inf, nan, inf, inf
  print *, ieee_is_nan([x, nan]), ieee_is_finite([x, inf]), ieee_is_negative(-x), ieee_is_normal(tiny(x)/x)
  print *, ieee_class(-inf) == ieee_negative_inf, ieee_class(x) == ieee_positive_normal, ieee_unordered(x, nan)
  print *, ieee_copy_sign(x, -d), ieee_logb(d), ieee_rem(7*x, 4.0), ieee_rint(d), ieee_scalb(d, 2), ieee_next_after(x, inf)
  print *, ieee_support_nan(x), ieee_support_datatype(d), ieee_selected_real_kind(10), ieee_fma(d, d, d)
end program
