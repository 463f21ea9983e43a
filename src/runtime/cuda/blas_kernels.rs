//! The arithmetic of cuBLAS. It is in double precision, and is rounded when it is stored.
//!
//! A kernel loads only the elements that the original reads, so the machine's checks of its loads are the findings.

use accsim_sim::Address;
use num_complex::Complex64;

use super::arguments::ElementType;
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;

#[derive(Clone, Copy)]
pub enum BlasArgument {
    Integer(i64),
    /// An option, as the letter of BLAS.
    Flag(u8),
    Scalar(Complex64),
    /// A scalar that is loaded when the kernel starts.
    DeviceScalar(Address),
    Array(Address),
}

#[derive(Clone, Copy)]
pub enum BlasResult {
    None,
    Index(i64),
    Real(f64),
    Element(Complex64),
}

#[derive(Clone, Copy)]
pub struct BlasKernel {
    /// A letter for each: `n` and `l` are integers of 4 and 8 bytes, `f` is a scalar and `a` an array. `t`, `u`, `s` and
    /// `d` select the transposition, the triangle, the side and the diagonal.
    pub parameters: &'static str,
    pub has_result: bool,
    function: fn(&mut KernelMemory<'_, '_>, &[BlasArgument]) -> Result<BlasResult>,
}

impl BlasKernel {
    pub fn execute(
        self,
        call: &mut RoutineCall<'_>,
        ty: ElementType,
        arguments: &[BlasArgument],
    ) -> Result<BlasResult> {
        (self.function)(&mut KernelMemory { call, ty }, arguments)
    }
}

/// A matrix in memory, after the operation that an argument selects. A vector has one column.
#[derive(Clone, Copy)]
struct MatrixView {
    start: Address,
    first_index: i64,
    row_count: i64,
    column_count: i64,
    row_stride: i64,
    column_stride: i64,
    is_conjugated: bool,
}

impl MatrixView {
    fn from_vector(start: Address, len: i64, increment: i64) -> Self {
        let first_index = if increment < 0 { (1 - len) * increment } else { 0 };
        Self {
            start,
            first_index,
            row_count: len.max(0),
            column_count: 1,
            row_stride: increment,
            column_stride: 0,
            is_conjugated: false,
        }
    }

    /// The counts are those after the transposition `trans`.
    fn from_matrix(
        start: Address,
        trans: u8,
        row_count: i64,
        column_count: i64,
        leading_dimension: i64,
    ) -> Result<Self> {
        let stored_row_count = if trans == b'N' { row_count } else { column_count };
        if row_count.min(column_count) < 0 || leading_dimension < stored_row_count {
            return Err(ExecutionError::program_error(format!(
                "a matrix of cuBLAS has the extents {row_count} and {column_count}, and the leading dimension {leading_dimension}"
            )));
        }
        let (row_stride, column_stride) = if trans == b'N' { (1, leading_dimension) } else { (leading_dimension, 1) };
        Ok(Self {
            start,
            first_index: 0,
            row_count,
            column_count,
            row_stride,
            column_stride,
            is_conjugated: trans == b'C',
        })
    }

    fn transpose(self) -> Self {
        Self {
            row_count: self.column_count,
            column_count: self.row_count,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
            ..self
        }
    }

    fn offset(self, element_count: i64) -> Self {
        Self { first_index: self.first_index.wrapping_add(element_count), ..self }
    }

    fn get_index(self, row: i64, column: i64) -> i64 {
        self.first_index.wrapping_add(row * self.row_stride + column * self.column_stride)
    }

    /// In column-major order.
    fn iter_positions(self) -> impl Iterator<Item = (i64, i64)> {
        (0..self.column_count).flat_map(move |column| (0..self.row_count).map(move |row| (row, column)))
    }
}

struct KernelMemory<'a, 'r> {
    call: &'a mut RoutineCall<'r>,
    ty: ElementType,
}

impl KernelMemory<'_, '_> {
    fn load_element(&mut self, view: MatrixView, row: i64, column: i64) -> Result<Complex64> {
        let value = self.ty.load_element(self.call, view.start, view.get_index(row, column))?;
        Ok(if view.is_conjugated { value.conj() } else { value })
    }

