//! Limits an explicit-shape dummy argument to its actual argument, where that is only a part of an allocation (SUB-7).
//!
//! The caller passes the size of the part. The callee reduces the extent that the subscripts of the dummy's last
//! dimension are checked against, so an access needs no further check.

use hashbrown::HashMap;

use super::address::{AddressStep, walk_address};
use super::dialects::fir::bounds::{get_static_extents, has_section_shape, is_assumed_size_shape};
use super::dialects::fir::descriptor::decode_shape;
use super::lowering::Lowering;
use super::memory::{decode_descriptor, emit_element_bytes, get_pointee_type};
use super::openacc::levels::find_compute_construct;
use super::openacc::path::is_privatization;
use super::subscripts::{CheckedDesignator, should_check_bounds};
use crate::abi::mangling;
use crate::code::{CodeBuilder, Pure, Result, Slot, SlotList, SubscriptRole};
use crate::ir::OpKind::*;
use crate::ir::{DYNAMIC_FIELD, Module, Op, PointerKind, TypeKind, ValueId, acc, fir, func};

#[derive(Clone, Copy)]
struct LimitedDummy {
    /// The size of the actual argument, in bytes.
    size: Slot,
    rank: usize,
    /// The extent of the last dimension.
    declared_extent: Slot,
    /// The part of `declared_extent` that is inside the actual argument.
    available_extent: Slot,
}

/// What one function knows of the sizes of its actual arguments.
#[derive(Default)]
pub struct ArgumentSizes {
    /// The size in bytes, by the result of the dummy's `fir.declare`.
    sizes: HashMap<ValueId, Slot>,
    /// The dummies among those whose declaration has been lowered.
    dummies: HashMap<ValueId, LimitedDummy>,
}

