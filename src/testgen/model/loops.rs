//! Executes the loops of an assignment, with the statements of a kernel on its scalar.

use super::rejection::ModelResult;
use super::state::ModelState;
use crate::testgen::oracle::{CellAddress, CellRange, MemorySide};
use crate::testgen::sequence::*;

/// The copy of a scalar that a kernel uses.
#[derive(Clone, Copy)]
pub enum ScalarStorage {
    /// The variable itself, on the side that executes the kernel.
    Shared(CellAddress),
    /// A private or firstprivate copy, with its value.
    Private(i64),
}

fn combine_values(operator: ReductionOperator, accumulator: i64, element: i64) -> i64 {
    match operator {
        ReductionOperator::Add => accumulator + element,
        ReductionOperator::Mul => accumulator * ScalarOperation::CONSTANT,
        ReductionOperator::Max => accumulator.max(element),
        ReductionOperator::Min => accumulator.min(element),
        ReductionOperator::Iand => accumulator & element,
        ReductionOperator::Ior => accumulator | element,
        ReductionOperator::Xor => accumulator ^ element,
    }
}

impl ModelState {
    /// `range` has the cells of `body.data`. `storage` is ignored unless `kernel` has a scalar.
    pub fn execute_loops(
        &mut self,
        side: MemorySide,
        range: &CellRange,
        body: ArrayAssignment,
        kernel: &KernelOptions,
        mut storage: ScalarStorage,
    ) -> ModelResult {
        let operation = kernel.get_scalar_operation();
        if let Some(ScalarOperation::Reduce(_)) = operation {
            // The original is combined even if the loop has no iteration.
            self.read_scalar(side, storage)?;
        }
        // Missing dimensions have the one index 0.
        let mut loops = [(LoopControl::default(), ElementRange { start: 0, end: 1 }); MAX_RANK];
        for (entry, actual) in loops.iter_mut().zip(kernel.iter_loops(body.data)) {
            *entry = actual;
        }
        let [(outer, rows), (middle, columns), (inner, planes)] = loops;
        for i in outer.iter_indices(rows) {
            for j in middle.iter_indices(columns) {
                for k in inner.iter_indices(planes) {
                    let offset = ((i - rows.start) * columns.end + j) * planes.end + k;
                    let cell = CellAddress { variable: range.variable, index: range.indices.start + offset };
                    let base = if body.reads_old_value { self.read_number(side, cell)? } else { (i + j + k) as i64 };
                    let mut element = base + body.addend;
                    if let Some(operation) = operation {
                        element = self.apply_scalar_operation(side, operation, &mut storage, element)?;
                    }
                    self.write_number(side, cell, element)?;
                }
            }
        }
        Ok(())
    }

    fn read_scalar(&self, side: MemorySide, storage: ScalarStorage) -> ModelResult<i64> {
        match storage {
            ScalarStorage::Shared(cell) => self.read_fresh_number(side, cell),
            ScalarStorage::Private(value) => Ok(value),
        }
    }

    /// Returns the final value of the element.
    fn apply_scalar_operation(
        &mut self,
        side: MemorySide,
        operation: ScalarOperation,
        storage: &mut ScalarStorage,
        element: i64,
    ) -> ModelResult<i64> {
        use ScalarOperation::*;
        let new_value = match operation {
            Read => return Ok(element + self.read_scalar(side, *storage)?),
            AtomicRead => return self.read_scalar(side, *storage),
            Private => return Ok(element + ScalarOperation::CONSTANT),
            Count | AtomicCapture => self.read_scalar(side, *storage)? + ScalarOperation::CONSTANT,
            Reduce(operator) => combine_values(operator, self.read_scalar(side, *storage)?, element),
            AtomicUpdate => self.read_scalar(side, *storage)? + element,
            AtomicWrite => ScalarOperation::CONSTANT,
        };
        match storage {
            ScalarStorage::Shared(cell) => self.write_number(side, *cell, new_value)?,
            ScalarStorage::Private(value) => *value = new_value,
        }
        Ok(match operation {
            Count => element + new_value,
            AtomicCapture => new_value,
            _ => element,
        })
    }
}
