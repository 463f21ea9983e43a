//! The slots of a function's frame, their static properties, and constant folding.

use std::ops::{Index, IndexMut};

use hashbrown::HashMap;

use super::pure::pack_reciprocal;
use super::{Instruction, Pure, mul_add};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

impl Slot {
    /// The constant 0, which is also null, false, and a clean taint.
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
}

impl<T> Index<Slot> for [T] {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        &self[slot.0 as usize]
    }
}

impl<T> IndexMut<Slot> for [T] {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self[slot.0 as usize]
    }
}

impl<T> Index<Slot> for Vec<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        &self[slot.0 as usize]
    }
}

impl<T> IndexMut<Slot> for Vec<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self[slot.0 as usize]
    }
}

#[derive(Clone, Copy, Debug)]
enum SlotKind {
    Constant(u64),
    /// Written by one instruction, which dominates its uses.
    Value,
    /// A value that is the result of a pure function of two slots.
    Result(Pure, Slot, Slot),
    /// Written by any number of moves.
    Variable,
}

#[derive(Debug)]
pub struct SlotTable {
    kinds: Vec<SlotKind>,
    constants: HashMap<u64, Slot>,
    /// A direct-mapped cache in front of `constants`.
    constant_cache: [(u64, Slot); 32],
}

impl Default for SlotTable {
    fn default() -> Self {
        // This capacity suffices for a small function.
        let mut kinds = Vec::with_capacity(256);
        let mut constants = HashMap::with_capacity(48);
        kinds.extend([SlotKind::Constant(0), SlotKind::Constant(1)]);
        constants.extend([(0, Slot::ZERO), (1, Slot::ONE)]);
        Self { kinds, constants, constant_cache: [(0, Slot::ZERO); _] }
    }
}

impl SlotTable {
    pub fn slot_count(&self) -> usize {
        self.kinds.len()
    }

    fn add_slot(&mut self, kind: SlotKind) -> Slot {
        self.kinds.push(kind);
        Slot(self.kinds.len() as u32 - 1)
    }

    pub fn create_value(&mut self) -> Slot {
        self.add_slot(SlotKind::Value)
    }

    /// A value that is the result of a pure function of two slots.
    pub fn create_result(&mut self, f: Pure, a: Slot, b: Slot) -> Slot {
        self.add_slot(SlotKind::Result(f, a, b))
    }

    pub fn create_variable(&mut self) -> Slot {
        self.add_slot(SlotKind::Variable)
    }

    #[inline]
    pub fn intern_constant(&mut self, bits: u64) -> Slot {
        let position = bits as usize % self.constant_cache.len();
        if self.constant_cache[position].0 != bits {
            self.constant_cache[position] = (bits, self.intern_uncached(bits));
        }
        self.constant_cache[position].1
    }

    fn intern_uncached(&mut self, bits: u64) -> Slot {
        *self.constants.entry(bits).or_insert_with(|| {
            self.kinds.push(SlotKind::Constant(bits));
            Slot(self.kinds.len() as u32 - 1)
        })
    }

