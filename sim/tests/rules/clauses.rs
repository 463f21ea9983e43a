use crate::fixture::*;

const NO_MODIFIERS: ClauseModifiers =
    ClauseModifiers { zero: false, readonly: false, always_in: false, always_out: false };
const ZERO: ClauseModifiers = ClauseModifiers { zero: true, ..NO_MODIFIERS };

/// Whether a region on absent data transfers it to the device, and whether it transfers it to the host.
fn observe_transfers(action: Action) -> (bool, bool) {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let region = machine.enter_region(&[create_clause(action, array)]);
    assert_eq!(machine.query_counters(array), Some((1, 0)));
    let copied_in = machine.peek_device_values(array) == [1];
    machine.write_on_device(array, 2);
    machine.exit_region(region);
    assert_eq!(machine.query_counters(array), None);
    (copied_in, machine.peek_values(array) == [2])
}

#[test]
fn cl_1_copy_transfers_in_both_directions() {
    assert_eq!(observe_transfers(Copy), (true, true));
}

#[test]
fn cl_2_copyin_transfers_to_device_only() {
    assert_eq!(observe_transfers(Copyin), (true, false));
}

#[test]
fn cl_3_copyout_transfers_to_host_only() {
    assert_eq!(observe_transfers(Copyout), (false, true));
}

#[test]
fn cl_4_create_transfers_nothing() {
    assert_eq!(observe_transfers(Create), (false, false));
}

#[test]
fn cl_1_to_6_present_data_is_transferred_only_by_the_last_reference() {
    for (action, copies_out) in
        [(Copy, true), (Copyin, false), (Copyout, true), (Create, false), (Present, false), (NoCreate, false)]
    {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[1]);
        machine.enter_clause(Create, array);
        machine.write_on_device(array, 2);
        let outer = machine.enter_region(&[create_clause(action, array)]);
        let inner = machine.enter_region(&[create_clause(action, array)]);
        assert_eq!((machine.query_counters(array), machine.peek_device_values(array)), (Some((2, 1)), vec![2]));
        machine.exit_region(inner);
        machine.exit_clause(Delete, array);
        assert_eq!((machine.query_counters(array), machine.peek_values(array)), (Some((1, 0)), vec![1]));
        machine.exit_region(outer);
        assert_eq!(
            (machine.query_counters(array), machine.peek_values(array) == [2]),
            (None, copies_out),
            "{action:?}"
        );
    }
}

#[test]
fn cl_5_present_fails_on_absent_data_and_reports_the_unmap_site() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    assert_error!(
        machine.begin_region(vec![create_clause(Present, array)], SYNC),
        ErrorKind::NotPresent { unmap_site: None, .. }
    );
    machine.enter_clause(Copyin, array);
    machine.exit_clauses(&[with_site(7, create_clause(Delete, array))]);
    assert_error!(
        machine.begin_region(vec![create_clause(Present, array)], SYNC),
        ErrorKind::NotPresent { unmap_site: Some(Site(7)), .. }
    );
}

#[test]
fn cl_6_no_create_on_absent_data_has_no_effect() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let pointer = machine.allocate_array(&[array.start.0]);
    machine.enter_clause(Copyin, pointer);
    let region = machine.enter_region(&[create_pointer_clause(pointer, NoCreate, array)]);
    assert_eq!((machine.query_counters(array), machine.peek_device_values(pointer)), (None, vec![array.start.0]));
    // AMB-10: `no_create` must not release the reference or the attachment of another clause.
    let _other = machine.enter_region(&[create_pointer_clause(pointer, Copyin, array)]);
    machine.exit_region(region);
    assert_eq!((machine.query_counters(array), machine.attachment_counter(pointer.start)), (Some((1, 0)), 1));
}

