use std::assert_matches;

use proptest::prelude::*;

use crate::fixture::*;

fn create_present_array() -> (MachineFixture, Span) {
    let mut machine = MachineFixture::with_config(MachineConfig { device_count: 2, ..MachineConfig::default() });
    let array = machine.allocate_array(&[1, 2, 3, 4]);
    machine.enter_clause(Copyin, array);
    (machine, array)
}

/// Whether a write on queue `writer` races with a read on queue `reader`, with `between` called between them.
fn has_async_race(writer: Async, between: impl FnOnce(&mut MachineFixture), reader: Async) -> bool {
    let (mut machine, array) = create_present_array();
    machine.run_kernel(writer, array, |machine, copy| machine.write_all(copy, 9));
    between(&mut machine);
    machine.run_kernel(reader, array, MachineFixture::read_all);
    machine.take_hazards().iter().any(|hazard| matches!(hazard, Hazard::AsyncRace { .. }))
}

#[test]
fn asy_1_and_9_async_without_argument_uses_the_default_queue() {
    assert!(!has_async_race(Async::Noval, |_| {}, Async::Default));
    assert!(has_async_race(Async::Noval, |_| {}, Async::Queue(0)));
    assert!(!has_async_race(
        QUEUE_1,
        |machine| [QUEUE_1, Async::Noval].into_iter().for_each(|queue| machine.set_default_async(queue)),
        Async::Noval
    ));
    assert!(has_async_race(
        QUEUE_1,
        |machine| [QUEUE_1, Async::Default].into_iter().for_each(|queue| machine.set_default_async(queue)),
        Async::Noval
    ));

    let (mut machine, array) = create_present_array();
    machine.set_default_async(SYNC);
    machine.run_kernel(Async::Noval, array, |machine, copy| machine.write_all(copy, 9));
    machine.read_on_device(array);
    assert_hazards!(machine);
}

#[test]
fn asy_2_only_operations_on_one_queue_are_ordered() {
    assert!(!has_async_race(QUEUE_1, |_| {}, QUEUE_1));
    assert!(!has_async_race(SYNC, |_| {}, QUEUE_1));
    assert!(has_async_race(QUEUE_1, |_| {}, QUEUE_2));
    assert!(has_async_race(QUEUE_1, |_| {}, SYNC));
}

#[test]
fn asy_4_freeing_device_memory_is_a_write_on_its_queue() {
    for (queue, expected) in [(QUEUE_1, 0), (QUEUE_2, 1), (SYNC, 1)] {
        let (mut machine, array) = create_present_array();
        machine.run_kernel(QUEUE_1, array, MachineFixture::read_all);
        machine.exit_data(&[create_clause(Delete, array)], false, queue).unwrap();
        let race_count = machine
            .take_hazards()
            .iter()
            .filter(|hazard| matches!(hazard, Hazard::AsyncRace { access: AccessKind::Free, .. }))
            .count();
        assert_eq!(race_count, expected);
    }
}

#[test]
fn asy_5_queued_transfer_may_access_host_data_until_the_wait() {
    let (mut machine, array) = create_present_array();
    machine.write_on_device(select_element(array, 0), 9);
    machine.try_update(ToHost, array, QUEUE_1).unwrap();
    machine.read_all(select_element(array, 1));
    assert_hazards!(machine);
    machine.read_all(select_element(array, 0));
    assert_hazards!(
        machine,
        Hazard::AsyncRace { access: AccessKind::Read, queue: None, earlier: (AccessKind::Write, ..), .. }
    );
    machine.wait_for_queues(&WaitArgument::for_queue(QUEUE_1), SYNC, SITE);
    machine.try_update(ToDevice, array, QUEUE_1).unwrap();
    machine.read_all(array);
    assert_hazards!(machine);
    machine.write_all(select_element(array, 3), 7);
    assert_hazards!(machine, Hazard::AsyncRace { access: AccessKind::Write, earlier: (AccessKind::Read, ..), .. });
}

