use crate::fixture::*;

/// An array that `acc_map_data` has mapped to the second half of a device allocation.
fn create_user_mapping() -> (MachineFixture, Span, Address) {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2]);
    let memory = machine.allocate(Layout::bytes(32), Storage::Malloc, SITE).unwrap().offset(16);
    machine.map_data(array, memory, SITE).unwrap();
    (machine, array, memory)
}

#[test]
fn map_1_map_data_creates_an_entry_without_transfer() {
    let (mut machine, array, memory) = create_user_mapping();
    assert_eq!((machine.query_counters(array), machine.find_device_copy(array).start), (Some((0, 1)), memory));
    machine.read_on_device(array);
    assert_hazards!(machine, Hazard::Uninitialized { .. });
    let other_array = machine.allocate_array(&[3, 4]);
    assert_error!(machine.map_data(select_element(array, 1), memory.offset(-16), SITE), ErrorKind::Present { .. });
    assert_error!(machine.map_data(other_array, memory.offset(-8), SITE), ErrorKind::InvalidArgument);
    assert_error!(machine.map_data(other_array, Address::NULL, SITE), ErrorKind::InvalidNullPointer);
    assert_error!(machine.map_data(other_array, array.start, SITE), ErrorKind::WrongMemorySpace { .. });
    machine.map_data(other_array, memory.offset(-16), SITE).unwrap();
}

#[test]
fn map_2_exit_data_keeps_the_last_dynamic_reference() {
    let (mut machine, array, _) = create_user_mapping();
    machine.write_on_device(array, 9);
    for finalize in [false, true] {
        machine.enter_clause(Copyin, array);
        (0..2).for_each(|_| machine.exit_data(&[create_clause(Copyout, array)], finalize, SYNC).unwrap());
        assert_eq!((machine.query_counters(array), machine.peek_values(array)), (Some((0, 1)), vec![1, 2]));
    }
}

#[test]
fn map_3_unmap_data_neither_copies_nor_frees() {
    let (mut machine, array, memory) = create_user_mapping();
    machine.enter_clause(Copyin, array);
    machine.write_on_device(array, 9);
    let region = machine.enter_region(&[create_clause(Present, array)]);
    assert_error!(machine.unmap_data(array.start, SITE), ErrorKind::Present { .. });
    machine.exit_region(region);
    machine.unmap_data(array.start, SITE).unwrap();
    assert_eq!(
        (machine.query_counters(array), machine.peek_values(array), machine.peek_values(Span::new(memory, 16))),
        (None, vec![1, 2], vec![9, 9])
    );
    assert_error!(machine.unmap_data(array.start, SITE), ErrorKind::NotPresent { .. });
    machine.enter_clause(Copyin, array);
    assert_error!(machine.unmap_data(array.start, SITE), ErrorKind::InvalidArgument);
}

#[test]
fn map_4_deviceptr_and_hostptr_are_inverses() {
    let (mut machine, array, memory) = create_user_mapping();
    let other_array = machine.allocate_array(&[3, 4]);
    assert_eq!(
        (machine.deviceptr(other_array.start), machine.hostptr(memory.offset(-8)), machine.hostptr(array.start)),
        (None, None, None)
    );
    assert_eq!(machine.iter_mappings(0).count(), 1);
    machine.enter_clause(Copyin, select_element(other_array, 1));
    for host in [select_element(array, 1).start, select_element(other_array, 1).start] {
        assert_eq!(
            machine.deviceptr(host).filter(|address| address.is_device()).and_then(|address| machine.hostptr(address)),
            Some(host)
        );
    }
}

#[test]
fn user_mapped_data_can_become_stale() {
    let (mut machine, array, memory) = create_user_mapping();
    machine.write_on_device(array, 9);
    machine.read_all(array);
    assert_hazards!(machine, Hazard::Stale { .. });
    machine.memcpy((MemorySpace::Host, array.start), (MemorySpace::Device(0), memory), 16, SYNC, SITE).unwrap();
    machine.read_all(array);
    assert_hazards!(machine);
}

