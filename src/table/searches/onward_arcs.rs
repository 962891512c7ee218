//! The arcs that a fastest route can take before its last step, where all arcs cost the same.
//!
//! An arc from U to V leads *onward* if V has an arc to a node that U has none to. Otherwise every
//! route through both has a shortcut past V. A third of a network of co-authors is dropped so, and
//! most of the links within a web site.

use crate::error::Result;
use crate::graph::Adjacency;
use crate::support::huge::HugePageArray;
use crate::support::pages::{Array, Items, Pages};
use crate::support::progress::checkpoint_at;

/// An arc to a node with more arcs than this is kept untested. That keeps the work linear.
const MOST_TESTED_ARCS: usize = 64;

/// The starts and the heads of an [`Adjacency`], in the byte order of a table's arrays.
pub(crate) struct OnwardArcs {
    arrays: [HugePageArray<u8>; 2],
    no_checksums: Pages,
}

impl OnwardArcs {
    pub fn of(arcs: &Adjacency) -> Result<Self> {
        let (mut starts, mut heads) = (vec![0u32], Vec::new());
        // For each node, the last tail that it was a head of, or was itself.
        let mut last_tail = vec![u32::MAX; arcs.nodes()];
        for tail in 0..arcs.nodes() as u32 {
            checkpoint_at(tail as usize)?;
            last_tail[tail as usize] = tail;
            arcs.heads_of(tail).iter().for_each(|&head| last_tail[head as usize] = tail);
            let leads_onward = |&&head: &&u32| {
                let further = arcs.heads_of(head);
                further.len() > MOST_TESTED_ARCS
                    || further.iter().any(|&node| last_tail[node as usize] != tail)
            };
            heads.extend(arcs.heads_of(tail).iter().filter(leads_onward).map(|head| head.to_le()));
            starts.push((heads.len() as u32).to_le());
        }
        let arrays = [starts, heads].map(|array| HugePageArray::copy_of(&array).into_bytes());
        Ok(Self { arrays, no_checksums: Pages::default() })
    }

    pub fn starts_and_heads(&self) -> [Items<'_, u32>; 2] {
        self.arrays.each_ref().map(|bytes| Array::new(bytes, bytes, &self.no_checksums).items())
    }
}
