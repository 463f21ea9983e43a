use proptest::prelude::*;

use crate::fixture::*;

fn create_two_device_fixture() -> (MachineFixture, Span) {
    let mut machine = MachineFixture::with_config(MachineConfig { device_count: 2, ..MachineConfig::default() });
    let array = machine.allocate_array(&[1]);
    (machine, array)
}

/// An array that is present on both devices, with device 0 current.
fn create_array_on_both_devices() -> (MachineFixture, Span) {
    let (mut machine, array) = create_two_device_fixture();
    for device in [1, 0] {
        machine.set_device_num(device, SITE).unwrap();
        machine.enter_clause(Copyin, array);
    }
    (machine, array)
}

#[test]
fn dev_1_and_err_9_device_selection_validates_number_and_type() {
    let (mut machine, _) = create_two_device_fixture();
    machine.set_device_num(1, SITE).unwrap();
    assert_error!(machine.set_device_num(2, SITE), ErrorKind::DeviceUnavailable(2));
    machine.set_device_type(true, SITE).unwrap();
    assert_eq!((machine.current_device(), machine.device_num()), (MemorySpace::Host, 1));
    machine.set_device_type(false, SITE).unwrap();
    machine.set_device_num(-1, SITE).unwrap();
    assert_eq!(machine.current_device(), MemorySpace::Device(0));
    assert_error!(
        MachineFixture::with_config(MachineConfig { device_count: 0, ..MachineConfig::default() })
            .set_device_type(false, SITE),
        ErrorKind::DeviceTypeUnavailable
    );
}

#[test]
fn dev_2_region_exits_on_its_entry_device() {
    let (mut machine, array) = create_two_device_fixture();
    let region = machine.enter_region(&[create_clause(Copy, array)]);
    machine.write_on_device(array, 2);
    machine.set_device_num(1, SITE).unwrap();
    machine.enter_clause(Create, array);
    machine.exit_region(region);
    assert_eq!(
        (machine.peek_values(array), machine.iter_mappings(0).count(), machine.query_counters(array)),
        (vec![2], 0, Some((0, 1)))
    );
}

#[test]
fn dev_4_shutdown_removes_every_entry_without_transfer() {
    let (mut machine, array) = create_array_on_both_devices();
    let region = machine.enter_region(&[create_clause(Copy, array)]);
    machine.write_on_device(array, 2);
    machine.shut_down_device(0, SITE);
    machine.exit_region(region);
    assert_eq!(
        (machine.peek_values(array), machine.iter_mappings(0).count(), machine.iter_mappings(1).count()),
        (vec![1], 0, 1)
    );
    assert_eq!(machine.available_device_bytes(0), machine.config().device_memory);
}

#[test]
fn device_cannot_access_memory_of_another_device() {
    let (mut machine, array) = create_array_on_both_devices();
    let remote = machine.with_device(1, |machine| machine.deviceptr(array.start).unwrap());
    assert_error!(
        machine.run_kernel(SYNC, array, |machine, _| machine.load::<8>(remote, SITE)),
        ErrorKind::WrongMemorySpace { space: MemorySpace::Device(0), .. }
    );
}

#[test]
fn write_on_one_device_makes_others_stale_until_update() {
    let (mut machine, array) = create_array_on_both_devices();
    machine.write_on_device(array, 2);
    machine.update_sync(ToHost, array);
    machine.set_device_num(1, SITE).unwrap();
    machine.read_on_device(array);
    assert_hazards!(machine, Hazard::Stale { reader: MemorySpace::Device(1), .. });
    machine.update_sync(ToDevice, array);
    machine.read_on_device(array);
    assert_hazards!(machine);
}

