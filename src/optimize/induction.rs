//! Replaces a variable that counts a loop's iterations by its induction value, so that it is not loop-carried.

use crate::code::{Instruction, Loop, Pure, Slot, walk_instructions};

/// Has no effect unless each iteration adds the step to `counter`, which must equal the start before the loop.
pub(super) fn replace_counter(loop_code: &mut Loop, counter: Slot) {
    // A gang executes only some of the iterations.
    if loop_code.schedule.gang_dimension.is_some() {
        return;
    }
    let Loop { induction, step, ref mut body, .. } = *loop_code;
    let is_access = |instruction: &Instruction| matches!(*instruction, Instruction::Move { to, from } if to == counter || from == counter);
    let (Some(first), Some(last)) = (body.iter().position(is_access), body.iter().rposition(is_access)) else { return };
    let (&Instruction::Move { to: value, .. }, &Instruction::Move { from: next, .. }) = (&body[first], &body[last])
    else {
        return;
    };
    let conversion = body[first..last].iter().find_map(|instruction| match *instruction {
        Instruction::Pure { f: Pure::Add32, to, a, b } if (to, a, b) == (next, value, step) => Some(Pure::Extend32),
        Instruction::Pure { f: Pure::Add, to, a, b } if (to, a, b) == (next, value, step) => Some(Pure::Add),
        _ => None,
    });
    let Some(f) = conversion else { return };
    let mut write_count = 0;
    walk_instructions(body, &mut |instruction| {
        write_count += usize::from(matches!(*instruction, Instruction::Move { to, .. } if to == counter));
    });
    if write_count == 1 {
        body[first] = Instruction::Pure { f, to: value, a: induction, b: Slot::ZERO };
    }
}
