use std::assert_matches;

use super::batch::MAX_LOG_WORDS;
use super::log::LaneSharing;
use super::*;
use crate::{AccessKind, Address, Site, Span};
use crate::{Action, Async, DataClause, Hazard, Layout, Machine, Parallelism, Section, Storage};

const SITE: Site = Site(0);
const LANE_COUNT: usize = 8;
const ALL_LANES: [u8; LANE_COUNT] = [0, 1, 2, 3, 4, 5, 6, 7];

/// A host array of `2 * LANE_COUNT` words, each equal to its index.
fn allocate_indexed_array(machine: &mut Machine) -> Address {
    let array = machine.allocate(Layout::bytes(16 * LANE_COUNT as u64), Storage::Heap, SITE).unwrap();
    (0..2 * LANE_COUNT as u64)
        .for_each(|index| machine.store::<8>(array.offset(8 * index as i64), index, SITE).unwrap());
    array
}

fn peek_words(machine: &Machine, array: Address) -> Vec<u64> {
    machine
        .peek_bytes(array, 16 * LANE_COUNT as u64)
        .unwrap()
        .as_chunks()
        .0
        .iter()
        .map(|&word| u64::from_le_bytes(word))
        .collect()
}

fn create_strided_access(array: Address, first: i64, stride: i64) -> BatchAccess<'static> {
    BatchAccess {
        addresses: LaneAddresses::Strided(array.offset(8 * first), 8 * stride),
        lanes: &ALL_LANES,
        is_atomic: false,
        site: SITE,
    }
}

/// Executes `destination = source + 100` in each lane. Returns whether the batch commits, and aborts it otherwise.
fn run_add_batch(
    machine: &mut Machine,
    independent: bool,
    destination: BatchAccess<'_>,
    source: BatchAccess<'_>,
) -> bool {
    let mut batch = Batch::default();
    let mut values = [0; MAX_LANES];
    batch.begin(independent);
    let committed = machine
        .load_lanes::<8>(&mut batch, &source, &mut values, |word| word + 100)
        .and_then(|()| machine.store_lanes::<8>(&mut batch, &destination, &values))
        .and_then(|()| machine.commit_batch(&mut batch));
    committed.inspect_err(|SpeculationFailure| machine.abort_batch(&mut batch)).is_ok()
}

#[test]
fn batch_commits_iff_lanes_have_no_dependence() {
    let patterns = || (0..8).flat_map(|first| [(first, 1), (first + 7, -1), (first % 2, 2)]);
    for (destination, source) in patterns().flat_map(|destination| patterns().map(move |source| (destination, source)))
    {
        let mut machine = Machine::default();
        let array = allocate_indexed_array(&mut machine);
        let element = |(first, stride): (i64, i64), lane: usize| (first + stride * lane as i64) as usize;
        let has_dependence = (0..LANE_COUNT).any(|lane| {
            (0..LANE_COUNT).any(|other| lane != other && element(destination, lane) == element(source, other))
        });
        let mut expected = peek_words(&machine, array);
        for lane in (0..LANE_COUNT).filter(|_| !has_dependence) {
            expected[element(destination, lane)] = expected[element(source, lane)] + 100;
        }
        let committed = run_add_batch(
            &mut machine,
            false,
            create_strided_access(array, destination.0, destination.1),
            create_strided_access(array, source.0, source.1),
        );
        assert_eq!(
            (committed, peek_words(&machine, array)),
            (!has_dependence, expected),
            "{destination:?} from {source:?}"
        );
    }
}

