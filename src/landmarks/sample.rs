//! Finds the labels of a few nodes, each by one plain search. They tell what all labels will take,
//! and how long the dense part should be.

use super::in_parallel;
use super::label::{DENSE_HUBS_PER_WORD, Entry, FAR, NO_ROUTE, add_entries};
use super::order::Order;
use crate::error::Result;
use crate::graph::Adjacency;
use crate::support::progress::Progress;

/// The sample of a direction passes about this many arcs, within the two limits on its labels.
const ARCS: usize = 1 << 25;
const FEWEST_LABELS: usize = 8;
const MOST_LABELS: usize = 256;
/// The dense part grows by this many hubs at a time, which fill a small vector.
const DENSE_STEP: usize = 32;
/// Hubs are worth a place in the dense part if they are in one of this many labels. At one in 4
/// they take as many bytes there as in groups, but the dense part is far quicker to read.
const DENSE_ODDS: usize = 12;

/// What the sample says of all labels that the hubs keep.
pub(super) struct Sample {
    pub dense_hubs: usize,
    pub entries: u64,
    pub bytes: u64,
}

impl Sample {
    pub fn take(order: &Order, progress: &dyn Progress) -> Result<Self> {
        let directions = order.arcs.len();
        let search_len = order.arcs[0].nodes() + order.arcs[0].arcs();
        let count = (ARCS / search_len.max(1)).clamp(FEWEST_LABELS, MOST_LABELS).min(order.hubs);
        let mut labels = vec![Vec::new(); directions * count];
        in_parallel(labels.iter_mut(), |index, label| {
            // Labels grow with the rank, so each sample is the middle of an equal share of the ranks.
            let rank = (2 * (index % count) + 1) as u64 * order.hubs as u64 / (2 * count) as u64;
            *label = label_of(&order.arcs[index / count], rank as u32);
            progress.step(0)
        })?;

        let dense_hubs = dense_hubs(&labels, order.plain_hubs);
        let (mut entries, mut bytes) = (0, 0);
        for label in &mut labels {
            entries += label.len();
            let mut words = vec![0; dense_hubs / DENSE_HUBS_PER_WORD];
            add_entries(&mut words, dense_hubs, label);
            bytes += size_of_val(&words[..]);
        }
        let scaled = |sum: usize| sum as u64 * order.hubs as u64 / count.max(1) as u64;
        Ok(Self { dense_hubs, entries: scaled(entries), bytes: scaled(bytes) })
    }
}

/// The label of `origin`: each node that is the highest on all fastest routes to it.
fn label_of(arcs: &Adjacency, origin: u32) -> Vec<Entry> {
    // Each node's distance, and the highest rank on its fastest routes.
    let mut reached = vec![(NO_ROUTE, 0); arcs.nodes()];
    reached[origin as usize] = (0, origin);
    let (mut queue, mut done, mut label) = (vec![origin], 0, Vec::new());
    while let Some(&node) = queue.get(done) {
        done += 1;
        let (distance, highest) = reached[node as usize];
        if highest == node {
            label.push(Entry::new(node, distance));
        }
        for &head in arcs.heads_of(node) {
            let known = &mut reached[head as usize];
            if known.0 == NO_ROUTE {
                *known = (distance + 1, head);
                queue.push(head);
            }
            known.1 = known.1.min(if known.0 > distance { highest } else { u32::MAX });
        }
    }
    label
}

/// The length of the dense part that gains the most for `labels`. It is at most `most_hubs`.
fn dense_hubs(labels: &[Vec<Entry>], most_hubs: usize) -> usize {
    let mut counts = vec![0; most_hubs / DENSE_STEP];
    for entry in labels.iter().flatten().filter(|entry| entry.distance() < FAR) {
        if let Some(count) = counts.get_mut(entry.hub() / DENSE_STEP) {
            *count += 1;
        }
    }
    let (mut gain, mut best_gain, mut best_steps) = (0, 0, 0);
    for (steps, count) in (1..).zip(counts) {
        gain += DENSE_ODDS as i64 * count - (DENSE_STEP * labels.len()) as i64;
        if gain > best_gain {
            (best_gain, best_steps) = (gain, steps);
        }
    }
    best_steps * DENSE_STEP
}
