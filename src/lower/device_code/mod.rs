//! Checks every compute region and device procedure for what a GPU compiler or linker rejects (RTN-1 to RTN-7).

mod calls;
mod checker;
mod levels;
mod reachability;
mod routines;
mod variables;

pub(super) use checker::check_device_code;
