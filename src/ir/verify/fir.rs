//! The rules of FIR that a signature cannot express.

use super::{OpVerifier, Result, create_error, require};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, DYNAMIC_FIELD, Extent, PointerKind, Type, TypeKind, arith, fir, symbol};

impl<'m> OpVerifier<'_, 'm> {
    pub(super) fn check_fir_op(self) -> Result {
        let op = self.op;
        let types = &self.op.module.types;
        match op.kind {
            FirAlloca | FirAllocmem => {
                let allocated = op.get_attribute(fir::IN_TYPE);
                let kind = if op.kind == FirAlloca { PointerKind::Ref } else { PointerKind::Heap };
                self.check_result_type(allocated.map(|pointee| TypeKind::Pointer { kind, pointee, volatile: false }))?;
                let extents = allocated.and_then(|ty| self.get_array_extents(ty)).unwrap_or_default();
                let dynamic_count = extents.iter().filter(|extent| extent.is_none()).count();
                require!(
                    self,
                    self.count_operands(fir::SHAPE) >= dynamic_count,
                    "needs one size for each `?` in its type"
                );
            }
            FirArrayCoor => {
                let rank = self.check_array_operands()?;
                require!(self, rank.is_some_and(|rank| rank > 0), "needs an array");
                require!(self, Some(self.count_operands(fir::INDICES)) == rank, "needs one index for each dimension");
            }
            FirDeclare => drop(self.check_array_operands()?),
            FirEmbox => {
                if let (&[shape], &[slice]) = (op.get_operands(fir::SHAPE), op.get_operands(fir::SLICE)) {
                    let ranks = [shape, slice].map(|value| self.get_shape_rank(self.type_of(value)));
                    require!(self, ranks[0] == ranks[1], "needs a shape and a slice of the same rank");
                }
            }
            FirRebox => {
                if let [slice] = *op.get_operands(fir::SLICE) {
                    self.check_same_rank(self.type_of(slice), self.get_operand_type(0))?;
                } else if let [shape] = *op.get_operands(fir::SHAPE) {
                    self.check_same_rank(self.type_of(shape), self.get_result_type())?;
                }
            }
            FirShape | FirShapeShift | FirShift | FirSlice => {
                let (count, expected) = match (op.kind, self.get_type_kind(self.get_result_type())) {
                    (FirShape, &TypeKind::Shape(rank)) | (FirShift, &TypeKind::Shift(rank)) => {
                        (op.operands.len(), rank)
                    }
                    (FirShapeShift, &TypeKind::ShapeShift(rank)) => (op.operands.len(), 2 * rank),
                    (FirSlice, &TypeKind::Slice(rank)) => (self.count_operands(fir::TRIPLES), 3 * rank),
                    _ => return Err(create_error(op, "has the result type of another operation")),
                };
                require!(self, count == usize::from(expected), "needs {expected} operands for its rank");
                require!(
                    self,
                    matches!(self.count_operands(fir::SUBSTRING), 0 | 2),
                    "needs an offset and a length for a substring"
                );
            }
            FirStore => self.check_types_match(
                "a value",
                &[self.get_operand_type(0)],
                types.get_pointee(self.get_operand_type(1)).as_slice(),
            )?,
            FirTypeDesc => self.check_result_type(op.get_attribute(fir::IN_TYPE).map(TypeKind::TypeDescriptor))?,
            FirFieldIndex => self.check_result_type(Some(TypeKind::Field))?,
            FirLenParamIndex => self.check_result_type(Some(TypeKind::Other("!fir.len".into())))?,
            FirCmpc => self.check_enum_number(arith::PREDICATE, "arith.cmpf")?,
            FirBoxOffset => self.check_enum_number(fir::BOX_FIELD, "fir.box_field")?,
            FirReboxAssumedRank => self.check_enum_number(fir::LOWER_BOUND_MODIFIER, "fir.lower_bound_modifier")?,
            FirCoordinateOf => {
                let indices = op.get_attribute(fir::FIELD_INDICES);
                let dynamic_count = indices.iter().filter(|&&index| index == DYNAMIC_FIELD).count();
                require!(
                    self,
                    indices.is_empty() || dynamic_count == self.count_operands(fir::COORDINATES),
                    "has too few or too many coordinates"
                );
            }
            FirInsertOnRange => {
                let layout = match op.get_attribute(fir::ELEMENT_RANGE) {
                    Some(Attribute::DenseElements(ty, _)) => types.compute_dense_layout(*ty),
                    _ => None,
                };
                let expected = self.get_array_extents(self.get_result_type()).map(|extents| 2 * extents.len());
                require!(
                    self,
                    layout.map(|layout| layout.element_count) == expected,
                    "needs a range in each dimension"
                );
            }
            FirStringLit => {
                let has_text = op.get_attribute(arith::VALUE).and_then(Attribute::as_bytes).is_some();
                require!(self, has_text || op.attributes.contains(fir::STRING_CODES), "needs characters");
            }
            FirDispatch => {
                let passed = op.get_attribute(fir::PASS_ARG_POSITION);
                require!(
                    self,
                    passed.is_none_or(|index| (0..self.count_operands(fir::ARGUMENTS) as i64).contains(&index)),
                    "passes no such argument"
                );
            }
            FirSelect | FirSelectCase | FirSelectRank | FirSelectType => self.check_case_tags()?,
            FirDoConcurrentLoop => {
                for (group, recipes, kind) in [
                    (fir::LOCAL_VARS, fir::LOCAL_SYMBOLS, FirLocal),
                    (fir::REDUCE_VARS, fir::REDUCE_SYMBOLS, FirDeclareReduction),
                ] {
                    let actual = |name: &Attribute| self.symbols.get(name.as_str()?).filter(|op| op.kind == kind);
                    let count = op.get_attribute(recipes).iter().map_while(actual).count();
                    require!(
                        self,
                        count == self.count_operands(group),
                        "needs a `{}` for each of its `{group}`",
                        kind.name()
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn check_result_type(self, expected: Option<TypeKind>) -> Result {
        let actual = || self.op.module.types.format_brief(self.get_result_type());
        require!(
            self,
            Some(self.get_type_kind(self.get_result_type())) == expected.as_ref(),
            "cannot have a result of type `{}`",
            actual()
        );
        Ok(())
    }

    /// The extents of `ty`: empty for a scalar, and `None` for assumed rank.
    fn get_array_extents(self, ty: Type) -> Option<&'m [Extent]> {
        match self.get_type_kind(ty) {
            TypeKind::Array { shape, .. } => shape.as_deref(),
            _ => Some(&[]),
        }
    }

    fn get_data_rank(self, ty: Type) -> Option<usize> {
        self.get_array_extents(self.op.module.types.get_data_type(ty)).map(<[_]>::len)
    }

    /// Checks that the shape and the slice have the rank of the first operand, and returns that rank.
    fn check_array_operands(self) -> Result<Option<usize>> {
        let describe_class = self.op.get_operands(fir::SHAPE).iter().chain(self.op.get_operands(fir::SLICE));
        describe_class
            .into_iter()
            .try_for_each(|&value| self.check_same_rank(self.type_of(value), self.get_operand_type(0)))?;
        Ok(self.get_data_rank(self.get_operand_type(0)))
    }

    fn get_shape_rank(self, ty: Type) -> Option<u8> {
        match *self.get_type_kind(ty) {
            TypeKind::Shape(rank) | TypeKind::ShapeShift(rank) | TypeKind::Shift(rank) | TypeKind::Slice(rank) => {
                Some(rank)
            }
            _ => None,
        }
    }

    fn check_same_rank(self, shape: Type, data: Type) -> Result {
        if let Some(rank) = self.get_shape_rank(shape)
            && let Some(expected @ 1..) = self.get_data_rank(data)
        {
            require!(
                self,
                usize::from(rank) == expected,
                "has a shape or slice of rank {rank} for an array of rank {expected}"
            );
        }
        Ok(())
    }

    fn check_case_tags(self) -> Result {
        let tags = self.op.get_attribute(fir::CASE_TAGS);
        require!(self, !tags.is_empty() && tags.len() == self.op.successors.len(), "needs one case for each successor");
        let compared = match self.op.kind {
            FirSelectCase => {
                self.split_segments(fir::COMPARE_ARGS, fir::COMPARE_SEGMENTS)?.iter().map(|item| item.len()).collect()
            }
            _ => vec![self.count_operands(fir::COMPARE_ARGS); tags.len()],
        };
        let expected = tags.iter().map(|tag| match (self.op.kind, tag) {
            (_, Attribute::Unit) | (FirSelect | FirSelectRank, Attribute::Integer(..)) => Some(0),
            (FirSelectType, Attribute::Struct { fields, .. }) => fields.read(symbol::TYPE).map(|_| 0),
            (FirSelectCase, Attribute::Other(tag)) => match &**tag {
                "#fir.point" | "#fir.lower" | "#fir.upper" => Some(1),
                "#fir.interval" => Some(2),
                _ => None,
            },
            _ => None,
        });
        require!(
            self,
            expected.eq(compared.into_iter().map(Some)),
            "has a case that is unknown, or lacks its operands"
        );
        Ok(())
    }
}
