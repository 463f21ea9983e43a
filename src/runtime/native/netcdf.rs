//! The accesses of netCDF, through its C interface and its Fortran 77 interface.

use super::access::{Access, Array, Shape};
use super::description::{ArgumentReader, RoutineDescription, RoutineVariant};
use super::session::QueryArgument::{self, Bytes, Integer, Output};
use crate::runtime::integer::decode_integer;
use crate::runtime::{ExecutionError, Result};

/// The last of the types whose values have no pointer and no padding: `NC_UINT64`.
const LAST_NUMERIC_TYPE: i64 = 11;

pub fn find_description(symbol: &str) -> Option<RoutineDescription> {
    let (name, is_fortran) = match symbol.strip_prefix("nc_") {
        Some(name) => (name, false),
        None => (symbol.strip_prefix("nf_")?.strip_suffix('_')?, true),
    };
    let (stem, suffix) = name.rsplit_once('_').unwrap_or((name, ""));
    let element_size = match suffix {
        "text" | "schar" | "uchar" | "ubyte" | "int1" => Some(1),
        "short" | "ushort" | "int2" => Some(2),
        "int" | "uint" | "float" | "real" => Some(4),
        "long" | "longlong" | "ulonglong" | "int64" | "double" => Some(8),
        "string" => Some(0),
        _ => None,
    };
    // An element size of 0 represents the type in the file.
    let variant = RoutineVariant::new(element_size.unwrap_or(0), is_fortran);
    let function =
        find_data_routine(if element_size.is_some() { stem } else { name }).or(find_metadata_routine(name))?;
    Some(RoutineDescription { function, variant })
}

descriptions! { fn find_data_routine |reader|
    "put_var" | "get_var" (ncid varid:take_variable_id values:take_array) => {
        let mut count = 1i64;
        let dimension_ids = query_dimension_ids(reader, ncid, varid)?;
        for id in dimension_ids {
            count = count.saturating_mul(query_integer(reader, "nc_inq_dimlen", &[Integer(ncid), Integer(id)], 8)?);
        }
        [access_variable(reader, ncid, varid, values, Shape::contiguous(count))?]
    },
    "put_var1" | "get_var1" (ncid varid:take_variable_id index:take_sizes values:take_array) => {
        let rank = query_rank(reader, ncid, varid)?;
        [index.read(Shape::contiguous(rank)).unless_null(), access_variable(reader, ncid, varid, values, Shape::contiguous(1))?]
    },
    "put_vara" | "get_vara" | "put_vars" | "get_vars" | "put_varm" | "get_varm" (
        ncid varid:take_variable_id start:take_sizes count:take_sizes
    ) => {
        let rank = query_rank(reader, ncid, varid)?;
        let stride = if reader.call.name.contains("_vara") { Array::ABSENT } else { reader.take_sizes()? };
        let map = if reader.call.name.contains("_varm") { reader.take_sizes()? } else { Array::ABSENT };
        let values = reader.take_array()?;
        if count.address.is_null() && rank > 0 {
            return Err(ExecutionError::unsupported(format!("a null count in `{}`", reader.call.name)));
        }
        let counts = reader.read_integers(count, rank)?;
        let shape = if map.address.is_null() {
            Shape::contiguous(counts.into_iter().fold(1, i64::saturating_mul))
        } else {
            Shape::Strided(counts.into_iter().zip(reader.read_integers(map, rank)?).collect())
        };
        let values = access_variable(reader, ncid, varid, values, shape)?;
        [start.read(Shape::contiguous(rank)).unless_null(), stride.read(Shape::contiguous(rank)).unless_null(), values]
    },
    "put_att" (ncid varid name:take_text) => {
        let file_type = if reader.call.name.contains("_text") || reader.call.name.contains("_string") { 0 } else { reader.take_int()? };
        let count = reader.take_size()?;
        let values = reader.take_array()?;
        [access_values(reader, ncid, file_type, values, Shape::contiguous(count))?]
    },
    "get_att" (ncid varid:take_variable_id name:take_text values:take_array) => {
        let attribute = [Integer(ncid), Integer(varid), Bytes(&name)];
        let file_type = query_integer(reader, "nc_inq_atttype", &attribute, 4)?;
        let count = query_integer(reader, "nc_inq_attlen", &attribute, 8)?;
        [access_values(reader, ncid, file_type, values, Shape::contiguous(count))?]
    },
}

