//! The state of the library on one rank.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;

use accsim_sim::Site;
use hashbrown::{HashMap, HashSet};

use super::arguments::Callback;
use super::attribute::Keyval;
use super::communicator::Communicator;
use super::constants::{COMM_SELF, COMM_WORLD, FIRST_NEW_HANDLE, GROUP_EMPTY, INFO_ENV};
use super::datatype::Datatype;
use super::environment::{Clock, Phase};
use super::error_handler::UserErrorCode;
use super::file::MpiFile;
use super::group::Group;
use super::info::Info;
use super::leader::Leader;
use super::point_to_point::{Message, MessageQueues};
use super::request::Request;
use super::transport::{Packet, PacketContent, Transport};
use super::window::Window;
use crate::runtime::CancellationToken;

/// The maps with integer keys are indexed by handle.
pub struct MpiState {
    pub transport: Box<dyn Transport>,
    pub rank: usize,
    pub rank_count: usize,
    /// The packets that this rank has not processed, and those that it sends at the end of the round.
    pub inbox: VecDeque<(usize, Packet)>,
    pub outbox: Vec<(usize, Packet)>,
    pub phase: Phase,
    /// The argument of `MPI_Abort`.
    pub abort_status: i32,
    pub thread_level: i64,
    pub clock: Clock,
    /// The working directory, which the names of files start from.
    pub directory: PathBuf,
    last_handle: i64,

    pub communicators: HashMap<i64, Rc<Communicator>>,
    /// The number of contexts that have been derived from each key.
    pub context_counts: HashMap<u64, u64>,
    pub groups: HashMap<i64, Group>,
    /// A predefined datatype is added on its first use.
    pub datatypes: HashMap<i64, Rc<Datatype>>,
    pub uncommitted_datatypes: HashSet<i64>,
    /// Each user-defined operation, and whether it is commutative.
    pub operations: HashMap<i64, (Callback, bool)>,
    pub infos: HashMap<i64, Info>,
    pub windows: BTreeMap<i64, Window>,
    pub files: BTreeMap<i64, MpiFile>,
    pub requests: BTreeMap<i64, Request>,
    /// The messages that `MPI_Mprobe` has removed from the queue, each with the sender's rank in the job.
    pub probed_messages: HashMap<i64, (usize, Message)>,

    pub keyvals: HashMap<i64, Keyval>,
    /// The keyval and the value of each attribute of an object, in the order in which they were set.
    pub attributes: HashMap<i64, Vec<(i64, i64)>>,
    pub names: HashMap<i64, Vec<u8>>,
    /// The error handler of each object. The key of the default for files is the null handle.
    pub assigned_error_handlers: HashMap<i64, i64>,
    pub error_handlers: HashMap<i64, Callback>,
    pub user_error_codes: Vec<UserErrorCode>,

    pub message_queues: MessageQueues,
    pub leader: Leader,
    /// The calls whose sends are buffered, because a deadlock that needs it has been reported.
    pub buffered_sites: HashSet<Site>,
}

impl MpiState {
    pub fn new(transport: Box<dyn Transport>, directory: PathBuf, cancellation: CancellationToken) -> Self {
        let rank = transport.get_rank();
        let rank_count = transport.get_rank_count();
        let world = Communicator::new(0, (0..rank_count).collect(), rank);
        let own = Communicator::new(1, [rank].into(), 0);
        Self {
            clock: Clock::new(transport.is_in_process() && rank_count > 1, cancellation),
            transport,
            rank,
            rank_count,
            inbox: VecDeque::new(),
            outbox: Vec::new(),
            phase: Phase::Uninitialized,
            abort_status: 0,
            thread_level: 0,
            directory,
            last_handle: FIRST_NEW_HANDLE,
            communicators: [(COMM_WORLD, Rc::new(world)), (COMM_SELF, Rc::new(own))].into(),
            context_counts: HashMap::new(),
            groups: [(GROUP_EMPTY, Group::default())].into(),
            datatypes: HashMap::new(),
            uncommitted_datatypes: HashSet::new(),
            operations: HashMap::new(),
            infos: [(INFO_ENV, Info::default())].into(),
            windows: BTreeMap::new(),
            files: BTreeMap::new(),
            requests: BTreeMap::new(),
            probed_messages: HashMap::new(),
            keyvals: HashMap::new(),
            attributes: HashMap::new(),
            names: [(COMM_WORLD, b"MPI_COMM_WORLD".into()), (COMM_SELF, b"MPI_COMM_SELF".into())].into(),
            assigned_error_handlers: HashMap::new(),
            error_handlers: HashMap::new(),
            user_error_codes: Vec::new(),
            message_queues: MessageQueues::default(),
            leader: Leader::default(),
            buffered_sites: HashSet::new(),
        }
    }

    pub fn allocate_handle(&mut self) -> i64 {
        self.last_handle += 1;
        self.last_handle
    }

    /// Sends `content` to `destination`, which is a rank of the job.
    pub fn send_packet(&mut self, destination: usize, content: PacketContent) {
        if destination == self.rank {
            self.inbox.push_back((destination, Packet(content)));
        } else {
            self.outbox.push((destination, Packet(content)));
        }
    }
}
