//! From data operations to clauses: their variables, sections and actions.

use accsim_sim::{Action, ClauseModifiers};
use smallvec::SmallVec;

use super::pointer::split_pointer_targets;
use crate::abi::descriptor::DescriptorHeader;
use crate::code::{
    AbsentDataPolicy, ArrayDimensions, ArrayView, ClauseCode, ClauseOrigin, ClauseVariable, CodeBuilder, DirectiveCode,
    PointerTarget, Pure, Result, SectionBounds, Slot, SlotList, UnsupportedFeature,
};
use crate::ir::OpKind::*;
use crate::ir::{Op, Type, TypeKind, ValueId, acc, fir, source};
use crate::lower::address::{AddressStep, walk_address};
use crate::lower::dialects::fir::descriptor::decode_shape;
use crate::lower::dialects::fir::inquiry::emit_header_field;
use crate::lower::dialects::llvm::memory::find_variable_type;
use crate::lower::dialects::memref::emit_memref_view;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{decode_descriptor, emit_element_bytes, get_extents, get_pointee_type};
use crate::lower::site::SiteRole;
use crate::lower::variable::find_scalar_type;

/// The data that `value` refers to (BND-7). If neither its type nor its definition gives the layout, `entry` may.
pub fn lower_clause_variable<'m>(
    lowering: &mut Lowering<'_, 'm>,
    value: ValueId,
    entry: Option<Op<'m>>,
) -> Result<ClauseVariable> {
    let view = match *lowering.get_type_kind(value) {
        TypeKind::Box { .. } => {
            let words = lowering.get_slots(value);
            let rank = emit_header_field(lowering, words[2], DescriptorHeader::RANK_SHIFT);
            return Ok(ClauseVariable::Data { view: decode_descriptor(&words), rank });
        }
        TypeKind::Pointer { pointee, .. } if matches!(lowering.types[pointee], TypeKind::Box { .. }) => {
            return Ok(ClauseVariable::Descriptor(lowering.get_slot(value)));
        }
        TypeKind::MemRef { .. } => {
            let mut view = emit_memref_view(lowering, value)?;
            sort_by_stride(lowering, value, &mut view.dimensions);
            view
        }
        TypeKind::BoxChar(kind) => {
            let element_bytes = lowering.emit_with_constant(Pure::Mul, lowering.get_slots(value)[1], kind.into());
            ArrayView { base: lowering.get_slot(value), element_bytes, dimensions: ArrayDimensions::new() }
        }
        TypeKind::Pointer { .. } | TypeKind::LlvmPointer(_) => create_reference_view(lowering, value, entry)?,
        _ => return Err(UnsupportedFeature::new("a data clause on a value of this type")),
    };
    let rank = lowering.intern_unsigned(view.dimensions.len() as u64);
    Ok(ClauseVariable::Data { view, rank })
}

/// Orders `items`, one for each dimension of a memref from its last, by the strides of a static layout.
fn sort_by_stride<T: Copy>(lowering: &Lowering<'_, '_>, value: ValueId, items: &mut [T]) {
    if let TypeKind::MemRef { layout: Some(layout), .. } = lowering.get_type_kind(value)
        && layout.strides.iter().all(Option::is_some)
    {
        let mut sorted: Vec<_> = layout.strides.iter().rev().zip(items.iter().copied()).collect();
        sorted.sort_by_key(|entry| entry.0);
        items.iter_mut().zip(sorted).for_each(|(item, entry)| *item = entry.1);
    }
}

/// The extents and the length that the definition of `reference` gives to its data of type `ty`.
fn find_reference_layout(lowering: &mut Lowering<'_, '_>, reference: ValueId, ty: Type) -> Option<ReferenceLayout> {
    let (op, _) = walk_address(lowering.module, reference)
        .find(|(_, step)| !matches!(step, AddressStep::Conversion | AddressStep::DataEntry))?;
    let len = op.get_operand(fir::TYPE_PARAMETERS).map(|len| lowering.get_slot(len));
    match op.kind {
        FirDeclare => {
            let extents = decode_shape(lowering, op.get_operand(fir::SHAPE)).extents;
            Some(ReferenceLayout::Declared((!extents.is_empty()).then_some(extents), len))
        }
        FirAlloca | FirAllocmem => {
            let mut dynamic_extents = lowering.get_first_slots(op.get_operands(fir::SHAPE)).into_iter();
            Some(ReferenceLayout::Declared(get_extents(lowering, ty, &mut dynamic_extents), len))
        }
        FirUnboxchar => Some(ReferenceLayout::Declared(None, Some(lowering.get_slot(*op.results.get(1)?)))),
        FirBoxAddr if matches!(lowering.get_type_kind(op.operands[0]), TypeKind::Box { .. }) => {
            Some(ReferenceLayout::Descriptor(decode_descriptor(&lowering.get_slots(op.operands[0]))))
        }
        _ => None,
    }
}

