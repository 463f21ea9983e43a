//! The vector registers of a batch, and arithmetic on them.

use accsim_sim::{LaneValues, MAX_LANES};
use multiversion::multiversion;

use super::mask::{LaneMask, LaneSet};
use crate::code::{BinaryOpVisitor, Pure, Slot, mul_add};

pub const MAX_ROW_COUNT: usize = 32;

/// The value of the first lane of each row of a two-dimensional batch.
pub type RowStarts = [u64; MAX_ROW_COUNT];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterValue {
    /// The value of lane 0, and the stride between lanes. A register with stride 0 is *uniform*.
    Affine(u64, u64),
    /// The stride between the lanes of one row of a two-dimensional batch. The register's row starts have the rest.
    Rows(u64),
    /// The register's buffer holds the value of each lane.
    Varying,
}

impl RegisterValue {
    /// Whether two registers that have this value are equal.
    fn is_affine(self) -> bool {
        matches!(self, Self::Affine(..))
    }

    pub fn as_uniform(self) -> Option<u64> {
        match self {
            Self::Affine(value, 0) => Some(value),
            _ => None,
        }
    }
}

pub struct RegisterFile {
    values: Vec<RegisterValue>,
    #[expect(
        clippy::vec_box,
        reason = "a result is computed in the spare buffer, which is then swapped with the register's"
    )]
    buffers: Vec<Box<LaneValues>>,
    spare: Box<LaneValues>,
    /// The lanes in which each variable has been assigned.
    pub assigned: Vec<LaneSet>,
    /// For each variable, an affine value that some lanes have instead of the register's. It keeps a loop counter uniform
    /// while other lanes are masked off.
    deferred: Vec<Option<(LaneSet, RegisterValue)>>,
    /// The variables that may have an entry in `deferred`.
    deferred_variables: Vec<Slot>,
    #[expect(clippy::vec_box, reason = "as for `buffers`")]
    pub(super) row_starts: Vec<Box<RowStarts>>,
    pub(super) spare_rows: Box<RowStarts>,
    pub(super) row_count: usize,
    pub(super) column_count: usize,
    lanes: usize,
}

impl Default for RegisterFile {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            buffers: Vec::new(),
            spare: Box::new([0; MAX_LANES]),
            assigned: Vec::new(),
            deferred: Vec::new(),
            deferred_variables: Vec::new(),
            row_starts: Vec::new(),
            spare_rows: Box::default(),
            row_count: 0,
            column_count: 0,
            lanes: 0,
        }
    }
}

/// Applies a binary function to the `active` lanes. An `Err` operand is a uniform value.
struct LaneMap<'a> {
    to: &'a mut LaneValues,
    a: Result<&'a LaneValues, u64>,
    b: Result<&'a LaneValues, u64>,
    lanes: usize,
    active: &'a [u8],
}

impl BinaryOpVisitor for LaneMap<'_> {
    type Output = ();

    #[inline(always)]
    fn visit_function(self, f: impl Fn(u64, u64) -> u64) {
        let lanes = self.lanes;
        let active = self.active;
        match (self.a, self.b) {
            (Ok(a), Ok(b)) => fill_lanes(self.to, lanes, active, move |lane| f(a[lane], b[lane])),
            (Ok(a), Err(b)) => fill_lanes(self.to, lanes, active, move |lane| f(a[lane], b)),
            (Err(a), Ok(b)) => fill_lanes(self.to, lanes, active, move |lane| f(a, b[lane])),
            (Err(_), Err(_)) => unreachable!("the result for uniform operands is uniform"),
        }
    }
}

/// Not inlined, so that the compiler knows that `to` aliases no operand.
#[inline(never)]
pub fn fill_lanes(to: &mut LaneValues, lanes: usize, active: &[u8], f: impl Fn(usize) -> u64) {
    if active.len() == lanes {
        fill_all_lanes(to, lanes, f);
    } else {
        active.iter().for_each(|&lane| to[usize::from(lane)] = f(lane.into()));
    }
}

#[inline(never)]
fn copy_active_lanes(to: &mut LaneValues, from: &LaneValues, active: &[u8]) {
    active.iter().for_each(|&lane| to[usize::from(lane)] = from[usize::from(lane)]);
}

#[multiversion(targets("x86_64+avx2"))]
fn fill_all_lanes<F: Fn(usize) -> u64>(to: &mut LaneValues, lanes: usize, f: F) {
    for (lane, value) in to[..lanes.min(MAX_LANES)].iter_mut().enumerate() {
        *value = f(lane);
    }
}

