//! Counts the nodes at each distance from many sources, where all arcs cost the same.
//!
//! Closeness and histograms need only those counts, and never a pair's own distance.

use std::iter::zip;
use std::mem::take;

use fearless_simd::Level;

use super::wave::{LANES, Lanes, Wave};
use crate::error::Result;
use crate::graph::Adjacency;
use crate::support::huge::HugePageArray;
use crate::support::progress::Progress;
use crate::support::simd::dispatch;

/// The lowest bit of each byte.
const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);

pub(crate) struct TallySearch<'a> {
    arcs: &'a Adjacency,
    /// For each node, whether it is counted.
    is_counted: &'a [bool],
    /// For each node, the sources that have reached it.
    seen: HugePageArray<Lanes>,
    wave: Wave,
    reached: Vec<u32>,
}

impl<'a> TallySearch<'a> {
    /// The most memory that a search takes for each node.
    pub const BYTES_PER_NODE: u64 = 150;

    pub fn new(arcs: &'a Adjacency, is_counted: &'a [bool]) -> Self {
        let (seen, wave) = (HugePageArray::zeroed(arcs.nodes()), Wave::new(arcs.nodes()));
        Self { arcs, is_counted, seen, wave, reached: Vec::new() }
    }

    /// Searches from up to [`LANES`] different `sources`, for at most `most_steps`. For each number
    /// of steps, `visit` gets how many counted nodes lie that far from each source.
    pub fn run(
        &mut self,
        sources: &[u32],
        most_steps: u64,
        progress: &dyn Progress,
        visit: &mut dyn FnMut(u64, &[u32]),
    ) -> Result<()> {
        let Self { arcs, is_counted, seen, wave, reached } = self;
        seen.fill(Lanes::NONE);
        for (lane, &source) in sources.iter().enumerate() {
            wave.arrivals[source as usize] = Lanes::only(lane);
        }
        sources.clone_into(reached);
        for steps in 0..=most_steps {
            let (counts, passed) = dispatch!(Level::new(), _ => {
                settle(wave, seen, reached);
                let passed = if steps < most_steps { wave.spread(arcs) } else { 0 };
                (count_lanes(&wave.frontier, is_counted), passed)
            });
            visit(steps, &counts[..sources.len()]);
            if passed == 0 {
                break;
            }
            Wave::list_reached(&[wave], arcs, passed, reached);
            progress.step(0)?;
        }
        Ok(())
    }
}

/// Turns the arrivals at the `reached` nodes into the next frontier.
#[inline(always)]
fn settle(wave: &mut Wave, seen: &mut [Lanes], reached: &[u32]) {
    let (frontier, arrivals) = (&mut wave.frontier, &mut wave.arrivals[..]);
    frontier.clear();
    for &node in reached {
        let seen = &mut seen[node as usize];
        let new = Lanes(take(&mut arrivals[node as usize].0)) & !*seen;
        if new.any() {
            *seen = *seen | new;
            frontier.push((node, new));
        }
    }
}

/// For each lane, how many counted nodes of `frontier` have it.
#[inline(always)]
fn count_lanes(frontier: &[(u32, Lanes)], is_counted: &[bool]) -> [u32; LANES] {
    let mut counts = [0; LANES];
    // Over such a stretch a lane's count fits in a byte, so one addition serves eight lanes.
    for stretch in frontier.chunks(u8::MAX.into()) {
        let mut sums = [Lanes::NONE.0; 8];
        for (node, lanes) in stretch {
            let counted_bits = LOW_BITS * u64::from(is_counted[*node as usize]);
            for (bit, sums) in sums.iter_mut().enumerate() {
                zip(sums, lanes.0).for_each(|(sum, word)| *sum += word >> bit & counted_bits);
            }
        }
        for (lane, count) in counts.iter_mut().enumerate() {
            *count += u32::from(sums[lane % 8][lane / 64].to_le_bytes()[lane / 8 % 8]);
        }
    }
    counts
}
