//! One copy of the lowered code for all ranks.
//!
//! A rank that lacks some code asks the scheduler, which lowers it once and sends it to every rank.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};

use accsim_sim::Site;
use hashbrown::{HashMap, HashSet};

use super::connection::{RankMessage, send_message};
use crate::abi::native::NativePrototype;
use crate::code::{
    Bytecode, CodeProvider, DeviceFault, DeviceHook, EntryPoint, GlobalId, GlobalVariable, ProcedureId, ProcedureInfo,
    SharedSiteTable, SiteTable,
};
use crate::interpreter::Options;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum CodeRequest {
    Procedure(ProcedureId),
    VariantWithoutInlining(ProcedureId),
    Initializer(GlobalId),
    Binding(GlobalId, String),
}

#[derive(Clone, Default)]
struct CodeReply {
    function: Option<Arc<Bytecode>>,
    procedure: Option<ProcedureId>,
}

/// What every rank needs. The tables grow before a reply that refers to their new entries is sent.
struct SharedProgram<'m> {
    entry_point: Option<EntryPoint>,
    directive_sites: Vec<Site>,
    constructors: Vec<Arc<Bytecode>>,
    device_faults: Vec<DeviceFault>,
    destructors: Vec<Arc<Bytecode>>,
    native_libraries: Vec<PathBuf>,
    procedures: boxcar::Vec<(ProcedureInfo<'m>, Option<NativePrototype>)>,
    globals: boxcar::Vec<GlobalVariable<'m>>,
    sites: SharedSiteTable<'m>,
}

pub struct CodeServer<'m> {
    program: Box<dyn CodeProvider<'m> + 'm>,
    shared: Arc<SharedProgram<'m>>,
    served_requests: HashSet<CodeRequest>,
    subscribers: Vec<Sender<(CodeRequest, CodeReply)>>,
}

impl<'m> CodeServer<'m> {
    pub fn new(mut program: Box<dyn CodeProvider<'m> + 'm>, options: &Options) -> Self {
        let shared = Arc::new(SharedProgram {
            entry_point: program.find_entry_point(),
            directive_sites: if options.coverage { program.enable_directive_counts() } else { Vec::new() },
            constructors: program.lower_device_hooks(DeviceHook::Constructor),
            device_faults: program.check_device_code(),
            destructors: program.lower_device_hooks(DeviceHook::Destructor),
            native_libraries: program.list_native_libraries(),
            procedures: boxcar::Vec::new(),
            globals: boxcar::Vec::new(),
            sites: program.share_sites(),
        });
        let server = Self { program, shared, served_requests: HashSet::new(), subscribers: Vec::new() };
        server.extend_tables();
        server
    }

    pub fn sites(&self) -> &dyn SiteTable {
        self.program.sites()
    }

    pub fn share_sites(&self) -> SharedSiteTable<'m> {
        self.program.share_sites()
    }

    /// Creates the provider of a rank, whose requests go to `sender`.
    pub fn connect_rank(&mut self, sender: SyncSender<RankMessage>) -> RankCode<'m> {
        let (subscriber, receiver) = mpsc::channel();
        self.subscribers.push(subscriber);
        RankCode { shared: self.shared.clone(), sender, receiver, replies: HashMap::new() }
    }

    pub fn serve_request(&mut self, request: CodeRequest) {
        if !self.served_requests.insert(request.clone()) {
            return;
        }
        let mut reply = CodeReply::default();
        match &request {
            CodeRequest::Procedure(id) => reply.function = self.program.lower_procedure(*id),
            CodeRequest::VariantWithoutInlining(id) => {
                reply.procedure = Some(self.program.intern_variant_without_inlining(*id))
            }
            CodeRequest::Initializer(id) => reply.function = Some(self.program.lower_initializer(*id)),
            CodeRequest::Binding(type_info, name) => reply.procedure = self.program.resolve_binding(*type_info, name),
        }
        self.extend_tables();
        self.subscribers.retain(|subscriber| subscriber.send((request.clone(), reply.clone())).is_ok());
    }

    fn extend_tables(&self) {
        let SharedProgram { procedures, globals, .. } = &*self.shared;
        for index in procedures.count()..self.program.count_procedures() {
            let id = ProcedureId(index);
            procedures.push((self.program.get_procedure(id), self.program.get_native_prototype(id)));
        }
        for index in globals.count()..self.program.count_globals() {
            globals.push(*self.program.get_global(GlobalId(index)));
        }
    }
}