#[test]
fn access_with_hazard_or_error_fails_the_batch() {
    let mut machine = Machine::default();
    let array = allocate_indexed_array(&mut machine);
    let undefined = machine.allocate(Layout::bytes(128), Storage::Heap, SITE).unwrap();
    assert!(
        !run_add_batch(&mut machine, false, create_strided_access(array, 0, 1), create_strided_access(undefined, 0, 1)),
        "undefined"
    );
    assert!(
        !run_add_batch(&mut machine, false, create_strided_access(undefined, 9, 1), create_strided_access(array, 0, 1)),
        "out of bounds"
    );
    assert!(
        !run_add_batch(
            &mut machine,
            false,
            create_strided_access(undefined, 0, 1),
            create_strided_access(array, 6, -1)
        ),
        "out of bounds"
    );
    assert!(machine.take_events().is_empty());
}

#[test]
fn only_commit_invalidates_the_other_copy() {
    for (source, commits) in [(8, true), (1, false)] {
        let mut machine = Machine::default();
        let array = allocate_indexed_array(&mut machine);
        machine.enter_data(&[DataClause::new(Action::Copyin, Section::new(array, 128), SITE)], Async::Sync).unwrap();
        let copy = machine.deviceptr(array).unwrap();
        machine.begin_kernel(Async::Sync, SITE);
        assert_eq!(
            run_add_batch(
                &mut machine,
                false,
                create_strided_access(copy, 0, 1),
                create_strided_access(copy, source, 1)
            ),
            commits
        );
        machine.end_kernel();
        machine.load::<8>(array, SITE).unwrap();
        let is_stale = machine.take_events().iter().any(|event| matches!(event.hazard(), Some(Hazard::Stale { .. })));
        assert_eq!(is_stale, commits);
    }
}

#[test]
fn race_detector_treats_a_batch_as_one_iteration() {
    let mut machine = Machine::default();
    let array = allocate_indexed_array(&mut machine);
    let other = allocate_indexed_array(&mut machine);
    machine.begin_loop(Parallelism::Lanes, SITE);
    machine.begin_iteration();
    assert!(run_add_batch(&mut machine, true, create_strided_access(array, 0, 1), create_strided_access(other, 0, 1)));
    machine.begin_iteration();
    assert!(
        !run_add_batch(&mut machine, true, create_strided_access(array, 8, 1), create_strided_access(array, 0, 1)),
        "reads what was written"
    );
    assert!(
        !run_add_batch(&mut machine, true, create_strided_access(other, 7, 1), create_strided_access(array, 8, 1)),
        "writes what was read"
    );
    assert!(run_add_batch(&mut machine, true, create_strided_access(array, 8, 1), create_strided_access(other, 0, 1)));
    machine.begin_iteration();
    machine.load::<8>(array.offset(8 * 15), SITE).unwrap();
    assert_matches!(machine.take_events()[0].hazard(), Some(Hazard::LoopRace { .. }));
}

fn begin_batch(independent: bool) -> Batch {
    let mut batch = Batch::default();
    batch.begin(independent);
    batch
}

#[test]
fn independent_lanes_share_only_race_free_allocations() {
    let mut machine = Machine::default();
    let mut allocate = |layout, storage| machine.allocate(layout, storage, SITE).unwrap();
    let array = allocate(Layout::bytes(16), Storage::Heap);
    let temporary = allocate(Layout::bytes(16), Storage::Temporary);
    let scalar = allocate(Layout::scalar(8), Storage::Heap);
    let shared_scalar = allocate(Layout::scalar(8), Storage::Heap);
    machine.privatize_scalar(Span::new(scalar, 8));
    machine.begin_loop(Parallelism::Lanes, SITE);
    let cases = [(array, false, false), (temporary, true, true), (scalar, false, true), (shared_scalar, false, false)];
    for (address, shares, is_privatizable) in cases {
        for independent in [false, true] {
            let mut batch = begin_batch(independent);
            assert_eq!(batch.is_independent(), independent);
            assert_eq!(machine.can_lanes_share(&batch, address), shares || !independent);
            assert_eq!(
                machine.store_privatized::<8>(&mut batch, address, independent.into(), SITE).is_ok(),
                is_privatizable || !independent
            );
        }
    }
}

