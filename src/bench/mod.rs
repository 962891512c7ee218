//! A benchmark of parallel BFS: kernels against thread counts, with every trial checked.

mod check;
mod results;
mod scaling;
mod teps;
mod trial;

use std::fmt;
use std::sync::Arc;

pub use results::{Machine, Measurement, Results, Traversal};
use trial::Course;

use crate::Limit;
use crate::driver::{Schedule, Survey, Workers, affordable_pool, require_memory};
use crate::kernel::{Graph, Search};
use crate::search::Worker;
use crate::support::pipeline::thread_pool;
use crate::{DEFAULT_MAX, Error, Kernel, Progress, Result, Rules, SimdLevel};

/// A kernel to time: one of the crate's, or your own.
#[derive(Clone)]
pub struct Contender {
    name: String,
    entry: Entry,
}

type MakeSearch = dyn Fn(&Graph) -> Box<dyn Search> + Send + Sync;

#[derive(Clone)]
enum Entry {
    BuiltIn(Kernel),
    Custom(Arc<MakeSearch>),
}

impl Contender {
    /// A kernel of your own. `make` is called for each thread, with the graph to search, which is
    /// the reverse of the rules' graph where the table would be stored transposed.
    pub fn new<S: Search + 'static>(
        name: impl Into<String>,
        make: impl Fn(&Graph) -> S + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            entry: Entry::Custom(Arc::new(move |graph| Box::new(make(graph)))),
        }
    }
}

impl From<Kernel> for Contender {
    fn from(kernel: Kernel) -> Self {
        Self { name: kernel.to_string(), entry: Entry::BuiltIn(kernel) }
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
    /// Whether the kernels count ways.
    pub counts: bool,
    /// The kernels to time. Empty stands for all of the crate's that suit the rules.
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
        let simd = SimdLevel::choose(self.simd)?;
        let machine = Machine::detect(simd);
        let graph = Graph::new(&self.rules, self.max, self.counts)?;
        let survey = affordable_pool(&graph, None)?.install(|| Survey::take(&graph))?;
        let contenders = self.contenders(&survey)?;
        let thread_counts = self.thread_counts(machine.cores);
        progress.start(
            (contenders.len() * thread_counts.len()).saturating_mul(self.trials.saturating_add(1))
                as u64,
        );

        let mut results = Vec::new();
        for Contender { name, entry } in &contenders {
            let schedule_as = match entry {
                Entry::BuiltIn(kernel) => survey.kernel_for(*kernel)?,
                Entry::Custom(make) if make(&graph).batch() > 1 => Kernel::Lanes,
                Entry::Custom(_) => Kernel::Queue,
            };
            for &threads in &thread_counts {
                let pool = thread_pool(Some(threads))?;
                let schedule = Schedule::new(
                    &survey,
                    survey.layout,
                    schedule_as,
                    threads,
                    Limit::of_memory().bytes(),
                );
                require_memory(&graph, schedule.memory)?;
                let workers = Workers::new(|| match entry {
                    Entry::BuiltIn(_) => schedule_as.worker(&schedule.graph, simd),
                    Entry::Custom(make) => Worker::of(make(&schedule.graph)),
                });
                let course = Course::new(name, &self.rules, &pool, &schedule, &workers)?;
                results.push(course.measure(self.trials, progress)?);
            }
        }
        let has_queue = contenders
            .iter()
            .any(|contender| matches!(contender.entry, Entry::BuiltIn(Kernel::Queue)));
        let traversal = has_queue.then(|| teps::measure(&graph));
        Ok(Results::new(machine, self, results, traversal))
    }

    fn contenders(&self, survey: &Survey) -> Result<Vec<Contender>> {
        if self.kernels.is_empty() {
            let all = [Kernel::Queue, Kernel::Lanes, Kernel::Sweep].into_iter();
            return Ok(all
                .filter(|&kernel| survey.kernel_for(kernel).is_ok())
                .map(Contender::from)
                .collect());
        }
        for contender in &self.kernels {
            if let Entry::BuiltIn(kernel) = contender.entry {
                survey.kernel_for(kernel)?;
            }
        }
        Ok(self.kernels.clone())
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
