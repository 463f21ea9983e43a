use crate::fixture::*;

#[test]
fn pres_1_tables_are_per_device_and_counters_per_entry() {
    let mut machine = MachineFixture::with_config(MachineConfig { device_count: 2, ..MachineConfig::default() });
    let array = machine.allocate_array(&[1, 2]);
    machine.enter_clause(Copyin, select_element(array, 0));
    let _region = machine.enter_region(&[create_clause(Copyin, select_element(array, 1))]);
    assert_eq!(
        [machine.query_counters(select_element(array, 0)), machine.query_counters(select_element(array, 1))],
        [Some((0, 1)), Some((1, 0))]
    );
    machine.set_device_num(1, SITE).unwrap();
    assert_eq!(machine.query_presence(array), Presence::Absent);
}

#[test]
fn pres_2_subrange_increments_the_enclosing_entry() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2, 3, 4]);
    machine.enter_clause(Copyin, array);
    machine.enter_clause(Copyin, slice_elements(array, 1..3));
    assert_eq!((machine.query_counters(array), machine.iter_mappings(0).count()), (Some((0, 2)), 1));
    assert_eq!(machine.find_device_copy(select_element(array, 2)), select_element(machine.find_device_copy(array), 2));
}

#[test]
fn pres_3_overlap_is_partly_present_and_entries_never_merge() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2, 3, 4]);
    machine.enter_clause(Copyin, slice_elements(array, 0..2));
    for action in [Copy, Copyin, Copyout, Create, Present, NoCreate] {
        assert_error!(
            machine.begin_region(vec![create_clause(action, slice_elements(array, 1..3))], SYNC),
            ErrorKind::PartlyPresent { .. }
        );
    }
    machine.enter_clause(Copyin, slice_elements(array, 2..4));
    assert_eq!(machine.query_presence(array), Presence::PartlyPresent);
    assert!(!machine.is_present(array));
    assert_error!(machine.enter_data(&[create_clause(Copyin, array)], SYNC), ErrorKind::PartlyPresent { nearby, .. } if nearby.len() == 2);
    assert_error!(machine.exit_data(&[create_clause(Delete, array)], false, SYNC), ErrorKind::PartlyPresent { .. });
}

#[test]
fn pres_4_null_is_present_and_changes_no_counter() {
    let mut machine = MachineFixture::new();
    let null = Span::new(Address::NULL, 16);
    assert!(machine.is_present(null));
    let region = machine.enter_region(&[create_clause(Present, null), create_clause(Copy, null)]);
    machine.enter_clause(Copyin, null);
    assert_eq!(machine.iter_mappings(0).count(), 0);
    machine.exit_region(region);
    machine.exit_clause(Copyout, null);
}

#[test]
fn pres_5_absent_optional_argument_has_no_effect() {
    let mut machine = MachineFixture::with_config(MachineConfig { trace: true, ..MachineConfig::default() });
    let absent = Span::default();
    let region = machine.enter_region(&[create_clause(Present, absent)]);
    machine.update_sync(ToHost, absent);
    assert_eq!(machine.use_device(Address::NULL, absent, false, SITE), Ok(Address::NULL));
    machine.exit_region(region);
    assert_eq!(machine.take_events(), []);
}

#[test]
fn pres_6_zero_length_data_has_no_entry() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    let empty = slice_elements(array, 0..0);
    assert!(!machine.is_present(empty));
    machine.update_sync(ToDevice, empty);
    machine.memcpy((MemorySpace::Device(0), Address::NULL), (MemorySpace::Host, array.start), 0, SYNC, SITE).unwrap();
    let device = machine.allocate(Layout::bytes(8), Storage::Malloc, SITE).unwrap();
    assert_error!(machine.map_data(empty, device, SITE), ErrorKind::InvalidArgument);

    // AMB-4.
    let region = machine.enter_region(&[create_clause(Present, empty), create_clause(Copy, empty)]);
    assert_eq!(machine.iter_mappings(0).count(), 0);
    machine.exit_region(region);

    machine.enter_clause(Copyin, select_element(array, 0));
    assert!(machine.is_present(empty) && !machine.is_present(slice_elements(array, 1..1)));
}

