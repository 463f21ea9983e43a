//! The `acc` dialect's data operations and directives.

use hashbrown::HashSet;

use super::{OpVerifier, Result, create_error, require};
use crate::ir::OpKind::{self, *};
use crate::ir::keys::OperandGroup;
use crate::ir::{Attribute, LlvmRelease, Type, TypeKind, acc, enums, source};

const STRUCTURED: &[OpKind] =
    &[AccAttach, AccCopyin, AccCreate, AccDeviceptr, AccGetdeviceptr, AccNocreate, AccPresent];
const DECLARED: &[OpKind] =
    &[AccCopyin, AccCreate, AccDeviceptr, AccGetdeviceptr, AccPresent, AccDeclareDeviceResident, AccDeclareLink];

impl OpVerifier<'_, '_> {
    pub(super) fn check_acc_op(self) -> Result {
        let op = self.op;
        self.check_release()?;
        self.check_clauses()?;
        let has_operands = self.count_operands(acc::DATA_OPERANDS) > 0;
        match op.kind {
            kind if kind.is_data_entry() || kind.is_data_exit() => self.check_data_operation()?,
            AccBounds => {
                require!(
                    self,
                    self.count_operands(acc::EXTENT) + self.count_operands(acc::UPPERBOUND) > 0,
                    "needs an extent or an upper bound"
                );
            }
            AccParallel | AccSerial | AccKernels => {
                require!(
                    self,
                    op.results.is_empty() || op.get_attribute(source::COMPUTE_REGION),
                    "cannot have results"
                );
                self.check_defining_ops(acc::DATA_OPERANDS, STRUCTURED)?;
            }
            AccData => {
                let has_clause = !op.operands.is_empty() || op.attributes.contains(acc::DEFAULT);
                require!(self, has_clause, "needs an operand or the attribute `defaultAttr`");
                self.check_defining_ops(acc::DATA_OPERANDS, STRUCTURED)?;
            }
            AccEnterData | AccExitData | AccUpdate | AccHostData | AccDeclare | AccDeclareEnter | AccDeclareExit => {
                require!(self, has_operands || self.count_operands(acc::TOKEN) > 0, "needs at least one data operand");
                match op.kind {
                    AccEnterData => self.check_defining_ops(acc::DATA_OPERANDS, &[AccAttach, AccCopyin, AccCreate])?,
                    AccExitData => self.check_defining_ops(acc::DATA_OPERANDS, STRUCTURED)?,
                    AccUpdate => self.check_defining_ops(acc::DATA_OPERANDS, &[AccUpdateDevice, AccGetdeviceptr])?,
                    AccHostData => self.check_defining_ops(acc::DATA_OPERANDS, &[AccUseDevice])?,
                    _ => self.check_declare()?,
                }
            }
            AccInit | AccShutdown | AccSet => {
                let on_device = op.ancestors().any(|outer| outer.kind.is_compute_construct() || outer.kind == AccLoop);
                require!(self, !on_device, "cannot be nested in a compute construct or loop");
                let sets = self.count_operands(acc::DEFAULT_ASYNC) + self.count_operands(acc::DEVICE_NUM) > 0
                    || op.attributes.contains(acc::DEVICE_TYPE);
                require!(self, op.kind != AccSet || sets, "needs `default_async`, `device_num` or `device_type`");
            }
            _ => {
                self.check_acc_regions()?;
                self.check_codegen_op()?;
            }
        }
        for group in [acc::PRIVATE_OPERANDS, acc::FIRSTPRIVATE_OPERANDS, acc::REDUCTION_OPERANDS] {
            let mut seen = HashSet::new();
            require!(
                self,
                op.get_operands(group).iter().all(|value| seen.insert(value)),
                "lists a value twice in `{group}`"
            );
        }
        Ok(())
    }

    /// The upgrade creates data operations and recipes from LLVM 16's lists, so those are accepted for every release.
    fn check_release(self) -> Result {
        let op = self.op;
        let operator = op.get_attribute(acc::REDUCTION_OPERATOR).unwrap_or_default();
        let since = match op.kind {
            AccMapInfo => LlvmRelease::Llvm24,
            AccComputeRegion
            | AccGpuSharedMemory
            | AccOnDevice
            | AccParWidth
            | AccPredicateRegion
            | AccPrivateLocal
            | AccPrivatize
            | AccReductionAccumulate
            | AccReductionAccumulateArray
            | AccReductionCombine
            | AccReductionCombineRegion
            | AccReductionInit
            | AccUnwrapPrivate => LlvmRelease::Llvm23,
            _ if enums::get_base_operator(operator) != operator => LlvmRelease::Llvm23,
            AccKernelEnvironment | AccFirstprivateMap | AccGetExtent | AccGetLowerbound | AccGetStride
            | AccGetUpperbound => LlvmRelease::Llvm22,
            _ if op.attributes.contains(acc::MODIFIERS) => LlvmRelease::Llvm22,
            AccSet | AccRoutine | AccDeclare | AccCache | AccAtomicCapture | AccAtomicRead | AccAtomicUpdate
            | AccAtomicWrite => LlvmRelease::Llvm19,
            AccKernels | AccSerial | AccHostData | AccBounds | AccDeclareEnter | AccDeclareExit | AccGlobalCtor
            | AccGlobalDtor => LlvmRelease::Llvm17,
            _ => LlvmRelease::Llvm12,
        };
        match self.release {
            Some(release) if release < since => {
                Err(create_error(op, format_args!("is not in LLVM {release} in this form")))
            }
            _ => Ok(()),
        }
    }

