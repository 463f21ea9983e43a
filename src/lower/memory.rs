//! Loads, stores, copies and sizes of typed objects.

use accsim_sim::Storage;
use smallvec::SmallVec;

use super::dialects::llvm::memory::find_variable_type;
use super::layout::SlotRepresentation;
use super::lowering::Lowering;
use crate::abi::descriptor::FIXED_WORDS;
use crate::code::{
    ArrayDimension, ArrayView, CodeBuilder, Effect, Instruction, Pure, Result, Slot, SlotList, UnsupportedFeature,
    Width,
};
use crate::ir::{Type, TypeKind, ValueId};
use crate::optimize::inline::should_expand;
use crate::optimize::temporary::move_temporary_to_stack;

/// The maximum number of scalars in an object that is copied scalar by scalar.
pub const MAX_COPIED_SCALARS: usize = 32;

/// The view that the slots of a descriptor value give.
pub fn decode_descriptor(words: &[Slot]) -> ArrayView {
    let get_word = |index| words.get(index).copied().unwrap_or(Slot::ZERO);
    let triples = words.get(FIXED_WORDS..).unwrap_or_default().as_chunks::<3>().0.iter();
    let dimensions = triples.map(|&[lower, extent, stride]| ArrayDimension { lower, extent, stride }).collect();
    ArrayView { base: get_word(0), element_bytes: get_word(1), dimensions }
}

/// The slots of the descriptor value for `view`.
pub fn encode_descriptor(view: &ArrayView, header: Slot, type_info: Slot) -> SlotList {
    let mut words = SlotList::from(&[view.base, view.element_bytes, header, type_info]);
    for dimension in &view.dimensions {
        words.extend(&[dimension.lower, dimension.extent, dimension.stride]);
    }
    words
}

pub fn emit_free(lowering: &mut Lowering<'_, '_>, address: Slot) {
    if move_temporary_to_stack(&mut lowering.code, address) {
        lowering.emit_effect(Effect::Release(vec![address]));
    } else if !matches!(lowering.code.scope.private_storage, Some((_, true))) {
        lowering.emit_effect(Effect::Free { address });
    }
}

pub fn emit_temporary(lowering: &mut Lowering<'_, '_>, ty: Type) -> Result<Slot> {
    let size = lowering.layouts().compute_size(ty)?;
    let len = lowering.intern_unsigned(size.bytes);
    Ok(lowering.emit_alloca(len, size.element_size, false, Storage::Temporary))
}

/// Copies an object of type `ty`. In a loop, a small one is copied scalar by scalar, which allows batching.
pub fn emit_copy(lowering: &mut Lowering<'_, '_>, ty: Type, to: Slot, from: Slot) -> Result {
    let mut numbers = Vec::new();
    if should_expand(&lowering.code) && lowering.layouts().list_scalars(ty, 0, MAX_COPIED_SCALARS, &mut numbers) {
        emit_scalar_copies(lowering, &numbers, to, from);
    } else {
        let len = lowering.intern_unsigned(lowering.layouts().compute_size(ty)?.bytes);
        lowering.emit_effect(Effect::Copy { to, from, len });
    }
    Ok(())
}

/// Copies the `numbers`, each with its offset and width, as one operation.
pub fn emit_scalar_copies(lowering: &mut Lowering<'_, '_>, numbers: &[(u64, Width)], to: Slot, from: Slot) {
    lowering.emit_expansion(|lowering| {
        let values = lowering.create_values(numbers.len());
        for (&value, &(offset, width)) in values.iter().zip(numbers) {
            let access = lowering.create_access(from, offset, width, &[]);
            lowering.emit(Instruction::Load { to: value, taint: None, access });
        }
        for (&value, &(offset, width)) in values.iter().zip(numbers) {
            let access = lowering.create_access(to, offset, width, &[]);
            lowering.emit(Instruction::Store { value, taint: Slot::ZERO, access });
        }
    });
}

pub fn emit_load(lowering: &mut Lowering<'_, '_>, ty: Type, address: Slot, subscripts: &[Slot]) -> Result<SlotList> {
    match lowering.layouts().get_representation(ty)? {
        SlotRepresentation::Numbers(width, count) => Ok(lowering.emit_word_loads(address, width, count, subscripts)),
        SlotRepresentation::Descriptor { words } => {
            let words = lowering.create_values(words);
            let site = lowering.get_site();
            let failed = lowering.code.is_optimizing.then(|| lowering.code.slots.create_value());
            lowering.emit(Instruction::LoadDescriptor { to: words[..].into(), failed, address, site });
            if let Some(failed) = failed {
                lowering.emit(Instruction::CheckDescriptor { failed, word_count: words.len(), address, site });
            }
            Ok(words)
        }
        SlotRepresentation::Tuple(_) => {
            let mut words = SlotList::new();
            for &(offset, field) in &lowering.layouts().get_composite_layout(ty)?.fields {
                let address = lowering.emit_with_constant(Pure::Add, address, offset as i64);
                words.extend(emit_load(lowering, field, address, subscripts)?);
            }
            Ok(words)
        }
        SlotRepresentation::Scalars(scalars) => {
            let mut words = SlotList::new();
            for (offset, width) in scalars {
                let address = lowering.emit_with_constant(Pure::Add, address, offset as i64);
                words.extend(lowering.emit_word_loads(address, width, 1, subscripts));
            }
            Ok(words)
        }
        SlotRepresentation::Memory => {
            let copy = emit_temporary(lowering, ty)?;
            emit_store(lowering, ty, copy, &[address], subscripts)?;
            Ok(SmallVec::from([copy]))
        }
        SlotRepresentation::Abstract(_) => Err(UnsupportedFeature::new("a value of this type in memory")),
    }
}

