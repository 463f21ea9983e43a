//! The slots and users of each SSA value. All functions share one table, so its allocation cost is paid once.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use crate::code::Slot;
use crate::ir::{Module, Op, OpId, OpKind, TypeKind, ValueId, fir};

pub type SavedBindings = Vec<(ValueId, [u32; 2])>;

pub struct ValueTable {
    /// The range of each value in `words`.
    spans: SecondaryMap<ValueId, [u32; 2]>,
    words: Vec<Slot>,
    /// The entries of `words` before this index belong to other functions.
    function_start: u32,
    /// The users of data entry operations, tokens, arrays, unnamed variables and aggregates under construction.
    /// For the address of an element, the users from its first conversion on.
    users: SecondaryMap<ValueId, SmallVec<OpId, 4>>,
}

impl ValueTable {
    pub fn new(module: &Module) -> Self {
        let count = module.value_count();
        let spans = SecondaryMap::with_capacity(count);
        let users = SecondaryMap::with_capacity(count);
        Self { spans, words: Vec::with_capacity(4 * count), function_start: 0, users }
    }

    pub fn begin_function(&mut self) {
        self.function_start = self.words.len() as u32;
    }

    /// Empty if `value` is not defined in the current function.
    #[inline]
    pub fn get_slots(&self, value: ValueId) -> &[Slot] {
        let [start, end] = self.spans.get(value).copied().unwrap_or_default();
        if start < self.function_start { &[] } else { &self.words[start as usize..end as usize] }
    }

    #[inline]
    pub fn set_slots(&mut self, value: ValueId, words: &[Slot]) {
        let start = self.words.len() as u32;
        match *words {
            [only] => self.words.push(only),
            _ => self.words.extend_from_slice(words),
        }
        self.spans.insert(value, [start, self.words.len() as u32]);
    }

    /// The slots of the values of `function`, which inlining it in itself would replace.
    pub fn save_bindings(&self, function: Op<'_>) -> SavedBindings {
        let mut saved = SavedBindings::new();
        let mut save_values = |op: Op<'_>| {
            let arguments = op
                .regions
                .iter()
                .flat_map(|&region| op.module.blocks(region))
                .flat_map(|&block| &op.module[block].arguments);
            saved
                .extend(op.results.iter().chain(arguments).filter_map(|&value| Some((value, *self.spans.get(value)?))));
        };
        save_values(function);
        function.walk(&mut save_values);
        saved
    }

    pub fn restore_bindings(&mut self, saved: SavedBindings) {
        self.spans.extend(saved);
    }

    pub fn record_users(&mut self, function: Op<'_>) {
        let module = function.module;
        let is_array = |&result: &ValueId| matches!(module.types[module.type_of(result)], TypeKind::Array { .. });
        function.walk(&mut |op| {
            for &operand in &op.operands {
                if let Some(users) = self.users.get_mut(operand) {
                    users.push(op.id);
                }
            }
            if op.kind == OpKind::FirConvert
                && let Some(address) = module.get_defining_op(op.operands[0])
                && matches!(address.kind, OpKind::FirArrayCoor | OpKind::FirCoordinateOf)
                && !self.users.contains_key(op.operands[0])
            {
                self.users.insert(op.operands[0], SmallVec::from([op.id]));
            }
            if op.kind.is_data_entry()
                || matches!(op.kind, OpKind::AccDeclareEnter | OpKind::FirInsertValue | OpKind::FirInsertOnRange)
                || op.results.first().is_some_and(is_array)
                || op.kind == OpKind::FirAlloca && op.get_attribute(fir::UNIQUE_NAME).is_none()
            {
                op.results.iter().for_each(|&result| drop(self.users.insert(result, SmallVec::new())));
            }
        });
    }

    pub fn get_users(&self, value: ValueId) -> &[OpId] {
        self.users.get(value).map_or(&[], |users| users)
    }
}
