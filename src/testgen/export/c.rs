//! Exports a test case as C.

use super::ExportLanguage;
use super::directive::{self as syntax, format_host_data};
use super::source::{self, SourceBuffer, SourceScopeKind};
use crate::testgen::rule::SpecRule;
use crate::testgen::sequence::*;
use crate::testgen::test_case::TestCase;

pub fn format_program(case: &TestCase) -> String {
    use VariableName::*;
    let variables = collect_used_variables(&case.statements);
    let mut preamble = String::new();
    for (is_needed, text) in [
        (true, "#include <stdio.h>\n"),
        (source::calls_runtime_library(&case.statements), "#include <openacc.h>\n"),
        (true, "\n"),
        (variables.contains(R), "struct owner { int *q; };\n"),
        (variables.contains(S), "struct inner { int *p; };\n"),
        (variables.contains(T), "struct outer { struct inner *h; };\n"),
        (uses_variable_one(&case.statements), "int one = 1;\n"),
    ] {
        if is_needed {
            preamble += text;
        }
    }
    for name in variables {
        let Some(keyword) = name.get_declare_clause() else { continue };
        let values = vec![INITIAL_VALUE.to_string(); ARRAY_LEN].join(", ");
        let initializer = if name == E { format!(" = {{ {values} }}") } else { String::new() };
        preamble += &format!("int {0}[{ARRAY_LEN}]{initializer};\n#pragma acc declare {keyword}({0})\n", name.as_str());
    }
    preamble.extend(find_kernel_bug(&case.statements).and_then(format_bug_declarations));

    let mut buffer = SourceBuffer::new(0);
    for name in variables {
        match name {
            A | B | C | M | W | U | V => {
                let extents: String = name.get_shape().iter().map(|extent| format!("[{extent}]")).collect();
                buffer.add_line(format!("int {}{extents};", name.as_str()));
            }
            P => buffer.add_line("int *p;"),
            R => {
                buffer.add_line(format!("int q[{ARRAY_LEN}];"));
                buffer.add_line("struct owner r = { q };");
            }
            S => buffer.add_line("struct inner s;"),
            T => buffer.add_line("struct outer t = { &s };"),
            _ => {}
        }
    }
    if uses_buffer(&case.statements) {
        buffer.add_line("void *buffer;");
    }
    for (index, statement) in case.statements.iter().enumerate() {
        if let Some(marker) = source::format_bug_marker(case, index) {
            buffer.add_line(format!("// {marker}"));
        }
        write_statement(&mut buffer, statement, case.expected.statement_rules[index].contains(SpecRule::Visible));
    }
    format!("{}\n\n{}int main(void) {{\n{}  return 0;\n}}\n", preamble.trim_end(), buffer.procedures, buffer.main)
}

/// Declares what the code of `bug` refers to.
fn format_bug_declarations(bug: KernelBug) -> Option<String> {
    Some(match bug {
        KernelBug::HostLibraryCall => "double MPI_Wtime(void);\n".into(),
        KernelBug::AssignedReduction => "int total;\n".into(),
        _ => {
            let (variable, value) =
                if bug == KernelBug::UndeclaredVariable { ("int offset;\n", "offset") } else { ("", "0") };
            format!(
                "{variable}#pragma acc routine {}\nint get_offset(void) {{ return {value}; }}\n",
                bug.format_routine_level()?
            )
        }
    })
}

pub(super) fn format_name(name: VariableName) -> String {
    name.as_str().replacen('%', ".", 1).replace('%', "->")
}

fn format_operand(clause: &SequenceClause) -> String {
    let name = format_name(clause.data.name);
    if clause.is_reference_counted() && (clause.data.section.is_some() || clause.data.name.is_pointer()) {
        let range = clause.data.get_range();
        let inner: String = clause.data.name.get_inner_shape().iter().map(|extent| format!("[0:{extent}]")).collect();
        return format!("{name}[{}:{}]{inner}", range.start, range.count_indices());
    }
    name
}

fn format_address(data: DataReference) -> String {
    let name = format_name(data.name);
    if data.name.is_scalar() { format!("&{name}") } else { format!("&{name}[{}]", data.get_range().start) }
}

fn format_address_and_size(data: DataReference) -> String {
    format!("{}, {} * sizeof(int)", format_address(data), data.count_elements())
}

pub fn format_memory_call(call: MemoryCall) -> String {
    syntax::format_memory_call(call, &format_address(call.data)) + ";"
}

/// Formats the `for` statements over `data`, each followed by a space.
fn format_loop_headers(data: DataReference, kernel: &KernelOptions) -> String {
    let mut text = String::new();
    for ((control, range), index) in kernel.iter_loops(data).zip(source::INDEX_NAMES) {
        let (first, limit) = control.compute_bounds(range);
        let (comparison, sign) = if control.step > 0 { ('<', '+') } else { ('>', '-') };
        let equals = if control.is_inclusive { "=" } else { "" };
        let increment = match (control.step, control.has_variable_step) {
            (1, false) => "++".into(),
            (step, false) => format!(" {sign}= {}", step.abs()),
            (step, true) => format!(" {sign}= {} * one", step.abs()),
        };
        text += &format!("for (int {index} = {first}; {index} {comparison}{equals} {limit}; {index}{increment}) ");
    }
    text
}

fn format_loop(data: DataReference, body: &str) -> String {
    format!("{}{body};", format_loop_headers(data, &KernelOptions::default()))
}

