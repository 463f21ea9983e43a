//! Recovers the calls of procedures and of runtime routines.

use strum::VariantArray;

use super::MlirImporter;
use crate::ir::OpKind::*;
use crate::ir::{Op, ValueId, func, memref};
use crate::testgen::import::directive::parse_routine_call;
use crate::testgen::sequence::*;

impl<'m> MlirImporter<'m> {
    /// For a procedure, appends the call and the body, and returns the closing `End`.
    pub fn import_call(&mut self, op: Op<'m>, host_data: Option<HostData>) -> Option<SequenceStatement> {
        let callee = op.get_attribute(func::CALLEE)?;
        let first_argument = *op.operands.first()?;
        let argument_op = self.module.get_defining_op(first_argument)?;
        if argument_op.kind == MemrefSubview && self.dummy_offset.is_none() {
            let actual = self.get_variable(*argument_op.operands.first()?)?;
            let offset = usize::try_from(*argument_op.get_attribute(memref::STATIC_OFFSETS).first()?).ok()?;
            self.statements
                .push(SequenceStatement::Call(SequenceCall { host_data, ..SequenceCall::new(actual, offset) }));
            let procedure = self.functions.remove(callee)?;
            self.dummy_offset = Some(offset);
            self.import_children(procedure)?;
            self.dummy_offset = None;
            return Some(SequenceStatement::End);
        }
        if let Some(call) = MemoryRoutine::VARIANTS.iter().find_map(|&routine| self.match_memory_call(op, routine)) {
            return Some(SequenceStatement::Memory(call));
        }
        let data = self.import_data(first_argument, self.get_constant(*op.operands.get(1)?)?)?;
        if callee == "acc_is_present" {
            return Some(SequenceStatement::IsPresent(data));
        }
        parse_routine_call(callee, data, op.operands.get(2).and_then(|&queue| self.get_constant(queue)))
    }

    /// Returns the section of `byte_count` bytes at the host address `address`.
    fn import_data(&self, address: ValueId, byte_count: usize) -> Option<DataReference> {
        let address_op = self.module.get_defining_op(address)?;
        let (base_op, byte_offset) = match address_op.operands[..] {
            [base, offset] => (self.module.get_defining_op(base)?, self.get_constant(offset)?),
            _ => (address_op, 0usize),
        };
        let name = self.get_variable(*base_op.operands.first()?)?;
        let row_bytes = ELEMENT_BYTES * name.get_row_len();
        let start = (byte_offset / row_bytes).checked_sub(self.dummy_offset.unwrap_or(0))?;
        Some(DataReference::from_range(name, ElementRange { start, end: start + byte_count / row_bytes }))
    }

    /// Returns `None` if the callee or the arguments of `op` are not those of `routine`.
    fn match_memory_call(&self, op: Op<'m>, routine: MemoryRoutine) -> Option<MemoryCall> {
        let (name, parameters) = routine.get_signature();
        (op.get_attribute(func::CALLEE)? == name).then_some(())?;
        let mut address = None;
        // `acc_unmap_data` has no byte count, and needs only the first element.
        let mut byte_count = ELEMENT_BYTES;
        for (&parameter, &argument) in parameters.iter().zip(&op.operands) {
            let definition = self.module.get_defining_op(argument)?;
            match (parameter, definition.kind) {
                (MemoryArgument::Buffer, MemrefLoad) => {}
                (MemoryArgument::HostAddress, MemrefExtractAlignedPointerAsIndex | ArithAddi) => {
                    address = Some(argument)
                }
                (MemoryArgument::DeviceAddress, FuncCall) => address = definition.operands.first().copied(),
                (MemoryArgument::ByteCount, _) => byte_count = self.get_constant(argument)?,
                (MemoryArgument::DeviceNumber(number), _) if self.get_constant(argument) == Some(number) => {}
                _ => return None,
            }
        }
        let data = if routine.takes_data() { self.import_data(address?, byte_count)? } else { VariableName::A.into() };
        Some(MemoryCall { routine, data })
    }
}
