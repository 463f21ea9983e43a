//! Raises the operations of the reader to `acc` and `scf` operations, and gives them the names of the source.

mod atomic;
mod canonical;
mod cfg;
mod construct;
mod counted;
mod data;
mod declare;
mod defaults;
mod directive;
mod expression;
mod iterators;
mod loops;
mod markers;
mod names;
mod operand;
mod routine;
mod scopes;
mod source_type;
mod structure;
mod unwind;
mod variables;

use std::path::Path;

use self::directive::DirectiveRaiser;
use self::markers::MarkerTable;
use super::marker;
use super::reader::LlvmUnit;
use crate::frontend::directive::Directive;
use crate::frontend::error::CompileError;
use crate::frontend::source::SourcePosition;
use crate::ir::{Attribute, Location, Module, OpKind, llvm, symbol};
use crate::link::symbols::Linkage;

type Result<T = ()> = std::result::Result<T, CompileError>;

/// Raises `unit`, whose markers refer to `directives`. `source` is the path of its file.
pub fn raise_unit(module: &mut Module, unit: &mut LlvmUnit<'_>, directives: &[Directive], source: &Path) -> Result {
    let throwing_functions = unwind::find_throwing_functions(module, unit);
    let iterator_operators = iterators::find_iterator_operators(module, unit);
    let pure_functions =
        unit.functions.iter().filter(|(_, function)| function.is_pure).map(|(&name, _)| name).collect();
    for (symbol, function) in &mut unit.functions {
        if module.op(function.op).region(0).is_empty() {
            continue;
        }
        iterators::expand_iterator_calls(module, function.op, &iterator_operators);
        let markers = MarkerTable::from_function(module, function, &unit.debug_info);
        let has_directives = !markers.directives.is_empty();
        let types = variables::bind_variables(module, function, &unit.debug_info, has_directives);
        names::name_addresses(module, function, &unit.globals, &unit.debug_info, types);
        if has_directives {
            variables::share_global_addresses(module, function, &unit.globals);
        }
        let device_code = markers.find_device_code(module, directives);
        unwind::add_unwind_edges(module, function, &throwing_functions, &device_code.blocks);
        cfg::normalize_blocks(module, function);
        // A nested directive has a greater index, so each region is raised before the one that contains it.
        for (&index, directive_markers) in markers.directives.iter().rev() {
            let mut raiser = DirectiveRaiser {
                module,
                function,
                debug_info: &unit.debug_info,
                globals: &unit.globals,
                directive: &directives[index],
                markers: directive_markers,
                compute_kind: device_code.compute_kinds.get(&index).copied(),
                unique_name: format!("{}:{index}", source.display()),
            };
            raiser.raise_directive()?;
        }
        markers.remove_markers(module);
        structure::structure_function(module, function, &pure_functions);
        scopes::move_variables_to_scopes(module, function);
        if symbol.contains(marker::DECLARE_FUNCTION) {
            module.remove_op(function.op);
        }
    }
    for (symbol, function) in &unit.functions {
        if symbol.starts_with(marker::PREFIX) {
            module.remove_op(function.op);
        }
    }
    routine::emit_routines(module, unit, directives)?;
    defaults::check_default_none(module, unit)
}

/// Lets a program's own definitions replace those of the built-in library `unit`.
pub fn make_definitions_weak(module: &mut Module, unit: &LlvmUnit<'_>) {
    for op in module[unit.block].operations().to_vec() {
        if module[op].attributes.contains(symbol::NAME) && Linkage::from_op(module.op(op)) == Linkage::Strong {
            let linkage = Attribute::from_enum_case("llvm.linkage", "weak");
            if module[op].kind == OpKind::FuncFunc {
                module[op].attributes.insert(llvm::LINKAGE, linkage);
            } else {
                module[op].attributes.insert(llvm::GLOBAL_LINKAGE, linkage);
            }
        }
    }
}

fn create_location(module: &mut Module, position: &SourcePosition) -> Option<Location> {
    Some(Location { file: module.intern_file(&position.file), line: position.line, column: position.column })
}

fn create_position(module: &Module, Location { file, line, column }: Location) -> SourcePosition {
    SourcePosition { file: module.get_file_name(file).into(), line, column }
}
