//! Parses a C export.

use super::directive::{
    self, ParsedKernel, is_compute_construct, parse_directive, parse_host_data, parse_memory_call, parse_routine_call,
    parse_scalar_lines, split_call,
};
use crate::testgen::export::ExportLanguage;
use crate::testgen::export::c::format_memory_call;
use crate::testgen::sequence::*;

pub fn parse_program(source: &str) -> Option<Vec<SequenceStatement>> {
    let (preamble, main) = source.split_once("int main(void) {")?;
    let (main, _) = main.split_once("return 0;")?;
    // The procedures are defined in the order of their calls.
    let mut procedures = preamble.split("(int *x) {").skip(1);

    let mut statements = Vec::new();
    for statement in parse_block(main)? {
        let SequenceStatement::Call(mut call) = statement else {
            statements.push(statement);
            continue;
        };
        // A `data` construct around the whole body represents the procedure's `declare`.
        let (pragma, body) = procedures.next()?.split_once('{')?;
        if let Some(clause) = pragma.trim().strip_prefix("#pragma acc data ") {
            call.declare_clause = Some(split_call(clause)?.0.parse().ok()?);
        }
        statements.push(SequenceStatement::Call(call));
        // Keeps the brace that closes the body, which parses as the procedure's `End`.
        let (body, _) = body.rsplit_once('}')?;
        statements.extend(parse_block(body)?);
    }
    Some(statements)
}

fn parse_block(text: &str) -> Option<Vec<SequenceStatement>> {
    let is_ignored = |line: &str| {
        matches!(line, "" | "{") || ["int ", "struct ", "void "].iter().any(|prefix| line.starts_with(prefix))
    };
    let mut lines = text.lines().map(str::trim).filter(|line| !is_ignored(line));
    let mut statements = Vec::new();
    while let Some(line) = lines.next() {
        let statement = if line == "}" {
            SequenceStatement::End
        } else if let Some(text) = line.strip_prefix("#pragma acc host_data ") {
            let SequenceStatement::Call(call) = parse_statement(lines.next()?)? else { return None };
            SequenceStatement::Call(SequenceCall { host_data: Some(parse_host_data(text)), ..call })
        } else if let Some(text) = line.strip_prefix("#pragma acc ") {
            let kernel = if is_compute_construct(text) { Some(parse_kernel(&mut lines)?) } else { None };
            let mut directive = parse_directive(text, kernel, parse_operand)?;
            remove_added_clause(&mut directive);
            SequenceStatement::Directive(directive)
        } else {
            parse_statement(line)?
        };
        statements.push(statement);
    }
    Some(statements)
}

fn parse_kernel<'t>(lines: &mut impl Iterator<Item = &'t str>) -> Option<ParsedKernel> {
    let first_line = lines.next()?;
    let loop_directive = first_line.strip_prefix("#pragma acc ").map(String::from);
    let line = if loop_directive.is_some() { lines.next()? } else { first_line };
    let (control, range, mut text) = parse_loop_headers(line)?;
    let has_block = text == "{";
    if has_block {
        text = lines.next()?;
    }
    let body = parse_assignment(text, range)?;
    let mut scalar = None;
    if has_block {
        let scalar_lines: Vec<_> = lines.take_while(|&line| line != "}").collect();
        scalar = Some(parse_scalar_lines(&scalar_lines, body.data.name, ExportLanguage::C)?);
    }
    Some(ParsedKernel { loop_directive, control, body, scalar })
}

/// Removes the clause that the exporter adds for a pointer, if the construct runs on the host.
///
/// Only such a construct can alias the pointer in another clause, which the model rejects if the clause is explicit.
fn remove_added_clause(directive: &mut SequenceDirective) {
    if let SequenceDirectiveKind::Compute(_, body) = directive.kind
        && directive.bypasses_device()
        && directive.kernel.default != Some(DefaultClause::None)
        && let [others @ .., last] = &directive.clauses[..]
        && *last == SequenceClause::new(directive.kernel.get_implicit_keyword(), VariableName::P)
        && body.data.name == VariableName::P
        && others.iter().all(|clause| clause.data.name != VariableName::P)
    {
        directive.clauses.pop();
    }
}

