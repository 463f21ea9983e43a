//! Private copies without a recipe. Each has its variable's layout, and holds the section that the clause names.

use accsim_sim::Storage;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};
use smallvec::SmallVec;

use super::clause::{get_variable, lower_section};
use super::components::{allocate_component, free_component, list_allocatable_components, list_components};
use super::path::find_access_path;
use crate::code::{
    ArrayDimension, ArrayDimensions, ArrayView, ClauseVariable, CodeBuilder, Effect, Pure, Result, Slot, SlotList,
};
use crate::ir::OpKind::*;
use crate::ir::{FloatKind, Op, OpKind, Signedness, Type, TypeKind, acc, enums};
use crate::lower::dialects::arith::emit_arithmetic;
use crate::lower::dialects::complex::emit_complex_arithmetic;
use crate::lower::lowering::Lowering;
use crate::lower::memory::{decode_descriptor, emit_load, emit_store, emit_temporary};
use crate::lower::numbers::{get_bit_width, get_precision};
use crate::lower::variable::find_scalar_type;
use crate::lower::wide::{WideKind, emit_wide_arithmetic, find_wide_kind};
use crate::optimize::unroll::emit_element_loop;

/// The elements of a section, in the original and in a copy.
pub struct SectionElements {
    ty: Type,
    original: ArrayView,
    copy: ArrayView,
}

/// Allocates a copy of the variable that has the slots `original`, and returns the slots and elements of the copy.
pub fn create_default_copy<'m>(
    lowering: &mut Lowering<'_, 'm>,
    entry: Op<'m>,
    mut original: SlotList,
    storage: Storage,
) -> Result<(SlotList, SectionElements)> {
    let value = get_variable(entry);
    let (variable, bounds) = lower_section(lowering, entry)?;
    let stored = lowering
        .types
        .get_pointee(lowering.type_of(value))
        .filter(|_| matches!(variable, ClauseVariable::Descriptor(_)));
    let mut descriptor = SlotList::new();
    let view = match (variable, stored) {
        (_, Some(ty)) => {
            descriptor = emit_load(lowering, ty, original[0], &[])?;
            decode_descriptor(&descriptor)
        }
        (ClauseVariable::Data { view, .. }, _) => ArrayView { base: original[0], ..view },
        _ => return Err(lowering.reject_operation()),
    };
    let ty = match lowering.get_type_kind(value) {
        TypeKind::LlvmPointer(None) => lowering.require_attribute(acc::VAR_TYPE)?,
        _ => lowering.types.get_element_type(lowering.types.get_data_type(lowering.type_of(value))),
    };

    let mut first = Slot::ZERO;
    let mut low = Slot::ZERO;
    let mut len = view.element_bytes;
    let mut dimensions = ArrayDimensions::new();
    for (index, dimension) in view.dimensions.iter().enumerate().rev() {
        let (first_index, count) =
            bounds.get(index).map_or((Slot::ZERO, dimension.extent), |section| (section.first, section.count));
        let count = lowering.emit_binary(Pure::Max, count, Slot::ZERO);
        let steps = lowering.emit_binary(Pure::Sub, count, Slot::ONE);
        let steps = lowering.emit_binary(Pure::Max, steps, Slot::ZERO);
        let byte_range = lowering.emit_binary(Pure::Mul, steps, dimension.stride);
        let negative_range = lowering.emit_binary(Pure::Min, byte_range, Slot::ZERO);
        let distance = lowering.emit_unary(Pure::Abs, byte_range);
        first = lowering.emit_mul_add(first_index, dimension.stride, first);
        (low, len) =
            (lowering.emit_binary(Pure::Add, low, negative_range), lowering.emit_binary(Pure::Add, len, distance));
        dimensions.insert(0, ArrayDimension { extent: count, ..*dimension });
    }
    let low = lowering.emit_binary(Pure::Add, first, low);
    len = dimensions.iter().fold(len, |len, dimension| lowering.emit_select(dimension.extent, len, Slot::ZERO));
    // The copy of an unallocated or absent variable is unallocated or absent too.
    let exists = if stored.is_some() || find_access_path(lowering, value).is_optional { view.base } else { Slot::ONE };
    len = lowering.emit_select(exists, len, Slot::ZERO);
    let memory = lowering.emit_alloca(
        len,
        lowering.layouts().get_element_size(ty),
        find_scalar_type(lowering, value).is_some(),
        storage,
    );
    if entry.kind == AccFirstprivate {
        let from = lowering.emit_binary(Pure::Add, view.base, low);
        lowering.emit_effect(Effect::CopyFirstprivate { to: memory, from, len });
    }
    let base = lowering.emit_binary(Pure::Sub, memory, low);
    original[0] = lowering.emit_select(exists, base, Slot::ZERO);
    if let Some(ty) = stored {
        descriptor[0] = original[0];
        original[0] = emit_temporary(lowering, ty)?;
        emit_store(lowering, ty, original[0], &descriptor, &[])?;
    }
    if exists != Slot::ONE {
        let extent = lowering.emit_binary(Pure::NotEqual, exists, Slot::ZERO);
        dimensions.push(ArrayDimension { lower: Slot::ONE, extent, stride: Slot::ZERO });
    }
    let [from, copy] = [view.base, base].map(|base| ArrayView {
        base: lowering.emit_binary(Pure::Add, base, first),
        element_bytes: view.element_bytes,
        dimensions: dimensions.clone(),
    });
    Ok((original, SectionElements { ty, original: from, copy }))
}