#[test]
fn privatized_element_must_be_read_whole() {
    for (offset, len, commits) in [(0, 8, true), (0, 4, false), (4, 8, false), (8, 8, true)] {
        let mut machine = Machine::default();
        let mut batch = begin_batch(false);
        let array = allocate_indexed_array(&mut machine);
        machine.store_privatized::<8>(&mut batch, array, 7, SITE).unwrap();
        machine
            .read_uniform(&mut batch, &BatchAccess::new_uniform(array.offset(offset), &[0], false, SITE), len, true)
            .unwrap();
        assert_eq!(machine.commit_batch(&mut batch).is_ok(), commits, "{len} bytes at {offset}");
    }
}

#[test]
fn first_write_count_counts_stores_to_shared_bytes() {
    let mut machine = Machine::default();
    let mut batch = begin_batch(false);
    let array = allocate_indexed_array(&mut machine);
    machine.enter_data(&[DataClause::new(Action::Copyin, Section::new(array, 24), SITE)], Async::Sync).unwrap();
    let counts = [0, 0, 8, 64].map(|offset| {
        machine.store_privatized::<8>(&mut batch, array.offset(offset), 7, SITE).unwrap();
        batch.first_write_count()
    });
    assert_eq!(counts, [1, 1, 2, 2]);
}

#[test]
fn adjacent_stores_keep_their_own_write_sites() {
    let mut machine = Machine::default();
    let mut batch = begin_batch(false);
    let array = allocate_indexed_array(&mut machine);
    machine.enter_data(&[DataClause::new(Action::Copyin, Section::new(array, 128), SITE)], Async::Sync).unwrap();
    for half in 0..2 {
        let access = BatchAccess { site: Site(half), ..create_strided_access(array, 8 * i64::from(half), 1) };
        machine.store_lanes::<8>(&mut batch, &access, &[100; MAX_LANES]).unwrap();
    }
    machine.commit_batch(&mut batch).unwrap();
    let copy = machine.deviceptr(array).unwrap();
    machine.begin_kernel(Async::Sync, SITE);
    for index in 0..16 {
        machine.load::<8>(copy.offset(8 * i64::from(index)), SITE).unwrap();
        let events = machine.take_events();
        assert_matches!(events[0].hazard(), Some(&Hazard::Stale { write_site: written, .. }) if written == Some(Site(index / 8)));
    }
}

#[test]
fn failed_batch_leaves_no_scalar_timestamp() {
    let mut machine = Machine::default();
    let array = allocate_indexed_array(&mut machine);
    let scalar = machine.allocate(Layout::scalar(8), Storage::Heap, SITE).unwrap();
    machine.store::<8>(scalar, 1, SITE).unwrap();
    machine.privatize_scalar(Span::new(scalar, 8));
    machine.begin_loop(Parallelism::Lanes, SITE);
    machine.store::<8>(array, 100, SITE).unwrap();
    machine.begin_iteration();
    let mut batch = begin_batch(true);
    (2..4).for_each(|value| machine.store_privatized::<8>(&mut batch, scalar, value, SITE).unwrap());
    machine.read_uniform(&mut batch, &BatchAccess::new_uniform(array, &[0], false, SITE), 8, false).unwrap();
    machine.commit_batch(&mut batch).unwrap_err();
    machine.abort_batch(&mut batch);
    machine.begin_iteration();
    assert_eq!((machine.load::<8>(scalar, SITE), machine.take_events()), (Ok(1), vec![]));
}

#[test]
fn overflowing_stride_fails_the_batch() {
    let mut machine = Machine::default();
    let array = allocate_indexed_array(&mut machine);
    for stride in [1 << 40, i64::MAX, i64::MIN] {
        let access =
            BatchAccess { addresses: LaneAddresses::Strided(array, stride), ..create_strided_access(array, 0, 1) };
        machine.load_lanes::<8>(&mut begin_batch(false), &access, &mut [0; MAX_LANES], |word| word).unwrap_err();
    }
}

