//! MATMUL of small real arrays, as loops.

use super::array::ArrayOperand;
use super::emitter::{ArithmeticEmitter, NumberType};
use super::unroll::emit_element_loop;
use crate::code::{ArrayDimension, ArrayView, CodeBuilder, Precision, Pure, Result, Slot, SlotList, arithmetic};

/// The runtime is several times faster for a product with more terms than this, even though it prevents batching.
const MAX_TERMS: i64 = 4096;

/// Two real arrays of one precision, each of rank 1 or 2.
pub struct MatmulOperands {
    left: ArrayOperand,
    right: ArrayOperand,
    /// The first dimension of `left` before any transposition.
    left_column: ArrayDimension,
}

impl MatmulOperands {
    pub fn new(mut left: ArrayOperand, right: ArrayOperand, is_transposed: bool) -> Self {
        let left_column = left.view.dimensions[0];
        if is_transposed {
            left.view.dimensions.reverse();
        }
        Self { left, right, left_column }
    }

    /// The dimension of `left` that is not summed over, if any, and that of `right`.
    fn get_outer_dimensions(&self) -> (&[ArrayDimension], &[ArrayDimension]) {
        let left_dimensions = &self.left.view.dimensions;
        (&left_dimensions[..left_dimensions.len() - 1], &self.right.view.dimensions[1..])
    }

    fn get_inner_dimensions(&self) -> [ArrayDimension; 2] {
        let left_dimensions = &self.left.view.dimensions;
        [left_dimensions[left_dimensions.len() - 1], self.right.view.dimensions[0]]
    }

    pub fn get_result_extents(&self) -> SlotList {
        let (rows, columns) = self.get_outer_dimensions();
        rows.iter().chain(columns).map(|dimension| dimension.extent).collect()
    }

    /// Computes `product`. For large or nonconforming operands, the code of `emit_fallback` runs instead.
    pub fn emit_product<B: CodeBuilder>(
        &self,
        builder: &mut B,
        product: &ArrayView,
        emit_fallback: impl FnOnce(&mut B) -> Result<SlotList>,
    ) -> Result {
        let [left_inner, right_inner] = self.get_inner_dimensions();
        let term_count = product
            .extents()
            .iter()
            .fold(left_inner.extent, |count, &extent| builder.emit_binary(Pure::MulSaturating, count, extent));
        let is_small = builder.emit_with_constant(Pure::LessEqual, term_count, MAX_TERMS);
        let is_conforming = builder.emit_binary(Pure::Equal, left_inner.extent, right_inner.extent);
        let uses_loops = builder.emit_binary(Pure::And, is_small, is_conforming);
        builder.emit_if_else(
            uses_loops,
            |builder| self.emit_loops(builder, product).map(|()| SlotList::new()),
            emit_fallback,
        )?;
        Ok(())
    }

    fn emit_loops(&self, builder: &mut impl CodeBuilder, product: &ArrayView) -> Result {
        let Self { left, right, left_column } = self;
        let element_bytes = product.element_bytes;
        let (rows, columns) = self.get_outer_dimensions();
        let [left_inner, right_inner] = self.get_inner_dimensions();
        let is_single = left.number_type == NumberType::Real(Precision::Single);
        let [is_left_contiguous, is_right_contiguous] =
            [*left_column, right_inner].map(|column| emit_contiguity_test(builder, column, element_bytes));
        let has_contiguous_columns = builder.emit_binary(Pure::And, is_left_contiguous, is_right_contiguous);
        // For each element of the product, these views give the start of its row and of its column.
        let broadcast = |dimension: &ArrayDimension| ArrayDimension { stride: Slot::ZERO, ..*dimension };
        let row_starts =
            ArrayView { dimensions: rows.iter().copied().chain(columns.iter().map(broadcast)).collect(), ..left.view };
        let column_starts =
            ArrayView { dimensions: rows.iter().map(broadcast).chain(columns.iter().copied()).collect(), ..right.view };
        emit_element_loop(builder, &product.extents(), &[product, &row_starts, &column_starts], |builder, starts| {
            let row = ArrayView { base: starts[1], element_bytes, dimensions: [left_inner][..].into() };
            let column = ArrayView { base: starts[2], element_bytes, dimensions: [right_inner][..].into() };
            let variables = builder.create_variables(2);
            builder.emit_assignment(&variables, &[Slot::ZERO; 2]);
            emit_element_loop(builder, &[left_inner.extent], &[&row, &column], |builder, addresses| {
                let a = left.emit_element_load(builder, addresses[0]);
                let b = right.emit_element_load(builder, addresses[1]);
                let mut sums = builder.emit_read(&variables);
                sums[0] = arithmetic::add_product(&mut ArithmeticEmitter(builder, left.number_type), sums[0], a, b);
                if is_single {
                    let [a, b] = [a, b].map(|factor| builder.emit_unary(Pure::F32ToF64, factor));
                    sums[1] = arithmetic::add_product(
                        &mut ArithmeticEmitter(builder, NumberType::Real(Precision::Double)),
                        sums[1],
                        a,
                        b,
                    );
                }
                builder.emit_assignment(&variables, &sums);
                Ok(())
            })?;
            // The runtime sums in double precision unless the columns of both arrays are contiguous.
            let sums = builder.emit_read(&variables);
            let widened_sum = if is_single { builder.emit_unary(Pure::F64ToF32, sums[1]) } else { sums[0] };
            let sum = builder.emit_select(has_contiguous_columns, sums[0], widened_sum);
            builder.emit_word_stores(starts[0], left.width, &[sum], &[]);
            Ok(())
        })
    }
}

fn emit_contiguity_test(builder: &mut impl CodeBuilder, dimension: ArrayDimension, element_bytes: Slot) -> Slot {
    let is_trivial = builder.emit_binary(Pure::LessEqual, dimension.extent, Slot::ONE);
    let has_unit_stride = builder.emit_binary(Pure::Equal, dimension.stride, element_bytes);
    builder.emit_binary(Pure::Or, is_trivial, has_unit_stride)
}
