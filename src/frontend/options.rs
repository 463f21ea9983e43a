//! The options of a compilation.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The options for compiling source files to IR.
#[derive(Clone, Debug, Default)]
pub struct CompileOptions {
    /// The Fortran compiler's executable. By default, `PATH` is searched for it.
    pub flang: Option<PathBuf>,
    /// The C and C++ compiler's executable. By default, `PATH` is searched for it.
    pub clang: Option<PathBuf>,
    /// The cache directory. `None` disables the cache.
    pub cache: Option<PathBuf>,
    pub include_directories: Vec<PathBuf>,
    /// The output directory for `.mod` files, in a build that compiles its files in separate steps.
    pub module_directory: Option<PathBuf>,
    /// Additional compiler flags, such as `-DN=4` or `-fdefault-real-8`.
    pub flags: Vec<String>,
    /// Disables the source rewrites that work around the compiler's defects.
    pub as_written: bool,
    /// The timeout of each compiler invocation.
    pub time_limit: Option<Duration>,
    /// Setting this flag cancels the compilation and kills the running compiler processes.
    pub interrupt: Arc<AtomicBool>,
}
