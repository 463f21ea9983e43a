//! Random sequences of directives, over two arrays and a parent that has pointers to them.

use std::ops::Range;

use accsim::testgen::oracle::{
    CellAddress, CellRange, CellValue, ClauseKeyword, MemorySide, Oracle, OracleClause, OracleDirective, OracleOperand,
};
use proptest::prelude::*;
use proptest::sample::select;

pub const DEVICES: usize = 2;
pub const LEN: usize = 4;
const PARENT: usize = 2;

/// The parent's cells from this one on are its pointers.
const FIRST_POINTER: usize = 2;

pub fn is_pointer(cell: CellAddress) -> bool {
    cell.variable == PARENT && cell.index >= FIRST_POINTER
}

pub fn create_oracle() -> Oracle {
    use CellValue::{HostPointer, Number, Undefined};
    let variables = vec![
        vec![Number(1), Number(2), Number(3), Number(4)],
        vec![Number(1), Undefined, Number(1), Number(2)],
        vec![Number(1), Number(2), HostPointer(0), HostPointer(1)],
    ];
    Oracle::new(variables, DEVICES)
}

fn any_indices() -> impl Strategy<Value = Range<usize>> {
    prop_oneof![2 => Just(0..LEN), 1 => (0..LEN, 0..LEN).prop_map(|(a, b)| a.min(b)..a.max(b) + 1)]
}

fn any_pointer() -> impl Strategy<Value = CellAddress> {
    (FIRST_POINTER..LEN).prop_map(|index| CellAddress { variable: PARENT, index })
}

fn any_operand() -> impl Strategy<Value = OracleOperand> {
    prop_oneof![
        3 => (0..=PARENT, any_indices()).prop_map(|(variable, cells)| OracleOperand::Range(CellRange { variable, indices: cells })),
        1 => (any_pointer(), any_indices()).prop_map(|(pointer, cells)| OracleOperand::PointerTarget { pointer, indices: Some(cells) }),
    ]
}

fn any_clauses(
    keywords: &'static [ClauseKeyword],
    pointer_keyword: ClauseKeyword,
) -> impl Strategy<Value = Vec<OracleClause>> {
    let rare = || prop::bool::weighted(0.15);
    let counting = (select(keywords), any_operand(), rare(), rare(), rare()).prop_map(
        |(keyword, data, zero, always_in, always_out)| OracleClause {
            keyword,
            operand: data,
            zero: zero && matches!(keyword, ClauseKeyword::Create | ClauseKeyword::Copyout),
            always_in,
            always_out,
        },
    );
    let attaching = any_pointer().prop_map(move |pointer| OracleClause {
        keyword: pointer_keyword,
        operand: OracleOperand::PointerTarget { pointer, indices: None },
        zero: false,
        always_in: false,
        always_out: false,
    });
    prop::collection::vec(prop_oneof![6 => counting, 1 => attaching], 1..4)
}

fn any_side() -> impl Strategy<Value = MemorySide> {
    select(&[MemorySide::Host, MemorySide::Device][..])
}

fn any_directive() -> impl Strategy<Value = OracleDirective> {
    use ClauseKeyword::*;
    // The value range is small, so that host and device often hold equal values.
    let number = (any_side(), 0..=PARENT, any_indices(), 1..4i64).prop_map(|(side, variable, mut cells, number)| {
        if variable == PARENT {
            cells = cells.start % FIRST_POINTER..FIRST_POINTER;
        }
        OracleDirective::Write { side, range: CellRange { variable, indices: cells }, value: CellValue::Number(number) }
    });
    let targets = select(&[CellValue::NULL, CellValue::HostPointer(0), CellValue::HostPointer(1)][..]);
    prop_oneof![
        3 => any_clauses(&[Copy, Copyin, Copyout, Create, Present, NoCreate], Attach).prop_map(OracleDirective::BeginRegion),
        3 => Just(OracleDirective::EndRegion),
        3 => any_clauses(&[Copyin, Create], Attach).prop_map(OracleDirective::EnterData),
        3 => (any_clauses(&[Copyout, Delete], Detach), prop::bool::weighted(0.3))
            .prop_map(|(clauses, finalize)| OracleDirective::ExitData { clauses, finalize }),
        3 => (prop::collection::vec((any_side(), any_operand()), 1..3), any::<bool>())
            .prop_map(|(clauses, if_present)| OracleDirective::Update { clauses, if_present }),
        1 => (0..DEVICES).prop_map(OracleDirective::SetDevice),
        6 => number,
        1 => (any_pointer(), targets).prop_map(|(pointer, value)| OracleDirective::Write { side: MemorySide::Host, range: pointer.into(), value }),
    ]
}

/// Generates sequences that may contain invalid directives.
pub fn any_sequence() -> impl Strategy<Value = Vec<OracleDirective>> {
    prop::collection::vec(any_directive(), 1..60)
}

pub fn arbitrary_valid_sequence() -> impl Strategy<Value = Vec<OracleDirective>> {
    any_sequence().prop_map(|mut directives| {
        let mut oracle = create_oracle();
        directives.retain(|directive| oracle.apply_atomically(directive).is_ok());
        directives
    })
}
