//! Writes every selected pair.

use std::io::Write;

use rayon::ThreadPool;

use super::{Pair, rows_at_once};
use crate::answers::{Encoder, Matrix, RowWriter, Unreachable};
use crate::formats::Batch;
use crate::support::pipeline::{map_in_order, thread_pool};
use crate::support::random::Random;
use crate::support::spares::Spares;
use crate::table::Window;
use crate::{
    Cell, DEFAULT_SIZE_LIMIT, Error, Field, Format, Limit, Output, Progress, Remedy, Result,
    Setting, Table,
};

/// The cells of a matrix that one task decodes. A run is read once for all the rows of a task.
const MATRIX_CELLS: usize = 1 << 20;
const NPY_HEADER_BYTES: u64 = 128;
/// The most tasks in flight, which bounds the memory on any number of cores.
const IN_FLIGHT_LIMIT: usize = 16;

/// An export of a table's pairs, or of those that [`Table::select`] chose, by N and then K.
///
/// ```
/// use hideseek::{Export, NodeSet, Output, Table};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("corner.csv");
/// # let table = Table::open("data/golden/runs.table")?;
/// let few = table.select(&NodeSet::of([5]), &NodeSet::Range(16..=17))?;
/// Export::default().run(&few, Output::create(&path)?, &())?;
/// assert_eq!(std::fs::read_to_string(&path)?, "n,k,distance,ways\n5,16,3,1\n5,17,4,2\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Export {
    /// The format to write.
    pub format: Format,
    /// The fields to write, as in [`Lookup`](crate::Lookup). A matrix holds one, by default the
    /// distance.
    pub fields: Vec<Field>,
    /// In a matrix, the distance of a pair without a route, or `None` for infinity.
    pub unreachable: Option<Unreachable>,
    /// Whether to leave a name as it is in CSV and TSV where a spreadsheet would run it.
    pub verbatim: bool,
    /// The most bytes that the file may take.
    pub size_limit: u64,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
}

impl Default for Export {
    fn default() -> Self {
        Self {
            format: Format::Csv,
            fields: Vec::new(),
            unreachable: None,
            verbatim: false,
            size_limit: DEFAULT_SIZE_LIMIT,
            threads: None,
        }
    }
}

impl Export {
    /// Streams the pairs to `output` and commits it, unless they would pass the size limit or the
    /// free disk. Returns the number of pairs, which is also the unit of progress.
    pub fn run(&self, table: &Table, output: Output, progress: &dyn Progress) -> Result<u64> {
        let window = table.listed_window()?;
        let limit = output.limit(self.size_limit);
        let job = Exporter { pool: thread_pool(self.threads)?, window, limit, progress };
        if self.format == Format::Npy {
            let admit = |bytes| job.admit(bytes + NPY_HEADER_BYTES);
            let plan = || Matrix::new(&job.window, &self.fields, self.unreachable, admit, &());
            job.write_matrix(job.pool.install(|| table.steady(plan))?, output)?.commit()?;
        } else if self.unreachable.is_some() {
            let cause = "only a matrix has a number for a pair without a route";
            let settings = [Setting::to("format", "npy"), Setting::Named("unreachable")];
            return Err(Error::advised(cause, "give {}, or leave out {}", settings));
        } else {
            let encoder = Encoder::new(table, self.format, &self.fields, self.verbatim)?;
            job.write_rows(&encoder, output, self.size_limit)?.commit()?;
        }
        Ok(job.window.pairs())
    }
}

struct Exporter<'a> {
    pool: ThreadPool,
    window: Window<'a>,
    limit: Limit,
    progress: &'a dyn Progress,
}

impl Exporter<'_> {
    fn write_rows(&self, encoder: &Encoder, output: Output, size_limit: u64) -> Result<Output> {
        self.admit(encoder.estimate(&self.typical_pairs(encoder), self.window.pairs())?)?;
        let mut writer = RowWriter::new(encoder, &self.pool, output, size_limit)?;
        let encode = |part: &Window| {
            let mut cells = vec![Cell::UNREACHABLE; part.pairs() as usize];
            part.clone().wanting(encoder.wanted()).fill(&mut cells, |cell| cell)?;
            let mut pairs = Vec::with_capacity(cells.len());
            part.sources.iter().for_each(|n| pairs.extend(part.targets.iter().map(|k| (n, k))));
            encoder.rows(Batch { pairs, cells, ..Batch::default() })
        };
        self.stream(rows_at_once(encoder), encode, |rows| writer.write(rows, self.progress))?;
        writer.into_output()
    }

    fn write_matrix(&self, matrix: Matrix, mut output: Output) -> Result<Output> {
        let path = output.path().to_owned();
        let failed = Error::io("write", &path);
        matrix
            .header(&self.window)
            .and_then(|header| output.write_all(&header))
            .map_err(&failed)?;

        let spare = Spares::new();
        let decode = |part: &Window| {
            let mut words: Vec<u32> = spare.take().unwrap_or_default();
            words.resize(matrix.words(part), 0);
            matrix.fill(part, &mut words).map(|()| words)
        };
        self.stream(MATRIX_CELLS, decode, |words| {
            output.write_all(bytemuck::cast_slice(&words)).map_err(&failed)?;
            spare.give(words);
            Ok(())
        })?;
        Ok(output)
    }

    /// Encodes the window in parts of about `cells` pairs, and writes those in order.
    fn stream<T: Send>(
        &self,
        cells: usize,
        encode: impl Fn(&Window) -> Result<T> + Sync,
        mut write: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let Self { pool, window, progress, .. } = self;
        progress.start(window.pairs());
        let in_flight = (2 * pool.current_num_threads()).min(IN_FLIGHT_LIMIT);
        map_in_order(
            pool,
            in_flight,
            window.parts(cells),
            |part| Ok((window.table.steady(|| encode(&part))?, part.pairs())),
            |(encoded, pairs)| {
                write(encoded)?;
                progress.step(pairs)
            },
        )
    }

    /// Stretches of consecutive rows from all over the window, since Parquet packs those best.
    fn typical_pairs(&self, encoder: &Encoder) -> Vec<Pair> {
        const STRETCHES: u64 = 256;
        let pairs = self.window.pairs();
        let len = (rows_at_once(encoder) as u64 / STRETCHES).min(pairs);
        let firsts = Random::new(0).distinct(STRETCHES, pairs / len);
        let ranks = firsts.into_iter().flat_map(|stretch| stretch * len..(stretch + 1) * len);
        ranks.map(|rank| self.window.pair_at(rank)).collect()
    }

    fn admit(&self, bytes: u64) -> Result<()> {
        self.limit.admit("the export", bytes, |room| {
            let Window { table, sources, targets, .. } = &self.window;
            let fitting = room.fitting(self.window.pairs(), 1.0);
            let columns =
                fitting.isqrt().max(fitting / sources.len() as u64).clamp(1, targets.len() as u64);
            let rows = (fitting / columns).clamp(1, sources.len() as u64);
            let (false, Some(sources), Some(targets)) =
                (table.is_graph(), sources.as_range(), targets.as_range())
            else {
                let settings = ["sources", "targets", "size_limit"].map(Setting::Named);
                return Remedy::new("narrow it with {} and {}, or raise {}", settings);
            };
            let first = |name, start: u32, len: u64| {
                Setting::to(name, format_args!("{start}..{}", u64::from(start) + len))
            };
            let narrower =
                [first("sources", sources.start, rows), first("targets", targets.start, columns)];
            Remedy::new("narrow it, for example with {} {}", narrower)
        })
    }
}
