//! The changes that mutation tests make to flang's IR. Each has the effect of an edit of one directive in the source.

use accsim::ir::OpKind::*;
use accsim::ir::keys::OperandGroup;
use accsim::ir::{Module, Op, OpId, OpKind, Operation, ValueId, acc};

#[derive(Clone, Debug, strum::IntoStaticStr)]
pub enum Mutation {
    /// Removes these data entry operations.
    DropData(Vec<OpId>),
    WeakenCopy {
        entry: OpId,
        copies_in: bool,
        copies_out: bool,
    },
    DropPrivate(OpId),
    DropReduction(OpId),
    DropAtomic(OpId),
    DropRoutine(OpId),
    /// Removes a `wait` directive, or the `wait` clause of this directive.
    DropWait(OpId),
    /// Moves the body and the clauses of the first `parallel` construct into the second.
    MergeRegions(OpId, OpId),
}

/// The operand groups that list the results of data entry operations.
const CLAUSE_GROUPS: [OperandGroup; 4] =
    [acc::DATA_OPERANDS, acc::PRIVATE_OPERANDS, acc::FIRSTPRIVATE_OPERANDS, acc::REDUCTION_OPERANDS];

pub fn list_data_mutations(module: &Module) -> Vec<Mutation> {
    let mut mutations = Vec::new();
    module.op(module.units[0]).walk(&mut |op| {
        // Without its clause, a module's variable would still be marked as declared.
        if op.kind == AccDeclareExit || op.parent().is_some_and(|parent| parent.kind == AccGlobalCtor) {
            return;
        }
        let entries = op.get_operands(acc::DATA_OPERANDS).iter().filter_map(|&operand| module.get_defining_op(operand));
        let entries: Vec<_> = entries.filter(|entry| !entry.get_attribute(acc::IMPLICIT)).collect();
        if entries.len() > 1 {
            mutations.push(Mutation::DropData(entries.iter().map(|entry| entry.id).collect()));
        }
        for entry in entries {
            mutations.push(Mutation::DropData(vec![entry.id]));
            if entry.get_attribute(acc::DATA_CLAUSE) == Some("acc_copy") {
                let weaken = |(copies_in, copies_out)| Mutation::WeakenCopy { entry: entry.id, copies_in, copies_out };
                mutations.extend([(true, false), (false, true), (false, false)].map(weaken));
            }
        }
    });
    mutations
}

pub fn list_parallelism_mutations(module: &Module) -> Vec<Mutation> {
    let mut mutations = Vec::new();
    module.op(module.units[0]).walk(&mut |op| {
        match op.kind {
            AccPrivate if !op.get_attribute(acc::IMPLICIT) => mutations.push(Mutation::DropPrivate(op.id)),
            AccReduction => mutations.push(Mutation::DropReduction(op.id)),
            AccRoutine
                if op.location.is_some_and(|location| !module.get_file_name(location.file).ends_with(".mod")) =>
            {
                mutations.push(Mutation::DropRoutine(op.id))
            }
            AccParallel => {
                mutations.extend(find_adjacent_region(op).map(|next| Mutation::MergeRegions(op.id, next.id)))
            }
            _ if is_atomic(op) && !op.parent().is_some_and(is_atomic) => mutations.push(Mutation::DropAtomic(op.id)),
            _ => {}
        }
        let has_bare_wait = op.get_attribute(acc::WAIT) || op.attributes.contains(acc::WAIT_ONLY);
        if op.kind == AccWait || has_bare_wait || !op.get_operands(acc::WAIT_OPERANDS).is_empty() {
            mutations.push(Mutation::DropWait(op.id));
        }
    });
    mutations
}

fn is_atomic(op: Op<'_>) -> bool {
    matches!(op.kind, AccAtomicRead | AccAtomicWrite | AccAtomicUpdate | AccAtomicCapture)
}

