//! Tracks the ordering of async work. Any two accesses to one variable must be ordered, even two reads.

use super::rejection::{ModelResult, Rejection};
use crate::testgen::oracle::{CellAddress, CellRange};
use crate::testgen::sequence::{VariableName, WaitTarget};

const VARIABLE_COUNT: usize = VariableName::STORAGE_COUNT;

/// One bit per oracle variable.
pub type VariableMask = u16;

#[derive(Clone, Copy, Default)]
pub struct QueueOrdering {
    /// Per variable, a bitmask of the queues ordered after its last access. 0 once the host has waited for it.
    ordered_queues: [u8; VARIABLE_COUNT],
    /// Per variable, a bitmask of the host cells that its last access modifies.
    modified_cells: [u16; VARIABLE_COUNT],
}

impl QueueOrdering {
    pub fn has_pending_work(&self) -> bool {
        self.ordered_queues != [0; VARIABLE_COUNT]
    }

    /// Records an access to `variables` on `queue`, or a synchronous one if `queue` is `None`.
    pub fn record_access(&mut self, mut variables: VariableMask, queue: Option<u8>) -> ModelResult {
        let queue_bit = queue.map_or(0, |queue| 1 << queue);
        while variables != 0 {
            let variable = variables.trailing_zeros() as usize;
            variables &= variables - 1;
            let ordered_queues = self.ordered_queues[variable];
            if ordered_queues != 0 && ordered_queues & queue_bit == 0 {
                return Err(Rejection::Unordered(ordered_queues.trailing_zeros() as u8));
            }
            self.ordered_queues[variable] = queue_bit;
            self.modified_cells[variable] = 0;
        }
        Ok(())
    }

    /// Orders `waiting_queue`, or the host if that is `None`, after `target`.
    pub fn record_wait(&mut self, target: WaitTarget, waiting_queue: Option<u8>) {
        let target_mask = match target {
            WaitTarget::AllQueues => u8::MAX,
            WaitTarget::Queue(queue) => 1 << queue,
        };
        for queues in &mut self.ordered_queues {
            if *queues & target_mask != 0 {
                *queues = waiting_queue.map_or(0, |queue| *queues | 1 << queue);
            }
        }
    }

    pub fn record_host_modification(&mut self, cell: CellAddress) {
        self.modified_cells[cell.variable] |= 1 << cell.index;
    }

    /// Whether pending work modifies the first cell of `range`, so that a host read is certain to race.
    pub fn has_pending_write(&self, range: &CellRange) -> bool {
        self.ordered_queues[range.variable] != 0 && self.modified_cells[range.variable] >> range.indices.start & 1 == 1
    }
}