#[test]
fn asy_5_firstprivate_is_read_synchronously() {
    let (mut machine, array) = create_present_array();
    machine.run_kernel(QUEUE_1, array, |machine, _| machine.load_firstprivate(select_element(array, 0), SITE).unwrap());
    machine.write_all(array, 7);
    assert_hazards!(machine);
}

#[test]
fn asy_7_and_8_wait_orders_only_the_listed_queues() {
    let wait =
        |wait: WaitArgument, waiter| move |machine: &mut MachineFixture| machine.wait_for_queues(&wait, waiter, SITE);
    assert!(!has_async_race(QUEUE_1, wait(WaitArgument::for_queue(QUEUE_1), SYNC), QUEUE_2));
    assert!(!has_async_race(QUEUE_1, wait(WaitArgument::for_all_queues(), SYNC), SYNC));
    assert!(has_async_race(QUEUE_1, wait(WaitArgument::for_queue(QUEUE_2), SYNC), SYNC));
    assert!(!has_async_race(QUEUE_1, wait(WaitArgument::for_queue(QUEUE_1), QUEUE_2), QUEUE_2));
    assert!(has_async_race(QUEUE_1, wait(WaitArgument::for_queue(QUEUE_1), QUEUE_2), SYNC));
    assert!(has_async_race(QUEUE_1, wait(WaitArgument { device: Some(1), queues: None }, SYNC), SYNC));
}

#[test]
fn asy_10_and_amb_14_special_async_values_round_trip() {
    for (value, queue) in [(-1, SYNC), (-3, Async::Default), (-4, Async::Noval), (0, Async::Queue(0))] {
        assert_eq!((Async::from_value(value, SITE), queue.value()), (Ok(queue), value));
    }
    assert_error!(Async::from_value(-2, SITE), ErrorKind::InvalidAsync(-2));
}

#[test]
fn disjoint_or_atomic_accesses_on_different_queues_do_not_race() {
    let (mut machine, array) = create_present_array();
    machine.run_kernel(QUEUE_1, select_element(array, 0), |machine, copy| machine.write_all(copy, 8));
    machine.run_kernel(QUEUE_2, select_element(array, 1), |machine, copy| machine.write_all(copy, 9));
    machine.run_kernel(QUEUE_1, select_element(array, 2), |machine, copy| {
        machine.store::<8>(copy.start, 8, ATOMIC).unwrap()
    });
    machine.run_kernel(QUEUE_2, select_element(array, 2), |machine, copy| {
        machine.store::<8>(copy.start, 9, ATOMIC).unwrap()
    });
    assert_hazards!(machine);
    machine.read_on_device(select_element(array, 2));
    assert_hazards!(machine, Hazard::AsyncRace { earlier: (AccessKind::Atomic, ..), .. });
}

#[test]
fn host_memory_must_outlive_a_queued_transfer() {
    let (mut machine, array) = create_present_array();
    machine.write_on_device(array, 9);
    machine.exit_data(&[create_clause(Copyout, array)], false, QUEUE_1).unwrap();
    machine.deallocate(array.start, SITE).unwrap();
    assert_hazards!(machine, Hazard::AsyncRace { access: AccessKind::Free, .. });
}

#[test]
fn host_wait_completes_transitive_dependencies_only() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[0; 600]);
    machine.enter_clause(Copyin, array);
    for index in 0..600 {
        machine.wait_for_queues(&WaitArgument::for_queue(Async::Queue(index)), Async::Queue(index + 1), SITE);
        machine.run_kernel(Async::Queue(index + 1), array, |machine, copy| {
            machine.read_all(select_element(copy, index / 2));
            machine.write_all(select_element(copy, index), 1);
        });
    }
    assert_hazards!(machine);
    machine.wait_for_queues(&WaitArgument::for_queue(Async::Queue(550)), SYNC, SITE);
    machine.read_on_device(slice_elements(array, 0..550));
    assert_hazards!(machine);
    machine.read_on_device(slice_elements(array, 0..551));
    let first = machine.find_device_copy(select_element(array, 550)).start;
    assert_matches!(
        machine.take_hazards()[..],
        [Hazard::AsyncRace { address, earlier: (AccessKind::Write, _, queue), .. }]
            if address == first && queue.number == Some(551)
    );
}

