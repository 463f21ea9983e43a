//! Pseudo-random numbers, with the sequences of glibc, so that a seeded program prints what its native build does.

use std::collections::VecDeque;

use super::LibcState;
use crate::code::decode_little_endian;
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

/// `rand` is an additive generator: each word is the sum of those this far back.
const LAGS: [usize; 2] = [31, 3];
const STATE_48_MASK: u64 = (1 << 48) - 1;

#[derive(Default)]
pub struct RandomState {
    /// The last words of `rand`, oldest first; empty before it is seeded.
    words: VecDeque<u32>,
    /// The state of `drand48`.
    state_48: u64,
}

routines! { Stateful |call, libc: &LibcState<'_>|
    "rand" | "random" () -> Int => u64::from(libc.random.borrow_mut().generate_word() >> 1),
    "srand" | "srandom" (Int) => libc.random.borrow_mut().set_seed(call.get_integer(0) as u32),
    "rand_r" (Ptr) -> Int => generate_reentrant(call)?,
    "srand48" (Int) => libc.random.borrow_mut().state_48 = u64::from(call.get_integer(0) as u32) << 16 | 0x330e,
    "drand48" () -> Real => convert_to_fraction(advance_state_48(&mut libc.random.borrow_mut().state_48)),
    "lrand48" () -> Int => advance_state_48(&mut libc.random.borrow_mut().state_48) >> 17,
    "mrand48" () -> Int => (advance_state_48(&mut libc.random.borrow_mut().state_48) >> 16) as i32,
    "erand48" (Ptr) -> Real => {
        let mut state = decode_little_endian(call.read_bytes(call.get_address(0), 6)?);
        advance_state_48(&mut state);
        call.write_bytes(call.get_address(0), &state.to_le_bytes()[..6])?;
        convert_to_fraction(state)
    },
}

impl RandomState {
    fn set_seed(&mut self, seed: u32) {
        let next = |&word: &i32| Some((i64::from(word) * 16807).rem_euclid(i32::MAX.into()) as i32);
        self.words =
            std::iter::successors(Some(seed.max(1) as i32), next).take(LAGS[0]).map(|word| word as u32).collect();
        self.words.rotate_left(LAGS[1]);
        for _ in 0..10 * LAGS[0] {
            self.generate_word();
        }
    }

    fn generate_word(&mut self) -> u32 {
        if self.words.is_empty() {
            self.set_seed(1);
        }
        let word = self.words[0].wrapping_add(self.words[LAGS[0] - LAGS[1]]);
        self.words.pop_front();
        self.words.push_back(word);
        word
    }
}

fn advance_state_48(state: &mut u64) -> u64 {
    *state = state.wrapping_mul(0x5_deec_e66d).wrapping_add(0xb) & STATE_48_MASK;
    *state
}

fn convert_to_fraction(state: u64) -> f64 {
    state as f64 / (STATE_48_MASK + 1) as f64
}

/// `rand_r` takes 11, 10 and 10 bits from three steps of a linear congruential generator.
fn generate_reentrant(call: &mut RoutineCall<'_>) -> Result<u64> {
    let mut state = call.read_integer(call.get_address(0), 4)? as u32;
    let mut result = 0;
    for bit_count in [11, 10, 10] {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
        result = (result << bit_count) | ((state >> 16) % (1 << bit_count));
    }
    call.write_integer(call.get_address(0), 4, state.into()).map(|()| result.into())
}
