//! Tests of the detector's states that the public interface cannot reach quickly.

use proptest::prelude::*;

use super::*;
use crate::memory::Layout;
use crate::race::test_memory::TestMemory;
use crate::test_support::create_proptest_config;

const SITE: Site = Site(0);

struct DetectorFixture {
    detector: LoopRaceDetector,
    memory: TestMemory,
}

impl DetectorFixture {
    fn new() -> Self {
        Self { detector: LoopRaceDetector::default(), memory: TestMemory::create_unlimited() }
    }

    fn allocate_global(&mut self, layout: Layout) -> Address {
        self.memory.allocate_variable(layout, Storage::Heap, AllocationScope::Global)
    }

    fn begin_loop(&mut self, parallelism: Parallelism, site: Site) {
        self.detector.begin_loop(&mut self.memory, parallelism, site);
    }

    fn begin_iteration(&mut self) {
        self.detector.begin_iteration(&mut self.memory);
    }

    /// Checks and records an access. Returns the earlier access and the loop site of its race.
    fn check_access(&mut self, span: Span, kind: AccessKind) -> Option<((AccessKind, Option<Site>), Site)> {
        let allocation = &mut self.memory[span.start];
        let access = self.detector.describe_access(allocation, span, span.into(), kind, false, SITE)?;
        match self.detector.check_access(allocation.extra.race_state_mut(), &access)? {
            LoopConflict::Race { earlier_kind, earlier_site, loop_site, .. } => {
                Some(((earlier_kind, earlier_site), loop_site))
            }
            LoopConflict::ReadAfterLoop { write_site, loop_site } => Some(((AccessKind::Write, write_site), loop_site)),
            LoopConflict::RepeatedStore { .. } => None,
        }
    }

    /// Like `check_access`, through the two-phase interface. Returns whether there is a conflict.
    fn check_in_two_phases(&mut self, span: Span, kind: AccessKind) -> bool {
        let allocation = &mut self.memory[span.start];
        let access = self.detector.describe_access(allocation, span, span.into(), kind, false, SITE).unwrap();
        let nest = self.detector.nest();
        let is_concurrent = |time| nest.iter_concurrent_intervals(access.scope).any(|interval| interval.contains(time));
        let state = allocation.extra.race_state_mut();
        let conflict = state.find_loop_conflict(&access, nest, is_concurrent);
        state.record_loop_access(&access, conflict, nest, is_concurrent);
        conflict.is_some()
    }
}

#[test]
fn clock_overflow_causes_no_false_positive_and_later_races_are_found() {
    let mut fixture = DetectorFixture::new();
    let [old, new] = [(); 2].map(|()| Span::new(fixture.allocate_global(Layout::bytes(16)), 8));
    fixture.begin_loop(Parallelism::Gang, SITE);
    fixture.begin_loop(Parallelism::Lanes, SITE);
    assert_eq!(fixture.check_access(old, AccessKind::Write), None);
    fixture.detector.nest.set_current_time(u32::MAX);
    fixture.begin_iteration();
    let intervals = fixture.detector.nest.iter_concurrent_intervals(AllocationScope::Global);
    assert_eq!(intervals.map(|interval| (interval.start, interval.len)).collect::<Vec<_>>(), [(2, 1), (1, 0)]);
    assert_eq!(fixture.check_access(old, AccessKind::Write), None);
    assert_eq!(fixture.check_access(new, AccessKind::Write), None);
    fixture.begin_iteration();
    assert!(fixture.check_access(new, AccessKind::Write).is_some());
}

#[test]
fn temporaries_and_gang_private_arrays_in_gang_loops_are_race_free() {
    let mut fixture = DetectorFixture::new();
    let addresses = [
        fixture.allocate_global(Layout::bytes(16)),
        fixture.allocate_global(Layout::scalar(4)),
        fixture.memory.allocate_variable(Layout::bytes(16), Storage::Temporary, AllocationScope::Global),
        fixture.memory.allocate_variable(Layout::bytes(16), Storage::Stack, AllocationScope::Gang),
    ];
    for (parallelism, is_private) in [(Parallelism::Gang, true), (Parallelism::Lanes, false)] {
        fixture.begin_loop(parallelism, SITE);
        let actual = addresses.map(|address| fixture.detector.is_race_free(&fixture.memory[address]));
        assert_eq!(actual, [false, false, true, is_private]);
    }
}

