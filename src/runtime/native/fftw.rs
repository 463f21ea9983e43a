//! The accesses of FFTW 3, through its C interface and its legacy Fortran interface.
//!
//! A plan records the accesses of its transform, which each execution then performs.

use accsim_sim::Address;

use super::access::{Access, AccessMode, Array, Shape};
use super::description::{ArgumentReader, RoutineDescription, RoutineVariant};
use crate::runtime::{ExecutionError, Result};

pub fn find_description(symbol: &str) -> Option<RoutineDescription> {
    let (prefix, name) = symbol.split_once('_')?;
    let variant = match prefix {
        "fftw" => RoutineVariant::new(8, false),
        "fftwf" => RoutineVariant::new(4, false),
        "fftwl" | "fftwq" => RoutineVariant::new(16, false),
        "dfftw" => RoutineVariant::new(8, true),
        "sfftw" => RoutineVariant::new(4, true),
        _ => return None,
    };
    let name = name.trim_end_matches('_');
    let function =
        if name.starts_with("plan_") && name != "plan_with_nthreads" { create_plan } else { find_routine(name)? };
    Some(RoutineDescription { function, variant })
}

descriptions! { fn find_routine |reader|
    "execute" (plan:take_handle) => get_plan_accesses(reader, plan)?,
    "execute_dft" | "execute_dft_r2c" | "execute_dft_c2r" | "execute_r2r" (
        plan:take_handle input:take_array output:take_array
    ) => {
        let mut accesses = get_plan_accesses(reader, plan)?;
        for access in &mut accesses {
            access.array.address = if access.mode == AccessMode::Write { output.address } else { input.address };
        }
        accesses
    },
    "destroy_plan" (plan:take_handle) => {
        reader.retained_accesses.remove(&plan);
        []
    },
    "init_threads" () => {
        if reader.variant.is_fortran {
            reader.take_int_output()?;
        }
        []
    },
    "plan_with_nthreads" (thread_count) => [],
    // The program's data must be in the simulated memory.
    "malloc" (len:take_long) => allocate_memory(reader, len, 1)?,
    "alloc_real" (count:take_long) => allocate_memory(reader, count, reader.variant.element_size)?,
    "alloc_complex" (count:take_long) => allocate_memory(reader, count, 2 * reader.variant.element_size)?,
    "free" (memory:take_array) => {
        reader.call.result = Some(reader.call.routine.free_heap(memory.address)?.into());
        []
    },
}

fn allocate_memory(reader: &mut ArgumentReader<'_, '_>, count: i64, size: u64) -> Result<[Access; 0]> {
    reader.call.result = Some(reader.call.routine.allocate_or_null(size.saturating_mul(count as u64))?.into());
    Ok([])
}

