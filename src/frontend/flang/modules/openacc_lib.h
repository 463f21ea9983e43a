! The OpenACC 3.3 runtime routines (section 3), which accsim implements.
! This file is valid in both fixed and free source form.

      integer, parameter :: openacc_version = 202211
      integer, parameter :: acc_device_kind = kind(0)
      integer, parameter :: acc_device_property_kind = kind(0)
      integer, parameter :: acc_device_property = kind(0)
      integer, parameter :: acc_handle_kind = kind(0)

      integer, parameter :: acc_device_current = -1
      integer, parameter :: acc_device_none = 0
      integer, parameter :: acc_device_default = 1
      integer, parameter :: acc_device_host = 2
      integer, parameter :: acc_device_not_host = 4
      integer, parameter :: acc_device_nvidia = 5
      integer, parameter :: acc_device_radeon = 8

      integer, parameter :: acc_property_memory = 1
      integer, parameter :: acc_property_free_memory = 2
      integer, parameter :: acc_property_shared_memory_support = 3
      integer, parameter :: acc_property_name = 65537
      integer, parameter :: acc_property_vendor = 65538
      integer, parameter :: acc_property_driver = 65539

      integer, parameter :: acc_async_sync = -1
      integer, parameter :: acc_async_default = -3
      integer, parameter :: acc_async_noval = -4

! Devices.
      interface
        function acc_get_num_devices(dev_type)
          integer, value :: dev_type
          integer :: acc_get_num_devices
        end function
        subroutine acc_set_device_type(dev_type)
          integer, value :: dev_type
        end subroutine
        function acc_get_device_type()
          integer :: acc_get_device_type
        end function
        subroutine acc_set_device_num(dev_num, dev_type)
          integer, value :: dev_num, dev_type
        end subroutine
        function acc_get_device_num(dev_type)
          integer, value :: dev_type
          integer :: acc_get_device_num
        end function
        function acc_get_property(dev_num, dev_type, property)
          use, intrinsic :: iso_c_binding, only: c_size_t
          integer, value :: dev_num, dev_type, property
          integer(c_size_t) :: acc_get_property
        end function
        subroutine acc_get_property_string(dev_num, dev_type,           &
     &      property, string)
          integer, value :: dev_num, dev_type, property
          character(*), intent(out) :: string
        end subroutine
        subroutine acc_init(dev_type)
          integer, value :: dev_type
        end subroutine
        subroutine acc_init_device(dev_num, dev_type)
          integer, value :: dev_num, dev_type
        end subroutine
        subroutine acc_shutdown(dev_type)
          integer, value :: dev_type
        end subroutine
        subroutine acc_shutdown_device(dev_num, dev_type)
          integer, value :: dev_num, dev_type
        end subroutine
        pure function acc_on_device(dev_type)
          integer, value :: dev_type
          logical :: acc_on_device
        end function
      end interface

! Queues.
      interface
        function acc_async_test(wait_arg)
          integer, value :: wait_arg
          logical :: acc_async_test
        end function
        function acc_async_test_device(wait_arg, dev_num)
          integer, value :: wait_arg, dev_num
          logical :: acc_async_test_device
        end function
        function acc_async_test_all()
          logical :: acc_async_test_all
        end function
        function acc_async_test_all_device(dev_num)
          integer, value :: dev_num
          logical :: acc_async_test_all_device
        end function
        subroutine acc_wait(wait_arg)
          integer, value :: wait_arg
        end subroutine
        subroutine acc_wait_device(wait_arg, dev_num)
          integer, value :: wait_arg, dev_num
        end subroutine
        subroutine acc_wait_async(wait_arg, async_arg)
          integer, value :: wait_arg, async_arg
        end subroutine
        subroutine acc_wait_device_async(wait_arg, async_arg, dev_num)
          integer, value :: wait_arg, async_arg, dev_num
        end subroutine
        subroutine acc_wait_all()
        end subroutine
        subroutine acc_wait_all_device(dev_num)
          integer, value :: dev_num
        end subroutine
        subroutine acc_wait_all_async(async_arg)
          integer, value :: async_arg
        end subroutine
        subroutine acc_wait_all_device_async(async_arg, dev_num)
          integer, value :: async_arg, dev_num
        end subroutine
        function acc_get_default_async()
          integer :: acc_get_default_async
        end function
        subroutine acc_set_default_async(async_arg)
          integer, value :: async_arg
        end subroutine
        subroutine acc_async_wait(wait_arg)
          integer, value :: wait_arg
        end subroutine
        subroutine acc_async_wait_all()
        end subroutine
      end interface

