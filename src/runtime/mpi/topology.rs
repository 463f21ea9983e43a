//! Cartesian and graph topologies (MPI 3.1, chapter 7). Ranks are never reordered.

use std::rc::Rc;

use super::arguments::MpiCall;
use super::communicator::Communicator;
use super::constants::{CART, DIST_GRAPH, GRAPH, PROC_NULL, Sentinel, UNDEFINED};
use super::error::{ErrorClass, MpiResult};
use super::leader::PartKey;

#[derive(Clone)]
pub enum Topology {
    Cartesian(Grid),
    /// The neighbors of each rank.
    Graph(Vec<Vec<i64>>),
    /// The rank and the weight of each of this rank's sources, and of its destinations.
    DistributedGraph {
        edges: [Vec<(i64, i64)>; 2],
        is_weighted: bool,
    },
}

#[derive(Clone)]
pub struct Grid {
    extents: Vec<i64>,
    periods: Vec<bool>,
}

/// The product of `extents`, if they are all positive.
pub fn count_nodes(extents: &[i64]) -> Option<i64> {
    extents.iter().try_fold(1i64, |count, &extent| count.checked_mul(extent).filter(|_| extent > 0))
}

/// The coordinates of `rank`, in row-major order.
pub fn compute_coordinates(extents: &[i64], mut rank: i64) -> Vec<i64> {
    let mut coordinates = vec![0; extents.len()];
    for (coordinate, extent) in coordinates.iter_mut().zip(extents).rev() {
        *coordinate = rank % extent;
        rank /= extent;
    }
    coordinates
}

impl Grid {
    fn find_rank(&self, coordinates: &[i64]) -> Option<usize> {
        let mut rank = 0;
        for ((coordinate, &extent), is_periodic) in coordinates.iter().zip(&self.extents).zip(&self.periods) {
            if !is_periodic && !(0..extent).contains(coordinate) {
                return None;
            }
            rank = rank * extent + coordinate.rem_euclid(extent);
        }
        Some(rank as usize)
    }

    fn find_neighbor(&self, rank: usize, dimension: usize, displacement: i64) -> Option<usize> {
        let mut coordinates = compute_coordinates(&self.extents, rank as i64);
        coordinates[dimension] += displacement;
        self.find_rank(&coordinates)
    }
}

impl Communicator {
    fn get_grid(&self) -> MpiResult<&Grid> {
        match &self.topology {
            Some(Topology::Cartesian(grid)) => Ok(grid),
            _ => Err(ErrorClass::Topology.with_message("comm has no Cartesian topology")),
        }
    }

    fn get_graph(&self) -> MpiResult<&[Vec<i64>]> {
        match &self.topology {
            Some(Topology::Graph(graph)) => Ok(graph),
            _ => Err(ErrorClass::Topology.with_message("comm has no graph topology")),
        }
    }

    /// For each source and each destination, its rank and the index that both ends give the edge.
    pub fn list_neighbor_edges(&self) -> MpiResult<[Vec<Option<PartKey>>; 2]> {
        let number_edges = |ranks: &[i64]| {
            let count_earlier = |index: usize| ranks[..index].iter().filter(|&&rank| rank == ranks[index]).count();
            (0..ranks.len()).map(|index| Some((ranks[index] as usize, count_earlier(index)))).collect()
        };
        Ok(match &self.topology {
            // What a rank sends in one direction, its neighbor receives from the opposite one.
            Some(Topology::Cartesian(grid)) => [0, 1].map(|flip| {
                let find_edge =
                    |index: usize| Some((grid.find_neighbor(self.rank, index / 2, [-1, 1][index % 2])?, index ^ flip));
                (0..2 * grid.extents.len()).map(find_edge).collect()
            }),
            Some(Topology::Graph(graph)) => [number_edges(&graph[self.rank]), number_edges(&graph[self.rank])],
            Some(Topology::DistributedGraph { edges, .. }) => {
                edges.each_ref().map(|edges| number_edges(&Vec::from_iter(edges.iter().map(|&(rank, _)| rank))))
            }
            None => return Err(ErrorClass::Topology.with_message("comm has no topology")),
        })
    }
}

