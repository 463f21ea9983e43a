//! The memory model that a file was compiled for. Object files store it, so the names here are part of that format.

use serde::{Deserialize, Serialize};

/// A value of nvfortran's `-gpu=mem:`. A program has the greatest of its objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MemoryModel {
    #[default]
    Separate,
    /// The host and the device share the heap.
    Managed,
    /// They share all data, except the variables of a module's `declare` directives.
    Unified,
}
