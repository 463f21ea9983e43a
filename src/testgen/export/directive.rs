//! The syntax of directives and routine calls, which Fortran and C exports share.

use super::ExportLanguage;
use crate::testgen::sequence::*;

pub fn format_condition(condition: Condition, language: ExportLanguage) -> &'static str {
    let literals = match language {
        _ if condition.is_variable => ["one<0", "one>0"],
        ExportLanguage::Fortran => [".false.", ".true."],
        _ => ["0", "1"],
    };
    literals[usize::from(condition.value)]
}

pub fn format_reduction_operator(operator: ReductionOperator, language: ExportLanguage) -> &'static str {
    let spellings = match language {
        ExportLanguage::Fortran => ["+", "*", "max", "min", "iand", "ior", "ieor"],
        _ => ["+", "*", "max", "min", "&", "|", "^"],
    };
    spellings[operator as usize]
}

/// Formats `directive`, and its `loop` directive if that is separate, without their sentinels.
pub fn format_directive(
    directive: &SequenceDirective,
    language: ExportLanguage,
    format_operand: impl Fn(&SequenceClause) -> String,
) -> Vec<String> {
    use SequenceDirectiveKind::*;
    let mut tokens = vec![match directive.kind {
        Data => "data".into(),
        Compute(construct, _) => {
            let loop_clauses = match directive.kernel_bug {
                None if directive.kernel.is_separate => String::new(),
                Some(KernelBug::SecondGangLoop) => String::new(),
                Some(KernelBug::RoutineLevel { loop_level, .. }) => format!(" loop {loop_level}"),
                Some(KernelBug::AssignedReduction) => " loop reduction(+:total)".into(),
                _ => " loop".into(),
            };
            format!("{}{loop_clauses}", <&str>::from(construct))
        }
        EnterData => "enter data".into(),
        ExitData { .. } => "exit data".into(),
        Update { .. } => "update".into(),
        Wait => String::new(),
    }];
    for clause in &directive.clauses {
        let keyword = match (directive.kind, clause.keyword) {
            (Update { .. }, ClauseKeyword::Copyin) => "device",
            (Update { .. }, _) => "self",
            (_, keyword) => keyword.into(),
        };
        let modifier = clause.modifier.map_or(String::new(), |modifier| format!("{}: ", <&str>::from(modifier)));
        tokens.push(format!("{keyword}({modifier}{})", format_operand(clause)));
    }
    match directive.kind {
        ExitData { finalize: true } => tokens.push("finalize".into()),
        Update { if_present: true } => tokens.push("if_present".into()),
        _ => {}
    }
    if let Some(condition) = directive.condition {
        tokens.push(format!("if({})", format_condition(condition, language)));
    }
    match directive.wait {
        Some(WaitTarget::AllQueues) => tokens.push("wait".into()),
        Some(WaitTarget::Queue(queue)) => tokens.push(format!("wait({queue})")),
        None => {}
    }
    if let Some(queue) = directive.queue {
        tokens.push(format!("async({queue})"));
    }
    let mut loop_line = None;
    if let Compute(construct, _) = directive.kind {
        let kernel = &directive.kernel;
        tokens.extend(format_construct_clauses(kernel, construct, language));
        let loop_clauses = format_loop_clauses(kernel, construct, language);
        if kernel.is_separate {
            loop_line = Some(format!("loop {}", loop_clauses.join(" ")).trim_end().to_owned());
        } else {
            tokens.extend(loop_clauses);
        }
        tokens.extend(kernel.device_type.map(format_device_type));
    }
    [tokens.join(" ").trim_start().to_owned()].into_iter().chain(loop_line).collect()
}

fn format_device_type((device_type, clause): (DeviceType, DeviceTypeClause)) -> String {
    let name = if device_type == DeviceType::Star { "*" } else { device_type.into() };
    match clause {
        DeviceTypeClause::Async(queue) => format!("device_type({name}) async({queue})"),
        DeviceTypeClause::NumGangs(count) => format!("device_type({name}) num_gangs({count})"),
    }
}

