use crate::fixture::*;

fn create_present_array(values: &[u64]) -> (MachineFixture, Span) {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(values);
    machine.enter_clauses(&[with_site(1, create_clause(Copyin, array))]);
    (machine, array)
}

#[test]
fn stale_read_reports_write_site_writer_and_mapping() {
    let (mut machine, array) = create_present_array(&[1, 2]);
    machine.store::<8>(select_element(array, 1).start, 9, Site(2)).unwrap();
    let region = machine.enter_region(&[with_site(3, create_clause(Copy, array))]);
    machine.read_on_device(array);
    let [Hazard::Stale { address, reader, write_site, loss_site, mapping: Some(mapping), writer, .. }] =
        machine.take_hazards()[..]
    else {
        panic!()
    };
    assert_eq!(
        (address, reader, write_site, loss_site),
        (machine.find_device_copy(select_element(array, 1)).start, MemorySpace::Device(0), Some(Site(2)), None)
    );
    assert_eq!(writer, Some(MemorySpace::Host));
    assert_eq!((mapping.origin, mapping.skipped_copyin), (Site(1), Some(Site(3))));
    machine.exit_region(region);
}

#[test]
fn only_changed_elements_are_stale() {
    let (mut machine, array) = create_present_array(&[1, 2, 3]);
    machine.write_on_device(array, 2);
    machine.read_all(select_element(array, 1));
    assert_hazards!(machine);
    machine.read_all(select_element(array, 2));
    assert_hazards!(machine, Hazard::Stale { reader: MemorySpace::Host, .. });
    machine.update_sync(ToHost, select_element(array, 2));
    machine.read_all(slice_elements(array, 1..3));
    assert_hazards!(machine);
}

#[test]
fn equal_writes_on_both_sides_are_not_stale() {
    let (mut machine, array) = create_present_array(&[1]);
    machine.write_all(array, 5);
    machine.write_on_device(array, 5);
    machine.read_all(array);
    machine.read_on_device(array);
    assert_hazards!(machine);
    machine.write_on_device(array, 6);
    machine.read_all(array);
    assert_hazards!(machine, Hazard::Stale { .. });
}

#[test]
fn overwriting_a_stale_value_is_no_hazard() {
    let (mut machine, array) = create_present_array(&[1]);
    machine.write_on_device(array, 2);
    machine.write_all(array, 3);
    machine.read_all(array);
    assert_hazards!(machine);
}

#[test]
fn stale_state_survives_unmapping_and_propagates_through_transfers() {
    let (mut machine, array) = create_present_array(&[1]);
    machine.write_on_device(array, 2);
    machine.exit_clauses(&[with_site(4, create_clause(Delete, array))]);
    machine.enter_clause(Copyin, array);
    assert_hazards!(machine);
    machine.read_all(array);
    machine.read_on_device(array);
    assert_hazards!(
        machine,
        Hazard::Stale { loss_site: Some(Site(4)), .. },
        Hazard::Stale { reader: MemorySpace::Device(0), .. }
    );
}

#[test]
fn transfer_of_old_value_over_newer_value_is_stale() {
    let (mut machine, array) = create_present_array(&[1, 2]);
    machine.write_all(array, 2);
    machine.exit_clauses(&[with_site(4, create_clause(Copyout, array))]);
    machine.read_all(select_element(array, 1));
    assert_hazards!(machine);
    assert_eq!(machine.load::<8>(array.start, SITE), Ok(1));
    assert_hazards!(machine, Hazard::Stale { reader: MemorySpace::Host, loss_site: Some(Site(4)), .. });
}

#[test]
fn transfer_of_unused_undefined_bytes_is_no_hazard() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_undefined(3);
    let scratch = machine.allocate_undefined(1);
    machine.write_all(select_element(array, 1), 1);
    let region = machine.enter_region(&[create_clause(Copy, array), create_clause(Create, scratch)]);
    machine.write_on_device(scratch, 4);
    machine.read_on_device(scratch);
    machine.read_on_device(select_element(array, 1));
    machine.update_sync(ToHost, array);
    machine.exit_region(region);
    machine.read_all(select_element(array, 1));
    assert_hazards!(machine);
}

#[test]
fn copy_reports_stale_bytes_and_relocation_propagates_them() {
    let (mut machine, array) = create_present_array(&[1]);
    let packed = machine.allocate_undefined(1);
    machine.write_on_device(array, 2);
    machine.relocate_bytes(packed.start, array.start, 8, SITE).unwrap();
    assert_hazards!(machine);
    machine.read_all(packed);
    assert_hazards!(machine, Hazard::Stale { .. });
    machine.copy_bytes(packed.start, array.start, 8, SITE).unwrap();
    assert_hazards!(machine, Hazard::Stale { .. });
}

