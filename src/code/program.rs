//! The procedures and globals of a program, and the interface through which the interpreter obtains their code.

use std::path::PathBuf;
use std::sync::Arc;

use accsim_sim::{Address, Site};

use super::Bytecode;
use super::device_fault::DeviceFault;
use super::site::{SharedSiteTable, SiteTable};
use crate::abi::native::NativePrototype;

/// The maximum number of nested calls that are inlined for speed in one procedure.
pub const MAX_INLINED_CALL_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProcedureId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub usize);

impl ProcedureId {
    /// Procedures have small addresses, which belong to no allocation.
    const FIRST_ADDRESS: u64 = 1 << 12;
    /// More procedures than any program has. Their addresses are below those of every shared library.
    pub const MAX_COUNT: usize = 1 << 33;

    pub fn to_address(self) -> Address {
        Address(Self::FIRST_ADDRESS + self.0 as u64)
    }

    /// The procedure at `address`, if it is among the first `procedure_count`.
    pub fn from_address(address: Address, procedure_count: usize) -> Option<Self> {
        let index = usize::try_from(address.0.checked_sub(Self::FIRST_ADDRESS)?).ok()?;
        (index < procedure_count).then_some(Self(index))
    }
}

#[derive(Clone, Copy)]
pub struct ProcedureInfo<'m> {
    pub symbol: &'m str,
    /// Whether an input defines it. If not, it must be a routine of the runtime.
    pub is_defined: bool,
    /// The procedure that device code calls instead (2.15.1, `bind`).
    pub device_binding: Option<ProcedureId>,
}

#[derive(Clone, Copy)]
pub struct GlobalVariable<'m> {
    pub symbol: &'m str,
    pub size: u64,
    pub element_size: u8,
    pub is_scalar: bool,
    /// Whether it is readable in every memory space, with no mapping.
    pub is_constant: bool,
    pub initial_value: InitialValue<'m>,
}

#[derive(Clone, Copy)]
pub enum InitialValue<'m> {
    Undefined,
    /// No input defines the global.
    External,
    /// A byte pattern that fills the global. An empty pattern means zeros.
    Repeated(&'m [u8]),
    Number(u128),
    /// [`CodeProvider::lower_initializer`] gives the code that computes it.
    Computed,
}

#[derive(Clone)]
pub struct EntryPoint {
    pub procedure: ProcedureId,
    pub site: Site,
    /// Whether the procedure's result is the exit status.
    pub returns_status: bool,
    /// Whether the procedure is the `main` of C, which may have the parameters `argc`, `argv` and `envp`.
    pub takes_command_line: bool,
    /// The procedures that run before it, in order.
    pub constructors: Vec<ProcedureId>,
    /// The procedures that run when the program exits, in reverse order.
    pub destructors: Vec<ProcedureId>,
}

/// When the code of a module's `declare` directives runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeviceHook {
    /// On the first use of each device.
    Constructor,
    /// At the end of the program.
    Destructor,
}

/// A linked program whose code is lowered on demand, so that a run pays only for the procedures that it reaches.
pub trait CodeProvider<'m> {
    fn find_entry_point(&mut self) -> Option<EntryPoint>;

    /// The faults of every compute region and device procedure, reached or not, in source order.
    fn check_device_code(&mut self) -> Vec<DeviceFault>;

    /// Makes the code count the executions of each directive. Returns the site of each counter.
    fn enable_directive_counts(&mut self) -> Vec<Site>;

    /// The number of procedures that the lowered code refers to.
    fn count_procedures(&self) -> usize;

    fn get_procedure(&self, id: ProcedureId) -> ProcedureInfo<'m>;

    /// How a shared library's routine is called. `None` if the declaration has a type that cannot be passed.
    fn get_native_prototype(&self, id: ProcedureId) -> Option<NativePrototype>;

    /// The absolute paths of the shared libraries that the program is linked with, in link order.
    fn list_native_libraries(&self) -> Vec<PathBuf>;

    fn find_procedure_at(&self, address: Address) -> Option<ProcedureId> {
        ProcedureId::from_address(address, self.count_procedures())
    }

    /// The procedure that the binding `name` has in the type that `type_info` describes.
    fn resolve_binding(&mut self, type_info: GlobalId, name: &str) -> Option<ProcedureId>;

    fn count_globals(&self) -> usize;

    fn get_global(&self, id: GlobalId) -> &GlobalVariable<'m>;

    /// Returns `None` if no input defines the procedure.
    fn lower_procedure(&mut self, id: ProcedureId) -> Option<Arc<Bytecode>>;

    /// A procedure that is equivalent to `id`, and executes each call as a call, which checks the call depth.
    fn intern_variant_without_inlining(&mut self, id: ProcedureId) -> ProcedureId;

    /// The code that stores the initial value of a global at the function's `destination`.
    fn lower_initializer(&mut self, id: GlobalId) -> Arc<Bytecode>;

    fn lower_device_hooks(&mut self, hook: DeviceHook) -> Vec<Arc<Bytecode>>;

    fn sites(&self) -> &dyn SiteTable;

    /// A view of [`Self::sites`] that includes the sites which are added later.
    fn share_sites(&self) -> SharedSiteTable<'m>;
}
