//! Generates nests of two loops with a short inner one, which are batched by rows.

use std::fmt::Write;

use super::LoopGenerator;
use crate::testgen::choices::ChoiceSource;

#[derive(Clone, Copy)]
pub struct Grid {
    row_count: usize,
    column_count: usize,
    /// The distance between the indices of two rows.
    pitch: usize,
}

impl Grid {
    pub fn new(choices: &mut dyn ChoiceSource) -> Self {
        let column_count = 6 + choices.choose_index(3);
        Self { row_count: 16 + choices.choose_index(4), column_count, pitch: column_count + choices.choose_index(2) }
    }

    /// A bound of the index of each point.
    pub fn count_indices(self) -> usize {
        self.row_count * self.pitch
    }
}

impl LoopGenerator<'_> {
    /// Emits a sequential loop over the whole iteration space.
    pub fn emit_sequential_nest(&mut self) {
        let Some(grid) = self.grid else { return self.emit_counted_loop(self.trip_count, Self::emit_body) };
        self.emit_counted_loop(grid.row_count, |generator| {
            generator.emit_counted_loop(grid.column_count, |generator| generator.emit_grid_body(grid));
        });
    }

    /// Emits a loop over the whole iteration space. In a nest, at least one of the loops is independent.
    pub fn emit_independent_nest(&mut self, gang_clause: &str) {
        let Some(grid @ Grid { row_count, column_count, .. }) = self.grid else {
            return self.emit_independent_loop(&[self.trip_count], gang_clause, true, Self::emit_body);
        };
        let body = move |generator: &mut Self| generator.emit_grid_body(grid);
        let emit_vector_loop = move |generator: &mut Self| {
            let has_reduction = generator.sample_bool();
            generator.emit_independent_loop(&[column_count], "vector", has_reduction, body)
        };
        match self.choices.choose_index(5) {
            0 | 1 => self.emit_independent_loop(&[row_count, column_count], gang_clause, true, body),
            2 => self.emit_independent_loop(&[row_count], gang_clause, true, emit_vector_loop),
            3 => self.emit_independent_loop(&[row_count], gang_clause, true, |generator| {
                generator.emit_counted_loop(column_count, body)
            }),
            _ => self.emit_counted_loop(row_count, emit_vector_loop),
        }
    }

    /// Emits a body whose outermost index is that of a point, in place of the row and the column in `self.indices`.
    fn emit_grid_body(&mut self, grid: Grid) {
        self.grid_indices = std::mem::take(&mut self.indices);
        let is_transposed = self.choices.choose_index(4) == 3;
        let [major, minor] = if is_transposed { [1, 0] } else { [0, 1] }.map(|depth| self.grid_indices[depth].clone());
        let stride = self.emit_index(if is_transposed { grid.row_count } else { grid.pitch });
        let start = emit_value!(self, "arith.muli {major}, {stride} : index");
        let index = emit_value!(self, "arith.addi {start}, {minor} : index");
        self.with_loop_index(index, Self::emit_body);
        self.indices = std::mem::take(&mut self.grid_indices);
    }
}