#[test]
fn pres_7_only_update_and_present_accept_noncontiguous_sections() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2, 3, 4]);
    let strided = Section::strided(array.start, 8, [(2, 16)]);
    for action in [Copyin, NoCreate] {
        let region = machine.enter_region(&[DataClause::new(action, strided.clone(), SITE)]);
        machine.exit_region(region);
        assert_hazards!(machine, Hazard::NoncontiguousData);
    }
    machine.enter_clauses(&[DataClause::new(
        Copyin,
        Section::strided(array.start, 8, [(2, 8), (1, 64), (2, 16)]),
        SITE,
    )]);
    let region = machine.enter_region(&[DataClause::new(Present, strided.clone(), SITE)]);
    machine.exit_region(region);
    assert_hazards!(machine);
    machine.write_all(array, 9);
    machine.try_update(ToDevice, strided, SYNC).unwrap();
    assert_eq!(machine.peek_device_values(array), [9, 2, 9, 4]);
}

#[test]
fn amb_15_implicit_clause_maps_the_span_and_transfers_the_elements() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2, 3, 4]);
    let reversed = Section::strided(select_element(array, 2).start, 8, [(2, -16)]);
    let region = machine.enter_region(&[DataClause { is_implicit: true, ..DataClause::new(Copy, reversed, SITE) }]);
    machine.write_on_device(select_element(array, 0), 7);
    machine.exit_region(region);
    assert_eq!(machine.peek_values(array), [7, 2, 3, 4]);
    machine.read_all(array);
    assert_hazards!(machine);
}

#[test]
fn pres_8_region_exits_with_its_entry_addresses() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let other_array = machine.allocate_array(&[2]);
    let pointer = machine.allocate_array(&[array.start.0]);
    let region = machine.enter_region(&[create_pointer_clause(pointer, Copy, array)]);
    machine.write_all(pointer, other_array.start.0);
    machine.write_on_device(array, 9);
    machine.exit_region(region);
    assert_eq!(
        (machine.peek_values(array), machine.peek_values(other_array), machine.query_counters(array)),
        (vec![9], vec![2], None)
    );
}

#[test]
fn pres_9_copies_are_shallow() {
    let mut machine = MachineFixture::new();
    let target = machine.allocate_array(&[1]);
    let parent = machine.allocate_array(&[5, target.start.0]);
    machine.enter_clause(Copyin, parent);
    assert_eq!((machine.peek_device_values(parent), machine.query_counters(target)), (vec![5, target.start.0], None));
    let read = machine.run_kernel(SYNC, parent, |machine, _| machine.load::<8>(target.start, SITE));
    assert_error!(read, ErrorKind::WrongMemorySpace { space: MemorySpace::Device(0), .. });
}

#[test]
fn pres_10_shared_memory_disables_data_actions() {
    let shared = MachineFixture::with_config(MachineConfig { shared_memory: true, ..MachineConfig::default() });
    let mut host = MachineFixture::new();
    let mut nested = MachineFixture::new();
    host.set_device_type(true, SITE).unwrap();
    nested.begin_kernel(SYNC, SITE);
    for mut machine in [shared, host, nested] {
        let array = machine.allocate_array(&[1]);
        let region = machine.enter_region(&[create_clause(Present, array), create_clause(Copyout, array)]);
        machine.enter_clause(Create, array);
        machine.update_sync(ToHost, array);
        assert_eq!(
            (machine.iter_mappings(0).count(), machine.find_device_copy(array), machine.is_present(array)),
            (0, array, true)
        );
        machine.write_on_device(array, 2);
        machine.exit_region(region);
        assert_eq!(machine.load::<8>(array.start, SITE), Ok(2));
        assert_hazards!(machine);
    }
}

