//! The names of values and blocks. Either may be used before it is defined.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::cursor::TextPosition;
use super::error::Result;
use super::parser::Parser;
use crate::ir::{BlockId, Type, TypeKind, ValueId};

/// An occurrence of `%name` or `%name#index` in the text.
#[derive(Clone, Copy)]
pub(super) struct ValueName<'t> {
    pub text: &'t str,
    pub index: u32,
    pub at: TextPosition,
}

struct NameBinding {
    values: SmallVec<ValueId, 1>,
    /// How many isolated regions enclose the definition. It is visible only at that level.
    isolation: usize,
}

struct ForwardReference {
    value: ValueId,
    at: TextPosition,
    /// Whether the use gave a type, which the definition must then have.
    typed: bool,
}

#[derive(Default)]
pub(super) struct NameTable<'t> {
    values: HashMap<&'t str, NameBinding>,
    /// The definitions in the open regions, each with the definition that it shadows.
    defined: Vec<(&'t str, Option<NameBinding>)>,
    forward: HashMap<(&'t str, u32), ForwardReference>,
    isolation: usize,
    /// The blocks of the innermost region, each with its first use while it is undefined.
    blocks: HashMap<&'t str, (BlockId, Option<TextPosition>)>,
}

impl<'t> Parser<'t, '_> {
    /// Runs `read` in a new scope, whose names are removed afterwards.
    pub fn with_scope<T>(&mut self, isolated: bool, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer_definitions = self.names.defined.len();
        let outer_blocks = std::mem::take(&mut self.names.blocks);
        let outer_forward = isolated.then(|| std::mem::take(&mut self.names.forward));
        self.names.isolation += usize::from(isolated);

        let result = read(self)?;

        self.names.isolation -= usize::from(isolated);
        let blocks = std::mem::replace(&mut self.names.blocks, outer_blocks);
        if let Some((at, name)) = blocks.iter().filter_map(|(name, (_, used))| Some(((*used)?, name))).min() {
            return Err(self.text.create_error_at(at, format!("there is no block `^{name}` in this region")));
        }
        if let Some(outer) = outer_forward {
            let forward = std::mem::replace(&mut self.names.forward, outer);
            if let Some((at, name)) = forward.iter().map(|((name, _), forward)| (forward.at, name)).min() {
                return Err(self.text.create_error_at(at, format!("`%{name}` is not defined here")));
            }
        }
        for (name, hidden) in self.names.defined.drain(outer_definitions..).rev() {
            match hidden {
                Some(binding) => self.names.values.insert(name, binding),
                None => self.names.values.remove(name),
            };
        }
        Ok(result)
    }

    pub fn parse_value_name(&mut self) -> Result<ValueName<'t>> {
        let at = self.text.at;
        let text = self.text.parse_sigil_name(b'%', "a value, such as `%name`")?;
        let indexed = matches!(self.text.remaining_bytes(), [b'#', b'0'..=b'9', ..]) && self.text.eat("#");
        Ok(ValueName { text, index: if indexed { self.text.parse_integer()? } else { 0 }, at })
    }

    /// The value that a use names, which must have the type that the use states.
    pub fn resolve_value(&mut self, name: ValueName<'t>, ty: Option<Type>) -> Result<ValueId> {
        let value =
            match self.names.values.get(name.text).filter(|each| each.isolation == self.names.isolation) {
                Some(binding) => *binding.values.get(name.index as usize).ok_or_else(|| {
                    self.text.create_error_at(name.at, format!("`%{}` has no result number {}", name.text, name.index))
                })?,
                None => {
                    let placeholder = self.intern_type(TypeKind::None);
                    let forward = self.names.forward.entry((name.text, name.index)).or_insert_with(|| {
                        ForwardReference { value: self.module.create_value(placeholder), at: name.at, typed: false }
                    });
                    if let Some(ty) = ty.filter(|_| !forward.typed) {
                        forward.typed = true;
                        self.module.set_type(forward.value, ty);
                    }
                    forward.value
                }
            };
        match ty {
            Some(ty) => self.check_type(name, self.module.type_of(value), ty).and(Ok(value)),
            None => Ok(value),
        }
    }

    fn check_type(&self, name: ValueName<'_>, defined: Type, used: Type) -> Result<()> {
        if defined == used {
            return Ok(());
        }
        let defined = self.module.types.format_brief(defined);
        let used = self.module.types.format_brief(used);
        Err(self
            .text
            .create_error_at(name.at, format!("`%{}` has type `{defined}`, but is used as `{used}`", name.text)))
    }

    /// Binds a name to one new value of each type.
    pub fn define_values(&mut self, name: ValueName<'t>, types: &[Type]) -> Result<SmallVec<ValueId, 1>> {
        let mut values = SmallVec::new();
        for (index, &ty) in (0..).zip(types) {
            let used = (!self.names.forward.is_empty()).then(|| self.names.forward.remove(&(name.text, index)));
            let value = match used.flatten() {
                Some(ForwardReference { value, at, typed }) => {
                    if typed {
                        self.check_type(ValueName { at, ..name }, ty, self.module.type_of(value))?;
                    }
                    self.module.set_type(value, ty);
                    value
                }
                None => self.module.create_value(ty),
            };
            if types.len() == 1 && !name.text.starts_with(|c: char| c.is_ascii_digit()) {
                self.module.set_value_name(value, name.text);
            }
            values.push(value);
        }
        let isolation = self.names.isolation;
        let hidden = self.names.values.insert(name.text, NameBinding { values: values.clone(), isolation });
        if hidden.as_ref().is_some_and(|hidden| hidden.isolation == isolation) {
            return Err(self.text.create_error_at(name.at, format!("`%{}` is already defined", name.text)));
        }
        self.names.defined.push((name.text, hidden));
        Ok(values)
    }

    /// `^name` as the target of a branch.
    pub fn parse_successor(&mut self) -> Result<BlockId> {
        let at = self.text.at;
        let name = self.text.parse_sigil_name(b'^', "a block, such as `^name`")?;
        Ok(self.names.blocks.entry(name).or_insert_with(|| (self.module.create_block(), Some(at))).0)
    }

    /// `^name` as the label of a block.
    pub fn parse_label(&mut self) -> Result<BlockId> {
        let at = self.text.at;
        let name = self.text.parse_sigil_name(b'^', "a block, such as `^name`")?;
        let (block, used) = self.names.blocks.entry(name).or_insert_with(|| (self.module.create_block(), Some(at)));
        match used.take() {
            Some(_) => Ok(*block),
            None => Err(self.text.create_error_at(at, format!("`^{name}` is already defined"))),
        }
    }
}
