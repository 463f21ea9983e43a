//! The bytes that a routine reads and writes through one argument.

use std::iter;

use accsim_sim::{Address, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessMode {
    Read,
    /// Reads data that may have padding, so undefined bytes are not reported.
    ReadRaw,
    Write,
    Update,
    /// Writes a NUL-terminated string.
    WriteString,
    /// May read and write any of the bytes. Those that change count as written.
    Unchecked,
}

/// The elements of a column-major matrix that lie between two diagonals.
#[derive(Clone, Copy, Debug)]
pub struct MatrixPart {
    pub row_count: i64,
    pub column_count: i64,
    pub leading_dimension: i64,
    /// The number of diagonals below and above the main one. -1 excludes the main diagonal too.
    pub lower_count: i64,
    pub upper_count: i64,
    /// In band storage, the row that holds the main diagonal.
    pub diagonal_row: Option<i64>,
}

/// A set of elements of an array.
#[derive(Clone, Debug)]
pub enum Shape {
    /// The count and the stride of each dimension, innermost first.
    Strided(Vec<(i64, i64)>),
    Matrix(MatrixPart),
    /// The index and the count of each run of elements.
    Runs(Vec<(i64, i64)>),
}

impl Shape {
    pub fn contiguous(count: i64) -> Self {
        Self::Runs(vec![(0, count)])
    }

    /// A BLAS vector, which starts at its lowest address even if `increment` is negative.
    pub fn vector(count: i64, increment: i64) -> Self {
        Self::Strided(vec![(count, increment.saturating_abs())])
    }

    pub fn matrix(row_count: i64, column_count: i64, leading_dimension: i64) -> Self {
        Self::Matrix(MatrixPart::new(row_count, column_count, leading_dimension))
    }

    /// The upper or the lower triangle of a square matrix.
    pub fn triangle(is_upper: bool, has_diagonal: bool, order: i64, leading_dimension: i64) -> Self {
        Self::Matrix(MatrixPart::new(order, order, leading_dimension).select_side(is_upper, has_diagonal, order))
    }

    /// The same elements in row-major storage.
    pub fn transpose_storage(self) -> Self {
        let Self::Matrix(part) = self else { return self };
        Self::Matrix(MatrixPart {
            row_count: part.column_count,
            column_count: part.row_count,
            lower_count: part.upper_count,
            upper_count: part.lower_count,
            diagonal_row: part.diagonal_row.map(|_| part.lower_count.max(0)),
            ..part
        })
    }

    /// The index and the count of each run of consecutive elements. A count can be negative.
    fn iter_runs(&self) -> Box<dyn Iterator<Item = (i64, i64)> + '_> {
        match *self {
            Self::Runs(ref runs) => Box::new(runs.iter().copied()),
            Self::Matrix(part) => Box::new((0..part.column_count).map(move |column| part.get_run(column))),
            Self::Strided(ref dimensions) if dimensions.iter().any(|&(count, _)| count <= 0) => Box::new(iter::empty()),
            Self::Strided(ref dimensions) => {
                let mut run_len = 1i64;
                let mut starts: Box<dyn Iterator<Item = i64>> = Box::new(iter::once(0));
                for &(count, stride) in dimensions {
                    if stride == run_len {
                        run_len = run_len.saturating_mul(count);
                    } else if stride != 0 {
                        let repeat = move |start: i64| {
                            (0..count).map(move |index| start.wrapping_add(index.wrapping_mul(stride)))
                        };
                        starts = Box::new(starts.flat_map(repeat));
                    }
                }
                Box::new(starts.map(move |start| (start, run_len)))
            }
        }
    }
}

impl MatrixPart {
    pub fn new(row_count: i64, column_count: i64, leading_dimension: i64) -> Self {
        Self {
            row_count,
            column_count,
            leading_dimension,
            lower_count: row_count,
            upper_count: column_count,
            diagonal_row: None,
        }
    }

