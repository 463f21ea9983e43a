use crate::fixture::*;

#[test]
fn ref_1_regions_use_structured_counter_and_enter_data_uses_dynamic() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let region = machine.enter_region(&[create_clause(Copyin, array)]);
    assert_eq!(machine.query_counters(array), Some((1, 0)));
    machine.enter_clause(Copyin, array);
    assert_eq!(machine.query_counters(array), Some((1, 1)));
    machine.exit_region(region);
    assert_eq!(machine.query_counters(array), Some((0, 1)));
}

#[test]
fn ref_2_entry_on_present_data_neither_copies_nor_zeroes() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.enter_clause(Copyin, array);
    machine.write_all(array, 2);
    machine.enter_clause(Copyin, array);
    machine.enter_clauses(&[with_modifiers(
        ClauseModifiers { zero: true, ..ClauseModifiers::default() },
        create_clause(Create, array),
    )]);
    assert_eq!((machine.peek_device_values(array), machine.query_counters(array)), (vec![1], Some((0, 3))));
}

#[test]
fn ref_3_exit_with_zero_counter_has_no_effect() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let pointer = machine.allocate_array(&[array.start.0]);
    machine.exit_clause(Copyout, array);
    let _region =
        machine.enter_region(&[create_clause(Copyin, pointer), create_pointer_clause(pointer, Copyin, array)]);
    machine.write_on_device(array, 2);
    for finalize in [false, true] {
        machine.exit_data(&[create_pointer_clause(pointer, Copyout, array)], finalize, SYNC).unwrap();
        assert_eq!(
            (machine.peek_values(array), machine.query_counters(array), machine.attachment_counter(pointer.start)),
            (vec![1], Some((1, 0)), 1)
        );
    }
}

#[test]
fn ref_4_final_action_requires_both_counters_to_be_zero() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let region = machine.enter_region(&[create_clause(Copy, array)]);
    machine.enter_clause(Copyin, array);
    machine.enter_clause(Copyin, array);
    machine.write_on_device(array, 2);
    machine.exit_region(region);
    machine.exit_clause(Copyout, array);
    assert_eq!((machine.peek_values(array), machine.query_counters(array)), (vec![1], Some((0, 1))));
    machine.exit_clause(Copyout, array);
    assert_eq!((machine.peek_values(array), machine.query_counters(array)), (vec![2], None));
}

#[test]
fn ref_5_last_clause_determines_the_final_action() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.enter_clause(Copyin, array);
    let region = machine.enter_region(&[create_clause(Present, array)]);
    machine.write_on_device(array, 2);
    machine.exit_clause(Copyout, array);
    machine.exit_region(region);
    assert_eq!((machine.peek_values(array), machine.query_counters(array)), (vec![1], None));
}

#[test]
fn ref_6_finalize_zeroes_only_the_dynamic_counter() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let _region = machine.enter_region(&[create_clause(Copyin, array)]);
    (0..3).for_each(|_| machine.enter_clause(Copyin, array));
    machine.exit_data(&[create_clause(Delete, array)], true, SYNC).unwrap();
    assert_eq!(machine.query_counters(array), Some((1, 0)));
}

#[test]
fn ref_7_subrange_exit_transfers_the_subrange_and_frees_the_entry() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2, 3]);
    machine.enter_clause(Copyin, array);
    machine.write_on_device(array, 9);
    machine.exit_clause(Copyout, select_element(array, 1));
    assert_eq!((machine.peek_values(array), machine.query_presence(array)), (vec![1, 9, 3], Presence::Absent));
    assert_eq!(machine.available_device_bytes(0), machine.config().device_memory);
}

#[test]
fn ref_8_async_directive_updates_counters_immediately() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.enter_data(&[create_clause(Copyin, array)], Async::Queue(1)).unwrap();
    assert_eq!(machine.query_counters(array), Some((0, 1)));
    machine.exit_data(&[create_clause(Copyout, array)], false, Async::Queue(1)).unwrap();
    assert_eq!(machine.query_counters(array), None);
}

