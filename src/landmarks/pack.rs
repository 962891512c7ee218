//! Turns the labels into the arrays of `docs/format.md`.
//!
//! Each node has a *record* of 16-bit words in each direction. That of a hub is [`KEEPS_LABEL`] and
//! its label. That of a borrower is the number of its portals, the portals, and its other
//! neighbours that are higher than itself. A node takes two words.

use super::fill::Labels;
use super::order::{Order, Role};
use crate::error::Result;
use crate::graph::Adjacency;
use crate::support::huge::HugePageArray;
use crate::support::progress::checkpoint_at;

/// The first word of a hub's record.
pub(super) const KEEPS_LABEL: u16 = u16::MAX;

/// The records of one direction without the hubs' labels, which are all that takes long to make.
pub(super) struct Records {
    /// Where each node's record ends.
    ends: Vec<usize>,
    words: Vec<u16>,
}

impl Records {
    pub fn new(order: &Order, arcs: &Adjacency) -> Result<Self> {
        let (mut ends, mut words) = (Vec::new(), Vec::new());
        for (node, &rank) in (0..).zip(&order.ranks) {
            checkpoint_at(node as usize)?;
            if (rank as usize) < order.hubs {
                words.push(KEEPS_LABEL);
            } else {
                let is_portal = |head: &&u32| order.roles[**head as usize] == Role::Hub;
                let portals = arcs.heads_of(node).iter().filter(is_portal);
                // A route of one arc may pass no portal. Its lower end is then a borrower.
                let is_listed =
                    |head: &&u32| !is_portal(head) && order.ranks[**head as usize] < rank;
                let others = arcs.heads_of(node).iter().filter(is_listed);
                words.push(portals.clone().count() as u16);
                words.extend(portals.chain(others).flat_map(|&it| [it as u16, (it >> 16) as u16]));
            }
            ends.push(words.len());
        }
        Ok(Self { ends, words })
    }

    /// The bytes that they add to the labels.
    pub fn bytes(&self) -> u64 {
        (size_of::<u64>() * (self.ends.len() + 1) + size_of_val(&self.words[..])) as u64
    }

    /// The array of where each whole record starts, and the array of their words.
    pub fn with_labels(&self, order: &Order, labels: Labels) -> Result<[HugePageArray<u8>; 2]> {
        let label_words: usize = labels.words.iter().map(Vec::len).sum();
        let mut starts = HugePageArray::<u64>::zeroed(self.ends.len() + 1);
        let mut words = HugePageArray::<u16>::zeroed(self.words.len() + label_words);
        let (mut read, mut written) = (0, 0);
        for (node, (&end, &rank)) in self.ends.iter().zip(&order.ranks).enumerate() {
            checkpoint_at(node)?;
            let label = labels.words.get(rank as usize).map_or(&[][..], Vec::as_slice);
            for piece in [&self.words[read..end], label] {
                words[written..][..piece.len()].copy_from_slice(piece);
                written += piece.len();
            }
            (read, starts[node + 1]) = (end, written as u64);
        }
        Ok([starts.into_bytes(), words.into_bytes()])
    }
}
