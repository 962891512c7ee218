//! Which answers a table holds, so that one can be compared with another.

use std::path::Path;

use super::header::Header;
use super::mapping::Mapping;
use crate::{Error, Result, Rules};

#[derive(Debug)]
pub(crate) struct Contents {
    pub rules: Rules,
    pub max: u32,
    pub counts: bool,
}

impl Contents {
    /// What the table at `path` is, if it has answers that these contents lack.
    pub fn loss_in_replacing(&self, path: &Path) -> Result<Option<String>> {
        Ok(Some(match Header::decode(&Mapping::open(path)?, path) {
            Ok((old, _)) if old.rules != self.rules => format!("a table for {}", old.rules),
            Ok((old, _)) if old.layout.max > self.max => {
                format!("a larger table, for 0..={}", old.layout.max)
            }
            Ok((old, _)) if old.has_counts && !self.counts => "a table with counts".to_owned(),
            Ok(_) => return Ok(None),
            Err(Error::NewerFormat { .. }) => "a table in a newer format".to_owned(),
            Err(_) => "a damaged table whose rules cannot be read".to_owned(),
        }))
    }
}
