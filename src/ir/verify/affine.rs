//! The operands and results of the maps of the `affine` dialect. Which values may be symbols is not checked.

use super::{OpVerifier, Result, require};
use crate::ir::OpKind::*;
use crate::ir::keys::{AttributeKey, Map};
use crate::ir::{DYNAMIC, TypeKind, affine, memref};

impl OpVerifier<'_, '_> {
    pub(super) fn check_affine_op(self) -> Result {
        let op = self.op;
        let index_count = self.count_operands(affine::INDICES);
        match op.kind {
            AffineYield => {}
            AffineFor => {
                self.check_map(affine::LOWER_MAP, self.count_operands(affine::LOWER_OPERANDS), None)?;
                self.check_map(affine::UPPER_MAP, self.count_operands(affine::UPPER_OPERANDS), None)?;
                require!(self, op.get_attribute(affine::STEP) > Some(0), "needs a positive step");
            }
            AffineIf => self.check_map(affine::CONDITION, index_count, None)?,
            AffineParallel => {
                let counts = [affine::LOWER_MAPS, affine::UPPER_MAPS]
                    .map(|key| op.get_attribute(key).map_or(0, |map| map.count_inputs()));
                require!(self, counts[0] + counts[1] == index_count, "needs an operand for each input of its maps");
                require!(
                    self,
                    op.get_attribute(affine::REDUCTIONS).len() == op.results.len(),
                    "needs a reduction for each result"
                );
            }
            AffineDelinearizeIndex | AffineLinearizeIndex => {
                let basis = op.get_attribute(affine::STATIC_BASIS);
                let rank = if op.kind == AffineLinearizeIndex {
                    self.count_operands(affine::MULTI_INDEX)
                } else {
                    op.results.len()
                };
                require!(
                    self,
                    rank > 0 && (rank - 1..=rank).contains(&basis.len()),
                    "needs a basis for its {rank} indices"
                );
                require!(self, basis.iter().all(|&size| size > 0 || size == DYNAMIC), "needs a positive basis");
                self.check_mixed_values(affine::DYNAMIC_BASIS, affine::STATIC_BASIS, basis.len())?;
            }
            AffineApply => self.check_map(affine::MAP, index_count, Some(1))?,
            _ => {
                let rank =
                    op.get_operand(memref::MEMREF).and_then(|value| match self.get_type_kind(self.type_of(value)) {
                        TypeKind::MemRef { shape, .. } => shape.as_ref().map(Vec::len),
                        _ => None,
                    });
                self.check_map(affine::MAP, index_count, rank)?;
            }
        }
        Ok(())
    }

    /// Without a `result_count`, the map needs at least one result.
    fn check_map(self, key: AttributeKey<Map>, input_count: usize, result_count: Option<usize>) -> Result {
        let Some(map) = self.op.get_attribute(key) else { return Ok(()) };
        require!(self, map.count_inputs() == input_count, "needs {} operands for `{key}`", map.count_inputs());
        require!(
            self,
            map.equalities.is_some() == (self.op.kind == AffineIf),
            "has the wrong kind of attribute for `{key}`"
        );
        let is_valid = result_count
            .map_or(!map.results.is_empty() || self.op.kind == AffineIf, |count| count == map.results.len());
        require!(self, is_valid, "cannot have {} results in `{key}`", map.results.len());
        Ok(())
    }
}