descriptions! { fn find_metadata_routine |reader|
    "create" | "open" (path:take_text mode ncid:take_int_output) => [],
    "close" | "enddef" | "redef" | "sync" | "abort" (ncid) => [],
    "_enddef" (ncid header_free:take_size variable_alignment:take_size variable_free:take_size record_alignment:take_size) => [],
    "set_fill" (ncid mode old_mode:take_int_output) => [],
    "strerror" | "inq_libvers" () => {
        if reader.variant.is_fortran {
            let text = reader.take_array()?.with_element_size(1);
            let len = reader.take_long()?;
            reader.add_accesses([text.write(Shape::contiguous(len))])?;
        }
        if reader.call.name.contains("strerror") {
            reader.take_int()?;
        }
        reader.call.returns_string = !reader.variant.is_fortran;
        []
    },
    "inq" (ncid ndims:take_int_output nvars:take_int_output natts:take_int_output unlimdimid:take_int_output) => [],
    "inq_ndims" | "inq_nvars" | "inq_natts" | "inq_unlimdim" | "inq_format" (ncid value:take_int_output) => [],
    "def_grp" | "inq_ncid" | "inq_grp_ncid" | "inq_grp_full_ncid" | "inq_dimid" | "inq_varid" (
        ncid name:take_text id:take_int_output
    ) => [],
    "def_dim" (ncid name:take_text len:take_size dimid:take_int_output) => [],
    "inq_dim" (ncid dimid name:take_text_output len:take_size_output) => [],
    "inq_dimlen" (ncid dimid len:take_size_output) => [],
    "inq_dimname" | "inq_varname" (ncid id name:take_text_output) => [],
    "rename_dim" | "rename_var" | "del_att" (ncid id name:take_text) => [],
    "def_var" (ncid name:take_text xtype ndims dimids:take_ints varid:take_int_output) => {
        [dimids.read(Shape::contiguous(ndims))]
    },
    "inq_var" (
        ncid varid:take_variable_id name:take_text_output xtype:take_int_output ndims:take_int_output dimids:take_ints
        natts:take_int_output
    ) => [dimids.write(Shape::contiguous(query_rank(reader, ncid, varid)?)).unless_null()],
    "inq_vardimid" (ncid varid:take_variable_id dimids:take_ints) => {
        [dimids.write(Shape::contiguous(query_rank(reader, ncid, varid)?)).unless_null()]
    },
    "inq_vartype" | "inq_varndims" | "inq_varnatts" (ncid varid value:take_int_output) => [],
    "def_var_deflate" (ncid varid shuffle deflate level) => [],
    "def_var_fletcher32" | "def_var_endian" (ncid varid value) => [],
    "def_var_chunking" (ncid varid:take_variable_id storage sizes:take_sizes) => {
        const CHUNKED: i64 = 0;
        [sizes.read(Shape::contiguous(query_rank(reader, ncid, varid)?)).unless_null().only_if(storage == CHUNKED)]
    },
    "def_var_fill" (ncid varid:take_variable_id no_fill value:take_array) => {
        let file_type = query_integer(reader, "nc_inq_vartype", &[Integer(ncid), Integer(varid)], 4)?;
        let size = query_type_size(reader, ncid, file_type)?;
        [value.with_element_size(size).read(Shape::contiguous(1)).unless_null().only_if(no_fill == 0)]
    },
    "inq_att" (ncid varid name:take_text xtype:take_int_output len:take_size_output) => [],
    "inq_attlen" (ncid varid name:take_text len:take_size_output) => [],
    "inq_atttype" | "inq_attid" (ncid varid name:take_text value:take_int_output) => [],
    "inq_attname" (ncid varid number name:take_text_output) => [],
    "rename_att" (ncid varid name:take_text new_name:take_text) => [],
    "copy_att" (ncid varid name:take_text target_ncid target_varid) => [],
}