#[test]
fn memcpy_checks_the_memory_space_of_each_address() {
    let (mut machine, array, memory) = create_user_mapping();
    let device = MemorySpace::Device(0);
    assert_error!(
        machine.memcpy((device, array.start), (MemorySpace::Host, array.start), 8, SYNC, SITE),
        ErrorKind::WrongMemorySpace { .. }
    );
    assert_error!(
        machine.memcpy((device, memory), (MemorySpace::Host, Address::NULL), 8, SYNC, SITE),
        ErrorKind::InvalidNullPointer
    );
    assert_error!(
        machine.memcpy((device, memory.offset(8)), (MemorySpace::Host, array.start), 16, SYNC, SITE),
        ErrorKind::OutOfBounds { .. }
    );
    machine.memcpy((device, memory.offset(-16)), (MemorySpace::Host, array.start), 16, SYNC, SITE).unwrap();
    assert_eq!(machine.peek_values(Span::new(memory.offset(-16), 16)), [1, 2]);
}

#[test]
fn memcpy_between_copies_of_one_entry_is_an_update() {
    let mut machine = MachineFixture::with_config(MachineConfig { trace: true, ..MachineConfig::default() });
    let array = machine.allocate_array(&[1, 2]);
    machine.enter_clause(Create, array);
    let copy = machine.find_device_copy(array);
    let mut is_transfer = |to: Span, from: Span| {
        machine
            .memcpy((MemorySpace::Device(0), to.start), (MemorySpace::Host, from.start), from.len, SYNC, SITE)
            .unwrap();
        machine.take_events().iter().any(|event| matches!(event.kind, EventKind::Transfer { .. }))
    };
    assert!(is_transfer(copy, array));
    assert!(!is_transfer(select_element(copy, 1), select_element(array, 0)));
}

#[test]
fn memcpy_d2d_requires_presence_only_for_nonempty_discrete_copy() {
    let d2d = |machine: &mut MachineFixture, to: Address, from: Address, len| {
        machine.memcpy_d2d((MemorySpace::Device(1), to), (MemorySpace::Device(0), from), len, SYNC, SITE)
    };
    let mut machine = MachineFixture::with_two_devices();
    let array = machine.allocate_array(&[1]);
    d2d(&mut machine, array.start, array.start, 0).unwrap();
    assert_error!(d2d(&mut machine, Address::NULL, Address::NULL, 8), ErrorKind::InvalidNullPointer);
    assert_error!(d2d(&mut machine, array.start, array.start, 8), ErrorKind::NotPresent { .. });

    let mut machine =
        MachineFixture::with_config(MachineConfig { device_count: 2, shared_memory: true, ..MachineConfig::default() });
    let array = machine.allocate_array(&[1]);
    let other_array = machine.allocate_array(&[2]);
    d2d(&mut machine, array.start, other_array.start, 8).unwrap();
    assert_eq!(machine.peek_values(array), [2]);
}

#[test]
fn hostptr_translates_only_mapped_bytes_of_current_device() {
    let mut machine = MachineFixture::with_two_devices();
    let array = machine.allocate_array(&[1]);
    machine.enter_clause(Copyin, array);
    let copy = machine.find_device_copy(array);
    assert_eq!((machine.hostptr(copy.start), machine.hostptr(copy.end())), (Some(array.start), None));
    machine.set_device_num(1, SITE).unwrap();
    assert_eq!(machine.hostptr(copy.start), None);
}

#[test]
fn acc_malloc_returns_host_memory_under_shared_memory() {
    let mut machine = MachineFixture::with_config(MachineConfig { shared_memory: true, ..MachineConfig::default() });
    let memory = machine.allocate_bytes(8, Storage::Malloc);
    assert_eq!(machine.allocation_info(memory.start).unwrap().space, MemorySpace::Host);
}

#[test]
fn adjacent_ranges_do_not_overlap() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let other_array = machine.allocate_array(&[2]);
    let memory = machine.allocate_bytes(16, Storage::Malloc);
    machine.map_data(array, memory.start, SITE).unwrap();
    machine.map_data(other_array, memory.start.offset(8), SITE).unwrap();

    let parent = machine.allocate_array(&[array.start.0, 3]);
    machine.enter_clause(Copyin, parent);
    machine.enter_clauses(&[create_pointer_clause(select_element(parent, 0), Attach, array)]);
    machine.write_all(select_element(parent, 1), 4);
    machine.update_sync(ToDevice, select_element(parent, 1));
    assert_eq!(machine.peek_device_values(parent), [memory.start.0, 4]);
}

#[test]
fn map_data_allocates_nothing() {
    let (mut machine, _, device_address) = create_user_mapping();
    let next = machine.allocate_bytes(8, Storage::Malloc).start;
    assert_eq!(next.allocation_id(), device_address.allocation_id() + 1);
}
