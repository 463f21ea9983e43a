//! Error handlers, and error codes and their classes (MPI 3.1, 8.3 to 8.5).

use super::arguments::{MpiCall, create_handle_error};
use super::constants::{ERR_LASTCODE, ERRORS_ARE_FATAL, ERRORS_RETURN, NULL, SUCCESS};
use super::error::{ErrorClass, MpiError, MpiResult};
use crate::runtime::Result;

/// A code or a class that the program has added. Their values follow `MPI_ERR_LASTCODE`.
pub struct UserErrorCode {
    class: i64,
    text: Vec<u8>,
}

impl MpiCall<'_, '_> {
    /// The error handler of `object`. That of the null handle is the default for files.
    pub fn get_error_handler(&self, object: i64) -> i64 {
        let default = if object == NULL { ERRORS_RETURN } else { ERRORS_ARE_FATAL };
        self.state.assigned_error_handlers.get(&object).copied().unwrap_or(default)
    }

    /// Invokes the error handler of the call, and returns the error code unless the error ends the run.
    pub fn handle_error(&mut self, error: MpiError) -> Result<i64> {
        let (code, message) = match error {
            MpiError::Handled { code, message } => (code, message),
            MpiError::Fatal(error) => return Err(error),
        };
        let handler = self.get_error_handler(self.error_object);
        if handler == ERRORS_ARE_FATAL {
            return Err(self.create_program_error(&message));
        }
        if let Some(&function) = self.state.error_handlers.get(&handler) {
            self.invoke_callback(function, &[], &[(self.error_object, 4, true), (code, 4, true)])?;
        }
        Ok(code)
    }

    /// The object of the routine, which may be `MPI_FILE_NULL`.
    fn read_handler_owner(&mut self) -> MpiResult<i64> {
        if self.has_parameter("fh") && self.read_integer("fh")? == NULL { Ok(NULL) } else { self.read_object() }
    }

    fn find_user_error_code(&mut self, code: i64) -> Option<&mut UserErrorCode> {
        self.state.user_error_codes.get_mut((code - ERR_LASTCODE - 1) as usize)
    }

    /// The class and the text of the argument `errorcode`.
    fn read_error_code(&mut self) -> MpiResult<(i64, Vec<u8>)> {
        let code = self.read_integer("errorcode")?;
        match (ErrorClass::from_repr(code), self.find_user_error_code(code)) {
            (Some(class), _) => Ok((code, format!("MPI_ERR_{class}").into())),
            (_, Some(UserErrorCode { class, text })) => Ok((*class, text.clone())),
            _ if code == SUCCESS => Ok((code, b"no error".into())),
            _ => Ok((ErrorClass::Unknown as i64, b"unknown error".into())),
        }
    }
}

pub fn create_handler(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let function = mpi.get_callback(mpi.routine.parameters[0].name);
    let handle = mpi.write_new_handle("errhandler")?;
    mpi.state.error_handlers.insert(handle, function);
    Ok(())
}

pub fn set_handler(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let object = mpi.read_handler_owner()?;
    let handler = mpi.read_integer("errhandler")?;
    if !matches!(handler, ERRORS_ARE_FATAL | ERRORS_RETURN) && !mpi.state.error_handlers.contains_key(&handler) {
        return Err(create_handle_error(ErrorClass::Arg, "errhandler", handler, "error handler"));
    }
    mpi.state.assigned_error_handlers.insert(object, handler);
    Ok(())
}

pub fn get_handler(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let object = mpi.read_handler_owner()?;
    mpi.write_integer("errhandler", mpi.get_error_handler(object))
}

pub fn call_handler(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.error_object = mpi.read_handler_owner()?;
    let code = mpi.read_integer("errorcode")?;
    let (_, text) = mpi.read_error_code()?;
    mpi.handle_error(MpiError::Handled { code, message: format!("errorcode={code}: {}", text.escape_ascii()) })?;
    Ok(())
}

pub fn get_error_class(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let (class, _) = mpi.read_error_code()?;
    mpi.write_integer("errorclass", class)
}

pub fn get_error_text(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let (_, text) = mpi.read_error_code()?;
    mpi.write_text("string", &text)
}

/// Implements `MPI_Add_error_class` and `MPI_Add_error_code`.
pub fn add_error_code(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let code = ERR_LASTCODE + 1 + mpi.state.user_error_codes.len() as i64;
    let name = mpi.select_parameter(&["errorcode", "errorclass"]);
    let class = if name == "errorclass" { code } else { mpi.read_integer("errorclass")? };
    mpi.state.user_error_codes.push(UserErrorCode { class, text: Vec::new() });
    mpi.write_integer(name, code)
}

pub fn set_error_text(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let code = mpi.read_integer("errorcode")?;
    let text = mpi.read_text("string")?;
    let entry = mpi.find_user_error_code(code);
    entry.ok_or_else(|| ErrorClass::Arg.with_message(format!("errorcode={code} is not user-defined")))?.text = text;
    Ok(())
}
