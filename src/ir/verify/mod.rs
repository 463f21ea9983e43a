//! The verifier. Later stages rely on its rules, and index operands, results and regions without checks.

mod acc;
mod acc_codegen;
mod acc_regions;
mod affine;
mod clauses;
mod control;
mod dominance;
mod fir;
mod llvm;
mod memref;
mod scalar;
mod shape;
mod types;

use hashbrown::HashMap;

use super::{LlvmRelease, Location, Module, Op, OpId, OpKind, Type, TypeKind, ValueId};
use crate::ir::keys::{AttributeKey, OperandGroup};
use crate::ir::{keys, symbol};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct VerifyError {
    pub message: String,
    /// The location of the invalid operation, or else of the nearest ancestor that has one.
    pub location: Option<Location>,
}

type Result<T = ()> = std::result::Result<T, VerifyError>;

/// Checks `module`. With a `release`, that release's rules apply, and syntax that it lacks is rejected.
pub fn verify(module: &Module, release: Option<LlvmRelease>) -> Result {
    if let Some(release) = release
        && let Some(old) = module.upgrades.iter().find(|upgrade| upgrade.last_release < release)
    {
        let message = format!("LLVM {release} does not accept {}; LLVM {} was the last to", old.form, old.last_release);
        return Err(VerifyError { message, location: old.location });
    }
    if let Some(release) = release
        && let Some(new) = module.newer_syntax.iter().find(|syntax| syntax.first_release > release)
    {
        let message =
            format!("LLVM {release} does not accept {}; LLVM {} was the first to", new.form, new.first_release);
        return Err(VerifyError { message, location: new.location });
    }
    verify_units(module, &module.units, release)
}

/// Checks the types of `module`, and the operations of `units`.
pub fn verify_units(module: &Module, units: &[OpId], release: Option<LlvmRelease>) -> Result {
    types::check_types(module)?;
    units.iter().try_for_each(|&unit| {
        let op = module.op(unit);
        OpVerifier { op, release, symbols: &SymbolScope::new() }.check_recursively()?;
        dominance::check_dominance(op)
    })
}

type SymbolScope<'m> = HashMap<&'m str, Op<'m>>;

/// Verifies one operation.
#[derive(Clone, Copy)]
struct OpVerifier<'s, 'm> {
    op: Op<'m>,
    release: Option<LlvmRelease>,
    /// The symbols of the nearest enclosing module.
    symbols: &'s SymbolScope<'m>,
}

/// Rejects the operation unless the condition is true. The message follows the operation's name.
macro_rules! require {
    ($verifier:expr, $condition:expr, $($message:tt)+) => {{
        let is_satisfied: bool = $condition;
        if !is_satisfied {
            return Err($crate::ir::verify::create_error($verifier.op, format_args!($($message)+)));
        }
    }};
}
use require;

#[cold]
fn create_error(op: Op<'_>, problem: impl std::fmt::Display) -> VerifyError {
    let location = std::iter::once(op).chain(op.ancestors()).find_map(|item| item.location);
    VerifyError { message: format!("`{}` {problem}", op.name().escape_debug()), location }
}

impl<'m> OpVerifier<'_, 'm> {
    /// Checks the operation, and then those inside it.
    fn check_recursively(self) -> Result {
        self.check_signature()?;
        match self.op.kind.name().split_once('.') {
            Some(("acc", _)) => self.check_acc_op()?,
            Some(("fir", _)) => self.check_fir_op()?,
            Some(("memref", _)) => self.check_memref_op()?,
            Some(("affine", _)) => self.check_affine_op()?,
            Some(("llvm" | "vector", _)) => self.check_llvm_or_vector_op()?,
            _ => self.check_scalar_op()?,
        }
        self.check_control_flow()?;

        let mut own = SymbolScope::new();
        if self.op.kind == OpKind::BuiltinModule {
            for op in self.op.children() {
                if let Some(name) = op.get_attribute(symbol::NAME) {
                    require!(Self { op, ..self }, own.insert(name, op).is_none(), "defines `@{name}` a second time");
                }
            }
        }
        let symbols = if self.op.kind == OpKind::BuiltinModule { &own } else { self.symbols };
        self.op.children().try_for_each(|op| OpVerifier { op, symbols, ..self }.check_recursively())
    }

    fn type_of(self, value: ValueId) -> Type {
        self.op.module.type_of(value)
    }

    fn collect_types(self, values: &[ValueId]) -> Vec<Type> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    fn get_type_kind(self, ty: Type) -> &'m TypeKind {
        &self.op.module.types[ty]
    }

    /// The type of the operand at `index`.
    fn get_operand_type(self, index: usize) -> Type {
        self.type_of(self.op.operands[index])
    }

    /// The type of the first result.
    fn get_result_type(self) -> Type {
        self.type_of(self.op.results[0])
    }

    fn count_operands(self, group: OperandGroup) -> usize {
        self.op.get_operands(group).len()
    }

    /// The types of the arguments of the region at `index`.
    fn get_argument_types(self, index: usize) -> Vec<Type> {
        self.op
            .region(index)
            .first()
            .map_or_else(Vec::new, |&entry| self.collect_types(&self.op.module[entry].arguments))
    }

    /// Requires `actual` to equal `expected`. `description` names the values in the message.
    fn check_types_match(self, description: &str, actual: &[Type], expected: &[Type]) -> Result {
        let list = |types: &[Type]| {
            types.iter().map(|&ty| self.op.module.types.format_brief(ty)).collect::<Vec<_>>().join(", ")
        };
        require!(
            self,
            actual == expected,
            "has {description} of type ({}), where ({}) is expected",
            list(actual),
            list(expected)
        );
        Ok(())
    }

    /// The operation of this kind that a symbol attribute names.
    fn resolve_symbol(self, attribute: AttributeKey<keys::Text>, kind: OpKind) -> Result<Op<'m>> {
        let name = self.op.get_attribute(attribute).unwrap_or_default();
        let actual = self.symbols.get(name).copied().filter(|op| op.kind == kind);
        actual.ok_or_else(|| {
            create_error(
                self.op,
                format_args!("names `@{name}`, but this module has no `{}` of that name", kind.name()),
            )
        })
    }
}
