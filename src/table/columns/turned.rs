//! A scan with its sources and targets swapped, for pairs that are stored the other way round.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Block, ColumnScan, Group, PairColumn, Wanted};
use crate::error::Result;

pub(crate) struct Turned<'a> {
    stored: Arc<dyn ColumnScan + 'a>,
    groups: OnceLock<[Vec<Group>; 2]>,
}

impl<'a> Turned<'a> {
    pub fn of(stored: Arc<dyn ColumnScan + 'a>) -> Arc<dyn ColumnScan + 'a> {
        Arc::new(Self { stored, groups: OnceLock::new() })
    }
}

fn turned(block: Block) -> Block {
    Block { lanes_are_sources: !block.lanes_are_sources, ..block }
}

impl ColumnScan for Turned<'_> {
    fn groups(&self) -> &[Vec<Group>; 2] {
        self.groups.get_or_init(|| [1, 0].map(|side| self.stored.groups()[side].clone()))
    }

    fn block_count(&self) -> usize {
        self.stored.block_count()
    }

    fn block(&self, block: usize) -> Block<'_> {
        turned(self.stored.block(block))
    }

    fn read(
        &self,
        block: &Block,
        wanted: Wanted,
        visit: &mut dyn FnMut(&PairColumn),
    ) -> Result<()> {
        self.stored.read(&turned(*block), wanted, &mut |pairs| {
            visit(&PairColumn { is_source: !pairs.is_source, ..*pairs });
        })
    }

    fn slice<'a>(&self, [rows, columns]: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a,
    {
        Turned::of(self.stored.slice([columns, rows]))
    }
}
