use proptest::prelude::*;

use crate::fixture::*;

/// Whether three iterations of `body` race. It receives the iteration index, a three-element array and a scalar.
fn has_loop_race(body: impl Fn(&mut MachineFixture, u64, Span, Span)) -> bool {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1, 2, 3]);
    let scalar = Span::new(machine.allocate(Layout::scalar(8), Storage::Stack, SITE).unwrap(), 8);
    machine.write_all(scalar, 0);
    machine.privatize_scalar(scalar);
    machine.begin_loop(Parallelism::Lanes, Site(7));
    for index in 0..3 {
        machine.begin_iteration();
        body(&mut machine, index, array, scalar);
    }
    machine.end_loop();
    machine.read_all(array);
    let hazards = machine.take_hazards();
    assert!(hazards.iter().all(|hazard| matches!(hazard, Hazard::LoopRace { loop_site: Site(7), .. })), "{hazards:?}");
    !hazards.is_empty()
}

fn increment_element(machine: &mut MachineFixture, data: Span) {
    let value = machine.load::<8>(data.start, SITE).unwrap();
    machine.write_all(data, value + 1);
}

#[test]
fn exe_3_iterations_race_if_one_writes_what_another_accesses() {
    assert!(!has_loop_race(|machine, i, array, _| increment_element(machine, select_element(array, i))));
    assert!(!has_loop_race(|machine, _, array, _| machine.read_all(array)));
    assert!(has_loop_race(|machine, i, array, _| machine.write_all(select_element(array, 0), 10 + i)));
    for distance in [1, 2] {
        assert!(has_loop_race(|machine, i, array, _| {
            machine.read_all(select_element(array, (i + distance) % 3));
            machine.write_all(select_element(array, i), 9);
        }));
    }
}

#[test]
fn same_value_stores_and_atomics_do_not_race() {
    assert!(!has_loop_race(|machine, _, array, _| machine.write_all(select_element(array, 0), 9)));
    assert!(!has_loop_race(|machine, _, _, scalar| machine.write_all(scalar, 9)));
    assert!(!has_loop_race(|machine, _, _, scalar| {
        let value = machine.load::<8>(scalar.start, ATOMIC).unwrap();
        machine.store::<8>(scalar.start, value + 1, ATOMIC).unwrap();
    }));
}

#[test]
fn scalar_races_only_if_read_before_written() {
    assert!(has_loop_race(|machine, _, _, scalar| increment_element(machine, scalar)));
    assert!(!has_loop_race(|machine, i, _, scalar| {
        machine.write_all(scalar, 10 + i);
        increment_element(machine, scalar);
    }));
}

#[test]
fn gang_private_array_races_only_between_lanes() {
    for (parallelism, expected) in [(Parallelism::Gang, false), (Parallelism::Lanes, true)] {
        let mut machine = MachineFixture::new();
        machine.begin_kernel(SYNC, SITE);
        machine.begin_loop(Parallelism::Region, SITE);
        machine.begin_iteration();
        let private = machine.allocate_undefined(2);
        machine.begin_loop(parallelism, SITE);
        for value in 0..2 {
            machine.begin_iteration();
            machine.write_all(private, value);
        }
        assert_eq!(!machine.take_hazards().is_empty(), expected);
    }
}

#[derive(Clone, Debug)]
enum LoopStatement {
    Access {
        index: u64,
        write: bool,
    },
    /// The statements of each iteration.
    Loop(Vec<Vec<LoopStatement>>),
}

fn generate_statement() -> impl Strategy<Value = LoopStatement> {
    let access = (0..6u64, prop::bool::weighted(0.3)).prop_map(|(index, write)| LoopStatement::Access { index, write });
    access.prop_recursive(3, 24, 3, |inner| {
        prop::collection::vec(prop::collection::vec(inner, 0..3), 1..4).prop_map(LoopStatement::Loop)
    })
}

/// The id and the iteration index of each loop that encloses an access.
type IterationPath = Vec<(usize, usize)>;

