//! Expands the default initialization of a small object.
//!
//! flang calls the runtime for every structure constructor and function result, which would prevent batching.

use super::intrinsics::find_conversion_source;
use crate::code::{CodeBuilder, GlobalId, Pure, Result};
use crate::ir::{Type, TypeKind, ValueId, fir};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{MAX_COPIED_SCALARS, emit_copy};
use crate::optimize::inline::should_expand;

/// A component at `offset`, and the constant that has its default value.
struct DefaultValue {
    offset: u64,
    ty: Type,
    global: GlobalId,
}

/// Returns `None` if the initialization of the descriptor `object` has to remain a call.
pub fn expand_initialization(lowering: &mut Lowering<'_, '_>, object: ValueId) -> Option<Result> {
    let descriptor = find_conversion_source(lowering, object)?;
    let &TypeKind::Box { content, polymorphic: false, .. } = lowering.get_type_kind(descriptor) else { return None };
    let is_record = matches!(lowering.types[content], TypeKind::Record(_));
    (is_record && lowering.layouts().list_scalars(content, 0, MAX_COPIED_SCALARS, &mut Vec::new())).then_some(())?;
    let mut defaults = Vec::new();
    collect_defaults(lowering, content, 0, &mut defaults)?;
    if defaults.is_empty() {
        return Some(Ok(()));
    }
    should_expand(&lowering.code).then(|| {
        defaults.into_iter().try_for_each(|DefaultValue { offset, ty, global }| {
            let to = lowering.emit_with_constant(Pure::Add, lowering.get_slot(descriptor), offset as i64);
            let from = lowering.emit_global_address(global);
            emit_copy(lowering, ty, to, from)
        })
    })
}

/// Appends to `defaults` those of an object of type `ty` at `start`. Returns `None` if they are not known.
fn collect_defaults(
    lowering: &mut Lowering<'_, '_>,
    ty: Type,
    start: u64,
    defaults: &mut Vec<DefaultValue>,
) -> Option<()> {
    let types = lowering.types;
    let TypeKind::Record(record) = types[types.get_element_type(ty)] else { return Some(()) };
    let info = lowering.program.find_type_info_op(record)?;
    if info.get_attribute(fir::NO_INIT) {
        return Some(());
    }
    matches!(types[ty], TypeKind::Record(_)).then_some(())?;
    let old_count = defaults.len();
    let fields = lowering.layouts().get_composite_layout(ty).ok()?.fields.clone();
    for ((name, _), (offset, ty)) in types.get_record(record).fields.iter().zip(fields) {
        let component = info.children().find(|component| component.get_attribute(fir::COMPONENT_NAME) == Some(name));
        let offset = start + offset;
        match component.and_then(|component| component.get_attribute(fir::DEFAULT_VALUE)) {
            Some(symbol) => {
                defaults.push(DefaultValue { offset, ty, global: lowering.program.resolve_global(info, symbol).ok()? })
            }
            None => collect_defaults(lowering, ty, offset, defaults)?,
        }
    }
    (defaults.len() > old_count).then_some(())
}