#[test]
fn undefined_copy_on_device_makes_the_host_copy_undefined() {
    for (is_explicit_copy, expected) in [(true, 1), (false, 0)] {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[1, 2]);
        let region = machine.enter_region(&[with_site(7, create_clause(Create, array))]);
        machine.run_kernel(SYNC, array, |machine, copy| {
            let packed = machine.allocate_undefined(2);
            machine.relocate_bytes(packed.start, copy.start, 16, SITE).unwrap();
            if is_explicit_copy {
                machine.copy_bytes(copy.start, select_element(packed, 1).start, 8, SITE).unwrap();
            } else {
                machine.write_all(select_element(packed, 1), 2);
                machine.relocate_bytes(copy.start, packed.start, 16, SITE).unwrap();
            }
        });
        machine.exit_region(region);
        machine.read_all(array);
        let hazards = machine.take_hazards();
        assert!(
            hazards.iter().all(|hazard| matches!(hazard, Hazard::Uninitialized { origin: Some(Site(7)), .. })),
            "{hazards:?}"
        );
        assert_eq!(hazards.len(), expected);
    }
}

#[test]
fn imp_6_firstprivate_reads_host_value_and_discards_changes() {
    let (mut machine, array) = create_present_array(&[1]);
    machine.discard_firstprivate(array.start, &1u64.to_le_bytes(), Site(5));
    machine.read_all(array);
    assert_hazards!(machine);
    machine.discard_firstprivate(array.start, &2u64.to_le_bytes(), Site(5));
    machine.read_all(array);
    assert_hazards!(machine, Hazard::LostWrite { write_site: Some(Site(5)), .. });

    machine.write_on_device(array, 3);
    machine.begin_kernel(SYNC, SITE);
    let (value, taint) = machine.load_firstprivate(array, SITE).unwrap();
    assert_hazards!(machine);
    machine.report_tainted_use(taint, SITE);
    assert_hazards!(machine, Hazard::Stale { .. });
    assert_eq!(value, 1);
}

#[test]
fn freed_copy_is_incomplete_if_both_sides_have_newer_data() {
    for (action, host_writes, device_writes, is_incomplete) in [
        (Copyin, 0..0, 1..2, false),
        (Copyin, 0..1, 1..2, true),
        (Copyin, 0..1, 0..0, false),
        (Copyin, 0..1, 0..2, false),
        (Create, 0..0, 1..2, true),
        (Create, 0..0, 0..2, false),
    ] {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[1, 2]);
        machine.enter_clause(action, array);
        machine.write_all(slice_elements(array, host_writes), 7);
        if !device_writes.is_empty() {
            machine.write_on_device(slice_elements(array, device_writes), 8);
        }
        machine.exit_data(&[with_site(5, create_clause(Delete, array))], false, Async::Sync).unwrap();
        assert_eq!(
            (machine.has_freed_incomplete_copy(Site(5)), machine.has_freed_incomplete_copy(Site(4))),
            (is_incomplete, false)
        );
    }
}

#[test]
fn valid_ranges_exclude_elements_written_on_the_other_side() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    machine.enter_clause(Copyin, array);
    let copy = machine.find_device_copy(array);
    machine.write_all(select_element(array, 0), 7);
    machine.write_on_device(select_element(array, 1), 8);
    assert!(
        machine.iter_valid_ranges(array).eq([select_element(array, 0)])
            && machine.iter_valid_ranges(copy).eq([select_element(copy, 1)])
    );
    machine.exit_clause(Delete, array);
    assert_eq!(machine.iter_valid_ranges(copy).count(), 0);
}

#[test]
fn undefined_taint_has_no_origin_after_store() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.enter_clause(Copyin, array);
    machine.run_kernel(SYNC, array, |machine, copy| {
        machine.store_tainted::<8>(copy.start, 0, Taint::UNDEFINED, SITE).unwrap()
    });
    machine.exit_clause(Copyout, array);
    machine.read_all(array);
    assert_hazards!(machine, Hazard::Uninitialized { origin: None, .. });
}

#[test]
fn firstprivate_copies_every_byte_and_propagates_undefined_state() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[0x0102_0304_0506_0708]);
    let undefined = machine.allocate_undefined(1);
    machine.begin_kernel(SYNC, SITE);
    let copy = machine.allocate_undefined(1);
    machine.copy_firstprivate(copy.start, array, SITE).unwrap();
    assert_eq!(machine.peek_values(copy), machine.peek_values(array));
    machine.copy_firstprivate(Address::NULL, Span::default(), SITE).unwrap();
    assert_eq!(machine.load_firstprivate(array, SITE).unwrap(), (0x0102_0304_0506_0708, Taint::CLEAN));
    assert!(machine.load_firstprivate(undefined, SITE).unwrap().1.is_undefined() && !Taint::CLEAN.is_undefined());
    machine.end_kernel();
    let other = machine.allocate_array(&[1]);
    machine.enter_clause(Copyin, other);
    let copy = machine.find_device_copy(other);
    assert_error!(machine.load_firstprivate(copy, SITE), ErrorKind::WrongMemorySpace { .. });
}

