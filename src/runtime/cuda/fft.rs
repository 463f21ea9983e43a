//! cuFFT. Transforms are computed in double precision, and rounded when they are stored.

use accsim_sim::Address;
use num_complex::Complex64;
use rustfft::{FftDirection, FftPlanner};

use super::SUCCESS;
use super::arguments::{ElementType, get_int, launch_kernel, set_output};
use super::handles::HandleTable;
use super::streams::StreamTable;
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

const INVALID_TYPE: i32 = 3;
const INVALID_SIZE: i32 = 8;

/// The values of `cufftType`.
pub const C2C: i64 = 0x29;
pub const R2C: i64 = 0x2a;
pub const C2R: i64 = 0x2c;
pub const Z2Z: i64 = 0x69;
pub const D2Z: i64 = 0x6a;
pub const Z2D: i64 = 0x6c;

#[derive(Clone)]
struct ArrayLayout {
    /// The allocated extents, innermost first.
    embedding: Vec<i64>,
    stride: i64,
    distance: i64,
}

impl ArrayLayout {
    /// The index of each element of one transform with `extents`, innermost dimension first.
    fn list_indices(&self, extents: &[i64]) -> Vec<i64> {
        let mut indices = vec![0];
        let mut stride = self.stride;
        for (&extent, &allocated_extent) in extents.iter().zip(&self.embedding) {
            let offsets = (0..extent).map(|index| index.wrapping_mul(stride));
            indices = offsets.flat_map(|offset| indices.iter().map(move |index| offset.wrapping_add(*index))).collect();
            stride = stride.wrapping_mul(allocated_extent);
        }
        indices
    }
}

#[derive(Clone)]
struct Transform {
    transform_type: i64,
    /// Innermost first.
    extents: Vec<i64>,
    batch_count: i64,
    /// The layouts of the input and the output, or `None` for the basic layout.
    layouts: Option<[ArrayLayout; 2]>,
}

impl Transform {
    fn get_element_types(&self) -> [ElementType; 2] {
        let is_double = self.transform_type >= Z2Z;
        [[R2C, D2Z], [C2R, Z2D]]
            .map(|real_types| ElementType { is_double, is_complex: !real_types.contains(&self.transform_type) })
    }

    /// The complex side of a real transform has only the nonredundant half of its innermost dimension.
    fn get_stored_extents(&self, element_type: ElementType) -> Vec<i64> {
        let mut extents = self.extents.clone();
        if element_type.is_complex && ![C2C, Z2Z].contains(&self.transform_type) {
            extents[0] = extents[0] / 2 + 1;
        }
        extents
    }

    fn create_basic_layout(&self, element_type: ElementType, is_in_place: bool) -> ArrayLayout {
        let mut embedding = self.get_stored_extents(element_type);
        if is_in_place && !element_type.is_complex {
            embedding[0] = 2 * (embedding[0] / 2 + 1);
        }
        ArrayLayout { stride: 1, distance: embedding.iter().product(), embedding }
    }

    fn get_work_size(&self) -> i64 {
        self.get_element_types()[0].to_real().get_size() as i64 * self.extents.iter().product::<i64>()
    }

    fn execute(&self, call: &mut RoutineCall<'_>, arrays: [Address; 2], direction: FftDirection) -> Result<()> {
        let types = self.get_element_types();
        let layouts = self.layouts.clone();
        let layouts = layouts.unwrap_or_else(|| types.map(|ty| self.create_basic_layout(ty, arrays[0] == arrays[1])));
        let extents = types.map(|ty| self.get_stored_extents(ty));
        // This fails for extents that exceed the data, before they decide the size of any vector.
        let min_len = extents[0].iter().product::<i64>() as u64 * types[0].get_size();
        if call.machine().peek_bytes(arrays[0], min_len).is_none() {
            call.read_bytes(arrays[0], min_len)?;
        }
        let indices = [0, 1].map(|side| layouts[side].list_indices(&extents[side]));
        let mut planner = FftPlanner::new();
        // In place, the output of one transform can overlap the input of the next.
        let mut results = Vec::new();
        for batch in 0..self.batch_count {
            let load =
                |index: &i64| types[0].load_element(call, arrays[0], index.wrapping_add(batch * layouts[0].distance));
            let data = indices[0].iter().map(load).collect::<Result<_>>()?;
            results.push(compute_transform(
                &mut planner,
                data,
                &self.extents,
                [extents[0][0], extents[1][0]],
                direction,
            ));
        }
        for (batch, data) in (0..).zip(results) {
            for (index, value) in indices[1].iter().zip(data) {
                types[1].store_element(call, arrays[1], index.wrapping_add(batch * layouts[1].distance), value)?;
            }
        }
        Ok(())
    }
}

/// `row_lens` has the stored length of the innermost dimension in `data` and in the result.
fn compute_transform(
    planner: &mut FftPlanner<f64>,
    mut data: Vec<Complex64>,
    extents: &[i64],
    row_lens: [i64; 2],
    direction: FftDirection,
) -> Vec<Complex64> {
    let [input_len, output_len] = row_lens.map(|len| len as usize);
    // The rows become Hermitian only after the transforms along the outer dimensions.
    let mut stride = input_len;
    for &extent in &extents[1..] {
        let extent = extent as usize;
        let fft = planner.plan_fft(extent, direction);
        for block in data.chunks_mut(stride * extent) {
            for first in 0..stride {
                let mut line: Vec<_> = block[first..].iter().step_by(stride).copied().collect();
                fft.process(&mut line);
                block[first..].iter_mut().step_by(stride).zip(line).for_each(|(element, value)| *element = value);
            }
        }
        stride *= extent;
    }
    let len = extents[0] as usize;
    let fft = planner.plan_fft(len, direction);
    let mut result = Vec::new();
    for row in data.chunks(input_len) {
        let get_element = |index: usize| row.get(index).copied().unwrap_or_else(|| row[len - index].conj());
        let mut line: Vec<_> = (0..len).map(get_element).collect();
        fft.process(&mut line);
        result.extend(&line[..output_len]);
    }
    result
}