impl SectionElements {
    /// Calls `emit_body` for each of `components` of each element, with its addresses in the original and in the copy.
    fn emit_component_loop<'p, 'm>(
        &self,
        lowering: &mut Lowering<'p, 'm>,
        components: &[(u64, Type)],
        mut emit_body: impl FnMut(&mut Lowering<'p, 'm>, Type, [Slot; 2]) -> Result,
    ) -> Result {
        if components.is_empty() {
            return Ok(());
        }
        emit_element_loop(lowering, &self.copy.extents(), &[&self.original, &self.copy], |lowering, elements| {
            for &(offset, ty) in components {
                let addresses =
                    [0, 1].map(|index| lowering.emit_with_constant(Pure::Add, elements[index], offset as i64));
                emit_body(lowering, ty, addresses)?;
            }
            Ok(())
        })
    }

    pub fn allocate_components(&self, lowering: &mut Lowering<'_, '_>, copies_data: bool) -> Result {
        self.emit_component_loop(
            lowering,
            &list_allocatable_components(lowering, self.ty)?,
            |lowering, ty, addresses| allocate_component(lowering, ty, addresses, copies_data),
        )
    }

    pub fn free_components(&self, lowering: &mut Lowering<'_, '_>) -> Result {
        self.emit_component_loop(
            lowering,
            &list_allocatable_components(lowering, self.ty)?,
            |lowering, ty, [_, copy]| free_component(lowering, ty, copy),
        )
    }

    /// A derived type is reduced member by member (2.5.15).
    pub fn initialize_reduction(&self, lowering: &mut Lowering<'_, '_>, operator: &str) -> Result {
        self.emit_component_loop(
            lowering,
            &list_components(lowering, self.ty, &|_| true)?,
            |lowering, ty, [_, copy]| {
                let identity = intern_identity(lowering, operator, ty)?;
                emit_store(lowering, ty, copy, &identity, &[])
            },
        )
    }

    pub fn combine_reduction(&self, lowering: &mut Lowering<'_, '_>, operator: &str) -> Result {
        let members = list_components(lowering, self.ty, &|_| true)?;
        self.emit_component_loop(lowering, &members, |lowering, ty, [original, copy]| {
            let part = emit_load(lowering, ty, copy, &[])?;
            let total = emit_load(lowering, ty, original, &[])?;
            let total = emit_combiner(lowering, operator, ty, &total, &part)?;
            emit_store(lowering, ty, original, &total, &[])
        })
    }
}

/// The initial value of a reduction with `operator` (EXE-6).
fn intern_identity(lowering: &mut Lowering<'_, '_>, operator: &str, ty: Type) -> Result<SlotList> {
    let operator = enums::get_base_operator(operator);
    let bits = match (&lowering.types[ty], operator) {
        (&TypeKind::Complex(part), _) => {
            let mut words = intern_identity(lowering, operator, part)?;
            words.resize(2 * words.len(), Slot::ZERO);
            return Ok(words);
        }
        _ if let Some(kind) = find_wide_kind(lowering, ty) => {
            let bits = get_wide_identity(operator, kind);
            return Ok([bits as u64, (bits >> 64) as u64]
                .into_iter()
                .map(|word| lowering.intern_unsigned(word))
                .collect());
        }
        (TypeKind::Box { .. } | TypeKind::Char { .. }, _) => return Err(lowering.reject_form("of this type")),
        (_, "add" | "ior" | "xor" | "lor" | "neqv") => 0,
        (TypeKind::Float(FloatKind::F32), _) => u64::from(get_real_identity(operator, f32::INFINITY).to_bits()),
        (TypeKind::Float(_), _) => {
            get_precision(lowering, ty).map(|_| get_real_identity(operator, f64::INFINITY).to_bits())?
        }
        (&TypeKind::I1, _) => u64::from(operator != "max"),
        (TypeKind::Integer { signedness: Signedness::Unsigned, .. }, "max") => 0,
        (TypeKind::Integer { signedness: Signedness::Unsigned, .. }, "min") | (_, "iand") => u64::MAX,
        (_, "max") => u64::MAX << (get_bit_width(lowering, ty)? - 1),
        (_, "min") => !(u64::MAX << (get_bit_width(lowering, ty)? - 1)),
        _ => 1,
    };
    Ok(SmallVec::from([lowering.intern_unsigned(bits)]))
}

