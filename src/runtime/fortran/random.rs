//! Random numbers: the same sequence as in flang's build of the program.

use super::FortranRuntime;
use super::number::{ArithmeticType, check_type_supported, is_wide_type};
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "RandomNumber" (Desc Source) => fill_with_random_numbers(call, runtime)?,
    // Runs are deterministic, so REPEATABLE=.false. continues the current sequence.
    "RandomInit" (Int Int) => if call.get_bool(0) { runtime.random.borrow_mut().set_seed(0) },
    "RandomSeedDefaultPut" () => runtime.random.borrow_mut().set_seed(0),
    "RandomSeedSize" (Desc Source) => execute_random_seed(call, runtime, [Some(0), None, None])?,
    "RandomSeedPut" (Desc Source) => execute_random_seed(call, runtime, [None, Some(0), None])?,
    "RandomSeedGet" (Desc Source) => execute_random_seed(call, runtime, [None, None, Some(0)])?,
    "RandomSeed" (Desc Desc Desc Source) => execute_random_seed(call, runtime, [0, 1, 2].map(Some))?,
    "Irand" (Ptr) -> Int => generate_legacy_integer(call, runtime)? as i32,
    "Rand" (Ptr Source) -> Real => {
        (generate_legacy_integer(call, runtime)?.wrapping_sub(1) & (!0 << 9)) as f32 / (MODULUS - 1) as f32
    },
}

const MODULUS: u64 = (1 << 31) - 1;
/// The bits that each word of the generator adds to a fraction.
const WORD_BITS: u32 = 30;

/// Park and Miller's minimal standard generator, with the multiplier of C++'s `minstd_rand`.
pub struct RandomGenerator {
    state: u64,
    /// The seed of the last PUT= or GET=, which is also the next generated word.
    pending_word: Option<u64>,
    /// The state of the extensions RAND and IRAND, which have a separate sequence.
    legacy_state: u32,
}

impl Default for RandomGenerator {
    fn default() -> Self {
        Self { state: 1, pending_word: None, legacy_state: 1 }
    }
}

impl RandomGenerator {
    fn set_seed(&mut self, seed: u64) {
        self.state = (seed % MODULUS).max(1);
    }

    pub fn set_legacy_seed(&mut self, seed: i64) {
        self.legacy_state = if seed == 0 { 123_459_876 } else { seed as u32 };
    }

    fn generate_word(&mut self) -> u64 {
        self.pending_word.take().unwrap_or_else(|| {
            self.state = self.state * 48271 % MODULUS;
            self.state
        })
    }

    fn generate_fraction(&mut self, digits: u32) -> f64 {
        let words = digits.div_ceil(WORD_BITS);
        loop {
            let bits = (1..words).fold(self.generate_word(), |bits, _| {
                (bits << WORD_BITS) | (self.generate_word().wrapping_sub(1) % (1 << WORD_BITS))
            });
            let bits = bits >> (words * WORD_BITS - digits);
            let rounded = if digits == f32::MANTISSA_DIGITS { f64::from(bits as f32) } else { bits as f64 };
            let fraction = rounded / (2u64 << digits) as f64;
            if fraction < 1.0 {
                return fraction;
            }
        }
    }
}

/// The optional argument is 0 for the next number, 1 to restart the sequence, or otherwise a seed.
fn generate_legacy_integer(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<u32> {
    let mut generator = runtime.random.borrow_mut();
    match if call.get_address(0).is_null() { 0 } else { call.read_integer(call.get_address(0), 4)? } {
        0 => {}
        1 => generator.set_legacy_seed(0),
        seed => generator.set_legacy_seed(seed),
    }
    generator.legacy_state = generator.legacy_state.wrapping_mul(16807) % MODULUS as u32;
    Ok(generator.legacy_state)
}

fn fill_with_random_numbers(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<()> {
    let harvest = call.get_descriptor(0)?;
    let mut generator = runtime.random.borrow_mut();
    check_type_supported(harvest.ty)?;
    if is_wide_type(harvest.ty) {
        return Err(ExecutionError::unsupported("RANDOM_NUMBER of reals with more than 64 bits"));
    }
    let size = harvest.element_bytes;
    let digits = if size == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    harvest
        .iter_addresses()
        .try_for_each(|element| call.write_bytes(element, &generator.generate_fraction(digits).encode(size)))
}

/// `size`, `put` and `get` are the argument indices of SIZE=, PUT= and GET=, where the routine has them.
fn execute_random_seed(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    [size, put, get]: [Option<usize>; 3],
) -> Result<()> {
    let mut get_argument = |index: Option<usize>| index.map_or(Ok(None), |index| call.get_present_descriptor(index));
    let mut generator = runtime.random.borrow_mut();
    if let Some(size) = get_argument(size)? {
        call.write_integers(&size, [1])?;
    } else if let Some(put) = get_argument(put)? {
        let seed = call.read_integer(put.base, put.element_bytes)? as u64;
        generator.set_seed(seed);
        generator.pending_word = Some(seed);
    } else if let Some(get) = get_argument(get)? {
        let seed = generator.generate_word();
        generator.pending_word = Some(seed);
        call.write_integers(&get, [seed as i64])?;
    } else {
        generator.set_seed(0);
    }
    Ok(())
}
