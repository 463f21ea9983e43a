//! The variable, or the part of one, that an address refers to. The visibility of clauses is lexical (IMP-1).

use smallvec::SmallVec;

use super::clause::is_listed;
use crate::code::{CodeBuilder, DirectiveCode, PortabilityWarning};
use crate::ir::OpKind::*;
use crate::ir::{Attributes, DYNAMIC_FIELD, Op, Type, TypeKind, ValueId, acc, arith, fir, llvm};
use crate::lower::address::{AddressStep, get_global_symbol, walk_address};
use crate::lower::lowering::Lowering;
use crate::lower::memory::get_pointee_type;

pub fn find_access_path<'m>(lowering: &Lowering<'_, 'm>, address: ValueId) -> AccessPath<'m> {
    let mut path = AccessPath {
        root: PathRoot::Value(address),
        steps: SmallVec::new(),
        steps_in_target: None,
        declared: None,
        is_optional: false,
    };
    for (op, step) in walk_address(lowering.module, address) {
        let declare_clause = find_declare_clause(&op.operation().attributes);
        path.declared = path.declared.or(declare_clause.map(|clause| (clause, step == AddressStep::Declaration)));
        path.is_optional |= op.get_attribute(fir::VARIABLE_FLAGS).contains("optional");
        match step {
            AddressStep::Global => {
                let symbol = get_global_symbol(op).unwrap_or_default();
                let global = lowering.program.resolve_symbol(op, symbol);
                let clause = global.and_then(|global| find_declare_clause(&global.operation().attributes));
                path.declared = clause.map(|clause| (clause, true)).or(path.declared);
                path.root = PathRoot::Global(symbol);
                break;
            }
            AddressStep::Member => path.steps.extend(decode_path_steps(lowering, op).into_iter().rev()),
            AddressStep::Element | AddressStep::Subview | AddressStep::Section => {
                path.steps.push(PathStep::Computed(op.results[0]))
            }
            AddressStep::Load if matches!(lowering.get_type_kind(op.results[0]), TypeKind::Box { .. }) => {
                path.steps_in_target.get_or_insert(path.steps.len());
            }
            AddressStep::Load if op.kind == LlvmLoad => {
                path.steps_in_target.get_or_insert(path.steps.len());
                path.steps.push(PathStep::Dereference);
            }
            AddressStep::Declaration | AddressStep::Conversion | AddressStep::Wrapper => {}
            AddressStep::DataEntry if !is_privatization(op) => {}
            _ => break,
        }
        path.root = PathRoot::Value(op.operands[0]);
    }
    path.steps.reverse();
    path.declared = path.declared.filter(|_| path.count_steps_to_pointer() == 0);
    path
}

