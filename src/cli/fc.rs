//! `accsim-fc`, `accsim-cc` and `accsim-cxx`: compilers for make and CMake, whose executables run under accsim.

use std::process::ExitCode;

use super::compiler::CompilerCommand;
use crate::frontend;

const FORTRAN_HELP: &str = "\
A Fortran compiler for make and CMake, whose executables run under accsim

Usage: accsim-fc [FLAGS] FILE...

  -c, -o FILE, -E, -fsyntax-only, -shared   as for other compilers
  -I DIR, -D NAME[=VALUE], -U NAME, -cpp    preprocessing; -I finds modules too
  -J DIR, -module-dir DIR                   where modules are written
  -L DIR, -l NAME                           libraries that accsim built, and shared libraries
  -fdefault-real-8, -ffixed-form, ...       language flags, which are passed to flang

Examples:
  accsim build make                             sets the compilers for any build
  make FC=accsim-fc
  cmake -B build -DCMAKE_Fortran_COMPILER=accsim-fc
  ACCSIM_FLAGS='--allow leaked-mapping' ./app   an executable takes the flags of `accsim run`
";

const C_HELP: &str = "\
A C or C++ compiler for make and CMake, whose executables run under accsim

Usage: accsim-cc [FLAGS] FILE...
       accsim-c++ [FLAGS] FILE...   also named accsim-cxx

  -c, -o FILE, -E, -fsyntax-only, -shared   as for other compilers
  -I DIR, -D NAME[=VALUE], -U NAME          preprocessing
  -M, -MD, -MMD, -MF FILE, -MT TARGET, -MP  dependency rules for make
  -L DIR, -l NAME                           libraries that accsim built, and shared libraries
  -std=NAME, -include FILE, -x c++, ...     language flags, which are passed to clang

Examples:
  accsim build make                             sets the compilers for any build
  make CC=accsim-cc CXX=accsim-cxx
  cmake -B build -DCMAKE_C_COMPILER=accsim-cc -DCMAKE_CXX_COMPILER=accsim-cxx
  ACCSIM_FLAGS='--allow leaked-mapping' ./app   an executable takes the flags of `accsim run`
";

/// `accsim-cc` and `accsim-cxx` start `accsim-fc` with a first argument that selects their language.
pub fn main() -> ExitCode {
    if let Some(status) = super::serve_native_calls() {
        return status;
    }
    let mut words = std::env::args_os().skip(1).peekable();
    let c_command =
        CompilerCommand { name: "accsim-cc", help: C_HELP, frontend: frontend::C_AND_CXX, default_flags: &[] };
    if words.next_if_eq("--driver-mode=cc").is_some() {
        c_command.execute(words)
    } else if words.next_if_eq("--driver-mode=cxx").is_some() {
        CompilerCommand { name: "accsim-c++", default_flags: &["-xc++"], ..c_command }.execute(words)
    } else {
        CompilerCommand { name: "accsim-fc", help: FORTRAN_HELP, frontend: frontend::FORTRAN, default_flags: &[] }
            .execute(words)
    }
}
