use crate::fixture::*;

#[test]
fn trace_contains_every_action_and_first_read() {
    let mut machine = MachineFixture::with_config(MachineConfig { trace: true, ..MachineConfig::default() });
    let array = machine.allocate_array(&[1, 2]);
    let region = machine.enter_region(&[create_clause(Copy, array)]);
    (0..2).for_each(|_| machine.read_on_device(select_element(array, 0)));
    machine.write_on_device(select_element(array, 1), 9);
    machine.exit_region(region);
    let kinds: Vec<_> = machine.take_events().into_iter().map(|event| event.kind).collect();
    let device = 0;
    let data = array;
    let none = ReferenceCounters::default();
    let one = ReferenceCounters { structured: 1, dynamic: 0 };
    let kernel = EventKind::KernelLaunch { device, queue: None };
    let expected = [
        EventKind::Allocate { device, allocated_bytes: array.len },
        EventKind::Map { device, data },
        EventKind::ReferenceCountChange { device, data, entry: array, before: none, after: one },
        EventKind::Transfer { device, direction: ToDevice, data, unchanged_bytes: 0, queue: None },
        kernel.clone(),
        EventKind::FirstRead { bytes: 8 },
        kernel.clone(),
        kernel,
        EventKind::ReferenceCountChange { device, data, entry: array, before: one, after: none },
        EventKind::Transfer { device, direction: ToHost, data, unchanged_bytes: 8, queue: None },
        EventKind::Unmap { device, data },
    ];
    assert_eq!(kinds, expected);
}

#[test]
fn trace_contains_clauses_without_effect() {
    let mut machine = MachineFixture::with_config(MachineConfig { trace: true, ..MachineConfig::default() });
    let array = machine.allocate_array(&[1]);
    machine.exit_clauses(&[create_clause(Delete, array), create_clause(Delete, Span::default())]);
    let region = machine.enter_region(&[create_clause(NoCreate, array)]);
    machine.exit_region(region);
    let kinds: Vec<_> = machine.take_events().into_iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [(); 2].map(|()| EventKind::NoAction { device: 0, data: array }));
}
