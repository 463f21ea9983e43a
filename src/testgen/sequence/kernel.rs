//! The clauses, the loops and the scalar statements that a compute construct adds to its array assignment.

use enumset::{EnumSet, EnumSetType};

use super::{
    ArrayAssignment, ClauseKeyword, ComputeConstruct, Condition, DataReference, ElementRange, MAX_RANK, QUEUE_COUNT,
    VariableName,
};

/// A level of parallelism, in ascending order.
#[derive(Debug, EnumSetType, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum LevelClause {
    Vector,
    Worker,
    Gang,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum LoopSchedule {
    Seq,
    Auto,
    Independent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum DefaultClause {
    None,
    Present,
}

/// The names are those of `#acc.device_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum DeviceType {
    Nvidia,
    Radeon,
    Star,
}

/// The clause that follows `device_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceTypeClause {
    Async(u8),
    NumGangs(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopNest {
    Collapse(usize),
    /// The first `count` of `sizes` are used, and the others are 0. A size of 0 represents `*`.
    Tile {
        count: usize,
        sizes: [u8; MAX_RANK],
    },
}

/// How a loop traverses a range of indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopControl {
    /// A loop with a negative step starts at the end of its range.
    pub step: i8,
    /// Whether the step is multiplied by the variable `one`.
    pub has_variable_step: bool,
    /// Whether the limit is the last index of the range. In Fortran it always is.
    pub is_inclusive: bool,
    /// Whether the loop has no iteration. Its range then has one index.
    pub is_empty: bool,
}

impl Default for LoopControl {
    fn default() -> Self {
        Self { step: 1, has_variable_step: false, is_inclusive: false, is_empty: false }
    }
}

impl LoopControl {
    /// Returns the first index and the limit.
    pub fn compute_bounds(self, range: ElementRange) -> (i64, i64) {
        let direction = i64::from(self.step.signum());
        let first = if direction > 0 { range.start } else { range.end - 1 } as i64;
        let distance = range.count_indices() as i64 - i64::from(self.is_empty) - i64::from(self.is_inclusive);
        (first, first + direction * distance)
    }

    /// Inverts [`Self::compute_bounds`], and sets `is_empty`.
    pub fn recover_range(&mut self, first: i16, limit: i16) -> Option<ElementRange> {
        let distance = (i64::from(limit) - i64::from(first)) * i64::from(self.step.signum());
        let index_count = usize::try_from(distance + i64::from(self.is_inclusive)).ok()?;
        self.is_empty = index_count == 0;
        let len = index_count.max(1);
        let first = usize::try_from(first).ok()?;
        let start = if self.step > 0 { first } else { (first + 1).checked_sub(len)? };
        Some(ElementRange { start, end: start + len })
    }

    pub fn iter_indices(self, range: ElementRange) -> impl Iterator<Item = usize> {
        let distances = 0..if self.is_empty { 0 } else { range.count_indices() };
        distances
            .step_by(self.step.unsigned_abs().into())
            .map(move |distance| if self.step > 0 { range.start + distance } else { range.end - 1 - distance })
    }
}

/// The names are those of `#acc.reduction_operator`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum ReductionOperator {
    Add,
    /// Its term is [`ScalarOperation::CONSTANT`], since a product of elements would overflow.
    Mul,
    Max,
    Min,
    Iand,
    Ior,
    Xor,
}

/// The statements that follow the assignment to the element `a(i)`, for the scalar `v`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarOperation {
    /// `a(i) = a(i) + v`
    Read,
    /// `v = v + 2; a(i) = a(i) + v`
    Count,
    /// `v = a(i) + 2; a(i) = v`, with `private(v)`
    Private,
    /// `v = v + a(i)`, with `reduction(+:v)`
    Reduce(ReductionOperator),
    /// `v = v + a(i)`
    AtomicUpdate,
    /// `v = 2`
    AtomicWrite,
    /// `a(i) = v`
    AtomicRead,
    /// `v = v + 2; a(i) = v`
    AtomicCapture,
}

impl ScalarOperation {
    pub const CONSTANT: i64 = 2;
    pub const ATOMICS: [Self; 4] = [Self::AtomicUpdate, Self::AtomicWrite, Self::AtomicRead, Self::AtomicCapture];

