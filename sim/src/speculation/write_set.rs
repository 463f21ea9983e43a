//! Skipping the loop-race check for allocations that a loop nest only reads.

use crate::machine::Machine;
use crate::memory::Address;

impl Machine {
    /// Declares that the innermost loop writes only the allocations of `addresses`, and those that its kernel makes.
    ///
    /// If that loop is the outermost too, the other allocations are not checked for races until it ends.
    pub fn set_loop_write_set(&mut self, addresses: impl IntoIterator<Item = Address>) {
        let (memory, ..) = self.split_components();
        if memory.loop_races.nest().depth() == 1 {
            memory.loop_races.set_allocation_filter(&mut memory.allocations, addresses);
        }
    }
}
