//! The routines of the `openacc` module.

use crate::project::Project;

#[test]
fn default_device_follows_the_environment() {
    let program = "use openacc\ninteger :: none = -1\n\
        call acc_set_device_num(0, acc_device_nvidia)\n\
        call acc_set_device_num(-1, acc_device_nvidia)\nprint *, acc_get_device_num(acc_device_nvidia)\n\
        !$acc set device_num(0)\n!$acc init device_num(none)\nprint *, acc_get_device_num(acc_device_nvidia)\n\
        call acc_set_device_type(acc_device_default)\nprint *, acc_get_device_type() == acc_device_host\n\
        call acc_init(acc_device_nvidia)\n!$acc set device_type(default)\n\
        print *, acc_get_device_type() == acc_device_host, acc_get_num_devices(acc_device_default)\nend\n";
    let project = Project::new(&[("a.f90", program)]);
    for (environment, expected) in
        [("", "0 0 F F 3"), ("ACC_DEVICE_NUM=2", "2 2 F F 3"), ("ACC_DEVICE_NUM=1 ACC_DEVICE_TYPE=host", "1 1 T T 1")]
    {
        assert_eq!(
            project.run_shell(&format!("{environment} accsim run a.f90 --devices 3")).expect_clean_stdout(),
            expected
        );
    }
}

#[test]
fn routines_accept_eight_byte_default_integers() {
    let program = "integer :: acc_wait_any\nprint *, acc_wait_any(3, [-1, 5, -1])\ncall explicit\nend\n\
        subroutine explicit\nuse openacc\nprint *, acc_wait_any(3, [-1, -1, 5]), acc_wait_any_device(2, [-1, 5], 0)\n\
        print *, acc_wait_any(2, [-1_4, 5_4]), acc_wait_any(1, [acc_async_sync])\n\
        call acc_set_default_async(2**40)\nprint *, acc_get_default_async() == 2**40\nend\n";
    let project = Project::new(&[("a.f90", program)]);
    assert_eq!(project.run_shell("accsim run a.f90 -X -fdefault-integer-8").expect_clean_stdout(), "2 3 2 2 -1 T");
}

#[test]
fn invalid_arguments_raise_the_specified_errors() {
    for (call, kind) in [
        ("acc_copyin(a(1:4:2))", "invalid-data-section"),
        ("acc_copyin(a(4:1:-1))", "invalid-data-section"),
        ("acc_copyin(a, -4)", "invalid-argument"),
        ("acc_copyin(a, 17)", "out-of-bounds"),
        ("acc_create(p, 4)", "invalid-null-pointer"),
        ("acc_update_self(a)", "not-present"),
        ("acc_memcpy_d2d(a, a, 4, 0, 0)", "not-present"),
        ("acc_wait(-2)", "invalid-async"),
        ("acc_wait_all_device(1)", "device-unavailable"),
        ("acc_init(acc_device_radeon)", "device-unavailable"),
        ("acc_attach(a)", "program-error"),
        ("acc_free(c_loc(a))", "program-error"),
    ] {
        let program = format!(
            "use openacc\nuse iso_c_binding\nreal, target :: a(4) = 1\nreal, pointer :: p(:) => null()\ncall {call}\nend\n"
        );
        Project::new(&[("a.f90", &program)])
            .run_shell("accsim run a.f90")
            .assert_status(1)
            .assert_stderr_contains(&format!("error[{kind}]"))
            .assert_stderr_contains("a.f90:5:");
    }
}
