//! Lowers IR to the code that the interpreter executes.

pub(crate) mod address;
mod argument_sizes;
mod call;
mod control;
mod coverage;
mod device_code;
mod dialects;
mod dynamic_result;
mod float_exceptions;
mod function;
pub mod layout;
mod linked_module;
mod lowering;
mod memory;
mod missing_reduction;
mod names;
mod native_prototype;
mod numbers;
mod openacc;
mod provider;
mod region;
mod site;
mod subscripts;
mod values;
mod variable;
mod wide;

pub use address::find_allocated_variable;
pub use linked_module::{LinkedModule, LoweringOptions};
pub use provider::format_code;
