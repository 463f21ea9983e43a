//! The components of a private copy of a derived type. As in OpenMP, an allocatable one is allocated like the original.

use crate::code::{CodeBuilder, Effect, Result, Slot, SlotList, UnsupportedFeature};
use crate::ir::{PointerKind, Type, TypeKind};
use crate::lower::lowering::Lowering;
use crate::lower::memory::{decode_descriptor, emit_load, emit_store};

/// The offset and the type of each part of `ty` that is neither a derived type nor an array, and that `is_listed`.
pub fn list_components(
    lowering: &Lowering<'_, '_>,
    ty: Type,
    is_listed: &impl Fn(Type) -> bool,
) -> Result<Vec<(u64, Type)>> {
    let mut components = Vec::new();
    let mut append = |start: u64, parts: &[(u64, Type)]| {
        components.extend(parts.iter().map(|&(offset, part)| (start + offset, part)));
    };
    match lowering.types[ty] {
        TypeKind::Record(_) => {
            for &(offset, field) in &lowering.layouts().get_composite_layout(ty)?.fields {
                append(offset, &list_components(lowering, field, is_listed)?);
            }
        }
        TypeKind::Array { element, .. } => {
            let parts = list_components(lowering, element, is_listed)?;
            let stride = lowering.layouts().compute_size(element)?.bytes.max(1);
            let bytes = if parts.is_empty() { 0 } else { lowering.layouts().compute_size(ty)?.bytes };
            (0..bytes / stride).for_each(|index| append(index * stride, &parts));
        }
        _ if is_listed(ty) => append(0, &[(0, ty)]),
        _ => {}
    }
    Ok(components)
}

/// The offset and the descriptor type of each allocatable component of `ty`.
pub fn list_allocatable_components(lowering: &Lowering<'_, '_>, ty: Type) -> Result<Vec<(u64, Type)>> {
    let types = lowering.types;
    list_components(lowering, ty, &|part| match types[part] {
        TypeKind::Box { content, .. } => matches!(types[content], TypeKind::Pointer { kind: PointerKind::Heap, .. }),
        _ => false,
    })
}

/// Gives the descriptor of type `ty` at `copy` its own memory, if the one at `original` is allocated.
pub fn allocate_component(
    lowering: &mut Lowering<'_, '_>,
    ty: Type,
    [original, copy]: [Slot; 2],
    copies_data: bool,
) -> Result {
    let element = lowering.types.get_element_type(lowering.types.get_data_type(ty));
    if !list_allocatable_components(lowering, element)?.is_empty() {
        return Err(UnsupportedFeature::new(
            "a private copy of a type with allocatables inside allocatable components",
        ));
    }
    let len = lowering.intern_unsigned(lowering.layouts().compute_size(ty)?.bytes);
    lowering.emit_effect(Effect::CopyFirstprivate { to: copy, from: original, len });
    let mut descriptor: SlotList = emit_load(lowering, ty, copy, &[])?;
    let view = decode_descriptor(&descriptor);
    lowering.emit_if(view.base, |lowering| {
        let len = lowering.emit_array_size(view.element_bytes, view.extents());
        descriptor[0] = lowering.emit_allocation(len, lowering.layouts().get_element_size(element), false);
        if copies_data {
            lowering.emit_effect(Effect::CopyFirstprivate { to: descriptor[0], from: view.base, len });
        }
        emit_store(lowering, ty, copy, &descriptor, &[])
    })
}

pub fn free_component(lowering: &mut Lowering<'_, '_>, ty: Type, copy: Slot) -> Result {
    let address = emit_load(lowering, ty, copy, &[])?[0];
    lowering.emit_if(address, |lowering| {
        lowering.emit_effect(Effect::Free { address });
        Ok(())
    })
}
