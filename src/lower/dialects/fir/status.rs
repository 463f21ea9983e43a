//! Checks the allocation status of allocatables and the targets of pointers, where flang's own code does not.

use hashbrown::HashSet;

use super::inquiry::{emit_contiguity_test, emit_header_field};
use crate::abi::descriptor::{DescriptorAttribute, DescriptorHeader};
use crate::abi::mangling;
use crate::code::{CodeBuilder, Pure, Result, Slot};
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, OpId, PointerKind, Type, TypeKind, ValueId, fir};
use crate::lower::address::{AddressStep, walk_address};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{decode_descriptor, emit_load};
use crate::lower::names::find_variable_name;
use crate::lower::site::SiteRole;
use crate::lower::subscripts::should_check_bounds;

/// `Heap` if `descriptor` is that of an allocatable, and `Ptr` if it is that of a pointer.
fn get_pointer_kind(module: &Module, descriptor: ValueId) -> Option<PointerKind> {
    let TypeKind::Box { content, .. } = module.types[module.type_of(descriptor)] else { return None };
    match module.types[content] {
        TypeKind::Pointer { kind: kind @ (PointerKind::Heap | PointerKind::Ptr), .. } => Some(kind),
        _ => None,
    }
}

/// The nearest operation that does more to `value` than convert it, or add or remove a descriptor.
fn find_source_op(module: &Module, value: ValueId) -> Option<Op<'_>> {
    let mut steps = walk_address(module, value);
    steps.find(|(_, step)| !matches!(step, AddressStep::Conversion | AddressStep::Wrapper)).map(|(op, _)| op)
}

/// The load of the pointer or allocatable whose whole target `value` refers to.
pub fn find_pointer_load(module: &Module, value: ValueId) -> Option<Op<'_>> {
    find_source_op(module, value).filter(|op| op.kind == FirLoad && get_pointer_kind(module, op.results[0]).is_some())
}

/// Emits a program error for a `condition` of zero, unless `variable` is the compiler's own.
fn emit_variable_assertion(
    lowering: &mut Lowering<'_, '_>,
    condition: Slot,
    variable: ValueId,
    format_message: impl FnOnce(&str) -> String,
) {
    if lowering.code.scope.site_override.is_none()
        && lowering.code.slots.as_constant(condition).is_none_or(|bits| bits == 0)
        && let Some(name) = find_variable_name(lowering.module, variable)
    {
        let site = lowering.create_site(lowering.op, SiteRole::Argument(variable));
        lowering.with_clause_site(site, |lowering| lowering.emit_assertion(condition, &format_message(&name)));
    }
}

/// If `value` is the target of a pointer or an allocatable, checks that there is one.
pub fn check_target_exists(lowering: &mut Lowering<'_, '_>, value: ValueId) {
    if should_check_bounds(lowering)
        && let Some(load) = find_pointer_load(lowering.module, value)
    {
        let descriptor = load.results[0];
        let is_pointer = get_pointer_kind(lowering.module, descriptor) == Some(PointerKind::Ptr);
        let status = if is_pointer { "associated" } else { "allocated" };
        emit_variable_assertion(lowering, lowering.get_slot(descriptor), descriptor, |name| {
            format!("`{name}` is used while it is not {status}")
        });
    }
}

/// Checks the arrays that `call` passes to the runtime routine `name`, if that routine needs their data.
pub fn check_runtime_arguments<'m>(lowering: &mut Lowering<'_, 'm>, call: Op<'m>, name: &str) {
    if !should_check_bounds(lowering) || !mangling::requires_argument_data(name) {
        return;
    }
    for &argument in &call.operands {
        if !matches!(lowering.get_type_kind(argument), TypeKind::Box { .. }) {
            continue;
        }
        check_target_exists(lowering, argument);
        if let Some(declaration) = find_source_op(lowering.module, argument)
            && declaration.get_operand(fir::DUMMY_SCOPE).is_some()
            && let [base, _, header, _, _, extent, ..] = lowering.get_slots(declaration.results[0])[..]
        {
            // An absent optional argument has no header. An array with elements has its accesses checked.
            let condition = lowering.emit_select(header, base, Slot::ONE);
            let condition = lowering.emit_select(extent, Slot::ONE, condition);
            emit_variable_assertion(lowering, condition, argument, |name| {
                format!("`{name}` is used while its actual argument is not allocated or associated")
            });
        }
    }
}

/// If `bound` is a bound or an extent of a pointer or an allocatable, returns that descriptor.
fn find_inquired_descriptor(module: &Module, bound: ValueId) -> Option<ValueId> {
    let descriptor = module.get_defining_op(bound).filter(|op| op.kind == FirBoxDims)?.operands[0];
    get_pointer_kind(module, descriptor).map(|_| descriptor)
}

/// Checks the array whose extent is the `trip_count` of the loop of an array expression.
pub fn check_expression_shape(lowering: &mut Lowering<'_, '_>, trip_count: ValueId) {
    if let Some(descriptor) = find_inquired_descriptor(lowering.module, trip_count) {
        check_target_exists(lowering, descriptor);
    }
}

