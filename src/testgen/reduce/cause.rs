//! Describes a reduced program by its constructs. Since none can be removed, together they identify the cause.

use enumset::{EnumSet, EnumSetType};

use crate::testgen::sequence::*;

/// A construct that a statement may use. The variants up to `Kernels` are those of [`KernelOptions`].
#[derive(Debug, EnumSetType, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Construct {
    Tile,
    Collapse,
    NegativeStep,
    Stride,
    VariableStep,
    InclusiveBound,
    EmptyLoop,
    Level,
    Schedule,
    LaunchSize,
    Default,
    DeviceType,
    #[strum(serialize = "self")]
    SelfClause,
    Private,
    Reduction,
    Atomic,
    Scalar,
    Kernels,
    Serial,
    Compute,
    Data,
    EnterData,
    ExitData,
    Update,
    If,
    Async,
    Wait,
    Routine,
    Modifier,
    NoCreate,
    Section,
    HigherRank,
    Pointer,
    Member,
    Global,
    Procedure,
    Declare,
    HostData,
    SetDevice,
}

pub type ConstructSet = EnumSet<Construct>;

fn select_constructs<const N: usize>(conditions: [(Construct, bool); N]) -> ConstructSet {
    conditions.into_iter().filter(|&(_, applies)| applies).map(|(construct, _)| construct).collect()
}

fn describe_data(data: DataReference) -> ConstructSet {
    select_constructs([
        (Construct::Section, data.section.is_some()),
        (Construct::HigherRank, data.name.get_rank() > 1),
        (Construct::Pointer, data.name == VariableName::P),
        (Construct::Member, data.name.is_member() || data.name.is_record()),
        (Construct::Global, data.name.get_declare_clause().is_some()),
    ])
}

fn describe_kernel(kernel: &KernelOptions) -> ConstructSet {
    let operation = kernel.get_scalar_operation();
    let scalar_construct = operation.map(|operation| match operation {
        _ if kernel.is_firstprivate => Construct::Private,
        ScalarOperation::Private => Construct::Private,
        ScalarOperation::Reduce(_) => Construct::Reduction,
        ScalarOperation::Read | ScalarOperation::Count => Construct::Scalar,
        _ => Construct::Atomic,
    });
    let mut constructs = select_constructs([
        (Construct::Tile, kernel.has_tile()),
        (Construct::Collapse, matches!(kernel.nest, Some(LoopNest::Collapse(_)))),
        (Construct::NegativeStep, kernel.control.step < 0),
        (Construct::Stride, kernel.control.step.abs() > 1),
        (Construct::VariableStep, kernel.control.has_variable_step),
        (Construct::InclusiveBound, kernel.control.is_inclusive),
        (Construct::EmptyLoop, kernel.control.is_empty),
        (Construct::Level, !kernel.levels.is_empty()),
        (Construct::Schedule, kernel.schedule.is_some()),
        (Construct::LaunchSize, kernel.launch_sizes != [None; 3]),
        (Construct::Default, kernel.default.is_some()),
        (Construct::DeviceType, kernel.device_type.is_some()),
        (Construct::SelfClause, kernel.self_condition.is_some()),
    ]);
    constructs.extend(scalar_construct);
    constructs
}

fn describe_directive(directive: &SequenceDirective) -> ConstructSet {
    use SequenceDirectiveKind::*;
    let mut constructs = match directive.kind {
        Compute(ComputeConstruct::Parallel, body) => describe_data(body.data) | Construct::Compute,
        Compute(ComputeConstruct::Kernels, body) => describe_data(body.data) | Construct::Compute | Construct::Kernels,
        Compute(ComputeConstruct::Serial, body) => describe_data(body.data) | Construct::Compute | Construct::Serial,
        Data => Construct::Data.into(),
        EnterData => Construct::EnterData.into(),
        ExitData { .. } => Construct::ExitData.into(),
        Update { .. } => Construct::Update.into(),
        Wait => ConstructSet::new(),
    };
    constructs |= describe_kernel(&directive.kernel);
    constructs |= select_constructs([
        (Construct::If, directive.condition.is_some()),
        (Construct::Async, directive.queue.is_some()),
        (Construct::Wait, directive.wait.is_some()),
        (Construct::Routine, directive.is_routine_call),
    ]);
    for clause in &directive.clauses {
        constructs |= describe_data(clause.data);
        constructs |= select_constructs([
            (Construct::Modifier, clause.modifier.is_some()),
            (Construct::NoCreate, clause.keyword == ClauseKeyword::NoCreate),
        ]);
    }
    constructs
}

/// Host code has no constructs, since it only makes an effect visible.
pub fn describe_statement(statement: &SequenceStatement) -> ConstructSet {
    match statement {
        SequenceStatement::Directive(directive) => describe_directive(directive),
        SequenceStatement::Call(call) => select_constructs([
            (Construct::Procedure, true),
            (Construct::Declare, call.declare_clause.is_some()),
            (Construct::HostData, call.host_data.is_some()),
        ]),
        SequenceStatement::Memory(_) => Construct::Routine.into(),
        SequenceStatement::SetDevice(_) => Construct::SetDevice.into(),
        _ => ConstructSet::new(),
    }
}

pub fn describe_program(statements: &[SequenceStatement]) -> ConstructSet {
    statements.iter().flat_map(describe_statement).collect()
}

pub fn format_constructs(statements: &[SequenceStatement]) -> String {
    describe_program(statements).iter().map(|construct| construct.to_string()).collect::<Vec<_>>().join(", ")
}
