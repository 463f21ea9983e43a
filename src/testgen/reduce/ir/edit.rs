//! The edits that make a module smaller. Their results may be invalid.

use hashbrown::{HashMap, HashSet};

use crate::ir::{Module, Op, OpId, OpKind, ValueId, acc};

/// Lists the operations inside the units, each before its children.
pub fn list_operations(module: &Module) -> Vec<OpId> {
    let mut operations = Vec::new();
    for &unit in &module.units {
        module.op(unit).walk(&mut |op| operations.push(op.id));
    }
    operations
}

/// Returns the results and the block arguments that have not been removed.
fn collect_defined_values(module: &Module, operations: &[OpId]) -> HashSet<ValueId> {
    let mut values = HashSet::new();
    for &id in operations {
        let op = &module[id];
        values.extend(&op.results);
        for &block in op.regions.iter().flat_map(|&region| module.blocks(region)) {
            values.extend(&module[block].arguments);
        }
    }
    values
}

pub fn has_all_definitions(module: &Module) -> bool {
    let operations = list_operations(module);
    let defined = collect_defined_values(module, &operations);
    operations.iter().flat_map(|&id| &module[id].operands).all(|operand| defined.contains(operand))
}

/// Removes `operations`, and every operation that depends on their results, other than a terminator.
pub fn remove_operations(module: &mut Module, operations: &[OpId]) {
    let mut pending = operations.to_vec();
    while !pending.is_empty() {
        for &id in &pending {
            module.remove_op(id);
        }
        pending = list_operations(module);
        let defined = collect_defined_values(module, &pending);
        pending.retain(|&id| {
            !module[id].kind.is_terminator() && module[id].operands.iter().any(|operand| !defined.contains(operand))
        });
    }
}

/// Whether `op` is likely to have no effect besides its results.
fn is_pure(op: Op<'_>) -> bool {
    let has_effect = op.name().contains("call") || op.name().contains("atomic") || op.kind == OpKind::AccDeclareEnter;
    !op.results.is_empty() && op.regions.is_empty() && !has_effect
}

/// Returns whether anything was removed.
pub fn remove_dead_code(module: &mut Module) -> bool {
    let operations = list_operations(module);
    let mut use_counts = HashMap::<ValueId, usize>::new();
    for &operand in operations.iter().flat_map(|&id| &module[id].operands) {
        *use_counts.entry(operand).or_default() += 1;
    }
    let mut has_removed = false;
    for &id in operations.iter().rev() {
        let op = module.op(id);
        if is_pure(op) && op.results.iter().all(|result| use_counts.get(result).is_none_or(|&count| count == 0)) {
            for &operand in &op.operands {
                *use_counts.entry(operand).or_default() -= 1;
            }
            module.remove_op(id);
            has_removed = true;
        }
    }
    has_removed
}

pub enum Rewrite {
    /// Replaces the operation by the body of the region at this index. A loop's body runs once, at its lower bound.
    InlineRegion(usize),
    /// Replaces the only result by this operand.
    ForwardOperand(ValueId),
    /// Removes the operand group at this index, with the attributes that describe it.
    RemoveGroup(usize),
    /// Removes the clause whose data entry operation has this result.
    RemoveClause(ValueId),
    RemoveAttribute(String),
}

/// Returns nothing if the operation has been removed.
pub fn list_rewrites(module: &Module, id: OpId) -> Vec<Rewrite> {
    let op = module.op(id);
    let mut rewrites = Vec::new();
    if !op.ancestors().last().is_some_and(|root| module.units.contains(&root.id)) {
        return rewrites;
    }
    if !op.kind.is_isolated() {
        rewrites.extend((0..op.regions.len()).filter(|&index| op.region(index).len() == 1).map(Rewrite::InlineRegion));
    }
    if let [result] = op.results[..] {
        let operands = op.operands.iter().filter(|&&operand| module.type_of(operand) == module.type_of(result));
        rewrites.extend(operands.map(|&operand| Rewrite::ForwardOperand(operand)));
    }
    if !op.kind.is_data_exit() {
        let is_clause =
            |&&operand: &&ValueId| module.get_defining_op(operand).is_some_and(|op| op.kind.is_data_entry());
        let clauses = op.operands.iter().filter(is_clause).filter(|_| op.name().starts_with("acc."));
        rewrites.extend(clauses.map(|&operand| Rewrite::RemoveClause(operand)));
    }
    rewrites.extend((0..op.segments.len()).filter(|&index| op.segments[index] > 0).map(Rewrite::RemoveGroup));
    // The parser restores these defaults, and a name makes the result easier to read.
    let required_names = [acc::DATA_CLAUSE.name(), acc::STRUCTURED.name(), acc::IMPLICIT.name(), acc::NAME.name()];
    let names = op.attributes.iter().map(|(name, _)| name).filter(|name| !required_names.contains(name));
    rewrites.extend(names.map(|name| Rewrite::RemoveAttribute(name.into())));
    rewrites
}