#[test]
fn footprints_of_each_epoch_remain_until_host_wait() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[0; 100]);
    machine.enter_clause(Copyin, array);
    for index in 0..100 {
        machine.run_kernel(QUEUE_1, array, |machine, copy| machine.write_all(select_element(copy, index), 1));
        machine.wait_for_queues(&WaitArgument::for_queue(QUEUE_1), Async::Queue(2 + index), SITE);
    }
    machine.wait_for_queues(&WaitArgument::for_queue(Async::Queue(2 + 9)), SYNC, SITE);
    for index in 0..100 {
        machine.read_on_device(select_element(array, index));
        assert_eq!(machine.take_hazards().len(), usize::from(index > 9), "{index}");
    }
    machine.wait_for_queues(&WaitArgument::for_queue(QUEUE_1), SYNC, SITE);
    machine.read_on_device(array);
    assert_hazards!(machine);
}

/// Queue 0 represents the host's synchronous operations.
#[derive(Clone, Debug)]
enum ModelStep {
    Access { queue: usize, index: u64, write: bool },
    Wait { awaited: Option<usize>, waiter: usize },
}

fn generate_step() -> impl Strategy<Value = ModelStep> {
    prop_oneof![
        (0..4usize, 0..4u64, any::<bool>()).prop_map(|(queue, index, write)| ModelStep::Access { queue, index, write }),
        (prop::option::weighted(0.9, 1..4usize), 0..4usize)
            .prop_map(|(awaited, waiter)| ModelStep::Wait { awaited, waiter }),
    ]
}

proptest! {
    #![proptest_config(create_proptest_config(1000))]

    /// For each queue, the model stores the set of the steps that happen before its next step.
    #[test]
    fn async_race_is_reported_iff_no_wait_orders_the_conflict(steps in prop::collection::vec(generate_step(), 1..40)) {
        let (mut machine, array) = create_present_array();
        let to_async = |queue| if queue == 0 { SYNC } else { Async::Queue(queue as u64) };
        let mut predecessors = [0u64; 4];
        for (step_index, step) in steps.iter().enumerate() {
            match *step {
                ModelStep::Wait { awaited, waiter } => {
                    machine.wait_for_queues(&awaited.map_or(WaitArgument::for_all_queues(), |queue| WaitArgument::for_queue(to_async(queue))), to_async(waiter), SITE);
                    predecessors[waiter] |= awaited.map_or(predecessors.iter().fold(0, |all, mask| all | mask), |queue| predecessors[queue]);
                }
                ModelStep::Access { queue, index, write } => {
                    let value = 10 + step_index as u64;
                    machine.run_kernel(to_async(queue), select_element(array, index), |machine, copy| if write { machine.write_all(copy, value) } else { machine.read_all(copy) });
                    let ordered = predecessors[queue] | predecessors[0];
                    let expected = steps[..step_index].iter().enumerate().any(|(earlier_index, earlier)| {
                        ordered >> earlier_index & 1 == 0
                            && matches!(*earlier, ModelStep::Access { index: earlier_element, write: earlier_is_write, .. } if earlier_element == index && (write || earlier_is_write))
                    });
                    prop_assert_eq!(!machine.take_hazards().is_empty(), expected, "at step {}", step_index);
                    predecessors[queue] |= 1 << step_index;
                }
            }
        }
    }
}

