//! The one walk from an address back to the variable that it was derived from.

use crate::ir::OpKind::*;
use crate::ir::{Module, Op, OpKind, ValueId, fir, llvm, memref, source};

/// How an operation derives an address, a descriptor or a memref from its first operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddressStep {
    /// The address of a global, which ends the walk.
    Global,
    /// A FIR allocation, which ends the walk.
    Allocation,
    /// Any other origin, which ends the walk.
    Opaque,
    Declaration,
    Conversion,
    /// Adds or removes a descriptor, a length or a qualifier.
    Wrapper,
    /// A descriptor of a slice.
    Section,
    Element,
    Member,
    Subview,
    Reinterpretation,
    Load,
    DataEntry,
}

pub fn classify_step(op: Op<'_>) -> AddressStep {
    match op.kind {
        FirAddressOf | MemrefGetGlobal | LlvmMlirAddressof => AddressStep::Global,
        FirAlloca | FirAllocmem => AddressStep::Allocation,
        FirDeclare => AddressStep::Declaration,
        FirConvert | MemrefCast => AddressStep::Conversion,
        FirEmbox | FirRebox if op.get_operand(fir::SLICE).is_some() => AddressStep::Section,
        FirEmbox | FirRebox | FirReboxAssumedRank | FirBoxAddr | FirVolatileCast | FirEmboxchar | FirUnboxchar => {
            AddressStep::Wrapper
        }
        FirArrayCoor => AddressStep::Element,
        FirCoordinateOf => AddressStep::Member,
        MemrefSubview => AddressStep::Subview,
        MemrefReinterpretCast => AddressStep::Reinterpretation,
        FirLoad | LlvmLoad => AddressStep::Load,
        // A reference of C++ is a variable of its own.
        LlvmGetelementptr if op.attributes.contains(source::VARIABLE) => AddressStep::Opaque,
        LlvmGetelementptr if op.operands.len() == 1 => AddressStep::Member,
        LlvmGetelementptr => AddressStep::Element,
        kind if kind.is_data_entry() => AddressStep::DataEntry,
        _ => AddressStep::Opaque,
    }
}

/// The operations that `address` was derived through, starting with its own definition.
pub fn walk_address(module: &Module, address: ValueId) -> impl Iterator<Item = (Op<'_>, AddressStep)> {
    let mut next_value = Some(address);
    std::iter::from_fn(move || {
        let op = module.get_defining_op(next_value.take()?)?;
        let step = classify_step(op);
        if !matches!(step, AddressStep::Global | AddressStep::Allocation | AddressStep::Opaque) {
            next_value = op.operands.first().copied();
        }
        Some((op, step))
    })
}

/// The symbol of the global that `op`, an [`AddressStep::Global`], refers to.
pub fn get_global_symbol(op: Op<'_>) -> Option<&str> {
    op.get_attribute(fir::SYMBOL).or(op.get_attribute(memref::NAME)).or(op.get_attribute(llvm::GLOBAL_NAME))
}

/// The variable that `op`, which has `acc.declare_action`, allocates or deallocates. In FIR it is the address of a
/// descriptor (FL-8).
pub fn find_allocated_variable(op: Op<'_>) -> Option<ValueId> {
    let get_source_operand = |value: ValueId, kind| {
        op.module
            .get_defining_op(value)
            .filter(|definition| definition.kind == kind)
            .map(|definition| definition.operands[0])
    };
    let first = op.operands.first().copied();
    match op.kind {
        OpKind::FirStore | OpKind::MemrefStore => op.operands.get(1).copied(),
        OpKind::FirBoxAddr => get_source_operand(first?, OpKind::FirLoad),
        OpKind::FirCall => get_source_operand(first?, OpKind::FirConvert).or(first),
        OpKind::MemrefAlloc | OpKind::MemrefAlloca | OpKind::FirAllocmem | OpKind::FirAlloca => {
            op.results.first().copied()
        }
        _ => first,
    }
}
