//! Lists of values and of descriptors that grow at run time, in the runtime's stacks.

use super::runtime::Argument::*;
use super::variable::Variable;
use crate::expand::expander::Expander;
use crate::ir::OpKind::*;
use crate::ir::{Type, TypeKind, ValueId};

#[derive(Clone, Copy)]
pub struct SavedList {
    stack: ValueId,
    /// The address of the number of entries.
    counter: ValueId,
    /// `Value` if the list has copies, and `Descriptor` if it refers to the variables.
    content: &'static str,
    /// The type of the descriptors of the entries, once one has been appended.
    entry_type: Option<Type>,
}

impl SavedList {
    pub fn emit_creation(expander: &mut Expander<'_>, copies_data: bool) -> Option<Self> {
        let content = if copies_data { "Value" } else { "Descriptor" };
        let pointer = expander.intern_type(TypeKind::LlvmPointer(None));
        let stack = expander.emit_runtime_call(&format!("Create{content}Stack"), &[Source], Some(pointer))?;
        let zero = expander.emit_index(0);
        Some(Self { stack, counter: expander.emit_spill(zero), content, entry_type: None })
    }

    pub fn emit_append(&mut self, expander: &mut Expander<'_>, variable: Variable) -> Option<()> {
        let descriptor = expander.emit_descriptor(variable);
        self.entry_type = Some(expander.type_of(descriptor));
        expander.emit_runtime_call(
            &format!("Push{}", self.content),
            &[Value(self.stack), Descriptor(descriptor)],
            None,
        );
        let count = self.emit_count(expander)?;
        let count = expander.emit_with_constant(ArithAddi, count, 1);
        expander.emit_op(FirStore, &[count, self.counter], &[]);
        Some(())
    }

    pub fn emit_count(self, expander: &mut Expander<'_>) -> Option<ValueId> {
        expander.emit_load(self.counter)
    }

    /// The entry at the one-based `position`.
    pub fn emit_entry(self, expander: &mut Expander<'_>, position: ValueId) -> Option<Variable> {
        let address = expander.emit_stack_temporary(self.entry_type?, None);
        let index = expander.emit_with_constant(ArithSubi, position, 1);
        expander.emit_runtime_call(
            &format!("{}At", self.content),
            &[Value(self.stack), Value(index), Descriptor(address)],
            None,
        );
        expander.open_variable(address)
    }

    pub fn emit_destruction(self, expander: &mut Expander<'_>) {
        expander.emit_runtime_call(&format!("Destroy{}Stack", self.content), &[Value(self.stack)], None);
    }
}