    fn load_matrix(&mut self, view: MatrixView) -> Result<Vec<Complex64>> {
        view.iter_positions().map(|(row, column)| self.load_element(view, row, column)).collect()
    }

    fn store_element(&mut self, view: MatrixView, row: i64, column: i64, value: Complex64) -> Result<()> {
        self.ty.store_element(self.call, view.start, view.get_index(row, column), value)
    }

    fn store_matrix(&mut self, view: MatrixView, values: Vec<Complex64>) -> Result<BlasResult> {
        for ((row, column), value) in view.iter_positions().zip(values) {
            self.store_element(view, row, column, value)?;
        }
        Ok(BlasResult::None)
    }

    /// For real data, an infinite factor must not give a NaN through the zero imaginary part.
    fn multiply(&self, left: Complex64, right: Complex64) -> Complex64 {
        if self.ty.is_complex { left * right } else { (left.re * right.re).into() }
    }

    /// `factor` times an element, which is not read if `factor` is zero.
    fn load_scaled(&mut self, factor: Complex64, view: MatrixView, row: i64, column: i64) -> Result<Complex64> {
        if factor == ZERO {
            Ok(ZERO)
        } else {
            self.load_element(view, row, column).map(|value| self.multiply(factor, value))
        }
    }

    /// `c = alpha * a + beta * b`.
    fn add_matrices(&mut self, [alpha, beta]: [Complex64; 2], [a, b, c]: [MatrixView; 3]) -> Result<BlasResult> {
        for (row, column) in c.iter_positions() {
            let sum = self.load_scaled(alpha, a, row, column)? + self.load_scaled(beta, b, row, column)?;
            self.store_element(c, row, column, sum)?;
        }
        Ok(BlasResult::None)
    }

    /// `c = alpha * a * b + beta * c`, in the triangle `uplo` of `c` or else in all of it.
    fn multiply_matrices(
        &mut self,
        [alpha, beta]: [Complex64; 2],
        [a, b, c]: [MatrixView; 3],
        uplo: u8,
    ) -> Result<BlasResult> {
        let len = if alpha == ZERO || c.row_count * c.column_count == 0 { 0 } else { a.column_count as usize };
        let rows = if len > 0 { self.load_matrix(a.transpose())? } else { Vec::new() };
        let columns = if len > 0 { self.load_matrix(b)? } else { Vec::new() };
        for (row, column) in c.iter_positions() {
            if uplo == b'U' && row > column || uplo == b'L' && row < column {
                continue;
            }
            let product =
                self.compute_dot(&rows[row as usize * len..][..len], &columns[column as usize * len..][..len]);
            let sum = self.multiply(alpha, product) + self.load_scaled(beta, c, row, column)?;
            self.store_element(c, row, column, sum)?;
        }
        Ok(BlasResult::None)
    }

    fn compute_dot(&self, left: &[Complex64], right: &[Complex64]) -> Complex64 {
        left.iter().zip(right).map(|(&left, &right)| self.multiply(left, right)).sum()
    }

    /// Replaces `b` with the solution of `a * x = alpha * b`, for a triangular `a`.
    fn solve_triangular(
        &mut self,
        alpha: Complex64,
        a: MatrixView,
        b: MatrixView,
        is_upper: bool,
        diag: u8,
    ) -> Result<BlasResult> {
        let order = b.row_count;
        for column in 0..b.column_count {
            let mut solved = Vec::new();
            for step in 0..order {
                let row = if is_upper { order - 1 - step } else { step };
                let mut value = self.load_scaled(alpha, b, row, column)?;
                if alpha != ZERO {
                    for &(index, known) in &solved {
                        let coefficient = self.load_element(a, row, index)?;
                        value -= self.multiply(coefficient, known);
                    }
                    let divisor = if diag == b'U' { ONE } else { self.load_element(a, row, row)? };
                    value = if self.ty.is_complex { value / divisor } else { (value.re / divisor.re).into() };
                }
                solved.push((row, value));
                self.store_element(b, row, column, value)?;
            }
        }
        Ok(BlasResult::None)
    }
}

