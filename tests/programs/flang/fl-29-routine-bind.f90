! as written: versions 1 1 1 1
module device_versions
contains
  integer function get_module_version()
    !$acc routine seq
    get_module_version = 3
  end
end

integer function get_first()
  get_first = 1
end

integer function get_second(unused) bind(c, name='second')
  get_second = 1
end

integer function get_third()
  get_third = 1
end

integer function get_external_version()
  !$acc routine seq
  get_external_version = 2
end

use device_versions
interface
  integer function get_first()
    !$acc routine seq bind("get_external_version")
  end
  integer function get_second(unused) bind(c, name='second')
    import
    !$acc routine seq device_type(nvidia) bind(get_module_version)
  end
end interface
integer, external :: get_third, get_external_version
!$acc routine(get_third) seq bind(get_external_version)
integer :: versions(3)
!$acc serial
versions = [get_first(), get_second(0.0), get_third()]
!$acc end serial
print '(a, 4(1x, i0))', 'versions', versions, get_first()
end
