//! An entry point that calls one function with generated arguments, and prints what the function may have computed.

use super::expander::{Expander, Expansion};
use super::vector::{emit_elements, emit_vector};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, Module, OpId, PointerKind, Type, TypeKind, ValueId, fir, func, llvm, source, symbol};

/// The extent of each dynamic dimension. It exceeds every generated integer.
const DYNAMIC_EXTENT: i64 = 8;
/// The greatest generated integer, which is the value of a scalar.
const MAX_INTEGER: i64 = 4;
/// The number of `i32` elements behind an `!llvm.ptr`.
const BUFFER_ELEMENTS: i64 = 256;
/// The number of descriptors in a chain whose data is allocated. A recursive type would have no end.
const MAX_DESCRIPTOR_DEPTH: usize = 3;

#[derive(Clone, Copy)]
enum DataAction {
    /// Stores numbers that depend on `seed`, the index of the parameter.
    Fill {
        seed: i64,
    },
    Print,
}

/// Adds a `main` that calls `function` to its module. The error is the type of a parameter that has no generated value.
pub fn create_entry_point(module: &mut Module, function: OpId) -> Result<(), Type> {
    let op = module[function].clone();
    let (Some(block), Some(TypeKind::Function { inputs, results })) =
        (op.block(), op.get_attribute(func::FUNCTION_TYPE).map(|ty| module.types[ty].clone()))
    else {
        return Ok(());
    };
    let parameters = module[module.op(function).region(0)[0]].arguments.clone();
    let mut expander = Expander::at_end(module, block, op.location);
    let main = expander.emit_op(FuncFunc, &[], &[]);
    let main_type = expander.intern_type(TypeKind::Function { inputs: Vec::new(), results: Vec::new() });
    expander.module[main].attributes.insert(symbol::NAME, Attribute::String("main".into()));
    expander.module[main].attributes.insert(func::FUNCTION_TYPE, Attribute::Type(main_type));
    let mut current_type = main_type;
    let body = expander.append_region(main, &[], FuncReturn, &mut |expander, _| {
        let mut arguments = Vec::new();
        let mut storage = Vec::new();
        for (seed, (&ty, &parameter)) in (0..).zip(inputs.iter().zip(&parameters)) {
            current_type = ty;
            let name = expander.module.get_value_name(parameter).map_or_else(|| format!("arg{seed}"), str::to_owned);
            let [argument, data] = emit_argument(expander, ty, &name, seed)?;
            arguments.push(argument);
            storage.extend((data != argument || !is_value(&expander.module.types[ty])).then_some(data));
        }
        let call = expander.emit_op(FuncCall, &arguments, &results);
        let callee = Attribute::Symbol(op.get_attribute(symbol::NAME)?.into());
        expander.module[call].attributes.insert(func::CALLEE, callee);
        for result in expander.module[call].results.clone() {
            emit_print(expander, result);
        }
        storage.into_iter().try_for_each(|data| visit_storage(expander, data, DataAction::Print))?;
        Some(Vec::new())
    });
    body.ok_or(current_type)
}

fn is_value(kind: &TypeKind) -> bool {
    use TypeKind::*;
    matches!(kind, Integer { .. } | Index | Float(_) | Complex(_) | Logical(_) | Vector { .. })
}

/// Returns the argument, and the memref or reference through which its data is filled and printed.
fn emit_argument(expander: &mut Expander<'_>, ty: Type, name: &str, seed: i64) -> Option<[ValueId; 2]> {
    let [argument, data] = match expander.module.types[ty].clone() {
        kind if is_value(&kind) => {
            let position = expander.emit_index(0);
            return Some([emit_generated_value(expander, ty, position, seed)?; 2]);
        }
        TypeKind::MemRef { .. } => emit_memref(expander, ty, name)?,
        TypeKind::LlvmPointer(pointee) => {
            let element = pointee.filter(|&pointee| is_value(&expander.module.types[pointee]));
            let element = element.unwrap_or(expander.module.types.intern_integer(32));
            let array = expander.intern_type(TypeKind::LlvmArray { count: BUFFER_ELEMENTS as u64, element });
            let address = expander.builder().emit_alloca(array);
            expander.module.set_defining_attribute(address, source::VARIABLE, Attribute::String(name.into()));
            [expander.emit_conversion(address, ty), address]
        }
        TypeKind::Pointer { pointee, .. } => {
            let data = emit_variable(expander, pointee, name)?;
            [expander.emit_conversion(data, ty), data]
        }
        TypeKind::Box { content, .. } => {
            let data = emit_variable(expander, expander.module.types.get_data_type(content), name)?;
            [emit_descriptor(expander, data, ty), data]
        }
        TypeKind::BoxChar(kind) => {
            let character = expander.intern_type(TypeKind::Char { kind, len: None });
            let data = emit_variable(expander, character, name)?;
            let length = expander.emit_index(DYNAMIC_EXTENT);
            [expander.emit_value(FirEmboxchar, &[data, length], ty), data]
        }
        _ => return None,
    };
    visit_storage(expander, data, DataAction::Fill { seed })?;
    Some([argument, data])
}

