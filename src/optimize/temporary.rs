//! Moves the temporaries of array expressions from the heap to the stack, where promotion can reach them.

use accsim_sim::Storage;

use crate::code::{CodeBuffer, Effect, Instruction, Slot};

/// If the current block allocates the temporary at `address`, makes it a stack variable, and returns true.
pub fn move_temporary_to_stack(buffer: &mut CodeBuffer, address: Slot) -> bool {
    if !buffer.is_optimizing || !buffer.temporaries.contains(&address) {
        return false;
    }
    for instruction in buffer.block.iter_mut().rev() {
        if let Instruction::Effect(ref effect, site) = *instruction
            && let Effect::Allocate { to, len, element_size, is_scalar, .. } = **effect
            && to == address
        {
            *instruction = Instruction::Alloca { to, len, element_size, is_scalar, storage: Storage::Temporary, site };
            return true;
        }
    }
    false
}