#[test]
fn store_of_eight_bytes_is_one_element_and_longer_store_is_split() {
    let has_race = |written: &[u8]| {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_bytes(16, Storage::Heap);
        machine.write_bytes(array.start, &[0; 16], SITE).unwrap();
        machine.enter_data(&[create_clause(Copyin, slice_bytes(array, 0, 4))], QUEUE_1).unwrap();
        machine.write_bytes(array.start, written, SITE).unwrap();
        !machine.take_hazards().is_empty()
    };
    assert!(has_race(&[0, 0, 0, 0, 0, 0, 0, 1]));
    assert!(!has_race(&[0, 0, 0, 0, 0, 0, 0, 1, 1]));
}

#[test]
fn async_race_reports_first_overlapping_byte_on_any_page() {
    const LEN: u64 = 3 * 4096 + 100;
    let boundaries = [0, 1, 63, 64, 65, 130, 4095, 4096, 4097, 4300, 8192, 9000, LEN];
    for queued in [0..1, 1..63, 63..65, 1..130, 4095..4097, 4096..4300, 130..8192, 9000..LEN] {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_bytes(LEN, Storage::Heap);
        machine.enter_clause(Create, array);
        let copy = machine.find_device_copy(array);
        machine.run_kernel(QUEUE_1, array, |machine, _| {
            machine
                .fill_elements(copy.start.offset(queued.start as i64), &[1], queued.end - queued.start, SITE)
                .unwrap()
        });
        for byte in boundaries.into_iter().flat_map(|end| [end.saturating_sub(1), end.min(LEN - 1)]) {
            for read in [byte..byte + 1, byte..LEN.min(byte + 200)] {
                machine.run_kernel(SYNC, array, |machine, _| {
                    machine.read_all(slice_bytes(copy, read.start, read.end - read.start))
                });
                let actual = machine.take_hazards().into_iter().find_map(|hazard| match hazard {
                    Hazard::AsyncRace { address, .. } => Some(address.allocation_offset() as u64),
                    _ => None,
                });
                let first = queued.start.max(read.start);
                assert_eq!(actual, (first < queued.end.min(read.end)).then_some(first), "{queued:?} {read:?}");
            }
        }
    }
}

#[test]
fn synchronous_transfer_races_with_queued_operations_on_either_side() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.enter_clause(Copyin, array);
    machine.run_kernel(QUEUE_1, array, |machine, copy| machine.write_all(copy, 2));
    machine.update_sync(ToHost, array);
    assert_hazards!(machine, Hazard::AsyncRace { access: AccessKind::Read, .. });
    machine.write_all(array, 3);
    machine.update_sync(ToDevice, array);
    assert_hazards!(machine, Hazard::AsyncRace { access: AccessKind::Write, .. });
}

#[test]
fn copy_races_like_any_other_write() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    let other_array = machine.allocate_array(&[2]);
    machine.enter_data(&[create_clause(Copyin, array)], QUEUE_1).unwrap();
    assert!(!machine.has_events());
    machine.copy_bytes(array.start, other_array.start, 8, SITE).unwrap();
    assert!(machine.has_events());
    assert_hazards!(machine, Hazard::AsyncRace { .. });
}

#[test]
fn asy_11_a_test_orders_the_host_only_if_it_succeeds() {
    let argument = WaitArgument::for_queue(QUEUE_1);
    assert!(has_async_race(QUEUE_1, |machine| assert!(!machine.test_queues(&argument, SITE)), SYNC));
    assert!(!has_async_race(QUEUE_1, |machine| while !machine.test_queues(&argument, SITE) {}, SYNC));

    let (mut machine, array) = create_present_array();
    assert!(machine.test_queues(&argument, SITE));
    let polls_while_enqueueing = (0..10_000).position(|_| {
        machine.run_kernel(QUEUE_1, array, MachineFixture::read_all);
        machine.test_queues(&argument, SITE)
    });
    assert_matches!(polls_while_enqueueing, Some(100..));
    assert!(machine.test_queues(&WaitArgument::for_all_queues(), SITE));
}
