//! The accesses of LAPACK's common drivers and factorizations.

use super::access::{Access, Array, MatrixPart, Shape};
use super::blas::{create_symmetric, create_triangle, split_type_prefix};
use super::description::{ArgumentReader, RoutineDescription};
use crate::runtime::Result;

/// The value of `lwork` with which a routine only computes the optimal size of its workspace.
const WORKSPACE_QUERY: i64 = -1;

pub fn find_description(symbol: &str) -> Option<RoutineDescription> {
    let (variant, name) = split_type_prefix(symbol.strip_suffix('_')?, true)?;
    Some(RoutineDescription { function: find_solver(name).or(find_decomposition(name))?, variant })
}

/// The `accesses` of a routine with a workspace of `lwork` elements. A query only writes the first of those.
fn add_workspace<const N: usize>(work: Array, lwork: i64, accesses: [Access; N]) -> impl Iterator<Item = Access> {
    let accesses = accesses.into_iter().filter(move |_| lwork != WORKSPACE_QUERY);
    accesses.chain([work.write(Shape::contiguous(lwork.max(1)))])
}

/// `upper_count` superdiagonals of a band matrix that is stored with space for the fill-in of its factorization.
fn create_factored_band(m: i64, n: i64, kl: i64, ku: i64, upper_count: i64, ldab: i64) -> Shape {
    Shape::Matrix(MatrixPart {
        lower_count: kl,
        upper_count,
        diagonal_row: Some(kl + ku),
        ..MatrixPart::new(m, n, ldab)
    })
}

/// The triangle that `uplo` selects, or for any other letter the whole matrix.
fn create_trapezoid(uplo: u8, m: i64, n: i64, leading_dimension: i64) -> Shape {
    let whole = MatrixPart::new(m, n, leading_dimension);
    Shape::Matrix(if matches!(uplo, b'U' | b'L') { whole.select_side(uplo == b'U', true, m.max(n)) } else { whole })
}

