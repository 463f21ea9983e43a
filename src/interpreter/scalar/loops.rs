//! Counted loops: their gangs and chunks, and the iterations that no batch executes.

use std::ops::Range;

use accsim_sim::{Address, GangLoop, Parallelism};
use smallvec::SmallVec;

use crate::abi::descriptor::peek_word;
use crate::code::{Bytecode, BytecodeLoop, Indirection, WriteTarget, mul_add};
use crate::interpreter::Interpreter;
use crate::runtime::Result;

/// Makes the body of `loop_code` run for the nonempty range `iterations`, and then return if it `is_called`.
#[inline(always)]
fn set_iteration_range(loop_code: &BytecodeLoop, iterations: Range<u64>, is_called: bool, frame: &mut [u64]) {
    let BytecodeLoop { ref header, counter, .. } = *loop_code;
    frame[header.induction] = mul_add(iterations.start, frame[header.step], frame[header.start]);
    frame[counter] = iterations.end - iterations.start;
    frame[counter.0 as usize + 1] = is_called.into();
}

impl Interpreter<'_, '_> {
    /// Executes the batches of a sequential loop. Returns whether iterations are left for the dispatch loop.
    #[inline(always)]
    pub(super) fn start_iterations(
        &mut self,
        code: &Bytecode,
        loop_code: &BytecodeLoop,
        frame: &mut [u64],
    ) -> Result<bool> {
        let remaining = self.execute_batches(code, loop_code, 0..frame[loop_code.header.count], false, frame)?;
        set_iteration_range(loop_code, remaining.clone(), false, frame);
        Ok(!remaining.is_empty())
    }

    #[inline(never)]
    pub(super) fn execute_loop(&mut self, code: &Bytecode, loop_code: &BytecodeLoop, frame: &mut [u64]) -> Result<()> {
        let header = &loop_code.header;
        let Some(dimension) = header.schedule.gang_dimension.filter(|_| self.machine.is_in_redundant_code()) else {
            return self.execute_chunks(code, loop_code, frame);
        };
        self.machine.begin_gang_loop(GangLoop {
            trip_count: frame[header.count],
            static_size: header.schedule.chunk_size.map(|size| frame[size] as i64),
            dimension,
            site: header.site,
        });
        self.constructs.gang_loop_id = Some(header.id);
        self.execute_chunks(code, loop_code, frame)?;
        self.constructs.gang_loop_id = None;
        self.machine.end_gang_loop();
        Ok(())
    }

    /// Executes the iterations that belong to the current gang.
    fn execute_chunks(&mut self, code: &Bytecode, loop_code: &BytecodeLoop, frame: &mut [u64]) -> Result<()> {
        let header = &loop_code.header;
        let mut chunks = self.constructs.iter_chunks(header.schedule, frame[header.count], frame).peekable();
        if chunks.peek().is_none() {
            return Ok(());
        }
        self.execute_operations(code, loop_code.prologue, frame)?;
        let parallelism = header.schedule.parallelism.filter(|_| self.constructs.is_concurrent());
        if let Some(parallelism) = parallelism {
            self.machine.begin_loop(parallelism, header.site);
            if let Some(addresses) =
                header.write_targets.as_ref().and_then(|targets| self.resolve_targets(targets, frame))
            {
                self.machine.set_loop_write_set(addresses);
            }
        }
        for iterations in chunks {
            let remaining = self.execute_batches(code, loop_code, iterations, parallelism.is_some(), frame)?;
            self.execute_iterations(code, loop_code, remaining, parallelism.is_some(), frame)?;
        }
        if parallelism.is_some() {
            self.machine.end_loop();
        }
        Ok(())
    }

    /// An address in the allocation of each of `targets`. `None` if the loop may change a pointer that leads to one.
    fn resolve_targets(&self, targets: &[WriteTarget], frame: &[u64]) -> Option<SmallVec<Address, 8>> {
        let mut addresses = SmallVec::<_, 8>::new();
        let mut pointers = SmallVec::<_, 8>::new();
        for target in targets {
            let address = Address(frame[target.address]);
            addresses.push(match target.indirection {
                Indirection::None => address,
                Indirection::Descriptor => Address(peek_word(&self.machine, address).unwrap_or(0)),
                Indirection::Pointer(offset) => {
                    pointers.push(address.offset(offset.into()));
                    Address(peek_word(&self.machine, address.offset(offset.into()))?)
                }
            });
        }
        let is_written = |&pointer: &Address| addresses.iter().any(|address| address.is_same_allocation(pointer));
        (!pointers.iter().any(is_written)).then_some(addresses)
    }

    pub fn execute_iterations(
        &mut self,
        code: &Bytecode,
        loop_code: &BytecodeLoop,
        iterations: Range<u64>,
        is_independent: bool,
        frame: &mut [u64],
    ) -> Result<()> {
        let header = &loop_code.header;
        let is_region = header.schedule.parallelism == Some(Parallelism::Region);
        let is_gang_loop = self.constructs.gang_loop_id == Some(header.id);
        if !(is_independent || is_region || is_gang_loop || iterations.is_empty()) {
            set_iteration_range(loop_code, iterations, true, frame);
            return self.execute_operations(code, loop_code.body, frame);
        }
        for iteration in iterations {
            if is_independent {
                self.machine.begin_iteration();
            }
            if is_gang_loop {
                self.machine.set_gang_iteration(iteration);
            } else if is_region {
                self.constructs.begin_gang(iteration);
                if is_independent {
                    self.machine.begin_gang(iteration);
                }
            }
            set_iteration_range(loop_code, iteration..iteration + 1, true, frame);
            self.check_cancellation(header.site)?;
            self.execute_operations(code, loop_code.body, frame)?;
        }
        Ok(())
    }
}
