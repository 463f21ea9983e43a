//! The `acc` operations that LLVM 23 and later use between the directives and a GPU dialect.

use super::{OpVerifier, Result, require};
use crate::ir::OpKind::*;
use crate::ir::{TypeKind, acc, arith};

impl OpVerifier<'_, '_> {
    pub(super) fn check_codegen_op(self) -> Result {
        let op = self.op;
        match op.kind {
            AccComputeRegion => {
                let is_width = |&value| op.module.get_defining_op(value).is_some_and(|width| width.kind == AccParWidth);
                require!(
                    self,
                    op.get_operands(acc::LAUNCH_OPERANDS).iter().all(is_width),
                    "needs launch operands that come from `acc.par_width`"
                );
            }
            AccPredicateRegion => {
                let is_nested = op.ancestors().any(|outer| outer.kind == AccComputeRegion);
                require!(self, is_nested, "must be nested in `acc.compute_region`");
            }
            AccReductionAccumulate => {
                require!(
                    self,
                    op.get_attribute(acc::PAR_DIMS).iter().any(|name| !name.is_empty()),
                    "needs a dimension in `par_dims`"
                );
                let types = &op.module.types;
                let target = self.get_operand_type(1);
                if !matches!(types[target], TypeKind::LlvmPointer(None) | TypeKind::Other(_)) {
                    let element = types.get_element_type(types.get_pointee(target).unwrap_or(target));
                    self.check_types_match("a value", &[self.get_operand_type(0)], &[element])?;
                }
            }
            AccGpuSharedMemory => {
                let TypeKind::MemRef { shape, .. } = self.get_type_kind(self.get_result_type()) else { return Ok(()) };
                let dynamic_count = shape.iter().flatten().filter(|extent| extent.is_none()).count();
                require!(self, op.operands.len() == dynamic_count, "needs {dynamic_count} dynamic sizes");
            }
            AccMapInfo => self.check_map_info()?,
            _ => {}
        }
        Ok(())
    }

    fn check_map_info(self) -> Result {
        let op = self.op;
        self.check_variable_type(self.get_operand_type(0))?;
        let kinds = op.get_attribute(acc::DESCRIPTOR_KIND);
        let has_kind = kinds.iter().any(|kind| kind != "none");
        require!(self, has_kind || self.count_operands(acc::DESCRIPTOR) == 0, "has `desc`, and so needs a `descKind`");
        require!(
            self,
            kinds.contains("openacc") || self.count_operands(acc::BOUNDS) == 0,
            "has bounds, and so needs `descKind(openacc)`"
        );
        let size = op
            .get_operand(acc::SIZE)
            .and_then(|size| op.module.get_defining_op(size))
            .filter(|size| size.kind == ArithConstant);
        let bytes = size.and_then(|size| size.get_attribute(arith::INTEGER_VALUE));
        require!(self, bytes.is_none_or(|bytes| bytes >= -1), "needs a size of -1, 0 or a number of bytes");
        Ok(())
    }
}
