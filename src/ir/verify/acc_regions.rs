//! The arguments and contents of the regions of `acc` loops, recipes and atomic operations.

use super::{OpVerifier, Result, create_error, require};
use crate::ir::OpKind::*;
use crate::ir::{Op, Type, TypeClass, ValueId, acc, symbol};

impl OpVerifier<'_, '_> {
    pub(super) fn check_acc_regions(self) -> Result {
        let op = self.op;
        match op.kind {
            AccLoop => self.check_induction_variables(),
            AccPrivateRecipe => self.check_recipe(&[("init", 1), ("destroy", 1)]),
            AccFirstprivateRecipe => self.check_recipe(&[("init", 1), ("copy", 2), ("destroy", 1)]),
            AccReductionRecipe => {
                self.check_recipe(&[("init", 1), ("combiner", 2), ("destroy", 1)])?;
                let ty = op.get_attribute(symbol::TYPE);
                let mut yields = self.iter_exits(1).filter(|last| last.kind == AccYield);
                yields.try_for_each(|last| {
                    self.check_types_match("a combined value", &self.collect_types(&last.operands), ty.as_slice())
                })
            }
            AccAtomicRead => {
                require!(self, op.operands[0] != op.operands[1], "cannot read from and write to the same address");
                Ok(())
            }
            AccAtomicWrite => self.check_atomic_value(&[self.get_operand_type(1)]),
            AccAtomicUpdate => {
                require!(self, self.get_argument_types(0).len() == 1, "needs a region with one argument");
                self.check_atomic_value(&self.get_argument_types(0))
            }
            AccAtomicCapture => self.check_atomic_capture(),
            _ => Ok(()),
        }
    }

    fn check_induction_variables(self) -> Result {
        let op = self.op;
        let rank = self.count_operands(acc::STEP);
        let has_matching_counts =
            self.count_operands(acc::LOWERBOUND) == rank && self.count_operands(acc::UPPERBOUND) == rank;
        let variables = self.get_argument_types(0);
        require!(
            self,
            has_matching_counts && variables.len() == rank,
            "needs a variable, two bounds and a step in each dimension"
        );
        let integers = variables.iter().all(|&ty| TypeClass::Integer.accepts_type(&op.module.types, ty));
        require!(self, integers, "needs integers or indices as its variables");
        let inclusive = op.get_attribute(acc::INCLUSIVE_UPPERBOUND).len();
        require!(
            self,
            inclusive == 0 || inclusive == rank,
            "needs one flag in `inclusiveUpperbound` for each upper bound"
        );
        require!(
            self,
            rank == 0 || !op.get_attribute(acc::UNSTRUCTURED),
            "is unstructured, and so cannot have `control`"
        );
        Ok(())
    }

    /// `regions` has the name of each region, and its number of leading arguments of the recipe's type.
    fn check_recipe(self, regions: &[(&str, usize)]) -> Result {
        let ty = self.op.get_attribute(symbol::TYPE);
        for (index, &(name, count)) in
            regions.iter().enumerate().filter(|&(index, _)| !self.op.region(index).is_empty())
        {
            let typed = self.get_argument_types(index).into_iter().take_while(|&item| Some(item) == ty).count();
            require!(self, typed >= count, "needs {count} of its type as the first arguments of its `{name}` region");
        }
        Ok(())
    }

    /// `value` must have the pointee type of the address, unless the pointer is opaque.
    fn check_atomic_value(self, value: &[Type]) -> Result {
        let types = &self.op.module.types;
        let address = self.get_operand_type(0);
        let pointee =
            types.get_pointee(address).or(Some(types.get_element_type(address)).filter(|&element| element != address));
        pointee.map_or(Ok(()), |pointee| self.check_types_match("a value", value, &[pointee]))
    }

    fn check_atomic_capture(self) -> Result {
        let inner: Vec<Op<'_>> = self.op.children().collect();
        let [first, second, _] = inner[..] else {
            return Err(create_error(self.op, "needs two atomic operations and a terminator"));
        };
        let verifier = Self { op: first, ..self };
        let in_order = matches!(
            (first.kind, second.kind),
            (AccAtomicUpdate, AccAtomicRead) | (AccAtomicRead, AccAtomicUpdate | AccAtomicWrite)
        );
        require!(verifier, in_order, "and `{}` do not make up an atomic capture", second.name());
        let address = |op: Op<'_>| -> Option<ValueId> { op.operands.first().copied() };
        require!(verifier, address(first) == address(second), "and `{}` must use the same address", second.name());
        for op in [first, second] {
            require!(
                Self { op, ..self },
                op.get_operands(acc::IF_COND).is_empty(),
                "cannot have `if` inside an atomic capture"
            );
        }
        Ok(())
    }
}
