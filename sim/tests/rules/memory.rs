use crate::fixture::*;

#[test]
fn access_outside_its_allocation_fails() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    let _adjacent = machine.allocate_array(&[3]);
    for offset in [-8, -1, 9, 16] {
        assert_error!(
            machine.load::<8>(array.start.offset(offset), SITE),
            ErrorKind::OutOfBounds { access: Some(AccessKind::Read), .. }
        );
        assert_error!(
            machine.store::<8>(array.start.offset(offset), 0, SITE),
            ErrorKind::OutOfBounds { access: Some(AccessKind::Write), .. }
        );
    }
    assert_error!(machine.read_bytes(array.start, u64::MAX, SITE), ErrorKind::OutOfBounds { .. });
    assert_error!(machine.load::<8>(Address::NULL, SITE), ErrorKind::InvalidAddress { .. });
    assert_error!(machine.load::<8>(Address(u64::MAX), SITE), ErrorKind::InvalidAddress { .. });
}

#[test]
fn kernel_access_outside_mapped_section_fails() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    machine.enter_clause(Copyin, select_element(array, 1));
    let before = machine
        .run_kernel(SYNC, select_element(array, 1), |machine, copy| machine.load::<8>(copy.start.offset(-8), SITE));
    assert_error!(before, ErrorKind::OutOfBounds { allocation: AllocationInfo { storage: Storage::Mapped, .. }, .. });
}

#[test]
fn pointer_stays_dangling_after_slot_reuse() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.deallocate(array.start, Site(7)).unwrap();
    let freed = machine.load::<8>(array.start, SITE);
    assert_error!(freed, ErrorKind::Dangling { allocation: Some(AllocationInfo { free_site: Some(Site(7)), .. }), .. });
    assert_error!(machine.deallocate(array.start, SITE), ErrorKind::Dangling { .. });
    for _ in 0..5000 {
        let other = machine.allocate_array(&[2]);
        assert_error!(machine.load::<8>(array.start, SITE), ErrorKind::Dangling { .. });
        machine.deallocate(other.start, SITE).unwrap();
    }
}

#[test]
fn deallocate_requires_base_address_of_freeable_allocation() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    let global = machine.allocate(Layout::scalar(8), Storage::Static, SITE).unwrap();
    machine.enter_clause(Copyin, array);
    for address in [select_element(array, 1).start, global, machine.find_device_copy(array).start] {
        assert_error!(machine.deallocate(address, SITE), ErrorKind::InvalidFree { .. });
    }
}

#[test]
fn host_capacity_includes_device_allocations() {
    let mut machine = MachineFixture::with_config(MachineConfig { host_memory: 100, ..MachineConfig::default() });
    let array = machine.allocate_undefined(10);
    assert_error!(
        machine.allocate(Layout::bytes(21), Storage::Heap, SITE),
        ErrorKind::OutOfMemory { space: MemorySpace::Host, .. }
    );
    assert_error!(
        machine.enter_data(&[create_clause(Create, array)], SYNC),
        ErrorKind::OutOfMemory { space: MemorySpace::Host, .. }
    );
    machine.deallocate(array.start, SITE).unwrap();
    machine.allocate(Layout::bytes(100), Storage::Heap, SITE).unwrap();
}

#[test]
fn undefined_bytes_propagate_through_copies_and_are_reported_on_use() {
    let mut machine = MachineFixture::new();
    let origin = machine.allocate(Layout::bytes(16), Storage::Heap, Site(7)).unwrap();
    machine.store::<8>(origin, 1, SITE).unwrap();
    machine.store::<2>(origin.offset(8), 1, SITE).unwrap();
    let copy = machine.allocate_array(&[0, 0]);
    machine.copy_bytes(copy.start, origin, 16, SITE).unwrap();
    machine.read_bytes(copy.start, 10, SITE).unwrap();
    let (value, taint) = machine.load_tainted::<8>(select_element(copy, 1).start, SITE).unwrap();
    machine.store_tainted::<8>(copy.start, value, taint, SITE).unwrap();
    assert_hazards!(machine);
    machine.report_tainted_use(taint, SITE);
    machine.read_all(select_element(copy, 0));
    assert_hazards!(
        machine,
        Hazard::Uninitialized { origin: Some(Site(7)), .. },
        Hazard::Uninitialized { origin: Some(Site(7)), .. }
    );
}

