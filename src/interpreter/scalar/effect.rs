//! Executes the infrequent instructions: allocation, block copies and output.

use accsim_sim::{Address, Layout, Site, Span};

use crate::abi::descriptor;
use crate::code::Effect;
use crate::interpreter::Interpreter;
use crate::runtime::{ExecutionError, Result};

impl Interpreter<'_, '_> {
    #[inline(never)]
    pub fn execute_effect(&mut self, effect: &Effect, site: Site, frame: &mut [u64]) -> Result<()> {
        let machine = &mut self.machine;
        let address = |slot| Address(frame[slot]);
        match *effect {
            Effect::Allocate { to, len, element_size, is_scalar, storage } => {
                frame[to] = machine.allocate(Layout { len: frame[len], element_size, is_scalar }, storage, site)?.0;
            }
            Effect::Free { address } if frame[address] == 0 => {}
            Effect::Free { address: base } => machine.deallocate(address(base), site)?,
            Effect::Release(ref variables) => {
                for &variable in variables.iter().rev() {
                    if frame[variable] != 0 {
                        machine.deallocate(Address(std::mem::take(&mut frame[variable])), site)?;
                    }
                }
            }
            Effect::Copy { to, from, len } => machine.copy_bytes(address(to), address(from), frame[len], site)?,
            Effect::CopyFirstprivate { to, from, len } => {
                machine.copy_firstprivate(address(to), Span::new(address(from), frame[len]), site)?
            }
            Effect::Set { to, byte, len } => {
                machine.fill_elements(address(to), &[frame[byte] as u8], frame[len], site)?
            }
            Effect::Repeat { first, len, count } => {
                let first = address(first);
                let total = len.saturating_mul(count);
                let mut copied_bytes = len;
                while copied_bytes < total {
                    machine.copy_bytes(
                        first.offset(copied_bytes as i64),
                        first,
                        copied_bytes.min(total - copied_bytes),
                        site,
                    )?;
                    copied_bytes = copied_bytes.saturating_mul(2);
                }
            }
            Effect::StoreDescriptor { address: to, ref words, limit } => {
                let bytes = descriptor::encode_words(words.len(), |index| frame[words[index]]);
                self.store_descriptor(address(to), &bytes[..limit.min(bytes.len() as u64) as usize], site)?;
            }
            Effect::Closure { to, procedure, host } => {
                frame[to] = self.procedures.intern_closure(address(procedure), frame[host]).0
            }
            Effect::DiscardFirstprivate { original, value, taint, width } => {
                if frame[taint] == 0 {
                    machine.discard_firstprivate(
                        address(original),
                        &frame[value].to_le_bytes()[..width.byte_count().into()],
                        site,
                    );
                }
            }
            Effect::PrintText(ref text) => self.runtime.print(text)?,
            Effect::Unsupported(ref feature) => return Err(ExecutionError::unsupported(feature)),
        }
        Ok(())
    }
}
