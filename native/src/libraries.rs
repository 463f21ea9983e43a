//! Loads shared libraries, and calls their routines through libffi.

use std::error::Error;
use std::ffi::{CStr, OsString, c_void};
use std::mem::MaybeUninit;

use libffi::middle::{Arg, Cif, CodePtr, Ret, Type};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

use crate::protocol::{Argument, ResultType};

pub struct LoadedLibraries(Vec<Library>);

/// The address of a symbol in a library that stays loaded.
#[derive(Clone, Copy)]
pub struct SymbolAddress(pub *mut c_void);

impl LoadedLibraries {
    /// `paths` is in link order, in which a library precedes those that it needs.
    pub fn load_all(paths: &[OsString]) -> Result<Self, String> {
        let mut libraries = Vec::new();
        for path in paths.iter().rev() {
            // SAFETY: the user has asked to run this library, and only the worker process is affected.
            let library = unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_GLOBAL) };
            libraries.insert(0, library.map_err(|error| error.source().unwrap_or(&error).to_string())?);
        }
        Ok(Self(libraries))
    }

    pub fn find_symbol(&self, name: &str) -> Option<SymbolAddress> {
        // SAFETY: the symbol is only converted to its address.
        let symbol = self.0.iter().find_map(|library| unsafe { library.get::<*mut c_void>(name) }.ok())?;
        Some(SymbolAddress(symbol.into_raw()))
    }
}

impl SymbolAddress {
    /// The path of the file that defines the symbol, which can be a dependency of a loaded library.
    pub fn get_file_path(self) -> Vec<u8> {
        let mut info = MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: if `dladdr` succeeds, it initializes `info` with a string that lives as long as the library.
        unsafe {
            if libc::dladdr(self.0, info.as_mut_ptr()) == 0 {
                return Vec::new();
            }
            CStr::from_ptr(info.assume_init().dli_fname).to_bytes().to_vec()
        }
    }

    /// Calls the routine, and returns the bits of each part of its result. Buffers must have become integers.
    ///
    /// # Safety
    /// The arguments and `result_type` must match the routine's prototype.
    pub unsafe fn call_routine(self, arguments: &[Argument], result_type: ResultType) -> [u64; 2] {
        let create_pair = |part: Type| Type::structure([part.clone(), part]);
        let mut types = Vec::new();
        let mut values = Vec::new();
        for argument in arguments {
            let (ty, value) = match argument {
                Argument::Integer(value) => (Type::u64(), Arg::new(value)),
                Argument::F32(value) => (Type::f32(), Arg::new(value)),
                Argument::F64(value) => (Type::f64(), Arg::new(value)),
                Argument::ComplexF32(value) => (create_pair(Type::f32()), Arg::new(value)),
                Argument::ComplexF64(value) => (create_pair(Type::f64()), Arg::new(value)),
                Argument::Buffer(_) => unreachable!("the worker replaces each buffer with its address"),
            };
            types.push(ty);
            values.push(value);
        }
        let ty = match result_type {
            ResultType::Void => Type::void(),
            ResultType::Integer | ResultType::Pointer | ResultType::String => Type::u64(),
            ResultType::F32 => Type::f32(),
            ResultType::F64 => Type::f64(),
            ResultType::ComplexF32 => create_pair(Type::f32()),
            ResultType::ComplexF64 => create_pair(Type::f64()),
        };
        let mut words = [0u64; 2];
        // SAFETY: the caller guarantees the prototype, and `words` holds the largest result.
        unsafe { Cif::new(types, ty).call_return_into(CodePtr(self.0), &values, Ret::new(&mut words)) };
        match result_type {
            ResultType::F32 | ResultType::ComplexF32 => [words[0] & u64::from(u32::MAX), words[0] >> 32],
            _ => words,
        }
    }
}
