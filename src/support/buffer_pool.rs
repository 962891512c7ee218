//! A pool of buffers that tasks hand on to each other. Faulting in fresh pages often takes longer
//! than the work done in them.

use std::sync::{Mutex, PoisonError};

pub(crate) struct BufferPool<T>(Mutex<Vec<T>>);

impl<T> BufferPool<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    pub fn clear(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn give(&self, item: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(item);
    }
}
