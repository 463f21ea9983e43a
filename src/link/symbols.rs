//! The one rule of symbol resolution: which definition of a name the operations of each unit refer to.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::abi::mangling::MAIN_PROGRAM;
use crate::ir::{Attribute, Module, Op, OpId, OpKind, fir, llvm, memref, symbol};

/// The linkage of a top-level operation. Of two externally visible definitions, the one with the greater linkage is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    /// Has no body and no initial value.
    Declaration,
    /// Visible only in its own unit.
    Internal,
    /// A common block with no initial value, which a BLOCK DATA unit may define.
    Common,
    /// Several units may have identical definitions.
    Weak,
    /// No other unit may define it.
    Strong,
}

impl Linkage {
    pub fn from_op(op: Op<'_>) -> Self {
        let attributes = &op.attributes;
        let has_value = attributes.read(fir::INITIAL_VALUE).or(attributes.read(memref::INITIAL_VALUE)).is_some()
            || op.kind == OpKind::LlvmMlirGlobal && attributes.contains(llvm::INITIAL_VALUE);
        if op.region(0).is_empty() && !has_value {
            return Self::Declaration;
        }
        if attributes.read(symbol::VISIBILITY) == Some("private") {
            return Self::Internal;
        }
        let llvm_linkage =
            attributes.read(llvm::LINKAGE).and_then(Attribute::as_str).or(attributes.read(llvm::GLOBAL_LINKAGE));
        match (op.kind, attributes.read(fir::LINK_NAME).or(llvm_linkage.filter(|&name| name != "external"))) {
            (OpKind::AccGlobalCtor | OpKind::AccGlobalDtor, _) => Self::Weak,
            (_, Some("internal" | "private")) => Self::Internal,
            (_, Some("common")) => Self::Common,
            (_, Some(_)) => Self::Weak,
            (kind, None) if is_linked_kind(kind) => Self::Strong,
            // A recipe is local to its unit.
            (_, None) => Self::Internal,
        }
    }
}

fn is_linked_kind(kind: OpKind) -> bool {
    matches!(kind, OpKind::FuncFunc | OpKind::FirGlobal | OpKind::MemrefGlobal | OpKind::LlvmMlirGlobal)
}

/// Calls `visit` for each operation at the top of `unit`, and of the modules nested in it.
pub fn visit_top_level<'m>(unit: Op<'m>, visit: &mut impl FnMut(Op<'m>)) {
    for op in unit.children() {
        if op.kind == OpKind::BuiltinModule { visit_top_level(op, visit) } else { visit(op) }
    }
}

/// The names that an input defines and needs. Objects store it, so its field names are part of their format.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ObjectSymbols {
    /// The names that no other input may define.
    pub defined: Vec<String>,
    /// The names that other inputs may define too.
    pub weak: Vec<String>,
    pub needed: Vec<String>,
}

impl ObjectSymbols {
    pub fn from_units(module: &Module, units: &[OpId]) -> Self {
        let mut symbols = Self::default();
        for &unit in units {
            visit_top_level(module.op(unit), &mut |op| symbols.add_operation(op));
        }
        symbols
    }

    fn add_operation(&mut self, op: Op<'_>) {
        let Some(name) = op.get_attribute(symbol::NAME) else { return };
        if !is_linked_kind(op.kind) {
            return;
        }
        let names = match Linkage::from_op(op) {
            Linkage::Declaration | Linkage::Common => &mut self.needed,
            // A program has one entry point, whatever its visibility.
            _ if is_entry_point(op) => &mut self.defined,
            Linkage::Strong => &mut self.defined,
            Linkage::Weak => &mut self.weak,
            Linkage::Internal => return,
        };
        names.push(name.to_owned());
    }

    pub fn iter_provided(&self) -> impl Iterator<Item = &str> {
        self.defined.iter().chain(&self.weak).map(String::as_str)
    }
}

/// The names of the function that a run starts with, in order of preference.
pub const ENTRY_POINTS: [&str; 2] = ["main", MAIN_PROGRAM];

pub fn is_entry_point(op: Op<'_>) -> bool {
    op.kind == OpKind::FuncFunc && op.get_attribute(symbol::NAME).is_some_and(|name| ENTRY_POINTS.contains(&name))
}

/// The symbols of all units of a program.
#[derive(Default)]
pub struct SymbolTable<'m> {
    /// Keyed by the enclosing `builtin.module` and the name.
    local: HashMap<(OpId, &'m str), Op<'m>>,
    /// The externally visible definitions.
    global: HashMap<&'m str, Op<'m>>,
}

impl<'m> SymbolTable<'m> {
    /// Adds a top-level operation. Of two common blocks, the one for which `get_size` is greater is used.
    pub fn insert(&mut self, op: Op<'m>, get_size: impl Fn(Op<'m>) -> u64) {
        let Some(name) = op.get_attribute(symbol::NAME) else { return };
        let Some(unit) = op.parent() else { return };
        self.local.insert((unit.id, name), op);
        let linkage = Linkage::from_op(op);
        if linkage >= Linkage::Common || linkage == Linkage::Internal && is_entry_point(op) {
            let get_priority = |op| (Linkage::from_op(op), if linkage == Linkage::Common { get_size(op) } else { 0 });
            let selected = self.global.entry(name).or_insert(op);
            if get_priority(op) > get_priority(*selected) {
                *selected = op;
            }
        }
    }

    /// The externally visible definition of `name`.
    pub fn get_global(&self, name: &str) -> Option<Op<'m>> {
        self.global.get(name).copied()
    }

    /// The definition of `name` in the scope of `user`, or else its declaration.
    pub fn resolve_symbol(&self, user: Op<'_>, name: &str) -> Option<Op<'m>> {
        let mut units = user.ancestors().filter(|op| op.kind == OpKind::BuiltinModule);
        match units.find_map(|unit| self.local.get(&(unit.id, name)).copied()) {
            Some(op) if Linkage::from_op(op) == Linkage::Internal => Some(op),
            local => self.get_global(name).or(local),
        }
    }
}