#[derive(Default)]
struct Plan {
    transform: Option<Transform>,
    stream: i64,
    /// `Some` if the program provides the work area, and null until it does.
    work_area: Option<Address>,
}

pub struct PlanTable(HandleTable<Plan>);

impl Default for PlanTable {
    fn default() -> Self {
        Self(HandleTable::new("cuFFT plan"))
    }
}

impl PlanTable {
    fn get_plan(&mut self, call: &mut RoutineCall<'_>) -> Result<&mut Plan> {
        self.0.get_mut(get_int(call, 0)?)
    }

    pub fn create_plan(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        set_output(call, 0, 4, self.0.insert(Plan::default())).map(|()| SUCCESS)
    }

    pub fn destroy_plan(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        self.0.remove(get_int(call, 0)?).map(|()| SUCCESS)
    }

    /// Implements `cufftPlan*`, or `cufftMakePlan*` unless `is_new`. `rank` is `None` for `cufftPlanMany`.
    pub fn configure_plan(&mut self, call: &mut RoutineCall<'_>, rank: Option<usize>, is_new: bool) -> Result<i32> {
        let transform = match rank {
            Some(rank) => Transform {
                extents: (1..=rank).rev().map(|index| get_int(call, index)).collect::<Result<_>>()?,
                transform_type: get_int(call, rank + 1)?,
                batch_count: if rank == 1 { get_int(call, 3)? } else { 1 },
                layouts: None,
            },
            None => read_advanced_transform(call)?,
        };
        if ![C2C, R2C, C2R, Z2Z, D2Z, Z2D].contains(&transform.transform_type) {
            return Ok(INVALID_TYPE);
        }
        let counts = [&transform.extents[..], &[transform.batch_count]].concat();
        let total_count =
            counts.iter().try_fold(1i32, |total, &count| total.checked_mul(count as i32).filter(|_| count > 0));
        if total_count.is_none() || transform.extents.is_empty() {
            return Ok(INVALID_SIZE);
        }
        if is_new {
            self.create_plan(call)?;
        } else {
            set_output(call, call.argument_count() - 1, 8, transform.get_work_size())?;
        }
        self.get_plan(call)?.transform = Some(transform);
        Ok(SUCCESS)
    }

    pub fn get_work_size(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        let size = self.get_plan(call)?.transform.as_ref().map_or(0, Transform::get_work_size);
        set_output(call, 1, 8, size).map(|()| SUCCESS)
    }

    pub fn set_stream(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        self.get_plan(call)?.stream = get_int(call, 1)?;
        Ok(SUCCESS)
    }

    pub fn set_auto_allocation(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        self.get_plan(call)?.work_area = (get_int(call, 1)? == 0).then_some(Address::NULL);
        Ok(SUCCESS)
    }

    pub fn set_work_area(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        self.get_plan(call)?.work_area = Some(call.get_address(1));
        Ok(SUCCESS)
    }

    pub fn execute_plan(
        &mut self,
        call: &mut RoutineCall<'_>,
        streams: &mut StreamTable,
        transform_type: i64,
    ) -> Result<i32> {
        let Plan { transform, stream, work_area } = self.get_plan(call)?;
        let transform = transform.as_ref().filter(|transform| transform.transform_type == transform_type);
        let transform = transform
            .ok_or_else(|| ExecutionError::program_error("the cuFFT plan is not for this type of transform"))?;
        let is_forward = match transform_type {
            C2C | Z2Z => get_int(call, 3)? < 0,
            _ => matches!(transform_type, R2C | D2Z),
        };
        launch_kernel(call, streams.get_queue(*stream)?, |call| {
            if let Some(work_area) = *work_area {
                call.fill_bytes(work_area, 0, transform.get_work_size() as u64)?;
            }
            let direction = if is_forward { FftDirection::Forward } else { FftDirection::Inverse };
            transform.execute(call, [call.get_address(1), call.get_address(2)], direction)
        })?;
        Ok(SUCCESS)
    }
}

fn read_advanced_transform(call: &mut RoutineCall<'_>) -> Result<Transform> {
    let rank = get_int(call, 1)?.clamp(0, 3);
    let read_extents = |call: &mut RoutineCall<'_>, index, first| -> Result<Vec<i64>> {
        let array = call.get_address(index);
        (first..rank).rev().map(|dimension| call.read_integer(array.offset(4 * dimension), 4)).collect()
    };
    let read_layout = |call: &mut RoutineCall<'_>, index| -> Result<ArrayLayout> {
        // The outermost extent of an embedding is not used.
        let embedding = [read_extents(call, index, 1)?, vec![0]].concat();
        Ok(ArrayLayout { embedding, stride: get_int(call, index + 1)?, distance: get_int(call, index + 2)? })
    };
    let is_basic = call.get_address(3).is_null() || call.get_address(6).is_null();
    Ok(Transform {
        extents: read_extents(call, 2, 0)?,
        layouts: if is_basic { None } else { Some([read_layout(call, 3)?, read_layout(call, 6)?]) },
        transform_type: get_int(call, 9)?,
        batch_count: get_int(call, 10)?,
    })
}
