//! The indexing maps and the bodies that the names of `linalg` operations imply.

use crate::expand::expander::Expander;
use crate::ir::OpKind::{self, *};
use crate::ir::{
    AffineExpression, AffineMap, AffineOperator, AffineTerm, Attribute, Operation, Type, TypeKind, ValueId, linalg,
};

/// The subscripts of the two inputs and the output. Each letter is a loop, and `h+p` is an output position and a window's.
const CONTRACTIONS: &[(&str, [&str; 3])] = &[
    ("batch_matmul", ["b m k", "b k n", "b m n"]),
    ("batch_matvec", ["b m k", "b k", "b m"]),
    ("batch_reduce_matmul", ["b m k", "b k n", "m n"]),
    ("batch_vecmat", ["b k", "b k n", "b n"]),
    ("conv_1d", ["w+q", "q", "w"]),
    ("conv_1d_ncw_fcw", ["n c w+q", "f c q", "n f w"]),
    ("conv_1d_nwc_wcf", ["n w+q c", "q c f", "n w f"]),
    ("conv_2d", ["h+p w+q", "p q", "h w"]),
    ("conv_2d_nchw_fchw", ["n c h+p w+q", "f c p q", "n f h w"]),
    ("conv_2d_nhwc_fhwc", ["n h+p w+q c", "f p q c", "n h w f"]),
    ("conv_2d_nhwc_hwcf", ["n h+p w+q c", "p q c f", "n h w f"]),
    ("conv_3d", ["d+o h+p w+q", "o p q", "d h w"]),
    ("depthwise_conv_1d_nwc_wc", ["n w+q c", "q c", "n w c"]),
    ("depthwise_conv_2d_nhwc_hwc", ["n h+p w+q c", "p q c", "n h w c"]),
    ("dot", ["k", "k", ""]),
    ("matmul", ["m k", "k n", "m n"]),
    ("matmul_transpose_a", ["k m", "k n", "m n"]),
    ("matmul_transpose_b", ["m k", "n k", "m n"]),
    ("matvec", ["m k", "k", "m"]),
    ("mmt4d", ["m k i l", "n k j l", "m n i j"]),
    ("pooling_nchw_max", ["n c h+p w+q", "p q", "n c h w"]),
    ("pooling_nchw_sum", ["n c h+p w+q", "p q", "n c h w"]),
    ("pooling_nhwc_max", ["n h+p w+q c", "p q", "n h w c"]),
    ("pooling_nhwc_min", ["n h+p w+q c", "p q", "n h w c"]),
    ("pooling_nhwc_sum", ["n h+p w+q c", "p q", "n h w c"]),
    ("vecmat", ["k", "k n", "n"]),
];

fn get_short_name(op: &Operation) -> &str {
    op.name().trim_start_matches("linalg.")
}

fn find_subscripts(op: &Operation) -> Option<[&'static str; 3]> {
    CONTRACTIONS.iter().find(|entry| entry.0 == get_short_name(op)).map(|entry| entry.1)
}

fn is_contraction(op: &Operation) -> bool {
    op.name() == "linalg.contract" || find_subscripts(op).is_some()
}

/// Whether the implied body uses the element of the operand at `index`.
pub fn reads_operand(op: &Operation, index: usize, input_count: usize) -> bool {
    if is_contraction(op) { index != 1 || !op.name().contains("pooling") } else { index < input_count }
}

/// The default indexing maps of `op`, whose operands have these `ranks`.
pub fn create_maps(op: &Operation, ranks: &[usize]) -> Option<Vec<AffineMap>> {
    if let Some(subscripts) = find_subscripts(op) {
        return create_contraction_maps(op, subscripts);
    }
    let loop_count = *ranks.iter().max()?;
    let is_kept = |&index: &usize| !op.get_attribute(linalg::DIMENSIONS).contains(&(index as i64));
    let mut maps = Vec::new();
    for (position, &rank) in ranks.iter().enumerate() {
        let indices: Vec<_> = match op.get_attribute(linalg::PERMUTATION) {
            permutation @ [_, ..] if position == 0 => (0..rank)
                .map(|index| permutation.iter().position(|&source| source == index as i64))
                .collect::<Option<_>>()?,
            _ if rank == loop_count => (0..rank).collect(),
            _ if rank == 0 => Vec::new(),
            _ => (0..loop_count).filter(is_kept).collect(),
        };
        maps.push(AffineMap::from_dimensions(loop_count, indices));
    }
    Some(maps)
}