impl Rewrite {
    pub fn apply_to_op(&self, module: &mut Module, id: OpId) {
        match *self {
            Self::InlineRegion(index) => inline_region(module, id, index),
            Self::ForwardOperand(operand) => {
                replace_values(module, &HashMap::from([(module[id].results[0], operand)]));
                module.remove_op(id);
            }
            Self::RemoveGroup(index) => {
                let op = &mut module[id];
                let start: usize = op.segments[..index].iter().map(|&size| usize::from(size)).sum();
                let size = usize::from(std::mem::take(&mut op.segments[index]));
                op.operands.drain(start..start + size);
                let group = op.kind.operand_groups()[index];
                let is_wait = group == acc::WAIT_OPERANDS.name();
                op.attributes
                    .retain(|name, _| !(name.starts_with(group) || is_wait && name == acc::HAS_WAIT_DEVNUM.name()));
            }
            Self::RemoveClause(result) => remove_clause(module, id, result),
            Self::RemoveAttribute(ref removed_name) => {
                // A list of device types, as in `collapseDeviceType`, has the name of its clause as a prefix.
                module[id].attributes.retain(|name, _| name.trim_suffix("DeviceType") != removed_name);
            }
        }
    }
}

fn replace_values(module: &mut Module, replacements: &HashMap<ValueId, ValueId>) {
    let blocks: Vec<_> = module.units.iter().flat_map(|&unit| module.op(unit).region(0)).copied().collect();
    module.replace_uses(&blocks, replacements);
}

fn inline_region(module: &mut Module, id: OpId, index: usize) {
    let op = module.op(id);
    let block = op.region(index)[0];
    let mut replacements: HashMap<_, _> =
        module[block].arguments.iter().copied().zip(op.operands.iter().copied()).collect();
    let mut body = module[block].operations().to_vec();
    if let Some(terminator) = body.pop_if(|last| module[*last].kind.is_terminator()) {
        replacements.extend(op.results.iter().copied().zip(module[terminator].operands.iter().copied()));
    }
    let clauses = op.operands.iter().filter_map(|&operand| module.get_defining_op(operand));
    let clause_results: Vec<_> =
        clauses.filter(|clause| clause.kind.is_data_entry()).map(|clause| clause.results[0]).collect();
    for child in body {
        module.insert_before(id, child);
    }
    module.remove_op(id);
    replace_values(module, &replacements);
    for result in clause_results {
        remove_data_operations(module, result);
    }
}

fn remove_clause(module: &mut Module, id: OpId, result: ValueId) {
    let op = &mut module[id];
    let Some(position) = op.operands.iter().position(|&operand| operand == result) else { return };
    op.operands.remove(position);
    let mut end = 0;
    for size in &mut op.segments {
        end += usize::from(*size);
        if position < end {
            *size -= 1;
            break;
        }
    }
    remove_data_operations(module, result);
}

/// Removes the entry operation that defines `result` and its exit operations. Other users get the variable.
fn remove_data_operations(module: &mut Module, result: ValueId) {
    let Some(entry) = module.get_defining_op(result) else { return };
    let replacements = entry.get_operand(acc::VAR).map(|variable| (result, variable)).into_iter().collect();
    module.remove_op(entry.id);
    for id in list_operations(module) {
        if module[id].kind.is_data_exit() && module[id].get_operand(acc::ACC_VAR) == Some(result) {
            module.remove_op(id);
        }
    }
    replace_values(module, &replacements);
}
