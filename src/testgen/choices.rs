//! The source of random decisions: a seeded generator, or a fuzzer's input.

use rand::Rng;
use rand::rngs::StdRng;

pub trait ChoiceSource {
    /// Returns an index in `0..limit`. `limit` is small and nonzero.
    fn choose_index(&mut self, limit: usize) -> usize;
}

impl ChoiceSource for StdRng {
    fn choose_index(&mut self, limit: usize) -> usize {
        ((u64::from(self.next_u32()) * limit as u64) >> 32) as usize
    }
}

/// A fuzzer's input. Each decision consumes one byte, and is 0 once the input is exhausted.
impl ChoiceSource for &[u8] {
    fn choose_index(&mut self, limit: usize) -> usize {
        self.split_off_first().map_or(0, |&byte| usize::from(byte) % limit)
    }
}