impl MpiCall<'_, '_> {
    /// Reads `dims` and `periods`, and returns them with the number of nodes, which `parent` must have.
    fn read_grid(&mut self, parent: &Communicator) -> MpiResult<(Grid, usize)> {
        let extents = self.read_array("dims", "ndims")?;
        let size = parent.group.len();
        let Some(node_count) = count_nodes(&extents).filter(|&count| count <= size as i64) else {
            return Err(
                ErrorClass::Dims.with_message(format!("dims={extents:?} does not fit a communicator of size {size}"))
            );
        };
        let periods = self.read_array("periods", "ndims")?.into_iter().map(|period| period != 0).collect();
        Ok((Grid { extents, periods }, node_count as usize))
    }

    /// Reads `count` elements of the arrays `ranks` and `weights`.
    fn read_edges(
        &mut self,
        parent: &Communicator,
        [ranks, weights]: [&str; 2],
        count: usize,
    ) -> MpiResult<Vec<(i64, i64)>> {
        let has_weights = self.find_sentinel(weights).is_none();
        let mut edges = Vec::new();
        for (index, rank) in self.read_elements(ranks, count)?.into_iter().enumerate() {
            parent.check_rank(ranks, rank)?;
            edges.push((rank, if has_weights { self.read_element(weights, index)? } else { 1 }));
        }
        Ok(edges)
    }
}

/// The most balanced `count` factors of `product` that are at most `limit`, in descending order.
fn find_balanced_factors(product: i64, count: usize, limit: i64) -> Option<Vec<i64>> {
    if count == 0 {
        return (product == 1).then(Vec::new);
    }
    let is_large_enough = |factor: &i64| factor.saturating_pow(count as u32) >= product;
    let mut candidates = (1..=limit.min(product)).filter(|factor| product % factor == 0).filter(is_large_enough);
    candidates
        .find_map(|factor| Some([vec![factor], find_balanced_factors(product / factor, count - 1, factor)?].concat()))
}

pub fn create_dimensions(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let node_count = mpi.read_integer("nnodes")?;
    let extents = mpi.read_array("dims", "ndims")?;
    let free_indices: Vec<_> = (0..extents.len()).filter(|&index| extents[index] == 0).collect();
    let fixed_count = count_nodes(&Vec::from_iter(extents.iter().copied().filter(|&extent| extent != 0)));
    let factors = fixed_count
        .filter(|fixed_count| node_count % fixed_count == 0)
        .and_then(|fixed_count| find_balanced_factors(node_count / fixed_count, free_indices.len(), node_count))
        .ok_or_else(|| ErrorClass::Dims.with_message(format!("dims={extents:?} does not match nnodes={node_count}")))?;
    free_indices.into_iter().zip(factors).try_for_each(|(index, factor)| mpi.write_element("dims", index, factor))
}

pub fn create_cartesian(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm_old")?;
    let (grid, node_count) = mpi.read_grid(&parent)?;
    mpi.create_subcommunicator(&parent, parent.group[..node_count].into(), Some(Topology::Cartesian(grid)))
}

/// Implements `MPI_Cart_map` and `MPI_Graph_map`.
pub fn map_rank(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm")?;
    let node_count = if mpi.has_parameter("dims") { mpi.read_grid(&parent)?.1 } else { mpi.read_count("nnodes")? };
    mpi.write_integer("newrank", if parent.rank < node_count { parent.rank as i64 } else { UNDEFINED })
}