pub struct RankCode<'m> {
    shared: Arc<SharedProgram<'m>>,
    sender: SyncSender<RankMessage>,
    receiver: Receiver<(CodeRequest, CodeReply)>,
    replies: HashMap<CodeRequest, CodeReply>,
}

impl RankCode<'_> {
    /// Waits until the scheduler serves `request`, for this rank or for an earlier one.
    fn fetch_reply(&mut self, request: CodeRequest) -> CodeReply {
        self.replies.extend(self.receiver.try_iter());
        if !self.replies.contains_key(&request) {
            send_message(&self.sender, RankMessage::Code(request.clone()));
        }
        while !self.replies.contains_key(&request) {
            self.replies.extend([self.receiver.recv().expect("the scheduler runs until all ranks have left")]);
        }
        self.replies[&request].clone()
    }
}

impl<'m> CodeProvider<'m> for RankCode<'m> {
    fn find_entry_point(&mut self) -> Option<EntryPoint> {
        self.shared.entry_point.clone()
    }

    fn check_device_code(&mut self) -> Vec<DeviceFault> {
        self.shared.device_faults.clone()
    }

    fn enable_directive_counts(&mut self) -> Vec<Site> {
        self.shared.directive_sites.clone()
    }

    fn count_procedures(&self) -> usize {
        self.shared.procedures.count()
    }

    fn get_procedure(&self, id: ProcedureId) -> ProcedureInfo<'m> {
        self.shared.procedures[id.0].0
    }

    fn get_native_prototype(&self, id: ProcedureId) -> Option<NativePrototype> {
        self.shared.procedures[id.0].1.clone()
    }

    fn list_native_libraries(&self) -> Vec<PathBuf> {
        self.shared.native_libraries.clone()
    }

    fn resolve_binding(&mut self, type_info: GlobalId, name: &str) -> Option<ProcedureId> {
        self.fetch_reply(CodeRequest::Binding(type_info, name.into())).procedure
    }

    fn count_globals(&self) -> usize {
        self.shared.globals.count()
    }

    fn get_global(&self, id: GlobalId) -> &GlobalVariable<'m> {
        &self.shared.globals[id.0]
    }

    fn lower_procedure(&mut self, id: ProcedureId) -> Option<Arc<Bytecode>> {
        if self.get_procedure(id).is_defined { self.fetch_reply(CodeRequest::Procedure(id)).function } else { None }
    }

    fn intern_variant_without_inlining(&mut self, id: ProcedureId) -> ProcedureId {
        self.fetch_reply(CodeRequest::VariantWithoutInlining(id))
            .procedure
            .expect("the reply for a variant has a procedure")
    }

    fn lower_initializer(&mut self, id: GlobalId) -> Arc<Bytecode> {
        self.fetch_reply(CodeRequest::Initializer(id)).function.expect("the reply for an initializer has a function")
    }

    fn lower_device_hooks(&mut self, hook: DeviceHook) -> Vec<Arc<Bytecode>> {
        if hook == DeviceHook::Constructor { self.shared.constructors.clone() } else { self.shared.destructors.clone() }
    }

    fn sites(&self) -> &dyn SiteTable {
        &*self.shared.sites
    }

    fn share_sites(&self) -> SharedSiteTable<'m> {
        self.shared.sites.clone()
    }
}