struct ModelChecker {
    machine: MachineFixture,
    array: Span,
    loops: usize,
    accesses: Vec<(IterationPath, u64, bool)>,
}

impl ModelChecker {
    /// Returns whether the model has found a race, and asserts that the machine reports it at the same access.
    fn execute_statement(&mut self, statement: &LoopStatement, path: &IterationPath) -> bool {
        match *statement {
            LoopStatement::Access { index, write } => {
                let data = select_element(self.array, index);
                let value = 10 + self.accesses.len() as u64;
                if write {
                    self.machine.write_all(data, value)
                } else {
                    self.machine.read_all(data)
                }
                let concurrent = |other: &IterationPath| {
                    path.iter().zip(other).any(|(first, second)| first.0 == second.0 && first.1 != second.1)
                };
                let expected = self
                    .accesses
                    .iter()
                    .any(|access| access.1 == index && (access.2 || write) && concurrent(&access.0));
                assert_eq!(!self.machine.take_hazards().is_empty(), expected);
                self.accesses.push((path.clone(), index, write));
                expected
            }
            LoopStatement::Loop(ref iterations) => {
                self.loops += 1;
                let id = self.loops;
                self.machine.begin_loop(Parallelism::Lanes, SITE);
                let has_race = iterations.iter().enumerate().any(|(iteration, body)| {
                    self.machine.begin_iteration();
                    body.iter()
                        .any(|inner| self.execute_statement(inner, &[path.clone(), vec![(id, iteration)]].concat()))
                });
                self.machine.end_loop();
                has_race
            }
        }
    }
}

proptest! {
    #![proptest_config(create_proptest_config(1000))]

    #[test]
    fn first_race_in_any_loop_nest_matches_the_model(program in prop::collection::vec(generate_statement(), 1..4)) {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[0; 6]);
        let mut checker = ModelChecker { machine, array, loops: 0, accesses: Vec::new() };
        program.iter().any(|statement| checker.execute_statement(statement, &IterationPath::new()));
    }
}

#[test]
fn loop_race_reports_earlier_site_only_if_it_is_unique() {
    let earlier = |first: &[(AccessKind, u32)], second: AccessKind| {
        let mut machine = MachineFixture::new();
        let array = machine.allocate_array(&[1, 2]);
        let mut value = 5;
        let mut access = |machine: &mut MachineFixture, access, site| {
            value += 1;
            match access {
                AccessKind::Read => drop(machine.load::<8>(array.start, Site(site)).unwrap()),
                _ => machine.store::<8>(array.start, value, Site(site)).unwrap(),
            }
        };
        machine.begin_loop(Parallelism::Lanes, SITE);
        machine.begin_iteration();
        [AccessKind::Read, AccessKind::Write].into_iter().for_each(|kind| access(&mut machine, kind, 99));
        machine.end_loop();
        machine.begin_loop(Parallelism::Lanes, SITE);
        machine.begin_iteration();
        first.iter().for_each(|&(kind, site)| access(&mut machine, kind, site));
        machine.begin_iteration();
        access(&mut machine, second, 9);
        match machine.take_hazards()[..] {
            [Hazard::LoopRace { earlier, .. }] => earlier,
            ref other => panic!("{other:?}"),
        }
    };
    use AccessKind::{Read, Write};
    assert_eq!(earlier(&[(Read, 1), (Read, 1)], Write), (Read, Some(Site(1))));
    assert_eq!(earlier(&[(Read, 1), (Read, 2)], Write), (Read, None));
    assert_eq!(earlier(&[(Write, 2), (Read, 1)], Read), (Write, Some(Site(2))));
}

