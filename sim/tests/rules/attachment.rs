use crate::fixture::*;

/// A `parent` record with an integer and a `pointer` member, which points to `target`.
struct PointerFixture {
    machine: MachineFixture,
    parent: Span,
    pointer: Span,
    target: Span,
}

fn create_pointer_fixture() -> PointerFixture {
    let mut machine = MachineFixture::with_config(MachineConfig { device_count: 2, ..MachineConfig::default() });
    let target = machine.allocate_array(&[1, 2, 3]);
    let parent = machine.allocate_array(&[5, target.start.0]);
    PointerFixture { machine, parent, pointer: select_element(parent, 1), target }
}

fn create_attached_fixture() -> PointerFixture {
    let mut fixture = create_pointer_fixture();
    fixture.machine.enter_clause(Copyin, fixture.parent);
    fixture.machine.enter_clauses(&[create_pointer_clause(fixture.pointer, Copyin, fixture.target)]);
    fixture
}

/// The value of the device copy of `pointer`, and its attachment counter.
fn query_device_pointer(machine: &MachineFixture, pointer: Span) -> (Address, u32) {
    (Address(machine.peek_device_values(pointer)[0]), machine.attachment_counter(pointer.start))
}

/// The skipped attach in the error of a kernel that dereferences the host address of `target`.
fn find_skipped_attach(machine: &mut MachineFixture, parent: Span, target: Span) -> Option<(Site, AttachSkipReason)> {
    let error = machine.run_kernel(SYNC, parent, |machine, _| machine.load::<8>(target.start, SITE)).unwrap_err();
    match *error.kind() {
        ErrorKind::WrongMemorySpace { skipped_attach, .. } => skipped_attach,
        ref kind => panic!("expected WrongMemorySpace, got {kind:?}"),
    }
}

#[test]
fn att_1_counter_is_per_pointer_address_and_device() {
    let PointerFixture { mut machine, parent, pointer, target } = create_attached_fixture();
    let other = machine.allocate_array(&[target.start.0]);
    machine.enter_clause(Copyin, other);
    assert_eq!([pointer, other].map(|pointer| machine.attachment_counter(pointer.start)), [1, 0]);
    assert_eq!(machine.with_device(1, |machine| machine.attachment_counter(pointer.start)), 0);
    machine.exit_clause(Delete, parent);
    machine.enter_clause(Copyin, parent);
    assert_eq!(query_device_pointer(&machine, pointer), (target.start, 0));
}

#[test]
fn att_2_pointer_clause_counts_and_transfers_the_target() {
    let PointerFixture { machine, parent, pointer, target } = create_attached_fixture();
    assert_eq!((machine.query_counters(parent), machine.query_counters(target)), (Some((0, 1)), Some((0, 1))));
    assert_eq!(
        (machine.peek_device_values(target), query_device_pointer(&machine, pointer)),
        (vec![1, 2, 3], (machine.find_device_copy(target).start, 1))
    );
}

#[test]
fn att_3_attach_requires_present_pointer_and_target_and_is_not_retried() {
    let PointerFixture { mut machine, parent, pointer, target } = create_pointer_fixture();
    machine.enter_clauses(&[with_site(7, create_pointer_clause(pointer, Copyin, target))]);
    machine.enter_clause(Copyin, parent);
    assert_eq!(query_device_pointer(&machine, pointer), (target.start, 0));
    assert_eq!(find_skipped_attach(&mut machine, parent, target), Some((Site(7), AttachSkipReason::PointerAbsent)));
    machine.exit_clause(Delete, target);
    machine.enter_clauses(&[with_site(8, create_pointer_clause(pointer, Attach, target))]);
    assert_eq!(query_device_pointer(&machine, pointer), (target.start, 0));
    assert_eq!(find_skipped_attach(&mut machine, parent, target), Some((Site(8), AttachSkipReason::TargetAbsent)));
}

