//! The accesses of BLAS, through its Fortran interface and through CBLAS.

use super::access::{MatrixPart, Shape};
use super::description::{RoutineDescription, RoutineVariant};

pub fn find_description(symbol: &str) -> Option<RoutineDescription> {
    let (name, is_fortran) = match symbol.strip_prefix("cblas_") {
        Some(name) => (name, false),
        None => (symbol.strip_suffix('_')?, true),
    };
    // These name the type of their result or of their scalar besides that of their vector.
    let name = match name {
        "scnrm2" | "scasum" | "dznrm2" | "dzasum" | "isamax" | "idamax" | "icamax" | "izamax" => &name[1..],
        _ => name,
    };
    let (variant, name) = split_type_prefix(name, is_fortran)?;
    Some(RoutineDescription { function: find_vector_routine(name).or(find_matrix_routine(name))?, variant })
}

/// Splits the letter for the data type from `name`.
pub fn split_type_prefix(name: &str, is_fortran: bool) -> Option<(RoutineVariant, &str)> {
    let (prefix, name) = name.split_at_checked(1)?;
    let (element_size, is_complex) = match prefix {
        "s" => (4, false),
        "d" => (8, false),
        "c" => (8, true),
        "z" => (16, true),
        _ => return None,
    };
    Some((RoutineVariant { element_size, is_complex, is_fortran }, name))
}

/// The stored matrix whose transposition by `trans` has `row_count` rows and `column_count` columns.
fn create_operand(trans: u8, row_count: i64, column_count: i64, leading_dimension: i64) -> Shape {
    if trans == b'N' {
        Shape::matrix(row_count, column_count, leading_dimension)
    } else {
        Shape::matrix(column_count, row_count, leading_dimension)
    }
}

pub fn create_triangle(uplo: u8, diag: u8, order: i64, leading_dimension: i64) -> Shape {
    Shape::triangle(uplo == b'U', diag != b'U', order, leading_dimension)
}

pub fn create_symmetric(uplo: u8, order: i64, leading_dimension: i64) -> Shape {
    create_triangle(uplo, b'N', order, leading_dimension)
}

/// `k` diagonals on one side of a square matrix, in band storage.
fn create_triangular_band(uplo: u8, diag: u8, order: i64, k: i64, leading_dimension: i64) -> Shape {
    let part = MatrixPart::new(order, order, leading_dimension).select_side(uplo == b'U', diag != b'U', k);
    Shape::Matrix(MatrixPart { diagonal_row: Some(part.upper_count.max(0)), ..part })
}

fn create_packed(order: i64) -> Shape {
    Shape::contiguous(order.max(0) * (order + 1) / 2)
}

descriptions! { fn find_vector_routine |reader|
    "axpy" (n alpha:take_factor x:take_array incx y:take_array incy) => {
        [x.read(Shape::vector(n, incx)).only_if(alpha), y.update(Shape::vector(n, incy)).only_if(alpha)]
    },
    "copy" (n x:take_array incx y:take_array incy) => [x.read(Shape::vector(n, incx)), y.write(Shape::vector(n, incy))],
    "swap" (n x:take_array incx y:take_array incy) => {
        [x.update(Shape::vector(n, incx)), y.update(Shape::vector(n, incy))]
    },
    "scal" (n alpha:take_factor x:take_array incx) => [x.accumulate(alpha, Shape::vector(n, incx)).only_if(incx > 0)],
    "sscal" | "dscal" (n alpha:take_real_factor x:take_array incx) => {
        [x.accumulate(alpha, Shape::vector(n, incx)).only_if(incx > 0)]
    },
    "dot" | "dotu" | "dotc" (n x:take_array incx y:take_array incy) => {
        [x.read(Shape::vector(n, incx)), y.read(Shape::vector(n, incy))]
    },
    "dotu_sub" | "dotc_sub" (n x:take_array incx y:take_array incy product:take_array) => {
        [x.read(Shape::vector(n, incx)), y.read(Shape::vector(n, incy)), product.write(Shape::contiguous(1))]
    },
    "nrm2" | "asum" | "amax" (n x:take_array incx) => [x.read(Shape::vector(n, incx))],
    "rot" | "srot" | "drot" (n x:take_array incx y:take_array incy c:take_real_factor s:take_array) => {
        // Only LAPACK's `crot` and `zrot` have a complex sine.
        let has_complex_sine = matches!(reader.call.name.trim_end_matches('_'), "crot" | "zrot");
        let sine = if has_complex_sine { s } else { s.with_element_size(reader.variant.get_real_size()) };
        let sine = sine.read(Shape::contiguous(1)).only_if(reader.variant.is_fortran);
        [x.update(Shape::vector(n, incx)), y.update(Shape::vector(n, incy)), sine]
    },
}