/// Checks the argument of SIZE, LBOUND or UBOUND, whose result `conversion` converts to an integer.
pub fn check_shape_inquiry<'m>(lowering: &mut Lowering<'_, 'm>, conversion: Op<'m>) {
    if let Some(descriptor) = find_inquired_descriptor(lowering.module, conversion.operands[0])
        && !may_discard_operands(conversion)
    {
        check_target_exists(lowering, descriptor);
    }
}

/// Whether the statement of `op` may not need every operand, as `allocated(a) .and. size(a) > 0` does not.
fn may_discard_operands(op: Op<'_>) -> bool {
    let module = op.module;
    let (before, after) = op.split_block();
    let is_in_statement = |&&id: &&OpId| module.op(id).location == op.location || module.op(id).kind == ArithConstant;
    let statement = before.iter().rev().take_while(is_in_statement).chain(after.iter().take_while(is_in_statement));
    statement.map(|&id| module.op(id)).any(|other| match other.kind {
        ArithAndi | ArithOri | AccBounds => true,
        // ALLOCATED and ASSOCIATED convert the address to an integer.
        FirConvert => {
            matches!(module.types[module.type_of(other.results[0])], TypeKind::Integer { .. })
                && module.get_defining_op(other.operands[0]).is_some_and(|source| source.kind == FirBoxAddr)
        }
        _ => false,
    })
}

/// Checks a DEALLOCATE that flang compiled to the `fir.freemem` of `address`.
pub fn check_deallocation(lowering: &mut Lowering<'_, '_>, address: ValueId) {
    if find_pointer_load(lowering.module, address).is_some() {
        emit_variable_assertion(lowering, lowering.get_slot(address), address, |name| {
            format!("DEALLOCATE of `{name}`, which is not allocated")
        });
    }
}

/// Checks `store` if it is an ALLOCATE or a pointer assignment.
pub fn check_descriptor_store<'m>(lowering: &mut Lowering<'_, 'm>, store: Op<'m>) -> Result {
    let module = lowering.module;
    let descriptor = store.operands[0];
    let variable = store.operands[1];
    match get_pointer_kind(module, descriptor) {
        Some(PointerKind::Heap) if find_source_op(module, descriptor).is_some_and(is_allocate_statement) => {
            let old_words = emit_load(lowering, lowering.type_of(descriptor), lowering.get_slot(variable), &[])?;
            // flang gives the private copy of an unallocated variable an empty target, but not this attribute.
            let attribute = emit_header_field(lowering, old_words[2], DescriptorHeader::ATTRIBUTE_SHIFT);
            let is_allocatable =
                lowering.emit_with_constant(Pure::Equal, attribute, DescriptorAttribute::Allocatable as i64);
            let old_target = lowering.emit_select(is_allocatable, old_words[0], Slot::ZERO);
            let is_unallocated = lowering.emit_binary(Pure::Equal, old_target, Slot::ZERO);
            emit_variable_assertion(lowering, is_unallocated, variable, |name| {
                format!("ALLOCATE of `{name}`, which is already allocated")
            });
        }
        Some(PointerKind::Ptr)
            if lowering.layouts().find_rank(lowering.type_of(descriptor)).is_some_and(|rank| rank > 0)
                && is_contiguous_pointer(lowering, variable) =>
        {
            let view = decode_descriptor(&lowering.get_slots(descriptor));
            let is_contiguous = emit_contiguity_test(lowering, &view);
            emit_variable_assertion(lowering, is_contiguous, variable, |name| {
                format!("the `contiguous` pointer `{name}` is associated with a target that is not contiguous")
            });
        }
        _ => {}
    }
    Ok(())
}

fn is_allocate_statement(op: Op<'_>) -> bool {
    op.kind == FirAllocmem && op.get_attribute(fir::UNIQUE_NAME).is_some_and(mangling::is_allocation_name)
}

fn is_contiguous_pointer(lowering: &mut Lowering<'_, '_>, pointer: ValueId) -> bool {
    let module = lowering.module;
    let Some(definition) = module.get_defining_op(pointer) else { return false };
    match find_member_key(definition) {
        Some(key) => {
            lowering.program.contiguous_members.get_or_insert_with(|| find_contiguous_members(module)).contains(&key)
        }
        None => definition.get_attribute(fir::VARIABLE_FLAGS).contains("contiguous"),
    }
}

/// The record type and the index of the member that `op` selects.
fn find_member_key(op: Op<'_>) -> Option<(Type, i64)> {
    let &[index] = op.get_attribute(fir::FIELD_INDICES) else { return None };
    Some((op.module.types.get_data_type(op.module.type_of(op.operands[0])), index))
}

/// FIR has no attributes of members. A pointer member is `contiguous` if flang subscripts it without its strides.
fn find_contiguous_members(module: &Module) -> HashSet<(Type, i64)> {
    let mut members = HashSet::new();
    for &unit in &module.units {
        module.op(unit).walk(&mut |op| {
            if matches!(op.kind, FirArrayCoor | FirEmbox)
                && module.get_defining_op(op.operands[0]).is_some_and(|base| base.kind == FirBoxAddr)
                && let Some(load) = find_pointer_load(module, op.operands[0])
            {
                members.extend(module.get_defining_op(load.operands[0]).and_then(find_member_key));
            }
        });
    }
    members
}
