//! Rebuilds each block, replacing each operation by its expansion.

use hashbrown::{HashMap, HashSet};

use super::{acc, affine, hlfir, linalg, llvm, poison, vector};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, BlockId, Location, Module, Op, OpId, Operation, Type, TypeKind, ValueId, arith, source};

/// The values that replace the results of an operation; `None` if its form is unsupported.
pub type Expansion = Option<Vec<ValueId>>;

type ExpandFunction = fn(&mut Expander<'_>, &Operation) -> Expansion;

pub struct Expander<'m> {
    pub module: &'m mut Module,
    /// The block that operations are appended to.
    pub block: BlockId,
    pub location: Option<Location>,
    pub hlfir: hlfir::HlfirState,
    /// In a function of HLFIR, the block that collects its constants.
    constants: Option<BlockId>,
    replacements: HashMap<ValueId, ValueId>,
}

fn find_expand_function(op: Op<'_>) -> Option<ExpandFunction> {
    Some(match op.kind.name().split_once('.').unwrap_or_default().0 {
        _ if matches!(op.name(), "gpu.module" | "llvm.comdat") => |_, _| Some(Vec::new()),
        _ if op.kind.is_terminator() => return None,
        "arith" if has_directed_rounding(op) => |_, _| None,
        _ if vector::is_elementwise(op) => vector::expand_elementwise,
        "acc" if acc::is_replaced(op.kind) => acc::expand_op,
        "affine" => affine::expand_op,
        "hlfir" => hlfir::expand_op,
        "linalg" => linalg::expand_op,
        "ub" => poison::expand_poison,
        "vector" if vector::is_replaced(op) => vector::expand_op,
        _ if llvm::is_replaced(op) => llvm::expand_op,
        _ => return None,
    })
}

/// Mode 0 is `to_nearest_even`, the only one that is supported.
fn has_directed_rounding(op: Op<'_>) -> bool {
    op.get_attribute(arith::ROUNDING_MODE).is_some_and(|mode| mode != 0)
}

pub fn needs_expansion(op: Op<'_>) -> bool {
    acc::is_rewritten(op.kind)
        || llvm::is_converted(op)
        || llvm::has_by_value_parameters(op)
        || find_expand_function(op).is_some()
}

/// Makes `operation` unknown, so that a run that reaches it reports `feature` as unsupported.
pub fn mark_unsupported(operation: &mut Operation, feature: String) {
    operation.unknown_name = Some(operation.name().into());
    operation.kind = Unknown;
    operation.segments.clear();
    operation.regions.clear();
    operation.attributes.insert(source::FEATURE, Attribute::String(feature.into()));
}

impl<'m> Expander<'m> {
    pub fn at_end(module: &'m mut Module, block: BlockId, location: Option<Location>) -> Self {
        Self {
            module,
            block,
            location,
            hlfir: hlfir::HlfirState::default(),
            constants: None,
            replacements: HashMap::new(),
        }
    }

    pub fn expand_unit(module: &'m mut Module, unit: OpId) {
        let blocks = module.op(unit).region(0).to_vec();
        let mut expander = Self::at_end(module, blocks[0], None);
        expander.expand_regions(unit);
        // An unreachable block may use a value before its definition has been visited.
        expander.module.replace_uses(&blocks, &expander.replacements);
    }

    /// Expands the operations in the regions of `op`, each after those that dominate it.
    fn expand_regions(&mut self, op: OpId) {
        let outer_block = self.block;
        for index in 0..self.module[op].regions.len() {
            let blocks = self.module.op(op).region(index);
            let Some(&entry) = blocks.first() else { continue };
            let mut order = self.module.sort_reverse_postorder(entry);
            let reachable: HashSet<_> = order.iter().copied().collect();
            order.extend(blocks.iter().filter(|block| !reachable.contains(*block)));
            for block in order {
                self.block = block;
                self.take_operations(block).into_iter().for_each(|op| self.expand_op(op));
            }
        }
        self.block = outer_block;
    }

    /// Empties `block`, and returns its operations.
    fn take_operations(&mut self, block: BlockId) -> Vec<OpId> {
        let detached = self.module.create_block();
        self.module.move_operations(block, detached);
        self.module[detached].operations().to_vec()
    }

