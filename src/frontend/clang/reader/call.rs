//! Calls, intrinsics and exception handling.

use super::cursor::{Cursor, Result};
use super::function::{FunctionReader, Signature, read_parameters};
use super::operand::OperandValue;
use super::types::{LlvmType, read_keywords};
use super::values::{emit_aggregate, emit_part_access};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, OpBuilder, OpId, Type, TypeKind, ValueId, arith, func, llvm, source};

/// The routines of `library/exceptions.cpp` that implement `landingpad`, `llvm.eh.typeid.for` and `resume`.
const GET_EXCEPTION: &str = "__accsim_get_exception";
const SELECT_HANDLER: &str = "__accsim_select_handler";
const GET_TYPE_ID: &str = "__accsim_get_type_id";
const RESUME: &str = "_Unwind_Resume";

/// The offsets in a `va_list` that say that no register holds a further argument.
const EXHAUSTED_REGISTER_OFFSETS: [i128; 2] = [48, 176];
const VA_LIST_BYTES: i64 = 24;

/// The operation for an intrinsic, with its number of operands.
fn find_intrinsic_kind(name: &str) -> Option<(OpKind, usize)> {
    Some(match name {
        "memmove" => (LlvmIntrMemmove, 3),
        "memset" => (LlvmIntrMemset, 3),
        "abs" => (MathAbsi, 1),
        "ctlz" => (MathCtlz, 1),
        "cttz" => (MathCttz, 1),
        "ctpop" => (MathCtpop, 1),
        "fabs" => (MathAbsf, 1),
        "sqrt" => (MathSqrt, 1),
        "copysign" => (MathCopysign, 2),
        "fma" | "fmuladd" => (MathFma, 3),
        "maxnum" => (ArithMaxnumf, 2),
        "minnum" => (ArithMinnumf, 2),
        "smax" => (ArithMaxsi, 2),
        "smin" => (ArithMinsi, 2),
        "umax" => (ArithMaxui, 2),
        "umin" => (ArithMinui, 2),
        _ => return None,
    })
}

fn emit_call(builder: &mut OpBuilder<'_>, kind: OpKind, symbol: &str, arguments: &[ValueId], results: &[Type]) -> OpId {
    let op = builder.emit_op(kind, arguments, results);
    builder.module[op].attributes.insert(func::CALLEE, Attribute::Symbol(symbol.into()));
    op
}

pub fn emit_library_call(builder: &mut OpBuilder<'_>, symbol: &str, arguments: &[ValueId], result: Type) -> ValueId {
    let op = emit_call(builder, LlvmCall, symbol, arguments, &[result]);
    builder.module[op].results[0]
}

impl<'t> FunctionReader<'_, '_, 't> {
    /// Reads `call`, or `invoke` with the line of its `targets`.
    pub fn read_call(&mut self, cursor: &mut Cursor<'t>, targets: Option<&'t str>) -> Result<Option<ValueId>> {
        let types = &self.unit.types;
        read_keywords(cursor);
        let result = types.read_type(cursor)?;
        let has_signature = cursor.peek() == Some('(');
        let explicit_signature = has_signature.then(|| read_parameters(types, cursor, result.clone())).transpose()?;
        let callee = types.read_value(cursor, LlvmType::Pointer)?;
        cursor.expect("(")?;
        let operands = cursor.read_list(")", |cursor| {
            let ty = types.read_type(cursor)?;
            let attributes = types.read_parameter_attributes(cursor)?;
            Ok((types.read_value(cursor, ty)?, attributes))
        })?;
        let parameters = operands.iter().map(|(operand, _)| operand.ty.clone()).collect();
        let signature =
            explicit_signature.map_or(Signature { result, parameters, is_variadic: false }, |(signature, _)| signature);
        let mut arguments = Vec::new();
        for (index, (operand, attributes)) in operands.iter().enumerate() {
            if attributes.by_value.is_some() && index >= signature.parameters.len() {
                return Err("a struct of more than 16 bytes as a variadic argument".to_owned());
            }
            arguments.push(self.emit_operand(operand)?);
            let is_intrinsic = matches!(callee.value, OperandValue::Global(symbol) if symbol.starts_with("llvm."));
            if !attributes.is_defined && !is_intrinsic {
                self.allow_undefined_bits(arguments[index]);
            }
        }
        let (inputs, results) = signature.intern_types(&mut self.unit.module.types)?;
        let call = match callee.value {
            OperandValue::Global(symbol) => {
                if let Some(name) = symbol.strip_prefix("llvm.")
                    && let Some(result) = self.expand_intrinsic(name, &arguments, &results)
                {
                    return Ok(result);
                }
                // `func.call` needs the callee's own type, which a call in C may lack.
                let declared = self.unit.headers.get(symbol).map(|header| &header.signature);
                let kind = if declared == Some(&signature) && !signature.is_variadic { FuncCall } else { LlvmCall };
                emit_call(&mut self.create_builder(), kind, symbol, &arguments, &results)
            }
            _ => {
                arguments.insert(0, self.emit_operand(&callee)?);
                self.create_builder().emit_op(LlvmCall, &arguments, &results)
            }
        };
        if signature.is_variadic {
            let ty = self.unit.module.types.intern(TypeKind::Function { inputs, results });
            self.unit.module[call].attributes.insert(llvm::VARIADIC_CALLEE_TYPE, Attribute::Type(ty));
        }
        if let Some(mut cursor) = targets.map(Cursor) {
            cursor.expect("to")?;
            let next = self.read_block_label(&mut cursor)?;
            cursor.expect("unwind")?;
            let landing_pad = self.read_block_label(&mut cursor)?;
            self.function.unwind_targets.push((call, landing_pad));
            self.create_builder().emit_branch(next, &[]);
        }
        Ok(self.unit.module[call].results.first().copied())
    }

