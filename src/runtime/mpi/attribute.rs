//! The attributes and the names of communicators, windows and datatypes (MPI 3.1, 6.7 and 6.8).

use accsim_sim::Storage;

use super::arguments::{Binding, Callback, MpiCall, create_handle_error};
use super::constants::*;
use super::datatype::find_predefined_datatype;
use super::error::{ErrorClass, MpiError, MpiResult};

#[derive(Clone, Copy)]
pub struct Keyval {
    copy_function: Callback,
    delete_function: Callback,
    extra_state: i64,
    /// The size in bytes of a value for the two functions.
    value_size: u64,
}

impl MpiCall<'_, '_> {
    /// The valid handle of the communicator, window, file or datatype that the routine applies to.
    pub fn read_object(&mut self) -> MpiResult<i64> {
        let name = self.select_parameter(&["comm", "win", "fh", "datatype"]);
        match name {
            "comm" => drop(self.read_communicator(name)?),
            "win" => drop(self.read_window()?),
            "fh" => drop(self.read_file()?),
            _ => drop(self.read_datatype(name)?),
        }
        self.read_integer(name)
    }

    fn get_keyval_name(&self) -> &'static str {
        self.select_parameter(&["comm_keyval", "win_keyval", "type_keyval", "keyval"])
    }

    fn read_keyval(&mut self) -> MpiResult<i64> {
        let name = self.get_keyval_name();
        let keyval = self.read_integer(name)?;
        if !self.state.keyvals.contains_key(&keyval) {
            return Err(create_handle_error(ErrorClass::Keyval, name, keyval, "user-defined keyval"));
        }
        Ok(keyval)
    }

    /// Gives the object `new_handle` the attributes of `old_handle` that their copy functions select.
    pub fn copy_attributes(&mut self, old_handle: i64, new_handle: i64) -> MpiResult {
        for (keyval, value) in self.state.attributes.get(&old_handle).cloned().unwrap_or_default() {
            let Keyval { copy_function, extra_state, value_size, .. } = self.state.keyvals[&keyval];
            if copy_function.procedure.is_null() {
                continue;
            }
            let arguments = [
                (old_handle, 4, false),
                (keyval, 4, false),
                (extra_state, value_size, false),
                (value, value_size, false),
                (0, value_size, true),
                (0, 4, true),
            ];
            let values = self.invoke_attribute_function(copy_function, &arguments)?;
            if values[5] != 0 {
                self.state.attributes.entry(new_handle).or_default().push((keyval, values[4]));
            }
        }
        Ok(())
    }

    /// Calls `function`, with an additional `ierror` in Fortran. Returns the final values of `arguments`.
    fn invoke_attribute_function(&mut self, function: Callback, arguments: &[(i64, u64, bool)]) -> MpiResult<Vec<i64>> {
        let mut arguments = arguments.to_vec();
        arguments.extend((function.binding == Binding::Fortran).then_some((SUCCESS, 4, true)));
        let (returned, values) = self.invoke_callback(function, &[], &arguments)?;
        match if function.binding == Binding::C { returned } else { values[values.len() - 1] } {
            SUCCESS => Ok(values),
            code => Err(MpiError::Handled { code, message: format!("the function of a keyval returned error {code}") }),
        }
    }

    fn delete_attribute(&mut self, handle: i64, keyval: i64) -> MpiResult {
        let attributes = self.state.attributes.entry(handle).or_default();
        let Some((_, value)) = attributes.extract_if(.., |attribute| attribute.0 == keyval).next() else {
            return Ok(());
        };
        let Keyval { delete_function, extra_state, value_size, .. } = self.state.keyvals[&keyval];
        if delete_function.procedure.is_null() {
            return Ok(());
        }
        let arguments =
            [(handle, 4, false), (keyval, 4, false), (value, value_size, false), (extra_state, value_size, false)];
        self.invoke_attribute_function(delete_function, &arguments).map(drop)
    }

    /// Deletes the attributes of the object `handle`, the last one first, and its name.
    pub fn release_object(&mut self, handle: i64) -> MpiResult {
        while let Some(&(keyval, _)) = self.state.attributes.get(&handle).and_then(|attributes| attributes.last()) {
            self.delete_attribute(handle, keyval)?;
        }
        self.state.attributes.remove(&handle);
        self.state.names.remove(&handle);
        Ok(())
    }

    fn find_predefined_attribute(&self, handle: i64, keyval: i64) -> Option<i64> {
        if let Some(window) = self.state.windows.get(&handle) {
            return window.find_predefined_attribute(keyval);
        }
        Some(match keyval {
            TAG_UB => i32::MAX.into(),
            HOST => PROC_NULL,
            IO => ANY_SOURCE,
            WTIME_IS_GLOBAL | APPNUM => 0,
            UNIVERSE_SIZE => self.state.rank_count as i64,
            LASTUSEDCODE => ERR_LASTCODE + self.state.user_error_codes.len() as i64,
            _ => return None,
        })
    }
}

