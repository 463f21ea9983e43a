//! The `routine` directives of a program, and the procedures that they apply to.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::abi::mangling;
use crate::ir::{Op, OpKind, acc, fir, symbol};
use crate::link::symbols::Linkage;

/// Each unit that declares or defines a procedure has its own copy of the procedure's directive.
pub struct RoutineTable<'m>(HashMap<&'m str, SmallVec<Op<'m>, 1>>);

impl<'m> RoutineTable<'m> {
    pub fn new(top_level_ops: &[Op<'m>]) -> Self {
        let mut directives = HashMap::<_, SmallVec<_, 1>>::new();
        for &op in top_level_ops {
            if op.kind == OpKind::AccRoutine {
                directives.entry(op.get_attribute(acc::FUNC_NAME).unwrap_or_default()).or_default().push(op);
            }
        }
        Self(directives)
    }

    /// The directive for `function` in its own unit, or else in any unit that can refer to it.
    pub fn find_in_any_unit(&self, function: Op<'m>) -> Option<Op<'m>> {
        let directives = self.0.get(get_symbol(function))?;
        let own = directives.iter().find(|&&directive| is_same_unit(directive, function));
        own.or(directives.first().filter(|_| Linkage::from_op(function) != Linkage::Internal)).copied()
    }

    /// The directive that makes a compiler generate device code for the definition `function`.
    pub fn find_for_definition(&self, function: Op<'m>) -> Option<Op<'m>> {
        // A submodule inherits the directive from the interface in its module, and an inline function has many definitions.
        let is_shared = mangling::is_module_entity(get_symbol(function)) || Linkage::from_op(function) == Linkage::Weak;
        self.find_in_any_unit(function).filter(|&directive| is_shared || is_same_unit(directive, function))
    }

    /// Whether the level of `function` is that of its body, as for a C++ lambda with no directive (2.15.1).
    pub fn has_inferred_level(&self, function: Op<'m>) -> bool {
        mangling::is_cpp_local_function(get_symbol(function)) && self.find_in_any_unit(function).is_none()
    }
}

pub fn get_symbol(op: Op<'_>) -> &str {
    op.get_attribute(symbol::NAME).unwrap_or_default()
}

/// Whether two operations come from one input file.
pub fn is_same_unit(first: Op<'_>, second: Op<'_>) -> bool {
    let get_unit = |op: Op<'_>| op.ancestors().last().map(|unit| unit.id);
    get_unit(first) == get_unit(second)
}

/// Whether two functions of one input file are in one program unit. A file of C, C++ or IR is one program unit.
pub fn is_same_program_unit(first: Op<'_>, second: Op<'_>) -> bool {
    match [first, second].map(find_program_unit) {
        [Some(first), Some(second)] => first == second,
        _ => true,
    }
}

fn find_program_unit(function: Op<'_>) -> Option<&str> {
    mangling::get_program_unit(get_symbol(function)).or_else(|| {
        // The symbol is a binding label, but the names of the procedure's variables are mangled.
        let mut names = function.children().filter_map(|op| op.get_attribute(fir::UNIQUE_NAME));
        mangling::get_program_unit(names.find(|name| mangling::get_variable_owner(name).is_some())?)
    })
}