/// The `parallel` construct that follows `first` with no statement between them, if neither has `if`, `async` or `wait`.
fn find_adjacent_region(first: Op<'_>) -> Option<Op<'_>> {
    let is_mergeable = |op: Op<'_>| {
        let groups = [acc::IF_COND, acc::SELF_COND, acc::ASYNC_OPERANDS, acc::WAIT_OPERANDS];
        op.kind == AccParallel
            && op.region(0).len() == 1
            && groups.into_iter().all(|group| op.get_operands(group).is_empty())
            && !op.attributes.contains(acc::ASYNC_ONLY)
            && !op.attributes.contains(acc::WAIT_ONLY)
    };
    let is_statement = |op: &Op<'_>| {
        !op.kind.is_data_exit() && (op.results.is_empty() || op.kind == FirCall || !op.regions.is_empty())
    };
    let second =
        first.module.operations(first.block()?).skip_while(|op| op.id != first.id).skip(1).find(is_statement)?;
    (is_mergeable(first) && is_mergeable(second)).then_some(second)
}

impl Mutation {
    /// The operation whose line identifies the mutation.
    pub fn get_subject(&self) -> OpId {
        match *self {
            Self::DropData(ref entries) => entries[0],
            Self::WeakenCopy { entry: op, .. } | Self::MergeRegions(op, _) => op,
            Self::DropPrivate(op)
            | Self::DropReduction(op)
            | Self::DropAtomic(op)
            | Self::DropRoutine(op)
            | Self::DropWait(op) => op,
        }
    }

    pub fn apply_to(&self, module: &mut Module) {
        match *self {
            Self::DropData(ref entries) => entries.iter().for_each(|&entry| drop_clause(module, entry)),
            Self::WeakenCopy { entry, copies_in, copies_out } => weaken_copy(module, entry, copies_in, copies_out),
            Self::DropPrivate(entry) => drop_clause(module, entry),
            Self::DropReduction(entry) => drop_reduction(module, entry),
            Self::DropAtomic(op) => drop_atomic(module, op),
            Self::DropRoutine(op) => module.remove_op(op),
            Self::DropWait(op) => drop_wait(module, op),
            Self::MergeRegions(first, second) => merge_regions(module, first, second),
        }
    }
}

fn find_users(module: &Module, entry: OpId) -> Vec<(OpId, OpKind)> {
    let result = module[entry].results[0];
    let mut users = Vec::new();
    let scope = module.op(entry).parent().unwrap();
    scope.walk(&mut |op| users.extend(op.operands.contains(&result).then_some((op.id, op.kind))));
    users
}

fn replace_operand(module: &mut Module, user: OpId, old: ValueId, new: ValueId) {
    for operand in &mut module[user].operands {
        if *operand == old {
            *operand = new;
        }
    }
}

fn drop_clause(module: &mut Module, entry: OpId) {
    let variable = module[entry].operands[0];
    let result = module[entry].results[0];
    for (user, kind) in find_users(module, entry) {
        if kind.is_data_exit() {
            module.remove_op(user);
        } else if kind == AccDeclareEnter {
            module[user].operands.retain(|operand| *operand != result);
            let declaration = module.get_defining_op(variable).unwrap().id;
            module[declaration].attributes.take(acc::DECLARE);
        } else if let Some(group) =
            CLAUSE_GROUPS.into_iter().find(|&group| module[user].get_operands(group).contains(&result))
        {
            let mut listed = module[user].get_operands(group).to_vec();
            listed.retain(|&operand| operand != result);
            module[user].set_operands(group, &listed);
        } else {
            replace_operand(module, user, result, variable);
        }
    }
    module.remove_op(entry);
}

fn weaken_copy(module: &mut Module, entry: OpId, copies_in: bool, copies_out: bool) {
    if !copies_in {
        module[entry].kind = AccCreate;
    }
    // A clause with no exit operation is released with its construct (FL-20).
    for (user, kind) in find_users(module, entry) {
        if kind == AccCopyout && !copies_out {
            module.remove_op(user);
        }
    }
}