/// The slot indices of an `acc.bounds`. An omitted extent is -1, and an omitted stride is 0.
const FIRST: usize = 0;

const COUNT: usize = 1;

const EXTENT: usize = 2;

const STRIDE: usize = 3;

pub type EntryOps<'m> = SmallVec<Op<'m>, 3>;

/// The variable of a data entry operation.
pub fn get_variable(entry: Op<'_>) -> ValueId {
    entry.operands[0]
}

/// Adds the modifiers of `op`, from its `modifiers` attribute and from the suffix of its data clause.
fn add_modifiers(modifiers: &mut ClauseModifiers, op: Op<'_>) {
    let clause = op.get_attribute(acc::DATA_CLAUSE).unwrap_or_default();
    let mut zero = clause.ends_with("zero");
    let mut readonly = clause.ends_with("readonly");
    for flag in op.get_attribute(acc::MODIFIERS).iter() {
        zero |= flag == "zero";
        readonly |= flag == "readonly";
        modifiers.always_in |= matches!(flag, "always" | "alwaysin");
        modifiers.always_out |= matches!(flag, "always" | "alwaysout");
    }
    modifiers.zero |= zero;
    modifiers.readonly |= readonly && op.kind.is_data_entry();
}

pub fn lower_bounds<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let [first, last, extent, stride] = [acc::LOWERBOUND, acc::UPPERBOUND, acc::EXTENT, acc::STRIDE]
        .map(|group| op.get_operand(group).map(|operand| lowering.get_slot(operand)));
    let first = first.unwrap_or(Slot::ZERO);
    let extent = extent.unwrap_or_else(|| lowering.intern_integer(-1));
    // BND-2.
    let count = last.map_or(extent, |last| {
        let span = lowering.emit_binary(Pure::Sub, last, first);
        lowering.emit_binary(Pure::Add, span, Slot::ONE)
    });
    lowering.bind_results(&[first, count, extent, stride.unwrap_or(Slot::ZERO)])
}

pub fn lower_bounds_inquiry<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let words = lowering.get_slots(op.operands[0]);
    let &[first, count, _, stride] = &words[..] else { return Err(lowering.reject_operation()) };
    let word = match op.kind {
        AccGetLowerbound => first,
        AccGetExtent => count,
        AccGetStride => lowering.emit_select(stride, stride, Slot::ONE),
        _ => {
            let end = lowering.emit_binary(Pure::Add, first, count);
            lowering.emit_binary(Pure::Sub, end, Slot::ONE)
        }
    };
    lowering.bind_results(&[word])
}

fn get_bounds_slot(lowering: &Lowering<'_, '_>, bounds: ValueId, position: usize) -> Slot {
    lowering.program.values.get_slots(bounds).get(position).copied().unwrap_or(Slot::ZERO)
}

/// The first index, the length and the stride of `bounds`.
pub fn get_bounds_slots(lowering: &Lowering<'_, '_>, bounds: ValueId) -> [Slot; 3] {
    [FIRST, COUNT, STRIDE].map(|position| get_bounds_slot(lowering, bounds, position))
}

