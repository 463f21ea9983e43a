//! Source locations.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use hashbrown::HashMap;

use crate::abi::mangling::{self, MAIN_PROGRAM};
use crate::frontend::flang::lexer;
use crate::frontend::flang::source::is_fixed_form;
use crate::ir::keys::OperandGroup;
use crate::ir::{Location, Module, Op, OpId, OpKind::*, ValueId, acc, symbol};

const BOUND_GROUPS: [OperandGroup; 3] = [acc::LOWERBOUND, acc::UPPERBOUND, acc::STEP];

pub fn is_directive(op: Op<'_>) -> bool {
    op.kind.is_compute_construct()
        || matches!(op.kind, AccLoop | AccData | AccEnterData | AccExitData | AccUpdate | AccWait | AccHostData)
        || matches!(op.kind, AccInit | AccSet | AccShutdown)
}

/// FL-24: a loop's bounds, and the arguments of clauses such as `async`, are located at the statement before.
pub fn locate_arguments(module: &mut Module, id: OpId) {
    let op = module.op(id);
    let Some(directive) = op.location else { return };
    let depth = op.get_operands(acc::STEP).len();
    let mut arguments: Vec<_> = op.operands.iter().map(|&value| (value, directive)).collect();
    if let Some(innermost) = op.fused_location {
        // Only the innermost DO's line is known. The others can be derived if the DO statements are on consecutive lines.
        let is_tight = innermost.line.checked_sub(directive.line) == Some(depth as u32);
        for (level, &value) in BOUND_GROUPS.iter().flat_map(|&group| op.get_operands(group).iter().enumerate()) {
            let outer_distance = (depth - 1).saturating_sub(level) as u32;
            if outer_distance == 0 || is_tight {
                arguments.push((value, Location { line: innermost.line - outer_distance, ..innermost }));
            }
        }
    }
    // A bound is listed twice, and the first relocation takes precedence.
    for (value, location) in arguments.into_iter().rev() {
        relocate_definitions(module, id, directive, value, location);
    }
}

/// Gives `location` to the operations in the block of `user` that compute `value` and are located before `directive`.
fn relocate_definitions(module: &mut Module, user: OpId, directive: Location, value: ValueId, location: Location) {
    let mut values = vec![value];
    while let Some(value) = values.pop() {
        let Some(op) = module.get_defining_op(value) else { continue };
        let is_early = op.location.is_some_and(|own| own.file == directive.file && own.line < directive.line);
        let is_declaration = matches!(op.kind, FirDeclare | FirAlloca | FirAddressOf | ArithConstant | FirShape);
        if is_early && !is_declaration && !op.kind.is_data_entry() && op.block() == module[user].block() {
            values.extend(op.operands.iter().copied());
            let id = op.id;
            module[id].location = Some(location);
        }
    }
}

/// FL-24: the deallocations and finalizations at a procedure's return are located at its first line.
pub fn locate_cleanup(module: &mut Module, id: OpId) {
    let op = module.op(id);
    let Some(block) = op.block() else { return };
    // A main program has no cleanup code, and its first line may be an executable statement.
    let procedure = op.parent().filter(|parent| parent.get_attribute(symbol::NAME) != Some(MAIN_PROGRAM));
    let Some(procedure) = procedure else { return };
    let end = op.location;
    let start = procedure.location;
    let operations = module[block].operations();
    let last_declaration = operations.iter().rposition(|&op| module[op].kind == FirDeclare);
    // The operations directly after the last declaration, such as freeing an INTENT(OUT) argument, are located correctly.
    let rest = operations[last_declaration.map_or(0, |last| last + 1)..].iter();
    let mut cleanup = Vec::new();
    for &op in rest.skip_while(|&&op| last_declaration.is_some() && module[op].location == start) {
        cleanup.push(op);
        module.op(op).walk(&mut |inner| cleanup.push(inner.id));
    }
    cleanup.retain(|&op| module[op].location == start);
    for op in cleanup {
        module[op].location = end;
    }
}

/// FL-24: the deallocations and finalizations at the end of a BLOCK are located at its first line.
pub fn locate_block_cleanup(module: &mut Module, restore: OpId) {
    let op = module.op(restore);
    let Some(block) = op.block() else { return };
    let start = module.get_defining_op(op.operands[0]).and_then(|save| save.location);
    let end = op.location;
    let mut cleanup = Vec::new();
    for sibling in module.operations(block).rev().skip_while(|sibling| sibling.id != restore).skip(1) {
        if sibling.location != start || matches!(sibling.kind, FirDeclare | LlvmIntrStacksave) {
            break;
        }
        cleanup.push(sibling.id);
        sibling.walk(&mut |inner| cleanup.push(inner.id));
    }
    for id in cleanup {
        module[id].location = end;
    }
}