descriptions! { fn find_solver |reader|
    "gesv" (n nrhs a:take_array lda ipiv:take_ints b:take_array ldb info:take_int_output) => {
        [a.update(Shape::matrix(n, n, lda)), ipiv.write(Shape::contiguous(n)), b.update(Shape::matrix(n, nrhs, ldb))]
    },
    "getrf" | "getf2" (m n a:take_array lda ipiv:take_ints info:take_int_output) => {
        [a.update(Shape::matrix(m, n, lda)), ipiv.write(Shape::contiguous(m.min(n)))]
    },
    "getrs" (trans:take_flag n nrhs a:take_array lda ipiv:take_ints b:take_array ldb info:take_int_output) => {
        [a.read(Shape::matrix(n, n, lda)), ipiv.read(Shape::contiguous(n)), b.update(Shape::matrix(n, nrhs, ldb))]
    },
    "getri" (n a:take_array lda ipiv:take_ints work:take_array lwork info:take_int_output) => {
        add_workspace(work, lwork, [a.update(Shape::matrix(n, n, lda)), ipiv.read(Shape::contiguous(n))])
    },
    "gbsv" (n kl ku nrhs ab:take_array ldab ipiv:take_ints b:take_array ldb info:take_int_output) => [
        ab.read(create_factored_band(n, n, kl, ku, ku, ldab)),
        ab.write(create_factored_band(n, n, kl, ku, kl + ku, ldab)),
        ipiv.write(Shape::contiguous(n)),
        b.update(Shape::matrix(n, nrhs, ldb)),
    ],
    "gbtrf" (m n kl ku ab:take_array ldab ipiv:take_ints info:take_int_output) => [
        ab.read(create_factored_band(m, n, kl, ku, ku, ldab)),
        ab.write(create_factored_band(m, n, kl, ku, kl + ku, ldab)),
        ipiv.write(Shape::contiguous(m.min(n))),
    ],
    "gbtrs" (trans:take_flag n kl ku nrhs ab:take_array ldab ipiv:take_ints b:take_array ldb info:take_int_output) => [
        ab.read(create_factored_band(n, n, kl, ku, kl + ku, ldab)),
        ipiv.read(Shape::contiguous(n)),
        b.update(Shape::matrix(n, nrhs, ldb)),
    ],
    "gtsv" (n nrhs dl:take_array d:take_array du:take_array b:take_array ldb info:take_int_output) => [
        dl.update(Shape::contiguous(n - 1)),
        d.update(Shape::contiguous(n)),
        du.update(Shape::contiguous(n - 1)),
        b.update(Shape::matrix(n, nrhs, ldb)),
    ],
    "gttrf" (n dl:take_array d:take_array du:take_array du2:take_array ipiv:take_ints info:take_int_output) => [
        dl.update(Shape::contiguous(n - 1)),
        d.update(Shape::contiguous(n)),
        du.update(Shape::contiguous(n - 1)),
        du2.write(Shape::contiguous(n - 2)),
        ipiv.write(Shape::contiguous(n)),
    ],
    "gttrs" (
        trans:take_flag n nrhs dl:take_array d:take_array du:take_array du2:take_array ipiv:take_ints b:take_array ldb
        info:take_int_output
    ) => [
        dl.read(Shape::contiguous(n - 1)),
        d.read(Shape::contiguous(n)),
        du.read(Shape::contiguous(n - 1)),
        du2.read(Shape::contiguous(n - 2)),
        ipiv.read(Shape::contiguous(n)),
        b.update(Shape::matrix(n, nrhs, ldb)),
    ],
    "ptsv" (n nrhs d:take_reals e:take_array b:take_array ldb info:take_int_output) => {
        [d.update(Shape::contiguous(n)), e.update(Shape::contiguous(n - 1)), b.update(Shape::matrix(n, nrhs, ldb))]
    },
    "posv" (uplo:take_flag n nrhs a:take_array lda b:take_array ldb info:take_int_output) => {
        [a.update(create_symmetric(uplo, n, lda)), b.update(Shape::matrix(n, nrhs, ldb))]
    },
    "potrf" | "potri" (uplo:take_flag n a:take_array lda info:take_int_output) => {
        [a.update(create_symmetric(uplo, n, lda))]
    },
    "potrs" (uplo:take_flag n nrhs a:take_array lda b:take_array ldb info:take_int_output) => {
        [a.read(create_symmetric(uplo, n, lda)), b.update(Shape::matrix(n, nrhs, ldb))]
    },
    "sysv" | "hesv" (
        uplo:take_flag n nrhs a:take_array lda ipiv:take_ints b:take_array ldb work:take_array lwork info:take_int_output
    ) => add_workspace(
        work,
        lwork,
        [a.update(create_symmetric(uplo, n, lda)), ipiv.write(Shape::contiguous(n)), b.update(Shape::matrix(n, nrhs, ldb))],
    ),
    "trtrs" (
        uplo:take_flag trans:take_flag diag:take_flag n nrhs a:take_array lda b:take_array ldb info:take_int_output
    ) => [a.read(create_triangle(uplo, diag, n, lda)), b.update(Shape::matrix(n, nrhs, ldb))],
    "trtri" (uplo:take_flag diag:take_flag n a:take_array lda info:take_int_output) => {
        [a.update(create_triangle(uplo, diag, n, lda))]
    },
    "gels" (trans:take_flag m n nrhs a:take_array lda b:take_array ldb work:take_array lwork info:take_int_output) => {
        let right_sides = b.read(Shape::matrix(if trans == b'N' { m } else { n }, nrhs, ldb));
        let solutions = b.write(Shape::matrix(m.max(n), nrhs, ldb));
        add_workspace(work, lwork, [a.update(Shape::matrix(m, n, lda)), right_sides, solutions])
    },
    "lacpy" (uplo:take_flag m n a:take_array lda b:take_array ldb) => {
        [a.read(create_trapezoid(uplo, m, n, lda)), b.write(create_trapezoid(uplo, m, n, ldb))]
    },
    "laset" (uplo:take_flag m n alpha:take_factor beta:take_factor a:take_array lda) => {
        [a.write(create_trapezoid(uplo, m, n, lda))]
    },
    "lange" (norm:take_flag m n a:take_array lda work:take_reals) => {
        [a.read(Shape::matrix(m, n, lda)), work.write(Shape::contiguous(m)).only_if(norm == b'I')]
    },
    "lamch" (property:take_flag) => [],
}