#[test]
fn batch_fails_when_any_log_is_full() {
    let mut machine = Machine::default();
    let word = Span::new(allocate_indexed_array(&mut machine), 8);
    // An offset and an overwritten word each count as one word, and an access as eight.
    for (offsets, overwritten_words, accesses) in
        [(MAX_LOG_WORDS - 80, 0, 11), (0, MAX_LOG_WORDS - 16, 3), (MAX_LOG_WORDS / 2, MAX_LOG_WORDS / 2, 1)]
    {
        let mut batch = Batch::default();
        batch.offsets.resize(offsets, 0);
        batch.overwritten_bytes.resize(8 * overwritten_words, 0);
        let successes = (0..100).take_while(|_| {
            machine.read_uniform(&mut batch, &BatchAccess::new_uniform(word.start, &[0], false, SITE), 8, false).is_ok()
        });
        assert_eq!(successes.count(), accesses);
    }
}

#[test]
fn stencil_reads_are_coalesced_and_store_is_split_by_kind() {
    let mut machine = Machine::default();
    let mut batch = begin_batch(true);
    let source = allocate_indexed_array(&mut machine);
    let destination = allocate_indexed_array(&mut machine);
    machine.begin_loop(Parallelism::Lanes, SITE);
    for first in [1, 0, 2] {
        machine
            .load_lanes::<8>(&mut batch, &create_strided_access(source, first, 1), &mut [0; MAX_LANES], |word| word)
            .unwrap();
    }
    // The store does not change the elements with even indices.
    let lanes: Vec<u8> = (0..16).collect();
    let values = std::array::from_fn(|lane| lane as u64 & !1);
    machine
        .store_lanes::<8>(
            &mut batch,
            &BatchAccess { lanes: &lanes, ..create_strided_access(destination, 0, 1) },
            &values,
        )
        .unwrap();
    machine.commit_batch(&mut batch).unwrap();
    let coalesced_pattern = batch
        .race_log
        .iter()
        .map(|record| (record.kind, batch.resolve_pattern(&record.coalesced_pattern).iter_ranges().flatten().count()));
    use AccessKind::{Read, Rewrite, Write};
    assert_eq!(coalesced_pattern.collect::<Vec<_>>(), [(Read, 80), (Read, 8), (Read, 8), (Write, 64), (Rewrite, 64)]);
}

#[test]
fn store_with_few_runs_logs_no_extra_offsets() {
    // The store does not change elements 0 to 2.
    let partly_changed = std::array::from_fn(|lane| lane.min(2) as u64);
    for (stride, values, parts, listed) in [(1, partly_changed, 2, 0), (2, [100; MAX_LANES], 1, LANE_COUNT)] {
        let mut machine = Machine::default();
        let mut batch = begin_batch(true);
        let array = allocate_indexed_array(&mut machine);
        machine.begin_loop(Parallelism::Lanes, SITE);
        machine.store_lanes::<8>(&mut batch, &create_strided_access(array, 0, stride), &values).unwrap();
        assert_eq!((batch.race_log.len(), batch.offsets.len()), (parts, listed));
    }
}

#[test]
fn lane_subset_keeps_its_lane_indices_in_dependence_analysis() {
    let mut machine = Machine::default();
    let array = allocate_indexed_array(&mut machine);
    let addresses = std::array::from_fn(|lane| array.offset(8 * lane as i64).0);
    let destination = BatchAccess { lanes: &ALL_LANES[3..], ..create_strided_access(array, 0, 1) };
    for (offset, commits) in [(0, true), (8, false)] {
        let source =
            BatchAccess { addresses: LaneAddresses::Listed(&addresses, offset), ..create_strided_access(array, 0, 1) };
        assert_eq!(run_add_batch(&mut machine, false, destination, source), commits);
    }
}