impl RegisterFile {
    pub fn reset(&mut self, count: usize, row_count: usize, column_count: usize) {
        if self.values.len() < count {
            self.values.resize(count, RegisterValue::Affine(0, 0));
            self.buffers.resize_with(count, || Box::new([0; MAX_LANES]));
            self.assigned.resize(count, LaneSet::default());
            self.deferred.resize(count, None);
            self.row_starts.resize_with(count, Box::default);
        }
        for variable in self.deferred_variables.drain(..) {
            self.deferred[variable] = None;
        }
        self.row_count = row_count;
        self.column_count = column_count;
        self.lanes = row_count * column_count;
    }

    #[inline(always)]
    pub fn get(&self, register: Slot) -> RegisterValue {
        self.values[register]
    }

    #[inline(always)]
    pub fn set(&mut self, register: Slot, value: RegisterValue) {
        self.values[register] = value;
    }

    pub fn get_lane(&self, register: Slot, lane: usize) -> u64 {
        match self.values[register] {
            RegisterValue::Affine(first, step) => mul_add(lane as u64, step, first),
            RegisterValue::Rows(step) => {
                let [lane, column_count] = [lane, self.column_count].map(|number| number as u32);
                mul_add((lane % column_count).into(), step, self.row_starts[register][(lane / column_count) as usize])
            }
            RegisterValue::Varying => self.buffers[register][lane],
        }
    }

    /// Writes the value of each lane to the buffer of `register`.
    #[inline]
    pub fn materialize_lanes(&mut self, register: Slot) -> &LaneValues {
        let fill_progression = |lanes: &mut [u64], mut value: u64, step: u64| {
            for lane in lanes {
                *lane = value;
                value = value.wrapping_add(step);
            }
        };
        match self.values[register] {
            RegisterValue::Affine(first, step) => {
                fill_progression(&mut self.buffers[register][..self.lanes], first, step)
            }
            RegisterValue::Rows(step) => {
                let rows = self.buffers[register][..self.lanes].chunks_mut(self.column_count);
                rows.zip(&*self.row_starts[register]).for_each(|(row, &start)| fill_progression(row, start, step));
            }
            RegisterValue::Varying => {}
        }
        &self.buffers[register]
    }

    /// The buffer of a register that is varying or materialized.
    #[inline(always)]
    pub fn buffer(&self, register: Slot) -> &LaneValues {
        &self.buffers[register]
    }

    /// Makes a register varying, with the values that `fill` computes from the buffers of any registers.
    #[inline(always)]
    pub fn compute_lanes<T>(
        &mut self,
        register: Slot,
        fill: impl FnOnce(&mut LaneValues, &[Box<LaneValues>]) -> T,
    ) -> T {
        let result = fill(&mut self.spare, &self.buffers);
        self.take_spare_buffer(register);
        result
    }

    /// Like [`Self::compute_lanes`]. `fill` gets the buffer and the row starts of `operand`.
    #[inline(always)]
    pub fn compute_from_operand<T>(
        &mut self,
        register: Slot,
        operand: Slot,
        fill: impl FnOnce(&mut LaneValues, &LaneValues, &[u64]) -> T,
    ) -> T {
        let result = fill(&mut self.spare, &self.buffers[operand], &self.row_starts[operand][..self.row_count]);
        self.take_spare_buffer(register);
        result
    }

    #[inline(always)]
    fn take_spare_buffer(&mut self, register: Slot) {
        std::mem::swap(&mut self.spare, &mut self.buffers[register]);
        self.values[register] = RegisterValue::Varying;
    }

    /// Returns the value of `register` if it is uniform, and otherwise materializes its lanes.
    #[inline(always)]
    fn prepare_operand(&mut self, register: Slot) -> Option<u64> {
        let uniform = self.values[register].as_uniform();
        if uniform.is_none() {
            self.materialize_lanes(register);
        }
        uniform
    }

    pub fn apply_pure(&mut self, f: Pure, to: Slot, a: Slot, b: Slot, mask: &LaneMask) {
        if let (RegisterValue::Affine(a, a_step), RegisterValue::Affine(b, b_step)) = (self.values[a], self.values[b])
            && let Some(value) = self.fold_affine(f, (a, a_step), (b, b_step))
        {
            return self.set(to, value);
        }
        if self.are_rows(a, b) && self.fold_rows(f, to, a, b)
            || f.to_quotient().is_some() && self.fold_division(f, to, a, b)
        {
            return;
        }
        let uniform_a = self.prepare_operand(a);
        let uniform_b = self.prepare_operand(b);
        let lanes = self.lanes;
        self.compute_lanes(to, |to, buffers| {
            let a = uniform_a.map_or(Ok(&*buffers[a]), Err);
            let b = uniform_b.map_or(Ok(&*buffers[b]), Err);
            let active = if f.is_simple() { mask.widen(lanes) } else { mask.lanes() };
            f.visit(LaneMap { to, a, b, lanes, active });
        });
    }

