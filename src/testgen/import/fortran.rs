//! Parses a Fortran export.

use super::directive::{
    ParsedKernel, is_compute_construct, parse_directive, parse_host_data, parse_memory_call, parse_name,
    parse_routine_call, parse_scalar_lines, split_call,
};
use crate::testgen::export::ExportLanguage;
use crate::testgen::export::fortran::{LowerBounds, format_memory_call};
use crate::testgen::sequence::*;

/// The prefixes of the lines that the exporter derives from the statements.
const DECLARATION_PREFIXES: [&str; 8] =
    ["use ", "implicit ", "type", "end type", "integer", "allocate(", "t%h => s", "subroutine "];

pub fn parse_program(source: &str) -> Option<Vec<SequenceStatement>> {
    let (_, program) = source.split_once("program sequence")?;
    let (program, _) = program.split_once("end program")?;
    let (main, procedures) = program.split_once("contains").unwrap_or((program, ""));
    let mut main_lines = split_statement_lines(main).into_iter();
    let mut procedure_lines = split_statement_lines(procedures).into_iter().peekable();

    let mut parser = FortranExportParser::default();
    let mut statements = Vec::new();
    while let Some(line) = main_lines.next() {
        let statement = parser.parse_statement(&line, &mut main_lines)?;
        let SequenceStatement::Call(mut call) = statement else {
            statements.push(statement);
            continue;
        };
        // The procedures are defined in the order of their calls.
        if let Some(line) = procedure_lines.next_if(|line| line.starts_with("!$acc declare ")) {
            call.declare_clause = Some(split_call(line.trim_prefix("!$acc declare "))?.0.parse().ok()?);
        }
        statements.push(SequenceStatement::Call(call));
        loop {
            let line = procedure_lines.next()?;
            statements.push(parser.parse_statement(&line, &mut procedure_lines)?);
            if line == "end subroutine" {
                break;
            }
        }
    }
    Some(statements)
}

/// Returns the trimmed lines of `text` without declarations, and with continuation lines joined.
fn split_statement_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines().map(str::trim) {
        if let Some(previous) = lines.last_mut()
            && previous.ends_with('&')
        {
            previous.pop();
            previous.push_str(line.trim_prefix("!$acc"));
        } else if !line.is_empty() && !DECLARATION_PREFIXES.iter().any(|prefix| line.starts_with(prefix)) {
            lines.push(line.into());
        }
    }
    lines
}

#[derive(Default)]
struct FortranExportParser {
    lower_bounds: LowerBounds,
}

impl FortranExportParser {
    /// Parses the statement that starts at `line`. A compute construct consumes its loop from `next_lines`.
    fn parse_statement(
        &mut self,
        line: &str,
        next_lines: &mut impl Iterator<Item = String>,
    ) -> Option<SequenceStatement> {
        if matches!(line, "!$acc end data" | "end subroutine") {
            return Some(SequenceStatement::End);
        }
        if let Some(statement) = parse_memory_call(line, format_memory_call) {
            return Some(statement);
        }
        if let Some(text) = line.strip_prefix("!$acc host_data ") {
            let SequenceStatement::Call(call) = self.parse_call(next_lines.next()?.strip_prefix("call ")?)? else {
                return None;
            };
            next_lines.next().filter(|line| line == "!$acc end host_data")?;
            return Some(SequenceStatement::Call(SequenceCall { host_data: Some(parse_host_data(text)), ..call }));
        }
        if let Some(text) = line.strip_prefix("!$acc ") {
            let kernel = if is_compute_construct(text) { Some(self.parse_kernel(next_lines)?) } else { None };
            return parse_directive(text, kernel, |operand| self.parse_reference(operand))
                .map(SequenceStatement::Directive);
        }
        if let Some(item) = line.strip_prefix("print '(i0)', ") {
            return Some(match item.strip_prefix("merge(1, 0, acc_is_present(") {
                Some(argument) => SequenceStatement::IsPresent(self.parse_reference(argument.strip_suffix("))")?)?),
                None => SequenceStatement::Print(self.parse_reference(item)?),
            });
        }
        if let Some(call) = line.strip_prefix("call ") {
            return self.parse_call(call);
        }
        if let Some((pointer, target)) = line.split_once(" => ") {
            let pointer = parse_name(pointer)?;
            let target = parse_name(target)?;
            self.lower_bounds.record_association(pointer, target);
            return Some(SequenceStatement::Associate { pointer, target });
        }
        let header = line.split_once("; ").map(|(header, _)| header);
        let assignment = line.split("; ").find(|part| !part.starts_with("do "))?;
        self.parse_loop(header, assignment).map(|(_, assignment)| SequenceStatement::Assign(assignment))
    }