    pub fn as_constant(&self, slot: Slot) -> Option<u64> {
        match self.kinds[slot] {
            SlotKind::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_variable(&self, slot: Slot) -> bool {
        matches!(self.kinds[slot], SlotKind::Variable)
    }

    /// The operands of the pure function whose result `slot` is.
    pub fn get_operands(&self, slot: Slot) -> Option<[Slot; 2]> {
        match self.kinds[slot] {
            SlotKind::Result(_, a, b) => Some([a, b]),
            _ => None,
        }
    }

    /// Splits `address` into a base and a constant offset, which may be zero.
    pub fn split_offset(&self, address: Slot) -> (Slot, i32) {
        match self.kinds[address] {
            SlotKind::Result(Pure::Add, base, offset) => (self.as_constant(offset))
                .and_then(|offset| i32::try_from(offset as i64).ok())
                .map_or((address, 0), |offset| (base, offset)),
            _ => (address, 0),
        }
    }

    /// Whether `index` was computed as `lower + extent - 1`.
    pub fn is_upper_bound(&self, index: Slot, lower: Slot, extent: Slot) -> bool {
        let (sum, offset) = self.split_offset(index);
        match (self.as_constant(lower), self.kinds[sum]) {
            (Some(lower), _) => sum == extent && i64::from(offset) + 1 == lower as i64,
            (None, SlotKind::Result(Pure::Add, a, b)) => (a, b, offset) == (lower, extent, -1),
            _ => false,
        }
    }

    /// Simplifies a pure instruction. Returns the slot that has its result already, if there is one.
    pub fn fold_instruction(&mut self, instruction: &mut Instruction) -> Option<Slot> {
        let simpler = match *instruction {
            Instruction::Pure { f, to, a, b } => {
                let (f, a, b) = match self.fold_pure(f, a, b) {
                    Ok(known) => return Some(known),
                    Err(operation) => operation,
                };
                self.kinds[to] = SlotKind::Result(f, a, b);
                *instruction = Instruction::Pure { f, to, a, b };
                return None;
            }
            Instruction::MulAdd { to, a, b, c } => match (self.as_constant(a), self.as_constant(b)) {
                (Some(0), _) | (_, Some(0)) => return Some(c),
                (Some(a), Some(b)) => {
                    Instruction::Pure { f: Pure::Add, to, a: c, b: self.intern_constant(mul_add(a, b, 0)) }
                }
                (Some(1), _) => Instruction::Pure { f: Pure::Add, to, a: c, b },
                (_, Some(1)) => Instruction::Pure { f: Pure::Add, to, a: c, b: a },
                _ => return None,
            },
            Instruction::Select { a, b, .. } if a == b => return Some(a),
            Instruction::Select { to, condition, a, b } => match self.kinds[condition] {
                SlotKind::Constant(bits) => return Some(if bits == 0 { b } else { a }),
                SlotKind::Result(less, x, y) => {
                    Instruction::Pure { f: match_extremum(less, (x, y), (a, b))?, to, a, b }
                }
                _ => return None,
            },
            _ => return None,
        };
        *instruction = simpler;
        self.fold_instruction(instruction)
    }

    /// The existing slot that holds `f(a, b)`, or else the simplest operation that computes it.
    pub fn fold_pure(&mut self, f: Pure, a: Slot, b: Slot) -> Result<Slot, (Pure, Slot, Slot)> {
        use Pure::*;
        match (f, self.kinds[a], self.as_constant(b)) {
            (_, SlotKind::Constant(a), Some(b)) => Ok(self.intern_constant(f.apply(a, b))),
            (
                Add | Add32 | Mul | Mul32 | MulSaturating | And | Or | Xor | Equal | NotEqual,
                SlotKind::Constant(_),
                _,
            ) => self.fold_pure(f, b, a),
            (Add | Add32 | Sub | Sub32 | Or | Xor, _, Some(0)) => Ok(a),
            (Mul | Mul32 | MulSaturating | Div | Div32 | CeilDiv | FloorDiv, _, Some(1)) => Ok(a),
            (Mul | Mul32 | And, _, Some(0)) => Ok(b),
            (Max, SlotKind::Result(Max, _, bound), _) if bound == b => Ok(a),
            (Sub | Sub32, ..) if a == b => Ok(Slot::ZERO),
            (Sub, _, Some(b)) => {
                let negated = self.intern_constant(b.wrapping_neg());
                self.fold_pure(Add, a, negated)
            }
            // The extent of a whole dimension, which flang computes from its upper bound.
            (Sub, SlotKind::Result(Add, sum, offset), None)
                if let SlotKind::Result(Add, lower, extent) = self.kinds[sum]
                    && lower == b =>
            {
                self.fold_pure(Add, extent, offset)
            }
            (Xor, SlotKind::Result(NotEqual, x, y), Some(1)) => Err((Equal, x, y)),
            (Xor, SlotKind::Result(Equal, x, y), Some(1)) => Err((NotEqual, x, y)),
            (Add, SlotKind::Result(Add, x, y), Some(b)) if self.as_constant(y).is_some() => {
                let sum = self.intern_constant(Add.apply(self.as_constant(y).unwrap_or(0), b));
                self.fold_pure(Add, x, sum)
            }
            (Extend32, SlotKind::Result(Add32 | Sub32 | Mul32 | Div32 | Rem32 | Extend32, ..), _) => Ok(a),
            (NotEqual, SlotKind::Result(Equal | NotEqual | Less | LessEqual | LessF32 | LessF64, ..), Some(0)) => Ok(a),
            (Div32 | Rem32, _, Some(divisor @ 2..0x8000_0000)) => {
                Err((if f == Div32 { Div32By } else { Rem32By }, a, self.intern_constant(pack_reciprocal(divisor))))
            }
            (PowiF32, _, Some(2)) => Err((MulF32, a, a)),
            (PowiF64, _, Some(2)) => Err((MulF64, a, a)),
            (Power, _, Some(2)) => Err((Mul, a, a)),
            _ => Err((f, a, b)),
        }
    }
}

/// The minimum or maximum function that is equivalent to `if x < y { a } else { b }`, if any.
fn match_extremum(less: Pure, compared: (Slot, Slot), (a, b): (Slot, Slot)) -> Option<Pure> {
    let (minimum, maximum) = match less {
        Pure::Less => (Pure::Min, Pure::Max),
        Pure::LessF32 => (Pure::LesserOfF32, Pure::GreaterOfF32),
        Pure::LessF64 => (Pure::LesserOfF64, Pure::GreaterOfF64),
        _ => return None,
    };
    (compared == (a, b)).then_some(minimum).or((compared == (b, a)).then_some(maximum))
}
