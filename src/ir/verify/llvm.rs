//! The rules of the `llvm` and `vector` dialects that a signature cannot state.

use super::{OpVerifier, Result, create_error, require};
use crate::ir::OpKind::*;
use crate::ir::{TypeKind, arith, llvm};

impl OpVerifier<'_, '_> {
    pub(super) fn check_llvm_or_vector_op(self) -> Result {
        let op = self.op;
        match op.kind {
            LlvmIcmp => self.check_enum_number(arith::PREDICATE, "arith.cmpi"),
            LlvmExtractvalue | LlvmInsertvalue => {
                let part = op.module.types.find_llvm_member(self.get_operand_type(0), op.get_attribute(llvm::POSITION));
                let part = part.ok_or_else(|| create_error(op, "has a position that its aggregate does not have"))?;
                let actual = if op.kind == LlvmInsertvalue { self.get_operand_type(1) } else { self.get_result_type() };
                self.check_types_match("a member", &[actual], &[part])
            }
            VectorFromElements => {
                let TypeKind::Vector { shape, element } = self.get_type_kind(self.get_result_type()) else {
                    return Ok(());
                };
                let count = shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size));
                require!(self, count == Some(op.operands.len() as i64), "needs an operand for each element");
                self.check_types_match(
                    "elements",
                    &self.collect_types(&op.operands),
                    &vec![*element; op.operands.len()],
                )
            }
            _ => Ok(()),
        }
    }
}
