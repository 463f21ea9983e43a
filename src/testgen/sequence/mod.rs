//! The syntax tree of generated programs: a flat list of statements over a fixed set of variables.

mod directive;
mod kernel;
mod kernel_bug;
mod memory;
mod variable;

pub use directive::*;
pub use kernel::*;
pub use kernel_bug::{KernelBug, find_kernel_bug};
pub use memory::*;
pub use variable::*;

pub use super::oracle::ClauseKeyword;

pub const DEVICE_COUNT: usize = 2;
/// Async queues are numbered `1..=QUEUE_COUNT`.
pub const QUEUE_COUNT: u8 = 2;

/// The only call of a procedure, whose dummy argument is the section of `actual` that starts at `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SequenceCall {
    pub actual: VariableName,
    pub offset: usize,
    /// The clause of a `declare` directive for the dummy argument.
    pub declare_clause: Option<ClauseKeyword>,
    pub host_data: Option<HostData>,
}

/// A `host_data use_device` construct for the actual argument, which encloses a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HostData {
    pub condition: Option<Condition>,
    pub if_present: bool,
}

impl SequenceCall {
    pub fn new(actual: VariableName, offset: usize) -> Self {
        Self { actual, offset, declare_clause: None, host_data: None }
    }

    pub fn get_argument(self) -> DataReference {
        let section = ElementRange { start: self.offset, end: self.offset + DUMMY_LEN };
        DataReference { name: self.actual, section: Some(section) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SequenceStatement {
    Directive(SequenceDirective),
    /// The statements up to the matching `End` are the procedure's body.
    Call(SequenceCall),
    End,
    Assign(ArrayAssignment),
    /// Associates P or `s%p` with one of [`VariableName::POINTER_TARGETS`].
    Associate {
        pointer: VariableName,
        target: VariableName,
    },
    /// Prints one element per line.
    Print(DataReference),
    /// Prints 1 if the data is present, and 0 otherwise.
    IsPresent(DataReference),
    SetDevice(usize),
    Memory(MemoryCall),
}

impl SequenceStatement {
    /// Whether a later [`Self::End`] matches this statement.
    pub fn opens_scope(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Directive(SequenceDirective { kind: SequenceDirectiveKind::Data, .. }))
    }

    /// Counts the directives and the equivalent routine calls.
    pub fn count_directives(&self) -> usize {
        match self {
            Self::Directive(SequenceDirective { kernel, .. }) => {
                let has_atomic = kernel.get_scalar_operation().is_some_and(ScalarOperation::is_atomic);
                1 + usize::from(kernel.is_separate) + usize::from(has_atomic)
            }
            Self::Call(call) => usize::from(call.declare_clause.is_some()) + usize::from(call.host_data.is_some()),
            Self::SetDevice(_) | Self::Memory(_) => 1,
            _ => 0,
        }
    }
}

/// Returns the variables and members that `statements` need declared.
pub fn collect_used_variables(statements: &[SequenceStatement]) -> VariableSet {
    let mut variables = VariableSet::new();
    let mut insert_with_parents =
        |name: VariableName| variables.extend(std::iter::successors(Some(name), |member| member.get_parent()));
    for statement in statements {
        match statement {
            SequenceStatement::Directive(directive) => {
                for clause in &directive.clauses {
                    insert_with_parents(clause.data.name);
                }
                if let SequenceDirectiveKind::Compute(_, body) = directive.kind {
                    insert_with_parents(body.data.name);
                }
                if let Some(scalar) = directive.kernel.scalar {
                    insert_with_parents(scalar.name);
                }
            }
            SequenceStatement::Call(call) => insert_with_parents(call.actual),
            SequenceStatement::Memory(call) if call.routine.takes_data() => insert_with_parents(call.data.name),
            SequenceStatement::Assign(ArrayAssignment { data, .. })
            | SequenceStatement::Print(data)
            | SequenceStatement::IsPresent(data) => insert_with_parents(data.name),
            SequenceStatement::Associate { pointer, target } => {
                insert_with_parents(*pointer);
                insert_with_parents(*target);
            }
            SequenceStatement::End | SequenceStatement::SetDevice(_) | SequenceStatement::Memory(_) => {}
        }
    }
    if variables.contains(VariableName::T) {
        variables.insert(VariableName::S);
    }
    variables
}

pub fn count_directives(statements: &[SequenceStatement]) -> usize {
    statements.iter().map(SequenceStatement::count_directives).sum()
}

pub fn uses_buffer(statements: &[SequenceStatement]) -> bool {
    statements
        .iter()
        .any(|statement| matches!(statement, SequenceStatement::Memory(call) if !call.routine.takes_data()))
}

/// Whether a condition or a step reads the variable `one`.
pub fn uses_variable_one(statements: &[SequenceStatement]) -> bool {
    let is_variable = |condition: Option<Condition>| condition.is_some_and(|condition| condition.is_variable);
    statements.iter().any(|statement| match statement {
        SequenceStatement::Directive(SequenceDirective { condition, kernel, .. }) => {
            is_variable(*condition) || is_variable(kernel.self_condition) || kernel.control.has_variable_step
        }
        SequenceStatement::Call(call) => is_variable(call.host_data.and_then(|host_data| host_data.condition)),
        _ => false,
    })
}