/// The whole array or structure that `address` selects an element or a member of, if it has no name of its own.
///
/// A descriptor has none: a clause on it maps its target.
pub fn find_enclosing_aggregate(lowering: &Lowering<'_, '_>, address: ValueId) -> Option<ValueId> {
    let types = lowering.types;
    let get_element_type = |value| types.get_element_type(types.get_data_type(lowering.type_of(value)));
    if get_pointee_type(lowering, address).is_ok_and(|ty| matches!(types[ty], TypeKind::Box { .. })) {
        return None;
    }
    let mut aggregate = None;
    for (op, step) in walk_address(lowering.module, address) {
        match step {
            AddressStep::Element | AddressStep::Member | AddressStep::Subview | AddressStep::Reinterpretation => {
                aggregate = Some(op.operands[0])
            }
            // A conversion to another type gives a variable in a common block or an equivalence.
            AddressStep::Conversion if get_element_type(op.results[0]) == get_element_type(op.operands[0]) => {}
            AddressStep::DataEntry if !is_privatization(op) && !is_listed(lowering, op) => {}
            _ => break,
        }
    }
    aggregate
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PathRoot<'m> {
    Value(ValueId),
    Global(&'m str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PathStep {
    /// A member, or a constant offset in a common block.
    Fixed(i64),
    /// An element or a section, which compares equal only to itself.
    Computed(ValueId),
    /// From a pointer of C to its target.
    Dereference,
}

#[derive(Clone)]
pub struct AccessPath<'m> {
    root: PathRoot<'m>,
    steps: SmallVec<PathStep, 2>,
    /// The number of final steps inside the target of a pointer, if the path dereferences one.
    steps_in_target: Option<usize>,
    /// The clause of a `declare` that names the variable, and whether it applies wherever the name is in scope.
    pub declared: Option<(&'m str, bool)>,
    pub is_optional: bool,
}

impl AccessPath<'_> {
    /// Whether `part` equals this path or is contained in it.
    pub fn contains_path(&self, part: &Self) -> bool {
        self.root == part.root && part.steps.starts_with(&self.steps)
    }

    /// Whether a clause on this path maps `part`. It does not map the targets of pointer members (PRES-9).
    pub fn maps_path(&self, part: &Self) -> bool {
        self.contains_path(part) && part.count_steps_to_pointer() <= self.steps.len()
    }

    /// Whether this path is the target of the pointer `pointer`.
    pub fn is_target_of(&self, pointer: &Self) -> bool {
        pointer.contains_path(self) && self.steps[pointer.steps.len()..] == [PathStep::Dereference]
    }

    /// Whether this path is the target of a pointer of C that `parent` contains.
    pub fn is_target_of_member(&self, parent: &Self) -> bool {
        let find_dereference =
            || self.steps[parent.steps.len()..].iter().position(|&step| step == PathStep::Dereference);
        parent.contains_path(self)
            && find_dereference().is_some_and(|index| parent.steps.len() + index + 1 == self.steps.len())
    }

    /// Removes the selection of a substring, a complex part or a section, and the subscripts that precede it.
    pub fn remove_part(&mut self) {
        let old_count = self.steps.len();
        self.steps.pop();
        while self.steps.pop_if(|step| matches!(step, PathStep::Computed(_))).is_some() {}
        self.steps_in_target = self.steps_in_target.map(|count| count.saturating_sub(old_count - self.steps.len()));
    }

    fn count_steps_to_pointer(&self) -> usize {
        self.steps_in_target.map_or(0, |is_nested| self.steps.len() - is_nested)
    }
}

fn find_declare_clause(attributes: &Attributes) -> Option<&str> {
    attributes.read(acc::DECLARE)?.read(acc::DATA_CLAUSE)
}

pub fn is_privatization(op: Op<'_>) -> bool {
    matches!(op.kind, AccPrivate | AccFirstprivate | AccReduction)
}

fn decode_path_steps<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> SmallVec<PathStep, 2> {
    let constant = |&value: &ValueId| {
        let constant = lowering.module.get_defining_op(value).filter(|definition| definition.kind == ArithConstant);
        constant
            .and_then(|constant| constant.get_attribute(arith::INTEGER_VALUE))
            .map_or(PathStep::Computed(op.results[0]), PathStep::Fixed)
    };
    let mut dynamic = op.operands[1..].iter().map(constant);
    let fields = op.get_attribute(fir::FIELD_INDICES).iter().chain(op.get_attribute(llvm::RAW_INDICES));
    let mut steps: SmallVec<_, _> = fields
        .filter_map(|&index| if index == DYNAMIC_FIELD { dynamic.next() } else { Some(PathStep::Fixed(index)) })
        .collect();
    steps.extend(dynamic);
    steps
}

/// Emits a warning for an access to `device_resident` data, which is reported if the host executes it (DEC-5).
pub fn check_device_residence(lowering: &mut Lowering<'_, '_>, address: ValueId, accessed: Type) {
    if !matches!(lowering.types[accessed], TypeKind::Box { .. })
        && find_access_path(lowering, address)
            .declared
            .is_some_and(|(clause, _)| clause == "acc_declare_device_resident")
        && !lowering.op.ancestors().any(|outer| outer.kind.is_compute_construct())
    {
        lowering.emit_directive(DirectiveCode::Warn(PortabilityWarning::DeviceResidentOnHost));
    }
}
