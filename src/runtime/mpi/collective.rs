//! The collective routines, each as the data that a rank sends and receives (MPI 3.1, chapter 5 and 7.6).
//!
//! An argument that the standard calls significant only at the root is read only there.

use super::arguments::{MpiCall, convert_count};
use super::buffer::Buffer;
use super::communicator::Communicator;
use super::error::{ErrorClass, MpiResult};
use super::leader::{CollectiveCall, Distribution, RESULT_KEY};
use super::reduction::Reducer;

/// The names of the parameters that describe the data of one direction.
struct BufferParameters {
    buffer: &'static str,
    count: &'static str,
    counts: &'static str,
    displacements: &'static str,
    datatype: &'static str,
    datatypes: &'static str,
}

const SEND: BufferParameters = BufferParameters {
    buffer: "sendbuf",
    count: "sendcount",
    counts: "sendcounts",
    displacements: "sdispls",
    datatype: "sendtype",
    datatypes: "sendtypes",
};

const RECEIVE: BufferParameters = BufferParameters {
    buffer: "recvbuf",
    count: "recvcount",
    counts: "recvcounts",
    displacements: "rdispls",
    datatype: "recvtype",
    datatypes: "recvtypes",
};

impl MpiCall<'_, '_> {
    /// The block of a buffer that belongs to the peer at `index`.
    fn get_block(&mut self, names: &BufferParameters, index: usize) -> MpiResult<Buffer> {
        let has_datatypes = self.has_parameter(names.datatypes);
        let (count, displacement) = if self.has_parameter(names.counts) {
            let count = convert_count(names.counts, self.read_element(names.counts, index)?)?;
            if count == 0 {
                return Ok(Buffer::default());
            }
            (count, self.read_element(self.select_parameter(&[names.displacements, "displs"]), index)?)
        } else {
            let count = self.read_count(names.count)?;
            (count, (count * index) as i64)
        };
        let datatype = if has_datatypes {
            let handle = self.read_element(names.datatypes, index)?;
            self.resolve_committed_datatype(names.datatypes, handle)?
        } else {
            self.read_committed_datatype(names.datatype)?
        };
        let unit = if has_datatypes { 1 } else { datatype.extent() };
        self.get_buffer_at(names.buffer, displacement.wrapping_mul(unit), count, &datatype)
    }

    /// Reads `root`, and starts a call in which all ranks must have that root.
    fn read_root(&mut self, communicator: &Communicator) -> MpiResult<(usize, CollectiveCall)> {
        let root = communicator.check_rank("root", self.read_integer("root")?)?;
        Ok((root, CollectiveCall { arguments: format!("(root={root})"), ..CollectiveCall::default() }))
    }
}

pub fn synchronize_ranks(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    mpi.execute_collective(&communicator, CollectiveCall::default())
}

pub fn broadcast_buffer(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let (root, mut call) = mpi.read_root(&communicator)?;
    let buffer = mpi.get_buffer(["buffer", "count", "datatype"])?;
    if communicator.rank == root {
        call.inputs.push((None, 0, buffer));
    } else {
        call.outputs.push(((root, 0), buffer));
    }
    mpi.execute_collective(&communicator, call)
}

/// Implements the gathers to a root and to all ranks.
pub fn gather_blocks(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let (root, mut call) = if mpi.has_parameter("root") {
        mpi.read_root(&communicator).map(|(root, call)| (Some(root), call))?
    } else {
        (None, CollectiveCall::default())
    };
    let is_receiver = root.is_none_or(|root| root == communicator.rank);
    let is_in_place = is_receiver && mpi.is_in_place("sendbuf");
    if !is_in_place {
        call.inputs.push((root, 0, mpi.get_block(&SEND, 0)?));
    } else if root.is_none() {
        call.inputs.push((None, 0, mpi.get_block(&RECEIVE, communicator.rank)?));
    }
    for source in 0..if is_receiver { communicator.group.len() } else { 0 } {
        if !is_in_place || source != communicator.rank {
            call.outputs.push(((source, 0), mpi.get_block(&RECEIVE, source)?));
        }
    }
    mpi.execute_collective(&communicator, call)
}

pub fn scatter_blocks(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let (root, mut call) = mpi.read_root(&communicator)?;
    let is_root = communicator.rank == root;
    let is_in_place = is_root && mpi.is_in_place("recvbuf");
    for destination in 0..if is_root { communicator.group.len() } else { 0 } {
        if !is_in_place || destination != root {
            call.inputs.push((Some(destination), 0, mpi.get_block(&SEND, destination)?));
        }
    }
    if !is_in_place {
        call.outputs.push(((root, 0), mpi.get_block(&RECEIVE, 0)?));
    }
    mpi.execute_collective(&communicator, call)
}

