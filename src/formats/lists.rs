//! Many short lists in one allocation.

use std::ops::Range;

use super::Values;

#[derive(Default)]
pub(crate) struct Lists<T> {
    /// The items of all finished lists, and then those of the list that is being made.
    pub items: Vec<T>,
    ends: Vec<usize>,
}

impl<T: Copy + Default> Lists<T> {
    pub fn end_list(&mut self) {
        self.ends.push(self.items.len());
    }

    /// A list that was never made is empty.
    #[inline]
    pub fn get(&self, index: usize) -> &[T] {
        if index < self.ends.len() {
            &self.items[Values::list_range(&self.ends, index)]
        } else {
            &[]
        }
    }

    pub fn slice(&self, lists: Range<usize>) -> Self {
        let mut slice = Self::default();
        for index in lists.take_while(|&index| index < self.ends.len()) {
            slice.items.extend_from_slice(self.get(index));
            slice.end_list();
        }
        slice
    }

    /// The lists as a column. `typed` says what the items are.
    pub fn into_values(self, typed: impl FnOnce(Vec<T>) -> Values) -> Values {
        Values::Lists { items: Box::new(typed(self.items)), ends: self.ends }
    }
}