descriptions! { fn find_matrix_routine |reader|
    "gemv" (
        layout:take_layout trans:take_flag m n alpha:take_factor a:take_array lda x:take_array incx
        beta:take_factor y:take_array incy
    ) => {
        let (x_len, y_len) = if trans == b'N' { (n, m) } else { (m, n) };
        [
            a.read(Shape::matrix(m, n, lda)).only_if(alpha),
            x.read(Shape::vector(x_len, incx)).only_if(alpha && y_len > 0),
            y.accumulate(beta, Shape::vector(y_len, incy)).only_if(x_len > 0),
        ]
    },
    "gbmv" (
        layout:take_layout trans:take_flag m n kl ku alpha:take_factor a:take_array lda x:take_array incx
        beta:take_factor y:take_array incy
    ) => {
        let (x_len, y_len) = if trans == b'N' { (n, m) } else { (m, n) };
        let band = MatrixPart { lower_count: kl, upper_count: ku, diagonal_row: Some(ku), ..MatrixPart::new(m, n, lda) };
        [
            a.read(Shape::Matrix(band)).only_if(alpha),
            x.read(Shape::vector(x_len, incx)).only_if(alpha && y_len > 0),
            y.accumulate(beta, Shape::vector(y_len, incy)).only_if(x_len > 0),
        ]
    },
    "symv" | "hemv" (
        layout:take_layout uplo:take_flag n alpha:take_factor a:take_array lda x:take_array incx
        beta:take_factor y:take_array incy
    ) => [
        a.read(create_symmetric(uplo, n, lda)).only_if(alpha),
        x.read(Shape::vector(n, incx)).only_if(alpha),
        y.accumulate(beta, Shape::vector(n, incy)),
    ],
    "sbmv" | "hbmv" (
        layout:take_layout uplo:take_flag n k alpha:take_factor a:take_array lda x:take_array incx
        beta:take_factor y:take_array incy
    ) => [
        a.read(create_triangular_band(uplo, b'N', n, k, lda)).only_if(alpha),
        x.read(Shape::vector(n, incx)).only_if(alpha),
        y.accumulate(beta, Shape::vector(n, incy)),
    ],
    "spmv" | "hpmv" (
        layout:take_layout uplo:take_flag n alpha:take_factor a:take_array x:take_array incx
        beta:take_factor y:take_array incy
    ) => [
        a.read(create_packed(n)).only_if(alpha),
        x.read(Shape::vector(n, incx)).only_if(alpha),
        y.accumulate(beta, Shape::vector(n, incy)),
    ],
    "trmv" | "trsv" (layout:take_layout uplo:take_flag trans:take_flag diag:take_flag n a:take_array lda x:take_array incx) => {
        [a.read(create_triangle(uplo, diag, n, lda)), x.update(Shape::vector(n, incx))]
    },
    "tbmv" | "tbsv" (
        layout:take_layout uplo:take_flag trans:take_flag diag:take_flag n k a:take_array lda x:take_array incx
    ) => [a.read(create_triangular_band(uplo, diag, n, k, lda)), x.update(Shape::vector(n, incx))],
    "ger" | "geru" | "gerc" (
        layout:take_layout m n alpha:take_factor x:take_array incx y:take_array incy a:take_array lda
    ) => [x.read(Shape::vector(m, incx)), y.read(Shape::vector(n, incy)), a.update(Shape::matrix(m, n, lda))]
        .map(|access| access.only_if(alpha && m > 0 && n > 0)),
    "syr" (layout:take_layout uplo:take_flag n alpha:take_factor x:take_array incx a:take_array lda) => {
        [x.read(Shape::vector(n, incx)), a.update(create_symmetric(uplo, n, lda))].map(|access| access.only_if(alpha))
    },
    "her" (layout:take_layout uplo:take_flag n alpha:take_real_factor x:take_array incx a:take_array lda) => {
        [x.read(Shape::vector(n, incx)), a.update(create_symmetric(uplo, n, lda))].map(|access| access.only_if(alpha))
    },
    "syr2" | "her2" (
        layout:take_layout uplo:take_flag n alpha:take_factor x:take_array incx y:take_array incy a:take_array lda
    ) => [x.read(Shape::vector(n, incx)), y.read(Shape::vector(n, incy)), a.update(create_symmetric(uplo, n, lda))]
        .map(|access| access.only_if(alpha)),

    "gemm" | "gemm3m" (
        layout:take_layout transa:take_flag transb:take_flag m n k alpha:take_factor a:take_array lda b:take_array ldb
        beta:take_factor c:take_array ldc
    ) => [
        a.read(create_operand(transa, m, k, lda)).only_if(alpha && n > 0),
        b.read(create_operand(transb, k, n, ldb)).only_if(alpha && m > 0),
        c.accumulate(beta, Shape::matrix(m, n, ldc)),
    ],
    "symm" | "hemm" (
        layout:take_layout side:take_flag uplo:take_flag m n alpha:take_factor a:take_array lda b:take_array ldb
        beta:take_factor c:take_array ldc
    ) => [
        a.read(create_symmetric(uplo, if side == b'L' { m } else { n }, lda)).only_if(alpha && m > 0 && n > 0),
        b.read(Shape::matrix(m, n, ldb)).only_if(alpha),
        c.accumulate(beta, Shape::matrix(m, n, ldc)),
    ],
    "syrk" (
        layout:take_layout uplo:take_flag trans:take_flag n k alpha:take_factor a:take_array lda
        beta:take_factor c:take_array ldc
    ) => [a.read(create_operand(trans, n, k, lda)).only_if(alpha), c.accumulate(beta, create_symmetric(uplo, n, ldc))],
    "herk" (
        layout:take_layout uplo:take_flag trans:take_flag n k alpha:take_real_factor a:take_array lda
        beta:take_real_factor c:take_array ldc
    ) => [a.read(create_operand(trans, n, k, lda)).only_if(alpha), c.accumulate(beta, create_symmetric(uplo, n, ldc))],
    "syr2k" (
        layout:take_layout uplo:take_flag trans:take_flag n k alpha:take_factor a:take_array lda b:take_array ldb
        beta:take_factor c:take_array ldc
    ) => [
        a.read(create_operand(trans, n, k, lda)).only_if(alpha),
        b.read(create_operand(trans, n, k, ldb)).only_if(alpha),
        c.accumulate(beta, create_symmetric(uplo, n, ldc)),
    ],
    "her2k" (
        layout:take_layout uplo:take_flag trans:take_flag n k alpha:take_factor a:take_array lda b:take_array ldb
        beta:take_real_factor c:take_array ldc
    ) => [
        a.read(create_operand(trans, n, k, lda)).only_if(alpha),
        b.read(create_operand(trans, n, k, ldb)).only_if(alpha),
        c.accumulate(beta, create_symmetric(uplo, n, ldc)),
    ],
    "trmm" | "trsm" (
        layout:take_layout side:take_flag uplo:take_flag transa:take_flag diag:take_flag m n alpha:take_factor
        a:take_array lda b:take_array ldb
    ) => [
        a.read(create_triangle(uplo, diag, if side == b'L' { m } else { n }, lda)).only_if(alpha && m > 0 && n > 0),
        b.accumulate(alpha, Shape::matrix(m, n, ldb)),
    ],
}
