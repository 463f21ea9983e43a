//! Parses affine maps, integer sets and their expressions.

use super::error::Result;
use super::names::ValueName;
use super::parser::Parser;
use crate::ir::{AffineExpression, AffineMap, AffineOperator, AffineTerm, Extent, StridedLayout};

/// The dimensions and symbols that expressions refer to.
#[derive(Default)]
pub(super) struct AffineInputs<'t> {
    /// The identifiers that a map declares.
    names: Vec<(&'t str, AffineTerm)>,
    /// The SSA values that a custom form has used as dimensions, and as symbols.
    pub values: [Vec<ValueName<'t>>; 2],
}

impl AffineInputs<'_> {
    /// The map from the SSA values to `results`.
    pub fn create_map(&self, results: Vec<AffineExpression>) -> AffineMap {
        AffineMap {
            dimension_count: self.values[0].len(),
            symbol_count: self.values[1].len(),
            results,
            equalities: None,
        }
    }
}

impl<'t> Parser<'t, '_> {
    /// `(d0)[s0] -> (..)`, or `(d0)[s0] : (..)` for a set.
    pub fn parse_affine_map(&mut self) -> Result<AffineMap> {
        let dimensions = self.parse_list("(", ")", |parser| parser.text.parse_word())?;
        let symbols = if self.text.peek() == b'[' {
            self.parse_list("[", "]", |parser| parser.text.parse_word())?
        } else {
            Vec::new()
        };
        let mut map =
            AffineMap { dimension_count: dimensions.len(), symbol_count: symbols.len(), ..AffineMap::default() };
        let mut inputs = AffineInputs::default();
        inputs.names.extend(dimensions.into_iter().zip((0..).map(AffineTerm::Dimension)));
        inputs.names.extend(symbols.into_iter().zip((0..).map(AffineTerm::Symbol)));
        if self.text.eat(":") {
            let (results, equalities) =
                self.parse_list("(", ")", |parser| parser.parse_constraint(&mut inputs))?.into_iter().unzip();
            map.results = results;
            map.equalities = Some(equalities);
        } else {
            self.text.expect("->")?;
            map.results = self.parse_list("(", ")", |parser| parser.parse_affine_expression(&mut inputs))?;
        }
        Ok(map)
    }

    /// Returns the difference of the two sides, and whether they must be equal.
    fn parse_constraint(&mut self, inputs: &mut AffineInputs<'t>) -> Result<(AffineExpression, bool)> {
        let left = self.parse_affine_expression(inputs)?;
        let relation = ["==", ">=", "<="].into_iter().find(|relation| self.text.eat(relation));
        let relation = relation.ok_or_else(|| self.text.create_expected_error("`==`, `>=` or `<=`"))?;
        let right = self.parse_affine_expression(inputs)?;
        let [mut difference, subtrahend] = if relation == "<=" { [right, left] } else { [left, right] };
        if subtrahend.0 != [AffineTerm::Constant(0)] {
            difference.0.extend(subtrahend.0);
            difference.0.push(AffineTerm::Operator(AffineOperator::Subtract));
        }
        Ok((difference, relation == "=="))
    }

    pub fn parse_affine_expression(&mut self, inputs: &mut AffineInputs<'t>) -> Result<AffineExpression> {
        let mut terms = Vec::new();
        self.parse_affine_level(0, inputs, &mut terms).and(Ok(AffineExpression(terms)))
    }

    /// Parses a sum at `level` 0, and a product at `level` 1.
    fn parse_affine_level(
        &mut self,
        level: usize,
        inputs: &mut AffineInputs<'t>,
        terms: &mut Vec<AffineTerm>,
    ) -> Result<()> {
        use AffineOperator::*;
        const LEVELS: [&[(&str, AffineOperator)]; 2] = [
            &[("+", Add), ("-", Subtract)],
            &[("*", Multiply), ("mod", Mod), ("floordiv", FloorDiv), ("ceildiv", CeilDiv)],
        ];
        let Some(operators) = LEVELS.get(level) else {
            return self.parse_nested(|parser| parser.parse_affine_operand(inputs, terms));
        };
        self.parse_affine_level(level + 1, inputs, terms)?;
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.text.eat_literal(token)) {
            self.parse_affine_level(level + 1, inputs, terms)?;
            terms.push(AffineTerm::Operator(operator));
        }
        Ok(())
    }

    fn parse_affine_operand(&mut self, inputs: &mut AffineInputs<'t>, terms: &mut Vec<AffineTerm>) -> Result<()> {
        let start = self.text;
        let mut intern_value = |group: usize, name: ValueName<'t>| {
            let values = &mut inputs.values[group];
            values.iter().position(|known| known.text == name.text && known.index == name.index).unwrap_or_else(|| {
                values.push(name);
                values.len() - 1
            })
        };
        let term = match self.text.remaining_bytes() {
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => AffineTerm::Constant(self.text.parse_integer()?),
            [b'(', ..] => return self.parse_in_parentheses(|parser| parser.parse_affine_level(0, inputs, terms)),
            [b'%', ..] if inputs.names.is_empty() => AffineTerm::Dimension(intern_value(0, self.parse_value_name()?)),
            _ if self.text.eat("-") => {
                terms.push(AffineTerm::Constant(0));
                self.parse_affine_level(2, inputs, terms)?;
                AffineTerm::Operator(AffineOperator::Subtract)
            }
            _ if inputs.names.is_empty() && self.text.eat_keyword("symbol") => {
                AffineTerm::Symbol(intern_value(1, self.parse_in_parentheses(Self::parse_value_name)?))
            }
            _ => {
                let word = self.text.parse_word().unwrap_or_default();
                let declared = inputs.names.iter().find(|(name, _)| *name == word);
                declared.ok_or_else(|| start.create_expected_error("a dimension, a symbol or a constant"))?.1
            }
        };
        terms.push(term);
        Ok(())
    }

    /// The contents of `affine_map<..>` or `affine_set<..>`, which has no SSA values.
    pub fn parse_affine_attribute(&mut self) -> Result<AffineMap> {
        let start = self.text.at;
        let map = self.parse_in_angle_brackets(Self::parse_affine_map)?;
        let has_input = |term: &AffineTerm| matches!(term, AffineTerm::Dimension(_) | AffineTerm::Symbol(_));
        if map.count_inputs() == 0 && map.results.iter().flat_map(|result| &result.0).any(has_input) {
            return Err(self.text.create_error_at(start, "an affine map cannot use SSA values"));
        }
        Ok(map)
    }
}

/// The strides that the layout `map` gives to a memref of `shape`, if the map is linear or a permutation.
pub(super) fn compute_strided_layout(map: &AffineMap, shape: &[Extent]) -> Option<StridedLayout> {
    (map.dimension_count == shape.len()).then_some(())?;
    if let [only] = &map.results[..] {
        let mut strides = only.compute_coefficients(shape.len())?;
        return Some(StridedLayout { offset: strides.pop()?, strides });
    }
    let mut strides = vec![None; shape.len()];
    let mut stride = Some(1i64);
    for dimension in map.as_permutation()?.into_iter().rev() {
        strides[dimension] = Some(stride?);
        stride = shape[dimension].and_then(|extent| stride?.checked_mul(extent));
    }
    Some(StridedLayout { offset: Some(0), strides })
}
