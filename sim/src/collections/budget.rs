//! The memory that the process may spend on representations that are faster but larger.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Unit tests have none, so that small inputs reach the compact representations.
static AVAILABLE_BYTES: AtomicUsize = AtomicUsize::new(if cfg!(test) { 0 } else { 24 << 20 });

/// A part of the budget, which is returned on drop.
#[derive(Debug, Default)]
pub(super) struct BudgetShare {
    byte_count: u32,
}

impl BudgetShare {
    /// Grows this share to `byte_count`. Returns false, with no effect, if the budget is too small.
    pub fn try_reserve(&mut self, byte_count: usize) -> bool {
        let increase = byte_count.saturating_sub(self.byte_count as usize);
        let subtract = |available: usize| available.checked_sub(increase);
        let is_reserved = AVAILABLE_BYTES.try_update(Ordering::Relaxed, Ordering::Relaxed, subtract).is_ok();
        if is_reserved {
            self.byte_count += increase as u32;
        }
        is_reserved
    }
}

impl Drop for BudgetShare {
    #[inline(always)]
    fn drop(&mut self) {
        if self.byte_count != 0 {
            AVAILABLE_BYTES.fetch_add(self.byte_count as usize, Ordering::Relaxed);
        }
    }
}
