//! Exports a test case as Fortran.

use super::ExportLanguage::Fortran;
use super::directive as syntax;
use super::source::{self, SourceBuffer, SourceScopeKind};
use crate::testgen::sequence::*;
use crate::testgen::test_case::TestCase;

const MAX_DIRECTIVE_LEN: usize = 100;

/// Tracks the lower bound of the last dimension of each array. The other dimensions start at 0.
/// A pointer has the bounds of its current target.
#[derive(Default)]
pub struct LowerBounds {
    pointer: i64,
    member_pointer: i64,
}

impl LowerBounds {
    pub fn get(&self, name: VariableName) -> i64 {
        match name {
            VariableName::B | VariableName::U | VariableName::V => 0,
            VariableName::M => 2,
            VariableName::C => -2,
            VariableName::Rq => 3,
            VariableName::P => self.pointer,
            VariableName::Sp | VariableName::Thp => self.member_pointer,
            _ => 1,
        }
    }

    /// Returns the first and the last subscript of `data`.
    fn get_subscripts(&self, data: DataReference) -> (i64, i64) {
        let lower_bound = self.get(data.name);
        let ElementRange { start, end } = data.get_range();
        (lower_bound + start as i64, lower_bound + end as i64 - 1)
    }

    fn format_reference(&self, data: DataReference) -> String {
        let name = data.name.as_str();
        if data.section.is_none() {
            return name.into();
        }
        let (first, last) = self.get_subscripts(data);
        format!("{name}({}{first}:{last})", ":,".repeat(data.name.get_inner_shape().len()))
    }

    fn format_declarator(&self, name: VariableName) -> String {
        if name.is_scalar() {
            return name.as_str().into();
        }
        let (first, last) = self.get_subscripts(name.into());
        let inner: String = name.get_inner_shape().iter().rev().map(|extent| format!("0:{},", extent - 1)).collect();
        format!("{}({inner}{first}:{last})", name.as_str())
    }

    pub fn record_association(&mut self, pointer: VariableName, target: VariableName) {
        if pointer == VariableName::P {
            self.pointer = self.get(target);
        } else {
            self.member_pointer = self.get(target);
        }
    }
}

pub fn format_memory_call(call: MemoryCall) -> String {
    let text = syntax::format_memory_call(call, &LowerBounds::default().format_reference(call.data));
    if call.routine == MemoryRoutine::Malloc { text } else { format!("call {text}") }
}

struct FortranExporter {
    buffer: SourceBuffer,
    lower_bounds: LowerBounds,
}

pub fn format_program(case: &TestCase) -> String {
    let mut exporter = FortranExporter { buffer: SourceBuffer::new(1), lower_bounds: LowerBounds::default() };
    let variables = collect_used_variables(&case.statements);
    let mut module = format_globals_module(variables).unwrap_or_default();
    module.extend(find_kernel_bug(&case.statements).and_then(format_bug_module));
    exporter.write_declarations(&case.statements, variables);
    for (index, statement) in case.statements.iter().enumerate() {
        if let Some(marker) = source::format_bug_marker(case, index) {
            exporter.buffer.add_line(format!("! {marker}"));
        }
        exporter.write_statement(statement);
    }
    let SourceBuffer { main, procedures, .. } = exporter.buffer;
    let contains = if procedures.is_empty() { "" } else { "contains\n" };
    format!("{module}program sequence\n{main}{contains}{procedures}end program\n")
}

/// The module `globals`, with the arrays that are in a `declare` directive.
fn format_globals_module(variables: VariableSet) -> Option<String> {
    let mut contents = String::new();
    for name in variables {
        let Some(keyword) = name.get_declare_clause() else { continue };
        let initializer = if name == VariableName::E { format!(" = {INITIAL_VALUE}") } else { String::new() };
        contents +=
            &format!("  integer :: {0}({ARRAY_LEN}){initializer}\n  !$acc declare {keyword}({0})\n", name.as_str());
    }
    (!contents.is_empty()).then(|| format!("module globals\n{contents}end module\n\n"))
}

/// The module `support`, with what the code of `bug` refers to.
fn format_bug_module(bug: KernelBug) -> Option<String> {
    let contents = match (bug, bug.format_routine_level()) {
        (KernelBug::HostLibraryCall, _) => "  use mpi, only: MPI_Wtime\n".into(),
        (KernelBug::AssignedReduction, _) => "  integer :: total = 0\n".into(),
        (_, level) => {
            let attribute = if bug == KernelBug::UndeclaredVariable { "" } else { ", parameter" };
            format!(
                "  integer{attribute} :: offset = 0\ncontains\n  integer function get_offset()\n    !$acc routine {}\n    \
                 get_offset = offset\n  end function\n",
                level?
            )
        }
    };
    Some(format!("module support\n{contents}end module\n\n"))
}