pub fn emit_store(
    lowering: &mut Lowering<'_, '_>,
    ty: Type,
    address: Slot,
    mut words: &[Slot],
    subscripts: &[Slot],
) -> Result {
    match lowering.layouts().get_representation(ty)? {
        SlotRepresentation::Numbers(width, _) => lowering.emit_word_stores(address, width, words, subscripts),
        SlotRepresentation::Descriptor { words: count } => {
            let limit = if lowering.layouts().is_untyped_box(ty) {
                u64::MAX
            } else {
                lowering.layouts().compute_size(ty)?.bytes
            };
            let mut words = words.to_vec();
            words.resize(count, Slot::ZERO);
            lowering.emit_effect(Effect::StoreDescriptor { address, words, limit });
        }
        SlotRepresentation::Tuple(_) => {
            for &(offset, field) in &lowering.layouts().get_composite_layout(ty)?.fields {
                let field_words = words.split_off(..lowering.layouts().get_slot_count(field)).unwrap_or_default();
                let address = lowering.emit_with_constant(Pure::Add, address, offset as i64);
                emit_store(lowering, field, address, field_words, subscripts)?;
            }
        }
        SlotRepresentation::Scalars(scalars) => {
            for ((offset, width), &word) in scalars.into_iter().zip(words) {
                let address = lowering.emit_with_constant(Pure::Add, address, offset as i64);
                lowering.emit_word_stores(address, width, &[word], subscripts);
            }
        }
        SlotRepresentation::Memory => {
            emit_copy(lowering, ty, address, words.first().copied().unwrap_or(Slot::ZERO))?;
        }
        SlotRepresentation::Abstract(_) => return Err(UnsupportedFeature::new("a value of this type in memory")),
    }
    Ok(())
}

/// The slots of the descriptor `value`, if `ty` is `!fir.box<none>`. They cover only its actual rank.
pub fn find_untyped_descriptor(lowering: &Lowering<'_, '_>, value: ValueId, ty: Type) -> Option<SlotList> {
    let descriptor_words = lowering.program.values.get_slots(value);
    (!descriptor_words.is_empty() && lowering.layouts().is_untyped_box(ty)).then(|| SlotList::from(descriptor_words))
}

/// The size of one element of `ty`. `len` is the length of a character type whose length is dynamic.
pub fn emit_element_bytes(lowering: &mut Lowering<'_, '_>, ty: Type, len: Option<Slot>) -> Result<Slot> {
    let ty = if let TypeKind::Array { element, .. } = lowering.types[ty] { element } else { ty };
    match (&lowering.types[ty], len) {
        (&TypeKind::Char { kind, len: None }, Some(len)) => {
            let len = lowering.emit_binary(Pure::Max, len, Slot::ZERO);
            Ok(lowering.emit_with_constant(Pure::MulSaturating, len, kind.into()))
        }
        _ => Ok(lowering.intern_unsigned(lowering.layouts().compute_size(ty)?.bytes)),
    }
}

/// The extents of an array type, with each `?` taken from `dynamic`.
pub fn get_extents(
    lowering: &mut Lowering<'_, '_>,
    ty: Type,
    dynamic: &mut impl Iterator<Item = Slot>,
) -> Option<SlotList> {
    match &lowering.types[ty] {
        TypeKind::Array { shape, .. } | TypeKind::MemRef { shape, .. } => shape
            .as_ref()?
            .iter()
            .map(|extent| extent.map(|extent| lowering.intern_integer(extent)).or_else(|| dynamic.next()))
            .collect(),
        _ => Some(SlotList::new()),
    }
}

pub fn get_pointee_type(lowering: &Lowering<'_, '_>, address: ValueId) -> Result<Type> {
    match lowering.get_type_kind(address) {
        TypeKind::MemRef { element, .. } => Ok(*element),
        TypeKind::LlvmPointer(None) if let Some((ty, None)) = find_variable_type(lowering, address) => Ok(ty),
        _ => lowering.types.get_pointee(lowering.type_of(address)).ok_or_else(|| lowering.reject_form("on this type")),
    }
}
