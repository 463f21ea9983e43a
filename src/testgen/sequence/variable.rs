//! The fixed set of variables, and references to their sections.

use std::ops::Range;

use enumset::{EnumSet, EnumSetType};

/// The element count of each array of rank 1.
pub const ARRAY_LEN: usize = 6;
/// The element count of the dummy argument.
pub const DUMMY_LEN: usize = 4;
pub const ELEMENT_BYTES: usize = 4;
pub const MAX_RANK: usize = 3;
/// The initial value of each element of [`VariableName::E`].
pub const INITIAL_VALUE: i64 = 5;

/// A variable or a member of one.
#[derive(Debug, EnumSetType)]
pub enum VariableName {
    A,
    B,
    /// An allocatable array.
    C,
    /// A module array with `declare create`.
    G,
    /// `r%q`, an allocatable member.
    Rq,
    /// A pointer to A, B or C.
    P,
    R,
    S,
    T,
    /// A module array with `declare copyin`.
    E,
    /// A module array with `declare link`.
    L,
    /// A module array with `declare device_resident`.
    D,
    /// An array of rank 2.
    M,
    /// An array of rank 3.
    W,
    /// A scalar.
    U,
    /// A scalar.
    V,
    /// `s%p`, a pointer to A, B or C.
    Sp,
    /// `t%h`, a pointer to S.
    Th,
    /// `t%h%p`, an alias of `s%p`.
    Thp,
    /// The dummy argument, which is the only variable in a procedure's scope.
    X,
}

pub type VariableSet = EnumSet<VariableName>;

impl VariableName {
    /// The valid targets of the pointers and of the dummy argument.
    pub const POINTER_TARGETS: [Self; 3] = [Self::A, Self::B, Self::C];
    pub const SCALARS: [Self; 2] = [Self::U, Self::V];
    /// The names up to V own storage, and are the oracle's variables.
    pub const STORAGE_COUNT: usize = Self::V as usize + 1;

    /// Returns the record that has this member, or `None` for a variable.
    pub fn get_parent(self) -> Option<Self> {
        match self {
            Self::Rq => Some(Self::R),
            Self::Sp => Some(Self::S),
            Self::Th => Some(Self::T),
            Self::Thp => Some(Self::Th),
            _ => None,
        }
    }

    pub fn get_root(self) -> Self {
        self.get_parent().map_or(self, Self::get_root)
    }

    pub fn is_member(self) -> bool {
        self.get_parent().is_some()
    }

    /// Whether the data is accessed through a pointer in C.
    pub fn is_pointer(self) -> bool {
        matches!(self, Self::P | Self::X) || self.is_member()
    }

    /// Whether the type is a derived type, whose only member is a pointer.
    pub fn is_record(self) -> bool {
        matches!(self, Self::R | Self::S | Self::T | Self::Th)
    }

    pub fn is_scalar(self) -> bool {
        Self::SCALARS.contains(&self)
    }

    /// Returns the clause of the `declare` directive of a module array.
    pub fn get_declare_clause(self) -> Option<&'static str> {
        match self {
            Self::G => Some("create"),
            Self::E => Some("copyin"),
            Self::L => Some("link"),
            Self::D => Some("device_resident"),
            _ => None,
        }
    }

    /// Returns the extents, from the slowest dimension to the fastest.
    pub fn get_shape(self) -> &'static [usize] {
        match self {
            Self::M => &[4, 3],
            Self::W => &[2, 2, 3],
            Self::X => &[DUMMY_LEN],
            _ if self.is_record() || self.is_scalar() => &[],
            _ => &[ARRAY_LEN],
        }
    }

    pub fn get_rank(self) -> usize {
        self.get_shape().len()
    }

    /// Returns the extents of all dimensions but the slowest. A section always spans them.
    pub fn get_inner_shape(self) -> &'static [usize] {
        self.get_shape().get(1..).unwrap_or_default()
    }

    /// Returns the number of elements for each index in the slowest dimension.
    pub fn get_row_len(self) -> usize {
        self.get_inner_shape().iter().product()
    }

    pub fn get_full_range(self) -> ElementRange {
        ElementRange { start: 0, end: self.get_shape().first().copied().unwrap_or(1) }
    }

    /// Returns the Fortran spelling.
    pub fn as_str(self) -> &'static str {
        ["a", "b", "c", "g", "r%q", "p", "r", "s", "t", "e", "l", "d", "m", "w", "u", "v", "s%p", "t%h", "t%h%p", "x"]
            [self as usize]
    }

    /// Returns the spelling of the last component, which names the variable's SSA value in MLIR.
    pub fn get_last_component(self) -> &'static str {
        self.as_str().rsplit('%').next().unwrap_or_default()
    }
}

/// A nonempty, half-open range of zero-based indices in the slowest dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementRange {
    pub start: usize,
    pub end: usize,
}

impl ElementRange {
    pub fn to_range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn count_indices(self) -> usize {
        self.end - self.start
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// A variable with an optional array section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataReference {
    pub name: VariableName,
    pub section: Option<ElementRange>,
}

impl From<VariableName> for DataReference {
    fn from(name: VariableName) -> Self {
        Self { name, section: None }
    }
}

impl DataReference {
    /// Omits the section if `range` covers the whole variable.
    pub fn from_range(name: VariableName, range: ElementRange) -> Self {
        Self { name, section: (range != name.get_full_range()).then_some(range) }
    }

    pub fn get_range(self) -> ElementRange {
        self.section.unwrap_or(self.name.get_full_range())
    }

    pub fn count_elements(self) -> usize {
        self.get_range().count_indices() * self.name.get_row_len()
    }
}
