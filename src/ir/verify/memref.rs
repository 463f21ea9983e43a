//! The rules of `memref` that a signature cannot state.

use super::{OpVerifier, Result, require};
use crate::ir::OpKind::*;
use crate::ir::keys::{AttributeKey, OperandGroup};
use crate::ir::{Attribute, DYNAMIC, Extent, Type, TypeKind, keys, memref, symbol};

impl<'m> OpVerifier<'_, 'm> {
    pub(super) fn check_memref_op(self) -> Result {
        let op = self.op;
        let element = |ty| op.module.types.get_element_type(ty);
        if let [memref] = *op.get_operands(memref::MEMREF)
            && op.kind != MemrefAssumeAlignment
        {
            let ty = self.type_of(memref);
            let rank = self.get_memref_rank(self.type_of(memref));
            require!(
                self,
                self.count_operands(memref::INDICES) == rank,
                "needs {rank} indices, and has {}",
                self.count_operands(memref::INDICES)
            );
            if let [value] = *op.get_operands(memref::VALUE) {
                self.check_types_match("a value", &[self.type_of(value)], &[element(ty)])?;
            }
        }
        let alignment = op.get_attribute(memref::ALIGNMENT);
        require!(
            self,
            alignment.is_none_or(|bytes| bytes > 0 && bytes.count_ones() == 1),
            "needs a power of two as its alignment"
        );
        match op.kind {
            MemrefAlloc | MemrefAlloca => self.check_dynamic_sizes(memref::DYNAMIC_SIZES)?,
            MemrefAtomicRmw => self.check_enum_number(memref::KIND, "arith.atomic_rmw")?,
            MemrefCast | MemrefMemorySpaceCast => {
                self.check_compatible(self.get_operand_type(0), self.get_result_type())?
            }
            MemrefCopy => self.check_compatible(self.get_operand_type(0), self.get_operand_type(1))?,
            MemrefDistinctObjects => {
                self.check_types_match("results", &self.collect_types(&op.results), &self.collect_types(&op.operands))?
            }
            MemrefExtractStridedMetadata => {
                let expected = 2 + 2 * self.get_memref_rank(self.get_operand_type(0));
                require!(self, op.results.len() == expected, "needs {expected} results");
            }
            MemrefGetGlobal => {
                let global = self.resolve_symbol(memref::NAME, MemrefGlobal)?.get_attribute(symbol::TYPE);
                self.check_types_match("a result", &[self.get_result_type()], global.as_slice())?;
            }
            MemrefGlobal => self.check_global()?,
            MemrefRealloc => {
                require!(
                    self,
                    self.get_memref_rank(self.get_operand_type(0)) == 1
                        && self.get_memref_rank(self.get_result_type()) == 1,
                    "needs memrefs of rank 1"
                );
                self.check_dynamic_sizes(memref::SIZE)?;
            }
            MemrefReinterpretCast => self.check_reinterpret_cast()?,
            MemrefSubview => self.check_subview()?,
            MemrefCollapseShape => self.check_reassociation(self.get_result_type(), self.get_operand_type(0))?,
            MemrefExpandShape => {
                self.check_reassociation(self.get_operand_type(0), self.get_result_type())?;
                self.check_mixed_values(
                    memref::OUTPUT_SHAPE,
                    memref::STATIC_OUTPUT_SHAPE,
                    self.get_memref_rank(self.get_result_type()),
                )?;
                self.check_static_values(
                    memref::STATIC_OUTPUT_SHAPE,
                    self.get_memref_extents(self.get_result_type()).unwrap_or_default(),
                )?;
            }
            MemrefTranspose => {
                require!(
                    self,
                    self.get_memref_rank(self.get_operand_type(0)) == self.get_memref_rank(self.get_result_type()),
                    "must keep the rank"
                )
            }
            MemrefView => return self.check_dynamic_sizes(memref::SIZES),
            _ => {}
        }
        if let ([source], [result]) = (op.get_operands(memref::SOURCE), &op.results[..])
            && op.kind != MemrefDim
        {
            self.check_types_match("elements", &[element(self.type_of(*result))], &[element(self.type_of(*source))])?;
        }
        Ok(())
    }

    fn get_memref_extents(self, ty: Type) -> Option<&'m [Extent]> {
        if let TypeKind::MemRef { shape, .. } = self.get_type_kind(ty) { shape.as_deref() } else { None }
    }

    fn get_memref_rank(self, ty: Type) -> usize {
        self.get_memref_extents(ty).map_or(0, <[_]>::len)
    }

    fn check_dynamic_sizes(self, group: OperandGroup) -> Result {
        let dynamic_count = self
            .get_memref_extents(self.get_result_type())
            .into_iter()
            .flatten()
            .filter(|extent| extent.is_none())
            .count();
        require!(self, self.count_operands(group) == dynamic_count, "needs one size for each `?` in its type");
        Ok(())
    }

    fn check_compatible(self, from: Type, to: Type) -> Result {
        let types = &self.op.module.types;
        self.check_types_match("elements", &[types.get_element_type(to)], &[types.get_element_type(from)])?;
        if let (Some(from), Some(to)) = (self.get_memref_extents(from), self.get_memref_extents(to)) {
            let equal = from.iter().zip(to).all(|(from, to)| from.is_none() || to.is_none() || from == to);
            require!(self, equal && from.len() == to.len(), "needs memrefs of the same shape");
        }
        Ok(())
    }

    fn check_strided_operands(self, offsets: usize, rank: usize) -> Result {
        self.check_mixed_values(memref::OFFSETS, memref::STATIC_OFFSETS, offsets)?;
        self.check_mixed_values(memref::SIZES, memref::STATIC_SIZES, rank)?;
        self.check_mixed_values(memref::STRIDES, memref::STATIC_STRIDES, rank)
    }

    /// The static entries of `constants` must equal the static entries of `in_type`.
    fn check_static_values(self, constants: AttributeKey<keys::Integers>, in_type: &[Extent]) -> Result {
        let mut pairs = self.op.get_attribute(constants).iter().zip(in_type);
        let equal = pairs.all(|(&constant, known)| constant == DYNAMIC || known.is_none_or(|known| known == constant));
        require!(self, equal, "has `{constants}` that differ from its result's type");
        Ok(())
    }

    fn check_reinterpret_cast(self) -> Result {
        self.check_strided_operands(1, self.get_memref_rank(self.get_result_type()))?;
        self.check_static_values(
            memref::STATIC_SIZES,
            self.get_memref_extents(self.get_result_type()).unwrap_or_default(),
        )?;
        match self.get_type_kind(self.get_result_type()) {
            TypeKind::MemRef { layout: Some(layout), .. } => {
                self.check_static_values(memref::STATIC_OFFSETS, &[layout.offset])?;
                self.check_static_values(memref::STATIC_STRIDES, &layout.strides)
            }
            _ => self.check_static_values(memref::STATIC_OFFSETS, &[Some(0)]),
        }
    }

    fn check_subview(self) -> Result {
        let source = self.get_memref_extents(self.get_operand_type(0)).unwrap_or_default();
        self.check_strided_operands(source.len(), source.len())?;
        let [offsets, sizes, strides] =
            [memref::STATIC_OFFSETS, memref::STATIC_SIZES, memref::STATIC_STRIDES].map(|name| {
                self.op.get_attribute(name).iter().map(|&item| (item != DYNAMIC).then_some(item)).collect::<Vec<_>>()
            });
        // The result may leave out dimensions of size 1.
        let mut kept = self.get_memref_extents(self.get_result_type()).unwrap_or_default().iter().peekable();
        let is_same = sizes.iter().all(|size| kept.next_if_eq(&size).is_some() || *size == Some(1));
        require!(self, is_same && kept.next().is_none(), "has sizes that differ from its result's type");
        for dimension in 0..source.len() {
            if let [Some(extent), Some(offset), Some(size @ 1..), Some(stride)] =
                [source, &offsets, &sizes, &strides].map(|list| list[dimension].map(i128::from))
            {
                let inside = [offset, offset + (size - 1) * stride].iter().all(|index| (0..extent).contains(index));
                require!(self, inside, "exceeds the bounds of its source in dimension {dimension}");
            }
        }
        Ok(())
    }

    /// Each dimension of `collapsed` must correspond to consecutive dimensions of `expanded`.
    fn check_reassociation(self, collapsed: Type, expanded: Type) -> Result {
        let groups = self.op.get_attribute(memref::REASSOCIATION);
        let listed = groups.iter().flat_map(|group| match group {
            Attribute::Array(members) if !members.is_empty() => members.iter().map(Attribute::as_integer).collect(),
            _ => vec![None],
        });
        let complete = groups.is_empty() || listed.eq((0..self.get_memref_rank(expanded) as i64).map(Some));
        require!(
            self,
            complete && groups.len() == self.get_memref_rank(collapsed),
            "needs groups that list all dimensions in order"
        );
        Ok(())
    }

    fn check_global(self) -> Result {
        let types = &self.op.module.types;
        let ty = self.op.get_attribute(symbol::TYPE);
        let shape = ty.and_then(|ty| self.get_memref_extents(ty)?.iter().copied().collect::<Option<Vec<_>>>());
        require!(self, shape.is_some(), "needs a memref of static shape");
        let tensor = shape.zip(ty).map(|(shape, ty)| TypeKind::Tensor { shape, element: types.get_element_type(ty) });
        let is_valid = match self.op.get_attribute(memref::INITIAL_VALUE) {
            Some(Attribute::DenseElements(own, _)) => Some(&types[*own]) == tensor.as_ref(),
            value => matches!(value, None | Some(Attribute::Unit)),
        };
        require!(self, is_valid, "needs an initial value of its own shape and element type");
        Ok(())
    }
}