fn get_plan_accesses(reader: &ArgumentReader<'_, '_>, plan: u64) -> Result<Vec<Access>> {
    reader.retained_accesses.get(&plan).cloned().ok_or_else(|| {
        ExecutionError::program_error(format!("the plan of `{}` is null, destroyed or not a plan", reader.call.name))
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TransformKind {
    Complex,
    RealToComplex,
    ComplexToReal,
    RealToReal,
}

/// One dimension of a transform, with strides in elements.
#[derive(Clone, Copy)]
struct Dimension {
    len: i64,
    input_stride: i64,
    output_stride: i64,
}

struct Transform {
    kind: TransformKind,
    /// Innermost first. Complex data of a real transform has only half of the first.
    dimensions: Vec<Dimension>,
    /// The loops over independent transforms.
    batch_dimensions: Vec<Dimension>,
    input: Address,
    output: Address,
}

impl Transform {
    fn list_accesses(&self, real_size: u64) -> Vec<Access> {
        let create_access = |is_input: bool| {
            let complex_kind = if is_input { TransformKind::ComplexToReal } else { TransformKind::RealToComplex };
            let is_half = self.kind == complex_kind;
            let mut extents = Vec::new();
            for (index, dimension) in self.dimensions.iter().chain(&self.batch_dimensions).enumerate() {
                let is_halved = is_half && index == 0 && !self.dimensions.is_empty();
                let count = if is_halved { dimension.len / 2 + 1 } else { dimension.len };
                extents.push((count, if is_input { dimension.input_stride } else { dimension.output_stride }));
            }
            let element_size = if is_half || self.kind == TransformKind::Complex { 2 * real_size } else { real_size };
            let array = Array { address: if is_input { self.input } else { self.output }, element_size };
            array.access(if is_input { AccessMode::Read } else { AccessMode::Write }, Shape::Strided(extents))
        };
        let input = create_access(true);
        // A transform can overwrite its input.
        vec![Access { mode: AccessMode::Unchecked, ..input.clone() }, input, create_access(false)]
    }
}

fn create_plan(reader: &mut ArgumentReader<'_, '_>) -> Result<()> {
    let name = reader.call.name;
    if name.contains("_split_") || reader.variant.is_fortran && name.contains("_guru") {
        return Err(ExecutionError::unsupported(format!("FFTW's `{name}`")));
    }
    let kind = match () {
        () if name.contains("_r2c") => TransformKind::RealToComplex,
        () if name.contains("_c2r") => TransformKind::ComplexToReal,
        () if name.contains("_r2r") => TransformKind::RealToReal,
        () => TransformKind::Complex,
    };
    let plan_output = if reader.variant.is_fortran { reader.take_longs()? } else { Array::ABSENT };
    reader.add_accesses([plan_output.write(Shape::contiguous(1)).unless_null()])?;
    let fixed_rank = (1..=3).find(|rank| name.trim_end_matches('_').ends_with(&format!("_{rank}d")));
    let transform = if name.contains("_guru") {
        read_guru_transform(reader, kind, if name.contains("_guru64") { 8 } else { 4 })?
    } else {
        read_transform(reader, kind, fixed_rank, name.contains("_many_"))?
    };
    if kind == TransformKind::RealToReal && fixed_rank.is_none() {
        let kinds = reader.take_ints()?;
        reader.read_integers(kinds, transform.dimensions.len() as i64)?;
    }
    // The remaining arguments are integers: the sign or the kinds, and the flags.
    while reader.position < reader.call.routine.argument_count() {
        reader.take_int()?;
    }
    // Planning can overwrite both arrays, and reads neither.
    let accesses = transform.list_accesses(reader.variant.element_size);
    let is_estimate = read_flags(reader)? & (ESTIMATE | WISDOM_ONLY) != 0;
    let overwrites = accesses.iter().map(|access| Access { mode: AccessMode::Unchecked, ..access.clone() });
    reader.add_accesses(overwrites.filter(|_| !is_estimate))?;
    let mut plan = reader.call.invoke_routine()?.0[0];
    if reader.variant.is_fortran {
        plan = reader.call.routine.read_address(plan_output.address)?.0;
    }
    if plan != 0 {
        reader.retained_accesses.insert(plan, accesses);
    }
    Ok(())
}

const ESTIMATE: i64 = 1 << 6;
const WISDOM_ONLY: i64 = 1 << 21;

/// Reads the last argument again.
fn read_flags(reader: &mut ArgumentReader<'_, '_>) -> Result<i64> {
    reader.position -= 1;
    reader.take_int()
}

/// Reads `rank` extents, and returns them innermost first. A null pointer gives `None`.
fn read_extents(reader: &mut ArgumentReader<'_, '_>, rank: i64) -> Result<Option<Vec<i64>>> {
    let array = reader.take_ints()?;
    if array.address.is_null() {
        return Ok(None);
    }
    let mut extents = reader.read_integers(array, rank)?;
    if !reader.variant.is_fortran {
        extents.reverse();
    }
    Ok(Some(extents))
}

/// The layout of the input or the output in the basic and the advanced interface.
struct ArrayLayout {
    address: Address,
    embedding: Option<Vec<i64>>,
    stride: i64,
    distance: i64,
}

fn read_layout(reader: &mut ArgumentReader<'_, '_>, rank: i64, is_batched: bool) -> Result<ArrayLayout> {
    let address = reader.take_array()?.address;
    if !is_batched {
        return Ok(ArrayLayout { address, embedding: None, stride: 1, distance: 0 });
    }
    let embedding = read_extents(reader, rank)?;
    Ok(ArrayLayout { address, embedding, stride: reader.take_int()?, distance: reader.take_int()? })
}

fn read_transform(
    reader: &mut ArgumentReader<'_, '_>,
    kind: TransformKind,
    fixed_rank: Option<i64>,
    is_batched: bool,
) -> Result<Transform> {
    let rank = fixed_rank.map_or_else(|| reader.take_int(), Ok)?;
    let mut lens = Vec::new();
    if fixed_rank.is_some() {
        for _ in 0..rank {
            lens.insert(if reader.variant.is_fortran { lens.len() } else { 0 }, reader.take_int()?);
        }
    } else {
        lens = read_extents(reader, rank)?.unwrap_or_default();
    }
    let batch_len = if is_batched { reader.take_int()? } else { 1 };
    let input = read_layout(reader, rank, is_batched)?;
    let output = read_layout(reader, rank, is_batched)?;
    let is_in_place = input.address == output.address;
    let compute_strides = |layout: &ArrayLayout, complex_kind| {
        let mut extents = layout.embedding.clone().unwrap_or_else(|| lens.clone());
        if let Some(first) = extents.first_mut().filter(|_| layout.embedding.is_none()) {
            match kind {
                TransformKind::Complex | TransformKind::RealToReal => {}
                _ if kind == complex_kind => *first = *first / 2 + 1,
                // The real rows are padded to the size of the complex ones.
                _ if is_in_place => *first = 2 * (*first / 2 + 1),
                _ => {}
            }
        }
        let strides = extents
            .iter()
            .scan(layout.stride, |stride, &extent| Some(std::mem::replace(stride, stride.saturating_mul(extent))));
        strides.collect::<Vec<_>>()
    };
    let input_strides = compute_strides(&input, TransformKind::ComplexToReal);
    let output_strides = compute_strides(&output, TransformKind::RealToComplex);
    let create_dimension = |index: usize| Dimension {
        len: lens[index],
        input_stride: input_strides[index],
        output_stride: output_strides[index],
    };
    Ok(Transform {
        kind,
        dimensions: (0..lens.len()).map(create_dimension).collect(),
        batch_dimensions: vec![Dimension {
            len: batch_len,
            input_stride: input.distance,
            output_stride: output.distance,
        }],
        input: input.address,
        output: output.address,
    })
}

/// `integer_size` is the size of each field of an `fftw_iodim`.
fn read_guru_transform(
    reader: &mut ArgumentReader<'_, '_>,
    kind: TransformKind,
    integer_size: u64,
) -> Result<Transform> {
    let mut read_dimensions = || -> Result<Vec<Dimension>> {
        let rank = reader.take_int()?;
        let array = reader.take_array()?.with_element_size(integer_size);
        let fields = reader.read_integers(array, 3 * rank)?;
        let dimensions = fields.as_chunks().0.iter().rev();
        Ok(dimensions
            .map(|&[len, input_stride, output_stride]| Dimension { len, input_stride, output_stride })
            .collect())
    };
    let dimensions = read_dimensions()?;
    let batch_dimensions = read_dimensions()?;
    Ok(Transform {
        kind,
        dimensions,
        batch_dimensions,
        input: reader.take_array()?.address,
        output: reader.take_array()?.address,
    })
}