#[test]
fn relocation_writes_only_defined_elements() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_undefined(5);
    let packed = machine.allocate_undefined(4);
    machine.enter_clause(Create, array);
    machine.write_on_device(array, 7);
    for index in [0, 2] {
        machine.write_all(select_element(packed, index + 1), 8);
    }
    machine.relocate_bytes(array.start, packed.start, packed.len, SITE).unwrap();
    let stale = [0, 1, 2, 3, 4].map(|index| {
        machine.read_on_device(select_element(array, index));
        !machine.take_hazards().is_empty()
    });
    assert_eq!(stale, [false, true, false, true, false]);
}

#[test]
fn kernel_may_write_device_copy_of_freed_host_data() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1; 100]);
    machine.enter_clause(Copyin, array);
    machine.deallocate(array.start, SITE).unwrap();
    machine.write_on_device(array, 2);
    assert_hazards!(machine, Hazard::FreedWhileMapped { .. });
}

#[test]
fn undefined_copy_reports_the_write_to_the_other_copy() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.enter_clause(Create, array);
    machine.store::<8>(array.start, 2, Site(5)).unwrap();
    machine.read_on_device(array);
    assert_hazards!(machine, Hazard::Stale { write_site: Some(Site(5)), .. });
}

#[test]
fn relocating_undefined_bytes_makes_both_copies_undefined() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let packed = machine.allocate_undefined(1);
    machine.enter_clause(Copyin, array);
    machine.relocate_bytes(array.start, packed.start, 8, SITE).unwrap();
    machine.read_on_device(array);
    assert_hazards!(machine, Hazard::Uninitialized { .. });
}

#[test]
fn imp_6_update_does_not_clear_a_lost_write() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.enter_clause(Copyin, array);
    machine.discard_firstprivate(array.start, &2u64.to_le_bytes(), SITE);
    machine.update_sync(ToHost, array);
    machine.read_all(array);
    assert_hazards!(machine, Hazard::LostWrite { .. });
}

#[test]
fn result_deleted_on_device_is_stale_and_not_uninitialized() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_undefined(1);
    machine.enter_clause(Create, array);
    machine.write_on_device(array, 2);
    machine.exit_clauses(&[with_site(7, create_clause(Delete, array))]);
    machine.read_all(array);
    assert_hazards!(machine, Hazard::Stale { loss_site: Some(Site(7)), .. });
}

#[test]
fn firstprivate_on_host_propagates_a_lost_write() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.discard_firstprivate(array.start, &2u64.to_le_bytes(), SITE);
    let (_, taint) = machine.load_firstprivate(array, SITE).unwrap();
    assert_hazards!(machine);
    machine.report_tainted_use(taint, SITE);
    assert_hazards!(machine, Hazard::LostWrite { .. });
}

#[test]
fn copy_through_a_register_keeps_each_byte_defined_or_undefined() {
    for defined_mask in [0x00u8, 0x0f, 0xf0, 0x5a, 0xff] {
        let mut machine = MachineFixture::new();
        let source = machine.allocate_undefined(1).start;
        let destination = machine.allocate_array(&[0]).start;
        let is_defined = |index: i64| defined_mask >> index & 1 == 1;
        (0..8)
            .filter(|&index| is_defined(index))
            .for_each(|index| machine.store::<1>(source.offset(index), 7, SITE).unwrap());
        let (value, taint) = machine.load_tainted::<8>(source, SITE).unwrap();
        machine.store_tainted::<8>(destination, value, Taint::from_word(taint.to_word()), SITE).unwrap();
        for index in 0..8 {
            machine.load::<1>(destination.offset(index), SITE).unwrap();
            assert_eq!(machine.take_hazards().is_empty(), is_defined(index), "byte {index} of {defined_mask:#x}");
        }
    }
}

#[test]
fn copy_keeps_the_origin_of_undefined_bytes_for_any_element_sizes() {
    for (source_size, destination_size) in [(4, 4), (4, 1), (1, 8), (8, 2)] {
        let mut machine = MachineFixture::new();
        let [source, destination] =
            [(source_size, Site(1)), (destination_size, Site(2))].map(|(element_size, site)| {
                machine.allocate(Layout { len: 16, element_size, is_scalar: false }, Storage::Heap, site).unwrap()
            });
        machine.write_bytes(destination, &[0; 16], SITE).unwrap();
        machine.write_bytes(source, &[5; 12], SITE).unwrap();
        machine.copy_bytes(destination, source, 16, SITE).unwrap();
        assert_eq!(machine.read_bytes(destination, 12, SITE).unwrap(), [5; 12]);
        assert_hazards!(machine);
        machine.load::<1>(destination.offset(12), SITE).unwrap();
        assert_hazards!(machine, Hazard::Uninitialized { origin: Some(Site(1)), .. });
    }
}
