//! The pointers of C: the private copy that a compute region has of one, and sections through arrays of them.

use super::clause::get_bounds_slots;
use crate::code::{
    AbsentDataPolicy, ArrayView, ClauseVariable, CodeBuilder, DirectiveCode, Instruction, PointerTarget, Pure,
    SectionBounds, Slot, Width,
};
use crate::ir::{ValueId, source};
use crate::lower::lowering::Lowering;

/// A section of a pointer's target, whose mapping gives the pointer its device address. The view's base is unused.
pub type TargetSection = (ArrayView, Vec<SectionBounds>);

/// A region's copy of a pointer, with its value before and after the translation.
pub struct TranslatedPointer {
    copy: Slot,
    host_address: Slot,
    device_address: Slot,
}

/// The section from a pointer to the end of its allocation.
pub fn create_unsized_section(lowering: &mut Lowering<'_, '_>) -> TargetSection {
    let unknown = lowering.intern_integer(-1);
    let dimensions = lowering.emit_contiguous_dimensions(Slot::ONE, &[unknown]);
    (ArrayView { base: Slot::ZERO, element_bytes: Slot::ONE, dimensions }, Vec::new())
}

/// Replaces the value of the pointer at `copy` by `convert` of it, and keeps its taint. Returns both values.
fn update_pointer<'p, 'm>(
    lowering: &mut Lowering<'p, 'm>,
    copy: Slot,
    convert: impl FnOnce(&mut Lowering<'p, 'm>, Slot) -> Slot,
) -> (Slot, Slot) {
    let to = lowering.code.slots.create_value();
    let taint = lowering.code.slots.create_value();
    let access = lowering.create_access(copy, 0, Width::Word, &[]);
    lowering.emit(Instruction::LoadFirstprivate { to, taint, access: access.clone() });
    let value = convert(lowering, to);
    lowering.emit(Instruction::Store { value, taint, access });
    (to, value)
}

/// Makes the pointer at `copy` point to the device copy of the first of `sections` that is present (IMP-12).
pub fn translate_pointer(lowering: &mut Lowering<'_, '_>, copy: Slot, sections: &[TargetSection]) -> TranslatedPointer {
    let (host_address, device_address) = update_pointer(lowering, copy, |lowering, mut base| {
        for (view, bounds) in sections {
            let to = lowering.code.slots.create_value();
            let rank = lowering.intern_unsigned(view.dimensions.len() as u64);
            let variable = ClauseVariable::Data { view: ArrayView { base, ..view.clone() }, rank };
            lowering.emit_directive(DirectiveCode::Bind {
                to,
                variable,
                bounds: bounds.clone(),
                absent: AbsentDataPolicy::Keep,
            });
            base = to;
        }
        base
    });
    TranslatedPointer { copy, host_address, device_address }
}

/// Undoes the translation of a pointer that the region has not changed, so that discarding it loses no write.
pub fn restore_pointer(lowering: &mut Lowering<'_, '_>, pointer: &TranslatedPointer) {
    update_pointer(lowering, pointer.copy, |lowering, value| {
        let is_unchanged = lowering.emit_binary(Pure::Equal, value, pointer.device_address);
        lowering.emit_select(is_unchanged, pointer.host_address, value)
    });
}

/// Removes the `bounds` that select the targets of pointers, as `[0:m]` does in `a[0:n][0:m]` on `T **`.
///
/// Returns those targets, outermost first. The innermost has elements of `element_bytes`.
pub fn split_pointer_targets(
    lowering: &mut Lowering<'_, '_>,
    bounds: &mut &[ValueId],
    element_bytes: Slot,
) -> Vec<PointerTarget> {
    let module = lowering.module;
    let follows_pointer =
        |&value: &ValueId| module.get_defining_op(value).is_some_and(|op| op.get_attribute(source::FOLLOWS_POINTER));
    let mut targets = Vec::new();
    while let Some(last) = bounds.iter().position(follows_pointer) {
        let dimensions = bounds[..=last].iter().map(|&value| get_bounds_slots(lowering, value)).collect();
        let element_bytes =
            if targets.is_empty() { element_bytes } else { lowering.intern_unsigned(PointerTarget::POINTER_BYTES) };
        targets.insert(0, PointerTarget { dimensions, element_bytes });
        *bounds = &bounds[last + 1..];
    }
    targets
}