/// Returns the `private` or `reduction` clause of `scalar`, if it has one.
fn format_scalar_clause(scalar: Option<ScalarUse>, language: ExportLanguage) -> Option<String> {
    let name = scalar?.name.as_str();
    match scalar?.operation {
        ScalarOperation::Private => Some(format!("private({name})")),
        ScalarOperation::Reduce(operator) => {
            Some(format!("reduction({}:{name})", format_reduction_operator(operator, language)))
        }
        _ => None,
    }
}

fn format_construct_clauses(
    kernel: &KernelOptions,
    construct: ComputeConstruct,
    language: ExportLanguage,
) -> Vec<String> {
    let mut tokens = Vec::new();
    tokens.extend(kernel.self_condition.map(|condition| format!("self({})", format_condition(condition, language))));
    for (keyword, size) in KernelOptions::LAUNCH_CLAUSES.iter().zip(kernel.launch_sizes) {
        tokens.extend(size.map(|size| format!("{keyword}({size})")));
    }
    tokens.extend(kernel.default.map(|default| format!("default({default})")));
    if let Some(scalar) = kernel.scalar
        && kernel.is_firstprivate
    {
        tokens.push(format!("firstprivate({})", scalar.name.as_str()));
    }
    if kernel.has_construct_private(construct) || kernel.has_construct_reduction(construct) {
        tokens.extend(format_scalar_clause(kernel.scalar, language));
    }
    tokens
}

fn format_loop_clauses(kernel: &KernelOptions, construct: ComputeConstruct, language: ExportLanguage) -> Vec<String> {
    let mut tokens: Vec<_> = kernel.levels.iter().rev().map(|level| level.to_string()).collect();
    tokens.extend(kernel.schedule.map(|schedule| schedule.to_string()));
    match kernel.nest {
        Some(LoopNest::Collapse(count)) => tokens.push(format!("collapse({count})")),
        Some(LoopNest::Tile { count, sizes }) => {
            let sizes = sizes.map(|size| if size == 0 { "*".into() } else { size.to_string() });
            tokens.push(format!("tile({})", sizes[..count].join(",")));
        }
        None => {}
    }
    if !kernel.has_construct_private(construct) {
        tokens.extend(format_scalar_clause(kernel.scalar, language));
    }
    tokens
}

/// Formats the directive of `host_data` without its sentinel.
pub fn format_host_data(host_data: HostData, actual: VariableName, language: ExportLanguage) -> String {
    let mut text = format!("host_data use_device({})", actual.as_str());
    if host_data.if_present {
        text += " if_present";
    }
    if let Some(condition) = host_data.condition {
        text += &format!(" if({})", format_condition(condition, language));
    }
    text
}

/// Formats a call of the runtime routine for `directive`. `data_arguments` designates the data.
pub fn format_routine_call(directive: &SequenceDirective, data_arguments: &str) -> String {
    let queue = directive.queue.map_or(String::new(), |queue| format!(", {queue}"));
    format!("{}({data_arguments}{queue})", directive.get_routine_name())
}

/// Formats `call` as an expression or an assignment. `host_address` is the argument for its data.
pub fn format_memory_call(call: MemoryCall, host_address: &str) -> String {
    let (name, arguments) = call.routine.get_signature();
    let format_argument = |argument: &MemoryArgument| match argument {
        MemoryArgument::Buffer => "buffer".into(),
        MemoryArgument::HostAddress => host_address.into(),
        MemoryArgument::DeviceAddress => format!("acc_deviceptr({host_address})"),
        MemoryArgument::ByteCount => (call.data.count_elements() * ELEMENT_BYTES).to_string(),
        MemoryArgument::DeviceNumber(number) => number.to_string(),
    };
    let result = if call.routine == MemoryRoutine::Malloc { "buffer = " } else { "" };
    format!("{result}{name}({})", arguments.iter().map(format_argument).collect::<Vec<_>>().join(", "))
}