! A specific name ends in _i4 or _i8 for the kind of the queue numbers.
      interface acc_wait_any
        function acc_wait_any_i4(count, wait_arg)
          integer, value :: count
          integer(4), dimension(*), intent(in) :: wait_arg
          integer :: acc_wait_any_i4
        end function
        function acc_wait_any_i8(count, wait_arg)
          integer, value :: count
          integer(8), dimension(*), intent(in) :: wait_arg
          integer :: acc_wait_any_i8
        end function
      end interface
      interface acc_wait_any_device
        function acc_wait_any_device_i4(count, wait_arg, dev_num)
          integer, value :: count, dev_num
          integer(4), dimension(*), intent(in) :: wait_arg
          integer :: acc_wait_any_device_i4
        end function
        function acc_wait_any_device_i8(count, wait_arg, dev_num)
          integer, value :: count, dev_num
          integer(8), dimension(*), intent(in) :: wait_arg
          integer :: acc_wait_any_device_i8
        end function
      end interface

! Data arrives by descriptor, never packed, so that the address is the
! caller's and a gap can be seen. A specific name ends in _var for a
! whole variable, and in _i4 or _i8 for the kind of its byte count.
      abstract interface
        subroutine acc_data_var(data_arg)
          type(*), dimension(..) :: data_arg
        end subroutine
        subroutine acc_data_i4(data_arg, bytes)
          type(*), dimension(..) :: data_arg
          integer(4), value :: bytes
        end subroutine
        subroutine acc_data_i8(data_arg, bytes)
          type(*), dimension(..) :: data_arg
          integer(8), value :: bytes
        end subroutine
        subroutine acc_data_async_var(data_arg, async_arg)
          type(*), dimension(..) :: data_arg
          integer, value :: async_arg
        end subroutine
        subroutine acc_data_async_i4(data_arg, bytes, async_arg)
          type(*), dimension(..) :: data_arg
          integer(4), value :: bytes
          integer, value :: async_arg
        end subroutine
        subroutine acc_data_async_i8(data_arg, bytes, async_arg)
          type(*), dimension(..) :: data_arg
          integer(8), value :: bytes
          integer, value :: async_arg
        end subroutine
      end interface

      procedure(acc_data_var) :: acc_copyin_var
      procedure(acc_data_i4) :: acc_copyin_i4
      procedure(acc_data_i8) :: acc_copyin_i8
      interface acc_copyin
        procedure acc_copyin_var, acc_copyin_i4, acc_copyin_i8
      end interface
      procedure(acc_data_async_var) :: acc_copyin_async_var
      procedure(acc_data_async_i4) :: acc_copyin_async_i4
      procedure(acc_data_async_i8) :: acc_copyin_async_i8
      interface acc_copyin_async
        procedure acc_copyin_async_var, acc_copyin_async_i4,            &
     &      acc_copyin_async_i8
      end interface

      procedure(acc_data_var) :: acc_create_var
      procedure(acc_data_i4) :: acc_create_i4
      procedure(acc_data_i8) :: acc_create_i8
      interface acc_create
        procedure acc_create_var, acc_create_i4, acc_create_i8
      end interface
      procedure(acc_data_async_var) :: acc_create_async_var
      procedure(acc_data_async_i4) :: acc_create_async_i4
      procedure(acc_data_async_i8) :: acc_create_async_i8
      interface acc_create_async
        procedure acc_create_async_var, acc_create_async_i4,            &
     &      acc_create_async_i8
      end interface

      procedure(acc_data_var) :: acc_copyout_var
      procedure(acc_data_i4) :: acc_copyout_i4
      procedure(acc_data_i8) :: acc_copyout_i8
      interface acc_copyout
        procedure acc_copyout_var, acc_copyout_i4, acc_copyout_i8
      end interface
      procedure(acc_data_async_var) :: acc_copyout_async_var
      procedure(acc_data_async_i4) :: acc_copyout_async_i4
      procedure(acc_data_async_i8) :: acc_copyout_async_i8
      interface acc_copyout_async
        procedure acc_copyout_async_var, acc_copyout_async_i4,          &
     &      acc_copyout_async_i8
      end interface

      procedure(acc_data_var) :: acc_copyout_finalize_var
      procedure(acc_data_i4) :: acc_copyout_finalize_i4
      procedure(acc_data_i8) :: acc_copyout_finalize_i8
      interface acc_copyout_finalize
        procedure acc_copyout_finalize_var, acc_copyout_finalize_i4,    &
     &      acc_copyout_finalize_i8
      end interface
      procedure(acc_data_async_var) :: acc_copyout_finalize_async_var
      procedure(acc_data_async_i4) :: acc_copyout_finalize_async_i4
      procedure(acc_data_async_i8) :: acc_copyout_finalize_async_i8
      interface acc_copyout_finalize_async
        procedure acc_copyout_finalize_async_var,                       &
     &      acc_copyout_finalize_async_i4, acc_copyout_finalize_async_i8
      end interface

      procedure(acc_data_var) :: acc_delete_var
      procedure(acc_data_i4) :: acc_delete_i4
      procedure(acc_data_i8) :: acc_delete_i8
      interface acc_delete
        procedure acc_delete_var, acc_delete_i4, acc_delete_i8
      end interface
      procedure(acc_data_async_var) :: acc_delete_async_var
      procedure(acc_data_async_i4) :: acc_delete_async_i4
      procedure(acc_data_async_i8) :: acc_delete_async_i8
      interface acc_delete_async
        procedure acc_delete_async_var, acc_delete_async_i4,            &
     &      acc_delete_async_i8
      end interface

      procedure(acc_data_var) :: acc_delete_finalize_var
      procedure(acc_data_i4) :: acc_delete_finalize_i4
      procedure(acc_data_i8) :: acc_delete_finalize_i8
      interface acc_delete_finalize
        procedure acc_delete_finalize_var, acc_delete_finalize_i4,      &
     &      acc_delete_finalize_i8
      end interface
      procedure(acc_data_async_var) :: acc_delete_finalize_async_var
      procedure(acc_data_async_i4) :: acc_delete_finalize_async_i4
      procedure(acc_data_async_i8) :: acc_delete_finalize_async_i8
      interface acc_delete_finalize_async
        procedure acc_delete_finalize_async_var,                        &
     &      acc_delete_finalize_async_i4, acc_delete_finalize_async_i8
      end interface

      procedure(acc_data_var) :: acc_update_device_var
      procedure(acc_data_i4) :: acc_update_device_i4
      procedure(acc_data_i8) :: acc_update_device_i8
      interface acc_update_device
        procedure acc_update_device_var, acc_update_device_i4,          &
     &      acc_update_device_i8
      end interface
      procedure(acc_data_async_var) :: acc_update_device_async_var
      procedure(acc_data_async_i4) :: acc_update_device_async_i4
      procedure(acc_data_async_i8) :: acc_update_device_async_i8
      interface acc_update_device_async
        procedure acc_update_device_async_var,                          &
     &      acc_update_device_async_i4, acc_update_device_async_i8
      end interface

      procedure(acc_data_var) :: acc_update_self_var
      procedure(acc_data_i4) :: acc_update_self_i4
      procedure(acc_data_i8) :: acc_update_self_i8
      interface acc_update_self
        procedure acc_update_self_var, acc_update_self_i4,              &
     &      acc_update_self_i8
      end interface
      procedure(acc_data_async_var) :: acc_update_self_async_var
      procedure(acc_data_async_i4) :: acc_update_self_async_i4
      procedure(acc_data_async_i8) :: acc_update_self_async_i8
      interface acc_update_self_async
        procedure acc_update_self_async_var, acc_update_self_async_i4,  &
     &      acc_update_self_async_i8
      end interface

      interface acc_pcopyin
        procedure acc_copyin_var, acc_copyin_i4, acc_copyin_i8
      end interface
      interface acc_present_or_copyin
        procedure acc_copyin_var, acc_copyin_i4, acc_copyin_i8
      end interface
      interface acc_pcreate
        procedure acc_create_var, acc_create_i4, acc_create_i8
      end interface
      interface acc_present_or_create
        procedure acc_create_var, acc_create_i4, acc_create_i8
      end interface

      interface acc_is_present
        function acc_is_present_var(data_arg)
          type(*), dimension(..) :: data_arg
          logical :: acc_is_present_var
        end function
        function acc_is_present_i4(data_arg, bytes)
          type(*), dimension(..) :: data_arg
          integer(4), value :: bytes
          logical :: acc_is_present_i4
        end function
        function acc_is_present_i8(data_arg, bytes)
          type(*), dimension(..) :: data_arg
          integer(8), value :: bytes
          logical :: acc_is_present_i8
        end function
      end interface

