//! Checks the types of the values that calls, branches and region terminators pass.

use super::{OpVerifier, Result, create_error, require};
use crate::ir::OpKind::{self, *};
use crate::ir::keys::{AttributeKey, OperandGroup};
use crate::ir::{Attribute, DYNAMIC, Op, Type, TypeKind, ValueId, acc, affine, cf, fir, func, keys, llvm, scf};

impl<'m> OpVerifier<'_, 'm> {
    pub(super) fn check_control_flow(self) -> Result {
        if self.op.kind == Unknown {
            return Ok(());
        }
        self.check_branches()?;
        self.check_call()?;
        if !self.op.regions.is_empty() {
            self.check_structured_op()?;
            (0..self.op.regions.len()).try_for_each(|index| self.check_region(index))?;
        }
        // The parent has checked the kind of this terminator, unless it accepts no terminator.
        let parent = self.op.parent().map_or(Unknown, |parent| parent.kind);
        let is_misplaced = self.op.kind.is_terminator() && parent != Unknown && !parent.needs_terminators();
        require!(self, !is_misplaced || self.op.kind == AccTerminator, "cannot be nested in `{}`", parent.name());
        Ok(())
    }

    fn check_branches(self) -> Result {
        let op = self.op.operation();
        let passed: Vec<&[ValueId]> = match op.kind {
            CfBr => vec![&op.operands],
            CfCondBr => vec![op.get_operands(cf::TRUE_OPERANDS), op.get_operands(cf::FALSE_OPERANDS)],
            CfSwitch => {
                let cases = self.split_segments(cf::CASE_OPERANDS, cf::CASE_SEGMENTS)?;
                let values = match op.get_attribute(cf::CASE_VALUES) {
                    Some(Attribute::DenseElements(ty, _)) => self.op.module.types.compute_dense_layout(*ty),
                    _ => None,
                };
                require!(
                    self,
                    values.map_or(0, |layout| layout.element_count) == cases.len(),
                    "needs a value for each case"
                );
                values.map_or(Ok(()), |layout| {
                    self.check_types_match("cases", &[layout.scalar], &[self.get_operand_type(0)])
                })?;
                [vec![op.get_operands(cf::DEFAULT_OPERANDS)], cases].concat()
            }
            FirSelect | FirSelectCase | FirSelectRank | FirSelectType => {
                self.split_segments(fir::TARGET_ARGS, fir::TARGET_SEGMENTS)?
            }
            _ => Vec::new(),
        };
        require!(self, op.successors.len() == passed.len(), "needs {} successors", passed.len());
        op.successors.iter().zip(passed).try_for_each(|(&block, passed)| {
            self.check_types_match(
                "branch operands",
                &self.collect_types(passed),
                &self.collect_types(&self.op.module[block].arguments),
            )
        })
    }

    /// Splits the operands of `group` into segments, whose lengths are in the dense array `sizes`.
    pub(super) fn split_segments(
        self,
        group: OperandGroup,
        sizes: AttributeKey<keys::Integers>,
    ) -> Result<Vec<&'m [ValueId]>> {
        let mut rest = self.op.get_operands(group);
        let take = |&size: &i64| rest.split_off(..usize::try_from(size).ok()?);
        let pieces = self.op.get_attribute(sizes).iter().map(take).collect::<Option<_>>();
        pieces
            .filter(|_| rest.is_empty())
            .ok_or_else(|| create_error(self.op, format_args!("has `{sizes}` that do not fit its operands")))
    }

    fn check_call(self) -> Result {
        let op = self.op;
        let (callee, arguments) = match op.kind {
            FuncCall => {
                (self.resolve_symbol(func::CALLEE, FuncFunc)?.get_attribute(func::FUNCTION_TYPE), &op.operands[..])
            }
            FirCall if op.attributes.contains(func::CALLEE) => return Ok(()),
            FuncCallIndirect | FirCall => {
                require!(self, !op.operands.is_empty(), "needs a callee");
                (Some(self.get_operand_type(0)), &op.operands[1..])
            }
            FuncConstant => {
                let expected = self.resolve_symbol(func::FUNCTION, FuncFunc)?.get_attribute(func::FUNCTION_TYPE);
                return self.check_types_match("a result", &[self.get_result_type()], expected.as_slice());
            }
            _ => return Ok(()),
        };
        let (inputs, results) = self.get_function_type(callee)?;
        self.check_types_match("arguments", &self.collect_types(arguments), inputs)?;
        self.check_types_match("results", &self.collect_types(&op.results), results)
    }

    fn get_function_type(self, ty: Option<Type>) -> Result<(&'m [Type], &'m [Type])> {
        match ty.map(|ty| self.get_type_kind(ty)) {
            Some(TypeKind::Function { inputs, results }) if self.op.kind != LlvmFunc => Ok((inputs, results)),
            Some(TypeKind::LlvmFunction { inputs, result, .. }) if self.op.kind == LlvmFunc => {
                Ok((inputs, result.as_slice()))
            }
            _ => Err(create_error(self.op, "needs the type of a function")),
        }
    }

    /// Checks the bound counts of a loop, and that results match the loop-carried values.
    fn check_structured_op(self) -> Result {
        let op = self.op;
        let carried = match op.kind {
            ScfFor => op.get_operands(scf::INIT_ARGS).to_vec(),
            AffineFor => op.get_operands(affine::INITIAL_VALUES).to_vec(),
            FirDoLoop | FirIterateWhile => {
                let index = op.get_attribute(fir::FINAL_VALUE).then_some(op.operands[0]);
                index
                    .iter()
                    .chain(op.get_operands(fir::ITERATE_IN))
                    .chain(op.get_operands(scf::INIT_ARGS))
                    .copied()
                    .collect()
            }
            ScfParallel | FirDoConcurrentLoop => {
                let rank = self.count_operands(scf::STEP);
                let has_matching_counts =
                    self.count_operands(scf::LOWER_BOUND) == rank && self.count_operands(scf::UPPER_BOUND) == rank;
                require!(
                    self,
                    rank > 0 && has_matching_counts,
                    "needs a lower bound, an upper bound and a step for each index"
                );
                op.get_operands(scf::INIT_VALS).to_vec()
            }
            ScfForall => {
                let rank = op.get_attribute(scf::STATIC_STEP).len();
                self.check_mixed_values(scf::DYNAMIC_LOWER_BOUND, scf::STATIC_LOWER_BOUND, rank)?;
                self.check_mixed_values(scf::DYNAMIC_UPPER_BOUND, scf::STATIC_UPPER_BOUND, rank)?;
                self.check_mixed_values(scf::DYNAMIC_STEP, scf::STATIC_STEP, rank)?;
                op.get_operands(scf::OUTPUTS).to_vec()
            }
            ScfIf | FirIf | AffineIf => {
                require!(
                    self,
                    op.results.is_empty() || !op.region(1).is_empty(),
                    "has results, and so needs an `else`"
                );
                return Ok(());
            }
            ScfIndexSwitch => {
                require!(
                    self,
                    op.get_attribute(scf::CASES).len() + 1 == op.regions.len(),
                    "needs a region for each case"
                );
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.check_types_match("results", &self.collect_types(&op.results), &self.collect_types(&carried))
    }

    /// The dense array `constants` must have `rank` entries, with one operand in `group` for each dynamic entry.
    pub(super) fn check_mixed_values(
        self,
        group: OperandGroup,
        constants: AttributeKey<keys::Integers>,
        rank: usize,
    ) -> Result {
        let values = self.op.get_attribute(constants);
        let dynamic_count = values.iter().filter(|&&value| value == DYNAMIC).count();
        require!(
            self,
            values.len() == rank && dynamic_count == self.count_operands(group),
            "needs {rank} values for `{group}`"
        );
        Ok(())
    }

    fn check_region(self, index: usize) -> Result {
        if matches!(self.op.kind, FuncFunc | LlvmFunc) {
            self.get_function_type(self.op.get_attribute(func::FUNCTION_TYPE))?;
        }
        if self.op.region(index).is_empty() {
            return Ok(());
        }
        if let Some(expected) = self.get_expected_arguments(index)? {
            self.check_types_match("region arguments", &self.get_argument_types(index), &expected)?;
        }
        if !self.op.kind.needs_terminators() {
            return Ok(());
        }
        let (kinds, yielded) = self.get_expected_exit(index)?;
        for last in self.iter_exits(index) {
            let verifier = Self { op: last, ..self };
            require!(verifier, kinds.contains(&last.kind), "cannot end this region of `{}`", self.op.name());
            if let Some(yielded) = &yielded {
                let operands = last.operands.get(usize::from(last.kind == ScfCondition)..).unwrap_or_default();
                verifier.check_types_match("operands", &self.collect_types(operands), yielded)?;
            }
        }
        Ok(())
    }

    /// The terminators by which control leaves the region at `index`.
    pub(super) fn iter_exits(self, index: usize) -> impl Iterator<Item = Op<'m>> {
        let module = self.op.module;
        let terminators = self.op.region(index).iter().filter_map(move |&block| module.operations(block).next_back());
        terminators.filter(|last| {
            last.successors.is_empty()
                && !matches!(last.kind, Unknown | FirUnreachable | LlvmUnreachable | UbUnreachable)
        })
    }

    /// The types of a region's arguments; none if the operation's own rules say what they are.
    fn get_expected_arguments(self, index: usize) -> Result<Option<Vec<Type>>> {
        let op = self.op;
        let collect_group_types = |groups: &[OperandGroup]| {
            groups.iter().flat_map(|&group| self.collect_types(op.get_operands(group))).collect()
        };
        Ok(Some(match op.kind {
            FuncFunc | LlvmFunc => self.get_function_type(op.get_attribute(func::FUNCTION_TYPE))?.0.to_vec(),
            AccComputeRegion => collect_group_types(&[acc::LAUNCH_OPERANDS, acc::INPUT_OPERANDS]),
            AffineFor => {
                let index = op.module.types.find_interned(&TypeKind::Index);
                index.into_iter().chain(self.collect_types(op.get_operands(affine::INITIAL_VALUES))).collect()
            }
            AffineParallel => {
                let index = op.module.types.find_interned(&TypeKind::Index);
                op.get_attribute(affine::STEPS).iter().filter_map(|_| index).collect()
            }
            ScfFor | FirDoLoop | FirIterateWhile => {
                collect_group_types(&[scf::LOWER_BOUND, fir::ITERATE_IN, scf::INIT_ARGS])
            }
            ScfParallel | FirDoConcurrentLoop => {
                collect_group_types(&[scf::LOWER_BOUND, fir::LOCAL_VARS, fir::REDUCE_VARS])
            }
            ScfForall => {
                let index = op.module.types.find_interned(&TypeKind::Index);
                let indices = op.get_attribute(scf::STATIC_STEP).iter().filter_map(|_| index);
                indices.chain(self.collect_types(op.get_operands(scf::OUTPUTS))).collect()
            }
            ScfWhile => self.collect_types(if index == 0 { &op.operands[..] } else { &op.results[..] }),
            ScfReduce => {
                require!(self, op.regions.len() == op.operands.len(), "needs a region for each operand");
                vec![self.get_operand_type(index); 2]
            }
            MemrefGenericAtomicRmw => vec![self.get_result_type()],
            AccLoop
            | AccAtomicUpdate
            | AccPrivateRecipe
            | AccFirstprivateRecipe
            | AccReductionRecipe
            | LinalgGeneric
            | LinalgNamed
            | FirLocal
            | FirDeclareReduction => return Ok(None),
            _ if op.name().starts_with("hlfir.") => return Ok(None),
            _ => Vec::new(),
        }))
    }

    /// The terminators that may leave a region, and the types of their operands, if these are fixed.
    fn get_expected_exit(self, index: usize) -> Result<(&'static [OpKind], Option<Vec<Type>>)> {
        let op = self.op;
        let results = Some(self.collect_types(&op.results));
        Ok(match op.kind {
            FuncFunc | LlvmFunc => (
                &[FuncReturn, LlvmReturn],
                Some(self.get_function_type(op.get_attribute(func::FUNCTION_TYPE))?.1.to_vec()),
            ),
            AffineFor | AffineIf | AffineParallel => (&[AffineYield], results),
            LinalgGeneric | LinalgNamed => (&[LinalgYield], None),
            AccComputeRegion | AccReductionInit | AccReductionCombineRegion => (&[AccYield], results),
            HlfirElemental => (&[HlfirYieldElement], None),
            _ if op.name().starts_with("hlfir.") => (&[FirEnd, HlfirYield, HlfirElementalAddr, HlfirElsewhere], None),
            ScfWhile if index == 0 => (&[ScfCondition], results),
            ScfWhile => (&[ScfYield], Some(self.collect_types(&op.operands))),
            ScfFor | ScfIf | ScfIndexSwitch | ScfExecuteRegion => (&[ScfYield], results),
            ScfParallel => (&[ScfReduce], results),
            ScfReduce => (&[ScfReduceReturn], Some(vec![self.get_operand_type(index)])),
            ScfForall => (&[ScfForallInParallel], None),
            MemrefAllocaScope => (&[MemrefAllocaScopeReturn], results),
            MemrefGenericAtomicRmw => (&[MemrefAtomicYield], results),
            FirDoLoop | FirIf | FirIterateWhile => (&[FirResult], results),
            FirDoConcurrent => (&[FirDoConcurrentLoop], None),
            FirGlobal => (&[FirHasValue], None),
            LlvmMlirGlobal => (&[LlvmReturn], op.get_attribute(llvm::GLOBAL_TYPE).map(|ty| vec![ty])),
            FirTypeInfo => (&[FirEnd], None),
            FirLocal | FirDeclareReduction => (&[FirYield], None),
            AccAtomicUpdate => (&[AccYield], Some(self.get_argument_types(0))),
            AccLoop => (&[AccYield, AccTerminator], results),
            AccParallel | AccSerial | AccPrivateRecipe | AccFirstprivateRecipe | AccReductionRecipe => {
                (&[AccYield, AccTerminator], None)
            }
            _ => (&[AccTerminator], None),
        })
    }
}
