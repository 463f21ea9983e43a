//! `vector.print`, which calls the routines of MLIR's runner.

use crate::code::{CodeBuilder, Effect, Result};
use crate::ir::{Op, Signedness, TypeKind, vector};
use crate::lower::lowering::Lowering;
use crate::lower::numbers::{get_bit_width, get_precision};

pub fn lower_print<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    if let Some(text) = op.get_attribute(vector::STRING_LITERAL).and_then(|text| text.as_bytes()) {
        lowering.emit_effect(Effect::PrintText(text.to_vec().into()));
        return Ok(());
    }
    if let Some(&value) = op.operands.first() {
        let ty = lowering.type_of(value);
        let mut word = lowering.get_slot(value);
        let routine = match lowering.types[ty] {
            TypeKind::Float(_) => get_precision(lowering, ty)?.select_variant("printF32", "printF64"),
            TypeKind::Index | TypeKind::Integer { signedness: Signedness::Unsigned, .. } => {
                word = lowering.emit_extension(word, get_bit_width(lowering, ty)?, false);
                "printU64"
            }
            _ => get_bit_width(lowering, ty).map(|_| "printI64")?,
        };
        lowering.emit_runtime_call(routine, &[&[word]], 0);
    }
    let text = match op.get_attribute(vector::PUNCTUATION) {
        Some("no_punctuation") => "",
        Some("comma") => ", ",
        Some("open") => "( ",
        Some("close") => " )",
        _ => "\n",
    };
    lowering.emit_effect(Effect::PrintText(text.as_bytes().into()));
    Ok(())
}
