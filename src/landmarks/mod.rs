//! Pruned landmark labels: the distances for all pairs of a small world whose arcs all cost the
//! same (Akiba, Iwata and Yoshida, SIGMOD 2013).
//!
//! # The idea
//!
//! The nodes are ranked, those with the most arcs highest. A node's *label* has an *entry* for each
//! *hub*: a node that is the highest on all fastest routes from the one to the other. The highest
//! node on all fastest routes of a pair is then a hub of both its ends. So the pair's distance is
//! the least sum of two entries for one hub. A route that passes a node higher than a hub is
//! *covered*, and gives that hub no entry. In a small world the first hubs cover most routes, and
//! the labels are short.
//!
//! Most nodes keep no label. A node is *bypassed* if every route through it can go through a
//! neighbour instead. A node's *portals* are its neighbours that are not bypassed, and a node with
//! few portals *borrows* their labels.
//!
//! The labels follow from the ranks alone, so they never depend on the threads or the machine.
//!
//! # The steps
//!
//! 1. `order` finds the nodes that borrow, and ranks the nodes.
//! 2. `sample` finds a few labels, which tell what all will take.
//! 3. `fill` finds all labels, by `wide` searches from the first hubs and `pruned` ones from the rest.
//! 4. `pack` turns them into the arrays of `docs/format.md`, which `reader` reads.
//!
//! `label` has the form of one label, which is the same while it grows and in the arrays.
//!
//! A *direction* is 0 for the routes out of a node, which a source needs. It is 1 for the routes
//! into a node, which a target needs. An undirected graph has only direction 0.

mod fill;
mod label;
mod order;
mod pack;
mod pruned;
mod reader;
mod sample;
mod wide;

use std::sync::Mutex;

pub(crate) use reader::LandmarkReader;

use crate::error::Result;
use crate::graph::Adjacency;
use crate::support::huge::HugePageArray;
use crate::support::progress::Progress;
use crate::support::workers::map_all;
use order::Order;
use pack::Records;
use sample::Sample;
use wide::WideSearch;

/// For each direction, where the nodes' records start and their words.
pub(crate) const ARRAYS: usize = 4;

/// Measured: the time for each entry, and for each node and arc that the searches pass.
const SECONDS_PER_ENTRY: f64 = 7e-8;
const SECONDS_PER_STEP: f64 = 1.5e-6;

/// Fails if labels of this many bytes are too large.
pub(crate) type Admit<'a> = &'a (dyn Fn(u64) -> Result<()> + Sync);

/// All that is settled about a graph's labels before the long part of making them.
pub(crate) struct LandmarkPlan {
    order: Order,
    records: Vec<Records>,
    sample: Sample,
}

impl LandmarkPlan {
    /// `graph` has the arcs of each direction, sorted by their heads. Their costs are not read.
    /// It runs on the current rayon pool, if there is one.
    pub fn new(graph: &[&Adjacency], progress: &dyn Progress) -> Result<Self> {
        let order = Order::new(graph, progress)?;
        let records = graph.iter().map(|arcs| Records::new(&order, arcs)).collect::<Result<_>>()?;
        let sample = Sample::take(&order, progress)?;
        Ok(Self { order, records, sample })
    }

    /// How many hubs have a place in the dense part of each label. A reader must be told.
    pub fn dense_hubs(&self) -> u32 {
        self.sample.dense_hubs as u32
    }

    /// About how many bytes the arrays will have.
    pub fn bytes(&self) -> u64 {
        self.sample.bytes + self.records.iter().map(Records::bytes).sum::<u64>()
    }

    /// Roughly the time that one thread takes to make them.
    pub fn seconds(&self) -> f64 {
        let steps: usize = self.order.arcs.iter().map(|arcs| arcs.nodes() + arcs.arcs()).sum();
        SECONDS_PER_ENTRY * self.sample.entries as f64 + SECONDS_PER_STEP * steps as f64
    }

    /// About the memory that each thread takes, beside the labels.
    pub fn thread_bytes(&self) -> u64 {
        let search = WideSearch::BYTES_PER_NODE * self.order.arcs[0].nodes() as u64;
        search + fill::FOUND_BYTES_PER_LABEL * self.order.hubs as u64
    }

    /// Makes the [`ARRAYS`] on this many `threads` of the current rayon pool. `admit` is asked as
    /// the labels grow, since a sample can miss a few very long labels.
    pub fn make(
        &self,
        threads: usize,
        admit: Admit,
        progress: &dyn Progress,
    ) -> Result<Vec<HugePageArray<u8>>> {
        let labels = fill::fill(&self.order, self.sample.dense_hubs, threads, admit, progress)?;
        let mut arrays = Vec::new();
        for (records, labels) in self.records.iter().zip(labels) {
            arrays.extend(records.with_labels(&self.order, labels)?);
        }
        arrays.resize_with(ARRAYS, || HugePageArray::zeroed(0));
        Ok(arrays)
    }
}

/// Runs `job` for each of `items` and its index, on the current rayon pool if there is one.
fn in_parallel<T: Send>(
    items: impl Iterator<Item = T>,
    job: impl Fn(usize, T) -> Result<()> + Sync,
) -> Result<()> {
    /// Rayon's code is compiled only once, for this function.
    fn run_all(count: usize, job: &(dyn Fn(u32) -> Result<()> + Sync)) -> Result<()> {
        map_all(count as u32, job).into_iter().collect()
    }
    let slots: Vec<_> = items.map(|item| Mutex::new(Some(item))).collect();
    run_all(slots.len(), &|index| {
        let item = slots[index as usize].lock().ok().and_then(|mut slot| slot.take());
        item.map_or(Ok(()), |item| job(index as usize, item))
    })
}
