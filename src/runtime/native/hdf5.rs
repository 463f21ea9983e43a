//! The accesses of HDF5's C interface. A routine that takes only identifiers and integers needs no description.

use super::access::{Access, AccessMode, Array, Shape};
use super::description::{ArgumentReader, RoutineDescription, RoutineVariant};
use super::session::QueryArgument::{Bytes, Integer, Output};
use crate::runtime::integer::decode_integer;
use crate::runtime::{ExecutionError, Result};

/// `H5S_ALL`.
const WHOLE_DATASPACE: i64 = 0;
/// The values of `H5T_class_t`.
const INTEGER_CLASS: i32 = 0;
const FLOAT_CLASS: i32 = 1;
const VARIABLE_LENGTH_CLASS: i64 = 9;

pub fn find_description(symbol: &str) -> Option<RoutineDescription> {
    Some(RoutineDescription { function: find_routine(symbol)?, variant: RoutineVariant::new(1, false) })
}

descriptions! { fn find_routine |reader|
    "H5Fcreate" | "H5Fopen" | "H5Fis_hdf5" (path:take_text) => [],
    "H5Acreate1" | "H5Acreate2" | "H5Adelete" | "H5Aexists" | "H5Aopen" | "H5Aopen_name" | "H5Dcreate1" | "H5Dcreate2"
    | "H5Dopen1" | "H5Dopen2" | "H5Gcreate1" | "H5Gcreate2" | "H5Gopen1" | "H5Gopen2" | "H5Ldelete" | "H5Lexists"
    | "H5Oopen" | "H5Tinsert" (location:take_long name:take_text) => [],
    "H5Acreate_by_name" | "H5Aexists_by_name" | "H5Aopen_by_name" | "H5LTset_attribute_string" (
        location:take_long object:take_text name:take_text
    ) => {
        if reader.call.name.ends_with("_string") {
            reader.take_text()?;
        }
        []
    },
    "H5DSset_scale" (dataset:take_long name:take_text) => [],
    "H5DSset_label" (dataset:take_long index label:take_text) => [],
    "H5Aget_name" (attribute:take_long size:take_long name:take_text_output) => [],
    "H5Iget_name" | "H5Fget_name" (object:take_long name:take_text_output) => [],
    "H5Lget_name_by_idx" (location:take_long group:take_text index_type order index:take_long name:take_text_output) => [],
    "H5Gget_num_objs" (group:take_long count:take_longs) => [count.write(Shape::contiguous(1))],
    "H5get_libversion" (major:take_int_output minor:take_int_output release:take_int_output) => [],
    "H5Screate_simple" (rank extents:take_longs maximum_extents:take_longs) => {
        [extents.read(Shape::contiguous(rank)), maximum_extents.read(Shape::contiguous(rank)).unless_null()]
    },
    "H5Pset_chunk" (list:take_long rank extents:take_longs) => [extents.read(Shape::contiguous(rank))],
    "H5Tarray_create2" (base_type:take_long rank extents:take_longs) => [extents.read(Shape::contiguous(rank))],
    "H5Sget_simple_extent_dims" (space:take_long extents:take_longs maximum_extents:take_longs) => {
        let rank = query_rank(reader, space)?;
        [extents, maximum_extents].map(|array| array.write(Shape::contiguous(rank)).unless_null())
    },
    "H5Sselect_hyperslab" (space:take_long operator start:take_longs stride:take_longs count:take_longs block:take_longs) => {
        let rank = query_rank(reader, space)?;
        [start, stride, count, block].map(|array| array.read(Shape::contiguous(rank)).unless_null())
    },
    "H5Dset_extent" | "H5Dextend" (dataset:take_long extents:take_longs) => {
        let rank = query_dataspace(reader, "H5Dget_space", dataset, query_rank)?;
        [extents.read(Shape::contiguous(rank))]
    },
    "H5Dread" | "H5Dwrite" (
        dataset:take_long memory_type:take_long memory_space:take_long file_space:take_long list:take_long data:take_array
    ) => {
        let shape = match (memory_space, file_space) {
            (WHOLE_DATASPACE, WHOLE_DATASPACE) => query_dataspace(reader, "H5Dget_space", dataset, query_selection)?,
            (WHOLE_DATASPACE, space) | (space, _) => query_selection(reader, space)?,
        };
        [access_data(reader, memory_type, data, shape)?]
    },
    "H5Aread" | "H5Awrite" (attribute:take_long memory_type:take_long data:take_array) => {
        let shape = query_dataspace(reader, "H5Aget_space", attribute, query_selection)?;
        [access_data(reader, memory_type, data, shape)?]
    },
    "H5LTmake_dataset" | "H5LTmake_dataset_int" | "H5LTmake_dataset_float" | "H5LTmake_dataset_double" (
        location:take_long name:take_text rank extents:take_longs
    ) => {
        let memory_type = take_memory_type(reader)?;
        let data = reader.take_array()?;
        let count = reader.read_integers(extents, rank)?.into_iter().fold(1, i64::saturating_mul);
        [access_data(reader, memory_type, data, Shape::contiguous(count))?]
    },
    "H5LTread_dataset" | "H5LTread_dataset_int" | "H5LTread_dataset_float" | "H5LTread_dataset_double" (
        location:take_long name:take_text
    ) => {
        let memory_type = take_memory_type(reader)?;
        let data = reader.take_array()?;
        let dataset = reader.call.session.run_query("H5Dopen2", &[Integer(location), Bytes(&name), Integer(0)])?.value;
        let shape = query_dataspace(reader, "H5Dget_space", dataset, query_selection)?;
        query_value(reader, "H5Dclose", dataset)?;
        [access_data(reader, memory_type, data, shape)?]
    },
}