/// The variable and the section that a data operation names.
pub fn lower_section<'m>(
    lowering: &mut Lowering<'_, 'm>,
    entry: Op<'m>,
) -> Result<(ClauseVariable, Vec<SectionBounds>)> {
    let value = get_variable(entry);
    let mut bounds = entry.get_operands(acc::BOUNDS);
    if let &[only] = bounds
        && lowering.module.get_defining_op(only).is_some_and(|op| op.get_attribute(source::BYTE_COUNT))
    {
        let base = locate_pointer(lowering, value)?.0;
        let element_bytes = lowering.emit_binary(Pure::Max, get_bounds_slot(lowering, only, COUNT), Slot::ZERO);
        let view = ArrayView { base, element_bytes, dimensions: ArrayDimensions::new() };
        return Ok((ClauseVariable::Data { view, rank: Slot::ZERO }, Vec::new()));
    }
    let mut variable = lower_clause_variable(lowering, value, Some(entry))?;
    if let ClauseVariable::Data { view, .. } = &mut variable
        && let targets = split_pointer_targets(lowering, &mut bounds, view.element_bytes)
        && !targets.is_empty()
    {
        view.dimensions.drain(..view.dimensions.len().saturating_sub(bounds.len()));
        view.element_bytes = lowering.intern_unsigned(PointerTarget::POINTER_BYTES);
        variable = ClauseVariable::PointerArray { view: view.clone(), targets };
    }
    let rank = match &variable {
        ClauseVariable::PointerArray { view, .. } => Some(view.dimensions.len()),
        ClauseVariable::Data { view, .. } if !matches!(lowering.get_type_kind(value), TypeKind::Box { .. }) => {
            Some(view.dimensions.len())
        }
        _ => lowering
            .layouts()
            .find_rank(lowering.types.get_pointee(lowering.type_of(value)).unwrap_or(lowering.type_of(value))),
    };
    // FL-5.
    if !bounds.is_empty() && rank.is_some_and(|rank| rank != bounds.len()) {
        return Err(UnsupportedFeature::new("a section without exactly one `acc.bounds` for each dimension"));
    }
    let data_type = lowering.types.get_data_type(lowering.type_of(value));
    let is_checked =
        lowering.program.options.checks_bounds && matches!(lowering.types[data_type], TypeKind::Array { .. });
    // Without an upper bound, `extent` is that of the section, and may be all that is known of the array (BND-2).
    let find_checked_lower = |bounds| {
        let op = lowering
            .module
            .get_defining_op(bounds)
            .filter(|op| is_checked && op.get_operand(acc::UPPERBOUND).is_some())?;
        Some(lowering.get_slot(op.get_operand(acc::START_INDEX)?))
    };
    let decode_bounds = |&bounds| SectionBounds {
        checked_lower: find_checked_lower(bounds),
        first: get_bounds_slot(lowering, bounds, FIRST),
        count: get_bounds_slot(lowering, bounds, COUNT),
    };
    let mut section: Vec<_> = bounds.iter().map(decode_bounds).collect();
    sort_by_stride(lowering, value, &mut section);
    Ok((variable, section))
}

fn create_reference_view<'m>(
    lowering: &mut Lowering<'_, 'm>,
    value: ValueId,
    entry: Option<Op<'m>>,
) -> Result<ArrayView> {
    let bounds = entry.map_or(&[][..], |entry| entry.get_operands(acc::BOUNDS));
    let ty = lowering.types.get_pointee(lowering.type_of(value)).or_else(|| entry?.get_attribute(acc::VAR_TYPE));
    let ty = ty.filter(|&ty| lowering.types[ty] != TypeKind::None);
    let base = lowering.get_slot(value);
    let unknown = lowering.intern_integer(-1);
    let unsized_view = ArrayView {
        base,
        element_bytes: Slot::ONE,
        dimensions: lowering.emit_contiguous_dimensions(Slot::ONE, &[unknown]),
    };
    let Some(ty) = ty else {
        let Some((ty, count)) = find_variable_type(lowering, value) else { return Ok(unsized_view) };
        let size = emit_element_bytes(lowering, ty, None)?;
        let element_bytes = lowering.emit_array_size(size, count.map(|count| lowering.get_slot(count)));
        return Ok(ArrayView { base, element_bytes, dimensions: ArrayDimensions::new() });
    };
    let mut extents = get_extents(lowering, ty, &mut std::iter::empty());
    let mut len = None;
    if lowering.layouts().compute_size(ty).is_err() {
        match find_reference_layout(lowering, value, ty) {
            Some(ReferenceLayout::Descriptor(view)) => return Ok(view),
            Some(ReferenceLayout::Declared(declared, explicit)) => (extents, len) = (extents.or(declared), explicit),
            None => {}
        }
    }
    let Ok(element_bytes) = emit_element_bytes(lowering, ty, len) else { return Ok(unsized_view) };
    let dimensions = match extents {
        Some(extents) if !extents.is_empty() || bounds.is_empty() => {
            lowering.emit_contiguous_dimensions(element_bytes, &extents)
        }
        _ if bounds.is_empty() => lowering.emit_contiguous_dimensions(element_bytes, &[unknown]),
        _ => compute_bounds_dimensions(lowering, bounds, element_bytes),
    };
    Ok(ArrayView { base, element_bytes, dimensions })
}