#[test]
fn read_of_an_update_has_a_separate_site() {
    let mut machine = Machine::default();
    let mut batch = begin_batch(false);
    let array = allocate_indexed_array(&mut machine);
    machine.begin_loop(Parallelism::Lanes, SITE);
    machine.update_lanes::<8>(&mut batch, &create_strided_access(array, 0, 1), Site(7), |_, old| old + 1).unwrap();
    machine
        .read_uniform(&mut batch, &BatchAccess::new_uniform(array.offset(64), &[0], false, Site(7)), 8, false)
        .unwrap();
    machine.commit_batch(&mut batch).unwrap();
    machine.begin_iteration();
    machine.store::<8>(array.offset(64), 100, SITE).unwrap();
    let events = machine.take_events();
    assert_matches!(events[0].hazard(), Some(Hazard::LoopRace { earlier: (AccessKind::Read, Some(Site(7))), .. }));
}

#[test]
fn only_irregular_accesses_to_written_bytes_use_the_elementwise_test() {
    let [array, other] = [1, 2].map(|slot| Address::new(slot, 0, false));
    // Each access has a base address and a stride. Only the first is a write.
    let uses_elementwise_test = |accesses: &[(Address, i64)]| {
        let mut batch = Batch::default();
        for (index, &(base, stride)) in accesses.iter().enumerate() {
            let addresses = LaneAddresses::Strided(base, stride);
            let access = BatchAccess { addresses, lanes: &[0, 1, 2], is_atomic: false, site: SITE };
            batch.log_access(&access, 4, index == 0, LaneSharing::Disjoint).unwrap();
        }
        assert!(!batch.has_cross_lane_dependence());
        assert!(batch.dependence_log.iter().all(|record| Span::new(array, 200).contains(record.pattern.bounds)));
        batch.analyzer.has_visited_elements()
    };
    assert!(!uses_elementwise_test(&[(array, 8), (array, 8), (array.offset(4), 8)]), "interleaved members");
    assert!(!uses_elementwise_test(&[(array, 8), (array.offset(100), 8), (array.offset(100), 4)]), "read-only bytes");
    assert!(!uses_elementwise_test(&[(array, 8), (other, 8), (other, 4)]), "a read-only array");
    assert!(uses_elementwise_test(&[(array, 8), (array.offset(4), 16)]), "different strides");
}

#[test]
fn copied_taints_last_only_if_the_batch_commits() {
    for is_committed in [false, true] {
        let mut machine = Machine::default();
        let array = allocate_indexed_array(&mut machine);
        let source = machine.allocate(Layout::bytes(8 * LANE_COUNT as u64), Storage::Heap, Site(1)).unwrap();
        machine.store::<8>(source, 9, SITE).unwrap();
        let mut batch = Batch::default();
        let mut values = [0; MAX_LANES];
        let mut taints = Vec::new();
        let receive = |lane: usize, value, taint| {
            values[lane] = value;
            taints.push(taint);
        };
        machine.load_tainted_lanes::<8>(&mut batch, &create_strided_access(source, 0, 1), receive).unwrap();
        let destination = create_strided_access(array, 0, 2);
        machine.store_lanes::<8>(&mut batch, &destination, &values).unwrap();
        assert_eq!(taints[0], crate::Taint::CLEAN);
        (1..LANE_COUNT).for_each(|lane| machine.taint_lane(&mut batch, &destination, lane, 8, taints[lane]));
        if is_committed {
            machine.commit_batch(&mut batch).unwrap()
        } else {
            machine.abort_batch(&mut batch)
        }
        let is_undefined = |index: &i64| machine.try_load::<8>(array.offset(8 * index)).is_none();
        let undefined_indices: Vec<_> = (0..2 * LANE_COUNT as i64).filter(is_undefined).collect();
        assert_eq!(undefined_indices, if is_committed { vec![2, 4, 6, 8, 10, 12, 14] } else { Vec::new() });
    }
}
