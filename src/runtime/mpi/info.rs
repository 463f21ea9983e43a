//! Info objects (MPI 3.1, chapter 9). No routine uses their hints.

use indexmap::IndexMap;

use super::arguments::{MpiCall, create_handle_error};
use super::constants::NULL;
use super::error::{ErrorClass, MpiResult};

pub type Info = IndexMap<Vec<u8>, Vec<u8>>;

impl MpiCall<'_, '_> {
    fn read_info(&mut self) -> MpiResult<&mut Info> {
        let handle = self.read_integer("info")?;
        self.state
            .infos
            .get_mut(&handle)
            .ok_or_else(|| create_handle_error(ErrorClass::Info, "info", handle, "info object"))
    }

    fn write_info(&mut self, info: Info) -> MpiResult {
        let handle = self.write_new_handle(self.select_parameter(&["newinfo", "info_used", "info"]))?;
        self.state.infos.insert(handle, info);
        Ok(())
    }
}

pub fn create_info(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.write_info(Info::new())
}

pub fn duplicate_info(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let info = mpi.read_info()?.clone();
    mpi.write_info(info)
}

pub fn free_info(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.read_info()?;
    let handle = mpi.read_integer("info")?;
    mpi.state.infos.remove(&handle);
    mpi.write_integer("info", NULL)
}

pub fn set_value(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let key = mpi.read_text("key")?;
    let value = mpi.read_text("value")?;
    mpi.read_info()?.insert(key, value);
    Ok(())
}

pub fn delete_value(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let key = mpi.read_text("key")?;
    match mpi.read_info()?.shift_remove(&key) {
        Some(_) => Ok(()),
        None => Err(ErrorClass::InfoNokey.with_message(format!("info has no key `{}`", key.escape_ascii()))),
    }
}

/// Implements `MPI_Info_get` and `MPI_Info_get_valuelen`.
pub fn get_value(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let key = mpi.read_text("key")?;
    let value = mpi.read_info()?.get(&key).cloned();
    mpi.write_flag("flag", value.is_some())?;
    match value {
        Some(mut value) if mpi.has_parameter("value") => {
            value.truncate(mpi.read_count("valuelen")?);
            mpi.write_text("value", &value)
        }
        Some(value) => mpi.write_integer("valuelen", value.len() as i64),
        None => Ok(()),
    }
}

pub fn get_key_count(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let key_count = mpi.read_info()?.len();
    mpi.write_integer("nkeys", key_count as i64)
}

pub fn get_key(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let index = mpi.read_count("n")?;
    let key = mpi.read_info()?.get_index(index).map(|(key, _)| key.clone());
    mpi.write_text("key", &key.ok_or_else(|| ErrorClass::Arg.with_message(format!("n={index} is out of range")))?)
}
