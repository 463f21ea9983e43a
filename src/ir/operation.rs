//! Operations, and a view of one inside its module.

use std::ops::Deref;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::keys::{AttributeKey, AttributeReader, OperandGroup};
use super::{Attributes, BlockId, Location, Module, OpId, OpKind, RegionId, ValueId, acc, enums, symbol};

#[derive(Clone, Debug)]
pub struct Operation {
    pub kind: OpKind,
    /// The name in the text, if it is not that of `kind`: an [`OpKind::Unknown`] operation, or an alias.
    pub unknown_name: Option<SmolStr>,
    /// Includes the operands that are passed to successors.
    pub operands: SmallVec<ValueId, 4>,
    /// `operandSegmentSizes`: one size for each of [`OpKind::operand_groups`]. It is not among the attributes.
    pub segments: SmallVec<u16, 12>,
    pub results: SmallVec<ValueId, 1>,
    pub successors: SmallVec<BlockId, 2>,
    pub regions: SmallVec<RegionId, 2>,
    pub attributes: Attributes,
    /// The location in `loc(..)`, or the first of fused locations, or else the position in the IR text.
    pub location: Option<Location>,
    /// The last of fused locations. For flang's `acc.loop` it is the DO statement, after the directive.
    pub fused_location: Option<Location>,
    pub(super) parent: Option<BlockId>,
}

impl Operation {
    /// An operation with no operands, results, regions or attributes.
    #[inline]
    pub fn new(kind: OpKind, location: Option<Location>) -> Self {
        Self {
            kind,
            unknown_name: None,
            operands: SmallVec::new(),
            segments: SmallVec::inline_with_length([0; 12], kind.operand_groups().len()),
            results: SmallVec::new(),
            successors: SmallVec::new(),
            regions: SmallVec::new(),
            attributes: Attributes::default(),
            location,
            fused_location: None,
            parent: None,
        }
    }

    pub fn name(&self) -> &str {
        self.unknown_name.as_deref().unwrap_or(self.kind.name())
    }

    /// The block that holds this operation.
    pub fn block(&self) -> Option<BlockId> {
        self.parent
    }

    /// The operands of `group`; empty if this kind of operation has no such group.
    #[inline]
    pub fn get_operands(&self, group: OperandGroup) -> &[ValueId] {
        self.find_operands(group.name())
    }

    /// The first operand of `group`.
    #[inline]
    pub fn get_operand(&self, group: OperandGroup) -> Option<ValueId> {
        self.get_operands(group).first().copied()
    }

    #[inline]
    pub fn get_attribute<R: AttributeReader>(&self, key: AttributeKey<R>) -> R::Output<'_> {
        self.attributes.read(key)
    }

    pub(super) fn find_operands(&self, group_name: &str) -> &[ValueId] {
        if self.segments.is_empty() {
            let signature = self.kind.signature();
            let Some(index) = signature.find_operand_group(group_name) else { return &[] };
            return signature.compute_operand_ranges(self).map_or(&[], |ranges| &self.operands[ranges[index].clone()]);
        }
        let group_names = self.kind.operand_groups();
        let mut start = 0;
        for (index, &size) in self.segments.iter().enumerate() {
            let end = start + usize::from(size);
            if size > 0 && group_names.get(index) == Some(&group_name) {
                return self.operands.get(start..end).unwrap_or_default();
            } else if end >= self.operands.len() {
                break;
            }
            start = end;
        }
        &[]
    }

    /// Whether an `acc.loop` has a `gang`, `worker` or `vector` clause.
    pub fn has_level_clause(&self) -> bool {
        let levels =
            [(acc::GANG, acc::GANG_OPERANDS), (acc::WORKER, acc::WORKER_OPERANDS), (acc::VECTOR, acc::VECTOR_OPERANDS)];
        levels
            .into_iter()
            .any(|(key, group)| !self.get_attribute(key).is_empty() || !self.get_operands(group).is_empty())
    }

    /// Whether an `acc.routine` has a `gang`, `worker`, `vector` or `seq` clause.
    pub fn has_routine_level(&self) -> bool {
        let lists = [acc::GANG, acc::GANG_DIMS, acc::WORKER, acc::VECTOR, acc::SEQ];
        lists.into_iter().any(|list| !self.get_attribute(list).is_empty())
    }

    /// Replaces the operands of `group`.
    ///
    /// # Panics
    /// If `group` is not among the [`OpKind::operand_groups`] of this kind.
    #[inline]
    pub fn set_operands(&mut self, group: OperandGroup, values: &[ValueId]) {
        let index = self.kind.operand_groups().iter().position(|&name| name == group.name());
        self.set_segment(index.expect("the operation has this operand group"), values);
    }

    fn set_segment(&mut self, index: usize, values: &[ValueId]) {
        let start = self.segments[..index].iter().map(|&size| usize::from(size)).sum();
        let old = usize::from(std::mem::replace(&mut self.segments[index], values.len() as u16));
        if start == self.operands.len() {
            return values.iter().for_each(|&value| self.operands.push(value));
        }
        self.operands.drain(start..start + old);
        self.operands.insert_from_slice_copy(start, values);
    }
}