/// The dimensions of an array whose layout only its `bounds` give (BND-4).
fn compute_bounds_dimensions(
    lowering: &mut Lowering<'_, '_>,
    bounds: &[ValueId],
    element_bytes: Slot,
) -> ArrayDimensions {
    let extents: SlotList = bounds.iter().map(|&bounds| get_bounds_slot(lowering, bounds, EXTENT)).collect();
    let mut dimensions = lowering.emit_contiguous_dimensions(element_bytes, &extents);
    for (dimension, &bounds) in dimensions.iter_mut().zip(bounds) {
        let in_bytes = lowering
            .module
            .get_defining_op(bounds)
            .is_some_and(|definition| definition.get_attribute(acc::STRIDE_IN_BYTES));
        let explicit = lowering.emit_binary(
            Pure::Mul,
            get_bounds_slot(lowering, bounds, STRIDE),
            if in_bytes { Slot::ONE } else { element_bytes },
        );
        dimension.stride = lowering.emit_select(explicit, explicit, dimension.stride);
    }
    dimensions
}

/// The data exit operation of `entry`: the first after the current operation, if that lists `entry`, or else the first.
pub fn find_exit_op<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>) -> Option<Op<'m>> {
    let users = lowering.iter_users(entry.results[0]);
    let later_users = users.clone().skip_while(|user| user.id != lowering.op.id);
    later_users.chain(users).find(|user| user.kind.is_data_exit())
}

/// The operations that define a construct's operands.
pub fn collect_entry_ops<'m, 'v>(
    lowering: &Lowering<'_, 'm>,
    operands: impl IntoIterator<Item = &'v ValueId>,
) -> Result<EntryOps<'m>> {
    let mut entries = EntryOps::new();
    for &operand in operands {
        entries.push(get_entry_op(lowering, operand)?);
    }
    Ok(entries)
}

pub fn get_entry_op<'m>(lowering: &Lowering<'_, 'm>, operand: ValueId) -> Result<Op<'m>> {
    let entry = lowering.module.get_defining_op(operand).filter(|definition| definition.kind.is_data_entry());
    entry.ok_or_else(|| lowering.reject_form("with an operand that is not a data entry operation"))
}

/// The clauses of `entries`, each combined with its exit operation.
pub fn lower_region_clauses<'m>(lowering: &mut Lowering<'_, 'm>, entries: &[Op<'m>]) -> Result<Vec<ClauseCode>> {
    let mut clauses = Vec::with_capacity(entries.len());
    for &entry in entries {
        for &action in select_actions(lowering, entry)? {
            clauses.push(lower_clause(lowering, entry, action)?);
        }
    }
    Ok(clauses)
}

/// The actions of `entry`. There are two if no single clause is equivalent.
fn select_actions<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>) -> Result<&'static [Action]> {
    let copies_out = find_exit_op(lowering, entry).is_some_and(|exit| exit.kind == AccCopyout);
    Ok(match (entry.kind, copies_out) {
        (AccCopyin, true) => &[Action::Copy],
        (AccCopyin, false) => &[Action::Copyin],
        (AccCreate | AccDeclareDeviceResident, true) => &[Action::Copyout],
        (AccCreate | AccDeclareDeviceResident, false) => &[Action::Create],
        (AccPresent, true) => &[Action::Present, Action::Copyout],
        (AccPresent, false) => &[Action::Present],
        (AccNocreate, false) => &[Action::NoCreate],
        (AccAttach, _) => &[Action::Attach],
        (AccDeviceptr | AccDeclareLink | AccGetdeviceptr | AccCache | AccFirstprivateMap, false) => &[],
        _ => {
            return Err(UnsupportedFeature::new(format!(
                "`{}` in this construct, or with this exit operation",
                entry.name()
            )));
        }
    })
}