#[test]
fn copy_equal_to_latest_value_is_not_stale_after_other_copies_change() {
    let (mut machine, array) = create_array_on_both_devices();
    machine.write_all(array, 2);
    machine.update_sync(ToDevice, array);
    machine.write_all(array, 1);
    machine.exit_clause(Copyout, array);
    machine.enter_clauses(&[with_modifiers(
        ClauseModifiers { zero: true, ..ClauseModifiers::default() },
        create_clause(Create, array),
    )]);
    machine.exit_clause(Delete, array);
    machine.set_device_num(1, SITE).unwrap();
    machine.read_on_device(array);
    assert_hazards!(machine);
}

#[test]
fn memcpy_d2d_takes_host_addresses_of_present_data() {
    let (mut machine, array) = create_array_on_both_devices();
    machine.write_on_device(array, 2);
    machine
        .memcpy_d2d((MemorySpace::Device(1), array.start), (MemorySpace::Device(0), array.start), 8, SYNC, SITE)
        .unwrap();
    machine.read_on_device(array);
    machine.set_device_num(1, SITE).unwrap();
    machine.read_on_device(array);
    assert_hazards!(machine);
    assert_eq!((machine.peek_device_values(array), machine.peek_values(array)), (vec![2], vec![1]));
    let other_array = machine.allocate_array(&[3]);
    let absent = machine.memcpy_d2d(
        (MemorySpace::Device(1), other_array.start),
        (MemorySpace::Device(0), array.start),
        8,
        SYNC,
        SITE,
    );
    assert_error!(absent, ErrorKind::NotPresent { .. });
}

#[test]
fn err_8_allocation_beyond_device_capacity_fails() {
    let mut machine = MachineFixture::with_config(MachineConfig { device_memory: 24, ..MachineConfig::default() });
    let array = machine.allocate_array(&[1, 2]);
    let other_array = machine.allocate_array(&[3, 4]);
    machine.enter_clause(Copyin, array);
    let result = machine.enter_data(&[create_clause(Create, other_array)], SYNC);
    assert_error!(
        result,
        ErrorKind::OutOfMemory { space: MemorySpace::Device(0), requested_bytes: 16, available_bytes: 8 }
    );
    machine.exit_clause(Delete, array);
    machine.enter_clause(Create, other_array);
}

#[test]
fn repeated_update_does_not_mark_the_latest_value_lost() {
    let (mut machine, _) = create_two_device_fixture();
    let array = machine.allocate_undefined(2);
    for device in [1, 0] {
        machine.set_device_num(device, SITE).unwrap();
        machine.enter_clause(Copyin, array);
    }
    machine.write_all(select_element(array, 0), 2);
    machine.update_sync(ToDevice, array);
    machine.update_sync(ToDevice, array);
    machine.set_device_num(1, SITE).unwrap();
    machine.read_on_device(select_element(array, 0));
    assert_hazards!(machine, Hazard::Stale { loss_site: None, .. });
}

/// An operation by the host or a device on an array of two elements.
#[derive(Clone, Copy, Debug)]
enum ModelStep {
    Write {
        index: usize,
        value: u64,
    },
    Read {
        index: usize,
    },
    Update(TransferDirection),
    /// `enter data` if the array is absent, and `exit data` if it is present.
    Toggle {
        copies: bool,
    },
}

fn generate_step() -> impl Strategy<Value = ModelStep> {
    prop_oneof![
        (0..2usize, 0..2u64).prop_map(|(index, value)| ModelStep::Write { index, value }),
        (0..2usize).prop_map(|index| ModelStep::Read { index }),
        prop::sample::select(&[ToDevice, ToHost][..]).prop_map(ModelStep::Update),
        prop::bool::weighted(0.7).prop_map(|copies| ModelStep::Toggle { copies }),
    ]
}

