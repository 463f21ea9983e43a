//! Shrinks any IR, preserving its validity and a property that the caller tests.

mod edit;

use hashbrown::HashSet;

use crate::ir::{self, Module, OpId, fir};
use crate::testgen::validation::format_module;
use edit::{list_operations, list_rewrites, remove_dead_code, remove_operations};

pub struct IrReducer<F> {
    /// The smallest module that has the property.
    pub module: Module,
    /// Whether candidates are printed in the generic form.
    is_generic: bool,
    has_property: F,
    /// Whether the property is independent of unused values, which can then be removed with their last use.
    removes_dead_code: bool,
    /// The hashes of the candidates so far, because a test is slow.
    tested_hashes: HashSet<blake3::Hash>,
}

impl<E, F: FnMut(&str) -> Result<bool, E>> IrReducer<F> {
    /// `has_property` receives the text of a candidate that the verifier accepts.
    pub fn new(module: Module, is_generic: bool, has_property: F) -> Self {
        let tested_hashes = HashSet::from([blake3::hash(format_module(&module, is_generic).as_bytes())]);
        Self { module, is_generic, has_property, removes_dead_code: false, tested_hashes }
    }

    pub fn count_operations(&self) -> usize {
        list_operations(&self.module).len()
    }

    /// Continues until no edit preserves the property. After an error, `module` is the smallest so far.
    pub fn reduce_module(&mut self) -> Result<(), E> {
        let has_dead_code = remove_dead_code(&mut self.module.clone());
        self.removes_dead_code = !has_dead_code || self.try_edit(|module| _ = remove_dead_code(module))?;
        loop {
            let has_removed = self.remove_chunks()?;
            if !self.rewrite_operations()? && !has_removed {
                return self.remove_module_attributes();
            }
        }
    }

    fn try_edit(&mut self, edit: impl FnOnce(&mut Module)) -> Result<bool, E> {
        let mut candidate = self.module.clone();
        edit(&mut candidate);
        if self.removes_dead_code {
            remove_dead_code(&mut candidate);
        }
        if !edit::has_all_definitions(&candidate) || ir::verify(&candidate, None).is_err() {
            return Ok(false);
        }
        let text = format_module(&candidate, self.is_generic);
        let is_accepted = self.tested_hashes.insert(blake3::hash(text.as_bytes())) && (self.has_property)(&text)?;
        if is_accepted {
            self.module = candidate;
        }
        Ok(is_accepted)
    }

    /// Removes ever smaller runs of operations, from the outermost level of nesting to the innermost.
    fn remove_chunks(&mut self) -> Result<bool, E> {
        let mut has_removed = false;
        for depth in 1.. {
            let list_level = |module: &Module| -> Vec<OpId> {
                let operations = list_operations(module).into_iter().map(|id| module.op(id));
                operations
                    .filter(|op| op.ancestors().count() == depth && !op.kind.is_terminator())
                    .map(|op| op.id)
                    .collect()
            };
            let mut level = list_level(&self.module);
            if level.is_empty() {
                break;
            }
            let mut chunk_len = level.len().next_power_of_two();
            while chunk_len > 0 {
                for chunk in level.rchunks(chunk_len) {
                    has_removed |= self.try_edit(|module| remove_operations(module, chunk))?;
                }
                level = list_level(&self.module);
                chunk_len /= 2;
            }
        }
        Ok(has_removed)
    }

    fn rewrite_operations(&mut self) -> Result<bool, E> {
        let mut has_rewritten = false;
        for id in list_operations(&self.module) {
            let mut rewrites = list_rewrites(&self.module, id).into_iter();
            while let Some(rewrite) = rewrites.next() {
                if self.try_edit(|module| rewrite.apply_to_op(module, id))? {
                    has_rewritten = true;
                    rewrites = list_rewrites(&self.module, id).into_iter();
                }
            }
        }
        Ok(has_rewritten)
    }

    /// Keeps the attribute that identifies flang's output, since accsim corrects only that.
    fn remove_module_attributes(&mut self) -> Result<(), E> {
        let remove = |module: &mut Module| {
            for unit in module.units.clone() {
                module[unit].attributes.retain(|name, _| name == fir::KIND_MAP.name());
            }
        };
        self.try_edit(remove).map(drop)
    }
}