/// Formats the assignment to one element.
fn format_assignment(ArrayAssignment { data, addend, reads_old_value }: ArrayAssignment) -> String {
    let element = source::format_element(data.name, ExportLanguage::C);
    if reads_old_value {
        format!("{element} += {addend}")
    } else {
        format!("{element} = {addend}{}", source::format_index_terms(data.name))
    }
}

/// The lines after a compute directive.
fn format_kernel(assignment: ArrayAssignment, directive: &SequenceDirective) -> String {
    let data = assignment.data;
    let body = format_assignment(assignment);
    match directive.kernel_bug {
        None => {
            let headers = format_loop_headers(data, &directive.kernel);
            let Some(scalar) = directive.kernel.scalar else { return format!("{headers}{body};") };
            let lines = source::format_scalar_lines(scalar, data.name, ExportLanguage::C);
            format!("{headers}{{\n  {body};\n  {}\n}}", lines.join("\n  "))
        }
        Some(KernelBug::HostLibraryCall) => format_loop(data, &format!("{body} + (int) MPI_Wtime()")),
        Some(KernelBug::UndeclaredVariable | KernelBug::RoutineLevel { .. }) => {
            format_loop(data, &format!("{body} + get_offset()"))
        }
        Some(KernelBug::AssignedReduction) => format_loop(data, &format!("total = {body}")),
        Some(KernelBug::SecondGangLoop) => {
            let ElementRange { start, end } = data.get_range();
            let loops = [body, format!("{}[{} - i] = 0", format_name(data.name), start + end - 1)];
            format!(
                "{{\n{}}}",
                loops.map(|body| format!("  #pragma acc loop gang\n  {}\n", format_loop(data, &body))).concat()
            )
        }
    }
}

fn write_pragmas(buffer: &mut SourceBuffer, directive: &SequenceDirective) {
    for text in syntax::format_directive(directive, ExportLanguage::C, format_operand) {
        buffer.add_line(format!("#pragma acc {text}"));
    }
}

/// `has_visible_clause` is true if an enclosing construct names the variable that a kernel uses.
fn write_statement(buffer: &mut SourceBuffer, statement: &SequenceStatement, has_visible_clause: bool) {
    match *statement {
        SequenceStatement::Directive(ref directive) if directive.is_routine_call => {
            let clause = directive.clauses[0];
            let arguments = if clause.is_reference_counted() {
                format_address_and_size(clause.data)
            } else {
                format!("(void **) &{}", format_name(clause.data.name))
            };
            buffer.add_line(syntax::format_routine_call(directive, &arguments) + ";");
        }
        SequenceStatement::Directive(
            ref directive @ SequenceDirective { kind: SequenceDirectiveKind::Compute(_, body), .. },
        ) => {
            let mut directive = directive.clone();
            let name = body.data.name;
            let has_clause = has_visible_clause
                || directive.kernel.default == Some(DefaultClause::None)
                || directive.clauses.iter().any(|clause| clause.data.name == name);
            // A C pointer has no extent, so the clause that is implicit in Fortran must be explicit.
            if matches!(name, VariableName::P | VariableName::X) && !has_clause {
                directive.clauses.push(SequenceClause::new(directive.kernel.get_implicit_keyword(), name));
            }
            write_pragmas(buffer, &directive);
            format_kernel(body, &directive).lines().for_each(|line| buffer.add_line(line));
        }
        SequenceStatement::Directive(ref directive) => {
            write_pragmas(buffer, directive);
            if directive.kind == SequenceDirectiveKind::Data {
                buffer.add_line("{");
                buffer.open_scope(SourceScopeKind::DataRegion);
            }
        }
        SequenceStatement::Call(call) => {
            let name = buffer.allocate_procedure_name();
            if let Some(host_data) = call.host_data {
                buffer.add_line(format!("#pragma acc {}", format_host_data(host_data, call.actual, ExportLanguage::C)));
            }
            buffer.add_line(format!("{name}(&{}[{}]);", format_name(call.actual), call.offset));
            buffer.procedures += &format!("static void {name}(int *x) {{\n");
            buffer.open_scope(SourceScopeKind::Procedure);
            // GCC rejects a section in `declare`. A `data` construct around the body is equivalent (DEC-1).
            if let Some(keyword) = call.declare_clause {
                let clause = SequenceClause::new(keyword, VariableName::X);
                write_pragmas(buffer, &SequenceDirective::new(SequenceDirectiveKind::Data, [clause]));
            }
            buffer.add_line("{");
        }
        SequenceStatement::End => match buffer.close_scope() {
            SourceScopeKind::Procedure => buffer.procedures += "  }\n}\n\n",
            SourceScopeKind::DataRegion => buffer.add_line("}"),
        },
        SequenceStatement::Assign(assignment) => {
            buffer.add_line(format_loop(assignment.data, &format_assignment(assignment)));
        }
        SequenceStatement::Memory(call) => buffer.add_line(format_memory_call(call)),
        SequenceStatement::Associate { pointer, target } => {
            buffer.add_line(format!("{} = {};", format_name(pointer), format_name(target)));
        }
        SequenceStatement::Print(data) => {
            let element = source::format_element(data.name, ExportLanguage::C);
            buffer.add_line(format_loop(data, &format!("printf(\"%d\\n\", {element})")));
        }
        SequenceStatement::IsPresent(data) => {
            buffer.add_line(format!("printf(\"%d\\n\", acc_is_present({}) != 0);", format_address_and_size(data)));
        }
        SequenceStatement::SetDevice(device) => {
            buffer.add_line(format!("acc_set_device_num({device}, acc_get_device_type());"));
        }
    }
}
