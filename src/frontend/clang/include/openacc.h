/* The OpenACC 3.3 runtime routines (section 3), which accsim implements. The constants match those of Fortran. */
#ifndef ACCSIM_OPENACC_H
#define ACCSIM_OPENACC_H

#include <stddef.h>

typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 4,
  acc_device_nvidia = 5,
  acc_device_radeon = 8
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 65537,
  acc_property_vendor = 65538,
  acc_property_driver = 65539
} acc_device_property_t;

typedef enum acc_async_t { acc_async_sync = -1, acc_async_default = -3, acc_async_noval = -4 } acc_async_t;

#ifdef __cplusplus
extern "C" {
#endif

#define ACCSIM_ROUTINE __attribute__((nothrow))

/* Devices. */
ACCSIM_ROUTINE int acc_get_num_devices(acc_device_t dev_type);
ACCSIM_ROUTINE void acc_set_device_type(acc_device_t dev_type);
ACCSIM_ROUTINE acc_device_t acc_get_device_type(void);
ACCSIM_ROUTINE void acc_set_device_num(int dev_num, acc_device_t dev_type);
ACCSIM_ROUTINE int acc_get_device_num(acc_device_t dev_type);
ACCSIM_ROUTINE size_t acc_get_property(int dev_num, acc_device_t dev_type, acc_device_property_t property);
ACCSIM_ROUTINE const char *acc_get_property_string(int dev_num, acc_device_t dev_type, acc_device_property_t property);
ACCSIM_ROUTINE void acc_init(acc_device_t dev_type);
ACCSIM_ROUTINE void acc_init_device(int dev_num, acc_device_t dev_type);
ACCSIM_ROUTINE void acc_shutdown(acc_device_t dev_type);
ACCSIM_ROUTINE void acc_shutdown_device(int dev_num, acc_device_t dev_type);
ACCSIM_ROUTINE int acc_on_device(acc_device_t dev_type);

/* Queues. */
ACCSIM_ROUTINE int acc_async_test(int wait_arg);
ACCSIM_ROUTINE int acc_async_test_device(int wait_arg, int dev_num);
ACCSIM_ROUTINE int acc_async_test_all(void);
ACCSIM_ROUTINE int acc_async_test_all_device(int dev_num);
ACCSIM_ROUTINE void acc_wait(int wait_arg);
ACCSIM_ROUTINE void acc_wait_device(int wait_arg, int dev_num);
ACCSIM_ROUTINE void acc_wait_async(int wait_arg, int async_arg);
ACCSIM_ROUTINE void acc_wait_device_async(int wait_arg, int async_arg, int dev_num);
ACCSIM_ROUTINE void acc_wait_all(void);
ACCSIM_ROUTINE void acc_wait_all_device(int dev_num);
ACCSIM_ROUTINE void acc_wait_all_async(int async_arg);
ACCSIM_ROUTINE void acc_wait_all_device_async(int async_arg, int dev_num);
ACCSIM_ROUTINE int acc_wait_any(int count, int wait_arg[]);
ACCSIM_ROUTINE int acc_wait_any_device(int count, int wait_arg[], int dev_num);
ACCSIM_ROUTINE int acc_get_default_async(void);
ACCSIM_ROUTINE void acc_set_default_async(int async_arg);

/* Device memory. */
ACCSIM_ROUTINE void *acc_malloc(size_t bytes);
ACCSIM_ROUTINE void acc_free(void *data_dev);
ACCSIM_ROUTINE void acc_map_data(void *data_arg, void *data_dev, size_t bytes);
ACCSIM_ROUTINE void acc_unmap_data(void *data_arg);
ACCSIM_ROUTINE void *acc_deviceptr(void *data_arg);
ACCSIM_ROUTINE void *acc_hostptr(void *data_dev);
ACCSIM_ROUTINE int acc_is_present(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_memcpy_to_device(void *data_dev_dest, void *data_host_src, size_t bytes);
ACCSIM_ROUTINE void acc_memcpy_to_device_async(void *data_dev_dest, void *data_host_src, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_memcpy_from_device(void *data_host_dest, void *data_dev_src, size_t bytes);
ACCSIM_ROUTINE void acc_memcpy_from_device_async(void *data_host_dest, void *data_dev_src, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_memcpy_device(void *data_dev_dest, void *data_dev_src, size_t bytes);
ACCSIM_ROUTINE void acc_memcpy_device_async(void *data_dev_dest, void *data_dev_src, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_memcpy_d2d(void *data_arg_dest, void *data_arg_src, size_t bytes, int dev_num_dest,
                                   int dev_num_src);
ACCSIM_ROUTINE void acc_memcpy_d2d_async(void *data_arg_dest, void *data_arg_src, size_t bytes, int dev_num_dest,
                                         int dev_num_src, int async_arg_src);

/* The equivalents of data clauses. */
ACCSIM_ROUTINE void *acc_copyin(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_copyin_async(void *data_arg, size_t bytes, int async_arg);
ACCSIM_ROUTINE void *acc_create(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_create_async(void *data_arg, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_copyout(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_copyout_async(void *data_arg, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_copyout_finalize(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_copyout_finalize_async(void *data_arg, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_delete(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_delete_async(void *data_arg, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_delete_finalize(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_delete_finalize_async(void *data_arg, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_update_device(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_update_device_async(void *data_arg, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_update_self(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_update_self_async(void *data_arg, size_t bytes, int async_arg);
ACCSIM_ROUTINE void acc_attach(void **ptr_addr);
ACCSIM_ROUTINE void acc_attach_async(void **ptr_addr, int async_arg);
ACCSIM_ROUTINE void acc_detach(void **ptr_addr);
ACCSIM_ROUTINE void acc_detach_async(void **ptr_addr, int async_arg);
ACCSIM_ROUTINE void acc_detach_finalize(void **ptr_addr);
ACCSIM_ROUTINE void acc_detach_finalize_async(void **ptr_addr, int async_arg);

/* The names of earlier versions. */
ACCSIM_ROUTINE void *acc_pcopyin(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void *acc_present_or_copyin(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void *acc_pcreate(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void *acc_present_or_create(void *data_arg, size_t bytes);
ACCSIM_ROUTINE void acc_async_wait(int wait_arg);
ACCSIM_ROUTINE void acc_async_wait_all(void);

ACCSIM_ROUTINE void *acc_get_cuda_stream(int async_arg);
ACCSIM_ROUTINE int acc_set_cuda_stream(int async_arg, void *stream);

#undef ACCSIM_ROUTINE

#ifdef __cplusplus
}
#endif

#endif
