//! The gang loops that left a gang's private array as they found it (EXE-13).
//!
//! Such a loop resets a workspace in each iteration, so later loops read the same values under every schedule.

use std::ops::Range;

#[derive(Debug, Default)]
pub(super) struct PrivateArrayHistory {
    /// The bytes of the array before the last gang loop that uses it.
    snapshot: Vec<u8>,
    /// A task of the redundant code that precedes that loop.
    snapshot_task: u32,
    /// The tasks whose writes were all undone, in ascending order.
    undone_tasks: Vec<Range<u32>>,
}

impl PrivateArrayHistory {
    /// Records the `bytes` of the array before a gang loop, in the redundant `task`.
    pub fn take_snapshot(&mut self, bytes: &[u8], task: u32) {
        if self.snapshot == bytes {
            self.undone_tasks.push(self.snapshot_task..task);
        } else {
            bytes.clone_into(&mut self.snapshot);
        }
        self.snapshot_task = task;
    }

    pub fn is_undone(&self, task: u32) -> bool {
        let index = self.undone_tasks.partition_point(|tasks| tasks.end <= task);
        self.undone_tasks.get(index).is_some_and(|tasks| tasks.contains(&task))
    }
}
