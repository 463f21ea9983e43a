//! Arithmetic on the registers of a two-dimensional batch that are affine within each row.

use super::bounds::are_all_in_bounds;
use super::registers::{RegisterFile, RegisterValue, RowStarts};
use crate::code::{BinaryOpVisitor, Pure, Slot, mul_add};

/// Applies a binary function to the row starts of two operands.
struct RowMap<'a> {
    to: &'a mut [u64],
    a: &'a RowStarts,
    b: &'a RowStarts,
}

impl BinaryOpVisitor for RowMap<'_> {
    type Output = ();

    #[inline(always)]
    fn visit_function(self, f: impl Fn(u64, u64) -> u64) {
        for ((to, &a), &b) in self.to.iter_mut().zip(self.a).zip(self.b) {
            *to = f(a, b);
        }
    }
}

impl RegisterFile {
    /// Returns the stride within a row of `register`, which must not be varying, and fills its row starts.
    #[inline(always)]
    fn prepare_rows(&mut self, register: Slot) -> u64 {
        match self.get(register) {
            RegisterValue::Varying => unreachable!("a varying register has no stride"),
            RegisterValue::Rows(step) => step,
            RegisterValue::Affine(mut value, step) => {
                let row_step = step.wrapping_mul(self.column_count as u64);
                for start in &mut self.row_starts[register][..self.row_count] {
                    *start = value;
                    value = value.wrapping_add(row_step);
                }
                step
            }
        }
    }

    /// Gives `register` the rows that start with `get_start(row)`.
    pub fn set_rows(&mut self, register: Slot, step: u64, get_start: impl Fn(u64) -> u64) {
        self.spare_rows[..self.row_count].iter_mut().zip(0..).for_each(|(start, row)| *start = get_start(row));
        self.take_spare_rows(register, step);
    }

    /// The register becomes affine if each row continues the previous one.
    #[inline(always)]
    fn take_spare_rows(&mut self, register: Slot, step: u64) {
        let row_step = step.wrapping_mul(self.column_count as u64);
        if self.spare_rows[..self.row_count].array_windows().all(|&[start, next]| start.wrapping_add(row_step) == next)
        {
            return self.set(register, RegisterValue::Affine(self.spare_rows[0], step));
        }
        std::mem::swap(&mut self.row_starts[register], &mut self.spare_rows);
        self.set(register, RegisterValue::Rows(step));
    }

    /// Computes `f(a, b)` and returns true, if the result is affine within each row. Neither may be varying.
    #[inline(never)]
    pub(super) fn fold_rows(&mut self, f: Pure, to: Slot, a: Slot, b: Slot) -> bool {
        let a_step = self.prepare_rows(a);
        let b_step = self.prepare_rows(b);
        let (wide_f, step) = match (f, self.get(a).as_uniform(), self.get(b).as_uniform()) {
            _ if a_step | b_step == 0 => (f, 0),
            (Pure::Add | Pure::Add32 | Pure::Extend32, ..) => (Pure::Add, a_step.wrapping_add(b_step)),
            (Pure::Sub | Pure::Sub32, ..) => (Pure::Sub, a_step.wrapping_sub(b_step)),
            (Pure::Mul | Pure::Mul32, Some(factor), _) => (Pure::Mul, factor.wrapping_mul(b_step)),
            (Pure::Mul | Pure::Mul32, _, Some(factor)) => (Pure::Mul, factor.wrapping_mul(a_step)),
            _ => return false,
        };
        let starts = &mut self.spare_rows[..self.row_count];
        wide_f.visit(RowMap { to: starts, a: &self.row_starts[a], b: &self.row_starts[b] });
        let is_exact = wide_f == f || self.are_rows_in_bounds(&self.spare_rows, step, i32::MIN.into(), 1 << 32);
        if is_exact {
            self.take_spare_rows(to, step);
        }
        is_exact
    }

    /// Computes a quotient or remainder and returns true, if the lanes of each row have the same quotient.
    #[inline(never)]
    pub(super) fn fold_division(&mut self, f: Pure, to: Slot, a: Slot, b: Slot) -> bool {
        let (Some(divide), Some(divisor)) = (f.to_quotient(), self.get(b).as_uniform()) else { return false };
        if self.get(a) == RegisterValue::Varying || divisor == 0 {
            return false;
        }
        let step = self.prepare_rows(a);
        // In this range the quotient is monotonic, so the ends of a row bound it.
        if !self.are_rows_in_bounds(&self.row_starts[a], step, 0, 1 << 31) {
            return false;
        }
        for (start, &first) in self.spare_rows[..self.row_count].iter_mut().zip(&*self.row_starts[a]) {
            let last = mul_add(self.column_count as u64 - 1, step, first);
            if divide.apply_out_of_line(first, divisor) != divide.apply_out_of_line(last, divisor) {
                return false;
            }
            *start = f.apply_out_of_line(first, divisor);
        }
        self.take_spare_rows(to, if f == divide { 0 } else { step });
        true
    }

    /// Computes `a * factor + c`, where neither register is varying.
    #[inline(never)]
    pub(super) fn fold_mul_add_rows(&mut self, to: Slot, a: Slot, factor: u64, c: Slot) {
        let a_step = self.prepare_rows(a);
        let c_step = self.prepare_rows(c);
        let operands = self.row_starts[a].iter().zip(&*self.row_starts[c]);
        for (start, (&a, &c)) in self.spare_rows[..self.row_count].iter_mut().zip(operands) {
            *start = mul_add(a, factor, c);
        }
        self.take_spare_rows(to, mul_add(a_step, factor, c_step));
    }

    /// A sufficient test that every lane of the rows that begin with `starts` is within `extent` values from `lower`.
    #[inline(always)]
    pub(super) fn are_rows_in_bounds(&self, starts: &RowStarts, step: u64, lower: i64, extent: i64) -> bool {
        let Ok(step) = i32::try_from(step as i64) else { return false };
        let distance = i64::from(step) * (self.column_count as i64 - 1);
        let start_extent = if extent < 0 { extent } else { (extent - distance.abs()).max(0) };
        are_all_in_bounds(&starts[..self.row_count], lower.saturating_sub(distance.min(0)), start_extent)
    }
}