pub fn create_keyval(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let keyval = Keyval {
        copy_function: mpi.get_callback(mpi.routine.parameters[0].name),
        delete_function: mpi.get_callback(mpi.routine.parameters[1].name),
        extra_state: mpi.peek_integer("extra_state"),
        value_size: mpi.get_element_size("extra_state"),
    };
    let handle = mpi.write_new_handle(mpi.get_keyval_name())?;
    mpi.state.keyvals.insert(handle, keyval);
    Ok(())
}

/// The functions of the keyval remain, for the attributes that still have it.
pub fn free_keyval(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.read_keyval()?;
    mpi.write_integer(mpi.get_keyval_name(), KEYVAL_INVALID)
}

pub fn set_attribute(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_object()?;
    let keyval = mpi.read_keyval()?;
    let value = mpi.read_integer("attribute_val")?;
    mpi.delete_attribute(handle, keyval)?;
    mpi.state.attributes.entry(handle).or_default().push((keyval, value));
    Ok(())
}

pub fn get_attribute(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_object()?;
    let keyval = mpi.read_integer(mpi.get_keyval_name())?;
    let value = match mpi.find_predefined_attribute(handle, keyval) {
        // C receives the address of a predefined integer.
        Some(value) if mpi.binding == Binding::C && keyval != WIN_BASE => {
            Some(mpi.call.allocate_static(&value.to_le_bytes(), Storage::Static)?.0 as i64)
        }
        Some(value) => Some(value),
        None => {
            mpi.read_keyval()?;
            let mut attributes = mpi.state.attributes.get(&handle).into_iter().flatten();
            attributes.find(|attribute| attribute.0 == keyval).map(|&(_, value)| value)
        }
    };
    mpi.write_flag("flag", value.is_some())?;
    value.map_or(Ok(()), |value| mpi.write_integer("attribute_val", value))
}

pub fn delete_attribute(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_object()?;
    let keyval = mpi.read_keyval()?;
    mpi.delete_attribute(handle, keyval)
}

/// Implements the predefined copy functions.
pub fn copy_attribute_value(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let value = mpi.read_integer("attribute_val_in")?;
    mpi.write_integer("attribute_val_out", value)?;
    mpi.write_flag("flag", mpi.routine.name.ends_with("DUP_FN"))
}

pub fn set_name(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_object()?;
    let mut name = mpi.read_text(mpi.routine.parameters[1].name)?;
    name.truncate(MAX_OBJECT_NAME as usize - 1);
    mpi.state.names.insert(handle, name);
    Ok(())
}

pub fn get_name(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_object()?;
    let default_name = find_predefined_datatype(handle).map_or(String::new(), |(name, _)| format!("MPI_{name}"));
    let name = mpi.state.names.get(&handle).cloned().unwrap_or(default_name.into());
    mpi.write_text(mpi.routine.parameters[1].name, &name)
}