#[test]
fn constants_are_readable_in_every_memory_space() {
    let mut machine = MachineFixture::new();
    let constant = machine.allocate(Layout::scalar(1), Storage::Constant, SITE).unwrap();
    machine.initialize_static(constant, 1, |bytes| bytes[0] = 4);
    machine.begin_kernel(SYNC, SITE);
    assert_eq!(machine.load::<1>(constant, SITE), Ok(4));
    assert_hazards!(machine);
}

#[test]
fn fast_path_applies_only_to_reads_that_need_no_check() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[7]);
    let undefined = machine.allocate_undefined(1);
    assert_eq!(machine.try_read_fast_path(array.start, 8), Some(&7u64.to_le_bytes()[..]));
    assert_eq!(
        (machine.try_read_fast_path(array.start, 9), machine.try_read_fast_path(undefined.start, 8)),
        (None, None)
    );
    machine.enter_data(&[create_clause(Copyin, array)], Async::Queue(1)).unwrap();
    assert_eq!(machine.try_read_fast_path(array.start, 8), None);
}

#[test]
fn large_stack_variable_is_undefined_in_each_lifetime() {
    let mut machine = MachineFixture::new();
    let mut variable = machine.allocate_bytes(1 << 16, Storage::Stack);
    for is_reallocated in [false, true, false] {
        for offset in [0, 4096] {
            machine.store::<8>(variable.start.offset(offset), 7, SITE).unwrap();
        }
        if is_reallocated {
            variable.start =
                machine.reallocate(variable.start, Layout::bytes(variable.len), Storage::Stack, SITE).unwrap();
        } else {
            machine.deallocate(variable.start, SITE).unwrap();
            variable = machine.allocate_bytes(variable.len, Storage::Stack);
        }
        assert_eq!(machine.iter_valid_ranges(variable).count(), 0);
        assert!(
            machine
                .peek_bytes(variable.start, variable.len)
                .unwrap()
                .iter()
                .all(|&byte| byte == accsim_sim::POISON_BYTE)
        );
    }
}

#[test]
fn array_that_was_read_many_times_is_checked_again_after_it_becomes_stale() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_undefined(4);
    for index in (0..4).cycle().take(200) {
        machine.write_all(select_element(array, index), 1);
        machine.read_all(select_element(array, index));
    }
    machine.enter_clause(Copyin, array);
    machine.write_on_device(select_element(array, 2), 5);
    machine.read_all(select_element(array, 1));
    assert_hazards!(machine);
    machine.read_all(select_element(array, 2));
    assert_eq!(machine.take_hazards().len(), 1);
}

#[test]
fn zero_filled_static_memory_is_still_undefined() {
    let mut machine = MachineFixture::new();
    let global = Span::new(machine.allocate(Layout::bytes(16), Storage::Static, SITE).unwrap(), 16);
    machine.zero_fill_static(global.start);
    assert_eq!(machine.peek_values(global), [0, 0]);
    machine.read_all(global);
    assert_hazards!(machine, Hazard::Uninitialized { .. });
}

#[test]
fn address_debug_format_has_side_slot_and_offset() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    machine.enter_clause(Create, array);
    assert_eq!([-8, 0, 5].map(|offset| array.start.offset(offset).allocation_offset()), [-8, 0, 5]);
    let formatted = [Address::NULL, array.start.offset(8), machine.find_device_copy(array).start.offset(-4)]
        .map(|address| format!("{address:?}"));
    assert_eq!(formatted, ["0x0", "host1+8", "device2-4"]);
}

#[test]
fn fill_and_peek_respect_their_bounds() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1; 1200]);
    machine.write_all(slice_elements(array, 1..1100), 2);
    assert_eq!(machine.peek_values(array), [&[1][..], &[2; 1099], &[1; 100]].concat());
    assert_eq!(machine.peek_bytes(array.start, array.len + 1), None);
    machine.deallocate(array.start, SITE).unwrap();
    assert_eq!(machine.peek_bytes(array.start, 0), None);
}