fn get_wide_identity(operator: &str, kind: WideKind) -> u128 {
    fn get_real_bits<F: Float>(operator: &str) -> u128 {
        match operator {
            "max" => -F::INFINITY,
            "min" => F::INFINITY,
            _ => F::from_u128(1).value,
        }
        .to_bits()
    }
    match (kind, operator) {
        (_, "add" | "ior" | "xor") => 0,
        (WideKind::Real(10), _) => get_real_bits::<X87DoubleExtended>(operator),
        (WideKind::Real(_), _) => get_real_bits::<Quad>(operator),
        (_, "max") => i128::MIN as u128,
        (_, "min") => i128::MAX as u128,
        (_, "iand") => u128::MAX,
        _ => 1,
    }
}

pub fn emit_combiner(
    lowering: &mut Lowering<'_, '_>,
    operator: &str,
    ty: Type,
    total: &[Slot],
    part: &[Slot],
) -> Result<SlotList> {
    let is_real = matches!(lowering.types[ty], TypeKind::Float(_));
    let pick = |for_reals, for_integers| -> OpKind { if is_real { for_reals } else { for_integers } };
    let kind = match (&lowering.types[ty], operator) {
        (TypeKind::Complex(_), "add") => FirAddc,
        (TypeKind::Complex(_), "mul") => FirMulc,
        (TypeKind::Logical(_), _) => {
            let [a, b] = [total[0], part[0]].map(|value| lowering.emit_binary(Pure::NotEqual, value, Slot::ZERO));
            let functions = [("land", Pure::And), ("lor", Pure::Or), ("eqv", Pure::Equal), ("neqv", Pure::NotEqual)];
            let &(_, f) = functions
                .iter()
                .find(|entry| entry.0 == operator)
                .ok_or_else(|| lowering.reject_form("with this operator"))?;
            return Ok(SmallVec::from([lowering.emit_binary(f, a, b)]));
        }
        (_, "land" | "lor") => {
            let [a, b] = [total, part].map(|words| emit_truth_value(lowering, ty, words));
            let truth = lowering.emit_binary(if operator == "land" { Pure::And } else { Pure::Or }, a?, b?);
            let one = intern_identity(lowering, "land", ty)?;
            return Ok(one.iter().map(|&word| lowering.emit_select(truth, word, Slot::ZERO)).collect());
        }
        // C converts the result of each operation on `bool` back to `bool`.
        (&TypeKind::I1, "add" | "max") => ArithOri,
        (&TypeKind::I1, "mul" | "min") => ArithAndi,
        (TypeKind::Integer { signedness: Signedness::Unsigned, .. }, "max") => ArithMaxui,
        (TypeKind::Integer { signedness: Signedness::Unsigned, .. }, "min") => ArithMinui,
        (_, "add") => pick(ArithAddf, ArithAddi),
        (_, "mul") => pick(ArithMulf, ArithMuli),
        (_, "max") => pick(ArithMaxnumf, ArithMaxsi),
        (_, "min") => pick(ArithMinnumf, ArithMinsi),
        (TypeKind::Float(_), "maxnumf") => ArithMaxnumf,
        (TypeKind::Float(_), "minnumf") => ArithMinnumf,
        (TypeKind::Float(_), "maximumf") => ArithMaximumf,
        (TypeKind::Float(_), "minimumf") => ArithMinimumf,
        (&TypeKind::I1, "neqv") => ArithXori,
        (&TypeKind::I1, "eqv") => return Ok(SmallVec::from([lowering.emit_binary(Pure::Equal, total[0], part[0])])),
        (_, "iand") => ArithAndi,
        (_, "ior") => ArithOri,
        (_, "xor") => ArithXori,
        _ => return Err(lowering.reject_form("with this operator")),
    };
    match find_wide_kind(lowering, ty) {
        Some(wide_kind) => emit_wide_arithmetic(lowering, kind, [total, part], wide_kind),
        None if matches!(kind, FirAddc | FirMulc) => {
            emit_complex_arithmetic(lowering, kind, &[total, part].concat(), ty)
        }
        None => Ok(SmallVec::from([emit_arithmetic(lowering, kind, total[0], part[0], ty)?])),
    }
}

/// Whether the number of type `ty` in `words` is nonzero.
fn emit_truth_value(lowering: &mut Lowering<'_, '_>, ty: Type, words: &[Slot]) -> Result<Slot> {
    let is_equal = match lowering.types[ty] {
        TypeKind::Float(_) | TypeKind::Complex(_) => {
            get_precision(lowering, ty)?.select_variant(Pure::EqualF32, Pure::EqualF64)
        }
        _ => Pure::Equal,
    };
    let mut is_zero = Slot::ONE;
    for &word in words {
        let is_part_zero = lowering.emit_binary(is_equal, word, Slot::ZERO);
        is_zero = lowering.emit_binary(Pure::And, is_zero, is_part_zero);
    }
    Ok(lowering.emit_not(is_zero))
}

fn get_real_identity<T: std::ops::Neg<Output = T> + From<u8>>(operator: &str, greatest: T) -> T {
    match operator {
        "max" => -greatest,
        "min" => greatest,
        _ => 1.into(),
    }
}
