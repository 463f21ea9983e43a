//! Reductions of a whole array, or along one dimension.

use accsim_sim::Address;
use num_complex::Complex;

use super::FortranRuntime;
use super::array::create_intrinsic_mold;
use super::location::find_extremum_value;
use super::number::{
    ArithmeticType, ElementBytes, WrappingInteger, check_type_supported, is_wide_type, to_return_value, with_number,
    with_real,
};
use super::selection::MaskedArray;
use crate::abi::descriptor::{Descriptor, TypeCode};
use crate::code::arithmetic::{self, Evaluator, RealArithmetic};
use crate::runtime::call::{CallbackArgument, ReturnValue, RoutineCall};
use crate::runtime::integer::decode_wide_integer;
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "Sum" (Desc Source Int Desc) -> Any => reduce_whole_array(call, compute_sum)?,
    "CppSum" (Ptr Desc Source Int Desc) => reduce_into_reference(call, compute_sum)?,
    "SumDim" (Desc Desc Int Source Desc) => reduce_along_dimension(call, compute_sum)?,
    "Product" (Desc Source Int Desc) -> Any => reduce_whole_array(call, compute_product)?,
    "CppProduct" (Ptr Desc Source Int Desc) => reduce_into_reference(call, compute_product)?,
    "ProductDim" (Desc Desc Int Source Desc) => reduce_along_dimension(call, compute_product)?,
    "Maxval" (Desc Source Int Desc) -> Any => reduce_whole_array(call, find_extremum_value::<true>)?,
    "MaxvalCharacter" (Desc Desc Source Desc) => reduce_into_allocation(call, find_extremum_value::<true>)?,
    "MaxvalDim" (Desc Desc Int Source Desc) => reduce_along_dimension(call, find_extremum_value::<true>)?,
    "Minval" (Desc Source Int Desc) -> Any => reduce_whole_array(call, find_extremum_value::<false>)?,
    "MinvalCharacter" (Desc Desc Source Desc) => reduce_into_allocation(call, find_extremum_value::<false>)?,
    "MinvalDim" (Desc Desc Int Source Desc) => reduce_along_dimension(call, find_extremum_value::<false>)?,
    "IAll" (Desc Source Int Desc) -> Any => reduce_whole_array(call, compute_iall)?,
    "IAllDim" (Desc Desc Int Source Desc) => reduce_along_dimension(call, compute_iall)?,
    "IAny" (Desc Source Int Desc) -> Any => reduce_whole_array(call, compute_iany)?,
    "IAnyDim" (Desc Desc Int Source Desc) => reduce_along_dimension(call, compute_iany)?,
    "IParity" (Desc Source Int Desc) -> Any => reduce_whole_array(call, compute_iparity)?,
    "IParityDim" (Desc Desc Int Source Desc) => reduce_along_dimension(call, compute_iparity)?,
    "Norm" (Desc Source Int) -> Any => reduce_whole_array(call, compute_norm2)?,
    "NormDim" (Desc Desc Int Source) => reduce_along_dimension(call, compute_norm2)?,
    "All" (Desc Source Int) -> Any => reduce_whole_array(call, compute_all)?,
    "AllDim" (Desc Desc Int Source) => reduce_along_dimension(call, compute_all)?,
    "Any" (Desc Source Int) -> Any => reduce_whole_array(call, compute_any)?,
    "AnyDim" (Desc Desc Int Source) => reduce_along_dimension(call, compute_any)?,
    "Parity" (Desc Source Int) -> Any => reduce_whole_array(call, compute_parity)?,
    "ParityDim" (Desc Desc Int Source) => reduce_along_dimension(call, compute_parity)?,
    "Count" (Desc Source Int) -> Any => MaskedArray::from_arguments(call, 0, None)?.count_true(call)?,
    "CountDim" (Desc Desc Int Int Source) => {
        let mold = create_intrinsic_mold(TypeCode::Integer(call.get_integer(3) as u8));
        MaskedArray::from_arguments(call, 1, None)?.reduce_along_dimension(
            call,
            call.get_integer(2),
            &mold,
            |call, vector| Ok(std::num::Wrapping(vector.count_true(call)?).encode(mold.element_bytes)),
        )?
    },
    "ReduceRef" (Desc Ptr Source Int Desc Ptr Int) -> Any => {
        UserReduction::from_arguments(call, 0, false)?.reduce_to_value(call)?
    },
    "ReduceValue" (Desc Ptr Source Int Desc Ptr Int) -> Any => {
        UserReduction::from_arguments(call, 0, true)?.reduce_to_value(call)?
    },
    "CppReduceRef" | "ReduceChar" | "ReduceDerivedType" (Ptr Desc Ptr Source Int Desc Ptr Int) => {
        UserReduction::from_arguments(call, 1, false)?.reduce_into_reference(call)?
    },
    "CppReduceValue" (Ptr Desc Ptr Source Int Desc Ptr Int) => {
        UserReduction::from_arguments(call, 1, true)?.reduce_into_reference(call)?
    },
    "ReduceDimRef" | "CppReduceDimRef" | "ReduceCharacterDim" | "ReduceDerivedTypeDim"
    (Desc Desc Ptr Source Int Desc Ptr Int) => {
        UserReduction::from_arguments(call, 1, false)?.reduce_along_dimension(call)?
    },
    "ReduceDimValue" | "CppReduceDimValue" (Desc Desc Ptr Source Int Desc Ptr Int) => {
        UserReduction::from_arguments(call, 1, true)?.reduce_along_dimension(call)?
    },
}