/// The identifier of the type that the suffix of a high-level routine names. Without a suffix, it is an argument.
fn take_memory_type(reader: &mut ArgumentReader<'_, '_>) -> Result<i64> {
    match reader.call.name.rsplit_once("_dataset_") {
        Some((_, suffix)) => read_native_type(reader, &suffix.to_ascii_uppercase()),
        None => reader.take_long(),
    }
}

fn read_native_type(reader: &mut ArgumentReader<'_, '_>, name: &str) -> Result<i64> {
    Ok(decode_integer(&reader.call.session.read_variable(&format!("H5T_NATIVE_{name}_g"), 8)?))
}

/// Calls `symbol` on the identifier `id`. An invalid identifier gives -1, with no call that would print an error.
fn query_value(reader: &mut ArgumentReader<'_, '_>, symbol: &str, id: i64) -> Result<i64> {
    if id < 0 { Ok(-1) } else { Ok(reader.call.session.run_query(symbol, &[Integer(id)])?.value) }
}

fn query_rank(reader: &mut ArgumentReader<'_, '_>, space: i64) -> Result<i64> {
    Ok((query_value(reader, "H5Sget_simple_extent_ndims", space)? as i32).into())
}

/// Calls `query` on the dataspace that the routine `symbol` opens for `object`.
fn query_dataspace<T>(
    reader: &mut ArgumentReader<'_, '_>,
    symbol: &str,
    object: i64,
    query: fn(&mut ArgumentReader<'_, '_>, i64) -> Result<T>,
) -> Result<T> {
    let space = query_value(reader, symbol, object)?;
    let result = query(reader, space)?;
    query_value(reader, "H5Sclose", space)?;
    Ok(result)
}

fn query_selection(reader: &mut ArgumentReader<'_, '_>, space: i64) -> Result<Shape> {
    let selected_count = query_value(reader, "H5Sget_select_npoints", space)?;
    let element_count = query_value(reader, "H5Sget_simple_extent_npoints", space)?;
    if selected_count == element_count || selected_count <= 0 {
        return Ok(Shape::contiguous(selected_count));
    }
    if reader.call.session.run_query("H5Sselect_valid", &[Integer(space)])?.value as i32 <= 0 {
        return Ok(Shape::contiguous(0));
    }
    // Filling an array of bytes through the selection gives its mask, whatever kind of selection it is.
    let byte_type = Integer(read_native_type(reader, "UCHAR")?);
    let arguments = [Bytes(&[1]), byte_type, Output(element_count as u64), byte_type, Integer(space)];
    let mask = reader.call.session.run_query("H5Dfill", &arguments)?.output;
    let mut runs = Vec::new();
    let mut index = 0;
    for run in mask.chunk_by(u8::eq) {
        if run[0] != 0 {
            runs.push((index, run.len() as i64));
        }
        index += run.len() as i64;
    }
    Ok(Shape::Runs(runs))
}

fn access_data(reader: &mut ArgumentReader<'_, '_>, memory_type: i64, data: Array, shape: Shape) -> Result<Access> {
    let class = query_value(reader, "H5Tget_class", memory_type)? as i32;
    let is_number = matches!(class, INTEGER_CLASS | FLOAT_CLASS);
    if class >= 0 && !is_number {
        let arguments = [Integer(memory_type), Integer(VARIABLE_LENGTH_CLASS)];
        let has_sequence = reader.call.session.run_query("H5Tdetect_class", &arguments)?.value as i32 > 0;
        if has_sequence || query_value(reader, "H5Tis_variable_str", memory_type)? as i32 > 0 {
            return Err(ExecutionError::unsupported("HDF5's variable-length types"));
        }
    }
    let mode = match () {
        () if reader.call.name.contains("read") => AccessMode::Write,
        () if is_number => AccessMode::Read,
        () => AccessMode::ReadRaw,
    };
    let element_size = query_value(reader, "H5Tget_size", memory_type)?.max(0) as u64;
    Ok(data.with_element_size(element_size).access(mode, shape).only_if(element_size > 0))
}