    /// Keeps `diagonal_count` diagonals on one side of the main diagonal.
    pub fn select_side(self, is_upper: bool, has_diagonal: bool, diagonal_count: i64) -> Self {
        let other_count = if has_diagonal { 0 } else { -1 };
        if is_upper {
            Self { upper_count: diagonal_count, lower_count: other_count, ..self }
        } else {
            Self { lower_count: diagonal_count, upper_count: other_count, ..self }
        }
    }

    fn get_run(self, column: i64) -> (i64, i64) {
        let first_row = (column - self.upper_count).max(0);
        let end_row = (column + self.lower_count + 1).min(self.row_count);
        let stored_row = self.diagonal_row.map_or(first_row, |diagonal_row| diagonal_row + first_row - column);
        (column * self.leading_dimension + stored_row, end_row - first_row)
    }
}

/// An argument that points to elements of a known size.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub address: Address,
    pub element_size: u64,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub array: Array,
    pub shape: Shape,
    pub mode: AccessMode,
}

impl Array {
    /// Represents an argument that a variant of a routine does not have.
    pub const ABSENT: Self = Self { address: Address::NULL, element_size: 1 };

    pub fn with_element_size(self, element_size: u64) -> Self {
        Self { element_size, ..self }
    }

    pub fn access(self, mode: AccessMode, shape: Shape) -> Access {
        Access { array: self, shape, mode }
    }

    pub fn read(self, shape: Shape) -> Access {
        self.access(AccessMode::Read, shape)
    }

    pub fn write(self, shape: Shape) -> Access {
        self.access(AccessMode::Write, shape)
    }

    pub fn update(self, shape: Shape) -> Access {
        self.access(AccessMode::Update, shape)
    }

    /// Writes `shape`, and reads it first if `is_read`.
    pub fn accumulate(self, is_read: bool, shape: Shape) -> Access {
        if is_read { self.update(shape) } else { self.write(shape) }
    }
}

impl Access {
    /// No access unless `condition` holds.
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self { shape: Shape::contiguous(0), ..self } }
    }

    /// No access if the pointer is null.
    pub fn unless_null(self) -> Self {
        let is_null = self.array.address.is_null();
        self.only_if(!is_null)
    }

    pub fn iter_spans(&self) -> impl Iterator<Item = Span> {
        let Array { address, element_size } = self.array;
        self.shape.iter_runs().filter(|&(_, count)| count > 0).map(move |(index, count)| {
            Span::new(
                address.offset(index.wrapping_mul(element_size as i64)),
                element_size.saturating_mul(count as u64),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_indices(shape: &Shape) -> Vec<i64> {
        let mut indices: Vec<_> = shape.iter_runs().flat_map(|(index, count)| index..index + count).collect();
        indices.sort();
        indices
    }

    #[test]
    fn triangles_omit_padding_and_a_unit_diagonal() {
        assert_eq!(list_indices(&Shape::triangle(true, true, 3, 4)), [0, 4, 5, 8, 9, 10]);
        assert_eq!(list_indices(&Shape::triangle(false, false, 3, 4)), [1, 2, 6]);
        assert_eq!(list_indices(&Shape::triangle(true, false, 3, 4).transpose_storage()), [1, 2, 6]);
    }

    #[test]
    fn band_storage_omits_its_corners() {
        let band = MatrixPart { lower_count: 1, upper_count: 1, diagonal_row: Some(1), ..MatrixPart::new(3, 3, 3) };
        assert_eq!(list_indices(&Shape::Matrix(band)), [1, 2, 3, 4, 5, 6, 7]);
    }

    #[test]
    fn strided_dimensions_merge_only_where_they_are_adjacent() {
        assert_eq!(list_indices(&Shape::Strided(vec![(2, 1), (2, 5), (2, 2)])), [0, 1, 2, 3, 5, 6, 7, 8]);
        assert_eq!(list_indices(&Shape::Strided(vec![(2, 3), (2, -1)])), [-1, 0, 2, 3]);
        assert_eq!(list_indices(&Shape::vector(3, -2)), [0, 2, 4]);
        assert_eq!(list_indices(&Shape::vector(3, 0)), [0]);
        assert!(list_indices(&Shape::vector(0, 1)).is_empty());
    }
}
