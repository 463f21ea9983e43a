//! Reuses the storage of large stack variables, so that a call costs what it writes and not what it declares.

use crate::coherence::Shadow;
use crate::memory::{POISON_BYTE, Storage};

/// A smaller variable is as cheap to initialize again.
const MIN_LEN: u64 = 2048;
const MAX_TOTAL_LEN: usize = 64 << 20;
const MAX_BUFFER_COUNT: usize = 32;

/// Poisoned bytes with an uninitialized shadow, oldest first.
#[derive(Debug, Default)]
pub(super) struct FramePool {
    buffers: Vec<(Vec<u8>, Shadow)>,
    total_len: usize,
}

impl FramePool {
    #[inline(always)]
    pub fn is_pooled(storage: Storage, len: u64) -> bool {
        len >= MIN_LEN && matches!(storage, Storage::Stack | Storage::Temporary)
    }

    #[inline(never)]
    pub fn take_buffer(&mut self, len: u64) -> Option<(Vec<u8>, Shadow)> {
        let index = self.buffers.iter().rposition(|(bytes, _)| bytes.len() as u64 == len)?;
        self.total_len -= len as usize;
        Some(self.buffers.remove(index))
    }

    #[inline(never)]
    pub fn recycle_buffer(&mut self, mut bytes: Vec<u8>, mut shadow: Shadow) {
        if bytes.len() > MAX_TOTAL_LEN {
            return;
        }
        // Every write of bytes also changes their shadow.
        bytes[..shadow.reset_entries()].fill(POISON_BYTE);
        self.total_len += bytes.len();
        self.buffers.push((bytes, shadow));
        while self.total_len > MAX_TOTAL_LEN || self.buffers.len() > MAX_BUFFER_COUNT {
            self.total_len -= self.buffers.remove(0).0.len();
        }
    }
}