#[test]
fn restoring_scalar_history_undoes_a_write() {
    let mut fixture = DetectorFixture::new();
    let scalar = Span::new(fixture.allocate_global(Layout::scalar(4)), 4);
    fixture.detector.privatize_scalar(scalar);
    fixture.begin_loop(Parallelism::Lanes, SITE);
    let saved = fixture.memory[scalar.start].extra.race_state().save_scalar_history();
    fixture.check_in_two_phases(scalar, AccessKind::Write);
    fixture.memory[scalar.start].extra.race_state_mut().restore_scalar_history(saved);
    fixture.begin_iteration();
    assert_eq!(fixture.check_access(scalar, AccessKind::Read), None);
}

#[test]
fn access_conflicts_if_several_of_its_elements_conflict() {
    let mut fixture = DetectorFixture::new();
    let array = Span::new(fixture.allocate_global(Layout::bytes(16)), 16);
    fixture.begin_loop(Parallelism::Lanes, SITE);
    assert_eq!(fixture.check_access(array, AccessKind::Write), None);
    fixture.begin_iteration();
    assert!(fixture.check_in_two_phases(array, AccessKind::Read));
}

proptest! {
    #![proptest_config(create_proptest_config(256))]

    #[test]
    fn two_phase_check_matches_single_check(steps in prop::collection::vec((0..12u8, 0..3usize, 0..4i64), 1..120)) {
        let mut fixtures = [(); 2].map(|()| DetectorFixture::new());
        let mut variables = [Address::NULL; 3];
        for fixture in &mut fixtures {
            variables[0] = fixture.allocate_global(Layout::bytes(16));
            variables[1] = fixture.memory.allocate_variable(Layout::scalar(4), Storage::Stack, AllocationScope::Gang);
            variables[2] = fixture.memory.allocate_variable(Layout::bytes(16), Storage::Stack, AllocationScope::Gang);
            fixture.begin_loop(Parallelism::Gang, SITE);
        }
        for (opcode, variable, element) in steps {
            for fixture in &mut fixtures {
                match opcode {
                    0 | 1 => fixture.begin_loop(if variable == 0 { Parallelism::Gang } else { Parallelism::Lanes }, SITE),
                    2 if fixture.detector.nest.depth() > 1 => fixture.detector.end_loop(),
                    2..6 => fixture.begin_iteration(),
                    _ => {}
                }
            }
            if opcode >= 6 {
                let kind = if opcode < 10 { AccessKind::Read } else { AccessKind::Write };
                let span = Span::new(variables[variable].offset(if variable == 1 { 0 } else { 4 * element }), 4);
                let expected = fixtures[0].check_access(span, kind).is_some();
                prop_assert_eq!(fixtures[1].check_in_two_phases(span, kind), expected);
            }
        }
    }
}

proptest! {
    #![proptest_config(create_proptest_config(40))]

    /// The timestamps of the large array are compressed, and therefore canonicalized.
    #[test]
    fn compressed_timestamps_find_the_same_races(steps in prop::collection::vec((0..24u8, 0..60i64), 500)) {
        let mut fixture = DetectorFixture::new();
        let arrays = [60, 2000].map(|len| fixture.allocate_global(Layout::bytes(len)));
        fixture.begin_loop(Parallelism::Lanes, SITE);
        for (index, (opcode, offset)) in (0..).zip(steps) {
            match opcode {
                0 if fixture.detector.nest.depth() < 4 => fixture.begin_loop(Parallelism::Lanes, Site(index)),
                1 if fixture.detector.nest.depth() > 1 => fixture.detector.end_loop(),
                0..10 => fixture.begin_iteration(),
                _ => {
                    let kind = [AccessKind::Read, AccessKind::Write, AccessKind::Rewrite][usize::from(opcode) % 3];
                    let [small, large] = arrays.map(|array| fixture.check_access(Span::new(array.offset(offset), 1), kind));
                    prop_assert_eq!(small, large);
                }
            }
        }
    }
}
