//! The scalar evaluator, which executes one operation at a time. Only this evaluator reports findings.
//!
//! This file has the dispatch loop and its fast paths.

mod call;
mod effect;
mod instruction;
mod loops;
mod subscript;

use accsim_sim::Address;

use super::Interpreter;
use crate::abi::descriptor;
use crate::code::{
    AccessOperands, Bytecode, CodeOffset, Cursor, FixedFrame, Frame, MEDIUM_FRAME_LEN, Operation, SMALL_FRAME_LEN,
    Slot, SubscriptValues, Width,
};
use crate::runtime::Result;
pub(super) use call::ProcedureTable;

/// Evaluates `$call` with the constant `$n` set to the byte count of `$width`.
macro_rules! sized {
    ($width:expr, $n:ident => $call:expr) => {
        match $width {
            Width::Word => {
                const $n: usize = 8;
                $call
            }
            Width::I32 | Width::F32 => {
                const $n: usize = 4;
                $call
            }
            Width::I16 => {
                const $n: usize = 2;
                $call
            }
            Width::I8 => {
                const $n: usize = 1;
                $call
            }
        }
    };
}
pub(super) use sized;

impl Interpreter<'_, '_> {
    /// Executes `code` from `start` until it returns.
    #[inline(always)]
    pub fn execute_operations(&mut self, code: &Bytecode, start: CodeOffset, frame: &mut [u64]) -> Result<()> {
        if let Some(words) = frame.as_mut_array::<SMALL_FRAME_LEN>() {
            self.execute_in_fixed_frame(code, start, words)
        } else if let Some(words) = frame.as_mut_array::<MEDIUM_FRAME_LEN>() {
            self.execute_in_fixed_frame(code, start, words)
        } else {
            self.execute_in_checked_frame(code, start, frame)
        }
    }

    #[inline(never)]
    fn execute_in_fixed_frame<const LEN: usize>(
        &mut self,
        code: &Bytecode,
        start: CodeOffset,
        words: &mut [u64; LEN],
    ) -> Result<()> {
        self.dispatch_operations(code, start, &mut FixedFrame(words))
    }

    #[inline(never)]
    fn execute_in_checked_frame(&mut self, code: &Bytecode, start: CodeOffset, words: &mut [u64]) -> Result<()> {
        self.dispatch_operations(code, start, words)
    }

    #[inline(always)]
    fn dispatch_operations(
        &mut self,
        code: &Bytecode,
        start: CodeOffset,
        frame: &mut (impl Frame + ?Sized),
    ) -> Result<()> {
        let mut cursor = Cursor::new(code, start);
        while let Some(operation) = cursor.fetch_operation() {
            let is_done = match *operation {
                Operation::LoadI8(ref load) => self.try_load::<1>(frame[load.address], load, Width::I8, frame),
                Operation::LoadI16(ref load) => self.try_load::<2>(frame[load.address], load, Width::I16, frame),
                Operation::LoadI32(ref load) => self.try_load::<4>(frame[load.address], load, Width::I32, frame),
                Operation::LoadF32(ref load) => self.try_load::<4>(frame[load.address], load, Width::F32, frame),
                Operation::LoadWord(ref load) => self.try_load::<8>(frame[load.address], load, Width::Word, frame),
                Operation::Store8(ref store) => self.try_store::<1>(frame[store.address], store, frame),
                Operation::Store16(ref store) => self.try_store::<2>(frame[store.address], store, frame),
                Operation::Store32(ref store) => self.try_store::<4>(frame[store.address], store, frame),
                Operation::Store64(ref store) => self.try_store::<8>(frame[store.address], store, frame),
                Operation::LoadElementI32(ref load, ref element) => {
                    self.try_load::<4>(element.compute_address(load, frame), load, Width::I32, frame)
                }
                Operation::LoadElementF32(ref load, ref element) => {
                    self.try_load::<4>(element.compute_address(load, frame), load, Width::F32, frame)
                }
                Operation::LoadElementWord(ref load, ref element) => {
                    self.try_load::<8>(element.compute_address(load, frame), load, Width::Word, frame)
                }
                Operation::StoreElement32(ref store, ref element) => {
                    self.try_store::<4>(element.compute_address(store, frame), store, frame)
                }
                Operation::StoreElement64(ref store, ref element) => {
                    self.try_store::<8>(element.compute_address(store, frame), store, frame)
                }
                Operation::CheckSubscript { index, lower, extent } => {
                    SubscriptValues::from_words(frame[index], frame[lower], frame[extent]).is_in_bounds()
                }
                Operation::CheckZero { value } => frame[value] == 0,
                Operation::CheckNonzero { value } => frame[value] != 0,
                Operation::PropagateTaint { to, taint } => {
                    let is_clean = frame[taint] == 0;
                    if is_clean {
                        frame[to] = 0;
                    }
                    is_clean
                }
                Operation::LoadDescriptor { to, rank, failed, address } => {
                    let address = Address(frame[address]);
                    frame[failed] = 0;
                    descriptor::try_load_value(&self.machine, address, rank, &mut frame.as_words()[to.0 as usize..])
                }
                Operation::Global { to, global } => {
                    let address = self.globals.get_host_address(global).filter(|_| !self.machine.is_in_kernel());
                    address.map(|address| frame[to] = address.0).is_some()
                }
                Operation::Call { index } => {
                    self.execute_call(&code.calls[index as usize], frame.as_words())?;
                    continue;
                }
                Operation::BeginExpansion => {
                    self.collector.operation_serial += 1;
                    continue;
                }
                Operation::Execute => false,
                Operation::Return => break,
                Operation::JumpBack { target, site } => {
                    self.check_cancellation(site)?;
                    cursor.jump_to(target);
                    continue;
                }
                Operation::StartIterations { index, exit } => {
                    if !self.start_iterations(code, &code.loops[index as usize], frame.as_words())? {
                        cursor.jump_to(exit);
                    }
                    continue;
                }
                Operation::ExecuteLoop { index, exit } => {
                    self.execute_loop(code, &code.loops[index as usize], frame.as_words())?;
                    cursor.jump_to(exit);
                    continue;
                }
                Operation::NextIteration { counter, induction, step, body, site } => {
                    frame[counter] -= 1;
                    if frame[counter] != 0 {
                        frame[induction] = frame[induction].wrapping_add(frame[step]);
                        self.check_cancellation(site)?;
                        cursor.jump_to(body);
                    } else if frame[Slot(counter.0 + 1)] != 0 {
                        break;
                    }
                    continue;
                }
                _ => {
                    operation.evaluate(frame, &mut cursor);
                    continue;
                }
            };
            if !is_done {
                std::hint::cold_path();
                self.execute_instruction(code.get_instruction(cursor.get_last_offset()), frame.as_words())?;
            }
        }
        Ok(())
    }

    /// Performs `load` at `base` and returns true, unless that may fail, be reported or be recorded.
    #[inline(always)]
    fn try_load<const N: usize>(
        &self,
        base: u64,
        load: &AccessOperands,
        width: Width,
        frame: &mut (impl Frame + ?Sized),
    ) -> bool {
        let Some(bits) = self.machine.try_load::<N>(Address(base).offset(load.offset.into())) else { return false };
        frame[load.value] = width.sign_extend(bits);
        frame[load.taint] = 0;
        true
    }

    #[inline(always)]
    fn try_store<const N: usize>(&mut self, base: u64, store: &AccessOperands, frame: &(impl Frame + ?Sized)) -> bool {
        let address = Address(base).offset(store.offset.into());
        frame[store.taint] == 0 && self.machine.try_store::<N>(address, frame[store.value])
    }
}
