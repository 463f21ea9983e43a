//! Defaults that one form omits and the other spells out. Both forms must give the same IR.

use crate::ir::OpKind::{self, *};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Arity, Attribute, LlvmRelease, Module, Operation, SyntaxUpgrade, Type, TypeKind, TypeTable, acc, fir};

/// Removes attributes that have their default value, and adds those that a data operation always has.
pub(super) fn normalize_attributes(module: &mut Module, operation: &mut Operation) {
    let kind = operation.kind;
    operation.attributes.retain(|name, value| match (name, value) {
        ("fastmath" | "fastmathFlags" | "overflowFlags" | "modifiers" | "heuristics", _) => {
            value.as_str() != Some("none")
        }
        ("punctuation", _) => value.as_str() != Some("newline"),
        ("nontemporal" | "strideInBytes" | "ordering", _) => value.as_integer() != Some(0),
        (_, Attribute::Array(elements)) => !elements.is_empty() || !kind.name().starts_with("acc."),
        (_, Attribute::DenseArray(_, elements)) => !elements.is_empty() || !kind.name().starts_with("acc."),
        _ => true,
    });
    if matches!(kind, FirDeclare | HlfirDeclare) && operation.get_operand(fir::STORAGE).is_none() {
        operation.attributes.remove("storage_offset");
    }
    // flang builds these as a vector or as a tensor, and the custom form does not say which.
    if kind == FirInsertOnRange
        && let Some(Attribute::DenseElements(ty, bytes)) = operation.get_attribute(fir::ELEMENT_RANGE).cloned()
        && let TypeKind::Vector { shape, element } = module.types[ty].clone()
    {
        let tensor = module.types.intern(TypeKind::Tensor { shape, element });
        operation.attributes.set("coor", Attribute::DenseElements(tensor, bytes));
    }
    if !kind.is_data_entry() && !kind.is_data_exit() {
        return;
    }
    let var_type = operation.get_operand(acc::VAR).map(|var| {
        let ty = infer_var_type(&module.types, module.type_of(var));
        ("varType", Attribute::Type(ty.unwrap_or_else(|| module.types.intern(TypeKind::None))))
    });
    for (name, default) in get_data_operation_defaults(kind).into_iter().chain(var_type) {
        if operation.attributes.get(name).is_none() {
            operation.attributes.set(name, default);
        }
    }
}

pub(super) fn get_data_operation_defaults(kind: OpKind) -> [(&'static str, Attribute); 3] {
    [
        ("dataClause", Attribute::from_enum_case("acc.data_clause", kind.get_data_clauses()[0])),
        ("structured", Attribute::Bool(true)),
        ("implicit", Attribute::Bool(false)),
    ]
}

/// The `varType` of a variable of type `ty`, or `None` for an opaque pointer.
pub(super) fn infer_var_type(types: &TypeTable, ty: Type) -> Option<Type> {
    match types[ty] {
        TypeKind::Pointer { .. } | TypeKind::LlvmPointer(_) => types.get_pointee(ty),
        TypeKind::MemRef { element, .. } => Some(element),
        _ => Some(ty),
    }
}

/// Adds the empty regions, blocks and terminators that the text may leave out.
pub(super) fn complete_regions(module: &mut Module, operation: &mut Operation) {
    let kind = operation.kind;
    let expected = &kind.signature().regions;
    for part in expected.iter().skip(operation.regions.len()) {
        if part.arity == Arity::Optional {
            operation.regions.push(module.create_region());
        }
    }
    for (&region, part) in operation.regions.iter().zip(expected.iter().chain(expected.last().into_iter().cycle())) {
        let was_empty = module.blocks(region).is_empty();
        if was_empty && part.arity != Arity::Optional && may_be_empty(kind) {
            let block = module.create_block();
            module.append_block(region, block);
        }
        if let Some(terminator) = get_implicit_terminator(kind)
            && let Some(&block) = module.blocks(region).last()
            && !module.operations(block).next_back().is_some_and(|last| last.kind.is_terminator())
        {
            let is_construct = kind.name().starts_with("acc.")
                && !matches!(
                    kind,
                    AccAtomicCapture
                        | AccAtomicUpdate
                        | AccComputeRegion
                        | AccReductionInit
                        | AccReductionCombineRegion
                );
            if is_construct
                && !was_empty
                && module.operations(block).next_back().is_none_or(|last| last.kind != Unknown)
            {
                let form = "a region without a terminator";
                module.upgrades.push(SyntaxUpgrade {
                    location: operation.location,
                    form,
                    last_release: LlvmRelease::Llvm17,
                });
            }
            let mut terminator = Operation::new(terminator, operation.location);
            terminator.regions.extend((terminator.kind == ScfForallInParallel).then(|| module.create_region()));
            complete_regions(module, &mut terminator);
            let terminator = module.create_op(terminator);
            module.append_op(block, terminator);
        }
    }
}

fn may_be_empty(kind: OpKind) -> bool {
    kind != AccLoop && (get_implicit_terminator(kind).is_some() || !kind.needs_terminators())
}

fn get_implicit_terminator(kind: OpKind) -> Option<OpKind> {
    Some(match kind {
        // MLIR requires the terminators of constructs, but the dialect's early tests omit them.
        AccParallel | AccSerial | AccLoop | AccAtomicUpdate => AccYield,
        AccKernels | AccData | AccHostData | AccDeclare | AccGlobalCtor | AccGlobalDtor | AccAtomicCapture => {
            AccTerminator
        }
        AccComputeRegion | AccReductionInit | AccReductionCombineRegion => AccYield,
        AffineFor | AffineIf | AffineParallel => AffineYield,
        ScfFor | ScfIf | ScfIndexSwitch => ScfYield,
        ScfParallel => ScfReduce,
        ScfForall => ScfForallInParallel,
        MemrefAllocaScope => MemrefAllocaScopeReturn,
        FirDoLoop | FirIf | FirIterateWhile => FirResult,
        FirTypeInfo | HlfirElementalAddr | HlfirElsewhere | HlfirEvalInMem | HlfirForall | HlfirForallMask
        | HlfirRegionAssign | HlfirWhere | HlfirYield => FirEnd,
        _ => return None,
    })
}
