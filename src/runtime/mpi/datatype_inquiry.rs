//! The routines that describe datatypes, and that pack data by them.

use super::arguments::MpiCall;
use super::buffer::Buffer;
use super::constants::*;
use super::datatype::compute_true_bounds;
use super::element::{ElementType, PREDEFINED_DATATYPES};
use super::error::{ErrorClass, MpiResult};

/// Writes those of `lb`, `extent` and `size` that the routine has.
pub fn get_layout(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let datatype = mpi.read_datatype("datatype")?;
    let (true_lower, true_upper) = compute_true_bounds(&datatype.blocks);
    let values = [
        ("lb", datatype.lower_bound()),
        ("ub", datatype.upper_bound()),
        ("extent", datatype.extent()),
        ("true_lb", true_lower),
        ("true_extent", true_upper.wrapping_sub(true_lower)),
    ];
    for (name, value) in values {
        if mpi.has_parameter(name) {
            mpi.write_integer(name, value)?;
        }
    }
    if mpi.has_parameter("size") { mpi.write_size("size", datatype.size) } else { Ok(()) }
}

pub fn get_element_size(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let size = mpi.call.get_descriptor(mpi.get_argument_index("x"))?.element_bytes;
    mpi.write_size("size", size)
}

pub fn get_envelope(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let construction = &mpi.read_datatype("datatype")?.construction;
    mpi.write_integer("num_integers", construction.integers.len() as i64)?;
    mpi.write_integer("num_addresses", construction.addresses.len() as i64)?;
    mpi.write_integer("num_datatypes", construction.datatypes.len() as i64)?;
    mpi.write_integer("combiner", construction.combiner)
}

pub fn get_contents(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let construction = &mpi.read_datatype("datatype")?.construction;
    if construction.combiner == COMBINER_NAMED {
        return Err(ErrorClass::Type.with_message("datatype is predefined, so it has no contents"));
    }
    let parts = construction.datatypes.iter();
    let handles: Vec<_> = parts.map(|(handle, part)| mpi.state.copy_datatype_handle(*handle, part.clone())).collect();
    mpi.write_array("array_of_integers", "max_integers", construction.integers.iter().copied())?;
    mpi.write_array("array_of_addresses", "max_addresses", construction.addresses.iter().copied())?;
    mpi.write_array("array_of_datatypes", "max_datatypes", handles)
}

/// Assigns Fortran's datatype of `class` and `size` to the argument `name`.
fn write_sized_datatype(mpi: &mut MpiCall<'_, '_>, name: &str, class: i64, size: i64) -> MpiResult {
    let prefix = match class {
        TYPECLASS_INTEGER => "INTEGER",
        TYPECLASS_REAL => "REAL",
        TYPECLASS_COMPLEX => "COMPLEX",
        _ => return Err(ErrorClass::Arg.with_message(format!("typeclass={class} is not a type class"))),
    };
    let type_name = format!("{prefix}{size}");
    let index = PREDEFINED_DATATYPES.iter().position(|&(name, _)| name == type_name);
    let index = index.ok_or_else(|| ErrorClass::Arg.with_message(format!("there is no datatype MPI_{type_name}")))?;
    mpi.write_integer(name, FIRST_DATATYPE + index as i64)
}

pub fn match_size(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let class = mpi.read_integer("typeclass")?;
    let size = mpi.read_integer("size")?;
    write_sized_datatype(mpi, "datatype", class, size)
}

/// Implements `MPI_Type_create_f90_*`, which select a kind by its precision `p` and its range `r`.
pub fn select_kind(mpi: &mut MpiCall<'_, '_>, class: i64) -> MpiResult {
    let range = mpi.read_integer("r")?;
    let precision = if class == TYPECLASS_INTEGER { 0 } else { mpi.read_integer("p")? };
    let kinds: &[(i64, i64, i64)] = match class {
        TYPECLASS_INTEGER => &[(1, 0, 2), (2, 0, 4), (4, 0, 9), (8, 0, 18), (16, 0, 38)],
        _ => &[(4, 6, 37), (8, 15, 307), (16, 33, 4931)],
    };
    let kind = kinds.iter().find(|&&(_, max_precision, max_range)| precision <= max_precision && range <= max_range);
    let (kind, ..) =
        kind.ok_or_else(|| ErrorClass::Arg.with_message(format!("no kind has p={precision}, r={range}")))?;
    write_sized_datatype(mpi, "newtype", class, if class == TYPECLASS_COMPLEX { 2 * kind } else { *kind })
}