/// Returns a memref of type `ty`, and a one-dimensional view of all its storage.
fn emit_memref(expander: &mut Expander<'_>, ty: Type, name: &str) -> Option<[ValueId; 2]> {
    let TypeKind::MemRef { shape, element, layout, space } = expander.module.types[ty].clone() else { return None };
    let ranked_shape = shape.clone().unwrap_or(vec![None]);
    let sizes: Vec<_> = ranked_shape.iter().map(|extent| extent.unwrap_or(DYNAMIC_EXTENT)).collect();
    let mut strides = vec![1; sizes.len()];
    // The number of elements that the dimensions so far span, and how many of those precede the first element.
    let mut span = 1i64;
    let mut min_offset = 0i64;
    for index in (0..sizes.len()).rev() {
        strides[index] = layout.as_ref().and_then(|layout| layout.strides[index]).unwrap_or(span);
        let distance = strides[index].checked_abs()?.checked_mul((sizes[index] - 1).max(0))?;
        span = span.checked_add(distance)?;
        if strides[index] < 0 {
            min_offset += distance;
        }
    }
    let offset = layout.as_ref().and_then(|layout| layout.offset).unwrap_or(min_offset);
    (offset >= min_offset).then_some(())?;
    let count = if sizes.contains(&0) { offset } else { span.checked_add(offset - min_offset)? };
    let flat_type = expander.intern_type(TypeKind::MemRef {
        shape: Some(vec![Some(count)]),
        element,
        layout: None,
        space: space.clone(),
    });
    if layout.is_some() {
        let data = expander.emit_value(MemrefAlloca, &[], flat_type);
        expander.module.set_value_name(data, name);
        return Some([expander.emit_reinterpretation(data, ty, offset, [sizes, strides]), data]);
    }
    let dynamic_sizes =
        vec![expander.emit_index(DYNAMIC_EXTENT); ranked_shape.iter().filter(|extent| extent.is_none()).count()];
    let ranked_type =
        expander.intern_type(TypeKind::MemRef { shape: Some(ranked_shape), element, layout: None, space });
    let memref = expander.emit_value(MemrefAlloca, &dynamic_sizes, ranked_type);
    expander.module.set_value_name(memref, name);
    let data = expander.emit_reinterpretation(memref, flat_type, 0, [vec![count], vec![1]]);
    Some([if shape.is_some() { memref } else { expander.emit_value(MemrefCast, &[memref], ty) }, data])
}

/// `ty`, with a constant for each dynamic extent and length.
fn create_static_type(expander: &mut Expander<'_>, ty: Type) -> Option<Type> {
    let kind = match expander.module.types[ty].clone() {
        TypeKind::Array { shape, element } => TypeKind::Array {
            shape: Some(shape?.into_iter().map(|extent| extent.or(Some(DYNAMIC_EXTENT))).collect()),
            element: create_static_type(expander, element)?,
        },
        TypeKind::Char { kind, len } => TypeKind::Char { kind, len: len.or(Some(DYNAMIC_EXTENT)) },
        TypeKind::None => return None,
        kind => kind,
    };
    Some(expander.intern_type(kind))
}

/// Allocates a FIR variable for data of type `ty`, on the heap if it has no `name`.
fn emit_variable(expander: &mut Expander<'_>, ty: Type, name: &str) -> Option<ValueId> {
    let pointee = create_static_type(expander, ty)?;
    let kind = if name.is_empty() { FirAllocmem } else { FirAlloca };
    let pointer_kind = if name.is_empty() { PointerKind::Heap } else { PointerKind::Ref };
    let address_type = expander.intern_type(TypeKind::Pointer { kind: pointer_kind, pointee, volatile: false });
    let address =
        expander.builder().emit_with_attribute(kind, &[], address_type, (fir::IN_TYPE, Attribute::Type(pointee)));
    expander.module.set_defining_attribute(address, fir::UNIQUE_NAME, Attribute::String(name.into()));
    Some(address)
}

