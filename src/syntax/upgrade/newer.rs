//! Converts the clauses that later releases write differently to the internal form.

use super::GroupedOperands;
use crate::ir::OpKind::{self, *};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, LlvmRelease, Operation, acc};
use crate::syntax::parser::Parser;

/// The operand groups of an operation with this many segments after LLVM 22, and the first release that has them.
pub(in crate::syntax) fn find_newer_layout(
    kind: OpKind,
    segments: usize,
) -> Option<(&'static [&'static str], LlvmRelease)> {
    match (kind, segments) {
        (AccKernelEnvironment, 4) => {
            Some((&["dataClauseOperands", "asyncOperands", "waitDevnum", "waitOperands"], LlvmRelease::Llvm23))
        }
        (AccBounds, 6) => {
            Some((&["lowerbound", "upperbound", "extent", "stride", "startIdx", "sourceExtent"], LlvmRelease::Llvm24))
        }
        _ => None,
    }
}

pub(in crate::syntax) fn convert_newer_clauses(
    parser: &mut Parser<'_, '_>,
    operation: &mut Operation,
    operands: &mut GroupedOperands,
) {
    match operation.kind {
        AccKernelEnvironment => convert_queue_clauses(parser, operation, operands),
        AccBounds if operands.iter().any(|operand| operand.0 == "sourceExtent") => {
            // Beside an upper bound, `extent` is that of the whole dimension (BND-2).
            let has_upper_bound = operands.iter().any(|operand| operand.0 == "upperbound");
            operands.retain(|operand| operand.0 != if has_upper_bound { "extent" } else { "sourceExtent" });
            operands.iter_mut().filter(|operand| operand.0 == "sourceExtent").for_each(|operand| operand.0 = "extent");
            parser.record_newer_syntax(operation, "`sourceExtent`", LlvmRelease::Llvm24);
        }
        // In April 2023, only `decomposedFrom` could name another clause.
        AccGetdeviceptr => {
            let is_own_clause =
                |clause: &Attribute| clause.as_str() == Some("acc_getdeviceptr") || clause.as_integer() == Some(16);
            if operation.attributes.find(acc::DATA_CLAUSE).is_some_and(|clause| !is_own_clause(clause)) {
                parser.record_newer_syntax(
                    operation,
                    "`acc.getdeviceptr` with another data clause",
                    LlvmRelease::Llvm19,
                );
            }
        }
        _ => {}
    }
}

/// Since LLVM 23, the `async` and `wait` of `acc.kernel_environment` have no device types.
fn convert_queue_clauses(parser: &mut Parser<'_, '_>, operation: &mut Operation, operands: &mut GroupedOperands) {
    let default_types = Attribute::create_default_device_types();
    for name in ["asyncOnly", "waitOnly"] {
        if operation.attributes.get(name) == Some(&Attribute::Unit) {
            operation.attributes.set(name, default_types.clone());
        }
    }
    if operands.iter().any(|operand| operand.0 == "asyncOperands")
        && !operation.attributes.contains(acc::ASYNC_DEVICE_TYPES)
    {
        operation.attributes.insert(acc::ASYNC_DEVICE_TYPES, default_types.clone());
    }
    let device = operands.extract_if(.., |operand| operand.0 == "waitDevnum").last();
    if let Some((_, device)) = device {
        operands.insert(0, ("waitOperands", device));
        operation.attributes.take(acc::WAIT_ONLY);
        parser.record_newer_syntax(operation, "`wait_devnum` on `acc.kernel_environment`", LlvmRelease::Llvm23);
    }
    let wait_count = operands.iter().filter(|operand| operand.0 == "waitOperands").count();
    if device.is_some() || wait_count > 0 && !operation.attributes.contains(acc::WAIT_DEVICE_TYPES) {
        operation.attributes.insert(acc::WAIT_DEVICE_TYPES, default_types);
        operation.attributes.insert(acc::WAIT_SEGMENTS, parser.create_size_array([wait_count]));
        operation.attributes.insert(acc::HAS_WAIT_DEVNUM, Attribute::Array(vec![Attribute::Bool(device.is_some())]));
    }
}
