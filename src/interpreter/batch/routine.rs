//! Calls the runtime's pure routines, such as complex division, once for each lane.

use accsim_sim::{Address, MAX_LANES, Machine, MachineConfig, Site, SpeculationFailure};
use smallvec::SmallVec;

use super::Cost;
use super::evaluate::{BatchEvaluator, Result, fail_unless};
use super::mask::LaneMask;
use super::registers::RegisterValue;
use crate::code::CallInstruction;
use crate::runtime::call::{CallbackArgument, ReturnValue};
use crate::runtime::{ExecutionError, RuntimeRoutine, call};

/// A host for pure routines. One that accesses memory gets an empty machine, and the batch is then rolled back.
#[derive(Default)]
struct MemorylessHost(Option<Box<Machine>>);

impl call::RoutineHost for MemorylessHost {
    fn machine(&mut self) -> &mut Machine {
        self.0
            .get_or_insert_with(|| Box::new(Machine::new(MachineConfig { host_memory: 0, ..MachineConfig::default() })))
    }

    fn write_descriptor(&mut self, address: Address, bytes: &[u8], site: Site) -> crate::runtime::Result<()> {
        Ok(self.machine().write_bytes(address, bytes, site)?)
    }

    fn invoke_procedure(
        &mut self,
        _: Address,
        _: &[CallbackArgument<'_>],
        _: Site,
    ) -> crate::runtime::Result<ReturnValue> {
        Err(ExecutionError::unsupported("a callback from a batch"))
    }
}

impl BatchEvaluator<'_, '_, '_> {
    pub(super) fn call_pure_routine(
        &mut self,
        routine: &RuntimeRoutine,
        call: &CallInstruction,
        mask: &LaneMask,
    ) -> Result {
        let registers = &mut self.scratch.registers;
        let mut host = MemorylessHost::default();
        let is_uniform = call.argument_words.iter().all(|&word| registers.get(word).as_uniform().is_some());
        let mut words = SmallVec::<u64, 16>::from_elem(0, call.argument_words.len());
        let mut results = [[0; MAX_LANES]; 2];
        let lanes = if is_uniform { &mask.lanes()[..1] } else { mask.lanes() };
        for lane in lanes.iter().copied().map(usize::from) {
            words
                .iter_mut()
                .zip(&call.argument_words)
                .for_each(|(word, &register)| *word = registers.get_lane(register, lane));
            let call = &mut call::RoutineCall {
                host: &mut host,
                site: call.site,
                words: &words,
                argument_ends: &call.argument_ends,
            };
            [results[0][lane], results[1][lane]] =
                routine.execute_call(call, self.runtime).map_err(|_| SpeculationFailure)?.0;
        }
        for (&to, values) in call.results.iter().zip(&results) {
            match is_uniform {
                true => registers.set(to, RegisterValue::Affine(values[usize::from(lanes[0])], 0)),
                false => registers.compute_lanes(to, |to, _| *to = *values),
            }
        }
        self.cost.total += lanes.len() as u64 * Cost::SCALAR_INSTRUCTION;
        fail_unless(host.0.is_none())
    }
}
