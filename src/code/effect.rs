//! Infrequent instructions, which are kept out of the interpreter's inner loop.

use std::borrow::Cow;

use accsim_sim::Storage;

use super::{Slot, SlotVisitor, Width};

#[derive(Clone, Debug, strum::IntoStaticStr)]
pub enum Effect {
    /// Allocates memory that lives until it is freed.
    Allocate {
        to: Slot,
        len: Slot,
        element_size: u8,
        is_scalar: bool,
        storage: Storage,
    },
    Free {
        address: Slot,
    },
    /// Releases the variables of these `Alloca`s, and sets their slots to null.
    Release(Vec<Slot>),
    Copy {
        to: Slot,
        from: Slot,
        len: Slot,
    },
    /// A copy that may read the host's memory, and reports nothing (ASY-5).
    CopyFirstprivate {
        to: Slot,
        from: Slot,
        len: Slot,
    },
    /// Sets `len` bytes.
    Set {
        to: Slot,
        byte: Slot,
        len: Slot,
    },
    /// Replicates the `len` bytes at `first`, to `count` consecutive copies in total.
    Repeat {
        first: Slot,
        len: u64,
        count: u64,
    },
    /// Writes at most `limit` bytes.
    StoreDescriptor {
        address: Slot,
        words: Vec<Slot>,
        limit: u64,
    },
    /// The address of an internal procedure together with its host's variables.
    Closure {
        to: Slot,
        procedure: Slot,
        host: Slot,
    },
    /// Discards an implicit firstprivate copy whose final contents are `value` (IMP-6).
    DiscardFirstprivate {
        original: Slot,
        value: Slot,
        taint: Slot,
        width: Width,
    },
    /// Writes to standard output.
    PrintText(Cow<'static, [u8]>),
    /// Ends the run. The string is a noun phrase for the unsupported feature.
    Unsupported(String),
}

impl Effect {
    pub(super) fn visit_slots(&mut self, visitor: &mut impl SlotVisitor) {
        match self {
            Self::Allocate { to, len, .. } => {
                visitor.visit_reads([len]);
                visitor.visit_writes([to]);
            }
            Self::Free { address } | Self::Repeat { first: address, .. } => visitor.visit_reads([address]),
            Self::Release(slots) => visitor.visit_reads(slots),
            Self::Copy { to, from, len }
            | Self::CopyFirstprivate { to, from, len }
            | Self::Set { to, byte: from, len } => visitor.visit_reads([to, from, len]),
            Self::StoreDescriptor { address, words, .. } => visitor.visit_reads(words.iter_mut().chain([address])),
            Self::Closure { to, procedure, host } => {
                visitor.visit_reads([procedure, host]);
                visitor.visit_writes([to]);
            }
            Self::DiscardFirstprivate { original, value, taint, .. } => visitor.visit_reads([original, value, taint]),
            Self::PrintText(_) | Self::Unsupported(_) => {}
        }
    }
}
