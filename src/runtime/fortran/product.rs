//! DOT_PRODUCT and MATMUL, with flang's order and precision of summation.

use super::FortranRuntime;
use super::array::create_intrinsic_mold;
use super::number::{
    ArithmeticType, ElementBytes, check_type_supported, decode_logical, get_common_type, to_return_value, with_number,
};
use crate::abi::descriptor::{Descriptor, TypeCode};
use crate::code::arithmetic::{Evaluator, add_product};
use crate::runtime::call::RoutineCall;
use crate::runtime::{CancellationToken, ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "DotProduct" (Desc Desc Source) -> Any => {
        let (ty, value) = compute_dot_product(call, 0)?;
        to_return_value(ty, &value)
    },
    "CppDotProduct" (Ptr Desc Desc Source) => {
        let (_, value) = compute_dot_product(call, 1)?;
        call.write_bytes(call.get_address(0), &value)?
    },
    "Matmul" (Desc Desc Desc Source) => compute_matmul(call, &runtime.cancellation, false, allocate_product)?,
    "MatmulTranspose" (Desc Desc Desc Source) => compute_matmul(call, &runtime.cancellation, true, allocate_product)?,
    "MatmulDirect" (Desc Desc Desc [Source]) => {
        compute_matmul(call, &runtime.cancellation, false, get_result_argument)?
    },
    "MatmulTransposeDirect" (Desc Desc Desc [Source]) => {
        compute_matmul(call, &runtime.cancellation, true, get_result_argument)?
    },
}

/// The two arguments starting at index `first`, and a mold of their product type.
fn get_operands(call: &mut RoutineCall<'_>, first: usize) -> Result<[Descriptor; 3]> {
    let x = call.get_descriptor(first)?;
    let y = call.get_descriptor(first + 1)?;
    check_type_supported(x.ty).and(check_type_supported(y.ty))?;
    let mold = create_intrinsic_mold(get_common_type(x.ty, y.ty));
    Ok([x, y, mold])
}

/// Logicals are read as zero and one, so that a sum of products counts the true terms.
fn read_values<T: ArithmeticType>(call: &mut RoutineCall<'_>, array: &Descriptor) -> Result<Vec<T>> {
    match array.ty {
        TypeCode::Logical(_) => {
            call.read_elements(array, |bytes| if decode_logical(bytes) { T::get_one() } else { T::default() })
        }
        ty => call.read_elements(array, |bytes| T::decode(ty, bytes)),
    }
}

fn encode_sum<T: ArithmeticType>(sum: T, mold: &Descriptor) -> ElementBytes {
    let is_true = matches!(mold.ty, TypeCode::Logical(_)) && sum != T::default();
    (if is_true { T::get_one() } else { sum }).encode(mold.element_bytes)
}

fn widen_type(ty: TypeCode) -> TypeCode {
    if matches!(ty, TypeCode::Real(_) | TypeCode::Complex(_)) { get_common_type(ty, TypeCode::Real(8)) } else { ty }
}

fn compute_dot_product(call: &mut RoutineCall<'_>, first: usize) -> Result<(TypeCode, ElementBytes)> {
    fn sum_products<T: ArithmeticType>(
        call: &mut RoutineCall<'_>,
        [x, y, mold]: &[Descriptor; 3],
    ) -> Result<ElementBytes> {
        let terms = read_values::<T>(call, x)?.into_iter().zip(read_values::<T>(call, y)?);
        Ok(encode_sum(
            terms.fold(T::default(), |sum, (x, y)| add_product(&mut Evaluator::default(), sum, x.conjugate(), y)),
            mold,
        ))
    }
    let operands @ [x, y, mold] = &get_operands(call, first)?;
    x.check_conformance(y, "the second vector of DOT_PRODUCT")?;
    Ok((mold.ty, with_number!(widen_type(mold.ty), sum_products(call, operands))?))
}

/// Provides the storage for a result of the given type and shape.
type ResultProvider = fn(&mut RoutineCall<'_>, Descriptor) -> Result<Descriptor>;

fn allocate_product(call: &mut RoutineCall<'_>, expected: Descriptor) -> Result<Descriptor> {
    call.allocate_result(&expected, expected.iter_extents())
}

fn get_result_argument(call: &mut RoutineCall<'_>, expected: Descriptor) -> Result<Descriptor> {
    let result = call.get_descriptor(0)?;
    let is_matching =
        result.ty == expected.ty && result.iter_extents().eq(expected.iter_extents()) && result.is_contiguous();
    is_matching
        .then_some(result)
        .ok_or_else(|| ExecutionError::unsupported("MATMUL into an array of another type or layout"))
}

fn compute_matmul(
    call: &mut RoutineCall<'_>,
    cancellation: &CancellationToken,
    is_transposed: bool,
    provide_result: ResultProvider,
) -> Result<()> {
    fn multiply_matrices<T: ArithmeticType>(
        call: &mut RoutineCall<'_>,
        cancellation: &CancellationToken,
        [x, y, result]: [&Descriptor; 3],
    ) -> Result<()> {
        let inner = y.dimensions[0].extent.max(0) as usize;
        let x = read_values::<T>(call, x)?;
        let y = read_values::<T>(call, y)?;
        if x.is_empty() || y.is_empty() {
            return call.fill_array(result, &[0]);
        }
        let mut column = vec![T::default(); x.len() / inner];
        let mut next = result.base;
        for factors in y.chunks_exact(inner) {
            cancellation.check()?;
            column.fill(T::default());
            for (terms, &factor) in x.chunks_exact(column.len()).zip(factors) {
                column
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(sum, &term)| *sum = add_product(&mut Evaluator::default(), *sum, term, factor));
            }
            let bytes: Vec<u8> = column.iter().flat_map(|&sum| encode_sum(sum, result)).collect();
            call.write_bytes(next, &bytes)?;
            next = next.offset(bytes.len() as i64);
        }
        Ok(())
    }
    let [mut x, y, mold] = get_operands(call, 1)?;
    let has_contiguous_columns =
        |matrix: &Descriptor| matrix.iter_vectors(0).next().is_none_or(|column| column.is_contiguous());
    let (Some(_), Some(inner)) = (x.dimensions.first(), y.iter_extents().next()) else {
        return Err(ExecutionError::program_error("an argument of MATMUL is not an array"));
    };
    let ty = if has_contiguous_columns(&x) && has_contiguous_columns(&y) { mold.ty } else { widen_type(mold.ty) };
    if is_transposed {
        x.dimensions.reverse();
    }
    if x.iter_extents().next_back() != Some(inner) {
        let [x, y] = [x, y].map(|matrix| matrix.iter_extents().collect::<Vec<_>>());
        return Err(ExecutionError::program_error(format!("MATMUL cannot multiply the shapes {x:?} and {y:?}")));
    }
    let result =
        provide_result(call, mold.with_extents(x.iter_extents().take(x.rank() - 1).chain(y.iter_extents().skip(1))))?;
    with_number!(ty, multiply_matrices(call, cancellation, [&x, &y, &result]))
}