#[test]
fn att_4_same_target_increments_and_new_target_resets_the_counter() {
    let PointerFixture { mut machine, pointer, target, .. } = create_attached_fixture();
    machine.enter_clauses(&[create_pointer_clause(pointer, Attach, target)]);
    assert_eq!(query_device_pointer(&machine, pointer).1, 2);
    let other = machine.allocate_array(&[4]);
    machine.write_all(pointer, other.start.0);
    machine.enter_clauses(&[create_pointer_clause(pointer, Copyin, other)]);
    assert_eq!(query_device_pointer(&machine, pointer), (machine.find_device_copy(other).start, 1));
    machine.exit_clause(Delete, other);
    machine.enter_clauses(&[create_pointer_clause(pointer, Copyin, other)]);
    assert_eq!(query_device_pointer(&machine, pointer), (machine.find_device_copy(other).start, 1));
}

#[test]
fn att_5_attaching_null_sets_device_pointer_to_null() {
    for action in [Attach, Copyin] {
        let PointerFixture { mut machine, pointer, .. } = create_attached_fixture();
        machine.write_all(pointer, 0);
        machine.enter_clauses(&[create_pointer_clause(pointer, action, Span::default())]);
        assert_eq!(query_device_pointer(&machine, pointer).0, Address::NULL);
    }
}

#[test]
fn att_6_attach_copies_the_descriptor_and_translates_its_base() {
    let PointerFixture { mut machine, target, .. } = create_pointer_fixture();
    let descriptor = machine.allocate_array(&[target.start.0, 8, 3]);
    machine.enter_clause(Create, descriptor);
    machine.enter_clauses(&[create_pointer_clause(descriptor, Copyin, select_element(target, 2))]);
    assert_eq!(
        machine.peek_device_values(descriptor),
        [machine.find_device_copy(select_element(target, 2)).start.0 - 16, 8, 3]
    );
    machine.read_on_device(descriptor);
    assert_hazards!(machine);
}

#[test]
fn att_7_last_detach_restores_the_current_host_value() {
    let PointerFixture { mut machine, pointer, target, .. } = create_attached_fixture();
    machine.enter_clauses(&[create_pointer_clause(pointer, Attach, target)]);
    let other = machine.allocate_array(&[4]);
    machine.write_all(pointer, other.start.0);
    machine.exit_clauses(&[create_pointer_clause(pointer, Detach, other)]);
    assert_eq!(query_device_pointer(&machine, pointer), (machine.find_device_copy(target).start, 1));
    machine.exit_clauses(&[create_pointer_clause(pointer, Detach, other)]);
    assert_eq!(query_device_pointer(&machine, pointer), (other.start, 0));
    machine.write_all(pointer, 0);
    machine.exit_clauses(&[create_pointer_clause(pointer, Detach, Span::default())]);
    assert_eq!(query_device_pointer(&machine, pointer), (other.start, 0));
}

#[test]
fn att_8_changed_bounds_reset_the_counter_and_detach_restores_them() {
    let PointerFixture { mut machine, target, .. } = create_pointer_fixture();
    let descriptor = machine.allocate_array(&[target.start.0, 3]);
    machine.enter_clause(Copyin, descriptor);
    (0..2).for_each(|_| machine.enter_clauses(&[create_pointer_clause(descriptor, Copyin, target)]));
    machine.write_all(select_element(descriptor, 1), 2);
    machine.enter_clauses(&[create_pointer_clause(descriptor, Attach, slice_elements(target, 0..2))]);
    assert_eq!((machine.attachment_counter(descriptor.start), machine.peek_device_values(descriptor)[1]), (1, 2));
    machine.write_all(select_element(descriptor, 1), 1);
    machine.exit_clauses(&[create_pointer_clause(descriptor, Detach, select_element(target, 0))]);
    assert_eq!(machine.peek_device_values(descriptor), [target.start.0, 1]);
}

#[test]
fn att_9_attach_follows_copyin_and_detach_precedes_copyout() {
    for member_first in [true, false] {
        let PointerFixture { mut machine, parent, pointer, target } = create_pointer_fixture();
        let mut clauses = [create_clause(Copy, parent), create_pointer_clause(pointer, Copy, target)];
        clauses.rotate_left(member_first.into());
        let region = machine.enter_region(&clauses);
        assert_eq!(query_device_pointer(&machine, pointer), (machine.find_device_copy(target).start, 1));
        machine.exit_region(region);
        assert_eq!(machine.peek_values(parent), [5, target.start.0]);
        machine.read_all(parent);
        assert_hazards!(machine);
    }
}