    pub fn emit_copy(&mut self, to: ValueId, from: ValueId, len: ValueId) {
        let op = self.create_builder().emit_op(LlvmIntrMemcpy, &[to, from, len], &[]);
        let module = &mut *self.unit.module;
        let byte_count = module.get_defining_op(len).and_then(|op| op.get_attribute(arith::VALUE)?.as_integer());
        if let Some(ty) = byte_count.and_then(|count| self.unit.copied_types.find_type([to, from], count as u64)) {
            let layout = ty.intern_layout_type(&mut module.types);
            module[op].attributes.insert(source::LAYOUT, Attribute::Type(layout));
        }
    }

    /// Emits the intrinsic `name` and returns its result, unless it stays a call.
    fn expand_intrinsic(&mut self, name: &str, arguments: &[ValueId], results: &[Type]) -> Option<Option<ValueId>> {
        let variadic_arguments = self.variadic_arguments;
        let stem = name.split('.').next()?;
        if let ("memcpy", &[to, from, len, ..]) = (stem, arguments) {
            self.emit_copy(to, from, len);
            return Some(None);
        }
        let mut builder = self.create_builder();
        if let Some((kind, operand_count)) = find_intrinsic_kind(stem) {
            let op = builder.emit_op(kind, arguments.get(..operand_count)?, results);
            return Some(builder.module[op].results.first().copied());
        }
        Some(match (stem, arguments, results) {
            ("assume" | "lifetime" | "prefetch" | "stackrestore" | "va_end" | "var", _, []) => None,
            ("expect" | "threadlocal" | "ptr" | "launder" | "strip", &[value, ..], _) => Some(value),
            ("stacksave" | "invariant", _, &[ty]) => Some(builder.emit_value(LlvmMlirZero, &[], ty)),
            ("is", _, &[ty]) if name.starts_with("is.constant") => Some(builder.emit_integer(0, ty)),
            ("eh", _, &[ty]) => Some(emit_library_call(&mut builder, GET_TYPE_ID, arguments, ty)),
            ("umul", &[left, right], &[result_type]) if name.starts_with("umul.with.overflow") => {
                let ty = builder.module.type_of(left);
                let product = builder.emit_op(ArithMuluiExtended, &[left, right], &[ty, ty]);
                let [low, high] = [0, 1].map(|index| builder.module[product].results[index]);
                let zero = builder.emit_integer(0, ty);
                let has_overflow = builder.emit_comparison(ArithCmpi, "ne", high, zero)?;
                Some(emit_aggregate(&mut builder, &[low, has_overflow], result_type))
            }
            ("uadd", &[left, right], &[result_type]) if name.starts_with("uadd.with.overflow") => {
                let sum = builder.emit_binary(ArithAddi, left, right);
                let has_overflow = builder.emit_comparison(ArithCmpi, "ult", sum, left)?;
                Some(emit_aggregate(&mut builder, &[sum, has_overflow], result_type))
            }
            ("va_copy", &[destination, source], _) => {
                let size = builder.emit_i64(VA_LIST_BYTES);
                builder.emit_op(LlvmIntrMemcpy, &[destination, source, size], &[]);
                None
            }
            ("va_start", &[list], _) => {
                let offset_type = builder.module.types.intern_integer(32);
                let [general, floating] =
                    EXHAUSTED_REGISTER_OFFSETS.map(|offset| builder.emit_integer(offset, offset_type));
                for (offset, value) in
                    [(0, general), (4, floating), (8, variadic_arguments?), (16, variadic_arguments?)]
                {
                    let field = builder.emit_member_address(list, offset);
                    builder.emit_store(value, field);
                }
                None
            }
            _ => return None,
        })
    }

    pub fn read_landing_pad(&mut self, cursor: &mut Cursor<'t>, clauses: &[&'t str]) -> Result<ValueId> {
        let result_type = self.read_value_type(cursor)?;
        let mut builder = self.create_builder();
        let pointer = builder.get_pointer_type();
        let selector_type = builder.module.types.intern_integer(32);
        let exception = emit_library_call(&mut builder, GET_EXCEPTION, &[], pointer);
        let mut selector = builder.emit_integer(0, selector_type);
        for mut clause in clauses.iter().copied().map(Cursor) {
            if clause.eat_word("catch") {
                let type_info = self.read_operand(&mut clause)?;
                selector = emit_library_call(
                    &mut self.create_builder(),
                    SELECT_HANDLER,
                    &[selector, type_info],
                    selector_type,
                );
            }
        }
        Ok(emit_aggregate(&mut self.create_builder(), &[exception, selector], result_type))
    }

    pub fn read_resume(&mut self, cursor: &mut Cursor<'t>) -> Result<()> {
        let state = self.read_operand(cursor)?;
        let mut builder = self.create_builder();
        let pointer = builder.get_pointer_type();
        let exception = emit_part_access(&mut builder, LlvmExtractvalue, &[state], 0, pointer);
        emit_call(&mut builder, LlvmCall, RESUME, &[exception], &[]);
        builder.emit_op(LlvmUnreachable, &[], &[]);
        Ok(())
    }
}