pub fn create_subgrid(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm")?;
    let Grid { extents, periods } = parent.get_grid()?;
    let remains = mpi.read_elements("remain_dims", extents.len())?;
    let (kept, dropped): (Vec<_>, Vec<_>) = (0..extents.len()).partition(|&dimension| remains[dimension] != 0);
    let own_coordinates = compute_coordinates(extents, parent.rank as i64);
    let mut group = Vec::new();
    for (rank, &member) in parent.group.iter().enumerate() {
        let coordinates = compute_coordinates(extents, rank as i64);
        if dropped.iter().all(|&dimension| coordinates[dimension] == own_coordinates[dimension]) {
            group.push(member);
        }
    }
    let grid = Grid {
        extents: kept.iter().map(|&dimension| extents[dimension]).collect(),
        periods: kept.iter().map(|&dimension| periods[dimension]).collect(),
    };
    mpi.create_subcommunicator(&parent, group.into(), Some(Topology::Cartesian(grid)))
}

pub fn get_dimension_count(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let dimension_count = mpi.read_communicator("comm")?.get_grid()?.extents.len();
    mpi.write_integer("ndims", dimension_count as i64)
}

pub fn get_grid(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let Grid { extents, periods } = communicator.get_grid()?;
    mpi.write_array("dims", "maxdims", extents.iter().copied())?;
    mpi.write_array("periods", "maxdims", periods.iter().map(|&is_periodic| is_periodic.into()))?;
    mpi.write_array("coords", "maxdims", compute_coordinates(extents, communicator.rank as i64))
}

pub fn get_coordinates(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let rank = communicator.check_rank("rank", mpi.read_integer("rank")?)?;
    mpi.write_array("coords", "maxdims", compute_coordinates(&communicator.get_grid()?.extents, rank as i64))
}

pub fn get_rank_at_coordinates(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let grid = communicator.get_grid()?;
    let coordinates = mpi.read_elements("coords", grid.extents.len())?;
    let rank = grid.find_rank(&coordinates).ok_or_else(|| {
        ErrorClass::Arg.with_message(format!("coords={coordinates:?} is out of range for dims={:?}", grid.extents))
    })?;
    mpi.write_integer("rank", rank as i64)
}

pub fn get_shift_ranks(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let grid = communicator.get_grid()?;
    let direction = mpi.read_count("direction")?;
    if direction >= grid.extents.len() {
        let message = format!("direction={direction} is out of range for ndims={}", grid.extents.len());
        return Err(ErrorClass::Dims.with_message(message));
    }
    let displacement = mpi.read_integer("disp")?;
    for (name, displacement) in [("rank_source", -displacement), ("rank_dest", displacement)] {
        let neighbor = grid.find_neighbor(communicator.rank, direction, displacement);
        mpi.write_integer(name, neighbor.map_or(PROC_NULL, |rank| rank as i64))?;
    }
    Ok(())
}

pub fn get_topology_kind(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let kind = match mpi.read_communicator("comm")?.topology {
        Some(Topology::Cartesian(_)) => CART,
        Some(Topology::Graph(_)) => GRAPH,
        Some(Topology::DistributedGraph { .. }) => DIST_GRAPH,
        None => UNDEFINED,
    };
    mpi.write_integer("status", kind)
}

pub fn create_graph(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm_old")?;
    let ends = mpi.read_array("index", "nnodes")?;
    let group = parent.group.get(..ends.len());
    let group = group.ok_or_else(|| ErrorClass::Arg.with_message(format!("nnodes={} exceeds comm_old", ends.len())))?;
    let mut graph = Vec::new();
    let mut start = 0;
    for &end in &ends {
        let mut neighbors = Vec::new();
        for index in start..end {
            let rank = mpi.read_element("edges", index as usize)?;
            neighbors.push(super::group::check_rank("an element of edges", rank, ends.len())? as i64);
        }
        graph.push(neighbors);
        start = end;
    }
    mpi.create_subcommunicator(&parent, Rc::from(group), Some(Topology::Graph(graph)))
}