#[test]
fn att_10_unmapping_the_parent_detaches_members_and_keeps_targets() {
    let PointerFixture { mut machine, parent, pointer, target } = create_attached_fixture();
    machine.enter_clauses(&[create_pointer_clause(pointer, Attach, target)]);
    machine.write_on_device(select_element(parent, 0), 6);
    machine.exit_clause(Copyout, parent);
    assert_eq!((machine.peek_values(parent), machine.query_counters(target)), (vec![6, target.start.0], Some((0, 1))));
}

#[test]
fn att_11_update_of_attached_pointer_is_an_error() {
    let PointerFixture { mut machine, parent, .. } = create_attached_fixture();
    for expected_direction in [ToHost, ToDevice] {
        assert_error!(machine.try_update(expected_direction, parent, SYNC), ErrorKind::UpdateOfAttachedPointer { direction, .. } if *direction == expected_direction);
        machine.update_sync(expected_direction, select_element(parent, 0));
    }
}

#[test]
fn amb_9_always_modifier_preserves_attached_pointers() {
    let PointerFixture { mut machine, parent, target, .. } = create_attached_fixture();
    machine.write_all(select_element(parent, 0), 6);
    let region = machine.enter_region(&[with_modifiers(
        ClauseModifiers { always_in: true, always_out: true, ..Default::default() },
        create_clause(Copy, parent),
    )]);
    assert_eq!(machine.peek_device_values(parent), [6, machine.find_device_copy(target).start.0]);
    machine.exit_region(region);
    assert_eq!(machine.peek_values(parent), [6, target.start.0]);
}

/// The result is unspecified. The machine applies ATT-4, as for any other change of the device pointer.
#[test]
fn att_12_attach_overwrites_a_pointer_assigned_on_the_device() {
    let PointerFixture { mut machine, pointer, target, .. } = create_attached_fixture();
    machine.write_on_device(pointer, 0);
    machine.enter_clauses(&[create_pointer_clause(pointer, Attach, target)]);
    assert_eq!(query_device_pointer(&machine, pointer), (machine.find_device_copy(target).start, 1));
}

#[test]
fn att_13_data_routines_neither_attach_nor_detach() {
    let PointerFixture { mut machine, parent, pointer, target } = create_pointer_fixture();
    machine.enter_clause(Copyin, parent);
    machine.enter_clause(Copyin, target);
    assert_eq!(query_device_pointer(&machine, pointer), (target.start, 0));
    machine.enter_clauses(&[create_pointer_clause(pointer, Attach, target)]);
    let copy = machine.find_device_copy(target).start;
    machine.exit_clause(Delete, target);
    assert_eq!(query_device_pointer(&machine, pointer), (copy, 1));
    assert_error!(
        machine.run_kernel(SYNC, parent, |machine, _| machine.load::<8>(copy, SITE)),
        ErrorKind::Dangling { .. }
    );
}

#[test]
fn att_14_descriptor_gets_no_separate_entry() {
    let PointerFixture { mut machine, parent, pointer, target } = create_pointer_fixture();
    machine.enter_clauses(&[create_pointer_clause(pointer, Copyin, target)]);
    assert_eq!((machine.query_presence(parent), machine.iter_mappings(0).count()), (Presence::Absent, 1));
}

#[test]
fn amb_8_finalize_detaches_immediately() {
    let PointerFixture { mut machine, pointer, target, .. } = create_attached_fixture();
    machine.enter_clauses(&[create_pointer_clause(pointer, Copyin, target)]);
    machine.exit_data(&[create_pointer_clause(pointer, Delete, target)], true, SYNC).unwrap();
    assert_eq!(query_device_pointer(&machine, pointer), (target.start, 0));
}

#[test]
fn attached_pointer_is_stale_only_after_host_changes_its_target() {
    let PointerFixture { mut machine, pointer, target, .. } = create_attached_fixture();
    machine.write_all(pointer, target.start.0);
    machine.read_on_device(pointer);
    machine.read_all(pointer);
    assert_hazards!(machine);
    let other = machine.allocate_array(&[4]);
    machine.write_all(pointer, other.start.0);
    machine.read_on_device(pointer);
    assert_hazards!(machine, Hazard::Stale { reader: MemorySpace::Device(0), .. });
}

