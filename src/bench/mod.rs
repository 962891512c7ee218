//! A benchmark of parallel BFS: kernels against thread counts, with every trial checked.

mod check;
mod results;
mod scaling;
mod teps;
mod trial;

use std::fmt;
use std::sync::Arc;

pub use results::{Machine, Measurement, Results, Traversal};

use crate::driver::{Build, DEFAULT_MAX, Job};
use crate::error::{Error, Result};
use crate::graph::{Network, NodeSet, Rules};
use crate::kernel::{Graph, Search};
use crate::search::{Kernel, KernelChoice, SimdLevel};
use crate::support::choice::Choice;
use crate::support::progress::Progress;
use crate::table::LayoutChoice;
use crate::table::build::Request;

/// A kernel to time: one of the crate's, or your own.
#[derive(Clone)]
pub struct Contender {
    name: String,
    pick: KernelChoice,
}

impl Contender {
    /// A kernel of your own. `make` is called for each thread, with the graph to search, which is
    /// the reverse of the given one where the table would be stored transposed. [`Graph::successors`]
    /// gives the arcs of any graph.
    pub fn new<S: Search + 'static>(
        name: impl Into<String>,
        make: impl Fn(&Graph) -> S + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            pick: KernelChoice::Custom(Arc::new(move |graph| Box::new(make(graph)))),
        }
    }
}

impl From<Kernel> for Contender {
    fn from(kernel: Kernel) -> Self {
        Self { name: kernel.to_string(), pick: KernelChoice::Own(kernel) }
    }
}

impl fmt::Debug for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Contender").field(&self.name).finish()
    }
}

/// What to measure. The default is all kernels on the classic table, in about a minute.
///
/// This times and checks a kernel that lives outside the crate:
///
/// ```
/// use std::collections::VecDeque;
/// use std::ops::Range;
///
/// use hideseek::Kernel;
/// use hideseek::bench::{Bench, Contender};
/// use hideseek::kernel::{Cell, Graph, Recorder, Search};
///
/// /// A search for moves that all cost 1.
/// struct Deque(Graph);
///
/// impl Search for Deque {
///     fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
///         let ceiling = self.0.ceiling();
///         for source in sources {
///             let mut cells = vec![Cell::UNREACHABLE; ceiling as usize + 1];
///             cells[source as usize] = Cell::SOURCE;
///             let mut queue = VecDeque::from([source]);
///             while let Some(x) = queue.pop_front() {
///                 let Cell { distance, ways } = cells[x as usize];
///                 for y in self.0.arcs().iter().filter_map(|arc| arc.follow(x, ceiling)) {
///                     let cell = &mut cells[y as usize];
///                     if !cell.is_reachable() {
///                         cell.distance = distance + 1;
///                         queue.push_back(y);
///                     }
///                     if cell.distance == distance + 1 {
///                         cell.ways += ways;
///                     }
///                 }
///             }
///             recorder.push_row(cells);
///         }
///     }
/// }
///
/// let mine = Contender::new("deque", |graph| Deque(graph.clone()));
/// let kernels = vec![Kernel::Queue.into(), mine];
/// let results = Bench { max: 500, kernels, threads: vec![1], ..Bench::default() }.run(&())?;
/// assert_eq!(results.results[1].kernel, "deque");
/// println!("{results}");
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bench {
    /// The largest source and target.
    pub max: u32,
    /// The moves and the ceiling.
    pub rules: Rules,
    /// A graph to search in place of the number line.
    pub graph: Option<Network>,
    /// Search only from these nodes, as for a graph that is too large for all pairs.
    pub sources: NodeSet,
    /// Keep only the answers for these nodes.
    pub targets: NodeSet,
    /// Whether the kernels count ways.
    pub counts: bool,
    /// The kernels to time. Empty stands for all of the crate's that suit the graph.
    pub kernels: Vec<Contender>,
    /// The thread counts to try. Empty stands for a few from 1 to the number of cores.
    pub threads: Vec<usize>,
    /// The timed trials for each kernel and thread count, after one warm-up.
    pub trials: usize,
    /// The SIMD level, or `None` for the processor's best.
    pub simd: Option<SimdLevel>,
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            max: DEFAULT_MAX,
            rules: Rules::default(),
            graph: None,
            sources: NodeSet::All,
            targets: NodeSet::All,
            counts: true,
            kernels: Vec::new(),
            threads: Vec::new(),
            trials: 5,
            simd: None,
        }
    }
}

impl Bench {
    /// Runs every trial. A wrong answer ends it with [`Error::WrongKernel`].
    pub fn run(&self, progress: &dyn Progress) -> Result<Results> {
        if self.trials == 0 {
            return Err(Error::invalid("there must be at least one trial"));
        }
        let Self { max, counts, simd, .. } = *self;
        let (rules, graph) = (self.rules.clone(), self.graph.clone());
        let (sources, targets) = (self.sources.clone(), self.targets.clone());
        // A table that is only sampled is never written, so its size is checked in the trial.
        let mut request =
            Build { max, rules, graph, sources, targets, counts, simd, ..Build::default() }
                .request()?;
        // Labels leave no search to time.
        request.layout =
            if self.graph.is_some() { LayoutChoice::Tiles } else { LayoutChoice::Auto };
        let machine = Machine::detect(request.simd);
        let admit = |request: &Request, pick: &KernelChoice, threads| {
            let kernel = pick.clone();
            Job::admit(Request { kernel, threads, is_tiny: false, ..request.clone() }, &())
        };

        let mut contenders = self.kernels.clone();
        let own = Kernel::ALL.iter().map(|&(_, kernel)| kernel).filter(|&it| it != Kernel::Auto);
        if contenders.is_empty() {
            contenders = own.map(Contender::from).collect();
        }
        // A kernel that does not suit the graph is left out, unless it was asked for.
        let mut suited = Vec::new();
        for contender in contenders {
            match admit(&request, &contender.pick, None) {
                Err(Error::DoesNotCompress | Error::Unsuited { .. }) if self.kernels.is_empty() => {
                }
                job => {
                    // It may have given up the counts.
                    request = job?.request;
                    suited.push(contender);
                }
            }
        }
        let thread_counts = self.thread_counts(machine.cores);
        let rounds = (suited.len() * thread_counts.len()) as u64;
        progress.start(rounds.saturating_mul((self.trials as u64).saturating_add(1)));

        let mut results = Vec::new();
        for Contender { name, pick } in &suited {
            for &threads in &thread_counts {
                let job = admit(&request, pick, Some(threads))?;
                results.push(trial::measure(name, job, self.trials, progress)?);
            }
        }
        let has_queue = suited.iter().any(|it| matches!(it.pick, KernelChoice::Own(Kernel::Queue)));
        let traversal = has_queue.then(|| teps::measure(&request.graph));
        Ok(Results::new(machine, &request.contents, results, traversal))
    }

    /// At most four counts by default, which keeps the run short on a large machine.
    fn thread_counts(&self, cores: usize) -> Vec<usize> {
        let mut counts = match &self.threads[..] {
            [] => [1, cores / 8, cores / 2, cores].map(|threads| threads.max(1)).into(),
            asked => asked.to_vec(),
        };
        counts.sort_unstable();
        counts.dedup();
        counts
    }
}
