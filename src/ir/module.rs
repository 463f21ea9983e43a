//! The arenas that own a program's IR.

use std::ops::{Index, IndexMut};

use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexSet;
use slotmap::{SlotMap, new_key_type};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::keys::AttributeKey;
use super::{Attribute, FileId, NewerSyntax, Op, Operation, SyntaxUpgrade, Type, TypeTable};

new_key_type! {
    pub struct OpId;
    pub struct BlockId;
    pub struct RegionId;
    pub struct ValueId;
}

/// The IR of a whole program: one `builtin.module` operation for each input file.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub types: TypeTable,
    /// The top-level `builtin.module` operations. A symbol that a unit only declares is looked up in the others.
    pub units: Vec<OpId>,
    /// Where the text had the forms of older releases.
    pub upgrades: Vec<SyntaxUpgrade>,
    /// The first occurrence of each form that earlier releases lack.
    pub newer_syntax: Vec<NewerSyntax>,
    /// Whether a unit was compiled in a way that loses `routine` directives, so that a missing one proves nothing.
    pub may_lack_routine_directives: bool,
    /// The absolute paths of the shared libraries that define what no unit does, in link order.
    pub native_libraries: IndexSet<std::path::PathBuf, DefaultHashBuilder>,
    files: IndexSet<String, DefaultHashBuilder>,
    operations: SlotMap<OpId, Operation>,
    regions: SlotMap<RegionId, RegionData>,
    blocks: SlotMap<BlockId, BlockData>,
    values: SlotMap<ValueId, ValueData>,
    value_names: HashMap<ValueId, SmolStr>,
}

#[derive(Clone, Debug, Default)]
pub struct RegionData {
    blocks: SmallVec<BlockId, 4>,
    parent: Option<OpId>,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub arguments: SmallVec<ValueId, 4>,
    operations: SmallVec<OpId, 8>,
    parent: Option<RegionId>,
}

#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    ty: Type,
    definition: ValueDefinition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueDefinition {
    Result(OpId),
    Argument(BlockId),
    /// A forward reference that the parser has not resolved yet.
    Pending,
}

impl BlockData {
    pub fn operations(&self) -> &[OpId] {
        &self.operations
    }
}

/// Reading.
impl Module {
    pub fn op(&self, id: OpId) -> Op<'_> {
        Op::new(self, id)
    }

    pub fn blocks(&self, region: RegionId) -> &[BlockId] {
        &self.regions[region].blocks
    }

    pub fn operations(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Op<'_>> + Clone {
        self.blocks[block].operations.iter().map(|&id| self.op(id))
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn type_of(&self, value: ValueId) -> Type {
        self.values[value].ty
    }

    /// The name of `value` in the IR text, without its `%`; `None` for a numbered value.
    pub fn get_value_name(&self, value: ValueId) -> Option<&str> {
        self.value_names.get(&value).map(SmolStr::as_str)
    }

    pub fn get_definition(&self, value: ValueId) -> ValueDefinition {
        self.values[value].definition
    }

    pub fn get_defining_op(&self, value: ValueId) -> Option<Op<'_>> {
        match self.get_definition(value) {
            ValueDefinition::Result(id) => Some(self.op(id)),
            _ => None,
        }
    }

    /// The operation whose region holds this block.
    pub fn get_parent_op(&self, block: BlockId) -> Option<Op<'_>> {
        Some(self.op(self.regions[self.blocks[block].parent?].parent?))
    }

    pub fn get_file_name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize]
    }
}

/// Building and rewriting.
impl Module {
    /// An empty module with capacity for `operation_count` operations.
    pub fn with_capacity(operation_count: usize) -> Self {
        Self {
            operations: SlotMap::with_capacity_and_key(operation_count),
            values: SlotMap::with_capacity_and_key(operation_count),
            regions: SlotMap::with_capacity_and_key(operation_count / 4),
            blocks: SlotMap::with_capacity_and_key(operation_count / 4),
            ..Self::default()
        }
    }

    pub fn intern_file(&mut self, name: &str) -> FileId {
        FileId(self.files.get_index_of(name).unwrap_or_else(|| self.files.insert_full(name.to_owned()).0) as u32)
    }

    pub fn create_region(&mut self) -> RegionId {
        self.regions.insert(RegionData::default())
    }

    /// A block that is in no region yet.
    pub fn create_block(&mut self) -> BlockId {
        self.blocks.insert(BlockData::default())
    }

    pub fn append_block(&mut self, region: RegionId, block: BlockId) {
        self.blocks[block].parent = Some(region);
        self.regions[region].blocks.push(block);
    }

    /// Removes `count` consecutive blocks from `region`, starting at `first`.
    pub fn remove_blocks(&mut self, region: RegionId, first: BlockId, count: usize) {
        let blocks = &mut self.regions[region].blocks;
        let start = blocks.iter().rposition(|&block| block == first).expect("the block is in the region");
        blocks.drain(start..start + count).for_each(|block| self.blocks[block].parent = None);
    }