/// The host retargets a pointer that is attached on device 1. Device 0 maps its parent, and then device 1 reads it.
fn read_pointer_after_mapping_on_other_device(
    new: impl Fn(Span) -> Span,
    is_attached_on_other_device: bool,
) -> MachineFixture {
    let PointerFixture { mut machine, parent, pointer, target } = create_pointer_fixture();
    machine.set_device_num(1, SITE).unwrap();
    machine.enter_clause(Copyin, parent);
    machine.enter_clauses(&[create_pointer_clause(pointer, Copyin, target)]);
    machine.write_all(pointer, new(target).start.0);
    machine.set_device_num(0, SITE).unwrap();
    machine.enter_clause(Copyin, parent);
    if is_attached_on_other_device {
        machine.enter_clauses(&[create_pointer_clause(pointer, Copyin, new(target))]);
    } else {
        machine.exit_clause(Delete, parent);
    }
    machine.set_device_num(1, SITE).unwrap();
    machine.read_on_device(pointer);
    machine
}

#[test]
fn attached_pointer_staleness_is_independent_of_a_second_device() {
    for is_attached_on_other_device in [false, true] {
        assert_hazards!(read_pointer_after_mapping_on_other_device(|target| target, is_attached_on_other_device));
        let new_range = |target| select_element(target, 1);
        assert_hazards!(
            read_pointer_after_mapping_on_other_device(new_range, is_attached_on_other_device),
            Hazard::Stale { .. }
        );
    }
}

#[test]
fn attached_pointer_is_stale_only_after_other_side_changes_its_target() {
    for (on_device, is_retargeted) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut machine = MachineFixture::new();
        let target = machine.allocate_array(&[1, 2]);
        // An element size of 1, as in a record with a character member, makes the comparison bytewise.
        let pointer = Span::new(machine.allocate(Layout::bytes(8), Storage::Heap, SITE).unwrap(), 8);
        machine.write_all(pointer, target.start.0);
        machine.enter_clauses(&[create_clause(Copyin, pointer), create_pointer_clause(pointer, Copyin, target)]);
        let new = select_element(target, is_retargeted.into());
        if on_device {
            let address = machine.find_device_copy(new).start;
            machine.write_on_device(pointer, address.0);
            machine.read_all(pointer);
        } else {
            machine.write_all(pointer, new.start.0);
            machine.read_on_device(pointer);
        }
        assert_eq!(machine.take_hazards().len(), usize::from(is_retargeted), "written on the device: {on_device}");
    }
}

#[test]
fn amb_9_transfer_skips_attached_pointers() {
    let mut machine = MachineFixture::with_config(MachineConfig { trace: true, ..MachineConfig::default() });
    let target = machine.allocate_array(&[1]);
    let parent = machine.allocate_array(&[target.start.0, 2, target.start.0]);
    machine.enter_clause(Copyin, parent);
    machine.enter_clauses(&[0, 2].map(|index| create_pointer_clause(select_element(parent, index), Copyin, target)));
    machine.take_events();
    machine.enter_clauses(&[with_modifiers(
        ClauseModifiers { always_in: true, ..ClauseModifiers::default() },
        create_clause(Copyin, parent),
    )]);
    let new_range = machine.take_events().into_iter().filter_map(|event| match event.kind {
        EventKind::Transfer { data, .. } => Some(data),
        _ => None,
    });
    assert_eq!(new_range.collect::<Vec<_>>(), [select_element(parent, 1)]);
}

#[test]
fn attach_clause_of_a_region_releases_no_reference() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let pointer = machine.allocate_array(&[array.start.0]);
    let outer = machine.enter_region(&[create_clause(Copyin, pointer), create_clause(Copyin, array)]);
    let inner = machine.enter_region(&[create_pointer_clause(pointer, Attach, array)]);
    machine.exit_region(inner);
    assert_eq!((machine.query_counters(array), machine.attachment_counter(pointer.start)), (Some((1, 0)), 0));
    machine.exit_region(outer);
}