pub fn exchange_blocks(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let send_names = if mpi.is_in_place("sendbuf") { &RECEIVE } else { &SEND };
    let mut call = CollectiveCall::default();
    for peer in 0..communicator.group.len() {
        call.inputs.push((Some(peer), 0, mpi.get_block(send_names, peer)?));
        call.outputs.push(((peer, 0), mpi.get_block(&RECEIVE, peer)?));
    }
    mpi.execute_collective(&communicator, call)
}

pub fn exchange_with_neighbors(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let [sources, destinations] = communicator.list_neighbor_edges()?;
    let sends_one_block = mpi.routine.name.contains("allgather");
    let mut call = CollectiveCall::default();
    for (index, edge) in destinations.into_iter().enumerate() {
        if let Some((destination, key)) = edge {
            call.inputs.push((Some(destination), key, mpi.get_block(&SEND, if sends_one_block { 0 } else { index })?));
        }
    }
    for (index, edge) in sources.into_iter().enumerate() {
        if let Some(key) = edge {
            call.outputs.push((key, mpi.get_block(&RECEIVE, index)?));
        }
    }
    mpi.execute_collective(&communicator, call)
}

/// Reduces `count` elements of each rank. This rank receives `result_count` elements, if that is not `None`.
fn execute_reduction(
    mpi: &mut MpiCall<'_, '_>,
    communicator: &Communicator,
    distribution: Distribution,
    count: usize,
    result_count: Option<usize>,
) -> MpiResult {
    let reducer = mpi.read_reducer()?;
    let datatype = mpi.read_committed_datatype("datatype")?;
    let root = if let Distribution::Root(root) = distribution { Some(root) } else { None };
    let may_be_in_place = root.is_none_or(|root| root == communicator.rank);
    let input_name = if may_be_in_place && mpi.is_in_place("sendbuf") { "recvbuf" } else { "sendbuf" };
    let mut call = CollectiveCall::default();
    call.inputs.push((None, 0, mpi.get_buffer_at(input_name, 0, count, &datatype)?));
    if let Some(result_count) = result_count {
        if input_name == "sendbuf" && result_count > 0 && mpi.get_address("sendbuf") == mpi.get_address("recvbuf") {
            return Err(
                ErrorClass::Buffer.with_message("sendbuf and recvbuf are the same; pass MPI_IN_PLACE as sendbuf")
            );
        }
        call.outputs.push((RESULT_KEY, mpi.get_buffer_at("recvbuf", 0, result_count, &datatype)?));
    }
    let operation = match &reducer {
        Reducer::Predefined(operator, element) => format!("op=MPI_{operator} on {}", element.describe_type()),
        Reducer::User { .. } => "a user-defined op".into(),
    };
    let root = root.map_or(String::new(), |root| format!(", root={root}"));
    call.arguments = format!("({} bytes, {operation}{root})", datatype.size.saturating_mul(count as u64));
    call.reduction = Some((reducer, distribution));
    mpi.execute_collective(communicator, call)
}

/// Implements the reductions and scans. `distribution` is `None` if the routine has a root.
pub fn reduce_buffers(mpi: &mut MpiCall<'_, '_>, distribution: Option<Distribution>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let distribution = match distribution {
        Some(distribution) => distribution,
        None => Distribution::Root(mpi.read_root(&communicator)?.0),
    };
    let is_receiver = match distribution {
        Distribution::Root(root) => root == communicator.rank,
        Distribution::ExclusiveScan => communicator.rank > 0,
        _ => true,
    };
    let count = mpi.read_count("count")?;
    execute_reduction(mpi, &communicator, distribution, count, is_receiver.then_some(count))
}

pub fn reduce_and_scatter(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let mut counts = Vec::new();
    for rank in 0..communicator.group.len() {
        counts.push(if mpi.has_parameter("recvcounts") {
            convert_count("recvcounts", mpi.read_element("recvcounts", rank)?)?
        } else {
            mpi.read_count("recvcount")?
        });
    }
    let size = mpi.read_datatype("datatype")?.size as usize;
    let distribution = Distribution::Scatter(counts.iter().map(|count| count.saturating_mul(size)).collect());
    execute_reduction(mpi, &communicator, distribution, counts.iter().sum(), Some(counts[communicator.rank]))
}