    /// Removes the blocks of `region` for which `predicate` is false.
    pub fn retain_blocks(&mut self, region: RegionId, predicate: impl Fn(BlockId) -> bool) {
        for block in std::mem::take(&mut self.regions[region].blocks) {
            if predicate(block) {
                self.regions[region].blocks.push(block);
            } else {
                self.blocks[block].parent = None;
            }
        }
    }

    /// Appends all operations of `source` to `destination`.
    pub fn move_operations(&mut self, source: BlockId, destination: BlockId) {
        for op in std::mem::take(&mut self.blocks[source].operations) {
            self.append_op(destination, op);
        }
    }

    /// Applies `replacements`, which may form chains, to the operands in `blocks` and in their nested regions.
    pub fn replace_uses(&mut self, blocks: &[BlockId], replacements: &HashMap<ValueId, ValueId>) {
        let mut pending = blocks.to_vec();
        while let Some(block) = pending.pop() {
            for &op in &self.blocks[block].operations {
                let operation = &mut self.operations[op];
                for operand in &mut operation.operands {
                    while let Some(&replacement) = replacements.get(operand) {
                        *operand = replacement;
                    }
                }
                pending.extend(operation.regions.iter().flat_map(|&region| &self.regions[region].blocks));
            }
        }
    }

    /// Sets an attribute of the operation that defines `value`, if one does.
    pub fn set_defining_attribute<R>(&mut self, value: ValueId, key: AttributeKey<R>, attribute: Attribute) {
        if let ValueDefinition::Result(op) = self.get_definition(value) {
            self.operations[op].attributes.insert(key, attribute);
        }
    }

    /// Creates a value that later becomes a result, or is passed to [`Self::append_argument`].
    pub fn create_value(&mut self, ty: Type) -> ValueId {
        self.values.insert(ValueData { ty, definition: ValueDefinition::Pending })
    }

    pub fn set_value_name(&mut self, value: ValueId, name: &str) {
        self.value_names.insert(value, name.into());
    }

    pub fn set_type(&mut self, value: ValueId, ty: Type) {
        self.values[value].ty = ty;
    }

    pub fn append_argument(&mut self, block: BlockId, value: ValueId) {
        self.insert_argument(block, self.blocks[block].arguments.len(), value);
    }

    /// Removes the arguments of `block`, and returns them.
    pub fn take_arguments(&mut self, block: BlockId) -> Vec<ValueId> {
        std::mem::take(&mut self.blocks[block].arguments).to_vec()
    }

    pub fn insert_argument(&mut self, block: BlockId, index: usize, value: ValueId) {
        self.values[value].definition = ValueDefinition::Argument(block);
        self.blocks[block].arguments.insert(index, value);
    }

    /// Adds `operation`, and makes it the parent of its results and regions. It is not in a block yet.
    #[inline]
    pub fn create_op(&mut self, operation: Operation) -> OpId {
        let id = self.operations.insert(operation);
        let Operation { results, regions, .. } = &self.operations[id];
        for &result in results {
            self.values[result].definition = ValueDefinition::Result(id);
        }
        for &region in regions {
            self.regions[region].parent = Some(id);
        }
        id
    }

    /// Appends a result of type `ty` to `op`.
    pub fn append_result(&mut self, op: OpId, ty: Type) -> ValueId {
        let value = self.values.insert(ValueData { ty, definition: ValueDefinition::Result(op) });
        self.operations[op].results.push(value);
        value
    }

    /// Appends an empty region to `op`.
    pub fn append_region(&mut self, op: OpId) -> RegionId {
        let region = self.regions.insert(RegionData { blocks: SmallVec::new(), parent: Some(op) });
        self.operations[op].regions.push(region);
        region
    }

    pub fn append_op(&mut self, block: BlockId, op: OpId) {
        self.operations[op].parent = Some(block);
        self.blocks[block].operations.push(op);
    }

    /// Moves `op` to just before `anchor`.
    pub fn insert_before(&mut self, anchor: OpId, op: OpId) {
        self.insert_at_distance(anchor, 0, op);
    }

    /// Moves `op` to just after `anchor`.
    pub fn insert_after(&mut self, anchor: OpId, op: OpId) {
        self.insert_at_distance(anchor, 1, op);
    }

    fn insert_at_distance(&mut self, anchor: OpId, distance: usize, op: OpId) {
        self.remove_op(op);
        let block = self.operations[anchor].parent.expect("the anchor is in a block");
        let siblings = &mut self.blocks[block].operations;
        let position = siblings.iter().position(|&item| item == anchor).expect("a block lists its operations");
        siblings.insert(position + distance, op);
        self.operations[op].parent = Some(block);
    }

    /// Removes `op` from its block.
    pub fn remove_op(&mut self, op: OpId) {
        if let Some(block) = self.operations[op].parent.take() {
            self.blocks[block].operations.retain(|item| *item != op);
        }
    }
}

impl Index<OpId> for Module {
    type Output = Operation;

    fn index(&self, id: OpId) -> &Operation {
        &self.operations[id]
    }
}

impl IndexMut<OpId> for Module {
    fn index_mut(&mut self, id: OpId) -> &mut Operation {
        &mut self.operations[id]
    }
}

impl Index<BlockId> for Module {
    type Output = BlockData;

    fn index(&self, id: BlockId) -> &BlockData {
        &self.blocks[id]
    }
}
