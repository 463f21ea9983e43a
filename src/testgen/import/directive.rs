//! Parses the names, directives and routine calls that the export languages share.

use strum::VariantArray;

use crate::testgen::export::{ExportLanguage, format_scalar_lines};
use crate::testgen::sequence::*;

/// Parses the Fortran spelling of a variable or a member.
pub fn parse_name(text: &str) -> Option<VariableName> {
    VariableSet::all().iter().find(|name| name.as_str() == text)
}

/// Splits `name(arguments)` into its name and its arguments.
pub fn split_call(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(')')?.split_once('(')
}

/// Whether `text`, a directive without its sentinel, is a compute construct.
pub fn is_compute_construct(text: &str) -> bool {
    text.split(' ').next().is_some_and(|name| name.parse::<ComputeConstruct>().is_ok())
}

/// The loops that follow a compute directive.
pub struct ParsedKernel {
    /// The separate `loop` directive, without its sentinel.
    pub loop_directive: Option<String>,
    pub control: LoopControl,
    pub body: ArrayAssignment,
    pub scalar: Option<ScalarUse>,
}

fn parse_condition(text: &str) -> Condition {
    Condition { value: matches!(text, "1" | ".true." | "one>0"), is_variable: text.starts_with("one") }
}

/// Parses a directive without its sentinel. `kernel` is what follows a compute construct.
pub fn parse_directive(
    text: &str,
    kernel: Option<ParsedKernel>,
    parse_operand: impl Fn(&str) -> Option<DataReference>,
) -> Option<SequenceDirective> {
    use SequenceDirectiveKind::*;
    // Joins each modifier to its operand, so that every clause is one token.
    let text = text.replace(": ", "=");
    let kind = match text.split([' ', '(']).next()? {
        "data" => Data,
        "enter" => EnterData,
        "exit" => ExitData { finalize: false },
        "update" => Update { if_present: false },
        "wait" => Wait,
        construct => Compute(construct.parse().ok()?, kernel.as_ref()?.body),
    };
    let mut directive = SequenceDirective::new(kind, []);
    let mut clauses = text;
    if let Some(ParsedKernel { loop_directive, control, scalar, .. }) = kernel {
        directive.kernel = KernelOptions { is_separate: loop_directive.is_some(), control, scalar, ..directive.kernel };
        if let Some((other_clauses, device_clauses)) = clauses.split_once(" device_type(") {
            directive.kernel.device_type = Some(parse_device_type(device_clauses)?);
            clauses.truncate(other_clauses.len());
        }
        clauses.extend([" ", &loop_directive.unwrap_or_default()]);
    }
    for token in clauses.split_whitespace() {
        if matches!(kind, Compute(..)) && parse_kernel_clause(token, &mut directive.kernel).is_some() {
            continue;
        }
        match split_call(token) {
            None if token == "finalize" && matches!(kind, ExitData { .. }) => {
                directive.kind = ExitData { finalize: true }
            }
            None if token == "if_present" && matches!(kind, Update { .. }) => {
                directive.kind = Update { if_present: true }
            }
            None if token == "wait" => directive.wait = Some(WaitTarget::AllQueues),
            None => {}
            Some(("wait", queue)) => directive.wait = Some(WaitTarget::Queue(queue.parse().ok()?)),
            Some(("async", queue)) => directive.queue = Some(queue.parse().ok()?),
            Some(("if", condition)) => directive.condition = Some(parse_condition(condition)),
            Some((keyword, argument)) => {
                let (modifier, operand) = match argument.split_once('=') {
                    Some((modifier, operand)) => (Some(modifier.parse().ok()?), operand),
                    None => (None, argument),
                };
                directive.clauses.push(SequenceClause {
                    keyword: parse_keyword(keyword)?,
                    data: parse_operand(operand)?,
                    modifier,
                });
            }
        }
    }
    Some(directive)
}

/// Parses the text after `device_type(`.
fn parse_device_type(text: &str) -> Option<(DeviceType, DeviceTypeClause)> {
    let (name, clause) = text.split_once(')')?;
    let device_type = if name == "*" { DeviceType::Star } else { name.parse().ok()? };
    let clause = match split_call(clause.trim())? {
        ("async", queue) => DeviceTypeClause::Async(queue.parse().ok()?),
        (_, count) => DeviceTypeClause::NumGangs(count.parse().ok()?),
    };
    Some((device_type, clause))
}

