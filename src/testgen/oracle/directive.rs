//! The oracle's input language. A variable is an array of cells; a cell holds a number or a pointer to a variable.

use std::ops::Range;

pub type VariableIndex = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellAddress {
    pub variable: VariableIndex,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellValue {
    Undefined,
    /// Zero also represents the null pointer.
    Number(i64),
    HostPointer(VariableIndex),
    /// Points to the device copy of `variable` in the entry `entry_id`.
    DevicePointer {
        variable: VariableIndex,
        entry_id: u32,
    },
}

impl CellValue {
    pub const NULL: Self = Self::Number(0);
}

/// A nonempty, contiguous range of the cells of one variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellRange {
    pub variable: VariableIndex,
    pub indices: Range<usize>,
}

impl From<CellAddress> for CellRange {
    fn from(CellAddress { variable, index }: CellAddress) -> Self {
        Self { variable, indices: index..index + 1 }
    }
}

impl CellRange {
    pub fn contains_range(&self, other: &Self) -> bool {
        self.variable == other.variable
            && self.indices.start <= other.indices.start
            && other.indices.end <= self.indices.end
    }

    pub fn overlaps_range(&self, other: &Self) -> bool {
        self.variable == other.variable
            && self.indices.start < other.indices.end
            && other.indices.start < self.indices.end
    }

    pub fn contains_cell(&self, cell: CellAddress) -> bool {
        self.variable == cell.variable && self.indices.contains(&cell.index)
    }

    pub fn get_first_cell(&self) -> CellAddress {
        CellAddress { variable: self.variable, index: self.indices.start }
    }

    pub fn iter_cells(&self) -> impl Iterator<Item = CellAddress> + use<> {
        let variable = self.variable;
        self.indices.clone().map(move |index| CellAddress { variable, index })
    }
}

/// The operand of a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OracleOperand {
    Range(CellRange),
    /// The cells `indices` of the host target of `pointer`, or all its cells if `indices` is `None`.
    PointerTarget {
        pointer: CellAddress,
        indices: Option<Range<usize>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ClauseKeyword {
    Copy,
    Copyin,
    Copyout,
    Create,
    Present,
    NoCreate,
    Delete,
    Attach,
    Detach,
    /// It has no action.
    Deviceptr,
}

impl ClauseKeyword {
    /// Whether the clause changes a structured or dynamic reference counter.
    pub fn is_reference_counted(self) -> bool {
        !matches!(self, Self::Attach | Self::Detach | Self::Deviceptr)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OracleClause {
    pub keyword: ClauseKeyword,
    pub operand: OracleOperand,
    pub zero: bool,
    pub always_in: bool,
    pub always_out: bool,
}

impl OracleClause {
    /// Creates a clause with no modifier.
    pub fn new(keyword: ClauseKeyword, operand: OracleOperand) -> Self {
        Self { keyword, operand, zero: false, always_in: false, always_out: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemorySide {
    Host,
    /// The current device.
    Device,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OracleDirective {
    /// Enters a `data` or compute region.
    BeginRegion(Vec<OracleClause>),
    /// Exits the innermost region.
    EndRegion,
    EnterData(Vec<OracleClause>),
    ExitData {
        clauses: Vec<OracleClause>,
        finalize: bool,
    },
    /// Each clause is the destination side and the operand.
    Update {
        clauses: Vec<(MemorySide, OracleOperand)>,
        if_present: bool,
    },
    SetDevice(usize),
    /// An assignment by the host or by a kernel.
    Write {
        side: MemorySide,
        range: CellRange,
        value: CellValue,
    },
}

/// The reason that a directive or an access is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OracleError {
    NotPresent,
    PartlyPresent,
    UpdateOfAttachedPointer,
    /// Has no OpenACC error code: an undefined pointer, a kernel's access to absent data, or an unmatched `EndRegion`.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadResult {
    pub value: CellValue,
    /// The value that the read would return if the host and the devices shared one memory.
    pub shared_value: CellValue,
}