impl FortranExporter {
    fn write_declarations(&mut self, statements: &[SequenceStatement], variables: VariableSet) {
        use VariableName::*;
        let mut pointer_targets = VariableSet::new();
        for statement in statements {
            if let SequenceStatement::Associate { target, .. } = *statement {
                pointer_targets.insert(target);
            }
        }
        if variables.contains(T) {
            pointer_targets.insert(S);
        }
        let format_target = |name| if pointer_targets.contains(name) { ", target" } else { "" };
        let format_shape = |name| self.lower_bounds.format_declarator(name);
        let format_integer = |name| (variables.contains(name), format!("integer :: {}", format_shape(name)));
        let format_type = |name: &str, member: &str| format!("type {name}\n  {member}\nend type");
        let declarations = [
            (source::calls_runtime_library(statements), "use openacc".into()),
            (uses_buffer(statements), "use iso_c_binding".into()),
            (format_globals_module(variables).is_some(), "use globals".into()),
            (find_kernel_bug(statements).and_then(format_bug_module).is_some(), "use support".into()),
            (true, "implicit none".into()),
            (variables.contains(R), format_type("owner", "integer, allocatable :: q(:)")),
            (variables.contains(S), format_type("inner", "integer, pointer, contiguous :: p(:)")),
            (variables.contains(T), format_type("outer", "type(inner), pointer :: h")),
            (variables.contains(A), format!("integer{} :: {}", format_target(A), format_shape(A))),
            (variables.contains(B), format!("integer{} :: {}", format_target(B), format_shape(B))),
            (variables.contains(C), format!("integer, allocatable{} :: c(:)", format_target(C))),
            (variables.contains(P), "integer, pointer, contiguous :: p(:)".into()),
            (variables.contains(R), "type(owner) :: r".into()),
            (variables.contains(S), format!("type(inner){} :: s", format_target(S))),
            (variables.contains(T), "type(outer) :: t".into()),
            format_integer(M),
            format_integer(W),
            format_integer(U),
            format_integer(V),
            (uses_buffer(statements), "type(c_ptr) :: buffer".into()),
            (uses_variable_one(statements), "integer :: one = 1".into()),
            (true, "integer :: i".into()),
            (variables.contains(M) || variables.contains(W), "integer :: j, k".into()),
            (variables.contains(C), format!("allocate({})", format_shape(C))),
            (variables.contains(R), format!("allocate({})", format_shape(Rq))),
            (variables.contains(T), "t%h => s".into()),
        ];
        for (is_needed, text) in declarations {
            if is_needed {
                text.lines().for_each(|line| self.buffer.add_line(line));
            }
        }
    }

    /// Returns the `do` statements over `data`, outermost first.
    fn format_loop_headers(&self, data: DataReference, kernel: &KernelOptions) -> Vec<String> {
        let mut headers = Vec::new();
        for ((control, range), index) in kernel.iter_loops(data).zip(source::INDEX_NAMES) {
            let lower_bound = if headers.is_empty() { self.lower_bounds.get(data.name) } else { 0 };
            let (first, last) = LoopControl { is_inclusive: true, ..control }.compute_bounds(range);
            let step = match (control.step, control.has_variable_step) {
                (1, false) => String::new(),
                (step, false) => format!(", {step}"),
                (step, true) => format!(", {step} * one"),
            };
            headers.push(format!("do {index} = {}, {}{step}", first + lower_bound, last + lower_bound));
        }
        headers
    }

    /// Formats the assignment to one element.
    fn format_assignment(&self, ArrayAssignment { data, addend, reads_old_value }: ArrayAssignment) -> String {
        let element = source::format_element(data.name, Fortran);
        if reads_old_value {
            return format!("{element} = {element} + {addend}");
        }
        format!("{element} = {}{}", addend - self.lower_bounds.get(data.name), source::format_index_terms(data.name))
    }

    fn write_directive(&mut self, directive: &SequenceDirective) {
        for line in
            syntax::format_directive(directive, Fortran, |clause| self.lower_bounds.format_reference(clause.data))
        {
            let mut text = line;
            while text.len() > MAX_DIRECTIVE_LEN
                && let Some(end) = text[..MAX_DIRECTIVE_LEN].rfind(") ")
            {
                self.buffer.add_line(format!("!$acc {} &", &text[..=end]));
                text = format!(" {}", &text[end + 1..]);
            }
            self.buffer.add_line(format!("!$acc {text}"));
        }
        match directive.kind {
            SequenceDirectiveKind::Data => self.buffer.open_scope(SourceScopeKind::DataRegion),
            SequenceDirectiveKind::Compute(construct, assignment) => {
                self.format_kernel(assignment, directive).lines().for_each(|line| self.buffer.add_line(line));
                if directive.kernel.is_separate {
                    self.buffer.add_line(format!("!$acc end {}", <&str>::from(construct)));
                }
            }
            _ => {}
        }
    }