/// Also removes the `copy` that the clause implies on a combined construct (IMP-7).
fn drop_reduction(module: &mut Module, id: OpId) {
    let entry = module.op(id);
    let listed = entry.parent().unwrap().get_operands(acc::DATA_OPERANDS);
    let is_implied = |other: &Op<'_>| {
        other.get_attribute(acc::DATA_CLAUSE) == Some("acc_reduction") && other.location == entry.location
    };
    let implied = listed.iter().filter_map(|&operand| module.get_defining_op(operand)).find(is_implied).map(|op| op.id);
    for entry in [id].into_iter().chain(implied) {
        drop_clause(module, entry);
    }
}

/// Inserts an operation before `anchor`.
fn insert_op(module: &mut Module, anchor: OpId, kind: OpKind, operands: &[ValueId]) -> OpId {
    let mut operation = Operation::new(kind, module[anchor].location);
    operation.operands = operands.into();
    let op = module.create_op(operation);
    module.insert_before(anchor, op);
    op
}

fn insert_load(module: &mut Module, anchor: OpId, address: ValueId) -> ValueId {
    let load = insert_op(module, anchor, FirLoad, &[address]);
    module.append_result(load, module.types.get_pointee(module.type_of(address)).unwrap())
}

/// Moves the operations of the only block of `parent` to before `anchor`. Returns them, and the block's terminator.
fn move_body(module: &mut Module, parent: OpId, anchor: OpId) -> (Vec<OpId>, OpId) {
    let mut body: Vec<_> = module.op(parent).children().map(|op| op.id).collect();
    let terminator = body.pop().unwrap();
    body.iter().for_each(|&op| module.insert_before(anchor, op));
    (body, terminator)
}

fn drop_atomic(module: &mut Module, id: OpId) {
    let operands = module[id].operands.clone();
    match module[id].kind {
        AccAtomicWrite => drop(insert_op(module, id, FirStore, &[operands[1], operands[0]])),
        AccAtomicRead => {
            let value = insert_load(module, id, operands[0]);
            let conversion = insert_op(module, id, FirConvert, &[value]);
            let value =
                module.append_result(conversion, module.types.get_pointee(module.type_of(operands[1])).unwrap());
            insert_op(module, id, FirStore, &[value, operands[1]]);
        }
        AccAtomicUpdate => {
            let argument = module[module.op(id).region(0)[0]].arguments[0];
            let old_value = insert_load(module, id, operands[0]);
            let (body, terminator) = move_body(module, id, id);
            body.into_iter().chain([terminator]).for_each(|op| replace_operand(module, op, argument, old_value));
            insert_op(module, id, FirStore, &[module[terminator].operands[0], operands[0]]);
        }
        _ => move_body(module, id, id).0.into_iter().for_each(|statement| drop_atomic(module, statement)),
    }
    module.remove_op(id);
}

fn drop_wait(module: &mut Module, id: OpId) {
    if module[id].kind == AccWait {
        return module.remove_op(id);
    }
    module[id].set_operands(acc::WAIT_OPERANDS, &[]);
    let names = [acc::WAIT.name(), acc::WAIT_ONLY.name(), acc::WAIT_DEVICE_TYPES.name()];
    module[id].attributes.retain(|name, _| !names.contains(&name));
}

fn merge_regions(module: &mut Module, first: OpId, second: OpId) {
    let between = module
        .operations(module[first].block().unwrap())
        .skip_while(|op| op.id != first)
        .take_while(|op| op.id != second);
    let exits: Vec<_> = between.filter(|op| op.kind.is_data_exit()).map(|op| op.id).collect();
    exits.into_iter().for_each(|exit| module.insert_after(second, exit));
    for group in CLAUSE_GROUPS {
        let operands = [first, second].map(|op| module[op].get_operands(group)).concat();
        module[second].set_operands(group, &operands);
    }
    let anchor = module.op(second).children().next().unwrap().id;
    move_body(module, first, anchor);
    module.remove_op(first);
}