pub fn lower_clause<'m>(lowering: &mut Lowering<'_, 'm>, entry: Op<'m>, action: Action) -> Result<ClauseCode> {
    let value = get_variable(entry);
    let exit = find_exit_op(lowering, entry);
    let pointer =
        entry.get_operand(acc::VAR_PTR_PTR).map(|pointer_value| locate_pointer(lowering, pointer_value)).transpose()?;
    let (mut variable, mut bounds) = lower_section(lowering, entry)?;
    if matches!(action, Action::Attach | Action::Detach)
        && pointer.is_none()
        && !matches!(variable, ClauseVariable::Descriptor(_))
    {
        let (address, bytes) = locate_pointer(lowering, value)?;
        (variable, bounds) = (ClauseVariable::Pointer(address, bytes), Vec::new());
    }
    let mut modifiers = ClauseModifiers::default();
    add_modifiers(&mut modifiers, entry);
    exit.into_iter().for_each(|exit| add_modifiers(&mut modifiers, exit));
    let is_pointer = |ty| lowering.types[ty] == TypeKind::LlvmPointer(None);
    let origin = if entry.get_attribute(acc::IMPLICIT) {
        ClauseOrigin::Implicit
    } else if bounds.is_empty() && find_scalar_type(lowering, value).is_some_and(is_pointer) {
        ClauseOrigin::ExplicitPointer
    } else {
        ClauseOrigin::Explicit
    };
    Ok(ClauseCode {
        action,
        modifiers,
        variable,
        bounds,
        pointer,
        origin,
        site: lowering.create_site(entry, SiteRole::Operation),
    })
}

/// The address and the size of the pointer that `value` refers to.
fn locate_pointer(lowering: &mut Lowering<'_, '_>, value: ValueId) -> Result<(Slot, u64)> {
    let address = match lowering.get_type_kind(value) {
        TypeKind::MemRef { .. } => emit_memref_view(lowering, value)?.base,
        _ => lowering.get_slot(value),
    };
    Ok((
        address,
        get_pointee_type(lowering, value)
            .and_then(|ty| lowering.layouts().compute_size(ty))
            .map_or(8, |size| size.bytes),
    ))
}

/// Emits `directive` for `variable`, and returns the slots of `value` with the address that it produces.
pub fn emit_translated_value(
    lowering: &mut Lowering<'_, '_>,
    value: ValueId,
    variable: ClauseVariable,
    directive: impl FnOnce(Slot, ClauseVariable) -> DirectiveCode,
) -> SlotList {
    let to = lowering.code.slots.create_value();
    let mut words = lowering.get_slots(value);
    let start = variable.get_address_slot();
    lowering.emit_directive(directive(to, variable));
    // A memref's data starts after its base.
    words[0] = if words[0] == start {
        to
    } else {
        let base_offset = lowering.emit_binary(Pure::Sub, words[0], start);
        lowering.emit_binary(Pure::Add, to, base_offset)
    };
    words
}

/// Whether the operand of `entry` needs no translation (CL-11). A stored descriptor is still in host memory.
pub fn is_device_address<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>) -> bool {
    let stored = lowering.types.get_pointee(lowering.type_of(get_variable(entry)));
    entry.kind == AccDeviceptr && !stored.is_some_and(|ty| matches!(lowering.types[ty], TypeKind::Box { .. }))
}

/// The result of `entry`: its variable with a device address.
pub fn emit_device_value<'m>(lowering: &mut Lowering<'_, 'm>, entry: Op<'m>) -> Result<SlotList> {
    let value = get_variable(entry);
    if entry.kind == AccCache || is_device_address(lowering, entry) {
        return Ok(lowering.get_slots(value));
    }
    let (variable, bounds) = lower_section(lowering, entry)?;
    Ok(lowering.with_op(entry, |lowering| {
        emit_translated_value(lowering, value, variable, |to, variable| match entry.kind {
            AccFirstprivateMap => DirectiveCode::Stage { to, variable, bounds, copies_data: true },
            _ => DirectiveCode::Bind { to, variable, bounds, absent: AbsentDataPolicy::Keep },
        })
    }))
}

enum ReferenceLayout {
    Descriptor(ArrayView),
    /// The extents and the length of a character type.
    Declared(Option<SlotList>, Option<Slot>),
}

/// Whether the clauses of `op` last for the duration of its region.
pub fn is_data_region(op: Op<'_>) -> bool {
    matches!(op.kind, AccData | AccDeclare | AccKernelEnvironment) || op.kind.is_compute_construct()
}

pub fn get_data_operands(op: Op<'_>) -> &[ValueId] {
    op.get_operands(acc::DATA_OPERANDS)
}

pub fn get_if_condition<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> Slot {
    op.get_operands(acc::IF_COND).first().map_or(Slot::ONE, |&condition| lowering.get_slot(condition))
}

/// Whether a construct or a directive lists the result of `entry`. If none does, it has no effect (OP-7).
pub fn is_listed<'m>(lowering: &Lowering<'_, 'm>, entry: Op<'m>) -> bool {
    lowering.iter_users(entry.results[0]).any(|user| get_data_operands(user).contains(&entry.results[0]))
}
