//! Parses operands: local values, constants and constant expressions.

use super::cursor::{Cursor, Result, decode_string};
use super::types::{LlvmType, TypeReader};
use crate::ir::FloatKind;

#[derive(Clone)]
pub struct Operand<'t> {
    pub ty: LlvmType,
    pub value: OperandValue<'t>,
}

#[derive(Clone)]
pub enum OperandValue<'t> {
    Local(&'t str),
    Global(&'t str),
    /// An integer, or the bits of a real.
    Number(i128),
    /// Also an undefined value.
    Zero,
    Bytes(Vec<u8>),
    Aggregate(Vec<Operand<'t>>),
    /// The source element type, and then the base and the indices.
    ElementAddress(LlvmType, Vec<Operand<'t>>),
    /// A cast or a binary operation, by its opcode.
    Expression(&'t str, Vec<Operand<'t>>),
}

/// The attributes of a parameter or an argument that affect its meaning.
#[derive(Default)]
pub struct ParameterAttributes {
    /// The type of the object that the callee gets a copy of.
    pub by_value: Option<LlvmType>,
    /// clang omits `noundef` for a struct in registers, whose padding is undefined.
    pub is_defined: bool,
}

const PARAMETER_ATTRIBUTES: &[&str] = &[
    "allocalign",
    "allocptr",
    "captures",
    "dead_on_return",
    "dead_on_unwind",
    "dereferenceable",
    "dereferenceable_or_null",
    "elementtype",
    "immarg",
    "initializes",
    "inreg",
    "noalias",
    "nofpclass",
    "nofree",
    "nonnull",
    "range",
    "readnone",
    "readonly",
    "returned",
    "signext",
    "sret",
    "writable",
    "writeonly",
    "zeroext",
];

pub const INSTRUCTION_FLAGS: &[&str] = &[
    "afn", "arcp", "contract", "disjoint", "exact", "fast", "inbounds", "ninf", "nnan", "nneg", "nsw", "nsz", "nusw",
    "nuw", "reassoc", "samesign", "volatile",
];

impl<'t> TypeReader<'t> {
    pub fn read_parameter_attributes(&self, cursor: &mut Cursor<'t>) -> Result<ParameterAttributes> {
        let mut attributes = ParameterAttributes::default();
        loop {
            if cursor.eat_word("noundef") {
                attributes.is_defined = true;
            } else if cursor.eat_word("align") {
                cursor.read_word();
            } else if cursor.eat("byval(") {
                attributes.by_value = Some(self.read_type(cursor)?);
                cursor.expect(")")?;
            } else if PARAMETER_ATTRIBUTES.contains(&cursor.peek_word()) {
                cursor.read_word();
                cursor.skip_parameters();
            } else {
                return Ok(attributes);
            }
        }
    }

    /// Reads a type and a value.
    pub fn read_operand(&self, cursor: &mut Cursor<'t>) -> Result<Operand<'t>> {
        let ty = self.read_type(cursor)?;
        self.read_value(cursor, ty)
    }

    pub fn read_value(&self, cursor: &mut Cursor<'t>, ty: LlvmType) -> Result<Operand<'t>> {
        let brackets = [("<{", "}>"), ("{", "}"), ("[", "]"), ("<", ">")];
        let value = if cursor.peek() == Some('%') {
            OperandValue::Local(cursor.read_name("%")?)
        } else if cursor.peek() == Some('@') {
            OperandValue::Global(cursor.read_name("@")?)
        } else if let Some((_, close)) = brackets.into_iter().find(|(open, _)| cursor.eat(open)) {
            OperandValue::Aggregate(cursor.read_list(close, |cursor| self.read_operand(cursor))?)
        } else {
            self.read_keyword_value(cursor, &ty)?
        };
        Ok(Operand { ty, value })
    }

    fn read_keyword_value(&self, cursor: &mut Cursor<'t>, ty: &LlvmType) -> Result<OperandValue<'t>> {
        let start = *cursor;
        Ok(match cursor.read_word() {
            "null" | "zeroinitializer" | "undef" | "poison" => OperandValue::Zero,
            "true" => OperandValue::Number(1),
            "false" => OperandValue::Number(0),
            "c" => OperandValue::Bytes(decode_string(cursor.read_string()?)),
            "getelementptr" => {
                cursor.skip_words(INSTRUCTION_FLAGS);
                if cursor.eat_word("inrange") {
                    cursor.skip_parameters();
                }
                cursor.expect("(")?;
                let source_type = self.read_type(cursor)?;
                cursor.expect(",")?;
                OperandValue::ElementAddress(source_type, cursor.read_list(")", |cursor| self.read_operand(cursor))?)
            }
            opcode @ ("ptrtoint" | "inttoptr" | "trunc" | "bitcast" | "add" | "sub" | "xor") => {
                cursor.skip_words(INSTRUCTION_FLAGS);
                cursor.expect("(")?;
                let operands = cursor.read_list(")", |cursor| {
                    let operand = self.read_operand(cursor)?;
                    if cursor.eat_word("to") {
                        self.read_type(cursor)?;
                    }
                    Ok(operand)
                })?;
                OperandValue::Expression(opcode, operands)
            }
            "asm" => return Err("inline assembly".to_owned()),
            "blockaddress" => return Err("the address of a label".to_owned()),
            literal => OperandValue::Number(parse_number(literal, ty).ok_or_else(|| start.create_error())?),
        })
    }
}

/// A `float` is written as the `double` of the same value.
fn parse_number(literal: &str, ty: &LlvmType) -> Option<i128> {
    let LlvmType::Float(kind) = ty else { return literal.parse().ok() };
    let double = match literal.strip_prefix("0x") {
        Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        None => literal.parse().ok()?,
    };
    match kind {
        FloatKind::F32 => Some((double as f32).to_bits().into()),
        FloatKind::F64 => Some(double.to_bits().into()),
        _ => None,
    }
}

impl Operand<'_> {
    pub fn as_integer(&self) -> Option<i64> {
        match self.value {
            OperandValue::Number(number) => Some(number as i64),
            OperandValue::Zero => Some(0),
            _ => None,
        }
    }
}
