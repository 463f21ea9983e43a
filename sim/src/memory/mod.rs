//! Addresses, allocations and their allocators. This module checks liveness, memory space and bounds only.

mod address;
mod allocation;
mod allocation_table;
mod slot_allocator;

pub use address::{Address, Span};
pub(crate) use allocation::Allocation;
pub use allocation::{AllocationInfo, Layout, MemorySpace, POISON_BYTE, Site, Storage};
pub(crate) use allocation_table::{Memory, OutOfMemory};