impl ArgumentSizes {
    /// `sizes` has the index of an argument of `function`, and its size in bytes.
    pub fn new(function: Op<'_>, sizes: &[(usize, Slot)]) -> Self {
        let find_dummy =
            |&(index, size): &(usize, Slot)| Some((find_explicit_shape_dummy(function, index)?.results[0], size));
        Self { sizes: sizes.iter().filter_map(find_dummy).collect(), dummies: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.sizes.is_empty()
    }

    /// The limited dummy that `array` is the whole of.
    fn find_dummy(&self, module: &Module, array: ValueId) -> Option<LimitedDummy> {
        for (op, step) in walk_address(module, array).take_while(|_| !self.is_empty()) {
            match step {
                AddressStep::Declaration if let Some(&dummy) = self.dummies.get(&op.results[0]) => return Some(dummy),
                AddressStep::Declaration | AddressStep::Conversion | AddressStep::Wrapper => {}
                AddressStep::DataEntry if !is_privatization(op) => {}
                _ => break,
            }
        }
        None
    }

    /// The extent inside the actual argument, if the 1-based `dimension` is the last of the limited dummy `array`.
    pub fn find_available_extent(&self, module: &Module, array: ValueId, dimension: usize) -> Option<Slot> {
        let dummy = self.find_dummy(module, array)?;
        (dummy.rank == dimension && dummy.available_extent != dummy.declared_extent).then_some(dummy.available_extent)
    }
}

/// The declaration of the argument of `function` at `index`, if it is an array with an upper bound (SUB-3).
fn find_explicit_shape_dummy(function: Op<'_>, index: usize) -> Option<Op<'_>> {
    let module = function.module;
    let parameter = *function.get_entry_arguments().get(index)?;
    let is_parameter = |declaration: &Op<'_>| {
        let is_alias = |&(op, _): &(Op<'_>, AddressStep)| {
            op.id == declaration.id || matches!(op.kind, FirConvert | FirUnboxchar | FirVolatileCast)
        };
        walk_address(module, declaration.results[0]).take_while(is_alias).any(|(op, _)| op.operands[0] == parameter)
    };
    let declaration = function.children().filter(|op| op.kind == FirDeclare).find(is_parameter)?;
    let has_upper_bound = !is_assumed_size_shape(module, declaration.get_operand(fir::SHAPE)?)
        && *get_static_extents(module, declaration.results[0]).last()? != Some(1);
    (has_upper_bound && matches!(module.types[module.type_of(declaration.results[0])], TypeKind::Pointer { .. }))
        .then_some(declaration)
}

/// The part of an allocation that an actual argument is associated with.
#[derive(Clone, Copy)]
enum ArgumentStorage {
    /// A member or a section, of this many bytes.
    Static(ValueId, u64),
    /// The data of a descriptor.
    Described(ValueId),
    /// A limited dummy argument of the caller, of this many bytes.
    Dummy(ValueId, Slot),
}

/// Whether `op` is in the same compute construct as the current operation, or both are in none.
fn is_in_current_memory_space(lowering: &Lowering<'_, '_>, op: Op<'_>) -> bool {
    find_compute_construct(op).map(|construct| construct.id)
        == find_compute_construct(lowering.op).map(|construct| construct.id)
}

/// The storage from whose start or element `argument` is sequence associated, unless it is a whole allocation.
fn find_argument_storage(lowering: &Lowering<'_, '_>, argument: ValueId) -> Option<ArgumentStorage> {
    let module = lowering.module;
    let create_static_storage = |address| {
        let ty = get_pointee_type(lowering, address)
            .ok()
            .filter(|&ty| !matches!(lowering.types[ty], TypeKind::Box { .. }))?;
        Some(ArgumentStorage::Static(address, lowering.layouts().compute_size(ty).ok()?.bytes))
    };
    let is_section = |conversion: Op<'_>| {
        let extents = get_static_extents(module, conversion.results[0]);
        let element = module.get_defining_op(conversion.operands[0]).filter(|op| op.kind == FirArrayCoor);
        !extents.is_empty() && element.is_some_and(|element| has_section_shape(element, extents))
    };
    for (op, step) in walk_address(module, argument) {
        let address = op.results[0];
        match step {
            AddressStep::Conversion if is_section(op) => return create_static_storage(address),
            AddressStep::Member
                if op.get_attribute(fir::FIELD_INDICES).last().is_some_and(|&index| index != DYNAMIC_FIELD) =>
            {
                return create_static_storage(address);
            }
            AddressStep::Wrapper
                if op.kind == FirBoxAddr
                    && let TypeKind::Box { content, .. } = *lowering.get_type_kind(op.operands[0]) =>
            {
                let is_allocatable =
                    matches!(lowering.types[content], TypeKind::Pointer { kind: PointerKind::Heap, .. });
                let is_array = !get_static_extents(module, op.operands[0]).is_empty();
                return (is_array && !is_allocatable).then_some(ArgumentStorage::Described(op.operands[0]));
            }
            AddressStep::Declaration if let Some(dummy) = lowering.argument_sizes.dummies.get(&address) => {
                return Some(ArgumentStorage::Dummy(address, dummy.size));
            }
            // A region translates the address of an element that is computed outside it, and not that of the array.
            AddressStep::Element if is_in_current_memory_space(lowering, op) => {}
            AddressStep::Declaration | AddressStep::Conversion => {}
            AddressStep::Wrapper if matches!(op.kind, FirEmboxchar | FirVolatileCast) => {}
            AddressStep::DataEntry if !is_privatization(op) => {}
            _ => break,
        }
    }
    None
}

/// The number of bytes from `argument` to the end of `storage`.
fn emit_remaining_size(lowering: &mut Lowering<'_, '_>, argument: ValueId, storage: ArgumentStorage) -> Slot {
    let (start, mut size) = match storage {
        ArgumentStorage::Static(start, bytes) => (start, lowering.intern_unsigned(bytes)),
        ArgumentStorage::Dummy(start, size) => (start, size),
        ArgumentStorage::Described(descriptor) => {
            let view = decode_descriptor(&lowering.get_slots(descriptor));
            (descriptor, lowering.emit_array_size(view.element_bytes, view.extents()))
        }
    };
    // Only an element's own array is certain to be in the same memory space as the element.
    for (op, step) in walk_address(lowering.module, argument).take_while(|(op, _)| op.results[0] != start) {
        if step == AddressStep::Element {
            let offset =
                lowering.emit_binary(Pure::Sub, lowering.get_slot(op.results[0]), lowering.get_slot(op.operands[0]));
            size = lowering.emit_binary(Pure::Sub, size, offset);
        }
    }
    size
}