    pub fn is_atomic(self) -> bool {
        Self::ATOMICS.contains(&self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarUse {
    pub name: VariableName,
    pub operation: ScalarOperation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelOptions {
    /// Whether `loop` is a directive of its own, and not part of a combined construct.
    pub is_separate: bool,
    /// The arguments of [`Self::LAUNCH_CLAUSES`].
    pub launch_sizes: [Option<u8>; 3],
    pub default: Option<DefaultClause>,
    pub self_condition: Option<Condition>,
    pub device_type: Option<(DeviceType, DeviceTypeClause)>,
    /// It applies to each loop that `nest` associates, but only the outermost can be empty.
    pub control: LoopControl,
    pub levels: EnumSet<LevelClause>,
    pub schedule: Option<LoopSchedule>,
    pub nest: Option<LoopNest>,
    pub scalar: Option<ScalarUse>,
    /// Whether the construct has a `firstprivate` clause for `scalar`.
    pub is_firstprivate: bool,
}

impl KernelOptions {
    pub const LAUNCH_CLAUSES: [&str; 3] = ["num_gangs", "num_workers", "vector_length"];

    /// Returns the clause after `device_type`, if that selects the simulated device.
    pub fn find_device_type_clause(&self) -> Option<DeviceTypeClause> {
        self.device_type.filter(|&(device_type, _)| device_type != DeviceType::Radeon).map(|(_, clause)| clause)
    }

    pub fn get_scalar_operation(&self) -> Option<ScalarOperation> {
        self.scalar.map(|scalar| scalar.operation)
    }

    pub fn has_tile(&self) -> bool {
        matches!(self.nest, Some(LoopNest::Tile { .. }))
    }

    pub fn count_associated_loops(&self) -> usize {
        match self.nest {
            None => 1,
            Some(LoopNest::Collapse(count) | LoopNest::Tile { count, .. }) => count,
        }
    }

    /// Returns the control and the range of each loop over `data`, outermost first.
    pub fn iter_loops(&self, data: DataReference) -> impl Iterator<Item = (LoopControl, ElementRange)> + use<> {
        let control = self.control;
        let associated_count = self.count_associated_loops();
        data.name.get_shape().iter().enumerate().map(move |(depth, &end)| match depth {
            0 => (control, data.get_range()),
            _ if depth < associated_count => {
                (LoopControl { is_empty: false, ..control }, ElementRange { start: 0, end })
            }
            _ => (LoopControl::default(), ElementRange { start: 0, end }),
        })
    }

    /// Returns the implicit clause of an aggregate (IMP-4).
    pub fn get_implicit_keyword(&self) -> ClauseKeyword {
        if self.default == Some(DefaultClause::Present) { ClauseKeyword::Present } else { ClauseKeyword::Copy }
    }

    /// Whether `private` is on the construct instead of the loop, which is valid if each gang has one thread.
    pub fn has_construct_private(&self, construct: ComputeConstruct) -> bool {
        let has_one_thread = match construct {
            ComputeConstruct::Parallel => self.levels == LevelClause::Gang,
            ComputeConstruct::Serial => self.is_sequential(construct),
            ComputeConstruct::Kernels => false,
        };
        self.is_separate && has_one_thread && self.get_scalar_operation() == Some(ScalarOperation::Private)
    }

    /// Whether `reduction` is on the construct as well as on the loop.
    pub fn has_construct_reduction(&self, construct: ComputeConstruct) -> bool {
        self.is_separate
            && construct != ComputeConstruct::Kernels
            && matches!(self.get_scalar_operation(), Some(ScalarOperation::Reduce(_)))
    }

    /// Whether the iterations must appear to run in order.
    pub fn is_sequential(&self, construct: ComputeConstruct) -> bool {
        let is_ordered = match self.schedule {
            None => construct != ComputeConstruct::Parallel,
            Some(schedule) => schedule != LoopSchedule::Independent,
        };
        is_ordered && self.levels.is_empty() && !self.has_tile()
    }

    /// Whether the construct is legal, and has the same result for every launch size.
    pub fn is_valid_for(&self, construct: ComputeConstruct, body: ArrayAssignment) -> bool {
        self.has_valid_loops(body) && self.has_valid_launch(construct) && self.has_valid_scalar(construct)
    }

    fn has_valid_loops(&self, body: ArrayAssignment) -> bool {
        let allows_partitioning = matches!(self.schedule, None | Some(LoopSchedule::Independent));
        (1..=3).contains(&self.control.step.unsigned_abs())
            && (!self.control.is_empty || body.data.get_range().count_indices() == 1)
            && (1..=body.data.name.get_rank()).contains(&self.count_associated_loops())
            && (allows_partitioning || self.levels.is_empty() && !self.has_tile())
            // `one` is in no clause.
            && !(self.control.has_variable_step && self.default == Some(DefaultClause::None))
    }

    fn has_valid_launch(&self, construct: ComputeConstruct) -> bool {
        let mut has_launch_size = self.launch_sizes != [None; 3];
        let has_valid_arguments = !self.launch_sizes.contains(&Some(0))
            && match self.device_type {
                Some((_, DeviceTypeClause::Async(queue))) => (1..=QUEUE_COUNT).contains(&queue),
                Some((_, DeviceTypeClause::NumGangs(count))) => {
                    has_launch_size = true;
                    count > 0
                }
                None => true,
            };
        let gang_count = match self.find_device_type_clause() {
            Some(DeviceTypeClause::NumGangs(count)) => Some(count),
            _ => self.launch_sizes[0],
        };
        has_valid_arguments
            && match construct {
                ComputeConstruct::Serial => !has_launch_size,
                ComputeConstruct::Kernels => true,
                // Every gang would run the whole loop.
                ComputeConstruct::Parallel if self.is_sequential(construct) => gang_count == Some(1),
                // GCC 12 lacks the implied `gang` of EXE-4.
                ComputeConstruct::Parallel => {
                    self.levels.is_empty() || self.levels.contains(LevelClause::Gang) || gang_count <= Some(1)
                }
            }
    }

    fn has_valid_scalar(&self, construct: ComputeConstruct) -> bool {
        use ScalarOperation::*;
        let operation = self.get_scalar_operation();
        let allows_firstprivate = construct != ComputeConstruct::Kernels && matches!(operation, Some(Read | Count));
        (allows_firstprivate || !self.is_firstprivate)
            && (self.is_sequential(construct) || !matches!(operation, Some(Count | AtomicCapture)))
    }
}