#[test]
fn cl_7_to_10_enter_and_exit_data_update_the_dynamic_counter() {
    for (entry, exit) in [(Copyin, Copyout), (Copyin, Delete), (Create, Copyout), (Create, Delete)] {
        for finalize in [false, true] {
            let mut machine = MachineFixture::new();
            let array = machine.allocate_array(&[1]);
            machine.enter_clause(entry, array);
            assert_eq!(
                (machine.query_counters(array), machine.peek_device_values(array) == [1]),
                (Some((0, 1)), entry == Copyin)
            );
            machine.enter_clause(entry, array);
            machine.write_on_device(array, 2);
            if !finalize {
                machine.exit_clause(exit, array);
                assert_eq!((machine.query_counters(array), machine.peek_values(array)), (Some((0, 1)), vec![1]));
            }
            machine.exit_data(&[create_clause(exit, array)], finalize, SYNC).unwrap();
            assert_eq!((machine.query_counters(array), machine.peek_values(array) == [2]), (None, exit == Copyout));
        }
    }
}

/// `deviceptr` has no data action, so a kernel must accept a device address that is in no present table.
#[test]
fn cl_11_device_address_requires_no_entry() {
    let mut machine = MachineFixture::new();
    let memory = machine.allocate(Layout::bytes(8), Storage::Malloc, SITE).unwrap();
    machine.begin_kernel(SYNC, SITE);
    machine.store::<8>(memory, 3, SITE).unwrap();
    assert_eq!((machine.load::<8>(memory, SITE), machine.iter_mappings(0).count()), (Ok(3), 0));
}

#[test]
fn cl_12_attach_and_detach_do_not_change_reference_counters() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let pointer = machine.allocate_array(&[array.start.0]);
    machine.enter_clauses(&[create_clause(Copyin, pointer), create_clause(Copyin, array)]);
    let query_state = |machine: &MachineFixture| {
        (machine.query_counters(array), machine.query_counters(pointer), machine.attachment_counter(pointer.start))
    };
    let expected_state = |count| (Some((0, 1)), Some((0, 1)), count);
    let region = machine.enter_region(&[create_pointer_clause(pointer, Attach, array)]);
    (0..3).for_each(|_| machine.enter_clauses(&[create_pointer_clause(pointer, Attach, array)]));
    assert_eq!(query_state(&machine), expected_state(4));
    machine.exit_region(region);
    machine.exit_clauses(&[create_pointer_clause(pointer, Detach, array)]);
    assert_eq!(query_state(&machine), expected_state(2));
    machine.exit_data(&[create_pointer_clause(pointer, Detach, array)], true, SYNC).unwrap();
    assert_eq!(query_state(&machine), expected_state(0));
}

#[test]
fn cl_13_zero_applies_only_to_newly_allocated_data() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let _outer = machine.enter_region(&[with_modifiers(ZERO, create_clause(Copyout, array))]);
    machine.read_on_device(array);
    assert_hazards!(machine);
    assert_eq!(machine.peek_device_values(array), [0]);
    machine.write_on_device(array, 2);
    let _inner = machine.enter_region(&[with_modifiers(ZERO, create_clause(Create, array))]);
    assert_eq!(machine.peek_device_values(array), [2]);
}

#[test]
fn cl_14_readonly_reports_writes_until_region_exit() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    machine.enter_clause(Copyin, array);
    let region = machine.enter_region(&[with_site(
        7,
        with_modifiers(
            ClauseModifiers { readonly: true, ..NO_MODIFIERS },
            create_clause(Copyin, select_element(array, 0)),
        ),
    )]);
    machine.read_on_device(array);
    machine.write_on_device(select_element(array, 1), 5);
    assert_hazards!(machine);
    machine.write_on_device(select_element(array, 0), 5);
    assert_hazards!(machine, Hazard::ReadonlyWrite { clause_site: Site(7), .. });
    machine.exit_region(region);
    machine.write_on_device(array, 6);
    assert_hazards!(machine);
}

#[test]
fn cl_15_always_transfers_regardless_of_counters() {
    for (always_in, always_out) in [(true, false), (false, true), (true, true)] {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[1]);
        machine.enter_clause(Copyin, array);
        machine.write_all(array, 2);
        let region = machine.enter_region(&[with_modifiers(
            ClauseModifiers { always_in, always_out, ..NO_MODIFIERS },
            create_clause(Copy, array),
        )]);
        assert_eq!(machine.peek_device_values(array) == [2], always_in);
        machine.write_on_device(array, 3);
        machine.exit_region(region);
        assert_eq!((machine.peek_values(array) == [3], machine.query_counters(array)), (always_out, Some((0, 1))));
    }
}

