//! The names of the OpenACC runtime routines (3.2).

/// Every routine, by its name in the specification.
pub const ROUTINE_NAMES: &[&str] = &[
    "acc_get_num_devices",
    "acc_set_device_type",
    "acc_get_device_type",
    "acc_set_device_num",
    "acc_get_device_num",
    "acc_get_property",
    "acc_get_property_string",
    "acc_init",
    "acc_init_device",
    "acc_shutdown",
    "acc_shutdown_device",
    "acc_on_device",
    "acc_async_test",
    "acc_async_test_device",
    "acc_async_test_all",
    "acc_async_test_all_device",
    "acc_wait",
    "acc_wait_device",
    "acc_wait_async",
    "acc_wait_device_async",
    "acc_wait_all",
    "acc_wait_all_device",
    "acc_wait_all_async",
    "acc_wait_all_device_async",
    "acc_wait_any",
    "acc_wait_any_device",
    "acc_get_default_async",
    "acc_set_default_async",
    "acc_is_present",
    "acc_malloc",
    "acc_free",
    "acc_map_data",
    "acc_unmap_data",
    "acc_deviceptr",
    "acc_hostptr",
    "acc_copyin",
    "acc_copyin_async",
    "acc_create",
    "acc_create_async",
    "acc_copyout",
    "acc_copyout_async",
    "acc_copyout_finalize",
    "acc_copyout_finalize_async",
    "acc_delete",
    "acc_delete_async",
    "acc_delete_finalize",
    "acc_delete_finalize_async",
    "acc_update_device",
    "acc_update_device_async",
    "acc_update_self",
    "acc_update_self_async",
    "acc_attach",
    "acc_attach_async",
    "acc_detach",
    "acc_detach_async",
    "acc_detach_finalize",
    "acc_detach_finalize_async",
    "acc_memcpy_to_device",
    "acc_memcpy_to_device_async",
    "acc_memcpy_from_device",
    "acc_memcpy_from_device_async",
    "acc_memcpy_device",
    "acc_memcpy_device_async",
    "acc_memcpy_d2d",
    "acc_memcpy_d2d_async",
];

/// The specification's name for `symbol`, which may have flang's prefix and the suffix of a specific procedure.
pub fn find_routine_name(symbol: &str) -> Option<&'static str> {
    let name = symbol.trim_prefix("_QP");
    let name = ["_var", "_i4", "_i8"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let name = match name {
        "acc_pcopyin" | "acc_present_or_copyin" => "acc_copyin",
        "acc_pcreate" | "acc_present_or_create" => "acc_create",
        "acc_async_wait" => "acc_wait",
        "acc_async_wait_all" => "acc_wait_all",
        name => name,
    };
    ROUTINE_NAMES.iter().copied().find(|known| *known == name)
}

/// The result of `acc_on_device(device_type)` in device code, if it is the same on every device.
pub fn evaluate_on_device(device_type: i64) -> Option<bool> {
    const ACC_DEVICE_HOST: i64 = 2;
    const ACC_DEVICE_NOT_HOST: i64 = 4;
    match device_type {
        ACC_DEVICE_HOST => Some(false),
        ACC_DEVICE_NOT_HOST => Some(true),
        _ => None,
    }
}
