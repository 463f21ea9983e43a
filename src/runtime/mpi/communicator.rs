//! Communicators (MPI 3.1, 6.4).

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::arguments::{MpiCall, create_handle_error};
use super::constants::{COMM_SELF, COMM_WORLD, CONGRUENT, IDENT, NULL, UNDEFINED};
use super::error::{ErrorClass, MpiResult};
use super::group::{self, Group, compare_members, find_member};
use super::leader::CollectiveCall;
use super::state::MpiState;
use super::topology::Topology;

#[derive(Clone)]
pub struct Communicator {
    /// Separates the messages of the communicators that a rank belongs to.
    pub context: u64,
    pub group: Group,
    /// This rank's index in `group`.
    pub rank: usize,
    pub topology: Option<Topology>,
}

impl Communicator {
    pub fn new(context: u64, group: Group, rank: usize) -> Self {
        Self { context, group, rank, topology: None }
    }

    pub fn check_rank(&self, name: &str, rank: i64) -> MpiResult<usize> {
        group::check_rank(name, rank, self.group.len())
    }
}

fn compute_hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl MpiState {
    /// A new context. Ranks that make the same sequence of calls with `key` get the same one, with no communication.
    pub fn derive_context(&mut self, key: u64) -> u64 {
        let count = self.context_counts.entry(key).or_default();
        *count += 1;
        compute_hash((key, *count))
    }

    /// A communicator with the group of `parent` and a new context.
    pub fn duplicate_communicator(&mut self, parent: &Communicator) -> Communicator {
        Communicator { context: self.derive_context(parent.context), ..parent.clone() }
    }
}

impl MpiCall<'_, '_> {
    /// Also selects the communicator's error handler.
    pub fn read_communicator(&mut self, name: &str) -> MpiResult<Rc<Communicator>> {
        let handle = self.read_integer(name)?;
        let communicator = self.state.communicators.get(&handle).cloned();
        let communicator =
            communicator.ok_or_else(|| create_handle_error(ErrorClass::Comm, name, handle, "communicator"))?;
        self.error_object = handle;
        Ok(communicator)
    }

    /// Assigns a communicator of `group` to the routine's output, or the null handle if this rank is not a member.
    ///
    /// It inherits the error handler of the communicator that was read last. Returns its handle.
    pub fn define_communicator(&mut self, context: u64, group: Group, topology: Option<Topology>) -> MpiResult<i64> {
        let name = self.select_parameter(&["newcomm", "comm_cart", "comm_graph", "comm_dist_graph"]);
        let Some(rank) = find_member(&group, self.state.rank) else {
            return self.write_integer(name, NULL).map(|()| NULL);
        };
        let handle = self.write_new_handle(name)?;
        self.state.communicators.insert(handle, Rc::new(Communicator { context, group, rank, topology }));
        let handler = self.get_error_handler(self.error_object);
        self.state.assigned_error_handlers.insert(handle, handler);
        Ok(handle)
    }

    /// Synchronizes the ranks of `parent`, and defines a communicator of `group`, which is part of it.
    pub fn create_subcommunicator(
        &mut self,
        parent: &Communicator,
        group: Group,
        topology: Option<Topology>,
    ) -> MpiResult {
        self.synchronize_ranks(parent)?;
        let context = self.state.derive_context(parent.context);
        self.define_communicator(context, group, topology).map(drop)
    }

    fn read_subgroup(&mut self, parent: &Communicator) -> MpiResult<Group> {
        let group = self.read_group("group")?;
        match group.iter().find(|member| !parent.group.contains(member)) {
            Some(member) => Err(ErrorClass::Group.with_message(format!("rank {member} is in group, but not in comm"))),
            None => Ok(group),
        }
    }
}

pub fn compare_communicators(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let first = mpi.read_communicator("comm1")?;
    let second = mpi.read_communicator("comm2")?;
    let result = compare_members(&first.group, &second.group);
    mpi.write_integer("result", if result == IDENT && first.context != second.context { CONGRUENT } else { result })
}

pub fn duplicate_communicator(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm")?;
    let Communicator { context, group, topology, .. } = mpi.state.duplicate_communicator(&parent);
    let handle = mpi.define_communicator(context, group, topology)?;
    mpi.copy_attributes(mpi.error_object, handle)?;
    mpi.execute_collective(&parent, CollectiveCall::default())
}

pub fn create_communicator(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm")?;
    let group = mpi.read_subgroup(&parent)?;
    mpi.create_subcommunicator(&parent, group, None)
}

/// Implements `MPI_Comm_create_group`, which only the members of the group call.
pub fn create_among_members(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm")?;
    let group = mpi.read_subgroup(&parent)?;
    let Some(rank) = find_member(&group, mpi.state.rank) else { return mpi.write_integer("newcomm", NULL) };
    let context = compute_hash((parent.context, &group, mpi.read_integer("tag")?));
    mpi.create_subcommunicator(&Communicator::new(context, group.clone(), rank), group, None)
}

pub fn split_by_color(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let color = mpi.read_integer("color")?;
    split_communicator(mpi, color)
}

/// The ranks of one node get the same color.
pub fn split_by_node(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let node = (compute_hash(gethostname::gethostname()) >> 1) as i64;
    let color = if mpi.read_integer("split_type")? == UNDEFINED { UNDEFINED } else { node };
    split_communicator(mpi, color)
}

fn split_communicator(mpi: &mut MpiCall<'_, '_>, color: i64) -> MpiResult {
    let parent = mpi.read_communicator("comm")?;
    if color < 0 && color != UNDEFINED {
        return Err(ErrorClass::Arg.with_message(format!("color={color} is negative")));
    }
    let key = mpi.read_integer("key")?;
    let arguments = mpi.gather_integers(&parent, &[color, key])?;
    let mut ranks: Vec<_> =
        (0..arguments.len()).filter(|&rank| arguments[rank][0] == color && color != UNDEFINED).collect();
    ranks.sort_by_key(|&rank| arguments[rank][1]);
    let context = mpi.state.derive_context(parent.context);
    mpi.define_communicator(context, ranks.into_iter().map(|rank| parent.group[rank]).collect(), None).map(drop)
}

pub fn free_communicator(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.read_communicator("comm")?;
    let handle = mpi.error_object;
    if matches!(handle, COMM_WORLD | COMM_SELF) {
        return Err(ErrorClass::Comm.with_message("comm is predefined, so it cannot be freed"));
    }
    mpi.release_object(handle)?;
    mpi.state.communicators.remove(&handle);
    mpi.write_integer("comm", NULL)
}
