//! The link error for an undefined routine, on which the probes of CMake and Autoconf depend.
//!
//! A real program links without the routines that it does not call, since accsim lacks parts of the system's libraries.
//! The error therefore applies only to a program of one file, and to a routine that it always uses.

use std::env;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::{CompilerDriver, convert_compile_error, create_error, wrap_file_error};
use crate::abi::mangling;
use crate::frontend::{self, FRONTENDS};
use crate::ir::{self, Module, Op, OpKind, func, llvm};
use crate::link::object::ObjectFile;
use crate::link::symbols::{ENTRY_POINTS, SymbolTable, visit_top_level};
use crate::report::Diagnostic;
use crate::runtime::RuntimeRoutine;
use crate::runtime::native::{self, LinkedLibraries};
use crate::syntax;

/// Every program is linked with these. A function that only they define ends a run with exit status 3.
const IMPLICIT_LIBRARIES: [&str; 2] = ["libc.so.6", "libm.so.6"];

impl CompilerDriver<'_> {
    /// `program` is the only object of an executable.
    pub(super) fn check_required_routines(&self, program: &ObjectFile) -> Result<(), Box<Diagnostic>> {
        let mut units = vec![program.decompress_ir().map_err(wrap_file_error("read", Path::new(&program.source)))?];
        let needed: Vec<_> = program.symbols.needed.iter().map(String::as_str).collect();
        let modules = frontend::FORTRAN.compile_libraries(&needed, &self.get_compile_options());
        units.extend(modules.map_err(convert_compile_error)?.into_iter().map(|(_, module)| module.ir));
        // A run reports invalid IR, with its position.
        let Some(module) = load_module(&program.source, &units) else { return Ok(()) };
        let mut symbols = list_required_routines(&module);
        symbols.retain(|symbol| mangling::is_external_name(symbol) && RuntimeRoutine::find_by_symbol(symbol).is_none());
        if symbols.is_empty() {
            return Ok(());
        }
        let libraries = LinkedLibraries {
            paths: program.native_libraries.iter().cloned().chain(IMPLICIT_LIBRARIES.map(PathBuf::from)).collect(),
            worker_executable: env::current_exe().map_err(wrap_file_error("find", Path::new(self.command.name)))?,
        };
        let defined = native::find_defined_symbols(&libraries, &symbols)
            .map_err(|cause| create_error(format!("cannot load the shared libraries: {cause}")))?;
        let Some(symbol) = symbols.iter().find(|symbol| !defined.contains(symbol)) else { return Ok(()) };
        let error = Diagnostic::error(format!("undefined reference to `{}`", mangling::demangle(symbol)));
        Err(error.with_help("link its source file, or give its library with -l").into())
    }
}

fn load_module(name: &str, units: &[Vec<u8>]) -> Option<Module> {
    let mut module = Module::default();
    for unit in units {
        syntax::parse_module(&mut module, name, unit).ok()?;
    }
    ir::verify(&module, None).ok()?;
    for frontend in FRONTENDS {
        frontend.rewrite_ir(&mut module, false);
    }
    Some(module)
}

/// The routines without a definition that the entry point uses before any branch, directly or through other routines.
fn list_required_routines(module: &Module) -> Vec<&str> {
    let mut table = SymbolTable::default();
    for &unit in &module.units {
        visit_top_level(module.op(unit), &mut |op| table.insert(op, |_| 0));
    }
    let mut pending: Vec<Op<'_>> = ENTRY_POINTS.iter().filter_map(|name| table.get_global(name)).collect();
    let mut visited = HashSet::new();
    let mut required = Vec::new();
    while let Some(function) = pending.pop() {
        for op in function.region(0).iter().take(1).flat_map(|&entry| module.operations(entry)) {
            let Some(symbol) = op.get_attribute(func::CALLEE).or(op.get_attribute(llvm::GLOBAL_NAME)) else { continue };
            match table
                .resolve_symbol(op, symbol)
                .filter(|target| target.kind == OpKind::FuncFunc && visited.insert(target.id))
            {
                Some(target) if target.region(0).is_empty() => required.push(symbol),
                target => pending.extend(target),
            }
        }
    }
    required
}