#[test]
fn write_set_of_outermost_loop_applies_until_its_end() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[0, 0]);
    let other_array = machine.allocate_array(&[0, 0]);
    let mut value = 0;
    let mut has_race = |machine: &mut MachineFixture, data: Span| {
        for _ in 0..2 {
            value += 1;
            machine.begin_iteration();
            machine.write_all(data, value);
        }
        !machine.take_hazards().is_empty()
    };
    machine.begin_loop(Parallelism::Gang, SITE);
    machine.set_loop_write_set([array.start]);
    machine.begin_loop(Parallelism::Lanes, SITE);
    machine.set_loop_write_set([]);
    assert!(has_race(&mut machine, array));
    machine.end_loop();
    assert!(!has_race(&mut machine, other_array), "an allocation outside the write set is not checked");
    machine.end_loop();
    machine.begin_loop(Parallelism::Lanes, SITE);
    assert!(has_race(&mut machine, other_array));
}

#[test]
fn exe_11_only_a_gangs_own_scalar_is_privatized() {
    let has_race = |layout: Layout, is_gang_private: bool| {
        let mut machine = MachineFixture::new();
        let shared = machine.allocate(layout, Storage::Malloc, SITE).unwrap();
        machine.begin_kernel(SYNC, SITE);
        let private = machine.allocate(layout, Storage::Stack, SITE).unwrap();
        machine.begin_loop(Parallelism::Lanes, SITE);
        for value in 1..3 {
            machine.begin_iteration();
            machine.store::<8>(if is_gang_private { private } else { shared }, value, SITE).unwrap();
        }
        !machine.take_hazards().is_empty()
    };
    assert!(!has_race(Layout::scalar(8), true));
    assert!(has_race(Layout::scalar(8), false));
    assert!(has_race(Layout::bytes(8), true));
}

#[test]
fn exe_11_scalar_is_indeterminate_after_iterations_store_different_values() {
    for (values, is_reset, expected) in [([1, 2], false, true), ([1, 2], true, false), ([1, 1], false, false)] {
        let mut machine = MachineFixture::new();
        machine.begin_kernel(SYNC, SITE);
        machine.begin_loop(Parallelism::Gang, SITE);
        machine.begin_iteration();
        let scalar = Span::new(machine.allocate(Layout::scalar(8), Storage::Stack, SITE).unwrap(), 8);
        machine.begin_loop(Parallelism::Lanes, SITE);
        for value in values {
            machine.begin_iteration();
            machine.write_all(scalar, value);
        }
        machine.end_loop();
        if is_reset {
            machine.write_all(scalar, 2);
        }
        machine.read_all(scalar);
        assert_eq!(matches!(machine.take_hazards()[..], [Hazard::ReadAfterLoop { .. }]), expected, "{values:?}");
    }
}

#[test]
fn atomic_write_races_with_a_plain_access() {
    for is_scalar in [false, true] {
        assert!(has_loop_race(|machine, i, array, scalar| {
            let data = if is_scalar { scalar } else { select_element(array, 0) };
            machine.store::<8>(data.start, 10 + i, ATOMIC).unwrap();
            machine.read_all(data);
        }));
    }
    assert!(!has_loop_race(|machine, _, array, _| {
        machine.load::<8>(array.start, ATOMIC).unwrap();
        machine.read_all(array);
    }));
}

#[test]
fn iteration_that_repeats_a_store_may_read_but_not_change_it() {
    let mut machine = MachineFixture::new();
    let array = select_element(machine.allocate_array(&[1, 1]), 0);
    machine.begin_loop(Parallelism::Lanes, SITE);
    for _ in 0..2 {
        machine.begin_iteration();
        machine.write_all(array, 2);
        machine.read_all(array);
    }
    assert_hazards!(machine);
    machine.write_all(array, 3);
    assert_hazards!(machine, Hazard::LoopRace { .. });
}

#[test]
fn first_scalar_write_races_with_read_in_earlier_iteration() {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_array(&[1]);
    machine.begin_loop(Parallelism::Lanes, SITE);
    machine.begin_iteration();
    machine.read_all(array);
    machine.begin_iteration();
    machine.write_all(array, 2);
    assert_hazards!(machine, Hazard::LoopRace { .. });
}
