//! The routines that create and free datatypes.

use std::rc::Rc;

use super::arguments::{MpiCall, convert_count};
use super::constants::*;
use super::datatype::{Construction, Datatype, find_predefined_datatype};
use super::error::{ErrorClass, MpiResult};
use super::parameter::ParameterKind;

impl MpiCall<'_, '_> {
    /// Assigns `datatype` to `newtype`, with the other arguments as its contents. Returns its handle.
    fn define_datatype(&mut self, mut datatype: Datatype, combiner: i64) -> MpiResult<i64> {
        let mut construction = Construction { combiner, ..Construction::default() };
        let length = self.select_parameter(&["ndims", "count"]);
        for parameter in self.routine.parameters.iter().filter(|parameter| !parameter.is_output) {
            let name = parameter.name;
            let values =
                if parameter.is_array { self.read_array(name, length)? } else { vec![self.read_integer(name)?] };
            match parameter.kind {
                ParameterKind::Integer => construction.integers.extend(values),
                ParameterKind::Handle(_) => {
                    for handle in values {
                        construction.datatypes.push((handle, self.resolve_datatype(name, handle)?));
                    }
                }
                _ => construction.addresses.extend(values),
            }
        }
        let handle = self.write_new_handle("newtype")?;
        datatype.construction = construction;
        self.state.datatypes.insert(handle, Rc::new(datatype));
        self.state.uncommitted_datatypes.insert(handle);
        Ok(handle)
    }
}

pub fn duplicate_datatype(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let old_handle = mpi.read_integer("oldtype")?;
    let old_type = mpi.read_datatype("oldtype")?;
    let handle = mpi.define_datatype(Datatype::clone(&old_type), COMBINER_DUP)?;
    if !mpi.state.uncommitted_datatypes.contains(&old_handle) {
        mpi.state.uncommitted_datatypes.remove(&handle);
    }
    mpi.copy_attributes(old_handle, handle)
}

pub fn create_contiguous(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let mut new_type = Datatype::default();
    new_type.append_copies(&*mpi.read_datatype("oldtype")?, 0, mpi.read_count("count")?)?;
    mpi.define_datatype(new_type, COMBINER_CONTIGUOUS).map(drop)
}

/// Implements the vector, indexed and struct constructors, which each place blocks of elements at displacements.
pub fn create_from_blocks(mpi: &mut MpiCall<'_, '_>, combiner: i64) -> MpiResult {
    let mut new_type = Datatype::default();
    let counts_elements = matches!(combiner, COMBINER_VECTOR | COMBINER_INDEXED | COMBINER_INDEXED_BLOCK);
    for index in 0..mpi.read_count("count")? {
        let part = if combiner == COMBINER_STRUCT {
            let handle = mpi.read_element("array_of_types", index)?;
            mpi.resolve_datatype("array_of_types", handle)?
        } else {
            mpi.read_datatype("oldtype")?
        };
        let length = if mpi.has_parameter("blocklength") {
            mpi.read_count("blocklength")?
        } else {
            convert_count("an element of array_of_blocklengths", mpi.read_element("array_of_blocklengths", index)?)?
        };
        let displacement = if mpi.has_parameter("stride") {
            mpi.read_integer("stride")?.wrapping_mul(index as i64)
        } else {
            mpi.read_element("array_of_displacements", index)?
        };
        let unit = if counts_elements { part.extent() } else { 1 };
        new_type.append_copies(&part, displacement.wrapping_mul(unit), length)?;
    }
    if combiner == COMBINER_STRUCT {
        new_type.pad_extent();
    }
    mpi.define_datatype(new_type, combiner).map(drop)
}

