//! Runs OpenACC programs on a simulated device and finds their data-mapping bugs.
//!
//! [`Program::load`] reads Fortran or IR, and [`Program::run`] returns a [`Report`] of the run. To drive the
//! simulated machine without any program, use the `accsim-sim` crate, which is [`sim`] here.
//!
//! ```
//! use accsim::{Kind, Options, Program};
//!
//! let ir = r#"
//!     func.func @main() {
//!       %x = memref.alloca() : memref<i32>
//!       %d = acc.present varPtr(%x : memref<i32>) -> memref<i32> {name = "x"}
//!       acc.serial dataOperands(%d : memref<i32>) { acc.yield }
//!       return
//!     }"#;
//! let program = Program::parse("example.mlir", ir)?;
//! let (report, _stdout) = program.run(&Options::default());
//!
//! let finding = &report.findings[0];
//! assert_eq!(finding.kind, Some(Kind::NotPresent));
//! assert_eq!(finding.to_string(), "example.mlir:4:12: error[not-present]: `x` is not present on the device");
//! eprintln!("{}", program.render(finding));
//! # Ok::<(), accsim::LoadError>(())
//! ```
//!
//! Fortran needs flang 22:
//!
//! ```
//! # let directory = tempfile::tempdir()?;
//! # let file = directory.path().join("a.F90");
//! std::fs::write(&file, "print '(i0)', 2 * N\nend\n")?;
//! let mut options = accsim::LoadOptions::default();
//! options.flang.flags.push("-DN=21".into());
//! let (report, stdout) = accsim::Program::load(&[file], &options)?.run(&Default::default());
//! assert_eq!((report.exit_code, &stdout[..]), (0, &b"42\n"[..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use accsim_sim as sim;

pub use diagnostics::{FindingKind as Kind, Level};
pub use driver::load::LoadOptions;
pub use driver::program::{LoadError, Program};
pub use frontend::CompileOptions as FlangOptions;
pub use interpreter::Options;
pub use report::{Diagnostic, Edit, Help, Note, Outcome, Position, RelatedFinding, Report};
pub use runtime::Environment;

mod link;
mod optimize;
mod system;

// The rest is for accsim's own binaries, tests and fuzzers, and can change in any release.
#[doc(hidden)]
pub mod abi;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod code;
#[doc(hidden)]
pub mod diagnostics;
#[doc(hidden)]
pub mod driver;
mod expand;
#[doc(hidden)]
pub mod frontend;
#[doc(hidden)]
pub mod interpreter;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod lower;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod runtime;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod testgen;