! Pointers.
      interface
        subroutine acc_attach(ptr_addr)
          type(*), dimension(..) :: ptr_addr
        end subroutine
        subroutine acc_attach_async(ptr_addr, async_arg)
          type(*), dimension(..) :: ptr_addr
          integer, value :: async_arg
        end subroutine
        subroutine acc_detach(ptr_addr)
          type(*), dimension(..) :: ptr_addr
        end subroutine
        subroutine acc_detach_async(ptr_addr, async_arg)
          type(*), dimension(..) :: ptr_addr
          integer, value :: async_arg
        end subroutine
        subroutine acc_detach_finalize(ptr_addr)
          type(*), dimension(..) :: ptr_addr
        end subroutine
        subroutine acc_detach_finalize_async(ptr_addr, async_arg)
          type(*), dimension(..) :: ptr_addr
          integer, value :: async_arg
        end subroutine
      end interface

! Device memory.
      interface
        subroutine acc_free(data_dev)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev
        end subroutine
        subroutine acc_unmap_data(data_arg)
          type(*), dimension(..) :: data_arg
        end subroutine
        function acc_deviceptr(data_arg)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(*), dimension(..) :: data_arg
          type(c_ptr) :: acc_deviceptr
        end function
        function acc_hostptr(data_dev)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev
          type(c_ptr) :: acc_hostptr
        end function
      end interface

      interface acc_malloc
        function acc_malloc_i4(bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(4), value :: bytes
          type(c_ptr) :: acc_malloc_i4
        end function
        function acc_malloc_i8(bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: bytes
          type(c_ptr) :: acc_malloc_i8
        end function
      end interface
      interface acc_map_data
        subroutine acc_map_data_i4(data_arg, data_dev, bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(*), dimension(..) :: data_arg
          type(c_ptr), value :: data_dev
          integer(4), value :: bytes
        end subroutine
        subroutine acc_map_data_i8(data_arg, data_dev, bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(*), dimension(..) :: data_arg
          type(c_ptr), value :: data_dev
          integer(8), value :: bytes
        end subroutine
      end interface

      interface acc_memcpy_to_device
        subroutine acc_memcpy_to_device_i4(data_dev_dest,               &
     &      data_host_src, bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev_dest
          type(*), dimension(..) :: data_host_src
          integer(4), value :: bytes
        end subroutine
        subroutine acc_memcpy_to_device_i8(data_dev_dest,               &
     &      data_host_src, bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev_dest
          type(*), dimension(..) :: data_host_src
          integer(8), value :: bytes
        end subroutine
      end interface
      interface acc_memcpy_to_device_async
        subroutine acc_memcpy_to_device_async_i4(data_dev_dest,         &
     &      data_host_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev_dest
          type(*), dimension(..) :: data_host_src
          integer(4), value :: bytes
          integer, value :: async_arg
        end subroutine
        subroutine acc_memcpy_to_device_async_i8(data_dev_dest,         &
     &      data_host_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev_dest
          type(*), dimension(..) :: data_host_src
          integer(8), value :: bytes
          integer, value :: async_arg
        end subroutine
      end interface

      interface acc_memcpy_from_device
        subroutine acc_memcpy_from_device_i4(data_host_dest,            &
     &      data_dev_src, bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(*), dimension(..) :: data_host_dest
          type(c_ptr), value :: data_dev_src
          integer(4), value :: bytes
        end subroutine
        subroutine acc_memcpy_from_device_i8(data_host_dest,            &
     &      data_dev_src, bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(*), dimension(..) :: data_host_dest
          type(c_ptr), value :: data_dev_src
          integer(8), value :: bytes
        end subroutine
      end interface
      interface acc_memcpy_from_device_async
        subroutine acc_memcpy_from_device_async_i4(data_host_dest,      &
     &      data_dev_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(*), dimension(..) :: data_host_dest
          type(c_ptr), value :: data_dev_src
          integer(4), value :: bytes
          integer, value :: async_arg
        end subroutine
        subroutine acc_memcpy_from_device_async_i8(data_host_dest,      &
     &      data_dev_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(*), dimension(..) :: data_host_dest
          type(c_ptr), value :: data_dev_src
          integer(8), value :: bytes
          integer, value :: async_arg
        end subroutine
      end interface

      interface acc_memcpy_device
        subroutine acc_memcpy_device_i4(data_dev_dest, data_dev_src,    &
     &      bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev_dest, data_dev_src
          integer(4), value :: bytes
        end subroutine
        subroutine acc_memcpy_device_i8(data_dev_dest, data_dev_src,    &
     &      bytes)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev_dest, data_dev_src
          integer(8), value :: bytes
        end subroutine
      end interface
      interface acc_memcpy_device_async
        subroutine acc_memcpy_device_async_i4(data_dev_dest,            &
     &      data_dev_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev_dest, data_dev_src
          integer(4), value :: bytes
          integer, value :: async_arg
        end subroutine
        subroutine acc_memcpy_device_async_i8(data_dev_dest,            &
     &      data_dev_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev_dest, data_dev_src
          integer(8), value :: bytes
          integer, value :: async_arg
        end subroutine
      end interface

      interface acc_memcpy_d2d
        subroutine acc_memcpy_d2d_i4(data_arg_dest, data_arg_src,       &
     &      bytes, dev_num_dest, dev_num_src)
          type(*), dimension(..) :: data_arg_dest, data_arg_src
          integer(4), value :: bytes
          integer, value :: dev_num_dest, dev_num_src
        end subroutine
        subroutine acc_memcpy_d2d_i8(data_arg_dest, data_arg_src,       &
     &      bytes, dev_num_dest, dev_num_src)
          type(*), dimension(..) :: data_arg_dest, data_arg_src
          integer(8), value :: bytes
          integer, value :: dev_num_dest, dev_num_src
        end subroutine
      end interface
      interface acc_memcpy_d2d_async
        subroutine acc_memcpy_d2d_async_i4(data_arg_dest,               &
     &      data_arg_src, bytes, dev_num_dest, dev_num_src,             &
     &      async_arg_src)
          type(*), dimension(..) :: data_arg_dest, data_arg_src
          integer(4), value :: bytes
          integer, value :: dev_num_dest, dev_num_src, async_arg_src
        end subroutine
        subroutine acc_memcpy_d2d_async_i8(data_arg_dest,               &
     &      data_arg_src, bytes, dev_num_dest, dev_num_src,             &
     &      async_arg_src)
          type(*), dimension(..) :: data_arg_dest, data_arg_src
          integer(8), value :: bytes
          integer, value :: dev_num_dest, dev_num_src, async_arg_src
        end subroutine
      end interface
      interface
        function acc_get_cuda_stream(async_arg)
          integer(8) :: acc_get_cuda_stream
          integer :: async_arg
!dir$ ignore_tkr(k) async_arg
        end function
        subroutine acc_set_cuda_stream(async_arg, stream)
          integer :: async_arg
          integer(8) :: stream
!dir$ ignore_tkr(k) async_arg, (k) stream
        end subroutine
      end interface
