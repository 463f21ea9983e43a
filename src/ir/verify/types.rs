//! Types are finite and of a reasonable size, so that later stages can follow them by recursion.

use hashbrown::HashMap;

use super::{Result, VerifyError};
use crate::ir::{Module, RecordId, Type, TypeKind, TypeTable};

/// Type aliases can double the size of a type with every line.
const MAX_PARTS: u64 = 1 << 20;
const MAX_RECORD_DEPTH: usize = 1000;
/// Fortran's greatest rank.
const MAX_RANK: usize = 15;

pub(super) fn check_types(module: &Module) -> Result {
    let types = &module.types;
    let mut sizes = HashMap::<Type, u64>::new();
    let mut depths = HashMap::new();
    for ty in types.iter() {
        let size = 1 + list_type_parts(&types[ty]).iter().map(|part| sizes[part]).sum::<u64>();
        sizes.insert(ty, size);
        let problem = match types[ty] {
            _ if size > MAX_PARTS => "has too many parts",
            TypeKind::Record(id) if compute_record_depth(types, id, &mut depths, MAX_RECORD_DEPTH).is_none() => {
                "contains itself, or too many levels of other types"
            }
            TypeKind::Complex(part) if !matches!(types[part], TypeKind::Float(_) | TypeKind::Integer { .. }) => {
                "needs numbers as its parts"
            }
            TypeKind::Array { shape: Some(ref shape), .. } if shape.is_empty() => "needs a dimension",
            TypeKind::Array { element, .. } if matches!(types[element], TypeKind::Array { .. }) => {
                "has arrays as elements"
            }
            TypeKind::Shape(rank) | TypeKind::ShapeShift(rank) | TypeKind::Shift(rank) | TypeKind::Slice(rank)
                if usize::from(rank) > MAX_RANK + 1 =>
            {
                "has too many dimensions"
            }
            TypeKind::Logical(kind) if !matches!(kind, 1 | 2 | 4 | 8) => "has an unknown kind",
            TypeKind::Char { kind, .. } | TypeKind::BoxChar(kind) if !matches!(kind, 1 | 2 | 4) => {
                "has an unknown kind"
            }
            _ => continue,
        };
        let message = format!("the type `{}` {problem}", types.format_brief(ty));
        return Err(VerifyError { message, location: find_first_use(module, ty) });
    }
    Ok(())
}

fn list_type_parts(kind: &TypeKind) -> Vec<Type> {
    match *kind {
        TypeKind::Tuple(ref members) | TypeKind::LlvmStruct { fields: ref members, .. } => members.clone(),
        TypeKind::LlvmFunction { ref inputs, result, .. } => [&inputs[..], result.as_slice()].concat(),
        TypeKind::Function { ref inputs, ref results } => [&inputs[..], results].concat(),
        TypeKind::Complex(part)
        | TypeKind::Vector { element: part, .. }
        | TypeKind::Tensor { element: part, .. }
        | TypeKind::MemRef { element: part, .. }
        | TypeKind::Array { element: part, .. }
        | TypeKind::LlvmPointer(Some(part))
        | TypeKind::LlvmArray { element: part, .. }
        | TypeKind::Pointer { pointee: part, .. }
        | TypeKind::Box { content: part, .. }
        | TypeKind::Expression { content: part, .. }
        | TypeKind::PrivateHandle(part)
        | TypeKind::BoxProc(part)
        | TypeKind::TypeDescriptor(part) => vec![part],
        _ => Vec::new(),
    }
}

/// How many derived types nest by value in this one; none if that is more than `limit`.
fn compute_record_depth(
    types: &TypeTable,
    id: RecordId,
    known: &mut HashMap<RecordId, usize>,
    limit: usize,
) -> Option<usize> {
    if let Some(&depth) = known.get(&id) {
        return (depth <= limit).then_some(depth);
    }
    let mut depth = 0;
    let limit = limit.checked_sub(1)?;
    let mut pending: Vec<_> = types.get_record(id).fields.iter().map(|&(_, ty)| ty).collect();
    let mut seen = hashbrown::HashSet::new();
    while let Some(ty) = pending.pop() {
        match types[ty] {
            _ if !seen.insert(ty) => {}
            TypeKind::Record(inner) => depth = depth.max(compute_record_depth(types, inner, known, limit)?),
            ref kind @ (TypeKind::Array { .. }
            | TypeKind::Tuple(_)
            | TypeKind::Vector { .. }
            | TypeKind::LlvmArray { .. }
            | TypeKind::LlvmStruct { .. }) => pending.extend(list_type_parts(kind)),
            _ => {}
        }
    }
    known.insert(id, depth + 1);
    Some(depth + 1)
}

/// The location of the first result or attribute whose type contains `ty`.
fn find_first_use(module: &Module, ty: Type) -> Option<crate::ir::Location> {
    let mut users = hashbrown::HashSet::<Type>::from_iter([ty]);
    for item in module.types.iter() {
        if list_type_parts(&module.types[item]).iter().any(|part| users.contains(part)) {
            users.insert(item);
        }
    }
    let mut actual = None;
    for &unit in &module.units {
        module.op(unit).walk(&mut |op| {
            let results = op.results.iter().map(|&value| module.type_of(value));
            if results
                .chain(op.attributes.iter().filter_map(|(_, value)| value.as_type()))
                .any(|ty| users.contains(&ty))
            {
                actual = actual.or(op.location);
            }
        });
    }
    actual.or_else(|| module[*module.units.first()?].location)
}