/// Builds a part of an array. `select_ranges` gives the size of a dimension, and the start and length of each range.
fn create_array_part(
    mpi: &mut MpiCall<'_, '_>,
    combiner: i64,
    select_ranges: impl Fn(&mut MpiCall<'_, '_>, usize) -> MpiResult<(i64, Vec<(i64, i64)>)>,
) -> MpiResult {
    let mut new_type = Datatype::clone(&*mpi.read_datatype("oldtype")?);
    let mut dimensions: Vec<_> = (0..mpi.read_count("ndims")?).collect();
    match mpi.read_integer("order")? {
        ORDER_C => dimensions.reverse(),
        ORDER_FORTRAN => {}
        order => return Err(ErrorClass::Arg.with_message(format!("order={order} is not a storage order"))),
    }
    for dimension in dimensions {
        let (size, ranges) = select_ranges(mpi, dimension)?;
        let mut part = Datatype::default();
        for (start, length) in ranges {
            part.append_copies(&new_type, start.wrapping_mul(new_type.extent()), length as usize)?;
        }
        new_type = part.with_bounds(0, size.wrapping_mul(new_type.extent()));
    }
    mpi.define_datatype(new_type, combiner).map(drop)
}

pub fn create_subarray(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    create_array_part(mpi, COMBINER_SUBARRAY, |mpi, dimension| {
        let size = mpi.read_element("array_of_sizes", dimension)?;
        let length = mpi.read_element("array_of_subsizes", dimension)?;
        let start = mpi.read_element("array_of_starts", dimension)?;
        if length < 0 || start < 0 || start + length > size {
            let message = format!("start={start} and subsize={length} are out of range for size={size}");
            return Err(ErrorClass::Arg.with_message(message));
        }
        Ok((size, vec![(start, length)]))
    })
}

pub fn create_distributed_array(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let grid = mpi.read_array("array_of_psizes", "ndims")?;
    let rank = mpi.read_integer("rank")?;
    let rank_count = mpi.read_integer("size")?;
    if super::topology::count_nodes(&grid) != Some(rank_count) || !(0..rank_count).contains(&rank) {
        let message = format!("array_of_psizes={grid:?} and rank={rank} do not match size={rank_count}");
        return Err(ErrorClass::Arg.with_message(message));
    }
    let coordinates = super::topology::compute_coordinates(&grid, rank);
    create_array_part(mpi, COMBINER_DARRAY, |mpi, dimension| {
        let size = mpi.read_element("array_of_gsizes", dimension)?;
        let process_count = grid[dimension];
        let argument = mpi.read_element("array_of_dargs", dimension)?;
        let block_length = match (mpi.read_element("array_of_distribs", dimension)?, argument) {
            (DISTRIBUTE_NONE, _) => size.max(1),
            (DISTRIBUTE_BLOCK, DISTRIBUTE_DFLT_DARG) => ((size + process_count - 1) / process_count).max(1),
            (DISTRIBUTE_CYCLIC, DISTRIBUTE_DFLT_DARG) => 1,
            (DISTRIBUTE_BLOCK, 1..) if argument * process_count >= size => argument,
            (DISTRIBUTE_CYCLIC, 1..) => argument,
            (distribution, _) => {
                let message = format!("distribution={distribution} with darg={argument} is invalid for gsize={size}");
                return Err(ErrorClass::Arg.with_message(message));
            }
        };
        let starts = (coordinates[dimension] * block_length..size).step_by((process_count * block_length) as usize);
        Ok((size, starts.map(|start| (start, block_length.min(size - start))).collect()))
    })
}

pub fn create_resized(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let old_type = Datatype::clone(&*mpi.read_datatype("oldtype")?);
    let new_type = old_type.with_bounds(mpi.read_integer("lb")?, mpi.read_integer("extent")?);
    mpi.define_datatype(new_type, COMBINER_RESIZED).map(drop)
}

pub fn commit_datatype(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.read_datatype("datatype")?;
    let handle = mpi.read_integer("datatype")?;
    mpi.state.uncommitted_datatypes.remove(&handle);
    Ok(())
}

pub fn free_datatype(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.read_datatype("datatype")?;
    let handle = mpi.read_integer("datatype")?;
    if let Some((name, _)) = find_predefined_datatype(handle) {
        return Err(ErrorClass::Type.with_message(format!("datatype is MPI_{name}, not a derived datatype")));
    }
    mpi.release_object(handle)?;
    mpi.state.datatypes.remove(&handle);
    mpi.state.uncommitted_datatypes.remove(&handle);
    mpi.write_integer("datatype", NULL)
}
