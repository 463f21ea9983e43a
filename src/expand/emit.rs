//! Creates the operations that all expansions use.

use super::expander::{Expander, Expansion};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, FloatKind, OpBuilder, OpId, Type, TypeKind, ValueId, arith, cf, fir, memref};

/// Emits the operations of a region for its arguments, and returns the values that it yields.
pub type RegionBody<'a, 'm> = &'a mut dyn FnMut(&mut Expander<'m>, &[ValueId]) -> Expansion;

impl<'m> Expander<'m> {
    pub fn builder(&mut self) -> OpBuilder<'_> {
        OpBuilder::at_end(self.module, self.block, self.location)
    }

    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        self.module.types.intern(kind)
    }

    pub fn emit_op(&mut self, kind: OpKind, operands: &[ValueId], results: &[Type]) -> OpId {
        self.builder().emit_op(kind, operands, results)
    }

    pub fn emit_value(&mut self, kind: OpKind, operands: &[ValueId], ty: Type) -> ValueId {
        self.builder().emit_value(kind, operands, ty)
    }

    /// Emits an operation with operand segments. Those after `groups` are empty.
    pub fn emit_grouped(&mut self, kind: OpKind, groups: &[&[ValueId]], results: &[Type]) -> OpId {
        let op = self.emit_op(kind, &groups.concat(), results);
        for (size, group) in self.module[op].segments.iter_mut().zip(groups) {
            *size = group.len() as u16;
        }
        op
    }

    pub fn emit_binary(&mut self, kind: OpKind, left: ValueId, right: ValueId) -> ValueId {
        self.builder().emit_binary(kind, left, right)
    }

    pub fn emit_index(&mut self, value: i64) -> ValueId {
        let index = self.intern_type(TypeKind::Index);
        self.builder().emit_integer(value.into(), index)
    }

    pub fn emit_boolean(&mut self, value: bool) -> ValueId {
        let boolean = self.intern_type(TypeKind::I1);
        self.builder().emit_integer(value.into(), boolean)
    }

    /// Emits an integer operation whose right operand is a constant.
    pub fn emit_with_constant(&mut self, kind: OpKind, left: ValueId, right: i64) -> ValueId {
        let ty = self.type_of(left);
        let right = self.builder().emit_integer(right.into(), ty);
        self.emit_binary(kind, left, right)
    }

    pub fn emit_constant(&mut self, value: Attribute, ty: Type) -> ValueId {
        self.builder().emit_with_attribute(ArithConstant, &[], ty, (arith::VALUE, value))
    }

    /// `value` as a constant of the integer, real or complex type `ty`.
    pub fn emit_number(&mut self, value: f64, ty: Type) -> Option<ValueId> {
        let bits = match self.module.types[ty] {
            TypeKind::Integer { .. } | TypeKind::Index => return Some(self.builder().emit_integer(value as i128, ty)),
            TypeKind::Float(FloatKind::F32) => (value as f32).to_bits().into(),
            TypeKind::Float(FloatKind::F64) => value.to_bits().into(),
            TypeKind::Complex(part) => {
                let parts = [self.emit_number(value, part)?, self.emit_number(0.0, part)?];
                return Some(self.emit_value(ComplexCreate, &parts, ty));
            }
            _ => return None,
        };
        Some(self.emit_constant(Attribute::Float(bits, ty), ty))
    }

    /// `predicate` is one of `arith.cmpi`.
    pub fn emit_comparison(&mut self, predicate: &str, left: ValueId, right: ValueId) -> ValueId {
        self.builder()
            .emit_comparison(ArithCmpi, predicate, left, right)
            .expect("`predicate` is a predicate of `arith.cmpi`")
    }

    pub fn emit_select(&mut self, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        self.emit_value(ArithSelect, &[condition, then, otherwise], self.type_of(then))
    }

    /// Converts as `fir.convert` does: between numbers as signed values, and between kinds of address.
    pub fn emit_conversion(&mut self, value: ValueId, ty: Type) -> ValueId {
        if self.type_of(value) == ty { value } else { self.emit_value(FirConvert, &[value], ty) }
    }

    pub fn emit_index_conversion(&mut self, value: ValueId) -> ValueId {
        let index = self.intern_type(TypeKind::Index);
        self.emit_conversion(value, index)
    }

    pub fn emit_assertion(&mut self, condition: ValueId, message: &str) {
        let op = self.emit_op(CfAssert, &[condition], &[]);
        self.module[op].attributes.insert(cf::MESSAGE, Attribute::String(message.into()));
    }

    pub fn emit_memref_load(&mut self, memref: ValueId, indices: &[ValueId]) -> ValueId {
        let element = self.module.types.get_element_type(self.type_of(memref));
        self.emit_value(MemrefLoad, &[&[memref], indices].concat(), element)
    }

    pub fn emit_memref_store(&mut self, value: ValueId, memref: ValueId, indices: &[ValueId]) {
        self.emit_op(MemrefStore, &[&[value, memref], indices].concat(), &[]);
    }

    pub fn emit_memref_size(&mut self, memref: ValueId, dimension: usize) -> ValueId {
        let dimension = self.emit_index(dimension as i64);
        self.emit_value(MemrefDim, &[memref, dimension], self.type_of(dimension))
    }

    /// A view of the storage of `source` as `ty`, with a constant `offset` and these `sizes` and `strides`.
    pub fn emit_reinterpretation(
        &mut self,
        source: ValueId,
        ty: Type,
        offset: i64,
        [sizes, strides]: [Vec<i64>; 2],
    ) -> ValueId {
        let op = self.emit_op(MemrefReinterpretCast, &[source], &[ty]);
        let i64 = self.module.types.intern_integer(64);
        for (key, values) in
            [(memref::STATIC_OFFSETS, vec![offset]), (memref::STATIC_SIZES, sizes), (memref::STATIC_STRIDES, strides)]
        {
            self.module[op].attributes.insert(key, Attribute::DenseArray(i64, values));
        }
        self.module[op].results[0]
    }

    /// Emits a `fir.coordinate_of` for an element at `index`, or for the member at `field`.
    pub fn emit_coordinate(
        &mut self,
        base: ValueId,
        index: Option<ValueId>,
        field: Option<usize>,
        ty: Type,
    ) -> ValueId {
        let base_type = (fir::BASE_TYPE, Attribute::Type(self.type_of(base)));
        let address =
            self.builder().emit_with_attribute(FirCoordinateOf, &[&[base], index.as_slice()].concat(), ty, base_type);
        if let Some(field) = field {
            let indices = Attribute::DenseArray(self.module.types.intern_integer(32), vec![field as i64]);
            self.module.set_defining_attribute(address, fir::FIELD_INDICES, indices);
        }
        address
    }

    /// Appends a region to `op` that has `argument_types`, the operations of `body`, and a `terminator`.
    ///
    /// If `body` fails, `op` is removed.
    pub fn append_region(
        &mut self,
        op: OpId,
        argument_types: &[Type],
        terminator: OpKind,
        body: RegionBody<'_, 'm>,
    ) -> Option<()> {
        let region = self.module.append_region(op);
        let block = self.module.create_block();
        self.module.append_block(region, block);
        let arguments: Vec<_> = argument_types.iter().map(|&ty| self.module.create_value(ty)).collect();
        arguments.iter().for_each(|&argument| self.module.append_argument(block, argument));
        let outer_block = std::mem::replace(&mut self.block, block);
        let yielded = body(self, &arguments);
        self.emit_op(terminator, yielded.as_deref().unwrap_or_default(), &[]);
        self.block = outer_block;
        if yielded.is_none() {
            self.module.remove_op(op);
        }
        yielded.map(drop)
    }

    /// Emits an `scf.for`. `body` receives the induction variable and then the loop-carried values.
    pub fn emit_loop(
        &mut self,
        bounds: [ValueId; 3],
        initial_values: &[ValueId],
        body: RegionBody<'_, 'm>,
    ) -> Expansion {
        let types = self.collect_types(&[&bounds[..1], initial_values].concat());
        let op = self.emit_op(ScfFor, &[&bounds, initial_values].concat(), &types[1..]);
        self.append_region(op, &types, ScfYield, body)?;
        Some(self.module[op].results.to_vec())
    }

    /// Emits a nest of loops, outermost first. `body` receives all induction variables and then the loop-carried values.
    pub fn emit_loop_nest(
        &mut self,
        ranges: &[[ValueId; 3]],
        initial_values: &[ValueId],
        body: RegionBody<'_, 'm>,
    ) -> Expansion {
        const MAX_DEPTH: usize = 32;
        (ranges.len() <= MAX_DEPTH).then_some(())?;
        let Some((&outer, inner)) = ranges.split_first() else { return body(self, initial_values) };
        self.emit_loop(outer, initial_values, &mut |expander, arguments| {
            expander.emit_loop_nest(inner, &arguments[1..], &mut |expander, rest| {
                body(expander, &[&arguments[..1], rest].concat())
            })
        })
    }

    /// The bounds and the step of a loop from 0 to `count`, for each of `counts`.
    pub fn emit_ranges(&mut self, counts: &[ValueId]) -> Vec<[ValueId; 3]> {
        let zero = self.emit_index(0);
        let one = self.emit_index(1);
        counts.iter().map(|&count| [zero, count, one]).collect()
    }

    pub fn emit_if_else(
        &mut self,
        condition: ValueId,
        types: &[Type],
        then: RegionBody<'_, 'm>,
        otherwise: RegionBody<'_, 'm>,
    ) -> Expansion {
        let op = self.emit_op(ScfIf, &[condition], types);
        self.append_region(op, &[], ScfYield, then)?;
        self.append_region(op, &[], ScfYield, otherwise)?;
        Some(self.module[op].results.to_vec())
    }

    /// The values of `then` if `condition` holds, and otherwise `defaults`.
    pub fn emit_if(&mut self, condition: ValueId, defaults: &[ValueId], then: RegionBody<'_, 'm>) -> Expansion {
        self.emit_if_else(condition, &self.collect_types(defaults), then, &mut |_, _| Some(defaults.to_vec()))
    }
}
