//! The `routine` directives of a file, and the procedures that they apply to.

use std::ops::Range;

use super::construct::is_end_statement;
use super::statement::SourceStatement;
use crate::frontend::directive::{ClauseKind, DirectiveKind};

/// Follows the name of a procedure in the name of the stub that carries the clauses of its `routine` directive.
pub const BIND_STUB_INFIX: &str = "_accsim_bind_";

pub struct ProcedureScope {
    name: String,
    /// The statements from its header to its END statement.
    pub statements: Range<usize>,
    is_interface: bool,
}

/// A `routine` directive.
struct RoutineDirective {
    index: usize,
    /// The index at which the clauses start in the directive.
    clauses: usize,
    name: String,
    /// The header of the definition that contains the directive, unless the directive has a name.
    definition: Option<usize>,
}

fn parse_procedure_name(statement: &SourceStatement) -> Option<&str> {
    if statement.code.starts_with('!') || statement.match_keyword("end").is_some() || statement.has_top_level("=") {
        return None;
    }
    if let Some(index) = statement.match_keyword("moduleprocedure") {
        return Some(statement.get_word(index));
    }
    let words = statement.list_words(0..statement.code.len());
    let is_header = |[keyword, name]: &&[Range<usize>; 2]| {
        ["subroutine", "function"].contains(&&statement.code[keyword.clone()]) && keyword.end == name.start
    };
    words.array_windows().find(is_header).map(|[_, name]| &statement.code[name.clone()])
}

pub fn list_procedures(statements: &[SourceStatement]) -> Vec<ProcedureScope> {
    let mut procedures = Vec::<ProcedureScope>::new();
    let mut open_procedures = Vec::new();
    let mut interface_depth = 0_usize;
    for (index, statement) in statements.iter().enumerate() {
        let starts_with = |keyword| statement.match_keyword(keyword).is_some();
        if (starts_with("interface") || starts_with("abstractinterface")) && !statement.has_top_level("=") {
            interface_depth += 1;
        } else if is_end_statement(statement, "interface") {
            interface_depth = interface_depth.saturating_sub(1);
        } else if interface_depth > 0 && starts_with("moduleprocedure") {
            // A specific name of a generic interface.
        } else if let Some(name) = parse_procedure_name(statement) {
            open_procedures.push(procedures.len());
            procedures.push(ProcedureScope {
                name: name.into(),
                statements: index..index,
                is_interface: interface_depth > 0,
            });
        } else if (statement.match_keyword("end") == Some(statement.code.len())
            || ["subroutine", "function", "procedure"].iter().any(|keyword| is_end_statement(statement, keyword)))
            && let Some(closed) = open_procedures.pop()
        {
            procedures[closed].statements.end = index;
        }
    }
    procedures
}

pub fn find_innermost_procedure(procedures: &[ProcedureScope], index: usize) -> Option<&ProcedureScope> {
    procedures.iter().rfind(|procedure| procedure.statements.contains(&index))
}

fn list_routines(statements: &[SourceStatement], procedures: &[ProcedureScope]) -> Vec<RoutineDirective> {
    let mut routines = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        let is_routine = statement.get_directive_kind() == Some(DirectiveKind::Routine);
        let Some(clauses) = statement.find_clauses_start().filter(|_| is_routine) else { continue };
        if let Some(name) = statement.get_parenthesized(clauses) {
            let clauses = name.end + 1;
            routines.push(RoutineDirective { index, clauses, name: statement.code[name].into(), definition: None });
        } else if let Some(procedure) = find_innermost_procedure(procedures, index) {
            let definition = (!procedure.is_interface).then_some(procedure.statements.start);
            routines.push(RoutineDirective { index, clauses, name: procedure.name.clone(), definition });
        }
    }
    routines
}

/// The `routine` directives of the procedure that contains `statements[index]`.
fn list_enclosing_routines(statements: &[SourceStatement], index: usize) -> Vec<RoutineDirective> {
    let procedures = list_procedures(statements);
    let Some(procedure) = find_innermost_procedure(&procedures, index) else { return Vec::new() };
    let mut routines = list_routines(statements, &procedures);
    routines.retain(|routine| {
        routine.definition.map_or(routine.name == procedure.name, |header| header == procedure.statements.start)
    });
    routines
}

/// Whether `statements[index]` is in a procedure with a `routine` directive.
pub fn is_in_routine(statements: &[SourceStatement], index: usize) -> bool {
    !list_enclosing_routines(statements, index).is_empty()
}

/// Whether `statements[index]` is in a procedure with a `routine gang`, `worker` or `vector` directive.
pub fn is_in_parallel_routine(statements: &[SourceStatement], index: usize) -> bool {
    let levels = [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector];
    list_enclosing_routines(statements, index).iter().any(|routine| statements[routine.index].has_clause(&levels))
}

/// Whether the IR may lack the level of `routine`, which is not in the definition of its procedure.
fn may_lose_level(
    routine: &RoutineDirective,
    routines: &[RoutineDirective],
    procedures: &[ProcedureScope],
    statements: &[SourceStatement],
) -> bool {
    let is_in_definition = |other: &RoutineDirective| {
        find_innermost_procedure(procedures, other.index)
            .is_some_and(|procedure| !procedure.is_interface && procedure.name == routine.name)
    };
    if routines.iter().any(|other| other.name == routine.name && is_in_definition(other)) {
        return false;
    }
    let is_external_interface = |procedure: &ProcedureScope| {
        let header = &statements[procedure.statements.start];
        let mut words = header.list_words(0..header.code.len()).into_iter();
        procedure.is_interface && !words.any(|word| &header.code[word] == "module")
    };
    let mut namesakes = procedures.iter().filter(|procedure| procedure.name == routine.name).peekable();
    namesakes.peek().is_none() || !namesakes.all(is_external_interface)
}

/// FL-29: flang drops a `routine` directive that names an EXTERNAL procedure or is outside all program units, and one
/// in an interface body if a submodule or the calling file defines the procedure.
///
/// Each such directive is repeated in an empty subroutine, whose clauses `apply_binding` moves to the procedure.
/// `file_hash` makes the stub names of different files distinct.
pub fn insert_routine_stubs(statements: &mut Vec<SourceStatement>, file_hash: &str) {
    let mut stubs = Vec::new();
    let procedures = list_procedures(statements);
    let routines = list_routines(statements, &procedures);
    for routine in &routines {
        let directive = &statements[routine.index];
        let has_binding = directive.has_clause(&[ClauseKind::Bind]);
        if routine.definition.is_some() || !has_binding && !may_lose_level(routine, &routines, &procedures, statements)
        {
            continue;
        }
        let mut copy = directive.create_sibling("!$acc routine");
        copy.append_from(directive, routine.clauses..directive.code.len());
        let header = format!("subroutine {}{BIND_STUB_INFIX}{file_hash}_{}", routine.name, routine.index);
        stubs.extend([directive.create_sibling(&header), copy, directive.create_sibling("end")]);
    }
    statements.splice(0..0, stubs);
}