/// Defines `find_kernel` from entries of the form `"name" "parameters" has_result [patterns] => body`.
macro_rules! kernels {
    (|$memory:ident| $($($name:literal)|+ ($parameters:literal, $has_result:literal) [$($pattern:pat),*] => $body:expr,)*) => {
        pub fn find_kernel(name: &str) -> Option<BlasKernel> {
            use BlasArgument::{Array, Flag, Integer, Scalar};
            match name {
                $($($name)|+ => Some(BlasKernel {
                    parameters: $parameters,
                    has_result: $has_result,
                    function: |$memory, arguments| {
                        let &[$($pattern),*] = arguments else { unreachable!("`parameters` matches the patterns") };
                        $body
                    },
                }),)*
                _ => None,
            }
        }
    };
}

kernels! { |memory|
    "axpy" ("nfanan", false) [Integer(n), Scalar(alpha), Array(x), Integer(incx), Array(y), Integer(incy)] => {
        let y = MatrixView::from_vector(y, n, incy);
        memory.add_matrices([alpha, ONE], [MatrixView::from_vector(x, n, incx), y, y])
    },
    "scal" ("nfan", false) [Integer(n), Scalar(alpha), Array(x), Integer(incx)] => {
        let x = MatrixView::from_vector(x, if incx > 0 { n } else { 0 }, incx);
        memory.add_matrices([alpha, ZERO], [x; 3])
    },
    "copy" ("nanan", false) [Integer(n), Array(x), Integer(incx), Array(y), Integer(incy)] => {
        let values = memory.load_matrix(MatrixView::from_vector(x, n, incx))?;
        memory.store_matrix(MatrixView::from_vector(y, n, incy), values)
    },
    "swap" ("nanan", false) [Integer(n), Array(x), Integer(incx), Array(y), Integer(incy)] => {
        let x_values = memory.load_matrix(MatrixView::from_vector(x, n, incx))?;
        let y_values = memory.load_matrix(MatrixView::from_vector(y, n, incy))?;
        memory.store_matrix(MatrixView::from_vector(x, n, incx), y_values)?;
        memory.store_matrix(MatrixView::from_vector(y, n, incy), x_values)
    },
    "dot" | "dotu" ("nanan", true) [Integer(n), Array(x), Integer(incx), Array(y), Integer(incy)] => {
        let x = memory.load_matrix(MatrixView::from_vector(x, n, incx))?;
        let y = memory.load_matrix(MatrixView::from_vector(y, n, incy))?;
        Ok(BlasResult::Element(memory.compute_dot(&x, &y)))
    },
    "dotc" ("nanan", true) [Integer(n), Array(x), Integer(incx), Array(y), Integer(incy)] => {
        let x = memory.load_matrix(MatrixView { is_conjugated: true, ..MatrixView::from_vector(x, n, incx) })?;
        let y = memory.load_matrix(MatrixView::from_vector(y, n, incy))?;
        Ok(BlasResult::Element(memory.compute_dot(&x, &y)))
    },
    "nrm2" ("nan", true) [Integer(n), Array(x), Integer(incx)] => {
        let x = memory.load_matrix(MatrixView::from_vector(x, n, incx))?;
        Ok(BlasResult::Real(x.iter().fold(0.0, |norm, value| value.norm().hypot(norm))))
    },
    "asum" ("nan", true) [Integer(n), Array(x), Integer(incx)] => {
        Ok(BlasResult::Real(memory.load_matrix(MatrixView::from_vector(x, n, incx))?.iter().map(Complex64::l1_norm).sum()))
    },
    "amax" ("nan", true) [Integer(n), Array(x), Integer(incx)] => {
        let x = memory.load_matrix(MatrixView::from_vector(x, n, incx))?;
        let first_largest = (1..).zip(x).min_by(|(_, left), (_, right)| right.l1_norm().total_cmp(&left.l1_norm()));
        Ok(BlasResult::Index(first_largest.map_or(0, |(index, _)| index)))
    },
    "gemv" ("tnnfananfan", false) [
        Flag(trans), Integer(m), Integer(n), Scalar(alpha), Array(a), Integer(lda), Array(x), Integer(incx), Scalar(beta),
        Array(y), Integer(incy)
    ] => {
        let (y_len, x_len) = if trans == b'N' { (m, n) } else { (n, m) };
        let a = MatrixView::from_matrix(a, trans, y_len, x_len, lda)?;
        let y = MatrixView::from_vector(y, if x_len > 0 { y_len } else { 0 }, incy);
        memory.multiply_matrices([alpha, beta], [a, MatrixView::from_vector(x, x_len, incx), y], b'A')
    },
    "ger" | "geru" ("nnfananan", false) [
        Integer(m), Integer(n), Scalar(alpha), Array(x), Integer(incx), Array(y), Integer(incy), Array(a), Integer(lda)
    ] => {
        let a = MatrixView::from_matrix(a, b'N', m, n, lda)?;
        memory.multiply_matrices([alpha, ONE], [MatrixView::from_vector(x, m, incx), MatrixView::from_vector(y, n, incy).transpose(), a], b'A')
    },
    "gemm" ("ttnnnfananfan", false) [
        Flag(transa), Flag(transb), Integer(m), Integer(n), Integer(k), Scalar(alpha), Array(a), Integer(lda), Array(b),
        Integer(ldb), Scalar(beta), Array(c), Integer(ldc)
    ] => {
        let a = MatrixView::from_matrix(a, transa, m, k, lda)?;
        let b = MatrixView::from_matrix(b, transb, k, n, ldb)?;
        memory.multiply_matrices([alpha, beta], [a, b, MatrixView::from_matrix(c, b'N', m, n, ldc)?], b'A')
    },
    "gemmstridedbatched" ("ttnnnfanlanlfanln", false) [
        Flag(transa), Flag(transb), Integer(m), Integer(n), Integer(k), Scalar(alpha), Array(a), Integer(lda),
        Integer(stride_a), Array(b), Integer(ldb), Integer(stride_b), Scalar(beta), Array(c), Integer(ldc),
        Integer(stride_c), Integer(batch_count)
    ] => {
        for batch in 0..batch_count {
            let a = MatrixView::from_matrix(a, transa, m, k, lda)?.offset(batch.wrapping_mul(stride_a));
            let b = MatrixView::from_matrix(b, transb, k, n, ldb)?.offset(batch.wrapping_mul(stride_b));
            let c = MatrixView::from_matrix(c, b'N', m, n, ldc)?.offset(batch.wrapping_mul(stride_c));
            memory.multiply_matrices([alpha, beta], [a, b, c], b'A')?;
        }
        Ok(BlasResult::None)
    },
    "geam" ("ttnnfanfanan", false) [
        Flag(transa), Flag(transb), Integer(m), Integer(n), Scalar(alpha), Array(a), Integer(lda), Scalar(beta), Array(b),
        Integer(ldb), Array(c), Integer(ldc)
    ] => {
        let a = MatrixView::from_matrix(a, transa, m, n, lda)?;
        let b = MatrixView::from_matrix(b, transb, m, n, ldb)?;
        memory.add_matrices([alpha, beta], [a, b, MatrixView::from_matrix(c, b'N', m, n, ldc)?])
    },
    "syrk" ("utnnfanfan", false) [
        Flag(uplo), Flag(trans), Integer(n), Integer(k), Scalar(alpha), Array(a), Integer(lda), Scalar(beta), Array(c),
        Integer(ldc)
    ] => {
        let a = MatrixView::from_matrix(a, trans, n, k, lda)?;
        memory.multiply_matrices([alpha, beta], [a, a.transpose(), MatrixView::from_matrix(c, b'N', n, n, ldc)?], uplo)
    },
    "trsm" ("sutdnnfanan", false) [
        Flag(side), Flag(uplo), Flag(trans), Flag(diag), Integer(m), Integer(n), Scalar(alpha), Array(a), Integer(lda),
        Array(b), Integer(ldb)
    ] => {
        let order = if side == b'L' { m } else { n };
        let a = MatrixView::from_matrix(a, trans, order, order, lda)?;
        let b = MatrixView::from_matrix(b, b'N', m, n, ldb)?;
        let is_upper = (uplo == b'U') == (trans == b'N');
        if side == b'L' {
            memory.solve_triangular(alpha, a, b, is_upper, diag)
        } else {
            memory.solve_triangular(alpha, a.transpose(), b.transpose(), !is_upper, diag)
        }
    },
}
