c The proposed directive needs a continuation line.
      program freed
      real, allocatable :: first_long_array(:), second_long_array(:)
      real, allocatable :: third_long_array(:)
      allocate(first_long_array(1), second_long_array(1))
      allocate(third_long_array(1))
c$acc enter data create(first_long_array, second_long_array,
c$acc&  third_long_array)
      deallocate(first_long_array, ! expect: freed-while-mapped
     &  second_long_array, third_long_array)
      end
