//! The compiler's dynamically sized temporaries: array constructors, and the values that FORALL and WHERE save.

use accsim_sim::Address;
use hashbrown::HashMap;

use super::FortranRuntime;
use super::array::CopyOrigin;
use super::assign::copy_value;
use super::derived::{create_deep_copy, free_components};
use crate::abi::descriptor::Descriptor;
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

#[derive(Default)]
pub struct TemporaryStacks {
    stacks: HashMap<u64, Vec<Descriptor>>,
    created_count: u64,
}

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "InitArrayConstructorVector" (Ptr Desc Int Source) => {
        let descriptor_address = call.get_address(1);
        let takes_length = call.get_bool(2);
        let capacity = call.get_present_descriptor(1)?.map_or(0, |array| array.element_count() as i64);
        ArrayConstructor { descriptor_address, count: 0, capacity, takes_length }.store_state(call)?
    },
    "PushArrayConstructorValue" (Ptr Desc) => {
        let value = call.get_descriptor(1)?;
        ArrayConstructor::load_state(call)?.push_value(call, runtime, |_| value)?
    },
    "PushArrayConstructorSimpleScalar" (Ptr Ptr) => {
        let value = call.get_address(1);
        ArrayConstructor::load_state(call)?.push_value(call, runtime, |array| array.to_scalar_at(value))?
    },
    "CreateValueStack" | "CreateDescriptorStack" (Source) -> Ptr => {
        let TemporaryStacks { stacks, created_count } = &mut *runtime.temporaries.borrow_mut();
        *created_count += 1;
        stacks.insert(*created_count, Vec::new());
        *created_count
    },
    "PushValue" (Ptr Desc) => {
        let value = call.get_descriptor(1)?;
        let copy = create_deep_copy(call, runtime, &value)?;
        push_descriptor(call, runtime, copy)
    },
    "PushDescriptor" (Ptr Desc) => {
        let descriptor = call.get_descriptor(1)?;
        push_descriptor(call, runtime, descriptor)
    },
    "ValueAt" | "DescriptorAt" (Ptr Int Desc) => {
        let stacks = &runtime.temporaries.borrow().stacks;
        let saved = stacks.get(&call.get_address(0).0).and_then(|stack| stack.get(call.get_integer(1) as usize));
        call.store_descriptor(
            call.get_address(2),
            saved.ok_or_else(|| {
                ExecutionError::program_error(format!(
                    "index {} is out of range for a stack of temporaries",
                    call.get_integer(1)
                ))
            })?,
        )?
    },
    "DestroyValueStack" (Ptr) => remove_stack(call, runtime).iter().try_for_each(|value| {
        free_components(call, runtime, value)?;
        call.free_heap(value.base)
    })?,
    "DestroyDescriptorStack" (Ptr) => drop(remove_stack(call, runtime)),
}

fn push_descriptor(call: &RoutineCall<'_>, runtime: &FortranRuntime<'_>, descriptor: Descriptor) {
    runtime.temporaries.borrow_mut().stacks.entry(call.get_address(0).0).or_default().push(descriptor);
}

fn remove_stack(call: &RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Vec<Descriptor> {
    runtime.temporaries.borrow_mut().stacks.remove(&call.get_address(0).0).unwrap_or_default()
}

/// The state of an array constructor in progress. It is stored in the program's buffer at argument 0.
struct ArrayConstructor {
    /// The address of the result array's descriptor.
    descriptor_address: Address,
    count: i64,
    capacity: i64,
    /// Whether the element length is still to be copied from the first value.
    takes_length: bool,
}

impl ArrayConstructor {
    fn load_state(call: &mut RoutineCall<'_>) -> Result<Self> {
        let bytes = call.read_bytes(call.get_address(0), 32)?;
        let [descriptor_address, count, capacity, takes_length] =
            [0, 8, 16, 24].map(|offset| super::type_info::decode_word(bytes, offset));
        Ok(Self {
            descriptor_address: Address(descriptor_address as u64),
            count,
            capacity,
            takes_length: takes_length != 0,
        })
    }

    fn store_state(&self, call: &mut RoutineCall<'_>) -> Result<()> {
        let words = [self.descriptor_address.0 as i64, self.count, self.capacity, self.takes_length.into()];
        call.write_bytes(call.get_address(0), words.map(i64::to_le_bytes).as_flattened())
    }

    fn push_value(
        mut self,
        call: &mut RoutineCall<'_>,
        runtime: &FortranRuntime<'_>,
        value: impl FnOnce(&Descriptor) -> Descriptor,
    ) -> Result<()> {
        let mut array = call.load_descriptor(self.descriptor_address)?;
        let value = value(&array);
        if std::mem::take(&mut self.takes_length) {
            array.element_bytes = value.element_bytes;
        }
        let start = self.count;
        let added = value.element_count() as i64;
        self.count = start.saturating_add(added);
        let length = self.count.max(if array.base.is_null() { 0 } else { array.element_count() as i64 });
        if array.base.is_null() || self.count > self.capacity {
            self.capacity = self.count.max(self.capacity.saturating_mul(2));
            let old = array.with_extents([start]);
            array.base =
                call.allocate_heap(array.with_extents([self.capacity]).compute_byte_count(), array.ty.scalar_size())?;
            call.copy_elements(CopyOrigin::Compiler, &array.with_extents([start]), &old)?;
            call.free_heap(old.base)?;
        }
        array.dimensions = array.with_extents([length]).dimensions;
        call.store_descriptor(self.descriptor_address, &array)?;
        copy_value(call, runtime, &array.slice_dimension(0, start, added), &value)?;
        self.store_state(call)
    }
}