descriptions! { fn find_decomposition |reader|
    "geqrf" | "gelqf" (m n a:take_array lda tau:take_array work:take_array lwork info:take_int_output) => {
        add_workspace(work, lwork, [a.update(Shape::matrix(m, n, lda)), tau.write(Shape::contiguous(m.min(n)))])
    },
    "orgqr" | "ungqr" (m n k a:take_array lda tau:take_array work:take_array lwork info:take_int_output) => {
        let reflectors = a.read(Shape::Matrix(MatrixPart::new(m, k, lda).select_side(false, false, m)));
        add_workspace(work, lwork, [reflectors, a.write(Shape::matrix(m, n, lda)), tau.read(Shape::contiguous(k))])
    },
    "syev" | "heev" (
        jobz:take_flag uplo:take_flag n a:take_array lda w:take_reals work:take_array lwork rwork:take_complex_workspace
        info:take_int_output
    ) => add_workspace(work, lwork, [
        a.update(create_symmetric(uplo, n, lda)),
        a.write(Shape::matrix(n, n, lda)).only_if(jobz == b'V'),
        w.write(Shape::contiguous(n)),
        rwork.write(Shape::contiguous(3 * n - 2)).unless_null(),
    ]),
    "syevd" | "heevd" (jobz:take_flag uplo:take_flag n a:take_array lda w:take_reals work:take_array lwork) => {
        let mut workspaces = vec![(work, lwork)];
        if reader.variant.is_complex {
            workspaces.push((reader.take_reals()?, reader.take_int()?));
        }
        workspaces.push((reader.take_ints()?, reader.take_int()?));
        reader.take_int_output()?;
        let is_query = workspaces.iter().any(|&(_, len)| len == WORKSPACE_QUERY);
        let operands = [
            a.update(create_symmetric(uplo, n, lda)),
            a.write(Shape::matrix(n, n, lda)).only_if(jobz == b'V'),
            w.write(Shape::contiguous(n)),
        ];
        let write_workspace = move |(array, len): (Array, i64)| array.write(Shape::contiguous(if is_query { 1 } else { len }));
        operands.map(|access| access.only_if(!is_query)).into_iter().chain(workspaces.into_iter().map(write_workspace))
    },
    "sygv" | "hegv" (
        itype jobz:take_flag uplo:take_flag n a:take_array lda b:take_array ldb w:take_reals work:take_array lwork
        rwork:take_complex_workspace info:take_int_output
    ) => add_workspace(work, lwork, [
        a.update(create_symmetric(uplo, n, lda)),
        a.write(Shape::matrix(n, n, lda)).only_if(jobz == b'V'),
        b.update(create_symmetric(uplo, n, ldb)),
        w.write(Shape::contiguous(n)),
        rwork.write(Shape::contiguous(3 * n - 2)).unless_null(),
    ]),
    "stev" (jobz:take_flag n d:take_array e:take_array z:take_array ldz work:take_array info:take_int_output) => [
        d.update(Shape::contiguous(n)),
        e.update(Shape::contiguous(n - 1)),
        z.write(Shape::matrix(n, n, ldz)).only_if(jobz == b'V'),
        work.write(Shape::contiguous(2 * n - 2)).only_if(jobz == b'V'),
    ],
    "geev" (
        jobvl:take_flag jobvr:take_flag n a:take_array lda w:take_array wi:take_imaginary_parts vl:take_array ldvl
        vr:take_array ldvr work:take_array lwork rwork:take_complex_workspace info:take_int_output
    ) => add_workspace(work, lwork, [
        a.update(Shape::matrix(n, n, lda)),
        w.write(Shape::contiguous(n)),
        wi.write(Shape::contiguous(n)).unless_null(),
        vl.write(Shape::matrix(n, n, ldvl)).only_if(jobvl == b'V'),
        vr.write(Shape::matrix(n, n, ldvr)).only_if(jobvr == b'V'),
        rwork.write(Shape::contiguous(2 * n)).unless_null(),
    ]),
    "gesvd" (
        jobu:take_flag jobvt:take_flag m n a:take_array lda s:take_reals u:take_array ldu vt:take_array ldvt
        work:take_array lwork rwork:take_complex_workspace info:take_int_output
    ) => {
        let count_vectors = |job, order| match job {
            b'A' => order,
            b'S' => m.min(n),
            _ => 0,
        };
        add_workspace(work, lwork, [
            a.update(Shape::matrix(m, n, lda)),
            s.write(Shape::contiguous(m.min(n))),
            u.write(Shape::matrix(m, count_vectors(jobu, m), ldu)),
            vt.write(Shape::matrix(count_vectors(jobvt, n), n, ldvt)),
            rwork.write(Shape::contiguous(5 * m.min(n))).unless_null(),
        ])
    },
}

impl ArgumentReader<'_, '_> {
    /// A real array that only the complex variant takes. Its address is null in the other.
    fn take_complex_workspace(&mut self) -> Result<Array> {
        if self.variant.is_complex { self.take_reals() } else { Ok(Array::ABSENT) }
    }

    /// An array that only the real variant takes. Its address is null in the other.
    fn take_imaginary_parts(&mut self) -> Result<Array> {
        if self.variant.is_complex { Ok(Array::ABSENT) } else { self.take_reals() }
    }
}