proptest! {
    #![proptest_config(create_proptest_config(500))]

    /// The model stores the values of each copy, and the values that a single shared memory would have.
    #[test]
    fn read_is_reported_iff_it_differs_from_shared_memory_model(steps in prop::collection::vec((0..3usize, generate_step()), 1..50)) {
        const HOST: usize = 2;
        let (mut machine, _) = create_two_device_fixture();
        let array = machine.allocate_undefined(2);
        let mut copies = [None, None, Some([None; 2])];
        let mut latest = [None; 2];
        for (step_index, &(side, step)) in steps.iter().enumerate() {
            machine.set_device_num((side % HOST) as i64, SITE).unwrap();
            match (step, copies[side]) {
                (ModelStep::Write { index, value }, Some(mut copy)) => {
                    (if side == HOST { MachineFixture::write_all } else { MachineFixture::write_on_device })(&mut machine, select_element(array, index as u64), value);
                    (copy[index], latest[index]) = (Some(value), Some(value));
                    copies[side] = Some(copy);
                }
                (ModelStep::Read { index }, Some(copy)) => {
                    (if side == HOST { MachineFixture::read_all } else { MachineFixture::read_on_device })(&mut machine, select_element(array, index as u64));
                    let is_hazard_expected = copy[index].is_none() || copy[index] != latest[index];
                    prop_assert_eq!(!machine.take_hazards().is_empty(), is_hazard_expected, "at step {}", step_index);
                }
                _ if side == HOST => {}
                (ModelStep::Update(direction), Some(_)) => {
                    machine.update_sync(direction, array);
                    let (to, from) = if direction == ToHost { (HOST, side) } else { (side, HOST) };
                    copies[to] = copies[from];
                }
                (ModelStep::Toggle { copies: copyout }, Some(copy)) => {
                    machine.exit_clause(if copyout { Copyout } else { Delete }, array);
                    (copies[side], copies[HOST]) = (None, if copyout { Some(copy) } else { copies[HOST] });
                }
                (ModelStep::Toggle { copies: copyin }, None) => {
                    machine.enter_clause(if copyin { Copyin } else { Create }, array);
                    copies[side] = if copyin { copies[HOST] } else { Some([None; 2]) };
                }
                (_, None) => {}
            }
        }
    }
}

#[test]
fn shutdown_count_is_per_device() {
    let mut machine = MachineFixture::with_two_devices();
    assert_eq!((machine.device_num(), machine.config().device_count), (0, 2));
    machine.set_device_num(1, SITE).unwrap();
    machine.shut_down_device(1, SITE);
    machine.shut_down_device(1, SITE);
    assert_eq!((machine.device_num(), machine.shutdown_count(0), machine.shutdown_count(1)), (1, 0, 2));
}

#[test]
fn third_copy_is_stale_after_latest_value_is_overwritten() {
    let mut machine = MachineFixture::with_two_devices();
    let array = machine.allocate_array(&[1]);
    for device in [1, 0] {
        machine.set_device_num(device, SITE).unwrap();
        machine.enter_clause(Copyin, array);
    }
    machine.write_on_device(array, 2);
    machine.try_update(ToDevice, array, SYNC).unwrap();
    machine.set_device_num(1, SITE).unwrap();
    machine.read_on_device(array);
    assert_hazards!(machine, Hazard::Stale { loss_site: Some(_), .. });
}

#[test]
fn equal_outdated_copies_are_both_stale() {
    let mut machine = MachineFixture::with_two_devices();
    let array = machine.allocate_array(&[1]);
    (0..2).for_each(|device| {
        machine.with_device(device, |machine| machine.enter_data(&[create_clause(Copyin, array)], SYNC)).unwrap()
    });
    machine.write_all(array, 2);
    machine.read_on_device(array);
    assert_hazards!(machine, Hazard::Stale { .. });
}

#[test]
fn dev_1_negative_number_selects_the_default_device() {
    let mut machine = MachineFixture::with_two_devices();
    machine.set_device_num(1, SITE).unwrap();
    machine.make_current_device_default();
    machine.set_device_num(0, SITE).unwrap();
    machine.set_device_type(true, SITE).unwrap();
    assert_eq!(machine.check_device_num(-1, SITE), Ok(1));
    assert!(!machine.is_host_default());
}
