//! Finds the calls of marker functions in a function.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::cfg::{BlockSet, find_reachable_blocks, get_successors, list_operations};
use super::expression::{find_constant, find_load, get_callee};
use crate::frontend::clang::marker;
use crate::frontend::clang::reader::LlvmFunction;
use crate::frontend::clang::reader::debug_info::{DebugInfo, NodeId, SourceType};
use crate::frontend::directive::{Directive, DirectiveKind};
use crate::ir::{BlockId, Module, Op, OpId, OpKind};

#[derive(Default)]
pub struct MarkerTable {
    /// By the index of the directive.
    pub directives: BTreeMap<usize, DirectiveMarkers>,
    calls: Vec<OpId>,
}

#[derive(Default)]
pub struct DirectiveMarkers {
    pub begin: Option<OpId>,
    /// For a construct, the one call of `marker::END`. For `declare`, each call of `marker::LEAVE`.
    pub ends: Vec<OpId>,
    /// By the index of the argument.
    pub arguments: HashMap<usize, ArgumentMarkers>,
}

pub struct ArgumentMarkers {
    /// The call of `marker::VALUE` or `marker::VARIABLE`.
    pub call: OpId,
    /// The type of a variable.
    pub ty: Option<NodeId>,
    /// The calls of `marker::BOUNDS`, outermost dimension first.
    pub bounds: Vec<OpId>,
}

/// The code in compute constructs and in `loop` constructs.
#[derive(Default)]
pub struct DeviceCode {
    pub blocks: BlockSet,
    /// The innermost compute construct around each directive that has one.
    pub compute_kinds: HashMap<usize, DirectiveKind>,
}

impl MarkerTable {
    /// Must run while the calls still load their addresses from `marker::OPERAND`.
    pub fn from_function(module: &Module, function: &LlvmFunction<'_>, debug_info: &DebugInfo<'_>) -> Self {
        let mut table = Self::default();
        let declared_variables: HashMap<_, _> =
            function.declarations.iter().map(|&(op, variable)| (module[op].operands[0], variable)).collect();
        let find_operand_type = |call: Op<'_>| {
            let variable = declared_variables.get(&find_load(module, call.operands[2])?.operands[0])?;
            let SourceType::Pointer(ty) = debug_info.classify_type(debug_info.get_node(*variable, "type")) else {
                return None;
            };
            ty
        };
        for call in list_operations(module, module.op(function.op).region(0)) {
            let Some(name) = get_callee(call).filter(|name| name.starts_with(marker::PREFIX)) else { continue };
            let get_index = |position: usize| Some(find_constant(module, *call.operands.get(position)?)? as usize);
            let directive_index = match name {
                marker::LEAVE => module.get_value_name(call.operands[0]).and_then(marker::parse_scope_variable),
                _ => get_index(0),
            };
            let Some(directive_index) = directive_index else { continue };
            let markers = table.directives.entry(directive_index).or_default();
            match (name, get_index(1)) {
                (marker::BEGIN, _) => markers.begin = Some(call.id),
                (marker::END | marker::LEAVE, _) => markers.ends.push(call.id),
                (marker::BOUNDS, Some(index)) if let Some(argument) = markers.arguments.get_mut(&index) => {
                    argument.bounds.push(call.id);
                }
                (_, Some(index)) => {
                    let ty = if name == marker::VARIABLE { find_operand_type(call) } else { None };
                    markers.arguments.insert(index, ArgumentMarkers { call: call.id, ty, bounds: Vec::new() });
                }
                _ => {}
            }
            table.calls.push(call.id);
        }
        table
    }

    pub fn find_device_code(&self, module: &Module, directives: &[Directive]) -> DeviceCode {
        let mut code = DeviceCode::default();
        for (&index, markers) in &self.directives {
            let kind = directives[index].kind;
            let is_device_code = kind.has_loop() || kind.get_compute_kind().is_some();
            let Some([entry, exit]) = markers.find_edges(module).filter(|_| is_device_code) else { continue };
            let blocks = find_reachable_blocks(module, entry, Some(exit), get_successors);
            if let Some(compute_kind) = kind.get_compute_kind() {
                code.compute_kinds.insert(index, compute_kind);
                for (&inner_index, inner) in self.directives.range(index + 1..) {
                    if inner.begin.and_then(|begin| module[begin].block()).is_some_and(|block| blocks.contains(&block))
                    {
                        code.compute_kinds.insert(inner_index, compute_kind);
                    }
                }
            }
            code.blocks.extend(blocks);
        }
        code
    }

    /// Removes all calls. A call of `marker::BEGIN` becomes a constant, since dead code may still use its result.
    pub fn remove_markers(&self, module: &mut Module) {
        for &call in &self.calls {
            if module[call].results.is_empty() {
                module.remove_op(call);
            } else {
                module[call].kind = OpKind::LlvmMlirZero;
                module[call].operands.clear();
                module[call].attributes = Default::default();
            }
        }
    }
}

impl DirectiveMarkers {
    /// The first block of a construct's statement, and the block after the construct.
    pub fn find_edges(&self, module: &Module) -> Option<[BlockId; 2]> {
        let &[_, entry] = get_successors(module, module[self.begin?].block()?) else { return None };
        let &[exit] = get_successors(module, module[*self.ends.first()?].block()?) else { return None };
        Some([entry, exit])
    }
}