    /// Whether neither register is varying, and one is affine only within each row.
    #[inline(always)]
    fn are_rows(&self, first: Slot, second: Slot) -> bool {
        use RegisterValue::{Affine, Rows};
        matches!((self.values[first], self.values[second]), (Rows(_), Rows(_) | Affine(..)) | (Affine(..), Rows(_)))
    }

    #[inline(always)]
    fn fold_affine(&self, f: Pure, (a, a_step): (u64, u64), (b, b_step): (u64, u64)) -> Option<RegisterValue> {
        let (wide, step) = match f {
            _ if a_step | b_step == 0 => return Some(RegisterValue::Affine(f.apply(a, b), 0)),
            Pure::Add | Pure::Add32 | Pure::Extend32 => (a.wrapping_add(b), a_step.wrapping_add(b_step)),
            Pure::Sub | Pure::Sub32 => (a.wrapping_sub(b), a_step.wrapping_sub(b_step)),
            Pure::Mul | Pure::Mul32 if a_step == 0 || b_step == 0 => {
                (a.wrapping_mul(b), mul_add(a, b_step, b.wrapping_mul(a_step)))
            }
            _ => return None,
        };
        let is_exact = matches!(f, Pure::Add | Pure::Sub | Pure::Mul) || {
            let last = i128::from(wide as i64) + i128::from(step as i64) * (self.lanes as i128 - 1);
            i32::try_from(wide as i64).is_ok() && i32::try_from(last).is_ok()
        };
        is_exact.then_some(RegisterValue::Affine(wide, step))
    }

    pub fn apply_mul_add(&mut self, to: Slot, [a, b, c]: [Slot; 3], mask: &LaneMask) {
        let [a, b] = if self.values[a].as_uniform().is_some() { [b, a] } else { [a, b] };
        let lanes = self.lanes;
        match (self.values[a], self.values[b].as_uniform(), self.values[c]) {
            (RegisterValue::Affine(a, a_step), Some(b), RegisterValue::Affine(c, c_step)) => {
                self.set(to, RegisterValue::Affine(mul_add(a, b, c), mul_add(a_step, b, c_step)));
            }
            // An array subscript, whose stride is usually a power of two.
            (RegisterValue::Varying, Some(b), RegisterValue::Affine(c, 0)) if b.is_power_of_two() => {
                let shift = b.ilog2();
                self.compute_lanes(to, |to, from| {
                    let a = &*from[a];
                    fill_lanes(to, lanes, mask.widen(lanes), |lane| (a[lane] << shift).wrapping_add(c));
                });
            }
            (RegisterValue::Varying, Some(b), RegisterValue::Affine(c, 0)) => self.compute_lanes(to, |to, from| {
                let a = &*from[a];
                fill_lanes(to, lanes, mask.lanes(), |lane| mul_add(a[lane], b, c));
            }),
            (_, Some(factor), _) if self.are_rows(a, c) => self.fold_mul_add_rows(to, a, factor, c),
            _ => self.apply_ternary(to, [a, b, c], mask, mul_add),
        }
    }

    pub fn apply_select(&mut self, to: Slot, [condition, a, b]: [Slot; 3], mask: &LaneMask) {
        match self.values[condition].as_uniform() {
            Some(condition) => self.copy_register(to, if condition != 0 { a } else { b }),
            None if self.values[a] == self.values[b] && self.values[a].is_affine() => self.copy_register(to, a),
            None => self.apply_ternary(to, [condition, a, b], mask, |condition_value, a, b| {
                std::hint::select_unpredictable(condition_value != 0, a, b)
            }),
        }
    }

    #[inline(always)]
    fn apply_ternary(&mut self, to: Slot, operands: [Slot; 3], mask: &LaneMask, f: impl Fn(u64, u64, u64) -> u64) {
        let lanes = self.lanes;
        for operand in operands {
            self.materialize_lanes(operand);
        }
        self.compute_lanes(to, |to, from| {
            let a = &*from[operands[0]];
            let b = &*from[operands[1]];
            let c = &*from[operands[2]];
            fill_lanes(to, lanes, mask.widen(lanes), |lane| f(a[lane], b[lane], c[lane]));
        });
    }

