//! The `atomic` construct. Its statement stays as it is, and the accesses to its variable `x` become atomic.

use hashbrown::HashMap;

use super::Result;
use super::cfg::{list_operations, redirect_block, remove_unreachable_blocks};
use super::directive::DirectiveRaiser;
use super::expression::{are_equivalent, find_load, is_temporary, strip_conversions};
use crate::frontend::directive::ClauseKind;
use crate::ir::OpKind::*;
use crate::ir::{BlockId, Module, Op, OpBuilder, OpId, ValueId, llvm};

impl DirectiveRaiser<'_, '_> {
    pub fn raise_atomic(&mut self, begin: OpId) -> Result {
        let directive = self.directive;
        let statement = self.find_construct_statement()?;
        let forms = [ClauseKind::Read, ClauseKind::Write, ClauseKind::Capture];
        let form = forms.into_iter().find(|&kind| directive.has_clause(kind)).unwrap_or(ClauseKind::Update);
        let accesses = find_atomic_accesses(self.module, &statement.blocks, form).ok_or_else(|| {
            directive.position.create_error(format!("the statement does not have one of the forms of `atomic {form}`"))
        })?;
        let condition = self.emit_condition(ClauseKind::If, begin);
        for access in accesses {
            make_atomic(self.module, access, condition, &statement.blocks);
        }
        let region = self.get_region();
        let begin_block = self.module[begin].block().expect("a reachable marker is in a block");
        redirect_block(self.module, begin_block, statement.entry);
        remove_unreachable_blocks(self.module, region);
        Ok(())
    }
}

/// The loads and stores of `x` in `blocks`, if they have the `form` that is the directive's clause.
fn find_atomic_accesses(module: &Module, blocks: &[BlockId], form: ClauseKind) -> Option<Vec<OpId>> {
    let operations = list_operations(module, blocks);
    let is_assignment = |op: &Op<'_>| op.kind == LlvmStore && !is_temporary(module, op.operands[1]);
    let stores: Vec<_> = operations.iter().copied().filter(is_assignment).collect();
    let list_loads = |store: Op<'_>| -> Vec<Op<'_>> {
        let reads_target =
            |op: &Op<'_>| op.kind == LlvmLoad && are_equivalent(module, op.operands[0], store.operands[1]);
        operations.iter().copied().filter(reads_target).collect()
    };
    // A subscript such as `n++` has a store of its own, which precedes that of the statement.
    let store = match (form, &stores[..]) {
        (ClauseKind::Read, [.., store]) => return Some(vec![find_source_load(module, store.operands[0])?.id]),
        (ClauseKind::Write, [.., store]) => return Some(vec![store.id]),
        (ClauseKind::Update, [.., store]) => *store,
        (ClauseKind::Capture, [.., first, second]) => {
            let find_first_load = |&store: &Op<'_>| {
                let load = *list_loads(store).first()?;
                operations.iter().position(|op| op.id == load.id)
            };
            [*first, *second].into_iter().min_by_key(|store| find_first_load(store).unwrap_or(usize::MAX))?
        }
        _ => return None,
    };
    let loads = list_loads(store);
    (!loads.is_empty()).then(|| loads.iter().map(|load| load.id).chain([store.id]).collect())
}

/// The load that `value` is a conversion of. A conversion to `bool` is a comparison with zero.
fn find_source_load(module: &Module, value: ValueId) -> Option<Op<'_>> {
    find_load(module, value).or_else(|| {
        let comparison = module.get_defining_op(strip_conversions(module, value))?;
        matches!(comparison.kind, ArithCmpi | ArithCmpf).then(|| find_load(module, comparison.operands[0]))?
    })
}

/// Makes `access` atomic, or with a `condition`, selects between an atomic and a non-atomic copy of it.
fn make_atomic(module: &mut Module, access: OpId, condition: Option<ValueId>, blocks: &[BlockId]) {
    let original = module[access].clone();
    let mut builder = OpBuilder::before(module, access);
    let ordering = builder.create_atomic_ordering();
    let Some(condition) = condition else { return module[access].attributes.insert(llvm::ORDERING, ordering) };
    let result_types: Vec<_> = original.results.iter().map(|&result| builder.module.type_of(result)).collect();
    let conditional = builder.emit_op(ScfIf, &[condition], &result_types);
    for ordering in [Some(ordering), None] {
        let region = module.append_region(conditional);
        let block = module.create_block();
        module.append_block(region, block);
        let mut builder = OpBuilder::at_end(module, block, original.location);
        let copy = builder.emit_op(original.kind, &original.operands, &result_types);
        let results = builder.module[copy].results.clone();
        builder.emit_op(ScfYield, &results, &[]);
        if let Some(ordering) = ordering {
            module[copy].attributes.insert(llvm::ORDERING, ordering);
        }
    }
    module.remove_op(access);
    let replacements: HashMap<_, _> =
        original.results.iter().copied().zip(module[conditional].results.clone()).collect();
    module.replace_uses(blocks, &replacements);
}
