//! The integration tests share one binary, because linking is slow. `programs/` is a second one, with its own harness.

mod architecture;
mod bounds;
mod cli;
mod constructs;
mod flang;
mod fuzz;
mod ir;
mod lowering;
mod machine;
mod manual;
mod openacc;
mod optimization;
mod project;
mod runtime;
mod stored;
mod validate;
