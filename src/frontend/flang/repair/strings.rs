//! flang pads, concatenates and trims a default string in loops over its characters. Each becomes one operation.

use super::edit::{list_users, replace_uses};
use crate::abi::mangling::LEN_TRIM_ROUTINE;
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Module, Op, OpBuilder, OpId, OpKind, TypeKind, ValueId, arith, func};

const PADDING_BODY: [OpKind; 4] = [FirConvert, FirCoordinateOf, FirStore, FirResult];
const CONCATENATION_BODY: [OpKind; 8] =
    [ArithSubi, FirConvert, FirCoordinateOf, FirLoad, FirConvert, FirCoordinateOf, FirStore, FirResult];
const TRIMMING_BODY: [OpKind; 6] = [FirConvert, FirCoordinateOf, FirConvert, FirLoad, ArithCmpi, FirResult];

/// The operations in the loop `op`, if they are of `kinds`.
fn match_body<'m, const N: usize>(op: Op<'m>, kinds: [OpKind; N]) -> Option<[Op<'m>; N]> {
    op.children().map(|child| child.kind).eq(kinds).then(|| op.children().collect::<Vec<_>>().try_into().ok())?
}

fn find_constant(module: &Module, value: ValueId) -> Option<i64> {
    let constant = module.get_defining_op(value).filter(|op| op.kind == ArithConstant)?;
    constant.get_attribute(arith::VALUE)?.as_integer()
}

fn get_counter(op: Op<'_>) -> ValueId {
    op.module[op.region(0)[0]].arguments[0]
}

/// If `coordinate` selects the character at `index` of the default string that `conversion` takes, returns that string.
fn match_character(conversion: Op<'_>, coordinate: Op<'_>, index: ValueId) -> Option<ValueId> {
    let types = &coordinate.module.types;
    let element = types.get_pointee(coordinate.module.type_of(coordinate.results[0]))?;
    let is_match = matches!(types[element], TypeKind::Char { kind: 1, len: Some(1) })
        && coordinate.operands[..] == [conversion.results[0], index];
    is_match.then_some(conversion.operands[0])
}

/// The string that `op` fills, and the byte.
fn match_padding(op: Op<'_>) -> Option<[ValueId; 2]> {
    let [conversion, coordinate, store, _] = match_body(op, PADDING_BODY)?;
    let character = op.module.get_defining_op(store.operands[0]).filter(|op| op.kind == FirInsertValue)?;
    let string = match_character(conversion, coordinate, get_counter(op))?;
    (store.operands[1] == coordinate.results[0]).then_some([string, character.operands[1]])
}

/// The temporary that `op` appends to, and the string that it appends.
fn match_concatenation(op: Op<'_>) -> Option<[ValueId; 2]> {
    let [offset, source, from, load, destination, to, store, _] = match_body(op, CONCATENATION_BODY)?;
    let strings =
        [match_character(destination, to, get_counter(op))?, match_character(source, from, offset.results[0])?];
    let is_match = offset.operands[..] == [get_counter(op), op.operands[0]]
        && load.operands[0] == from.results[0]
        && store.operands[..] == [load.results[0], to.results[0]];
    is_match.then_some(strings)
}

/// The string in which `op` searches backwards for a character that is not a blank.
fn match_trimming(op: Op<'_>) -> Option<ValueId> {
    let [conversion, coordinate, address, load, comparison, result] = match_body(op, TRIMMING_BODY)?;
    let is_constant = |value, expected| find_constant(op.module, value) == Some(expected);
    // The predicate 0 is `eq`.
    let is_match = is_constant(op.operands[1], 0)
        && is_constant(op.operands[2], -1)
        && address.operands[0] == coordinate.results[0]
        && load.operands[0] == address.results[0]
        && comparison.get_attribute(arith::PREDICATE) == Some(0)
        && comparison.operands[0] == load.results[0]
        && is_constant(comparison.operands[1], b' '.into())
        && result.operands[..] == [comparison.results[0], get_counter(op)]
        && op.results.len() == 2;
    match_character(conversion, coordinate, get_counter(op)).filter(|_| is_match)
}

pub fn is_copy_loop(op: Op<'_>) -> bool {
    op.kind == FirDoLoop
        && op.results.is_empty()
        && find_constant(op.module, op.operands[2]) == Some(1)
        && (match_padding(op).is_some() || match_concatenation(op).is_some())
}

pub fn is_trimming_loop(op: Op<'_>) -> bool {
    op.kind == FirIterateWhile && match_trimming(op).is_some()
}

/// The number of indices from `first` to `last`, as an `i64`.
fn emit_count(builder: &mut OpBuilder<'_>, first: ValueId, last: ValueId) -> ValueId {
    let zero = builder.emit_i64(0);
    let one = builder.emit_i64(1);
    let distance = builder.emit_binary(ArithSubi, last, first);
    let distance = builder.emit_value(FirConvert, &[distance], builder.module.type_of(one));
    let count = builder.emit_binary(ArithAddi, distance, one);
    builder.emit_binary(ArithMaxsi, count, zero)
}

pub fn replace_copy_loop(module: &mut Module, op: OpId) {
    let padding = match_padding(module.op(op));
    let Some([destination, source]) = padding.or_else(|| match_concatenation(module.op(op))) else { return };
    let first = module[op].operands[0];
    let last = module[op].operands[1];
    let mut builder = OpBuilder::before(module, op);
    let pointer_type = builder.get_pointer_type();
    let byte_type = builder.module.types.intern_integer(8);
    let count = emit_count(&mut builder, first, last);
    let offset = builder.emit_value(FirConvert, &[first], builder.module.type_of(count));
    let base = builder.emit_value(FirConvert, &[destination], pointer_type);
    let start = builder.emit_element_address(base, offset, byte_type);
    if padding.is_some() {
        builder.emit_op(LlvmIntrMemset, &[start, source, count], &[]);
    } else {
        let source = builder.emit_value(FirConvert, &[source], pointer_type);
        builder.emit_op(LlvmIntrMemmove, &[start, source, count], &[]);
    }
    module.remove_op(op);
}

/// The loop's results are whether the string is blank, and otherwise the index of its last other character.
pub fn replace_trimming_loop(module: &mut Module, op: OpId) {
    let Some(string) = match_trimming(module.op(op)) else { return };
    let last = module[op].operands[0];
    let first = module[op].operands[1];
    let mut builder = OpBuilder::before(module, op);
    let length = emit_count(&mut builder, first, last);
    let index_type = builder.module.type_of(last);
    let callee = (func::CALLEE, Attribute::Symbol(LEN_TRIM_ROUTINE.into()));
    let trimmed_length = builder.emit_with_attribute(FirCall, &[string, length], index_type, callee);
    let is_blank = builder.emit_comparison(ArithCmpi, "eq", trimmed_length, first).expect("`eq` is a predicate");
    let one = builder.emit_integer(1, index_type);
    let index = builder.emit_binary(ArithSubi, trimmed_length, one);
    let Some(scope) = module.op(op).parent().map(|parent| parent.id) else { return };
    for (old, new) in module[op].results.clone().into_iter().zip([is_blank, index]) {
        replace_uses(module, &list_users(module.op(scope), old), old, new);
    }
    module.remove_op(op);
}
