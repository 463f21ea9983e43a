//! The device actions of ALLOCATE and DEALLOCATE for a variable in a `declare` directive (DEC-3, DEC-4).
//!
//! Each routine takes the address of the variable's descriptor.

use accsim_sim::{PointerStorage, Section};

use super::operand::ClauseOperand;
use crate::abi::descriptor::DescriptorWords;
use crate::runtime::Result;
use crate::runtime::call::{ReturnValue, RoutineCall};

/// The point in an ALLOCATE or DEALLOCATE statement at which a front end inserts a call.
#[derive(Clone, Copy)]
pub enum DeclareHook {
    AfterAllocate,
    BeforeDeallocate,
    AfterDeallocate,
}

impl DeclareHook {
    pub fn get_symbol(self) -> &'static str {
        match self {
            Self::AfterAllocate => "accsim.after_allocate",
            Self::BeforeDeallocate => "accsim.before_deallocate",
            Self::AfterDeallocate => "accsim.after_deallocate",
        }
    }
}

routines! { Device |call, _state: &()|
    "accsim.after_allocate" (Ptr) => map_after_allocate(call)?,
    "accsim.before_deallocate" (Ptr) => unmap_before_deallocate(call)?,
    "accsim.after_deallocate" (Ptr) => update_after_deallocate(call)?,
}

/// Returns the storage of the variable's descriptor, and the section of its data.
fn load_variable(call: &mut RoutineCall<'_>) -> Result<(Option<PointerStorage>, Section)> {
    let address = call.get_address(0);
    let site = call.site;
    ClauseOperand::from_descriptor_address(address, &mut DescriptorWords::new(), call.machine(), site)
        .map(|operand| (operand.pointer, operand.compute_whole_section()))
}

fn map_after_allocate(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let (pointer, data) = load_variable(call)?;
    let site = call.site;
    if let Some(pointer) = pointer {
        call.machine().declare_allocate(pointer, data.span, site)?;
    }
    Ok(().into())
}

fn unmap_before_deallocate(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let (_, data) = load_variable(call)?;
    let site = call.site;
    if !data.is_empty() {
        call.machine().declare_deallocate(data.span, site)?;
    }
    Ok(().into())
}

fn update_after_deallocate(call: &mut RoutineCall<'_>) -> Result<ReturnValue> {
    let (pointer, _) = load_variable(call)?;
    let site = call.site;
    if let Some(pointer) = pointer {
        call.machine().finish_declare_deallocate(pointer, site);
    }
    Ok(().into())
}