/// `ClauseModifiers` has no `capture`, because a discrete device always has a separate copy.
#[test]
fn cl_16_device_copy_is_separate() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let _region = machine.enter_region(&[create_clause(Copy, array)]);
    machine.write_all(array, 2);
    assert_eq!(machine.peek_device_values(array), [1]);
}

#[test]
fn cl_17_always_applies_only_to_the_directions_of_its_clause() {
    for (action, expected) in [(Copyin, (2, 2)), (Copyout, (1, 3)), (Create, (1, 2))] {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[1]);
        machine.enter_clause(Copyin, array);
        machine.write_all(array, 2);
        let region = machine.enter_region(&[with_modifiers(
            ClauseModifiers { always_in: true, always_out: true, ..NO_MODIFIERS },
            create_clause(action, array),
        )]);
        let inside = machine.peek_device_values(array)[0];
        machine.write_on_device(array, 3);
        machine.exit_region(region);
        assert_eq!((inside, machine.peek_values(array)[0]), expected, "{action:?}");
    }
}

#[test]
fn cl_18_clause_order_does_not_affect_a_repeated_variable() {
    for actions in [[Copyin, Copyout], [Copyout, Copyin], [Create, Copy], [Copy, Create], [Copy, Copyin]] {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[1]);
        let region = machine.enter_region(&actions.map(|action| create_clause(action, array)));
        assert_eq!(
            (machine.peek_device_values(array), machine.query_counters(array)),
            (vec![1], Some((2, 0))),
            "{actions:?}"
        );
        machine.write_on_device(array, 2);
        machine.exit_region(region);
        assert_eq!((machine.peek_values(array), machine.query_counters(array)), (vec![2], None), "{actions:?}");
    }
}

#[test]
fn cl_19_enclosing_range_is_mapped_first_and_presence_is_tested_before() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2, 3]);
    assert_error!(
        machine.begin_region(vec![create_clause(Copy, array), create_clause(Present, array)], SYNC),
        ErrorKind::NotPresent { .. }
    );
    let region = machine.enter_region(&[
        create_clause(Copyin, select_element(array, 0)),
        create_clause(Copyout, select_element(array, 2)),
        with_modifiers(ZERO, create_clause(Create, array)),
    ]);
    assert_eq!((machine.query_counters(array), machine.peek_device_values(array)), (Some((3, 0)), vec![1, 0, 0]));
    machine.write_on_device(array, 9);
    machine.exit_region(region);
    assert_eq!((machine.query_counters(array), machine.peek_values(array)), (None, vec![1, 2, 9]));
}

#[test]
fn clause_that_exceeds_its_variable_is_out_of_bounds() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    assert_error!(
        machine.enter_data(&[create_clause(Copyin, slice_elements(array, 1..3))], SYNC),
        ErrorKind::OutOfBounds { access: None, .. }
    );
}

#[test]
fn readonly_remains_after_a_wait() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let region = machine.enter_region(&[with_modifiers(
        ClauseModifiers { readonly: true, ..ClauseModifiers::default() },
        create_clause(Copyin, array),
    )]);
    machine.run_kernel(QUEUE_1, array, MachineFixture::read_all);
    machine.wait_for_queues(&WaitArgument::for_all_queues(), SYNC, SITE);
    machine.write_on_device(array, 2);
    assert_hazards!(machine, Hazard::ReadonlyWrite { .. });
    machine.exit_region(region);
}

#[test]
fn region_exit_succeeds_after_shutdown_and_deallocation() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let region = machine.enter_region(&[create_clause(Copyin, array)]);
    machine.shut_down_device(0, SITE);
    machine.deallocate(array.start, SITE).unwrap();
    machine.exit_region(region);
    assert_hazards!(machine);
}
