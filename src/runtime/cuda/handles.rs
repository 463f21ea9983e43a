//! The objects that a program refers to by a handle.

use crate::runtime::{ExecutionError, Result};

/// Handles count from 1, and are not reused.
pub struct HandleTable<T> {
    /// What an error message calls an object.
    noun: &'static str,
    objects: Vec<Option<T>>,
}

impl<T> HandleTable<T> {
    pub fn new(noun: &'static str) -> Self {
        Self { noun, objects: Vec::new() }
    }

    pub fn get_next_handle(&self) -> i64 {
        self.objects.len() as i64 + 1
    }

    pub fn insert(&mut self, object: T) -> i64 {
        self.objects.push(Some(object));
        self.objects.len() as i64
    }

    pub fn get_mut(&mut self, handle: i64) -> Result<&mut T> {
        let noun = self.noun;
        let object = self.objects.get_mut(handle.wrapping_sub(1) as usize).and_then(Option::as_mut);
        object.ok_or_else(|| {
            ExecutionError::program_error(format!("the {noun} has been destroyed, or was never created"))
        })
    }

    pub fn remove(&mut self, handle: i64) -> Result<()> {
        self.get_mut(handle)?;
        self.objects[handle as usize - 1] = None;
        Ok(())
    }
}
