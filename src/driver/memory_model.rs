//! Runs a program with the memory model that it was compiled for.
//!
//! The machine shares either all data or none. Sharing all is exact as long as no directive maps data that the model keeps
//! separate.

use crate::abi::openacc::find_routine_name;
use crate::interpreter::Options;
use crate::ir::{Module, Op, OpKind, acc, func};
use crate::link::memory_model::MemoryModel;
use crate::report::{self, Diagnostic, SourceFiles};

/// Returns `options` for a run of `module`, or the error if the machine cannot simulate `model`.
pub fn apply_memory_model(
    model: MemoryModel,
    module: &Module,
    sources: &SourceFiles,
    mut options: Options,
) -> Result<Options, Box<Diagnostic>> {
    if model == MemoryModel::Separate || options.machine.shared_memory {
        return Ok(options);
    }
    let mut mapping = None;
    for &unit in &module.units {
        module.op(unit).walk(&mut |op| mapping = mapping.or(may_map_separate_data(op, model).then_some(op)));
    }
    let Some(mapping) = mapping else {
        options.machine.shared_memory = true;
        return Ok(options);
    };
    let message = match model {
        MemoryModel::Unified => "accsim does not support a module's `declare` directive with unified memory",
        _ => {
            "accsim does not support data clauses or data routines with managed memory, which `-stdpar=gpu` selects by default"
        }
    };
    let error = match mapping.location {
        Some(at) => report::create_error_at(sources, message, module.get_file_name(at.file), (at.line, at.column)),
        None => Diagnostic::error(message),
    };
    Err(Box::new(error.with_help(
        "compile with `-gpu=mem:separate` to check the data clauses, or run with ACCSIM_FLAGS=--shared-memory to share all data",
    )))
}

/// A `copy` clause of a compute construct gives the same result in every model.
fn may_map_separate_data(op: Op<'_>, model: MemoryModel) -> bool {
    match op.kind {
        OpKind::AccGlobalCtor => true,
        _ if model == MemoryModel::Unified => false,
        OpKind::AccData | OpKind::AccDeclareEnter | OpKind::AccCreate => true,
        OpKind::FirCall | OpKind::FuncCall | OpKind::LlvmCall => matches!(
            op.get_attribute(func::CALLEE).and_then(find_routine_name),
            Some("acc_copyin" | "acc_copyin_async" | "acc_create" | "acc_create_async" | "acc_map_data")
        ),
        OpKind::AccCopyin => !matches!(op.get_attribute(acc::DATA_CLAUSE), Some("acc_copy" | "acc_reduction")),
        _ => false,
    }
}