    fn parse_kernel(&self, lines: &mut impl Iterator<Item = String>) -> Option<ParsedKernel> {
        let first_line = lines.next()?;
        let loop_directive = first_line.strip_prefix("!$acc ").map(String::from);
        let header = if loop_directive.is_some() { lines.next()? } else { first_line };
        let assignment = lines.find(|line| !line.starts_with("do "))?;
        let (control, body) = self.parse_loop(Some(&header), &assignment)?;
        let scalar_lines: Vec<_> = lines.take_while(|line| line != "end do").collect();
        let scalar = parse_scalar_lines(&scalar_lines, body.data.name, ExportLanguage::Fortran);
        // Skips the `end do` of each outer loop, and the end of a construct that is not combined.
        let end_count = body.data.name.get_inner_shape().len() + usize::from(loop_directive.is_some());
        lines.take(end_count).for_each(drop);
        Some(ParsedKernel { loop_directive, control, body, scalar })
    }

    fn parse_call(&self, text: &str) -> Option<SequenceStatement> {
        let (name, arguments) = split_call(text)?;
        let mut arguments = arguments.split(", ");
        if name == "acc_set_device_num" {
            return Some(SequenceStatement::SetDevice(arguments.next()?.parse().ok()?));
        }
        let data = self.parse_reference(arguments.next()?)?;
        if name.starts_with("part") {
            let offset = data.get_range().start;
            return Some(SequenceStatement::Call(SequenceCall::new(data.name, offset)));
        }
        parse_routine_call(name, data, arguments.next().and_then(|queue| queue.parse().ok()))
    }

    /// `header` is the outermost `do` statement, which an assignment to a scalar lacks.
    fn parse_loop(&self, header: Option<&str>, assignment: &str) -> Option<(LoopControl, ArrayAssignment)> {
        let (element, sum) = assignment.split_once(" = ")?;
        let name = parse_name(element.split('(').next()?)?;
        let lower_bound = self.lower_bounds.get(name);
        let mut control = LoopControl { is_inclusive: true, ..LoopControl::default() };
        let mut range = name.get_full_range();
        if let Some(header) = header {
            let mut parts = header.strip_prefix("do i = ")?.split(", ");
            let mut parse_index = || parts.next()?.parse::<i16>().ok()?.checked_sub(lower_bound as i16);
            let first = parse_index()?;
            let last = parse_index()?;
            let step = parts.next().unwrap_or("1");
            control.has_variable_step = step.ends_with(" * one");
            control.step = step.trim_suffix(" * one").parse().ok()?;
            range = control.recover_range(first, last)?;
        }
        let mut terms = sum.split(" + ");
        let first_term = terms.next()?;
        let reads_old_value = first_term == element;
        let addend = if reads_old_value {
            terms.next()?.parse().ok()?
        } else {
            first_term.parse::<i64>().ok()?.checked_add(lower_bound)?
        };
        let assignment = ArrayAssignment { data: DataReference::from_range(name, range), addend, reads_old_value };
        Some((LoopControl { is_inclusive: false, ..control }, assignment))
    }

    fn parse_reference(&self, text: &str) -> Option<DataReference> {
        let Some((name, section)) = split_call(text) else { return parse_name(text).map(DataReference::from) };
        let name = parse_name(name)?;
        let (first, last) = section.trim_start_matches(":,").split_once(':')?;
        Some(DataReference { name, section: Some(self.parse_range(name, first, last)?) })
    }

    fn parse_range(&self, name: VariableName, first: &str, last: &str) -> Option<ElementRange> {
        let parse_index = |subscript: &str| {
            usize::try_from(i64::from(subscript.parse::<i16>().ok()?) - self.lower_bounds.get(name)).ok()
        };
        Some(ElementRange { start: parse_index(first)?, end: parse_index(last)? + 1 })
    }
}
