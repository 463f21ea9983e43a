//! MAXLOC, MINLOC and FINDLOC, and the values of MAXVAL and MINVAL.

use std::cmp::Ordering;
use std::num::Wrapping;

use rustc_apfloat::Float;

use super::FortranRuntime;
use super::array::create_intrinsic_mold;
use super::character::compare_strings;
use super::number::{
    ArithmeticType, ElementBytes, are_values_equal, check_type_supported, decode_any_real, is_wide_type,
};
use super::selection::MaskedArray;
use crate::abi::descriptor::{Descriptor, TypeCode};
use crate::code::arithmetic::{Evaluator, Extremum};
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;
use crate::runtime::integer::decode_wide_integer;
use crate::runtime::real::decode_real;
use crate::runtime::wide_real::{WideReal, with_real_format};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "Maxloc" | "MaxlocCharacter" (Desc Desc Int Source Desc Int) => {
        locate_in_whole_array(call, 2, &find_extremum_position::<true>)?
    },
    "MaxlocDim" (Desc Desc Int Int Source Desc Int) => {
        locate_along_dimension(call, 2, &find_extremum_position::<true>)?
    },
    "Minloc" | "MinlocCharacter" (Desc Desc Int Source Desc Int) => {
        locate_in_whole_array(call, 2, &find_extremum_position::<false>)?
    },
    "MinlocDim" (Desc Desc Int Int Source Desc Int) => {
        locate_along_dimension(call, 2, &find_extremum_position::<false>)?
    },
    "Findloc" (Desc Desc Desc Int Source Desc Int) => locate_in_whole_array(call, 3, &find_value)?,
    "FindlocDim" (Desc Desc Desc Int Int Source Desc Int) => locate_along_dimension(call, 3, &find_value)?,
}

/// Takes the elements and BACK=, and returns a zero-based position in array element order.
type LocateFunction = dyn Fn(&mut RoutineCall<'_>, &MaskedArray, bool) -> Result<Option<u64>>;

/// `kind` is the argument index of KIND=. The source location, MASK= and BACK= follow it.
fn locate_in_whole_array(call: &mut RoutineCall<'_>, kind: usize, locate: &LocateFunction) -> Result<()> {
    let selection = MaskedArray::from_arguments(call, 1, Some(kind + 3))?;
    let mut position = locate(call, &selection, call.get_bool(kind + 4))?;
    let mold = create_intrinsic_mold(TypeCode::Integer(call.get_integer(kind) as u8));
    let result = call.allocate_result(&mold, [selection.array.rank() as i64])?;
    let subscripts = selection.array.iter_extents().map(|extent| {
        let subscript = position.map_or(0, |position| position as i64 % extent + 1);
        position = position.map(|position| position / extent as u64);
        subscript
    });
    call.write_integers(&result, subscripts)
}

/// Like [`locate_in_whole_array`], with DIM= after KIND=.
fn locate_along_dimension(call: &mut RoutineCall<'_>, kind: usize, locate: &LocateFunction) -> Result<()> {
    let mold = create_intrinsic_mold(TypeCode::Integer(call.get_integer(kind) as u8));
    let back = call.get_bool(kind + 5);
    MaskedArray::from_arguments(call, 1, Some(kind + 4))?.reduce_along_dimension(
        call,
        call.get_integer(kind + 1),
        &mold,
        |call, vector| {
            Ok(Wrapping(locate(call, vector, back)?.map_or(0, |position| position as i64 + 1))
                .encode(mold.element_bytes))
        },
    )
}

fn find_value(call: &mut RoutineCall<'_>, selection: &MaskedArray, back: bool) -> Result<Option<u64>> {
    let ty = selection.array.ty;
    let target = call.get_descriptor(2)?;
    let mut found = None;
    check_type_supported(target.ty)?;
    let value = call.read_array_bytes(&target)?;
    selection.for_each_selected(call, |position, bytes| {
        let matches = || match ty {
            TypeCode::Character(kind) => compare_strings(bytes, &value, kind.into()).is_eq(),
            _ => are_values_equal((ty, bytes), (target.ty, &value)),
        };
        if (back || found.is_none()) && matches() {
            found = Some(position);
        }
    })?;
    Ok(found)
}

const fn select_extremum(is_maximum: bool) -> Extremum {
    if is_maximum { Extremum::Maximum } else { Extremum::Minimum }
}

/// The first extremum, or the last if `back` is true. A NaN is selected only if all elements are NaN.
fn find_extremum<const MAX: bool>(
    call: &mut RoutineCall<'_>,
    selection: &MaskedArray,
    back: bool,
) -> Result<Option<(u64, ElementBytes)>> {
    let extremum = select_extremum(MAX);
    let is_replaced = |best: &[u8], next: &[u8]| match selection.array.ty {
        TypeCode::Character(kind) => {
            compare_strings(next, best, kind.into()) == if MAX { Ordering::Greater } else { Ordering::Less }
        }
        TypeCode::Real(kind @ 10..) => {
            let [best, next] = [best, next].map(|bytes| WideReal(decode_any_real(kind, bytes)));
            extremum.is_replaced(&mut Evaluator::default(), best, next)
        }
        TypeCode::Real(_) => extremum.is_replaced(&mut Evaluator::default(), decode_real(best), decode_real(next)),
        _ => extremum.is_replaced(&mut Evaluator::default(), decode_wide_integer(best), decode_wide_integer(next)),
    };
    let mut position = None;
    let mut best = ElementBytes::new();
    selection.for_each_selected(call, |index, next| {
        // With BACK=, the later element wins a tie.
        if position.is_none() || if back { !is_replaced(next, &best) } else { is_replaced(&best, next) } {
            position = Some(index);
            best = ElementBytes::from(next);
        }
    })?;
    Ok(position.map(|position| (position, best)))
}

fn find_extremum_position<const MAX: bool>(
    call: &mut RoutineCall<'_>,
    selection: &MaskedArray,
    back: bool,
) -> Result<Option<u64>> {
    Ok(find_extremum::<MAX>(call, selection, back)?.map(|(position, _)| position))
}

pub fn find_extremum_value<const MAX: bool>(
    call: &mut RoutineCall<'_>,
    selection: &MaskedArray,
) -> Result<ElementBytes> {
    let Descriptor { ty, element_bytes: size, .. } = selection.array;
    let extremum = select_extremum(MAX);
    if let TypeCode::Real(kind) = ty
        && !is_wide_type(ty)
    {
        let mut best = None;
        selection.for_each_selected(call, |_, bytes| {
            best = Some(extremum.update_value(&mut Evaluator::default(), best.unwrap_or(f64::NAN), decode_real(bytes)));
        })?;
        let (single, double) = extremum.get_real_identities();
        return Ok(best.unwrap_or(if kind == 4 { single.into() } else { double }).encode(size));
    }
    let get_identity = || match ty {
        TypeCode::Character(_) => ElementBytes::from_elem(if MAX { 0 } else { u8::MAX }, size as usize),
        TypeCode::Real(kind) => with_real_format!(kind, Format => {
            WideReal(if MAX { -Format::largest() } else { Format::largest() }).encode(size)
        }),
        TypeCode::Integer(16) => Wrapping(if MAX { i128::MIN } else { i128::MAX }).encode(size),
        _ => Wrapping(extremum.get_integer_identity(size)).encode(size),
    };
    Ok(find_extremum::<MAX>(call, selection, false)?.map_or_else(get_identity, |(_, value)| value))
}
