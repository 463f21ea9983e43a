//! Affine maps and integer sets.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum AffineOperator {
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    Mod,
    FloorDiv,
    CeilDiv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AffineTerm {
    Constant(i64),
    Dimension(usize),
    Symbol(usize),
    Operator(AffineOperator),
}

/// An expression in postfix order, so that no consumer recurses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AffineExpression(pub Vec<AffineTerm>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AffineMap {
    pub dimension_count: usize,
    pub symbol_count: usize,
    pub results: Vec<AffineExpression>,
    /// For an integer set, whether each result must be zero. Otherwise it must not be negative.
    pub equalities: Option<Vec<bool>>,
}

impl AffineExpression {
    /// Evaluates the expression. `evaluate_term` receives the two operands of an operator, and none for a leaf.
    pub fn fold_terms<T>(&self, evaluate_term: &mut dyn FnMut(AffineTerm, &[T]) -> Option<T>) -> Option<T> {
        let mut stack = Vec::new();
        for &term in &self.0 {
            let operand_count = if matches!(term, AffineTerm::Operator(_)) { 2 } else { 0 };
            let operands = stack.split_off(stack.len().checked_sub(operand_count)?);
            stack.push(evaluate_term(term, &operands)?);
        }
        stack.pop()
    }

    /// The index of the dimension that is the whole expression.
    pub fn as_dimension(&self) -> Option<usize> {
        if let [AffineTerm::Dimension(index)] = self.0[..] { Some(index) } else { None }
    }

    /// The coefficient of each dimension, followed by the constant term, if the expression is linear in them.
    ///
    /// One that depends on a symbol is `None`.
    pub fn compute_coefficients(&self, dimension_count: usize) -> Option<Vec<Option<i64>>> {
        let is_constant = |terms: &[Option<i64>]| terms[..dimension_count].iter().all(|&term| term == Some(0));
        self.fold_terms(&mut |term, operands: &[Vec<Option<i64>>]| {
            let mut terms = vec![Some(0); dimension_count + 1];
            match (term, operands) {
                (AffineTerm::Constant(value), _) => terms[dimension_count] = Some(value),
                (AffineTerm::Dimension(index), _) => terms[index] = Some(1),
                (AffineTerm::Operator(operator), [left, right]) => {
                    for (index, term) in terms.iter_mut().enumerate() {
                        let (apply, pair): (fn(i64, i64) -> Option<i64>, _) = match operator {
                            AffineOperator::Add => (i64::checked_add, [left[index], right[index]]),
                            AffineOperator::Subtract => (i64::checked_sub, [left[index], right[index]]),
                            AffineOperator::Multiply if is_constant(left) => {
                                (i64::checked_mul, [left[dimension_count], right[index]])
                            }
                            AffineOperator::Multiply if is_constant(right) => {
                                (i64::checked_mul, [left[index], right[dimension_count]])
                            }
                            _ => return None,
                        };
                        *term = match pair {
                            [Some(left), Some(right)] => Some(apply(left, right)?),
                            _ => (operator == AffineOperator::Multiply && pair.contains(&Some(0))).then_some(0),
                        };
                    }
                }
                _ => terms[dimension_count] = None,
            }
            Some(terms)
        })
    }
}

impl AffineMap {
    /// The map whose results are the dimensions with these `indices`.
    pub fn from_dimensions(dimension_count: usize, indices: impl IntoIterator<Item = usize>) -> Self {
        let results = indices.into_iter().map(|index| AffineExpression(vec![AffineTerm::Dimension(index)])).collect();
        Self { dimension_count, results, ..Self::default() }
    }

    pub fn count_inputs(&self) -> usize {
        self.dimension_count + self.symbol_count
    }

    /// The dimension that each result is, if the results are the dimensions in some order.
    pub fn as_permutation(&self) -> Option<Vec<usize>> {
        let indices: Vec<_> = self.results.iter().map(AffineExpression::as_dimension).collect::<Option<_>>()?;
        (indices.len() == self.dimension_count && (0..indices.len()).all(|index| indices.contains(&index)))
            .then_some(indices)
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list_names =
            |prefix, count| (0..count).map(|index| format!("{prefix}{index}")).collect::<Vec<_>>().join(", ");
        let mut inputs = format!("({})", list_names('d', self.dimension_count));
        if self.symbol_count > 0 {
            inputs += &format!("[{}]", list_names('s', self.symbol_count));
        }
        let mut results = Vec::new();
        for (index, result) in self.results.iter().enumerate() {
            let text = result.fold_terms(&mut |term, operands: &[String]| {
                Some(match term {
                    AffineTerm::Constant(value) => value.to_string(),
                    AffineTerm::Dimension(index) => format!("d{index}"),
                    AffineTerm::Symbol(index) => format!("s{index}"),
                    AffineTerm::Operator(operator) => format!("({} {operator} {})", operands[0], operands[1]),
                })
            });
            let relation = self.equalities.as_ref().map_or("", |flags| if flags[index] { " == 0" } else { " >= 0" });
            results.push(text.unwrap_or_default() + relation);
        }
        match self.equalities {
            Some(_) => write!(formatter, "affine_set<{inputs} : ({})>", results.join(", ")),
            None => write!(formatter, "affine_map<{inputs} -> ({})>", results.join(", ")),
        }
    }
}
