//! An attribute of the edges that an option names beside their cost: the second cost or the id.

use super::keys::Keys;
use crate::error::quoted;
use crate::rows::Fault;

pub(super) struct ChosenAttribute {
    pub keys: Keys,
    /// The value that the open edge has given so far.
    value: Option<String>,
}

impl ChosenAttribute {
    /// `name` is `None` if the option was not given. No attribute is then taken.
    pub fn named(name: &Option<String>) -> Self {
        Self { keys: Keys::wanting(name.clone()), value: None }
    }

    /// Takes the open edge's attribute `name`, if that is the chosen one.
    pub fn take(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        if self.keys.is_wanted(name) && self.value.replace(value.trim().to_owned()).is_some() {
            return Err(format!("this edge has {} twice", quoted(name.as_bytes())).into());
        }
        Ok(())
    }

    /// Like [`Self::take`], for a value that counts only if the edge has given no other.
    pub fn take_default(&mut self, name: &str, value: &str) {
        if self.value.is_none() && self.keys.is_wanted(name) {
            self.value = Some(value.trim().to_owned());
        }
    }

    /// The value of the edge that has just ended. Unless it `is_required`, a missing one is empty.
    pub fn finish(&mut self, is_required: bool) -> Result<String, Fault> {
        self.keys.has_wanted |= self.value.is_some();
        let value = self.value.take().or((!is_required).then(String::new));
        value.ok_or_else(|| self.keys.lacking("edge"))
    }
}