#[test]
fn upd_1_updates_run_in_clause_order_and_change_no_counter() {
    for (first, second, expected) in [(ToHost, ToDevice, 1), (ToDevice, ToHost, 2)] {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[1]);
        machine.enter_clause(Copyin, array);
        machine.write_all(array, 2);
        machine
            .update_data(
                &[first, second].map(|direction| UpdateClause { direction, data: array.into(), site: SITE }),
                false,
                SYNC,
            )
            .unwrap();
        assert_eq!(
            (machine.peek_values(array), machine.peek_device_values(array), machine.query_counters(array)),
            (vec![expected], vec![expected], Some((0, 1)))
        );
    }
}

#[test]
fn upd_2_if_present_skips_absent_data_and_rejects_overlap() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    let update = [UpdateClause { direction: ToHost, data: array.into(), site: SITE }];
    assert_error!(machine.update_data(&update, false, SYNC), ErrorKind::NotPresent { .. });
    machine.update_data(&update, true, SYNC).unwrap();
    machine.enter_clause(Copyin, select_element(array, 0));
    assert_error!(machine.update_data(&update, true, SYNC), ErrorKind::PartlyPresent { .. });
}

#[test]
fn hd_1_and_2_use_device_translates_present_data() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    assert_error!(machine.use_device(array.start, array, false, SITE), ErrorKind::NotPresent { .. });
    assert_eq!(machine.use_device(array.start, array, true, SITE), Ok(array.start));
    machine.enter_clause(Copyin, array);
    let address = machine.use_device(array.start, array, false, SITE).unwrap();
    assert_eq!((address, machine.query_counters(array)), (machine.find_device_copy(array).start, Some((0, 1))));
    assert_error!(machine.load::<8>(address, SITE), ErrorKind::WrongMemorySpace { space: MemorySpace::Host, .. });
}

#[test]
fn error_lists_three_nearby_entries_on_each_side() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[0; 20]);
    (0..10).for_each(|index| machine.enter_clause(Create, select_element(array, 2 * index)));
    let expected = [4, 6, 8, 10, 12, 14].map(|index| select_element(array, index));
    let are_listed = |nearby: &[Mapping]| nearby.iter().map(|entry| entry.host).eq(expected);
    assert_error!(machine.try_update(ToHost, select_element(array, 9), SYNC), ErrorKind::NotPresent { nearby, .. } if are_listed(nearby));
    assert_error!(machine.try_update(ToHost, slice_elements(array, 10..12), SYNC), ErrorKind::PartlyPresent { nearby, .. } if are_listed(nearby));
}

#[test]
fn overlapping_mappings_are_in_descending_order() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2, 3, 4]);
    [0, 1, 3].into_iter().for_each(|index| machine.enter_clause(Create, select_element(array, index)));
    let actual: Vec<_> =
        machine.iter_overlapping_mappings(slice_elements(array, 1..4)).map(|entry| entry.host).collect();
    assert_eq!(actual, [select_element(array, 3), select_element(array, 1)]);
    assert_eq!(machine.iter_overlapping_mappings(slice_elements(array, 3..3)).count(), 0);
}

#[test]
fn upd_3_update_skips_gaps_in_two_dimensions() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[0; 9]);
    machine.enter_clause(Copyin, array);
    let new = u64::MAX;
    machine.write_all(array, new);
    machine.try_update(ToDevice, Section::strided(array.start, 8, [(2, 16), (2, 48)]), SYNC).unwrap();
    assert_eq!(machine.peek_device_values(array), [new, 0, new, 0, 0, 0, new, 0, new]);
}

#[test]
fn hd_1_null_and_shared_data_require_no_entry() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    assert_eq!(machine.use_device(Address::NULL, Span::new(Address::NULL, 8), false, SITE).unwrap(), Address::NULL);
    machine.set_device_type(true, SITE).unwrap();
    assert_eq!(machine.use_device(array.start, array, false, SITE).unwrap(), array.start);
}