/// An operation together with its module, for navigation to parents, children and definitions.
#[derive(Clone, Copy)]
pub struct Op<'m> {
    pub id: OpId,
    pub module: &'m Module,
    operation: &'m Operation,
}

impl<'m> Op<'m> {
    pub(super) fn new(module: &'m Module, id: OpId) -> Self {
        Self { id, module, operation: &module[id] }
    }

    /// The operation, with the lifetime of the module.
    pub fn operation(self) -> &'m Operation {
        self.operation
    }

    /// As [`Operation::get_attribute`], with the lifetime of the module.
    #[inline]
    pub fn get_attribute<R: AttributeReader>(self, key: AttributeKey<R>) -> R::Output<'m> {
        self.operation.get_attribute(key)
    }

    /// As [`Operation::get_operands`], with the lifetime of the module.
    #[inline]
    pub fn get_operands(self, group: OperandGroup) -> &'m [ValueId] {
        self.operation.get_operands(group)
    }

    /// The operations before this one in its block, and those after it.
    pub fn split_block(self) -> (&'m [OpId], &'m [OpId]) {
        let operations = self.block().map_or(&[][..], |block| self.module[block].operations());
        let mut parts = operations.splitn(2, |&id| id == self.id);
        (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
    }

    pub fn parent(self) -> Option<Self> {
        self.module.get_parent_op(self.operation.parent?)
    }

    /// The enclosing operations, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |op| op.parent())
    }

    /// The blocks of the region at `index`; none if there is no such region.
    pub fn region(self, index: usize) -> &'m [BlockId] {
        self.operation.regions.get(index).map_or(&[], |&region| self.module.blocks(region))
    }

    /// The arguments of the first block of the first region, such as the parameters of a function.
    pub fn get_entry_arguments(self) -> &'m [ValueId] {
        self.region(0).first().map_or(&[], |&entry| &self.module[entry].arguments)
    }

    /// The operator of an `acc.reduction`, which is on the operation itself or on its recipe.
    ///
    /// The operators that differ only in their treatment of NaN are all `max` or `min`.
    pub fn find_reduction_operator(self) -> Option<&'m str> {
        (self.kind == OpKind::AccReduction).then_some(())?;
        let operator = self.get_attribute(acc::REDUCTION_OPERATOR).or_else(|| {
            let name = self.get_attribute(acc::RECIPE)?;
            let mut symbols = self.ancestors().filter(|op| op.kind == OpKind::BuiltinModule).flat_map(Self::children);
            symbols.find(|op| op.get_attribute(symbol::NAME) == Some(name))?.get_attribute(acc::REDUCTION_OPERATOR)
        });
        operator.map(enums::get_base_operator)
    }

    /// The operations directly inside this one's regions.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let module = self.module;
        let blocks = self.operation.regions.iter().flat_map(move |&region| module.blocks(region));
        blocks.flat_map(move |&block| module.operations(block))
    }

    /// Visits every operation nested in this one, each before its own children.
    pub fn walk(self, visit: &mut impl FnMut(Self)) {
        for &region in &self.operation.regions {
            for &block in self.module.blocks(region) {
                for child in self.module.operations(block) {
                    visit(child);
                    if !child.regions.is_empty() {
                        child.walk(visit);
                    }
                }
            }
        }
    }
}

impl Deref for Op<'_> {
    type Target = Operation;

    fn deref(&self) -> &Operation {
        self.operation
    }
}