fn is_atomic(op: Op<'_>) -> bool {
    matches!(op.kind, AccAtomicRead | AccAtomicWrite | AccAtomicUpdate | AccAtomicCapture)
}

struct AtomicDirective {
    line: u32,
    /// The line and column of the two statements that follow the directive.
    statement_positions: Vec<(u32, u32)>,
}

/// The contents of the source file `path`, or none if it is unreadable.
fn read_source(path: &Path) -> Vec<u8> {
    if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() }
}

/// The text after the sentinel, if `line` is a directive.
fn find_directive_text(line: &[u8], is_fixed_form: bool) -> Option<&[u8]> {
    lexer::strip_keyword(&line[lexer::find_comment_start(line, is_fixed_form)? + 1..], "$acc")
}

/// FL-24: a `routine` directive has the location of its procedure, so its own is read from the source.
pub fn locate_routine_directive(module: &mut Module, id: OpId) {
    let Some(reported) = module[id].location else { return };
    let name = mangling::demangle(module[id].get_attribute(acc::FUNC_NAME).unwrap_or_default());
    let path = Path::new(module.get_file_name(reported.file));
    let mut found = None;
    for (line_text, line) in read_source(path).lines().zip(1..) {
        let Some(directive) = find_directive_text(line_text, is_fixed_form(path)) else { continue };
        let Some(clauses) = lexer::strip_keyword(directive, "routine") else { continue };
        let location = Location { line, column: (line_text.len() - directive.len()) as u32 + 1, ..reported };
        match clauses.strip_prefix(b"(").and_then(|rest| rest.split_once_str(")")) {
            Some((argument, _)) if argument.trim_ascii().eq_ignore_ascii_case(name.as_bytes()) => {
                found = Some(location);
                if line >= reported.line {
                    break;
                }
            }
            None if line >= reported.line => {
                found.get_or_insert(location);
                break;
            }
            _ => {}
        }
    }
    module[id].location = found.or(Some(reported));
}

fn scan_atomic_directives(path: &Path) -> Vec<AtomicDirective> {
    let text = read_source(path);
    let is_fixed_form = is_fixed_form(path);
    let code = lexer::scan_source_code(&text, is_fixed_form);
    let statement_starts = code.split(|&(byte, _)| byte == b';').filter_map(|statement| Some(statement.first()?.1));
    let mut statement_starts = statement_starts.peekable();
    let mut directives = Vec::<AtomicDirective>::new();
    let mut line_start = 0;
    for (line_text, line) in text.lines_with_terminator().zip(1..) {
        let directive = find_directive_text(line_text, is_fixed_form);
        if directive.is_some_and(|directive| lexer::strip_keyword(directive, "atomic").is_some()) {
            directives.push(AtomicDirective { line, statement_positions: Vec::new() });
        }
        while let Some(offset) = statement_starts.next_if(|&offset| offset < line_start + line_text.len()) {
            if let Some(last) = directives.last_mut().filter(|last| last.statement_positions.len() < 2) {
                last.statement_positions.push((line, (offset - line_start) as u32 + 1));
            }
        }
        line_start += line_text.len();
    }
    directives
}

/// FL-24: an `atomic` construct has the location of the preceding statement, so its own is read from the source.
pub fn locate_atomics(module: &mut Module, procedure: OpId) {
    let mut constructs = Vec::new();
    module.op(procedure).walk(&mut |op| {
        if is_atomic(op) && !op.parent().is_some_and(is_atomic) {
            constructs.extend(op.location.map(|location| (op.id, location)));
        }
    });
    let mut directives_by_file = HashMap::new();
    let mut previous = None::<Location>;
    for (id, reported) in constructs {
        let directives = directives_by_file
            .entry(reported.file)
            .or_insert_with(|| scan_atomic_directives(Path::new(module.get_file_name(reported.file))));
        // flang gives consecutive constructs the same location.
        let previous_line =
            previous.filter(|previous| previous.file == reported.file).map_or(0, |previous| previous.line);
        let index = directives.partition_point(|atomic| atomic.line < reported.line || atomic.line <= previous_line);
        let Some(AtomicDirective { line, statement_positions }) = directives.get(index) else { continue };
        let directive = Location { line: *line, ..reported };
        previous = Some(directive);

        let statements: Vec<_> = match module[id].kind {
            AccAtomicCapture => module.op(id).children().filter(|&op| is_atomic(op)).map(|op| op.id).collect(),
            _ => vec![id],
        };
        for (statement, &(line, column)) in statements.into_iter().zip(statement_positions) {
            let location = Location { line, column, ..reported };
            let mut ops = vec![statement];
            module.op(statement).walk(&mut |op| ops.push(op.id));
            for op in ops {
                module[op].location = Some(location);
                for operand in module[op].operands.clone() {
                    relocate_definitions(module, id, directive, operand, location);
                }
            }
        }
    }
}
