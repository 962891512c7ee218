//! Builds a table of labels. They are all arrays, so the build has a preamble and no tasks.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::error::{Error, Remedy, Result, Setting};
use crate::graph::Nodes;
use crate::labels::EliminationTree;
use crate::search::{Kernel, SimdLevel};
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::Storage;
use crate::table::build::{
    CheckedLabels, DISK_SECONDS_PER_BYTE, Estimate, LayoutBuild, MOST_HUBS, Preamble, Request,
    SpotCheck, Tasks,
};

/// Measured: making labels takes about this many times their size in memory.
const MEMORY_PER_BYTE: u64 = 3;
/// Roughly the time that one thread takes to make a byte of labels from their tree.
const SECONDS_PER_BYTE: f64 = 1e-8;

pub(crate) struct LabelBuild {
    request: Request,
    workers: Workers,
    tree: Arc<EliminationTree>,
    /// The labels and the preamble that holds them, once they are made.
    made: OnceLock<(Arc<CheckedLabels>, Preamble)>,
}

impl LabelBuild {
    pub fn new(request: &Request, tree: Arc<EliminationTree>) -> Result<Self> {
        let workers = request.workers()?;
        Ok(Self { request: request.clone(), workers, tree, made: OnceLock::new() })
    }

    /// The build for labels that were asked for by name, which may be long. It refuses a graph that
    /// has no small separators.
    pub fn of_any_length(request: &mut Request, progress: &dyn Progress) -> Result<Self> {
        let workers = request.workers()?;
        let Request { contents, graph, label_cache: cache, .. } = request;
        let tree =
            workers.install(|| match cache.tree_if_worthwhile(contents, graph, progress)? {
                None => cache.tree(graph, MOST_HUBS, progress),
                short => Ok(short),
            })?;
        drop(workers);
        if let Some(tree) = tree {
            return Self::new(request, tree);
        }
        // Most nodes keep no label, so a hub takes about one byte of the file.
        let least_bytes = request.graph.positions() as u64 * u64::from(MOST_HUBS);
        request.room.admit("the labels, at the least,", least_bytes, |_| {
            let advice = "the graph is too densely linked for labels, so use {}";
            Remedy::new(advice, [Setting::to("layout", "tiles")])
        })?;
        Err(Error::LabelsTooLong { hubs: MOST_HUBS, bytes: least_bytes })
    }

    fn make(&self, progress: &dyn Progress) -> Result<(Arc<CheckedLabels>, Preamble)> {
        let Request { contents, graph, simd, label_cache, .. } = &self.request;
        let make = || CheckedLabels::new(contents, graph, &self.tree, *simd, progress);
        let checked = label_cache.labels.clone().map_or_else(|| self.workers.install(make), Ok)?;
        let slotted = contents.sides.each_ref().map(Nodes::sorted);
        let mut preamble = Preamble::new(contents, graph, checked.labels.format, &slotted);
        checked.labels.all_arrays().for_each(|array| preamble.push(Arc::clone(array) as _));
        Ok((checked, preamble))
    }
}

impl LayoutBuild for LabelBuild {
    /// Until the labels are made, it goes by the least that their tree allows.
    fn estimate(&self) -> Estimate {
        let (label_bytes, bytes, making_seconds) = match self.made.get() {
            Some((checked, preamble)) => (checked.labels.bytes(), preamble.bytes(), 0.0),
            None => {
                let graph = &self.request.graph;
                let least = self.tree.stored_bytes(graph) << u8::from(graph.has_second_costs());
                (least, least, SECONDS_PER_BYTE * least as f64 / self.workers.at_once() as f64)
            }
        };
        Estimate {
            bytes,
            memory: MEMORY_PER_BYTE * label_bytes,
            time: Duration::from_secs_f64(making_seconds + DISK_SECONDS_PER_BYTE * bytes as f64),
            kernel: Kernel::Labels,
            storage: Storage::Labels,
            grows_with_pairs: false,
        }
    }

    fn workers(&self) -> &Workers {
        &self.workers
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        (Kernel::Labels, self.request.simd)
    }

    fn preamble(&self, progress: &dyn Progress) -> Result<&Preamble> {
        if let Some((_, preamble)) = self.made.get() {
            return Ok(preamble);
        }
        let made = self.make(progress)?;
        Ok(&self.made.get_or_init(|| made).1)
    }

    fn tasks(&self) -> Option<&dyn Tasks> {
        None
    }

    fn spot_checks(&self) -> &[SpotCheck] {
        self.made.get().map_or(&[], |(checked, _)| &checked.spot_checks)
    }

    fn may_hide_overflow(&self) -> bool {
        self.made.get().is_some_and(|(checked, _)| checked.labels.may_overflow)
    }
}
