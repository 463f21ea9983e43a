//! The statements and the line indentation that Fortran and C exports share.

use super::ExportLanguage;
use super::directive::format_reduction_operator;
use crate::testgen::sequence::*;
use crate::testgen::test_case::TestCase;

/// The loop variables, outermost first.
pub const INDEX_NAMES: [&str; MAX_RANK] = ["i", "j", "k"];

/// Formats the element of `name` that the loop variables select.
pub fn format_element(name: VariableName, language: ExportLanguage) -> String {
    let indices = INDEX_NAMES[..name.get_rank()].iter().copied();
    match language {
        _ if name.is_scalar() => name.as_str().into(),
        ExportLanguage::Fortran => format!("{}({})", name.as_str(), indices.rev().collect::<Vec<_>>().join(",")),
        _ => super::c::format_name(name) + &indices.map(|index| format!("[{index}]")).collect::<String>(),
    }
}

/// Formats the terms that add the loop variables of `name` to a value.
pub fn format_index_terms(name: VariableName) -> String {
    INDEX_NAMES[..name.get_rank()].iter().map(|index| format!(" + {index}")).collect()
}

/// Returns the lines that follow the assignment to an element of `array`.
pub fn format_scalar_lines(scalar: ScalarUse, array: VariableName, language: ExportLanguage) -> Vec<String> {
    use ReductionOperator::*;
    use ScalarOperation::*;
    let is_fortran = language == ExportLanguage::Fortran;
    let name = scalar.name.as_str();
    let element = format_element(array, language);
    let constant = ScalarOperation::CONSTANT;
    let increment = format!("{name} = {name} + {constant}");
    let addition = format!("{element} = {element} + {name}");
    let copy = format!("{element} = {name}");
    let accumulation = format!("{name} = {name} + {element}");
    let (atomic_clause, statements) = match scalar.operation {
        Read => (None, vec![addition]),
        Count => (None, vec![increment, addition]),
        Private => (None, vec![format!("{name} = {element} + {constant}"), copy]),
        Reduce(Add) => (None, vec![accumulation]),
        Reduce(operator) => {
            let spelling = format_reduction_operator(operator, language);
            let value = match operator {
                Mul => format!("{name} * {constant}"),
                _ if is_fortran => format!("{spelling}({name}, {element})"),
                Max => format!("{name} > {element} ? {name} : {element}"),
                Min => format!("{name} < {element} ? {name} : {element}"),
                _ => format!("{name} {spelling} {element}"),
            };
            (None, vec![format!("{name} = {value}")])
        }
        AtomicUpdate => (Some("update"), vec![accumulation]),
        AtomicWrite => (Some("write"), vec![format!("{name} = {constant}")]),
        AtomicRead => (Some("read"), vec![copy]),
        AtomicCapture => (Some("capture"), vec![increment, copy]),
    };
    let sentinel = if is_fortran { "!$acc" } else { "#pragma acc" };
    let mut lines = Vec::from_iter(atomic_clause.map(|clause| format!("{sentinel} atomic {clause}")));
    match (is_fortran, scalar.operation == AtomicCapture) {
        (true, true) => lines.extend(statements.into_iter().chain(["!$acc end atomic".into()])),
        (true, false) => lines.extend(statements),
        (false, true) => lines.push(format!("{{ {}; }}", statements.join("; "))),
        (false, false) => lines.extend(statements.into_iter().map(|statement| statement + ";")),
    }
    lines
}

pub fn calls_runtime_library(statements: &[SequenceStatement]) -> bool {
    use SequenceStatement::*;
    statements.iter().any(|statement| {
        matches!(
            statement,
            IsPresent(_) | SetDevice(_) | Memory(_) | Directive(SequenceDirective { is_routine_call: true, .. })
        )
    })
}

/// Returns the comment text for the statement at `index`, if that is the planted bug.
pub fn format_bug_marker(case: &TestCase, index: usize) -> Option<String> {
    case.planted_bug.filter(|bug| bug.statement_index == index).map(|bug| format!("planted: {}", bug.kind))
}

#[derive(Clone, Copy, PartialEq)]
pub enum SourceScopeKind {
    DataRegion,
    Procedure,
}

/// Accumulates indented lines, in `procedures` while a procedure is open and in `main` otherwise.
#[derive(Default)]
pub struct SourceBuffer {
    pub main: String,
    pub procedures: String,
    procedure_count: usize,
    scopes: Vec<SourceScopeKind>,
    /// The additional indentation levels of procedure bodies.
    procedure_indent: usize,
}

impl SourceBuffer {
    pub fn new(procedure_indent: usize) -> Self {
        Self { procedure_indent, ..Self::default() }
    }

    pub fn add_line(&mut self, line: impl AsRef<str>) {
        let (text, depth) = match self.scopes.iter().position(|&kind| kind == SourceScopeKind::Procedure) {
            Some(index) => (&mut self.procedures, self.scopes.len() - index + self.procedure_indent),
            None => (&mut self.main, self.scopes.len() + 1),
        };
        text.extend(std::iter::repeat_n("  ", depth));
        text.extend([line.as_ref(), "\n"]);
    }

    pub fn allocate_procedure_name(&mut self) -> String {
        self.procedure_count += 1;
        format!("part{}", self.procedure_count)
    }

    pub fn open_scope(&mut self, kind: SourceScopeKind) {
        self.scopes.push(kind);
    }

    pub fn close_scope(&mut self) -> SourceScopeKind {
        self.scopes.pop().expect("a scope is open")
    }
}
