//! A pool of buffers that tasks hand on to each other. Faulting in fresh pages often takes longer
//! than the work done in them.

use std::sync::Mutex;

use super::lock::lock;

pub(crate) struct BufferPool<T>(Mutex<Vec<T>>);

impl<T> BufferPool<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn take(&self) -> Option<T> {
        lock(&self.0).pop()
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    pub fn give(&self, item: T) {
        lock(&self.0).push(item);
    }
}
