//! The table of routines, from which the interfaces and the signatures of all bindings are generated.

use std::sync::LazyLock;

use super::arguments::MpiCall;
use super::collective::{self, reduce_buffers};
use super::constants::*;
use super::environment::{self, Phase};
use super::error::MpiResult;
use super::file_access::{self, access_file};
use super::leader::Distribution;
use super::parameter::Parameter;
use super::point_to_point::{self, SendMode, transfer_message};
use super::remote_access::access_window;
use super::{attribute, communicator, error_handler, file, group, info, reduction, request, topology, window};
use super::{datatype_constructor as constructor, datatype_inquiry as inquiry};
use crate::runtime::ExecutionError;

type RoutineBody = fn(&mut MpiCall<'_, '_>) -> MpiResult;

pub struct MpiRoutine {
    /// Without `MPI_`.
    pub name: &'static str,
    /// Without Fortran's `ierror`.
    pub parameters: Vec<Parameter>,
    /// With `ierror`, and separated by spaces.
    pub fortran_parameter_names: String,
    pub body: RoutineBody,
}

impl MpiRoutine {
    fn new(name: &'static str, parameters: &'static str, body: RoutineBody) -> Self {
        let parameters: Vec<_> = parameters.split_ascii_whitespace().map(Parameter::parse).collect();
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name).chain(["ierror"]).collect();
        Self { name, fortran_parameter_names: names.join(" "), parameters, body }
    }

    /// Whether C passes `argc` and `argv` before the other arguments.
    pub fn takes_command_line(&self) -> bool {
        matches!(self.name, "Init" | "Init_thread")
    }

    pub fn has_ierror(&self) -> bool {
        !matches!(self.name, "Pcontrol" | "F_sync_reg")
    }

    /// Whether it is a predefined function for a keyval.
    pub fn is_callback(&self) -> bool {
        self.name.ends_with("_FN")
    }
}

fn reject_call(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    Err(ExecutionError::unsupported(format!("MPI_{}", mpi.routine.name)).into())
}

/// Each entry has its names, its parameters as `parameter.rs` describes them, and its body.
macro_rules! define_routines {
    ($($($name:ident)|+ ($parameters:literal) => $body:expr,)*) => {
        const ENTRIES: &[(&[&str], &str, RoutineBody)] = &[$((&[$(stringify!($name)),+], $parameters, $body)),*];
    };
}

pub static ROUTINES: LazyLock<Vec<MpiRoutine>> = LazyLock::new(|| {
    let mut routines = Vec::new();
    for &(names, parameters, body) in ENTRIES {
        routines.extend(names.iter().map(|name| MpiRoutine::new(name, parameters, body)));
    }
    routines
});

