//! The machine against the oracle, and the invariants of any sequence of directives.

mod driver;
mod sequences;

use accsim::sim::{ErrorKind, EventKind, Hazard, Span};
use accsim::testgen::oracle::{
    CellAddress, CellRange, CellValue, ClauseKeyword, MemorySide, Oracle, OracleClause, OracleDirective, OracleError,
    OracleOperand,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use driver::{MachineDriver, ObservedEntry, ObservedValue};
use sequences::{DEVICES, LEN, any_sequence, arbitrary_valid_sequence, create_oracle, is_pointer};

fn to_observed_value(oracle: &Oracle, value: CellValue) -> ObservedValue {
    match value {
        CellValue::Undefined => ObservedValue::Undefined,
        CellValue::Number(number) => ObservedValue::Number(number),
        CellValue::HostPointer(variable) => ObservedValue::HostPointer(variable),
        CellValue::DevicePointer { entry_id: entry, .. } => {
            let entry = (0..DEVICES)
                .flat_map(|device| oracle.get_present_table(device))
                .find(|candidate| candidate.id == entry);
            entry
                .and_then(|entry| entry.range.iter_cells().next())
                .map_or(ObservedValue::Dangling, ObservedValue::DevicePointer)
        }
    }
}

fn assert_same_state(driver: &mut MachineDriver, oracle: &Oracle) {
    let row =
        |values: &Vec<CellValue>| values.iter().map(|&value| to_observed_value(oracle, value)).collect::<Vec<_>>();
    assert_eq!(driver.observe_host(), oracle.collect_host_values().iter().map(row).collect::<Vec<_>>());
    for device in 0..DEVICES {
        let mut expected: Vec<_> = (oracle.get_present_table(device).iter())
            .map(|entry| ObservedEntry {
                section: entry.range.clone(),
                counters: (entry.structured_count, entry.dynamic_count),
                cells: entry
                    .cells
                    .iter()
                    .map(|cell| (to_observed_value(oracle, cell.value), cell.attachment_count))
                    .collect(),
            })
            .collect();
        expected.sort_by_key(|entry| (entry.section.variable, entry.section.indices.start));
        assert_eq!(driver.observe_table(device), expected);
    }
}

fn iter_cells() -> impl Iterator<Item = CellAddress> {
    (0..create_oracle().collect_host_values().len())
        .flat_map(|variable| CellRange { variable, indices: 0..LEN }.iter_cells())
}

fn get_clauses(directive: &OracleDirective) -> &[OracleClause] {
    match directive {
        OracleDirective::BeginRegion(clauses)
        | OracleDirective::EnterData(clauses)
        | OracleDirective::ExitData { clauses, .. } => clauses,
        _ => &[],
    }
}

fn with_clauses(mut directive: OracleDirective, change: impl FnOnce(&mut Vec<OracleClause>)) -> OracleDirective {
    if let OracleDirective::BeginRegion(clauses)
    | OracleDirective::EnterData(clauses)
    | OracleDirective::ExitData { clauses, .. } = &mut directive
    {
        change(clauses);
    }
    directive
}

/// The directives that stay valid when their clauses are changed.
fn rewrite_clauses(directives: Vec<OracleDirective>, change: impl Fn(&mut Vec<OracleClause>)) -> Vec<OracleDirective> {
    let mut oracle = create_oracle();
    directives
        .into_iter()
        .map(|directive| with_clauses(directive, &change))
        .filter(|directive| oracle.apply_atomically(directive).is_ok())
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn values_counters_and_pointers_match_the_oracle(directives in arbitrary_valid_sequence(), trace: bool) {
        let mut driver = MachineDriver::new(trace);
let mut oracle = create_oracle();
        for directive in &directives {
            oracle.apply_atomically(directive).unwrap();
            driver.apply_directive(directive).unwrap();
            assert_same_state(&mut driver, &oracle);
        }
    }

    #[test]
    fn machine_errors_match_oracle_errors(directives in arbitrary_valid_sequence(), attempts in any_sequence()) {
        let mut driver = MachineDriver::new(false);
let mut oracle = create_oracle();
        for directive in &directives {
            oracle.apply_atomically(directive).unwrap();
            driver.apply_directive(directive).unwrap();
        }
        let fault = |directive| oracle.clone().apply_atomically(directive).err().filter(|&fault| fault != OracleError::Invalid);
        if let Some((directive, expected)) = attempts.iter().find_map(|directive| Some((directive, fault(directive)?))) {
            let actual = match driver.apply_directive(directive).unwrap_err().kind() {
                ErrorKind::NotPresent { .. } => OracleError::NotPresent,
                ErrorKind::PartlyPresent { .. } => OracleError::PartlyPresent,
                ErrorKind::UpdateOfAttachedPointer { .. } => OracleError::UpdateOfAttachedPointer,
                other => panic!("{other:?}"),
            };
            prop_assert_eq!(actual, expected);
        }
    }

    /// A read forces the machine's deferred comparisons, so the test varies the `interval` between reads.
    #[test]
    fn stale_reads_match_the_shared_memory_model(
        directives in arbitrary_valid_sequence(), trace: bool, interval in 1..20usize,
    ) {
        let mut driver = MachineDriver::new(trace);
let mut oracle = create_oracle();
        for (step, directive) in directives.iter().enumerate() {
            oracle.apply_atomically(directive).unwrap();
            driver.apply_directive(directive).unwrap();
            let cells = iter_cells().filter(|&cell| !is_pointer(cell) && (directives.len() - 1 - step) % interval == 0);
            for (side, cell) in cells.flat_map(|cell| [(MemorySide::Device, cell), (MemorySide::Host, cell)]) {
                let Ok(reading) = oracle.read_cell(side, cell) else { continue };
                let hazard = driver.read_cell(side, cell);
                let agrees = match (reading.value, reading.shared_value, &hazard) {
                    // The latest value may be in the other memory space, or discarded.
                    (CellValue::Undefined, latest, Some(Hazard::Stale { .. })) => latest != CellValue::Undefined,
                    (CellValue::Undefined, _, hazard) => matches!(hazard, Some(Hazard::Uninitialized { .. })),
                    // Zeroing is not a write by the program, and shared memory would not be zeroed.
                    (CellValue::Number(0), _, hazard) => !matches!(hazard, Some(Hazard::Uninitialized { .. })),
                    (value, latest, None) => value == latest,
                    (value, latest, Some(hazard)) => value != latest && matches!(hazard, Hazard::Stale { .. }),
                };
                prop_assert!(agrees, "step {step}: {side:?} {cell:?} gets {reading:?}, and the machine says {hazard:?}");
            }
        }
    }

    #[test]
    fn a_balanced_sequence_leaves_the_table_empty(directives in arbitrary_valid_sequence()) {
        let mut driver = MachineDriver::new(false);
let mut oracle = create_oracle();
let mut undo = Vec::new();
        for directive in directives.iter().filter(|directive| !matches!(directive, OracleDirective::ExitData { .. })) {
            let sections: Vec<_> = get_clauses(directive).iter().filter(|clause| clause.keyword != ClauseKeyword::Attach).map(|clause| oracle.resolve_operand(&clause.operand)).collect();
            if oracle.apply_atomically(directive).is_err() {
                continue;
            }
            driver.apply_directive(directive).unwrap();
            for section in sections.into_iter().flatten().flatten().filter(|_| matches!(directive, OracleDirective::EnterData(_))) {
                let delete = OracleClause::new(ClauseKeyword::Delete, OracleOperand::Range(section));
                undo.push(OracleDirective::SetDevice(driver.machine.device_num()));
                undo.push(OracleDirective::ExitData { clauses: vec![delete], finalize: false });
            }
        }
        undo.extend(vec![OracleDirective::EndRegion; oracle.count_open_regions()]);
        undo.iter().for_each(|directive| driver.apply_directive(directive).unwrap());
        prop_assert_eq!(driver.observe_tables().concat(), []);
        prop_assert!((0..DEVICES).all(|device| driver.machine.available_device_bytes(device) == driver.machine.config().device_memory));
    }

    #[test]
    fn transfers_occur_only_on_counter_transitions_or_update(directives in any_sequence()) {
        let mut driver = MachineDriver::new(true);
        for directive in rewrite_clauses(directives, |clauses| clauses.iter_mut().for_each(|clause| *clause = OracleClause { always_in: false, always_out: false, ..clause.clone() })) {
            let before = driver.observe_host();
            driver.apply_directive(&directive).unwrap();
            let events: Vec<_> = driver.machine.take_events().into_iter().map(|event| event.kind).collect();
            let crosses_zero = |moved: Span| events.iter().any(|event| {
                matches!(event, EventKind::ReferenceCountChange { entry, before, after, .. } if entry.contains(moved) && before.is_zero() != after.is_zero())
            });
            let moved: Vec<_> = events.iter().filter_map(|event| if let EventKind::Transfer { data, .. } = event { Some(*data) } else { None }).collect();
            assert!(matches!(directive, OracleDirective::Update { .. }) || moved.iter().all(|&data| crosses_zero(data)));
            assert!(matches!(directive, OracleDirective::Write { .. }) || !moved.is_empty() || driver.observe_host() == before);
        }
    }

    #[test]
    fn clause_order_does_not_affect_state(directives in any_sequence(), rotation in 0..3usize) {
        // One pointer cannot be attached to two sections at once, in any order.
        let deduplicate_pointers = |clauses: &mut Vec<OracleClause>| {
            let mut pointers = Vec::new();
            clauses.retain(|clause| match clause.operand {
                OracleOperand::PointerTarget { pointer, .. } => (!pointers.contains(&pointer), pointers.push(pointer)).0,
                OracleOperand::Range(_) => true,
            });
        };
        let mut written = MachineDriver::new(false);
let mut shuffled = MachineDriver::new(false);
        for directive in rewrite_clauses(directives, deduplicate_pointers) {
            written.apply_directive(&directive).unwrap();
            shuffled.apply_directive(&with_clauses(directive, |clauses| {
                let by = rotation % clauses.len();
                clauses.reverse();
                clauses.rotate_left(by);
            })).unwrap();
            prop_assert_eq!((written.observe_host(), written.observe_tables()), (shuffled.observe_host(), shuffled.observe_tables()));
        }
    }

    #[test]
    fn exit_data_never_releases_a_structured_reference(directives in arbitrary_valid_sequence()) {
        let mut driver = MachineDriver::new(false);
        let structured = |driver: &mut MachineDriver| -> Vec<_> {
            driver.observe_tables().concat().into_iter().map(|entry| (entry.section, entry.counters.0)).filter(|entry| entry.1 > 0).collect()
        };
        for directive in &directives {
            let before = structured(&mut driver);
            driver.apply_directive(directive).unwrap();
            assert!(!matches!(directive, OracleDirective::ExitData { .. }) || structured(&mut driver) == before);
        }
    }

    #[test]
    fn copyout_restores_host_pointers(directives in arbitrary_valid_sequence()) {
        let mut driver = MachineDriver::new(false);
        for directive in &directives {
            driver.apply_directive(directive).unwrap();
            prop_assert!(!driver.observe_host().concat().iter().any(|value| matches!(value, ObservedValue::DevicePointer(_) | ObservedValue::Dangling)));
        }
    }

    #[test]
    fn devices_are_independent(directives in arbitrary_valid_sequence()) {
        let mut driver = MachineDriver::new(false);
let mut regions = Vec::new();
        for directive in &directives {
            let mut active_device = driver.machine.device_num();
            match directive {
                OracleDirective::BeginRegion(_) => regions.push(active_device),
                OracleDirective::EndRegion => active_device = regions.pop().unwrap(),
                _ => {}
            }
            let other = driver.observe_table(1 - active_device);
            driver.apply_directive(directive).unwrap();
            prop_assert_eq!(driver.observe_table(1 - active_device), other);
        }
    }
}