/// A descriptor of type `ty` for the data of static size at `address`.
fn emit_descriptor(expander: &mut Expander<'_>, address: ValueId, ty: Type) -> ValueId {
    let mut shape = None;
    if let TypeKind::Array { shape: Some(extents), .. } =
        expander.module.types[expander.module.types.get_data_type(expander.type_of(address))].clone()
    {
        let extents: Vec<_> = extents.iter().map(|extent| expander.emit_index(extent.unwrap_or(0))).collect();
        let shape_type = expander.intern_type(TypeKind::Shape(extents.len() as u8));
        shape = Some(expander.emit_value(FirShape, &extents, shape_type));
    }
    let op = expander.emit_grouped(FirEmbox, &[&[address], shape.as_slice()], &[ty]);
    expander.module[op].results[0]
}

/// The number for the element at `position`. An integer is a valid index and a valid size, and a real is exact.
fn emit_generated_value(expander: &mut Expander<'_>, ty: Type, position: ValueId, seed: i64) -> Option<ValueId> {
    let period = match expander.module.types[ty] {
        TypeKind::Vector { .. } => {
            let (count, element) = expander.module.types.find_vector_layout(ty)?;
            let mut elements = Vec::new();
            for index in 0..count as i64 {
                let position = expander.emit_with_constant(ArithAddi, position, index);
                elements.push(emit_generated_value(expander, element, position, seed)?);
            }
            return emit_vector(expander, &elements, ty);
        }
        TypeKind::Float(_) | TypeKind::Complex(_) => {
            let shifted = expander.emit_with_constant(ArithAddi, position, 3 * seed);
            let remainder = expander.emit_with_constant(ArithRemsi, shifted, 13);
            let number = expander.emit_with_constant(ArithAddi, remainder, 1);
            return Some(expander.emit_conversion(number, ty));
        }
        TypeKind::I1 | TypeKind::Logical(_) => 2,
        _ => MAX_INTEGER,
    };
    let greatest = expander.emit_index(if period == 2 { 1 } else { period });
    // A scalar has the greatest value. The rest of an array depends on `seed`, so that a lost copy changes the output.
    let shift = expander.emit_with_constant(ArithMinsi, position, 1);
    let shift = expander.emit_with_constant(ArithMuli, shift, seed);
    let shifted = expander.emit_binary(ArithAddi, position, shift);
    let remainder = expander.emit_with_constant(ArithRemsi, shifted, period);
    let number = expander.emit_binary(ArithSubi, greatest, remainder);
    Some(expander.emit_conversion(number, ty))
}

/// Prints `value`, if it is a number or a vector.
fn emit_print(expander: &mut Expander<'_>, value: ValueId) {
    let parts = match *expander.get_type_kind(value) {
        TypeKind::Vector { .. } => emit_elements(expander, value).unwrap_or_default(),
        TypeKind::Complex(part) => {
            [ComplexRe, ComplexIm].map(|kind| expander.emit_value(kind, &[value], part)).to_vec()
        }
        TypeKind::Logical(_) => {
            let boolean = expander.intern_type(TypeKind::I1);
            vec![expander.emit_conversion(value, boolean)]
        }
        ref kind => is_value(kind).then_some(value).into_iter().collect(),
    };
    for part in parts {
        expander.emit_op(VectorPrint, &[part], &[]);
    }
}

/// Fills or prints the data that [`emit_argument`] allocated.
fn visit_storage(expander: &mut Expander<'_>, data: ValueId, action: DataAction) -> Option<()> {
    let zero = expander.emit_index(0);
    let &TypeKind::MemRef { element, .. } = expander.get_type_kind(data) else {
        let array = expander.module.get_defining_op(data)?.get_attribute(llvm::ELEMENT_TYPE);
        let Some(&TypeKind::LlvmArray { element, .. }) = array.map(|array| &expander.module.types[array]) else {
            return visit_variable(expander, data, zero, action, 0);
        };
        let count = expander.emit_index(BUFFER_ELEMENTS);
        return visit_elements(expander, data, element, count, action, 0).map(drop);
    };
    let count = expander.emit_memref_size(data, 0);
    let ranges = expander.emit_ranges(&[count]);
    let mut visit_element = |expander: &mut Expander<'_>, position: &[ValueId]| {
        visit_number(expander, [MemrefLoad, MemrefStore], &[data, position[0]], element, position[0], action)?;
        Some(Vec::new())
    };
    expander.emit_loop_nest(&ranges, &[], &mut visit_element).map(drop)
}