/// Returns `None` if `token` is not a clause that `kernel` records.
fn parse_kernel_clause(token: &str, kernel: &mut KernelOptions) -> Option<()> {
    match split_call(token) {
        None if let Ok(level) = token.parse::<LevelClause>() => kernel.levels |= level,
        None => kernel.schedule = Some(token.parse().ok()?),
        Some(("self", condition)) => kernel.self_condition = Some(parse_condition(condition)),
        Some(("default", argument)) => kernel.default = Some(argument.parse().ok()?),
        Some(("firstprivate", _)) => kernel.is_firstprivate = true,
        // The statements on the scalar determine these.
        Some(("private" | "reduction", _)) => {}
        Some(("collapse", count)) => kernel.nest = Some(LoopNest::Collapse(count.parse().ok()?)),
        Some(("tile", sizes)) => kernel.nest = create_tile(sizes.split(',').map(|size| size.parse().unwrap_or(0))),
        Some((keyword, size)) => {
            let index = KernelOptions::LAUNCH_CLAUSES.iter().position(|&known| known == keyword)?;
            kernel.launch_sizes[index] = Some(size.parse().ok()?);
        }
    }
    Some(())
}

/// Returns `None` if there are no `sizes`.
pub fn create_tile(sizes: impl Iterator<Item = u8>) -> Option<LoopNest> {
    let listed_sizes: Vec<_> = sizes.collect();
    let sizes = std::array::from_fn(|index| listed_sizes.get(index).copied().unwrap_or(0));
    (!listed_sizes.is_empty()).then_some(LoopNest::Tile { count: listed_sizes.len(), sizes })
}

/// Parses the clauses of a `host_data` directive.
pub fn parse_host_data(text: &str) -> HostData {
    let condition = text.split_once(" if(").map(|(_, condition)| parse_condition(condition.trim_suffix(')')));
    HostData { condition, if_present: text.contains("if_present") }
}

/// Finds the use of a scalar that is exported as `lines`, in a loop over `array`.
pub fn parse_scalar_lines(
    lines: &[impl AsRef<str>],
    array: VariableName,
    language: ExportLanguage,
) -> Option<ScalarUse> {
    use ScalarOperation::*;
    let reductions = ReductionOperator::VARIANTS.iter().copied().map(Reduce);
    let operations = [Read, Count, Private].into_iter().chain(ScalarOperation::ATOMICS).chain(reductions);
    operations
        .flat_map(|operation| VariableName::SCALARS.map(|name| ScalarUse { name, operation }))
        .find(|&scalar| format_scalar_lines(scalar, array, language).iter().eq(lines.iter().map(AsRef::as_ref)))
}

/// Finds the call that `format_call` exports as `line`.
pub fn parse_memory_call(line: &str, format_call: fn(MemoryCall) -> String) -> Option<SequenceStatement> {
    for &routine in MemoryRoutine::VARIANTS.iter().filter(|routine| line.contains(routine.get_signature().0)) {
        for name in VariableName::POINTER_TARGETS {
            let ranges = (0..ARRAY_LEN).flat_map(|start| (start + 1..=ARRAY_LEN).rev().map(move |end| (start, end)));
            for (start, end) in ranges {
                let call = MemoryCall { routine, data: DataReference::from_range(name, ElementRange { start, end }) };
                if format_call(call) == line {
                    return Some(SequenceStatement::Memory(call));
                }
            }
        }
    }
    None
}

/// Parses a clause name, or the name of a routine or a `dataClause` attribute without its `acc_` prefix.
pub fn parse_keyword(text: &str) -> Option<ClauseKeyword> {
    match text.trim_prefix("update_") {
        "device" => Some(ClauseKeyword::Copyin),
        "self" => Some(ClauseKeyword::Copyout),
        keyword => keyword.parse().ok(),
    }
}

/// Converts a call of the data routine `name` to the equivalent directive.
pub fn parse_routine_call(name: &str, data: DataReference, queue: Option<u8>) -> Option<SequenceStatement> {
    let name = name.strip_prefix("acc_")?.trim_suffix("_async");
    let keyword = parse_keyword(name.trim_suffix("_finalize"))?;
    let kind = match keyword {
        _ if name.starts_with("update_") => SequenceDirectiveKind::Update { if_present: false },
        ClauseKeyword::Copyin | ClauseKeyword::Create | ClauseKeyword::Attach => SequenceDirectiveKind::EnterData,
        _ => SequenceDirectiveKind::ExitData { finalize: name.ends_with("_finalize") },
    };
    let directive = SequenceDirective::new(kind, [SequenceClause::new(keyword, data)]);
    Some(SequenceStatement::Directive(SequenceDirective { queue, is_routine_call: true, ..directive }))
}