    /// Appends `id` or its expansion to the current block.
    pub fn expand_op(&mut self, id: OpId) {
        self.resolve_operands(id);
        let outer_location = self.location;
        self.location = self.module[id].location.or(outer_location);
        llvm::convert_in_place(self.module, id);
        let expansion = find_expand_function(self.module.op(id)).map(|expand| expand(self, &self.module[id].clone()));
        match expansion {
            Some(Some(values)) if values.len() == self.module[id].results.len() => {
                self.replace_values(&self.module[id].results.clone(), &values)
            }
            Some(_) => {
                let feature = format!("`{}` in this form, or on these types", self.module[id].name());
                mark_unsupported(&mut self.module[id], feature);
                self.module.append_op(self.block, id);
            }
            None if let (ArithConstant, Some(constants)) = (self.module[id].kind, self.constants) => {
                self.module.append_op(constants, id)
            }
            None => {
                self.module.append_op(self.block, id);
                if self.module[id].kind == FuncFunc { self.expand_function(id) } else { self.expand_regions(id) }
            }
        }
        self.location = outer_location;
    }

    /// Moves the constants of HLFIR to the start of `function`, as flang does, because its workarounds match that form.
    fn expand_function(&mut self, function: OpId) {
        let Some(&entry) = self.module.op(function).region(0).first() else { return };
        let is_hlfir = self.module.operations(entry).any(|op| op.kind == HlfirDeclare);
        self.constants = is_hlfir.then(|| self.module.create_block());
        self.expand_regions(function);
        if let Some(constants) = self.constants.take() {
            self.module.move_operations(entry, constants);
            self.module.move_operations(constants, entry);
        }
    }

    fn resolve_operands(&mut self, id: OpId) {
        for index in 0..self.module[id].operands.len() {
            self.module[id].operands[index] = self.resolve_value(self.module[id].operands[index]);
        }
    }

    /// The value that has replaced `value`, or else `value` itself.
    pub fn resolve_value(&self, value: ValueId) -> ValueId {
        self.replacements.get(&value).copied().unwrap_or(value)
    }

    /// A new value inherits the name of the one that it replaces, for reports.
    pub fn replace_values(&mut self, old_values: &[ValueId], new_values: &[ValueId]) {
        for (&old, &new) in old_values.iter().zip(new_values).filter(|(old, new)| old != new) {
            self.replacements.insert(old, new);
            if let (Some(name), None) = (self.module.get_value_name(old), self.module.get_value_name(new)) {
                let name = name.to_owned();
                self.module.set_value_name(new, &name);
            }
        }
    }

    /// Expands the one block of a region of `op` into the current block. Returns the operands of its terminator.
    pub fn inline_region(&mut self, op: &Operation, index: usize, arguments: &[ValueId]) -> Expansion {
        let terminator = self.inline_block(self.find_block(op, index)?, arguments)?;
        Some(terminator.operands.to_vec())
    }

    /// The one block of the region of `op` at `index`.
    pub fn find_block(&self, op: &Operation, index: usize) -> Option<BlockId> {
        if let &[block] = self.module.blocks(*op.regions.get(index)?) { Some(block) } else { None }
    }

    /// Moves the expansion of the operations of `block` into the current block, and returns its terminator.
    pub fn inline_block(&mut self, block: BlockId, arguments: &[ValueId]) -> Option<Operation> {
        let parameters = self.module[block].arguments.clone();
        (parameters.len() == arguments.len()).then_some(())?;
        self.replace_values(&parameters, arguments);
        let mut operations = self.take_operations(block);
        let terminator = operations.pop()?;
        operations.into_iter().for_each(|op| self.expand_op(op));
        self.resolve_operands(terminator);
        Some(self.module[terminator].clone())
    }

    pub fn type_of(&self, value: ValueId) -> Type {
        self.module.type_of(value)
    }

    pub fn collect_types(&self, values: &[ValueId]) -> Vec<Type> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    pub fn get_type_kind(&self, value: ValueId) -> &TypeKind {
        &self.module.types[self.type_of(value)]
    }
}