#[test]
fn reallocate_reuses_address_unless_accesses_are_queued() {
    let mut machine = MachineFixture::new();
    let layout = Layout::scalar(8);
    let array = machine.allocate_array(&[1]);
    let other_array = machine.allocate_array(&[2]);
    machine.enter_clause(Copyin, other_array);
    let copy = machine.find_device_copy(other_array);
    for _ in 0..2 {
        machine
            .memcpy((MemorySpace::Device(0), copy.start), (MemorySpace::Host, array.start), 8, QUEUE_1, SITE)
            .unwrap();
        machine.wait_for_queues(&WaitArgument::for_all_queues(), SYNC, SITE);
        assert_eq!(machine.reallocate(array.start, layout, Storage::Heap, SITE).unwrap(), array.start);
    }
    machine.read_all(array);
    assert_hazards!(machine, Hazard::Uninitialized { .. });
    machine.memcpy((MemorySpace::Device(0), copy.start), (MemorySpace::Host, array.start), 8, QUEUE_1, SITE).unwrap();
    assert_ne!(machine.reallocate(array.start, layout, Storage::Heap, SITE).unwrap(), array.start);
    assert_hazards!(machine, Hazard::AsyncRace { access: AccessKind::Free, .. });
}

#[test]
fn slot_is_reused_after_quarantine_and_never_while_mapped() {
    let mut machine = MachineFixture::new();
    let mapped = machine.allocate_array(&[1]);
    let unmapped = machine.allocate_array(&[1]);
    let live = machine.allocate_array(&[5]);
    machine.enter_clause(Copyin, mapped);
    machine.deallocate(mapped.start, SITE).unwrap();
    machine.deallocate(unmapped.start, SITE).unwrap();
    let allocate_and_free = |machine: &mut MachineFixture, count| {
        for _ in 0..count {
            let temporary = machine.allocate_undefined(1);
            machine.deallocate(temporary.start, SITE).unwrap();
        }
    };
    allocate_and_free(&mut machine, 1024);
    assert!(machine.allocation_info(unmapped.start).is_some());
    allocate_and_free(&mut machine, 1);
    assert!(machine.allocation_info(unmapped.start).is_none() && machine.allocation_info(mapped.start).is_some());
    machine.enter_clause(Copyin, live);
    machine.shut_down_device(0, SITE);
    allocate_and_free(&mut machine, 1100);
    assert!(machine.allocation_info(mapped.start).is_none());
    assert_eq!(machine.peek_values(live), [5]);
}

#[test]
fn device_capacity_and_allocation_size_limits_are_exact() {
    let mut machine = MachineFixture::with_config(MachineConfig {
        device_memory: 64,
        host_memory: u64::MAX,
        ..MachineConfig::default()
    });
    machine.allocate_bytes(64, Storage::Malloc);
    assert_error!(
        machine.allocate(Layout::bytes(1), Storage::Malloc, SITE),
        ErrorKind::OutOfMemory { available_bytes: 0, .. }
    );
    assert_error!(machine.allocate(Layout::bytes((1 << 34) + 1), Storage::Heap, SITE), ErrorKind::OutOfMemory { .. });
}

#[test]
fn static_memory_allocated_in_a_kernel_is_on_the_host() {
    let mut machine = MachineFixture::new();
    machine.begin_kernel(SYNC, SITE);
    machine.begin_kernel(SYNC, SITE);
    let global = machine.allocate_bytes(8, Storage::Static);
    assert_eq!(machine.allocation_info(global.start).unwrap().space, MemorySpace::Host);
    machine.end_kernel();
    assert!(machine.is_in_kernel());
    machine.end_kernel();
    assert!(!machine.is_in_kernel());
}

#[test]
fn malformed_address_is_invalid_and_not_dangling() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    assert_error!(machine.load::<8>(Address(array.start.0 | 1 << 63), SITE), ErrorKind::InvalidAddress { .. });
}

#[test]
fn stack_frames_and_device_copies_do_not_evict_freed_heap_metadata() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let freed = machine.allocate(Layout::bytes(8), Storage::Heap, Site(6)).unwrap();
    machine.deallocate(freed, Site(7)).unwrap();
    for _ in 0..3000 {
        for storage in [Storage::Stack, Storage::Temporary] {
            let local = machine.allocate_bytes(8, storage);
            machine.deallocate(local.start, SITE).unwrap();
        }
        machine.enter_clause(Create, array);
        machine.exit_clause(Delete, array);
    }
    assert_error!(
        machine.load::<8>(freed, SITE),
        ErrorKind::Dangling { allocation: Some(AllocationInfo { origin: Site(6), free_site: Some(Site(7)), .. }), .. }
    );
}