/// Implements `MPI_Graphdims_get` and `MPI_Graph_get`.
pub fn get_graph(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let graph = communicator.get_graph()?;
    let edges = graph.concat();
    if mpi.has_parameter("nnodes") {
        mpi.write_integer("nnodes", graph.len() as i64)?;
        return mpi.write_integer("nedges", edges.len() as i64);
    }
    let ends = (1..=graph.len()).map(|end| graph[..end].iter().map(|neighbors| neighbors.len() as i64).sum());
    mpi.write_array("index", "maxindex", ends)?;
    mpi.write_array("edges", "maxedges", edges)
}

pub fn get_graph_neighbors(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let neighbors = &communicator.get_graph()?[communicator.check_rank("rank", mpi.read_integer("rank")?)?];
    if mpi.has_parameter("nneighbors") {
        return mpi.write_integer("nneighbors", neighbors.len() as i64);
    }
    mpi.write_array("neighbors", "maxneighbors", neighbors.iter().copied())
}

pub fn create_adjacent_graph(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm_old")?;
    let source_count = mpi.read_count("indegree")?;
    let destination_count = mpi.read_count("outdegree")?;
    let edges = [
        mpi.read_edges(&parent, ["sources", "sourceweights"], source_count)?,
        mpi.read_edges(&parent, ["destinations", "destweights"], destination_count)?,
    ];
    let is_weighted = mpi.find_sentinel("sourceweights") != Some(Sentinel::Unweighted);
    mpi.create_subcommunicator(&parent, parent.group.clone(), Some(Topology::DistributedGraph { edges, is_weighted }))
}

/// Implements `MPI_Dist_graph_create`, in which any rank may give any edge.
pub fn create_distributed_graph(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let parent = mpi.read_communicator("comm_old")?;
    let mut sources = Vec::new();
    for (source, degree) in mpi.read_array("sources", "n")?.into_iter().zip(mpi.read_array("degrees", "n")?) {
        parent.check_rank("sources", source)?;
        sources.extend((0..degree).map(|_| source));
    }
    let destinations = mpi.read_edges(&parent, ["destinations", "weights"], sources.len())?;
    let triples = sources.into_iter().zip(destinations).flat_map(|(source, (rank, weight))| [source, rank, weight]);
    let mut edges = [Vec::new(), Vec::new()];
    for &[source, destination, weight] in mpi.gather_integers(&parent, &Vec::from_iter(triples))?.concat().as_chunks().0
    {
        edges[0].extend((destination == parent.rank as i64).then_some((source, weight)));
        edges[1].extend((source == parent.rank as i64).then_some((destination, weight)));
    }
    let is_weighted = mpi.find_sentinel("weights") != Some(Sentinel::Unweighted);
    mpi.create_subcommunicator(&parent, parent.group.clone(), Some(Topology::DistributedGraph { edges, is_weighted }))
}

pub fn get_distributed_neighbors(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let Some(Topology::DistributedGraph { edges, is_weighted }) = &communicator.topology else {
        return Err(ErrorClass::Topology.with_message("comm has no distributed graph topology"));
    };
    if mpi.has_parameter("weighted") {
        mpi.write_integer("indegree", edges[0].len() as i64)?;
        mpi.write_integer("outdegree", edges[1].len() as i64)?;
        return mpi.write_flag("weighted", *is_weighted);
    }
    let names = [["maxindegree", "sources", "sourceweights"], ["maxoutdegree", "destinations", "destweights"]];
    for (edges, [capacity, ranks, weights]) in edges.iter().zip(names) {
        mpi.write_array(ranks, capacity, edges.iter().map(|&(rank, _)| rank))?;
        if *is_weighted && mpi.find_sentinel(weights).is_none() {
            mpi.write_array(weights, capacity, edges.iter().map(|&(_, weight)| weight))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::find_balanced_factors;

    #[test]
    fn factors_are_balanced_and_descending() {
        let cases: [(i64, &[i64]); 6] =
            [(6, &[3, 2]), (7, &[7, 1]), (72, &[9, 8]), (16, &[4, 2, 2]), (64, &[4, 4, 4]), (1, &[])];
        for (product, factors) in cases {
            assert_eq!(find_balanced_factors(product, factors.len(), product).unwrap(), factors);
        }
    }
}