    fn check_defining_ops(self, group: OperandGroup, kinds: &[OpKind]) -> Result {
        let is_allowed = |&value| {
            self.op
                .module
                .get_defining_op(value)
                .is_some_and(|op| kinds.contains(&op.kind) || op.kind == AccMapInfo && self.op.kind != AccHostData)
        };
        let names = || kinds.iter().map(|kind| format!("`{}`", kind.name())).collect::<Vec<_>>().join(", ");
        require!(
            self,
            self.op.get_operands(group).iter().all(is_allowed),
            "needs data operands that come from {}",
            names()
        );
        Ok(())
    }

    fn check_data_operation(self) -> Result {
        let op = self.op;
        let clause = op.get_attribute(acc::DATA_CLAUSE).unwrap_or_default();
        let any_clause = op.kind == AccGetdeviceptr || op.kind == AccCopyin && op.get_attribute(acc::IMPLICIT);
        let clauses = op.kind.get_data_clauses();
        require!(
            self,
            any_clause || clauses.contains(&clause),
            "cannot come from `{clause}`, only from {}",
            clauses.join(", ")
        );

        let modifiers: &[&str] = match op.kind {
            AccCopyin => &["readonly", "always", "alwaysin", "alwaysout", "capture"],
            AccCreate | AccCopyout => &["zero", "always", "alwaysin", "alwaysout", "capture"],
            AccDelete => &["zero", "readonly", "always", "alwaysin", "alwaysout", "capture"],
            AccCache => &["readonly"],
            _ => &[],
        };
        for modifier in op.get_attribute(acc::MODIFIERS).iter() {
            require!(
                self,
                op.kind == AccGetdeviceptr || modifiers.contains(&modifier),
                "cannot have the modifier `{modifier}`"
            );
        }

        if let Some(var) = op.get_operand(acc::VAR).map(|var| self.type_of(var)) {
            self.check_variable_type(var)?;
        }
        let recipe = match op.kind {
            AccPrivate => AccPrivateRecipe,
            AccFirstprivate => AccFirstprivateRecipe,
            AccReduction => AccReductionRecipe,
            kind if kind.is_data_entry() => {
                return self.check_types_match("a result", &[self.get_result_type()], &[self.get_operand_type(0)]);
            }
            _ => return Ok(()),
        };
        match op.attributes.find(acc::RECIPE) {
            Some(_) => self.resolve_symbol(acc::RECIPE, recipe).map(drop),
            // The C front end gives only the operator, which determines the recipe.
            None if op.kind == AccReduction && !op.attributes.contains(acc::REDUCTION_OPERATOR) => {
                Err(create_error(op, "needs a recipe"))
            }
            None => Ok(()),
        }
    }

    /// `ty` is the type of the operation's variable.
    pub(super) fn check_variable_type(self, ty: Type) -> Result {
        let is_pointer = matches!(self.get_type_kind(ty), TypeKind::MemRef { .. } | TypeKind::LlvmPointer(_));
        require!(
            self,
            !is_pointer || self.op.get_attribute(acc::VAR_TYPE) != Some(ty),
            "needs the element's type as `varType`"
        );
        Ok(())
    }

    /// Before LLVM 22, the definition of a declared variable needed the attribute `acc.declare`.
    fn check_declare(self) -> Result {
        self.check_defining_ops(acc::DATA_OPERANDS, DECLARED)?;
        if self.release.is_none_or(|release| release >= LlvmRelease::Llvm22) {
            return Ok(());
        }
        let module = self.op.module;
        for entry in self.op.get_operands(acc::DATA_OPERANDS).iter().filter_map(|&value| module.get_defining_op(value))
        {
            let Some(variable) = entry.get_operand(acc::VAR).and_then(|var| module.get_defining_op(var)) else {
                continue;
            };
            let declared = variable.get_attribute(acc::DECLARE);
            let declared = declared.ok_or_else(|| {
                create_error(self.op, "needs `acc.declare` on the operation that defines its variable")
            })?;
            let is_same =
                declared.find(acc::DATA_CLAUSE).and_then(Attribute::as_str) == entry.get_attribute(acc::DATA_CLAUSE);
            require!(self, is_same, "has another data clause than the `acc.declare` attribute of its variable");
            let implicit = !declared.read(acc::IMPLICIT) || entry.get_attribute(acc::IMPLICIT);
            require!(self, implicit, "needs an implicit data operation for a variable that is declared implicitly");
        }
        Ok(())
    }
}