/// Visits `count` consecutive objects of type `element` at `address`.
fn visit_elements(
    expander: &mut Expander<'_>,
    address: ValueId,
    element: Type,
    count: ValueId,
    action: DataAction,
    depth: usize,
) -> Expansion {
    let array = expander.intern_type(TypeKind::Array { shape: Some(vec![None]), element });
    let [array_reference, element_reference] = [array, element].map(|ty| expander.module.types.intern_reference(ty));
    let base = expander.emit_conversion(address, array_reference);
    let ranges = expander.emit_ranges(&[count]);
    expander.emit_loop_nest(&ranges, &[], &mut |expander, position| {
        let element = expander.emit_coordinate(base, Some(position[0]), None, element_reference);
        visit_variable(expander, element, position[0], action, depth).map(|()| Vec::new())
    })
}

/// Visits the numbers of the FIR object at `address`, which is the element at `position` of its array.
fn visit_variable(
    expander: &mut Expander<'_>,
    address: ValueId,
    position: ValueId,
    action: DataAction,
    depth: usize,
) -> Option<()> {
    let ty = expander.module.types.get_pointee(expander.type_of(address))?;
    match expander.module.types[ty].clone() {
        TypeKind::Array { shape, element } => {
            let count =
                expander.emit_index(shape?.into_iter().try_fold(1i64, |count, extent| count.checked_mul(extent?))?);
            visit_elements(expander, address, element, count, action, depth)?;
        }
        TypeKind::Char { kind, len } => {
            let code = expander.module.types.intern_integer(8 * u32::from(kind));
            let count = expander.emit_index(len?);
            visit_elements(expander, address, code, count, action, depth)?;
        }
        TypeKind::Record(id) => {
            for (index, (_, field)) in expander.module.types.get_record(id).fields.clone().into_iter().enumerate() {
                let reference = expander.module.types.intern_reference(field);
                let member = expander.emit_coordinate(address, None, Some(index), reference);
                visit_variable(expander, member, position, action, depth)?;
            }
        }
        TypeKind::Box { content, .. } => visit_descriptor(expander, address, content, action, depth + 1)?,
        _ => visit_number(expander, [FirLoad, FirStore], &[address], ty, position, action)?,
    }
    Some(())
}

/// Fills or prints one value of type `ty`. `address` has the operands with which `load` and `store` select it.
fn visit_number(
    expander: &mut Expander<'_>,
    [load, store]: [OpKind; 2],
    address: &[ValueId],
    ty: Type,
    position: ValueId,
    action: DataAction,
) -> Option<()> {
    is_value(&expander.module.types[ty]).then_some(())?;
    if let DataAction::Fill { seed } = action {
        let value = emit_generated_value(expander, ty, position, seed)?;
        expander.emit_op(store, &[&[value], address].concat(), &[]);
    } else {
        let value = expander.emit_value(load, address, ty);
        emit_print(expander, value);
    }
    Some(())
}

/// Allocates and fills the data of the descriptor at `address`, or prints the data that it has now.
fn visit_descriptor(
    expander: &mut Expander<'_>,
    address: ValueId,
    content: Type,
    action: DataAction,
    depth: usize,
) -> Option<()> {
    let ty = expander.module.types.get_pointee(expander.type_of(address))?;
    let data_type = expander.module.types.get_data_type(content);
    let zero = expander.emit_index(0);
    if let DataAction::Fill { .. } = action {
        let data = if depth < MAX_DESCRIPTOR_DEPTH {
            emit_variable(expander, data_type, "")
                .filter(|&data| visit_variable(expander, data, zero, action, depth).is_some())?
        } else {
            let pointee = create_static_type(expander, data_type)?;
            let reference = expander.module.types.intern_reference(pointee);
            expander.emit_value(FirZeroBits, &[], reference)
        };
        let descriptor = emit_descriptor(expander, data, ty);
        expander.emit_op(FirStore, &[descriptor, address], &[]);
    } else if depth < MAX_DESCRIPTOR_DEPTH {
        let descriptor = expander.emit_value(FirLoad, &[address], ty);
        let reference = expander.module.types.intern_reference(data_type);
        let data = expander.emit_value(FirBoxAddr, &[descriptor], reference);
        let boolean = expander.intern_type(TypeKind::I1);
        let is_allocated = expander.emit_conversion(data, boolean);
        let count = expander.emit_value(FirBoxTotalElements, &[descriptor], expander.type_of(zero));
        let element = create_static_type(expander, expander.module.types.get_element_type(data_type))?;
        expander.emit_if(is_allocated, &[], &mut |expander, _| {
            visit_elements(expander, data, element, count, action, depth)
        })?;
    }
    Some(())
}