fn parse_statement(line: &str) -> Option<SequenceStatement> {
    if let Some(statement) = parse_memory_call(line, format_memory_call) {
        return Some(statement);
    }
    if let Some(arguments) = line.strip_prefix(r#"printf("%d\n", acc_is_present("#) {
        let (address, size) = arguments.split_once(", ")?;
        return parse_address_and_size(address, size).map(SequenceStatement::IsPresent);
    }
    let scalar_range = VariableName::V.get_full_range();
    let (_, range, text) = parse_loop_headers(line).unwrap_or((LoopControl::default(), scalar_range, line));
    if let Some(element) = text.strip_prefix(r#"printf("%d\n", "#) {
        let name = parse_name(element.split(['[', ')']).next()?)?;
        return Some(SequenceStatement::Print(DataReference::from_range(name, range)));
    }
    if let Some(assignment) = parse_assignment(text, range) {
        return Some(SequenceStatement::Assign(assignment));
    }
    let line = line.strip_suffix(';')?;
    if let Some((pointer, target)) = line.split_once(" = ") {
        return Some(SequenceStatement::Associate { pointer: parse_name(pointer)?, target: parse_name(target)? });
    }
    let (name, arguments) = split_call(line)?;
    let mut arguments = arguments.split(", ");
    let first_argument = arguments.next()?;
    if name == "acc_set_device_num" {
        return Some(SequenceStatement::SetDevice(first_argument.parse().ok()?));
    }
    if name.starts_with("part") {
        let (actual, offset) = parse_address(first_argument)?;
        return Some(SequenceStatement::Call(SequenceCall::new(actual, offset)));
    }
    let data = match first_argument.strip_prefix("(void **) &") {
        Some(pointer) => parse_name(pointer)?.into(),
        None => parse_address_and_size(first_argument, arguments.next()?)?,
    };
    parse_routine_call(name, data, arguments.next().and_then(|queue| queue.parse().ok()))
}

/// Returns the control and the range of the outermost `for` statement, and the text after the innermost.
fn parse_loop_headers(line: &str) -> Option<(LoopControl, ElementRange, &str)> {
    let (header, mut text) = line.strip_prefix("for (int i = ")?.split_once(") ")?;
    while text.starts_with("for ") {
        text = text.split_once(") ")?.1;
    }
    let (first, header) = header.split_once("; i ")?;
    let (comparison, header) = header.split_once(' ')?;
    let (limit, increment) = header.split_once("; i")?;
    let stride: i8 = increment.split(' ').nth(2).unwrap_or("1").parse().ok()?;
    let mut control = LoopControl {
        step: if comparison.starts_with('<') { stride } else { stride.checked_neg()? },
        has_variable_step: increment.ends_with("one"),
        is_inclusive: comparison.ends_with('='),
        is_empty: false,
    };
    let range = control.recover_range(first.parse().ok()?, limit.parse().ok()?)?;
    Some((control, range, text))
}

fn parse_assignment(text: &str, range: ElementRange) -> Option<ArrayAssignment> {
    let mut tokens = text.strip_suffix(';')?.split(' ');
    let name = parse_name(tokens.next()?.split('[').next()?)?;
    let reads_old_value = tokens.next()? == "+=";
    let addend = tokens.next()?.parse().ok()?;
    Some(ArrayAssignment { data: DataReference::from_range(name, range), addend, reads_old_value })
}

fn parse_name(text: &str) -> Option<VariableName> {
    directive::parse_name(&text.replace("->", "%").replace('.', "%"))
}

/// Splits `name[subscript]` into its variable and its first subscript.
fn split_subscript(text: &str) -> Option<(VariableName, &str)> {
    let (name, subscript) = text.split_once(']')?.0.split_once('[')?;
    Some((parse_name(name)?, subscript))
}

fn parse_operand(text: &str) -> Option<DataReference> {
    let Some((name, section)) = split_subscript(text) else { return parse_name(text).map(DataReference::from) };
    let (start, len) = section.split_once(':')?;
    let range = create_range(start.parse().ok()?, len.parse().ok()?)?;
    // The exporter always writes a section for a pointer, so a full one carries no information.
    Some(if name.is_pointer() {
        DataReference::from_range(name, range)
    } else {
        DataReference { name, section: Some(range) }
    })
}

fn parse_address(text: &str) -> Option<(VariableName, usize)> {
    let text = text.strip_prefix('&')?;
    let Some((name, index)) = split_subscript(text) else { return Some((parse_name(text)?, 0)) };
    Some((name, index.parse().ok()?))
}

fn parse_address_and_size(address: &str, size: &str) -> Option<DataReference> {
    let (name, start) = parse_address(address)?;
    let (len, _) = size.split_once(" * ")?;
    Some(DataReference::from_range(name, create_range(start, len.parse::<usize>().ok()? / name.get_row_len())?))
}

fn create_range(start: usize, len: usize) -> Option<ElementRange> {
    Some(ElementRange { start, end: start.checked_add(len)? })
}