fn create_contraction_maps(op: &Operation, subscripts: [&str; 3]) -> Option<Vec<AffineMap>> {
    // The loops of the output come first, so each of its elements accumulates in the order of the second input.
    let mut loops = Vec::new();
    for letter in subscripts.iter().rev().flat_map(|list| list.chars()).filter(char::is_ascii_alphabetic) {
        loops.extend((!loops.contains(&letter)).then_some(letter));
    }
    let find_dimension =
        |letter: &str| loops.iter().position(|&known| letter.starts_with(known)).map(AffineTerm::Dimension);
    let find_factor = |attribute: Option<&Attribute>, index: usize| match attribute {
        Some(Attribute::DenseElements(_, bytes)) => {
            bytes.as_chunks().0.iter().cycle().nth(index).map(|&word| i64::from_le_bytes(word))
        }
        _ => Some(1),
    };
    let [add, multiply] = [AffineOperator::Add, AffineOperator::Multiply].map(AffineTerm::Operator);
    let mut maps = Vec::new();
    let mut window_index = 0;
    for list in subscripts {
        let mut results = Vec::new();
        for subscript in list.split_whitespace() {
            let mut terms = vec![find_dimension(subscript)?];
            if let Some((_, offset)) = subscript.split_once('+') {
                let stride = find_factor(op.get_attribute(linalg::STRIDES), window_index)?;
                let dilation = find_factor(op.get_attribute(linalg::DILATIONS), window_index)?;
                terms.extend([
                    AffineTerm::Constant(stride),
                    multiply,
                    find_dimension(offset)?,
                    AffineTerm::Constant(dilation),
                    multiply,
                    add,
                ]);
                window_index += 1;
            }
            results.push(AffineExpression(terms));
        }
        maps.push(AffineMap { dimension_count: loops.len(), results, ..AffineMap::default() });
    }
    Some(maps)
}

/// The new element of the output, which is the last of `elements`.
pub fn emit_body(expander: &mut Expander<'_>, op: &Operation, elements: &[ValueId]) -> Option<ValueId> {
    let (&output, inputs) = elements.split_last()?;
    let ty = expander.type_of(output);
    let name = op.get_attribute(linalg::KIND).unwrap_or(get_short_name(op));
    if let ("select", &[condition, then, otherwise]) = (name, inputs) {
        return Some(expander.emit_select(condition, then, otherwise));
    }
    let is_unsigned = op.get_attribute(linalg::CAST) == Some("cast_unsigned");
    let inputs: Vec<_> = inputs.iter().map(|&input| emit_cast(expander, input, ty, is_unsigned)).collect();
    match (name, &inputs[..]) {
        ("fill" | "copy" | "transpose" | "broadcast", &[input]) => Some(input),
        (_, &[input, _]) if name.starts_with("pooling") => emit_arithmetic(
            expander,
            name.rsplit('_').next().map(|suffix| if suffix == "sum" { "add" } else { suffix })?,
            &[output, input],
        ),
        (_, &[_, _]) if is_contraction(op) => {
            let product = emit_arithmetic(expander, "mul", &inputs)?;
            emit_arithmetic(expander, "add", &[output, product])
        }
        ("square", &[input]) => emit_arithmetic(expander, "mul", &[input, input]),
        ("reciprocal", &[input]) => {
            let one = expander.emit_number(1.0, ty)?;
            emit_arithmetic(expander, "div", &[one, input])
        }
        _ => emit_arithmetic(expander, name, &inputs),
    }
}

fn emit_cast(expander: &mut Expander<'_>, value: ValueId, ty: Type, is_unsigned: bool) -> ValueId {
    let kind = match (expander.get_type_kind(value), &expander.module.types[ty]) {
        (TypeKind::Integer { bits: from, .. }, TypeKind::Integer { bits: to, .. }) if from < to => {
            if is_unsigned {
                ArithExtui
            } else {
                ArithExtsi
            }
        }
        (TypeKind::Integer { .. }, TypeKind::Float(_)) => {
            if is_unsigned {
                ArithUitofp
            } else {
                ArithSitofp
            }
        }
        (TypeKind::Float(_), TypeKind::Integer { .. }) if is_unsigned => ArithFptoui,
        _ => return expander.emit_conversion(value, ty),
    };
    expander.emit_value(kind, &[value], ty)
}

/// Emits the function of `linalg` that has this `name`.
fn emit_arithmetic(expander: &mut Expander<'_>, name: &str, operands: &[ValueId]) -> Option<ValueId> {
    let ty = expander.type_of(*operands.first()?);
    let kind = match (name, &expander.module.types[ty]) {
        (_, TypeKind::Complex(_)) if matches!(name, "add" | "sub" | "mul" | "div") => {
            OpKind::from_name(&format!("complex.{name}"))?
        }
        ("add", &TypeKind::I1) => ArithOri,
        ("add" | "sub" | "mul" | "div", TypeKind::Float(_)) => OpKind::from_name(&format!("arith.{name}f"))?,
        ("add" | "sub" | "mul", _) => OpKind::from_name(&format!("arith.{name}i"))?,
        ("max" | "max_signed", TypeKind::Float(_)) => ArithMaximumf,
        ("min" | "min_signed", TypeKind::Float(_)) => ArithMinimumf,
        ("max" | "max_signed", _) => ArithMaxsi,
        ("min" | "min_signed", _) => ArithMinsi,
        ("max_unsigned", TypeKind::Integer { .. }) => ArithMaxui,
        ("min_unsigned", TypeKind::Integer { .. }) => ArithMinui,
        ("div", _) => ArithDivsi,
        ("div_unsigned", _) => ArithDivui,
        ("negf", _) => ArithNegf,
        ("abs", _) => MathAbsf,
        _ => OpKind::from_name(&format!("math.{name}"))?,
    };
    Some(expander.emit_value(kind, operands, ty))
}