    /// The lines after a compute directive.
    fn format_kernel(&self, assignment: ArrayAssignment, directive: &SequenceDirective) -> String {
        let data = assignment.data;
        let headers = self.format_loop_headers(data, &directive.kernel);
        let format_loop = |body: &str| {
            let enclose = |inner: String, header| format!("{header}\n  {}\nend do", inner.replace('\n', "\n  "));
            headers.iter().rev().fold(body.to_owned(), enclose) + "\n"
        };
        let body = self.format_assignment(assignment);
        let name = data.name.as_str();
        match directive.kernel_bug {
            None if let Some(scalar) = directive.kernel.scalar => {
                format_loop(&format!("{body}\n{}", source::format_scalar_lines(scalar, data.name, Fortran).join("\n")))
            }
            None => format_loop(&body),
            Some(KernelBug::HostLibraryCall) => format_loop(&format!("{body} + int(MPI_Wtime())")),
            Some(KernelBug::UndeclaredVariable | KernelBug::RoutineLevel { .. }) => {
                format_loop(&format!("{body} + get_offset()"))
            }
            Some(KernelBug::AssignedReduction) => format_loop(&format!("{body}\ntotal = {name}(i)")),
            Some(KernelBug::SecondGangLoop) => {
                let (first, last) = self.lower_bounds.get_subscripts(data);
                let clearing_loop = format_loop(&format!("{name}({} - i) = 0", first + last));
                format!("!$acc loop gang\n{}!$acc loop gang\n{clearing_loop}!$acc end parallel\n", format_loop(&body))
            }
        }
    }

    fn write_statement(&mut self, statement: &SequenceStatement) {
        let line = match *statement {
            SequenceStatement::Directive(ref directive) if directive.is_routine_call => {
                format!(
                    "call {}",
                    syntax::format_routine_call(
                        directive,
                        &self.lower_bounds.format_reference(directive.clauses[0].data)
                    )
                )
            }
            SequenceStatement::Directive(ref directive) => return self.write_directive(directive),
            SequenceStatement::Assign(assignment) => {
                let headers = self.format_loop_headers(assignment.data, &KernelOptions::default());
                let enclose = |inner, header| format!("{header}; {inner}; end do");
                headers.iter().rev().fold(self.format_assignment(assignment), enclose)
            }
            SequenceStatement::Memory(call) => format_memory_call(call),
            SequenceStatement::Call(call) => {
                let name = self.buffer.allocate_procedure_name();
                if let Some(host_data) = call.host_data {
                    self.buffer
                        .add_line(format!("!$acc {}", syntax::format_host_data(host_data, call.actual, Fortran)));
                }
                self.buffer
                    .add_line(format!("call {name}({})", self.lower_bounds.format_reference(call.get_argument())));
                if call.host_data.is_some() {
                    self.buffer.add_line("!$acc end host_data");
                }
                self.buffer.procedures += &format!("  subroutine {name}(x)\n");
                self.buffer.open_scope(SourceScopeKind::Procedure);
                self.buffer.add_line(format!("integer :: x({DUMMY_LEN}), i"));
                let Some(keyword) = call.declare_clause else { return };
                format!("!$acc declare {}(x)", <&str>::from(keyword))
            }
            SequenceStatement::End => match self.buffer.close_scope() {
                SourceScopeKind::Procedure => return self.buffer.procedures += "  end subroutine\n",
                SourceScopeKind::DataRegion => "!$acc end data".into(),
            },
            SequenceStatement::Associate { pointer, target } => {
                self.lower_bounds.record_association(pointer, target);
                format!("{} => {}", pointer.as_str(), target.as_str())
            }
            SequenceStatement::Print(data) => format!("print '(i0)', {}", self.lower_bounds.format_reference(data)),
            SequenceStatement::IsPresent(data) => {
                format!("print '(i0)', merge(1, 0, acc_is_present({}))", self.lower_bounds.format_reference(data))
            }
            SequenceStatement::SetDevice(device) => format!("call acc_set_device_num({device}, acc_get_device_type())"),
        };
        self.buffer.add_line(line);
    }
}
