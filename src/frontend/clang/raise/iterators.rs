//! Replaces the operators of the iterators of `std::vector`, `std::string` and `std::span` by those of a pointer.
//!
//! Such an iterator holds only a pointer, so a loop over a container becomes a loop whose trip count is known.

use hashbrown::HashMap;

use super::cfg::list_operations;
use super::expression::{find_constant, get_callee};
use crate::frontend::clang::reader::LlvmUnit;
use crate::ir::OpKind::*;
use crate::ir::{Module, Op, OpBuilder, OpId, Type, ValueId, llvm, source};

#[derive(Clone, Copy)]
pub enum IteratorOperator {
    Dereference,
    /// With the predicate of `arith.cmpi`.
    Comparison(&'static str),
    /// `++`, `--` or `+=`. The step is `None` if it is the second argument.
    Advance {
        element_type: Type,
        step: Option<i64>,
        is_postfix: bool,
    },
}

/// The operator that each function of `unit` implements, by its symbol.
pub fn find_iterator_operators(module: &Module, unit: &LlvmUnit<'_>) -> HashMap<String, IteratorOperator> {
    let mut operators = HashMap::new();
    for (&symbol, function) in &unit.functions {
        if let Some(operator) = classify_function(symbol, module.op(function.op)) {
            operators.insert(symbol.to_owned(), operator);
        }
    }
    operators
}

fn classify_function(symbol: &str, function: Op<'_>) -> Option<IteratorOperator> {
    let name = symbol.strip_prefix("_ZN")?.trim_prefix('K').strip_prefix("9__gnu_cxx")?;
    // `IP` starts a list of template arguments whose first is a pointer.
    if !name.starts_with("17__normal_iteratorIP") {
        let comparisons =
            [("eqIP", "eq"), ("neIP", "ne"), ("ltIP", "ult"), ("leIP", "ule"), ("gtIP", "ugt"), ("geIP", "uge")];
        let (_, predicate) = comparisons.into_iter().find(|(prefix, _)| name.starts_with(prefix))?;
        return name.contains("17__normal_iterator").then_some(IteratorOperator::Comparison(predicate));
    }
    let (step, is_postfix) = match name.get(name.len() - "EppEv".len()..)? {
        "EdeEv" | "EptEv" => return Some(IteratorOperator::Dereference),
        "EppEv" => (Some(1), false),
        "EppEi" => (Some(1), true),
        "EmmEv" => (Some(-1), false),
        "EmmEi" => (Some(-1), true),
        "EpLEl" => (None, false),
        _ => return None,
    };
    let increment = function.children().find(|op| op.kind == LlvmGetelementptr && op.operands.len() == 2)?;
    Some(IteratorOperator::Advance { element_type: increment.get_attribute(llvm::ELEMENT_TYPE)?, step, is_postfix })
}

/// Replaces the calls of `operators` in `function`, unless it belongs to a library.
pub fn expand_iterator_calls(module: &mut Module, function: OpId, operators: &HashMap<String, IteratorOperator>) {
    if operators.is_empty() || module[function].get_attribute(source::LIBRARY) {
        return;
    }
    let blocks = module.op(function).region(0).to_vec();
    let mut calls = Vec::new();
    let mut negations = HashMap::new();
    for op in list_operations(module, &blocks) {
        calls.extend(get_callee(op).and_then(|symbol| operators.get(symbol)).map(|&operator| (op.id, operator)));
        if op.kind == ArithXori && find_constant(module, op.operands[1]).is_some_and(|constant| constant != 0) {
            negations.insert(op.operands[0], op.results[0]);
        }
    }
    let mut replacements = HashMap::new();
    for (call, operator) in calls {
        let result = module[call].results[0];
        // C++20 rewrites `a != b` as `!(a == b)`.
        if let (IteratorOperator::Comparison("eq"), Some(&negation)) = (operator, negations.get(&result)) {
            replacements.insert(negation, emit_operator(module, call, IteratorOperator::Comparison("ne")));
        }
        replacements.insert(result, emit_operator(module, call, operator));
        module.remove_op(call);
    }
    module.replace_uses(&blocks, &replacements);
}

/// Emits `operator` before `call`, whose first argument is the address of the iterator, and returns its result.
fn emit_operator(module: &mut Module, call: OpId, operator: IteratorOperator) -> ValueId {
    let arguments = module[call].operands.clone();
    let mut builder = OpBuilder::before(module, call);
    let pointer = builder.emit_pointer_load(arguments[0]);
    match operator {
        IteratorOperator::Dereference => pointer,
        IteratorOperator::Comparison(predicate) => {
            let other = builder.emit_pointer_load(arguments[1]);
            let [left, right] = [pointer, other].map(|address| builder.emit_integer_conversion(address, 64, false));
            builder.emit_comparison(ArithCmpi, predicate, left, right).expect("the predicate is one of `arith.cmpi`")
        }
        IteratorOperator::Advance { element_type, step, is_postfix } => {
            let step = step.map_or_else(|| arguments[1], |step| builder.emit_i64(step));
            let next = builder.emit_element_address(pointer, step, element_type);
            builder.emit_store(next, arguments[0]);
            if is_postfix { pointer } else { arguments[0] }
        }
    }
}
