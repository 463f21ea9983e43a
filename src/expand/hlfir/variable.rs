//! Fortran variables: their addresses, bounds, lengths and descriptors.

use crate::expand::expander::{Expander, Expansion};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, PointerKind, Type, TypeKind, ValueId, fir};

#[derive(Clone, Copy)]
pub struct Variable {
    /// An address, or a descriptor that has the variable's own bounds.
    pub base: ValueId,
    /// The shape operand for `base`. Without it, the lower bounds are 1.
    pub shape: Option<ValueId>,
    /// The length of the characters at an address, if their type does not give it.
    pub length: Option<ValueId>,
}

impl Variable {
    pub fn from_base(base: ValueId) -> Self {
        Self { base, shape: None, length: None }
    }
}

/// The operands of a shape. Either list may be empty.
#[derive(Default)]
pub struct ShapeOperands {
    pub lower_bounds: Vec<ValueId>,
    pub extents: Vec<ValueId>,
}

impl Expander<'_> {
    pub(super) fn is_number(&self, value: ValueId) -> bool {
        self.is_number_type(self.type_of(value))
    }

    /// Whether a value of type `ty` is loaded and stored whole.
    pub(super) fn is_number_type(&self, ty: Type) -> bool {
        use TypeKind::*;
        matches!(self.module.types[ty], Integer { .. } | Index | Float(_) | Complex(_) | Logical(_))
    }

    pub(super) fn is_descriptor(&self, value: ValueId) -> bool {
        matches!(self.get_type_kind(value), TypeKind::Box { .. })
    }

    pub(super) fn is_polymorphic(&self, value: ValueId) -> bool {
        matches!(self.get_type_kind(value), TypeKind::Box { polymorphic: true, .. })
    }

    /// The type of the descriptor that `value` is the address of.
    pub(super) fn find_stored_descriptor(&self, value: ValueId) -> Option<Type> {
        self.module
            .types
            .get_pointee(self.type_of(value))
            .filter(|&ty| matches!(self.module.types[ty], TypeKind::Box { .. }))
    }

    pub(super) fn get_element_type(&self, variable: Variable) -> Type {
        self.module.types.get_element_type(self.module.types.get_data_type(self.type_of(variable.base)))
    }

    /// `None` for an assumed rank.
    pub(super) fn find_rank(&self, ty: Type) -> Option<usize> {
        match &self.module.types[self.module.types.get_data_type(ty)] {
            TypeKind::Array { shape, .. } => shape.as_ref().map(Vec::len),
            &TypeKind::Expression { content, .. } => self.find_rank(content),
            _ => Some(0),
        }
    }

    /// An array of `element` whose `rank` extents are dynamic, or a scalar.
    pub(super) fn intern_array(&mut self, element: Type, rank: usize) -> Type {
        if rank == 0 { element } else { self.intern_type(TypeKind::Array { shape: Some(vec![None; rank]), element }) }
    }

    pub(super) fn intern_descriptor(&mut self, content: Type, polymorphic: bool) -> Type {
        self.intern_type(TypeKind::Box { content, polymorphic, volatile: false })
    }

    pub(super) fn intern_heap(&mut self, pointee: Type) -> Type {
        self.intern_type(TypeKind::Pointer { kind: PointerKind::Heap, pointee, volatile: false })
    }

    /// Emits a `fir.alloca` of a compiler temporary.
    pub(super) fn emit_stack_temporary(&mut self, ty: Type, length: Option<ValueId>) -> ValueId {
        let reference = self.module.types.intern_reference(ty);
        let op = self.emit_grouped(FirAlloca, &[length.as_slice()], &[reference]);
        self.module[op].attributes.insert(fir::IN_TYPE, Attribute::Type(ty));
        self.module[op].results[0]
    }

    /// The address of a temporary that holds `value`.
    pub(super) fn emit_spill(&mut self, value: ValueId) -> ValueId {
        let address = self.emit_stack_temporary(self.type_of(value), None);
        self.emit_op(FirStore, &[value, address], &[]);
        address
    }

    pub(super) fn emit_load(&mut self, address: ValueId) -> Option<ValueId> {
        Some(self.emit_value(FirLoad, &[address], self.module.types.get_pointee(self.type_of(address))?))
    }

    /// The variable that `value` is, points to, or is stored in. An `i1` becomes a default logical.
    pub(super) fn open_variable(&mut self, value: ValueId) -> Option<Variable> {
        if let Some(&variable) = self.hlfir.variables.get(&value) {
            return Some(variable);
        }
        Some(match *self.get_type_kind(value) {
            TypeKind::Pointer { .. } if self.find_stored_descriptor(value).is_some() => {
                let descriptor = self.emit_load(value)?;
                return self.open_variable(descriptor);
            }
            TypeKind::Pointer { .. } => {
                let variable = Variable::from_base(value);
                let extents = self.emit_extents(variable)?;
                Variable { shape: self.emit_shape(&extents), ..variable }
            }
            TypeKind::Box { .. } => {
                let lower_bounds = self.emit_descriptor_bounds(value, 0).filter(|bounds| !bounds.is_empty());
                let shape = lower_bounds.map(|bounds| {
                    let ty = self.intern_type(TypeKind::Shift(bounds.len() as u8));
                    self.emit_value(FirShift, &bounds, ty)
                });
                Variable { base: value, shape, length: None }
            }
            TypeKind::BoxChar(kind) => {
                let character = self.intern_type(TypeKind::Char { kind, len: None });
                let types = [self.module.types.intern_reference(character), self.intern_type(TypeKind::Index)];
                let op = self.emit_op(FirUnboxchar, &[value], &types);
                Variable { base: self.module[op].results[0], shape: None, length: Some(self.module[op].results[1]) }
            }
            TypeKind::Expression { .. } => return None,
            TypeKind::I1 => {
                let logical = self.intern_type(TypeKind::Logical(4));
                let value = self.emit_conversion(value, logical);
                Variable::from_base(self.emit_spill(value))
            }
            _ => Variable::from_base(self.emit_spill(value)),
        })
    }

    /// A number, or the one that a scalar variable holds, as `ty`.
    pub(super) fn emit_scalar(&mut self, value: ValueId, ty: Type) -> Option<ValueId> {
        let number = if self.is_number(value) {
            value
        } else {
            let variable = self.open_variable(value)?;
            let address = self.emit_address(variable);
            self.emit_load(address)?
        };
        Some(self.emit_conversion(number, ty))
    }

    /// The result at `index` of `fir.box_dims` for each dimension.
    fn emit_descriptor_bounds(&mut self, descriptor: ValueId, index: usize) -> Expansion {
        let rank = self.find_rank(self.type_of(descriptor))?;
        let emit_bound = |dimension| {
            let dimension = self.emit_index(dimension as i64);
            let op = self.emit_op(FirBoxDims, &[descriptor, dimension], &[self.type_of(dimension); 3]);
            self.module[op].results[index]
        };
        Some((0..rank).map(emit_bound).collect())
    }

    pub(super) fn decode_shape(&self, shape: ValueId) -> Option<ShapeOperands> {
        let op = self.module.get_defining_op(shape)?;
        let list_every_other = |start| op.operands.iter().copied().skip(start).step_by(2).collect();
        Some(match op.kind {
            FirShape => ShapeOperands { extents: op.operands.to_vec(), ..ShapeOperands::default() },
            FirShift => ShapeOperands { lower_bounds: op.operands.to_vec(), ..ShapeOperands::default() },
            FirShapeShift => ShapeOperands { lower_bounds: list_every_other(0), extents: list_every_other(1) },
            _ => return None,
        })
    }

    /// `None` for a scalar.
    pub(super) fn emit_shape(&mut self, extents: &[ValueId]) -> Option<ValueId> {
        let ty = self.intern_type(TypeKind::Shape(extents.len() as u8));
        (!extents.is_empty()).then(|| self.emit_value(FirShape, extents, ty))
    }

    pub(super) fn emit_extents(&mut self, variable: Variable) -> Expansion {
        if self.is_descriptor(variable.base) {
            return self.emit_descriptor_bounds(variable.base, 1);
        }
        if let Some(shape) = variable.shape {
            return Some(
                self.decode_shape(shape)?
                    .extents
                    .into_iter()
                    .map(|extent| self.emit_index_conversion(extent))
                    .collect(),
            );
        }
        match self.module.types[self.module.types.get_data_type(self.type_of(variable.base))].clone() {
            TypeKind::Array { shape, .. } => shape?.into_iter().map(|extent| Some(self.emit_index(extent?))).collect(),
            _ => Some(Vec::new()),
        }
    }

    /// The `rank` lower bounds that `shape` gives.
    pub(super) fn emit_lower_bounds(&mut self, shape: Option<ValueId>, rank: usize) -> Expansion {
        let mut bounds = shape.map_or(Some(ShapeOperands::default()), |shape| self.decode_shape(shape))?.lower_bounds;
        bounds.resize_with(rank, || self.emit_index(1));
        Some(bounds.into_iter().map(|bound| self.emit_index_conversion(bound)).collect())
    }

    /// The length of a character variable.
    pub(super) fn emit_length(&mut self, variable: Variable) -> Option<ValueId> {
        let TypeKind::Char { kind, len } = self.module.types[self.get_element_type(variable)] else { return None };
        Some(match (len, variable.length) {
            (Some(length), _) => self.emit_index(length),
            (_, Some(length)) => self.emit_index_conversion(length),
            _ => {
                self.is_descriptor(variable.base).then_some(())?;
                let index = self.intern_type(TypeKind::Index);
                let bytes = self.emit_value(FirBoxElesize, &[variable.base], index);
                self.emit_with_constant(ArithDivsi, bytes, kind.into())
            }
        })
    }

    /// The length of a character variable whose type does not give it.
    pub(super) fn emit_dynamic_length(&mut self, variable: Variable) -> Option<ValueId> {
        matches!(self.module.types[self.get_element_type(variable)], TypeKind::Char { len: None, .. })
            .then(|| self.emit_length(variable))?
    }

    pub(super) fn emit_address(&mut self, variable: Variable) -> ValueId {
        if !self.is_descriptor(variable.base) {
            return variable.base;
        }
        let data_type = self.module.types.get_data_type(self.type_of(variable.base));
        let reference = self.module.types.intern_reference(data_type);
        self.emit_value(FirBoxAddr, &[variable.base], reference)
    }

    /// Emits a descriptor of type `ty` for `variable`, or for a `slice` of it.
    pub(super) fn emit_new_descriptor(&mut self, variable: Variable, slice: Option<ValueId>, ty: Type) -> ValueId {
        let op = if self.is_descriptor(variable.base) {
            self.emit_grouped(FirRebox, &[&[variable.base], variable.shape.as_slice(), slice.as_slice()], &[ty])
        } else {
            let length = self.emit_dynamic_length(variable);
            self.emit_grouped(
                FirEmbox,
                &[&[variable.base], variable.shape.as_slice(), slice.as_slice(), length.as_slice()],
                &[ty],
            )
        };
        self.module[op].results[0]
    }

    pub(super) fn emit_descriptor(&mut self, variable: Variable) -> ValueId {
        if self.is_descriptor(variable.base) {
            return variable.base;
        }
        let ty = self.intern_descriptor(self.module.types.get_data_type(self.type_of(variable.base)), false);
        self.emit_new_descriptor(variable, None, ty)
    }

    /// The element of `variable` at `subscripts`, which are relative to its lower bounds.
    pub(super) fn emit_element(&mut self, variable: Variable, subscripts: &[ValueId]) -> Variable {
        let element_type = self.get_element_type(variable);
        let reference = self.module.types.intern_reference(element_type);
        let length = self.emit_dynamic_length(variable);
        let parameters = length.filter(|_| !self.is_descriptor(variable.base));
        let op = self.emit_grouped(
            FirArrayCoor,
            &[&[variable.base], variable.shape.as_slice(), &[], subscripts, parameters.as_slice()],
            &[reference],
        );
        let address = self.module[op].results[0];
        if !self.is_polymorphic(variable.base) {
            return Variable { base: address, shape: None, length };
        }
        let ty = self.intern_descriptor(element_type, true);
        let op = self.emit_grouped(FirEmbox, &[&[address], &[], &[], &[], &[variable.base]], &[ty]);
        Variable::from_base(self.module[op].results[0])
    }

    /// The element of `variable` at one-based `positions`. A scalar is broadcast.
    pub(super) fn emit_element_at(&mut self, variable: Variable, positions: &[ValueId]) -> Option<Variable> {
        if self.find_rank(self.type_of(variable.base))? == 0 {
            return Some(variable);
        }
        let shape = match variable.shape {
            Some(shape) if !self.decode_shape(shape)?.lower_bounds.is_empty() => {
                let extents = self.emit_extents(variable)?;
                self.emit_shape(&extents).filter(|_| !self.is_descriptor(variable.base))
            }
            shape => shape,
        };
        Some(self.emit_element(Variable { shape, ..variable }, positions))
    }

    /// Whether the type of `address` gives the extents and the length of its data, or is that of a descriptor.
    fn is_self_describing(&self, address: ValueId) -> bool {
        let types = &self.module.types;
        let data_type = types.get_data_type(self.type_of(address));
        let has_dynamic_extent = matches!(&types[data_type], TypeKind::Array { shape, .. } if shape.as_ref().is_none_or(|shape| shape.contains(&None)));
        let has_dynamic_length = matches!(types[types.get_element_type(data_type)], TypeKind::Char { len: None, .. });
        self.find_stored_descriptor(address).is_some() || !has_dynamic_extent && !has_dynamic_length
    }

    /// The value of type `ty` that represents `variable`: an address, a descriptor, a `!fir.boxchar` or a number.
    pub(super) fn emit_as_type(&mut self, variable: Variable, ty: Type) -> Option<ValueId> {
        let value = match self.module.types[ty] {
            TypeKind::Box { .. } if self.type_of(variable.base) == ty => variable.base,
            TypeKind::Box { .. } => self.emit_new_descriptor(variable, None, ty),
            TypeKind::Expression { .. } => variable.base,
            TypeKind::BoxChar(_) => {
                let length = self.emit_length(variable)?;
                let address = self.emit_address(variable);
                self.emit_value(FirEmboxchar, &[address, length], ty)
            }
            TypeKind::Pointer { .. } => {
                let address = self.emit_address(variable);
                let address = self.emit_conversion(address, ty);
                if self.is_self_describing(address) {
                    return Some(address);
                }
                address
            }
            _ => {
                let address = self.emit_address(variable);
                return self.emit_scalar(address, ty);
            }
        };
        self.hlfir.variables.insert(value, variable);
        Some(value)
    }

    /// Emits loops over the one-based positions in an array with `extents`, in array element order.
    pub(super) fn emit_element_loop(
        &mut self,
        extents: &[ValueId],
        body: &mut dyn FnMut(&mut Self, &[ValueId]) -> Option<()>,
    ) -> Option<()> {
        let Some((&extent, inner_extents)) = extents.split_last() else { return body(self, &[]) };
        let one = self.emit_index(1);
        let extent = self.emit_index_conversion(extent);
        let op = self.emit_grouped(FirDoLoop, &[&[one], &[extent], &[one]], &[]);
        self.append_region(op, &[self.type_of(one)], FirResult, &mut |expander, position| {
            expander
                .emit_element_loop(inner_extents, &mut |expander, inner| body(expander, &[inner, position].concat()))?;
            Some(Vec::new())
        })
    }

    /// Emits `body` for the case that `condition` holds, if there is one.
    pub(super) fn emit_guarded(
        &mut self,
        condition: Option<ValueId>,
        body: &mut dyn FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        match condition {
            Some(condition) => {
                self.emit_if(condition, &[], &mut |expander, _| body(expander).map(|()| Vec::new())).map(drop)
            }
            None => body(self),
        }
    }

    /// Whether the element of `mask` at one-based `positions` is true.
    pub(super) fn emit_mask_test(&mut self, mask: Variable, positions: &[ValueId]) -> Option<ValueId> {
        let element = self.emit_element_at(mask, positions)?;
        let boolean = self.intern_type(TypeKind::I1);
        self.emit_as_type(element, boolean)
    }
}