pub fn get_count(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let byte_count = mpi.read_status()?.byte_count;
    match mpi.read_datatype("datatype")?.size {
        0 => mpi.write_integer("count", 0),
        size if byte_count.is_multiple_of(size) => mpi.write_size("count", byte_count / size),
        _ => mpi.write_integer("count", UNDEFINED),
    }
}

/// The size and the count of each run of scalars in the argument `datatype`.
fn list_scalar_runs(mpi: &mut MpiCall<'_, '_>) -> MpiResult<Vec<(u64, u64)>> {
    let mut runs = Vec::new();
    for &(element, count) in &mpi.read_datatype("datatype")?.signature {
        match element {
            ElementType::Pair(value, index) => {
                runs.extend((0..count).flat_map(|_| [(value.size() as u64, 1), (index.size() as u64, 1)]))
            }
            _ => runs.push((element.size() as u64, count)),
        }
    }
    Ok(runs)
}

pub fn get_elements(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let byte_count = mpi.read_status()?.byte_count;
    let type_size = mpi.read_datatype("datatype")?.size.max(1);
    let mut remaining_bytes = byte_count % type_size;
    let mut scalar_count = 0;
    for (size, count) in list_scalar_runs(mpi)? {
        let partial_count = count.min(remaining_bytes / size);
        remaining_bytes -= partial_count * size;
        if partial_count < count && remaining_bytes > 0 {
            return mpi.write_integer("count", UNDEFINED);
        }
        scalar_count += byte_count / type_size * count + partial_count;
    }
    mpi.write_size("count", scalar_count)
}

pub fn set_elements(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let scalar_count = mpi.read_count("count")? as u64;
    let runs = list_scalar_runs(mpi)?;
    let count_per_element = runs.iter().map(|&(_, count)| count).sum::<u64>().max(1);
    let mut remaining_count = scalar_count % count_per_element;
    let mut byte_count = 0u64;
    for (size, count) in runs {
        let partial_count = count.min(remaining_count);
        remaining_count -= partial_count;
        byte_count =
            byte_count.wrapping_add(size.wrapping_mul(scalar_count / count_per_element * count + partial_count));
    }
    mpi.update_status_size(|status| status.byte_count = byte_count)
}

/// The `len` bytes at `position` in the packed buffer `name`, which has `size` bytes. `position` moves after them.
fn take_packed_bytes(mpi: &mut MpiCall<'_, '_>, name: &str, size: &str, len: u64) -> MpiResult<Buffer> {
    let position = mpi.read_count("position")? as u64;
    let capacity = mpi.read_count(size)? as u64;
    if position.saturating_add(len) > capacity {
        return Err(
            ErrorClass::Truncate.with_message(format!("{len} bytes at position={position} exceed {size}={capacity}"))
        );
    }
    mpi.write_integer("position", (position + len) as i64)?;
    let byte_type = mpi.resolve_datatype(name, FIRST_DATATYPE)?;
    mpi.get_buffer_at(name, position as i64, len as usize, &byte_type)
}

pub fn pack_data(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let source = mpi.get_buffer(["inbuf", "incount", "datatype"])?;
    let destination = take_packed_bytes(mpi, "outbuf", "outsize", source.compute_size())?;
    let payload = mpi.read_payload(&source)?;
    mpi.write_payload(&destination, &payload)
}

pub fn unpack_data(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let destination = mpi.get_buffer(["outbuf", "outcount", "datatype"])?;
    let source = take_packed_bytes(mpi, "inbuf", "insize", destination.compute_size())?;
    let payload = mpi.read_payload(&source)?;
    mpi.write_payload(&destination, &payload)
}

pub fn get_packed_size(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let size = mpi.read_datatype("datatype")?.size.saturating_mul(mpi.read_count("incount")? as u64);
    mpi.write_size("size", size)
}