    pub fn copy_register(&mut self, to: Slot, from: Slot) {
        let lanes = self.lanes;
        match self.values[from] {
            RegisterValue::Varying => {
                self.compute_lanes(to, |to, buffers| to[..lanes].copy_from_slice(&buffers[from][..lanes]))
            }
            RegisterValue::Rows(step) => {
                *self.row_starts[to] = *self.row_starts[from];
                self.set(to, RegisterValue::Rows(step));
            }
            value => self.set(to, value),
        }
    }

    /// Like [`Self::copy_register`], where only the lanes of `mask` are used.
    fn copy_lanes(&mut self, to: Slot, from: Slot, mask: &LaneMask) {
        if self.values[from] == RegisterValue::Varying && mask.is_sparse(self.lanes) {
            return self.compute_lanes(to, |to, buffers| copy_active_lanes(to, &buffers[from], mask.lanes()));
        }
        self.copy_register(to, from);
    }

    /// Copies the value that `variable` has in the lanes of `mask`.
    pub fn read_variable(&mut self, to: Slot, variable: Slot, mask: &LaneMask) {
        match self.deferred[variable] {
            Some((lanes, value)) if mask.set.is_subset(lanes) => return self.set(to, value),
            Some(_) => self.apply_deferred(variable),
            None => {}
        }
        self.copy_lanes(to, variable, mask);
    }

    /// Like [`Self::assign_masked`], for a variable that only [`Self::read_variable`] reads.
    pub fn assign_variable(&mut self, variable: Slot, from: Slot, mask: &LaneMask) {
        if self.deferred[variable].is_some_and(|(lanes, _)| !lanes.is_subset(mask.set)) {
            self.apply_deferred(variable);
        }
        let was_deferred = self.deferred[variable].take().is_some();
        let value = self.values[from];
        if !value.is_affine() || value == self.values[variable] || self.assigned[variable].is_subset(mask.set) {
            return self.assign_masked(variable, from, mask);
        }
        self.assigned[variable] = self.assigned[variable].union(mask.set);
        self.deferred[variable] = Some((mask.set, value));
        if !was_deferred {
            self.deferred_variables.push(variable);
        }
    }

    fn apply_deferred(&mut self, variable: Slot) {
        if let Some((lanes, RegisterValue::Affine(first, step))) = self.deferred[variable].take() {
            self.materialize_lanes(variable);
            self.values[variable] = RegisterValue::Varying;
            let buffer = &mut self.buffers[variable];
            LaneMask::from_set(lanes).iter().for_each(|lane| buffer[lane] = mul_add(lane as u64, step, first));
        }
    }

    /// Makes the register of every variable hold its value.
    pub fn apply_all_deferred(&mut self) {
        while let Some(variable) = self.deferred_variables.pop() {
            self.apply_deferred(variable);
        }
    }

    /// Assigns `from` to `to` in the lanes of `mask`. The other lanes keep their values.
    pub fn assign_masked(&mut self, to: Slot, from: Slot, mask: &LaneMask) {
        let assigned = self.assigned[to];
        self.assigned[to] = assigned.union(mask.set);
        if assigned.is_subset(mask.set) {
            return self.copy_register(to, from);
        }
        if self.values[to] != self.values[from] || !self.values[to].is_affine() {
            self.materialize_lanes(to);
            self.values[to] = RegisterValue::Varying;
            if let RegisterValue::Affine(first, step) = self.values[from] {
                let to = &mut *self.buffers[to];
                return mask.iter().for_each(|lane| to[lane] = mul_add(lane as u64, step, first));
            }
            self.materialize_lanes(from);
            if let Ok([to, from]) = self.buffers.get_disjoint_mut([to.0 as usize, from.0 as usize]) {
                copy_active_lanes(to, from, mask.lanes());
            }
        }
    }

    /// The lanes of `mask` in which the value of `register` satisfies `predicate`.
    #[inline(always)]
    pub fn filter_lanes(&mut self, register: Slot, mask: &LaneMask, predicate: impl Fn(u64) -> bool) -> LaneSet {
        let lanes = self.lanes;
        match self.prepare_operand(register) {
            Some(value) if predicate(value) => mask.set,
            Some(_) => LaneSet::default(),
            None => mask.select_lanes(&self.buffers[register][..lanes], predicate),
        }
    }
}
