//! Finds the struct that a `memcpy` copies, since a storage type does not have the widths of its members.
//!
//! The result only decides how an optimized copy is split, so a wrong guess changes nothing but the run time.

use hashbrown::HashMap;

use super::types::LlvmType;
use crate::ir::ValueId;

/// A longer copy is never split.
const MAX_LEN: u64 = 256;

#[derive(Default)]
pub struct CopiedTypes {
    by_address: HashMap<ValueId, LlvmType>,
    /// The struct of each size that was named last, for a copy between pointers.
    by_size: HashMap<u64, LlvmType>,
}

impl CopiedTypes {
    pub fn record_pointee(&mut self, address: ValueId, ty: &LlvmType) {
        if matches!(ty, LlvmType::Struct(_) | LlvmType::Array(..)) && ty.get_size() <= MAX_LEN {
            self.by_address.insert(address, ty.clone());
        }
        self.record_use(ty);
    }

    pub fn record_use(&mut self, ty: &LlvmType) {
        if matches!(ty, LlvmType::Struct(_)) && ty.get_size() <= MAX_LEN {
            self.by_size.insert(ty.get_size(), ty.clone());
        }
    }

    /// The type of the `len` bytes at both `addresses`.
    pub fn find_type(&self, addresses: [ValueId; 2], len: u64) -> Option<&LlvmType> {
        let pointees = addresses.iter().filter_map(|address| self.by_address.get(address));
        pointees.filter(|ty| ty.get_size() >= len).min_by_key(|ty| ty.get_size()).or_else(|| self.by_size.get(&len))
    }
}