/// The index and the size in bytes of each of `arguments` whose dummy in `callee` may extend beyond it.
pub fn emit_argument_sizes(
    lowering: &mut Lowering<'_, '_>,
    callee: Op<'_>,
    arguments: &[ValueId],
) -> Vec<(usize, Slot)> {
    let mut sizes = Vec::new();
    if lowering.op.kind != FirCall
        || !should_check_bounds(lowering)
        || arguments.len() != callee.get_entry_arguments().len()
    {
        return sizes;
    }
    for (index, &argument) in arguments.iter().enumerate() {
        if let Some(storage) = find_argument_storage(lowering, argument)
            && let Some(dummy) = find_explicit_shape_dummy(callee, index)
        {
            let size = emit_remaining_size(lowering, argument, storage);
            let dummy_size =
                get_pointee_type(lowering, dummy.results[0]).and_then(|ty| lowering.layouts().compute_size(ty));
            let is_sufficient =
                dummy_size.is_ok_and(|dummy_size| lowering.code.slots.as_constant(size) >= Some(dummy_size.bytes));
            if !is_sufficient || calls_procedure(callee) {
                sizes.push((index, size));
            }
        }
    }
    sizes
}

/// Whether `function` has a call that could pass an argument on to a larger dummy.
fn calls_procedure(function: Op<'_>) -> bool {
    let mut has_call = false;
    function.walk(&mut |op| {
        has_call |=
            op.kind == FirCall && op.get_attribute(func::CALLEE).and_then(mangling::strip_runtime_prefix).is_none()
    });
    has_call
}

/// Applies the sizes of the actual arguments to `op`, if it declares a dummy or uses the whole of one.
pub fn apply_argument_sizes<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    match op.kind {
        FirDeclare if let Some(&size) = lowering.argument_sizes.sizes.get(&op.results[0]) => {
            limit_dummy(lowering, op, size)?
        }
        FirCall | FirDispatch | FirStore => {
            for &operand in &op.operands {
                if matches!(lowering.get_type_kind(operand), TypeKind::Box { .. }) {
                    check_whole_dummy(lowering, operand);
                }
            }
        }
        AccCopyin | AccCreate | AccUpdateDevice | AccGetdeviceptr | AccFirstprivate | AccReduction
            if op.get_operands(acc::BOUNDS).is_empty() =>
        {
            check_whole_dummy(lowering, op.operands[0])
        }
        _ => {}
    }
    Ok(())
}

fn limit_dummy<'m>(lowering: &mut Lowering<'_, 'm>, declaration: Op<'m>, size: Slot) -> Result {
    let extents = decode_shape(lowering, declaration.get_operand(fir::SHAPE)).extents;
    let Some((&declared_extent, leading_extents)) = extents.split_last() else { return Ok(()) };
    let len = declaration.get_operand(fir::TYPE_PARAMETERS).map(|len| lowering.get_slot(len));
    let ty = get_pointee_type(lowering, declaration.results[0])?;
    let element_bytes = emit_element_bytes(lowering, ty, len)?;
    let stride = lowering.emit_array_size(element_bytes, leading_extents.iter().copied());
    let divisor = lowering.emit_binary(Pure::Max, stride, Slot::ONE);
    let capacity = lowering.emit_binary(Pure::Div, size, divisor);
    let mut available_extent = lowering.emit_binary(Pure::Min, declared_extent, capacity);
    // An empty or absent dummy needs no storage.
    available_extent = lowering.emit_select(stride, available_extent, declared_extent);
    if declaration.get_attribute(fir::VARIABLE_FLAGS).contains("optional") {
        available_extent =
            lowering.emit_select(lowering.get_slot(declaration.operands[0]), available_extent, declared_extent);
    }
    let dummy = LimitedDummy { size, rank: extents.len(), declared_extent, available_extent };
    lowering.argument_sizes.dummies.insert(declaration.results[0], dummy);
    Ok(())
}

fn check_whole_dummy(lowering: &mut Lowering<'_, '_>, array: ValueId) {
    if let Some(dummy) = lowering.argument_sizes.find_dummy(lowering.module, array) {
        let guard = lowering.emit_binary(Pure::Max, dummy.declared_extent, Slot::ZERO);
        let designator = CheckedDesignator { value: Some(array), guard, target: None, subscripts: SlotList::new() };
        let role = SubscriptRole::Section { dimension: dummy.rank };
        let operands = [dummy.declared_extent, Slot::ONE, dummy.declared_extent];
        designator.emit_limited_check(lowering, operands, Some(dummy.available_extent), role);
    }
}