impl ArgumentReader<'_, '_> {
    /// The ID that the variable has in the C interface.
    fn take_variable_id(&mut self) -> Result<i64> {
        Ok(self.take_int()? - i64::from(self.variant.is_fortran))
    }

    /// A `size_t`, or Fortran's default integer.
    fn take_size(&mut self) -> Result<i64> {
        if self.variant.is_fortran { self.take_int() } else { self.take_long() }
    }

    fn take_sizes(&mut self) -> Result<Array> {
        if self.variant.is_fortran { self.take_ints() } else { self.take_longs() }
    }

    fn take_size_output(&mut self) -> Result<()> {
        let size = self.take_sizes()?;
        self.add_accesses([size.write(Shape::contiguous(1)).unless_null()])
    }
}

/// Calls an inquiry routine whose last argument receives `len` bytes. They are zeros if it fails, as the call then will.
fn query_bytes(
    reader: &mut ArgumentReader<'_, '_>,
    symbol: &str,
    arguments: &[QueryArgument<'_>],
    len: u64,
) -> Result<Vec<u8>> {
    Ok(reader.call.session.run_query(symbol, &[arguments, &[Output(len)]].concat())?.output)
}

fn query_integer(
    reader: &mut ArgumentReader<'_, '_>,
    symbol: &str,
    arguments: &[QueryArgument<'_>],
    size: u64,
) -> Result<i64> {
    Ok(decode_integer(&query_bytes(reader, symbol, arguments, size)?))
}

fn query_rank(reader: &mut ArgumentReader<'_, '_>, ncid: i64, varid: i64) -> Result<i64> {
    query_integer(reader, "nc_inq_varndims", &[Integer(ncid), Integer(varid)], 4)
}

fn query_dimension_ids(reader: &mut ArgumentReader<'_, '_>, ncid: i64, varid: i64) -> Result<Vec<i64>> {
    let len = 4 * query_rank(reader, ncid, varid)? as u64;
    let bytes = query_bytes(reader, "nc_inq_vardimid", &[Integer(ncid), Integer(varid)], len)?;
    Ok(bytes.chunks(4).map(decode_integer).collect())
}

fn query_type_size(reader: &mut ArgumentReader<'_, '_>, ncid: i64, file_type: i64) -> Result<u64> {
    if file_type > LAST_NUMERIC_TYPE || reader.call.name.contains("_string") {
        return Err(ExecutionError::unsupported("netCDF's strings and user-defined types"));
    }
    Ok(query_integer(reader, "nc_inq_type", &[Integer(ncid), Integer(file_type), Integer(0)], 8)? as u64)
}

fn access_variable(
    reader: &mut ArgumentReader<'_, '_>,
    ncid: i64,
    varid: i64,
    values: Array,
    shape: Shape,
) -> Result<Access> {
    let file_type = query_integer(reader, "nc_inq_vartype", &[Integer(ncid), Integer(varid)], 4)?;
    access_values(reader, ncid, file_type, values, shape)
}

/// The access of a `put` or a `get` routine to `values`, which the file stores as `file_type`.
fn access_values(
    reader: &mut ArgumentReader<'_, '_>,
    ncid: i64,
    file_type: i64,
    mut values: Array,
    shape: Shape,
) -> Result<Access> {
    if values.element_size == 0 {
        values.element_size = query_type_size(reader, ncid, file_type)?;
    }
    if reader.call.name.contains("_put_") {
        return Ok(values.read(shape));
    }
    // A Fortran routine pads a string with blanks.
    if let &[_, len] = reader.call.routine.words(reader.position - 1) {
        reader.add_accesses([values.write(Shape::contiguous(len as i64))])?;
    }
    Ok(values.write(shape))
}