#[test]
fn ref_9_new_device_memory_is_undefined_and_overwrites_host_values() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    let region = machine.enter_region(&[with_site(7, create_clause(Copyout, array))]);
    machine.read_on_device(array);
    assert_hazards!(
        machine,
        Hazard::Uninitialized { reader: MemorySpace::Device(0), origin: Some(Site(7)), transfer_site: None, .. }
    );
    machine.write_on_device(select_element(array, 0), 5);
    machine.exit_region(region);
    machine.read_all(select_element(array, 0));
    assert_hazards!(machine);
    machine.read_all(select_element(array, 1));
    assert_hazards!(
        machine,
        Hazard::Uninitialized { reader: MemorySpace::Host, origin: Some(Site(7)), transfer_site: Some(Site(7)), .. }
    );
    assert!(![0, 2].contains(&machine.peek_values(array)[1]));
}

#[test]
fn ref_10_freeing_mapped_host_data_is_a_hazard_and_keeps_the_entry() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.enter_clauses(&[with_site(7, create_clause(Copyin, array))]);
    machine.deallocate(array.start, SITE).unwrap();
    assert_hazards!(machine, Hazard::FreedWhileMapped { mapping: Mapping { origin: Site(7), .. } });
    assert_eq!(machine.query_counters(array), Some((0, 1)));
    assert_error!(machine.try_update(ToHost, array, SYNC), ErrorKind::Dangling { .. });
    machine.exit_clause(Delete, array);
    assert_eq!(machine.query_counters(array), None);
}

#[test]
fn dynamic_reference_at_program_exit_is_a_leak() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let other_array = machine.allocate_array(&[2]);
    let third_array = machine.allocate_array(&[3]);
    let _declared = machine.enter_region(&[create_clause(Create, array), create_clause(Create, other_array)]);
    machine.enter_clauses(&[with_site(7, create_clause(Copyin, array))]);
    machine.enter_clauses(&[with_site(8, create_clause(Copyin, array))]);
    let pointer = machine.allocate_array(&[third_array.start.0]);
    machine.declare_allocate(PointerStorage(pointer), third_array, SITE).unwrap();
    machine.report_leaked_mappings();
    assert_hazards!(machine, Hazard::LeakedMapping { mapping: Mapping { dynamic_origin: Site(7), .. } });
}

#[test]
fn dec_3_and_4_allocate_and_deallocate_set_the_dynamic_counter() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let pointer = machine.allocate_array(&[array.start.0]);
    let _declared = machine.enter_region(&[create_clause(Create, pointer)]);
    machine.declare_allocate(PointerStorage(pointer), array, SITE).unwrap();
    assert_eq!(
        (machine.query_counters(array), machine.peek_device_values(pointer)),
        (Some((0, 1)), vec![machine.find_device_copy(array).start.0])
    );
    machine.enter_clause(Create, array);
    let region = machine.enter_region(&[create_clause(Present, array)]);
    assert_error!(machine.declare_deallocate(array, SITE), ErrorKind::Present { .. });
    machine.exit_region(region);
    machine.declare_deallocate(array, SITE).unwrap();
    machine.write_all(pointer, 0);
    machine.finish_declare_deallocate(PointerStorage(pointer), SITE);
    assert_eq!((machine.query_counters(array), machine.peek_device_values(pointer)), (None, vec![0]));
}

#[test]
fn dec_4_deallocation_of_empty_data_or_on_host_keeps_the_entry() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    machine.enter_clause(Copyin, array);
    machine.declare_deallocate(slice_elements(array, 1..1), SITE).unwrap();
    machine.set_device_type(true, SITE).unwrap();
    machine.declare_deallocate(array, SITE).unwrap();
    machine.set_device_type(false, SITE).unwrap();
    assert_eq!(machine.query_counters(array), Some((0, 1)));
}
