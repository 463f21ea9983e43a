//! Applies `expand` to IR input: the dialects that are not lowered directly, and a generated entry point.

use std::path::PathBuf;

use super::load::{LoadFailure, LoadOptions, convert_verify_error, read_ir};
use super::program::run_with_nesting_limit;
use crate::ir::{Attribute, Module, OpId, OpKind, symbol};
use crate::link::symbols::{Linkage, visit_top_level};
use crate::report::{Diagnostic, Outcome, SourceFiles};
use crate::{expand, ir, syntax};

/// Expands the units from index `first_unit`.
pub fn expand_units(module: &mut Module, first_unit: usize, sources: &SourceFiles) -> Result<(), LoadFailure> {
    let mut units = module.units[first_unit..].to_vec();
    units.retain(|&unit| expand::has_expandable_ops(module, unit));
    if units.is_empty() {
        return Ok(());
    }
    ir::verify_units(module, &units, None).map_err(|error| convert_verify_error(module, sources, error))?;
    units.iter().for_each(|&unit| expand::expand_unit(module, unit));
    // The verifier checks the expanded dialects only in part, so their operands may not suit an expansion.
    ir::verify_units(module, &units, None).map_err(|mut error| {
        error.message = format!("this form of the operation is not supported: in its expansion, {}", error.message);
        LoadFailure(Outcome::Unsupported, convert_verify_error(module, sources, error).1)
    })
}

/// The functions that have this `name` and a body.
fn find_definitions(module: &Module, name: &str) -> Vec<OpId> {
    let mut definitions = Vec::new();
    for &unit in &module.units {
        visit_top_level(module.op(unit), &mut |op| {
            let is_function =
                matches!(op.kind, OpKind::FuncFunc | OpKind::LlvmFunc) && Linkage::from_op(op) != Linkage::Declaration;
            definitions.extend((is_function && op.get_attribute(symbol::NAME) == Some(name)).then_some(op.id));
        });
    }
    definitions
}

/// Makes the function `name` of the verified `module` its entry point.
pub fn select_entry_point(module: &mut Module, name: &str) -> Result<(), LoadFailure> {
    let function = match find_definitions(module, name)[..] {
        [function] => function,
        [] => {
            return Err(
                Diagnostic::error(format!("--entry names `@{name}`, but no input defines that function")).into()
            );
        }
        _ => {
            let error = Diagnostic::error(format!("--entry names `@{name}`, which several inputs define"));
            return Err(error.with_help("to run each part of a file on its own, add --split-input-file").into());
        }
    };
    for main in find_definitions(module, "main") {
        module[main].attributes.insert(symbol::NAME, Attribute::String("main.original".into()));
    }
    expand::create_entry_point(module, function).map_err(|ty| {
        let message =
            format!("--entry cannot generate an argument of type `{}` for `@{name}`", module.types.format_brief(ty));
        LoadFailure(Outcome::Unsupported, Box::new(Diagnostic::error(message)))
    })
}

/// The name of the one IR file in `files`, and its `// -----` parts that define the entry point.
pub fn read_parts(files: &[PathBuf], options: &LoadOptions) -> Result<(String, Vec<Vec<u8>>), Box<Diagnostic>> {
    let [file] = files else {
        return Err(Box::new(Diagnostic::error(format!(
            "--split-input-file takes one file, and there are {}",
            files.len()
        ))));
    };
    let (file_name, text) = read_ir(file, &options.flang.interrupt).map_err(|failure| failure.1)?;
    let name = options.entry.as_deref().unwrap_or("main");
    let defines_function = |part: &Vec<u8>| match &syntax::parse_splits("", part, syntax::DEFAULT_MAX_NESTING)[..] {
        [Ok(module)] => !find_definitions(module, name).is_empty(),
        // The run reports the syntax error of a part that may define it.
        _ => memchr::memmem::find(part, format!("@{name}(").as_bytes()).is_some(),
    };
    let parts: Vec<_> = run_with_nesting_limit(syntax::DEFAULT_MAX_NESTING, || {
        syntax::isolate_parts(&text).into_iter().filter(defines_function).collect()
    })
    .map_err(|failure| failure.1)?;
    if parts.is_empty() {
        let error = Diagnostic::error(format!("no part of `{file_name}` defines `@{name}`"));
        return Err(Box::new(error.with_help("name the function to run with --entry")));
    }
    Ok((file_name, parts))
}