define_routines! {
    // Environment
    Init("") => environment::initialize_library,
    Init_thread("required &provided") => environment::initialize_library,
    Finalize("") => environment::finalize_library,
    Initialized("&flag") => |mpi| mpi.write_flag("flag", mpi.state.phase != Phase::Uninitialized),
    Finalized("&flag") => |mpi| mpi.write_flag("flag", mpi.state.phase == Phase::Finalized),
    Abort("comm errorcode") => environment::abort_job,
    Query_thread("&provided") => |mpi| mpi.write_integer("provided", mpi.state.thread_level),
    Is_thread_main("&flag") => |mpi| mpi.write_flag("flag", true),
    Get_version("&version &subversion") => |mpi| {
        mpi.write_integer("version", VERSION).and(mpi.write_integer("subversion", SUBVERSION))
    },
    Get_library_version("&version:text &resultlen") => |mpi| {
        mpi.write_text("version", concat!("accsim ", env!("CARGO_PKG_VERSION")).as_bytes())
    },
    Get_processor_name("&name:text &resultlen") => environment::get_processor_name,
    Get_address("location &address:Aint") => environment::get_address,
    Address("location &address:address4") => environment::get_address,
    Alloc_mem("size:Aint info &baseptr:pointer") => |mpi| environment::allocate_memory(mpi).map(drop),
    Free_mem("&base") => |mpi| Ok(mpi.call.free_heap(mpi.get_address("base"))?),
    Pcontrol("level") => |_| Ok(()),
    F_sync_reg("buf") => |_| Ok(()),

    // Errors
    Comm_create_errhandler("comm_errhandler_fn &errhandler") => error_handler::create_handler,
    Comm_set_errhandler | Errhandler_set("comm errhandler") => error_handler::set_handler,
    Comm_get_errhandler | Errhandler_get("comm &errhandler") => error_handler::get_handler,
    Comm_call_errhandler("comm errorcode") => error_handler::call_handler,
    Win_create_errhandler("win_errhandler_fn &errhandler") => error_handler::create_handler,
    Win_set_errhandler("win errhandler") => error_handler::set_handler,
    Win_get_errhandler("win &errhandler") => error_handler::get_handler,
    Win_call_errhandler("win errorcode") => error_handler::call_handler,
    File_create_errhandler("file_errhandler_fn &errhandler") => error_handler::create_handler,
    File_set_errhandler("fh errhandler") => error_handler::set_handler,
    File_get_errhandler("fh &errhandler") => error_handler::get_handler,
    File_call_errhandler("fh errorcode") => error_handler::call_handler,
    Errhandler_create("function &errhandler") => error_handler::create_handler,
    Errhandler_free("&errhandler") => |mpi| mpi.write_integer("errhandler", NULL),
    Error_class("errorcode &errorclass") => error_handler::get_error_class,
    Error_string("errorcode &string:text &resultlen") => error_handler::get_error_text,
    Add_error_class("&errorclass") => error_handler::add_error_code,
    Add_error_code("errorclass &errorcode") => error_handler::add_error_code,
    Add_error_string("errorcode string:text") => error_handler::set_error_text,

    // Info objects
    Info_create("&info") => info::create_info,
    Info_dup("info &newinfo") => info::duplicate_info,
    Info_free("&info") => info::free_info,
    Info_set("info key:text value:text") => info::set_value,
    Info_delete("info key:text") => info::delete_value,
    Info_get("info key:text valuelen &value:text &flag") => info::get_value,
    Info_get_valuelen("info key:text &valuelen &flag") => info::get_value,
    Info_get_nkeys("info &nkeys") => info::get_key_count,
    Info_get_nthkey("info n &key:text") => info::get_key,
    Comm_set_info("comm info") => |mpi| mpi.read_object().map(drop),
    Comm_get_info("comm &info_used") => info::create_info,
    Win_set_info("win info") => |mpi| mpi.read_object().map(drop),
    Win_get_info("win &info_used") => info::create_info,
    File_set_info("fh info") => |mpi| mpi.read_object().map(drop),
    File_get_info("fh &info_used") => info::create_info,

    // Attributes and names
    Comm_create_keyval("comm_copy_attr_fn comm_delete_attr_fn &comm_keyval extra_state:value") =>
        attribute::create_keyval,
    Comm_free_keyval("&comm_keyval") => attribute::free_keyval,
    Comm_set_attr("comm comm_keyval attribute_val:value") => attribute::set_attribute,
    Comm_get_attr("comm comm_keyval &attribute_val:value &flag") => attribute::get_attribute,
    Comm_delete_attr("comm comm_keyval") => attribute::delete_attribute,
    COMM_NULL_COPY_FN | COMM_DUP_FN("comm keyval extra_state:value attribute_val_in:value \
        &attribute_val_out:value &flag") => attribute::copy_attribute_value,
    COMM_NULL_DELETE_FN("comm keyval attribute_val:value extra_state:value") => |_| Ok(()),
    Comm_set_name("comm comm_name:text") => attribute::set_name,
    Comm_get_name("comm &comm_name:text &resultlen") => attribute::get_name,
    Win_create_keyval("win_copy_attr_fn win_delete_attr_fn &win_keyval extra_state:value") => attribute::create_keyval,
    Win_free_keyval("&win_keyval") => attribute::free_keyval,
    Win_set_attr("win win_keyval attribute_val:value") => attribute::set_attribute,
    Win_get_attr("win win_keyval &attribute_val:value &flag") => attribute::get_attribute,
    Win_delete_attr("win win_keyval") => attribute::delete_attribute,
    WIN_NULL_COPY_FN | WIN_DUP_FN("win keyval extra_state:value attribute_val_in:value \
        &attribute_val_out:value &flag") => attribute::copy_attribute_value,
    WIN_NULL_DELETE_FN("win keyval attribute_val:value extra_state:value") => |_| Ok(()),
    Win_set_name("win win_name:text") => attribute::set_name,
    Win_get_name("win &win_name:text &resultlen") => attribute::get_name,
    Type_create_keyval("type_copy_attr_fn type_delete_attr_fn &type_keyval extra_state:value") =>
        attribute::create_keyval,
    Type_free_keyval("&type_keyval") => attribute::free_keyval,
    Type_set_attr("datatype type_keyval attribute_val:value") => attribute::set_attribute,
    Type_get_attr("datatype type_keyval &attribute_val:value &flag") => attribute::get_attribute,
    Type_delete_attr("datatype type_keyval") => attribute::delete_attribute,
    TYPE_NULL_COPY_FN | TYPE_DUP_FN("datatype keyval extra_state:value attribute_val_in:value \
        &attribute_val_out:value &flag") => attribute::copy_attribute_value,
    TYPE_NULL_DELETE_FN("datatype keyval attribute_val:value extra_state:value") => |_| Ok(()),
    Type_set_name("datatype type_name:text") => attribute::set_name,
    Type_get_name("datatype &type_name:text &resultlen") => attribute::get_name,
    Keyval_create("copy_fn delete_fn &keyval extra_state:value4") => attribute::create_keyval,
    Keyval_free("&keyval") => attribute::free_keyval,
    Attr_put("comm keyval attribute_val:value4") => attribute::set_attribute,
    Attr_get("comm keyval &attribute_val:value4 &flag") => attribute::get_attribute,
    Attr_delete("comm keyval") => attribute::delete_attribute,
    NULL_COPY_FN | DUP_FN("comm keyval extra_state:value4 attribute_val_in:value4 &attribute_val_out:value4 &flag") =>
        attribute::copy_attribute_value,
    NULL_DELETE_FN("comm keyval attribute_val:value4 extra_state:value4") => |_| Ok(()),

    // Groups
    Group_size("group &size") =>
        |mpi| mpi.read_group("group").and_then(|group| mpi.write_size("size", group.len() as u64)),
    Group_rank("group &rank") => group::get_own_rank,
    Group_translate_ranks("group1 n ranks1[] group2 &ranks2[]") => group::translate_ranks,
    Group_compare("group1 group2 &result") => group::compare_groups,
    Group_union("group1 group2 &newgroup") => group::compute_group_union,
    Group_intersection("group1 group2 &newgroup") => |mpi| group::filter_group(mpi, true),
    Group_difference("group1 group2 &newgroup") => |mpi| group::filter_group(mpi, false),
    Group_incl("group n ranks[] &newgroup") => group::include_ranks,
    Group_range_incl("group n ranges:ranges &newgroup") => group::include_ranks,
    Group_excl("group n ranks[] &newgroup") => group::exclude_ranks,
    Group_range_excl("group n ranges:ranges &newgroup") => group::exclude_ranks,
    Group_free("&group") => group::free_group,

    // Communicators
    Comm_size("comm &size") =>
        |mpi| mpi.read_communicator("comm").and_then(|comm| mpi.write_size("size", comm.group.len() as u64)),
    Comm_rank("comm &rank") =>
        |mpi| mpi.read_communicator("comm").and_then(|comm| mpi.write_integer("rank", comm.rank as i64)),
    Comm_group("comm &group") =>
        |mpi| mpi.read_communicator("comm").and_then(|comm| mpi.write_group(comm.group.clone())),
    Comm_compare("comm1 comm2 &result") => communicator::compare_communicators,
    Comm_dup("comm &newcomm") => communicator::duplicate_communicator,
    Comm_dup_with_info("comm info &newcomm") => communicator::duplicate_communicator,
    Comm_idup("comm &newcomm &request") => communicator::duplicate_communicator,
    Comm_create("comm group &newcomm") => communicator::create_communicator,
    Comm_create_group("comm group tag &newcomm") => communicator::create_among_members,
    Comm_split("comm color key &newcomm") => communicator::split_by_color,
    Comm_split_type("comm split_type:int key info &newcomm") => communicator::split_by_node,
    Comm_free | Comm_disconnect("&comm") => communicator::free_communicator,
    Comm_test_inter("comm &flag") => |mpi| mpi.read_object().and_then(|_| mpi.write_flag("flag", false)),
    Comm_get_parent("&parent_comm") => |mpi| mpi.write_integer("parent_comm", NULL),

    // Topologies
    Dims_create("nnodes ndims &dims[]") => topology::create_dimensions,
    Topo_test("comm &status:int") => topology::get_topology_kind,
    Cart_create("comm_old ndims dims[] periods:bool[] reorder:bool &comm_cart") => topology::create_cartesian,
    Cart_map("comm ndims dims[] periods:bool[] &newrank") => topology::map_rank,
    Cart_sub("comm remain_dims:bool[] &newcomm") => topology::create_subgrid,
    Cartdim_get("comm &ndims") => topology::get_dimension_count,
    Cart_get("comm maxdims &dims[] &periods:bool[] &coords[]") => topology::get_grid,
    Cart_coords("comm rank maxdims &coords[]") => topology::get_coordinates,
    Cart_rank("comm coords[] &rank") => topology::get_rank_at_coordinates,
    Cart_shift("comm direction disp &rank_source &rank_dest") => topology::get_shift_ranks,
    Graph_create("comm_old nnodes index[] edges[] reorder:bool &comm_graph") => topology::create_graph,
    Graph_map("comm nnodes index[] edges[] &newrank") => topology::map_rank,
    Graphdims_get("comm &nnodes &nedges") => topology::get_graph,
    Graph_get("comm maxindex maxedges &index[] &edges[]") => topology::get_graph,
    Graph_neighbors_count("comm rank &nneighbors") => topology::get_graph_neighbors,
    Graph_neighbors("comm rank maxneighbors &neighbors[]") => topology::get_graph_neighbors,
    Dist_graph_create_adjacent("comm_old indegree sources[] sourceweights[] outdegree destinations[] \
        destweights[] info reorder:bool &comm_dist_graph") => topology::create_adjacent_graph,
    Dist_graph_create("comm_old n sources[] degrees[] destinations[] weights[] info reorder:bool &comm_dist_graph") =>
        topology::create_distributed_graph,
    Dist_graph_neighbors_count("comm &indegree &outdegree &weighted:bool") => topology::get_distributed_neighbors,
    Dist_graph_neighbors("comm maxindegree &sources[] &sourceweights[] maxoutdegree &destinations[] &destweights[]") =>
        topology::get_distributed_neighbors,

    // Datatypes
    Type_dup("oldtype &newtype") => constructor::duplicate_datatype,
    Type_contiguous("count oldtype &newtype") => constructor::create_contiguous,
    Type_vector("count blocklength stride oldtype &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_VECTOR),
    Type_indexed("count array_of_blocklengths[] array_of_displacements[] oldtype &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_INDEXED),
    Type_create_indexed_block("count blocklength array_of_displacements[] oldtype &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_INDEXED_BLOCK),
    Type_create_hindexed_block("count blocklength array_of_displacements:Aint[] oldtype &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_HINDEXED_BLOCK),
    Type_create_hvector("count blocklength stride:Aint oldtype &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_HVECTOR),
    Type_create_hindexed("count array_of_blocklengths[] array_of_displacements:Aint[] oldtype &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_HINDEXED),
    Type_create_struct("count array_of_blocklengths[] array_of_displacements:Aint[] array_of_types[] &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_STRUCT),
    Type_hvector("count blocklength stride:address4 oldtype &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_HVECTOR),
    Type_hindexed("count array_of_blocklengths[] array_of_displacements:address4[] oldtype &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_HINDEXED),
    Type_struct("count array_of_blocklengths[] array_of_displacements:address4[] array_of_types[] &newtype") =>
        |mpi| constructor::create_from_blocks(mpi, COMBINER_STRUCT),
    Type_create_subarray("ndims array_of_sizes[] array_of_subsizes[] array_of_starts[] order oldtype &newtype") =>
        constructor::create_subarray,
    Type_create_darray("size rank ndims array_of_gsizes[] array_of_distribs[] array_of_dargs[] \
        array_of_psizes[] order oldtype &newtype") => constructor::create_distributed_array,
    Type_create_resized("oldtype lb:Aint extent:Aint &newtype") => constructor::create_resized,
    Type_commit("&datatype") => constructor::commit_datatype,
    Type_free("&datatype") => constructor::free_datatype,
    Type_size("datatype &size") => inquiry::get_layout,
    Type_get_extent("datatype &lb:Aint &extent:Aint") => inquiry::get_layout,
    Type_get_true_extent("datatype &true_lb:Aint &true_extent:Aint") => inquiry::get_layout,
    Get_elements("status datatype &count") => inquiry::get_elements,
    Status_set_elements("&status datatype count") => inquiry::set_elements,
    Type_size_x("datatype &size:Count") => inquiry::get_layout,
    Type_get_extent_x("datatype &lb:Count &extent:Count") => inquiry::get_layout,
    Type_get_true_extent_x("datatype &true_lb:Count &true_extent:Count") => inquiry::get_layout,
    Get_elements_x("status datatype &count:Count") => inquiry::get_elements,
    Status_set_elements_x("&status datatype count:Count") => inquiry::set_elements,
    Type_extent("datatype &extent:address4") => inquiry::get_layout,
    Type_lb("datatype &lb:address4") => inquiry::get_layout,
    Type_ub("datatype &ub:address4") => inquiry::get_layout,
    Type_get_envelope("datatype &num_integers &num_addresses &num_datatypes:int &combiner") => inquiry::get_envelope,
    Type_get_contents("datatype max_integers max_addresses max_datatypes:int &array_of_integers[] \
        &array_of_addresses:Aint[] &array_of_datatypes[]") => inquiry::get_contents,
    Sizeof("x:descriptor &size") => inquiry::get_element_size,
    Type_match_size("typeclass:int size &datatype") => inquiry::match_size,
    Type_create_f90_integer("r &newtype") => |mpi| inquiry::select_kind(mpi, TYPECLASS_INTEGER),
    Type_create_f90_real("p r &newtype") => |mpi| inquiry::select_kind(mpi, TYPECLASS_REAL),
    Type_create_f90_complex("p r &newtype") => |mpi| inquiry::select_kind(mpi, TYPECLASS_COMPLEX),
    Get_count("status datatype &count") => inquiry::get_count,
    Pack("inbuf incount datatype &outbuf outsize &position comm") => inquiry::pack_data,
    Unpack("inbuf insize &position &outbuf outcount datatype comm") => inquiry::unpack_data,
    Pack_size("incount datatype comm &size") => inquiry::get_packed_size,

    // Point-to-point communication
    Send("buf count datatype dest tag comm") => |mpi| transfer_message(mpi, Some(SendMode::Standard)),
    Isend | Send_init("buf count datatype dest tag comm &request") =>
        |mpi| transfer_message(mpi, Some(SendMode::Standard)),
    Bsend("buf count datatype dest tag comm") => |mpi| transfer_message(mpi, Some(SendMode::Buffered)),
    Ibsend | Bsend_init("buf count datatype dest tag comm &request") =>
        |mpi| transfer_message(mpi, Some(SendMode::Buffered)),
    Ssend("buf count datatype dest tag comm") => |mpi| transfer_message(mpi, Some(SendMode::Synchronous)),
    Issend | Ssend_init("buf count datatype dest tag comm &request") =>
        |mpi| transfer_message(mpi, Some(SendMode::Synchronous)),
    Rsend("buf count datatype dest tag comm") => |mpi| transfer_message(mpi, Some(SendMode::Ready)),
    Irsend | Rsend_init("buf count datatype dest tag comm &request") =>
        |mpi| transfer_message(mpi, Some(SendMode::Ready)),
    Recv("&buf count datatype source tag comm &status") => |mpi| transfer_message(mpi, None),
    Irecv | Recv_init("&buf count datatype source tag comm &request") => |mpi| transfer_message(mpi, None),
    Sendrecv("sendbuf sendcount sendtype dest sendtag &recvbuf recvcount recvtype source recvtag comm &status") =>
        point_to_point::exchange_messages,
    Sendrecv_replace("&buf count datatype dest sendtag source recvtag comm &status") =>
        point_to_point::exchange_messages,
    Probe("source tag comm &status") => point_to_point::probe_message,
    Iprobe("source tag comm &flag &status") => point_to_point::probe_message,
    Mprobe("source tag comm &message &status") => point_to_point::probe_message,
    Improbe("source tag comm &flag &message &status") => point_to_point::probe_message,
    Mrecv("&buf count datatype &message &status") => point_to_point::receive_probed_message,
    Imrecv("&buf count datatype &message &request") => point_to_point::receive_probed_message,
    Buffer_attach("&buffer size") => point_to_point::attach_buffer,
    Buffer_detach("&buffer_addr:pointer &size") => point_to_point::detach_buffer,
    Start("&request") => point_to_point::start_requests,
    Startall("count &array_of_requests[]") => point_to_point::start_requests,
    Cancel("&request") => point_to_point::cancel_request,
    Wait("&request &status") => request::complete_all_requests,
    Waitall("count &array_of_requests[] &array_of_statuses[]") => request::complete_all_requests,
    Waitany("count &array_of_requests[] &index &status") => request::complete_any_request,
    Test("&request &flag &status") => request::complete_all_requests,
    Testall("count &array_of_requests[] &flag &array_of_statuses[]") => request::complete_all_requests,
    Testany("count &array_of_requests[] &index &flag &status") => request::complete_any_request,
    Waitsome | Testsome("incount &array_of_requests[] &outcount &array_of_indices[] &array_of_statuses[]") =>
        request::complete_some_requests,
    Request_get_status("request &flag &status") => request::get_request_status,
    Request_free("&request") => request::free_request,
    Test_cancelled("status &flag") =>
        |mpi| mpi.read_status().and_then(|status| mpi.write_flag("flag", status.is_cancelled)),
    Status_set_cancelled("&status flag") => request::set_cancellation,

    // Collective communication
    Barrier("comm") => collective::synchronize_ranks,
    Ibarrier("comm &request") => collective::synchronize_ranks,
    Bcast("&buffer count datatype root comm") => collective::broadcast_buffer,
    Ibcast("&buffer count datatype root comm &request") => collective::broadcast_buffer,
    Gather("sendbuf sendcount sendtype &recvbuf recvcount recvtype root comm") => collective::gather_blocks,
    Igather("sendbuf sendcount sendtype &recvbuf recvcount recvtype root comm &request") => collective::gather_blocks,
    Gatherv("sendbuf sendcount sendtype &recvbuf recvcounts[] displs[] recvtype root comm") =>
        collective::gather_blocks,
    Igatherv("sendbuf sendcount sendtype &recvbuf recvcounts[] displs[] recvtype root comm &request") =>
        collective::gather_blocks,
    Allgather("sendbuf sendcount sendtype &recvbuf recvcount recvtype comm") => collective::gather_blocks,
    Iallgather("sendbuf sendcount sendtype &recvbuf recvcount recvtype comm &request") => collective::gather_blocks,
    Allgatherv("sendbuf sendcount sendtype &recvbuf recvcounts[] displs[] recvtype comm") => collective::gather_blocks,
    Iallgatherv("sendbuf sendcount sendtype &recvbuf recvcounts[] displs[] recvtype comm &request") =>
        collective::gather_blocks,
    Scatter("sendbuf sendcount sendtype &recvbuf recvcount recvtype root comm") => collective::scatter_blocks,
    Iscatter("sendbuf sendcount sendtype &recvbuf recvcount recvtype root comm &request") => collective::scatter_blocks,
    Scatterv("sendbuf sendcounts[] displs[] sendtype &recvbuf recvcount recvtype root comm") =>
        collective::scatter_blocks,
    Iscatterv("sendbuf sendcounts[] displs[] sendtype &recvbuf recvcount recvtype root comm &request") =>
        collective::scatter_blocks,
    Alltoall("sendbuf sendcount sendtype &recvbuf recvcount recvtype comm") => collective::exchange_blocks,
    Ialltoall("sendbuf sendcount sendtype &recvbuf recvcount recvtype comm &request") => collective::exchange_blocks,
    Alltoallv("sendbuf sendcounts[] sdispls[] sendtype &recvbuf recvcounts[] rdispls[] recvtype comm") =>
        collective::exchange_blocks,
    Ialltoallv("sendbuf sendcounts[] sdispls[] sendtype &recvbuf recvcounts[] rdispls[] recvtype comm &request") =>
        collective::exchange_blocks,
    Alltoallw("sendbuf sendcounts[] sdispls[] sendtypes[] &recvbuf recvcounts[] rdispls[] recvtypes[] comm") =>
        collective::exchange_blocks,
    Ialltoallw("sendbuf sendcounts[] sdispls[] sendtypes[] &recvbuf recvcounts[] rdispls[] recvtypes[] comm \
        &request") => collective::exchange_blocks,
    Neighbor_allgather | Neighbor_alltoall("sendbuf sendcount sendtype &recvbuf recvcount recvtype comm") =>
        collective::exchange_with_neighbors,
    Ineighbor_allgather | Ineighbor_alltoall("sendbuf sendcount sendtype &recvbuf recvcount recvtype comm &request") =>
        collective::exchange_with_neighbors,
    Neighbor_allgatherv("sendbuf sendcount sendtype &recvbuf recvcounts[] displs[] recvtype comm") =>
        collective::exchange_with_neighbors,
    Ineighbor_allgatherv("sendbuf sendcount sendtype &recvbuf recvcounts[] displs[] recvtype comm &request") =>
        collective::exchange_with_neighbors,
    Neighbor_alltoallv("sendbuf sendcounts[] sdispls[] sendtype &recvbuf recvcounts[] rdispls[] recvtype comm") =>
        collective::exchange_with_neighbors,
    Ineighbor_alltoallv("sendbuf sendcounts[] sdispls[] sendtype &recvbuf recvcounts[] rdispls[] recvtype \
        comm &request") => collective::exchange_with_neighbors,
    Neighbor_alltoallw("sendbuf sendcounts[] sdispls:Aint[] sendtypes[] &recvbuf recvcounts[] rdispls:Aint[] \
        recvtypes[] comm") => collective::exchange_with_neighbors,
    Ineighbor_alltoallw("sendbuf sendcounts[] sdispls:Aint[] sendtypes[] &recvbuf recvcounts[] \
        rdispls:Aint[] recvtypes[] comm &request") => collective::exchange_with_neighbors,
    Reduce("sendbuf &recvbuf count datatype op root comm") => |mpi| reduce_buffers(mpi, None),
    Ireduce("sendbuf &recvbuf count datatype op root comm &request") => |mpi| reduce_buffers(mpi, None),
    Allreduce("sendbuf &recvbuf count datatype op comm") => |mpi| reduce_buffers(mpi, Some(Distribution::All)),
    Iallreduce("sendbuf &recvbuf count datatype op comm &request") =>
        |mpi| reduce_buffers(mpi, Some(Distribution::All)),
    Scan("sendbuf &recvbuf count datatype op comm") => |mpi| reduce_buffers(mpi, Some(Distribution::InclusiveScan)),
    Iscan("sendbuf &recvbuf count datatype op comm &request") =>
        |mpi| reduce_buffers(mpi, Some(Distribution::InclusiveScan)),
    Exscan("sendbuf &recvbuf count datatype op comm") => |mpi| reduce_buffers(mpi, Some(Distribution::ExclusiveScan)),
    Iexscan("sendbuf &recvbuf count datatype op comm &request") =>
        |mpi| reduce_buffers(mpi, Some(Distribution::ExclusiveScan)),
    Reduce_scatter("sendbuf &recvbuf recvcounts[] datatype op comm") => collective::reduce_and_scatter,
    Ireduce_scatter("sendbuf &recvbuf recvcounts[] datatype op comm &request") => collective::reduce_and_scatter,
    Reduce_scatter_block("sendbuf &recvbuf recvcount datatype op comm") => collective::reduce_and_scatter,
    Ireduce_scatter_block("sendbuf &recvbuf recvcount datatype op comm &request") => collective::reduce_and_scatter,
    Reduce_local("inbuf &inoutbuf count datatype op") => reduction::reduce_locally,
    Op_create("user_fn commute:bool &op") => reduction::create_operation,
    Op_free("&op") => reduction::free_operation,
    Op_commutative("op &commute:bool") => reduction::get_commutativity,

    // One-sided communication
    Win_create("&base size:Aint disp_unit info comm &win") => |mpi| window::create_window(mpi, WIN_FLAVOR_CREATE),
    Win_allocate("size:Aint disp_unit info comm &baseptr:pointer &win") =>
        |mpi| window::create_window(mpi, WIN_FLAVOR_ALLOCATE),
    Win_allocate_shared("size:Aint disp_unit info comm &baseptr:pointer &win") =>
        |mpi| window::create_window(mpi, WIN_FLAVOR_SHARED),
    Win_create_dynamic("info comm &win") => |mpi| window::create_window(mpi, WIN_FLAVOR_DYNAMIC),
    Win_shared_query("win rank &size:Aint &disp_unit &baseptr:pointer") => window::query_shared_memory,
    Win_attach("win &base size:Aint") => |mpi| mpi.read_object().map(drop),
    Win_detach("win base") => |mpi| mpi.read_object().map(drop),
    Win_free("&win") => window::free_window,
    Win_get_group("win &group") =>
        |mpi| mpi.read_window().map(|win| win.communicator.group.clone()).and_then(|group| mpi.write_group(group)),
    Win_fence("assert win") => window::execute_fence,
    Win_lock("lock_type:int rank assert win") => window::lock_targets,
    Win_lock_all("assert win") => window::lock_targets,
    Win_unlock("rank win") => window::unlock_targets,
    Win_unlock_all("win") => window::unlock_targets,
    Win_flush | Win_flush_local("rank win") => window::flush_targets,
    Win_flush_all | Win_flush_local_all("win") => window::flush_targets,
    Win_sync("win") => |mpi| mpi.read_object().and_then(|_| mpi.poll_other_ranks()),
    Win_post("group assert win") => window::post_exposure,
    Win_start("group assert win") => window::start_access,
    Win_complete("win") => window::complete_access,
    Win_wait("win") => window::complete_exposure,
    Win_test("win &flag") => window::complete_exposure,
    Put("origin_addr origin_count origin_datatype target_rank target_disp:Aint target_count target_datatype win") =>
        access_window,
    Rput("origin_addr origin_count origin_datatype target_rank target_disp:Aint target_count target_datatype \
        win &request") => access_window,
    Get("&origin_addr origin_count origin_datatype target_rank target_disp:Aint target_count target_datatype win") =>
        access_window,
    Rget("&origin_addr origin_count origin_datatype target_rank target_disp:Aint target_count \
        target_datatype win &request") => access_window,
    Accumulate("origin_addr origin_count origin_datatype target_rank target_disp:Aint target_count \
        target_datatype op win") => access_window,
    Raccumulate("origin_addr origin_count origin_datatype target_rank target_disp:Aint target_count \
        target_datatype op win &request") => access_window,
    Get_accumulate("origin_addr origin_count origin_datatype &result_addr result_count result_datatype \
        target_rank target_disp:Aint target_count target_datatype op win") => access_window,
    Rget_accumulate("origin_addr origin_count origin_datatype &result_addr result_count result_datatype \
        target_rank target_disp:Aint target_count target_datatype op win &request") => access_window,
    Fetch_and_op("origin_addr &result_addr datatype target_rank target_disp:Aint op win") => access_window,
    Compare_and_swap("origin_addr compare_addr &result_addr datatype target_rank target_disp:Aint win") =>
        access_window,

    // Files
    File_open("comm filename:text amode info &fh") => file::open_file,
    File_close("&fh") => file::close_file,
    File_delete("filename:text info") => file::delete_file,
    File_set_size("fh size:Offset") => |mpi| file::resize_file(mpi, true),
    File_preallocate("fh size:Offset") => |mpi| file::resize_file(mpi, false),
    File_get_size("fh &size:Offset") => |mpi| mpi.read_file()?.get_size().and_then(|size| mpi.write_size("size", size)),
    File_get_group("fh &group") =>
        |mpi| mpi.read_file().map(|file| file.communicator.group.clone()).and_then(|group| mpi.write_group(group)),
    File_get_amode("fh &amode") =>
        |mpi| mpi.read_file().map(|file| file.access_mode).and_then(|mode| mpi.write_integer("amode", mode)),
    File_set_atomicity("fh flag") => file::set_atomicity,
    File_get_atomicity("fh &flag") =>
        |mpi| mpi.read_file().map(|file| file.is_atomic).and_then(|flag| mpi.write_flag("flag", flag)),
    File_sync("fh") => |mpi| mpi.synchronize_file_ranks(),
    File_set_view("fh disp:Offset etype filetype datarep:text info") => file::set_view,
    File_get_view("fh &disp:Offset &etype &filetype &datarep:text") => file::get_view,
    File_get_byte_offset("fh offset:Offset &disp:Offset") => file::get_byte_offset,
    File_get_type_extent("fh datatype &extent:Aint") => inquiry::get_layout,
    File_seek | File_seek_shared("fh offset:Offset whence") => file_access::seek_file,
    File_get_position | File_get_position_shared("fh &offset:Offset") => file_access::get_position,
    File_read | File_read_all | File_read_shared | File_read_ordered("fh &buf count datatype &status") => access_file,
    File_read_at | File_read_at_all("fh offset:Offset &buf count datatype &status") => access_file,
    File_iread | File_iread_all | File_iread_shared("fh &buf count datatype &request") => access_file,
    File_iread_at | File_iread_at_all("fh offset:Offset &buf count datatype &request") => access_file,
    File_read_all_begin | File_read_ordered_begin("fh &buf count datatype") => access_file,
    File_read_at_all_begin("fh offset:Offset &buf count datatype") => access_file,
    File_read_all_end | File_read_at_all_end | File_read_ordered_end("fh &buf &status") =>
        file_access::end_split_access,
    File_write | File_write_all | File_write_shared | File_write_ordered("fh buf count datatype &status") =>
        access_file,
    File_write_at | File_write_at_all("fh offset:Offset buf count datatype &status") => access_file,
    File_iwrite | File_iwrite_all | File_iwrite_shared("fh buf count datatype &request") => access_file,
    File_iwrite_at | File_iwrite_at_all("fh offset:Offset buf count datatype &request") => access_file,
    File_write_all_begin | File_write_ordered_begin("fh buf count datatype") => access_file,
    File_write_at_all_begin("fh offset:Offset buf count datatype") => access_file,
    File_write_all_end | File_write_at_all_end | File_write_ordered_end("fh buf &status") =>
        file_access::end_split_access,

    // These are declared, so that code which does not reach them compiles.
    Intercomm_create("local_comm local_leader peer_comm remote_leader tag &newintercomm") => reject_call,
    Intercomm_merge("intercomm high:bool &newintracomm") => reject_call,
    Comm_remote_size("comm &size") => reject_call,
    Comm_remote_group("comm &group") => reject_call,
    Comm_spawn("command:text argv:text[] maxprocs info root comm &intercomm &array_of_errcodes[]") => reject_call,
    Open_port("info &port_name:text") => reject_call,
    Close_port("port_name:text") => reject_call,
    Comm_accept | Comm_connect("port_name:text info root comm &newcomm") => reject_call,
    Comm_join("fd &intercomm") => reject_call,
    Publish_name | Unpublish_name("service_name:text info port_name:text") => reject_call,
    Lookup_name("service_name:text info &port_name:text") => reject_call,
    Grequest_start("grequest_query_fn grequest_free_fn grequest_cancel_fn extra_state:value &request") => reject_call,
    Grequest_complete("request") => reject_call,
    Pack_external("datarep:text inbuf incount datatype &outbuf outsize:Aint &position:Aint") => reject_call,
    Unpack_external("datarep:text inbuf insize:Aint &position:Aint &outbuf outcount datatype") => reject_call,
    Pack_external_size("datarep:text incount datatype &size:Aint") => reject_call,
}