type ReductionFunction = fn(&mut RoutineCall<'_>, &MaskedArray) -> Result<ElementBytes>;

/// Returns `index` if the call has a MASK= argument there. ALL, ANY, PARITY and NORM2 have none.
fn find_mask_index(call: &RoutineCall<'_>, index: usize) -> Option<usize> {
    (index < call.argument_count()).then_some(index)
}

fn reduce_whole_array(call: &mut RoutineCall<'_>, reduce: ReductionFunction) -> Result<ReturnValue> {
    let selection = MaskedArray::from_arguments(call, 0, find_mask_index(call, 4))?;
    Ok(to_return_value(selection.array.ty, &reduce(call, &selection)?))
}

fn reduce_into_reference(call: &mut RoutineCall<'_>, reduce: ReductionFunction) -> Result<()> {
    let selection = MaskedArray::from_arguments(call, 1, Some(5))?;
    let value = reduce(call, &selection)?;
    call.write_bytes(call.get_address(0), &value)
}

fn reduce_into_allocation(call: &mut RoutineCall<'_>, reduce: ReductionFunction) -> Result<()> {
    let selection = MaskedArray::from_arguments(call, 1, Some(4))?;
    let result = call.allocate_result(&selection.array, [])?;
    let value = reduce(call, &selection)?;
    call.write_bytes(result.base, &value)
}

fn reduce_along_dimension(call: &mut RoutineCall<'_>, reduce: ReductionFunction) -> Result<()> {
    let selection = MaskedArray::from_arguments(call, 1, find_mask_index(call, 5))?;
    selection.reduce_along_dimension(call, call.get_integer(2), &selection.array, reduce)
}

fn compute_sum(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    fn sum_reals<T: ArithmeticType>(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes>
    where
        Evaluator<T>: RealArithmetic<Number = T>,
    {
        let Descriptor { ty, element_bytes, .. } = selection.array;
        let [sum, _] = selection.fold_selected(call, [T::default(); 2], |state, bytes| {
            arithmetic::add_compensated(&mut Evaluator::<T>::default(), state, T::decode(ty, bytes))
        })?;
        Ok(sum.encode(element_bytes))
    }
    fn sum_complex_numbers<T: ArithmeticType>(
        call: &mut RoutineCall<'_>,
        selection: &MaskedArray,
    ) -> Result<ElementBytes>
    where
        Complex<T>: ArithmeticType,
        Evaluator<T>: RealArithmetic<Number = T>,
    {
        let Descriptor { ty, element_bytes, .. } = selection.array;
        let add = |state, term| arithmetic::add_compensated(&mut Evaluator::<T>::default(), state, term);
        let [[re, _], [im, _]] = selection.fold_selected(call, [[T::default(); 2]; 2], |[re, im], bytes| {
            let term = Complex::<T>::decode(ty, bytes);
            [add(re, term.re), add(im, term.im)]
        })?;
        Ok(Complex::new(re, im).encode(element_bytes))
    }
    match selection.array.ty {
        TypeCode::Real(kind) => with_real!(kind, sum_reals(call, selection)),
        TypeCode::Complex(kind) => with_real!(kind, sum_complex_numbers(call, selection)),
        _ => Ok(selection.encode_integer(
            selection.fold_selected(call, 0i128, |sum, bytes| sum.wrapping_add(decode_wide_integer(bytes)))?,
        )),
    }
}

fn compute_product(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    fn multiply_elements<T: ArithmeticType>(
        call: &mut RoutineCall<'_>,
        selection: &MaskedArray,
    ) -> Result<ElementBytes> {
        let Descriptor { ty, element_bytes, .. } = selection.array;
        Ok(selection
            .fold_selected(call, T::get_one(), |product, bytes| product * T::decode(ty, bytes))?
            .encode(element_bytes))
    }
    fn multiply_reals<T: ArithmeticType>(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes>
    where
        Evaluator<T>: RealArithmetic<Number = T>,
    {
        let Descriptor { ty, element_bytes, .. } = selection.array;
        let product = selection.fold_selected(call, T::get_one(), |product, bytes| {
            arithmetic::multiply_unless_zero(&mut Evaluator::<T>::default(), product, T::decode(ty, bytes))
        })?;
        Ok(product.encode(element_bytes))
    }
    match selection.array.ty {
        TypeCode::Real(kind) => with_real!(kind, multiply_reals(call, selection)),
        ty => with_number!(ty, multiply_elements(call, selection)),
    }
}

fn compute_norm2(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    fn add_squares<T: ArithmeticType>(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes>
    where
        Evaluator<T>: RealArithmetic<Number = T>,
    {
        let Descriptor { ty, element_bytes, .. } = selection.array;
        let state = selection.fold_selected(call, [T::default(); 2], |state, bytes| {
            arithmetic::add_scaled_square(&mut Evaluator::<T>::default(), state, T::decode(ty, bytes))
        })?;
        Ok(arithmetic::compute_norm(&mut Evaluator::<T>::default(), state).encode(element_bytes))
    }
    // A real(4) is accumulated in double precision.
    let kind = if let TypeCode::Real(kind @ 10..) = selection.array.ty { kind } else { 8 };
    with_real!(kind, add_squares(call, selection))
}

fn compute_iall(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    Ok(selection.encode_integer(selection.fold_selected(call, -1, |bits, bytes| bits & decode_wide_integer(bytes))?))
}

fn compute_iany(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    Ok(selection.encode_integer(selection.fold_selected(call, 0, |bits, bytes| bits | decode_wide_integer(bytes))?))
}

fn compute_iparity(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    Ok(selection.encode_integer(selection.fold_selected(call, 0, |bits, bytes| bits ^ decode_wide_integer(bytes))?))
}

fn compute_all(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    Ok(selection.encode_integer(selection.count_true(call)? as u64 == selection.array.element_count()))
}

fn compute_any(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    Ok(selection.encode_integer(selection.count_true(call)? > 0))
}

fn compute_parity(call: &mut RoutineCall<'_>, selection: &MaskedArray) -> Result<ElementBytes> {
    Ok(selection.encode_integer(selection.count_true(call)? % 2))
}

/// A call of REDUCE, whose operation is a procedure of the program.
struct UserReduction {
    selection: MaskedArray,
    operation: Address,
    takes_values: bool,
    dim: i64,
    identity: Address,
}

impl UserReduction {
    /// `first` is the argument index of the array.
    fn from_arguments(call: &mut RoutineCall<'_>, first: usize, takes_values: bool) -> Result<Self> {
        let selection = MaskedArray::from_arguments(call, first, Some(first + 5))?;
        check_type_supported(selection.array.ty)?;
        if is_wide_type(selection.array.ty) {
            return Err(ExecutionError::unsupported("REDUCE of numbers with more than 64 bits"));
        }
        if takes_values && matches!(selection.array.ty, TypeCode::Complex(_)) {
            return Err(ExecutionError::unsupported("REDUCE with an operation that takes complex numbers by value"));
        }
        let operation = call.get_address(first + 1);
        let dim = call.get_integer(first + 4);
        let identity = call.get_address(first + 6);
        Ok(Self { selection, operation, takes_values, dim, identity })
    }

    fn reduce_to_value(&self, call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
        let Descriptor { ty, element_bytes, .. } = self.selection.array;
        let result = call.allocate_heap(element_bytes, ty.scalar_size())?;
        self.reduce_elements(call, result, &self.selection)?;
        let value = to_return_value(ty, call.read_bytes(result, element_bytes)?);
        call.free_heap(result).map(|()| value)
    }

    fn reduce_into_reference(&self, call: &mut RoutineCall<'_>) -> Result<()> {
        self.reduce_elements(call, call.get_address(0), &self.selection)
    }

    fn reduce_along_dimension(&self, call: &mut RoutineCall<'_>) -> Result<()> {
        self.selection.for_each_vector(call, self.dim, &self.selection.array, |call, address, vector| {
            self.reduce_elements(call, address, vector)
        })
    }

    fn reduce_elements(&self, call: &mut RoutineCall<'_>, result: Address, selection: &MaskedArray) -> Result<()> {
        let mut elements = selection.iter_selected_addresses(call)?.map(|(_, element)| element);
        let first = elements.next().or((!self.identity.is_null()).then_some(self.identity));
        let first = first.ok_or_else(|| ExecutionError::program_error("REDUCE has no elements and no IDENTITY="))?;
        call.copy_bytes(result, first, selection.array.element_bytes)?;
        elements.try_for_each(|element| self.apply_operation(call, result, element))
    }

    /// Replaces the value at `accumulator` with the result of the operation on it and the value at `next`.
    fn apply_operation(&self, call: &mut RoutineCall<'_>, accumulator: Address, next: Address) -> Result<()> {
        let Descriptor { ty, element_bytes: size, .. } = self.selection.array;
        let operands = [accumulator, next].map(|operand| self.selection.array.to_scalar_at(operand));
        let [mut left, mut right] = operands.each_ref().map(CallbackArgument::Descriptor);
        if self.takes_values {
            left = CallbackArgument::Word(to_return_value(ty, call.read_bytes(accumulator, size)?).0[0]);
            right = CallbackArgument::Word(to_return_value(ty, call.read_bytes(next, size)?).0[0]);
        }
        if let TypeCode::Character(_) | TypeCode::Derived = ty {
            let result = call.allocate_heap(size, ty.scalar_size())?;
            let address = CallbackArgument::Word(result.0);
            let length = CallbackArgument::Word(size / u64::from(ty.scalar_size()));
            let arguments: &[_] =
                if ty == TypeCode::Derived { &[address, left, right] } else { &[address, length, left, right] };
            call.host.invoke_procedure(self.operation, arguments, call.site)?;
            call.copy_bytes(accumulator, result, size)?;
            return call.free_heap(result);
        }
        let ReturnValue(words) = call.host.invoke_procedure(self.operation, &[left, right], call.site)?;
        let parts = if matches!(ty, TypeCode::Complex(_)) { &words[..] } else { &words[..1] };
        let encode = |&word: &u64| WrappingInteger::encode(std::num::Wrapping(word as i64), ty.scalar_size().into());
        call.write_bytes(accumulator, &parts.iter().flat_map(encode).collect::<ElementBytes>())
    }
}
