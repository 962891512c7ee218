//! Writes every selected pair, or the near ones.

use std::io::Write;

use super::{Pair, rows_at_once};
use crate::answers::{Arrays, Batch, Encoder, MatrixPlan, Near, NearRows, RowWriter, Unreachable};
use crate::cells::Cell;
use crate::error::Limit;
use crate::error::{Error, Remedy, Result, Setting};
use crate::formats::{Field, Format};
use crate::output::Output;
use crate::support::buffer_pool::BufferPool;
use crate::support::limits::DEFAULT_SIZE_LIMIT;
use crate::support::pipeline::{map_in_order, tasks_in_flight, thread_pool};
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::table::{Table, Wanted, Window};

/// The cells of a matrix that one task decodes. A run is read once for all the rows of a task.
const MATRIX_CELLS: usize = 1 << 20;
const NPY_HEADER_BYTES: u64 = 128;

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
    /// Which pairs to write. The default is all, with or without a route.
    pub near: Near,
    /// Whether a source and itself make a near pair. With `None` they do, except among the
    /// [nearest](Near::nearest) of all nodes.
    pub include_self: Option<bool>,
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
            near: Near::default(),
            include_self: None,
            unreachable: None,
            verbatim: false,
            size_limit: DEFAULT_SIZE_LIMIT,
            threads: None,
        }
    }
}

impl Export {
    /// Streams the pairs to `output` and commits it, unless they would pass the size limit or the
    /// free disk. Returns how many it wrote. Progress is in selected pairs.
    pub fn run(&self, table: &Table, output: Output, progress: &dyn Progress) -> Result<u64> {
        let is_whole = self.near == Near::default();
        if is_whole && self.include_self == Some(false) {
            let cause = "only near pairs can leave out a source's pair with itself";
            let settings = [Setting::Named("nearest"), Setting::to("distance", "0..")];
            return Err(Error::advised(cause, "add {}, or {} for all that have a route", settings));
        } else if self.format == Format::Npy && !is_whole {
            let given = if self.near.nearest.is_some() { "nearest" } else { "distance" };
            let advice = "use .parquet or .csv for a list of pairs, or leave out {}";
            return Err(Error::advised("a matrix has every pair", advice, [Setting::Named(given)]));
        } else if self.format == Format::Npy {
            return self.write_matrix(table, output, progress);
        } else if self.unreachable.is_some() {
            let cause = "only a matrix has a number for a pair without a route";
            let settings = [Setting::to("format", "npy"), Setting::Named("unreachable")];
            return Err(Error::advised(cause, "give {}, or leave out {}", settings));
        } else if !is_whole {
            return self.write_near(table, output, progress);
        }
        let (window, pool) = (table.listed_window()?, thread_pool(self.threads)?);
        let encoder = Encoder::new(table, self.format, &self.fields, self.verbatim)?;
        let at_once = rows_at_once(&encoder);
        let bytes = encoder.estimate(&typical_pairs(&window, at_once as u64), window.pairs())?;
        admit(output.limit(self.size_limit), &window, bytes)?;

        let encode = |slice: Window| {
            let read = |wanted| {
                let mut cells = vec![Cell::UNREACHABLE; slice.pairs() as usize];
                let slice = slice.clone().wanting(wanted);
                table.while_unchanged(|| slice.fill(&mut cells, |cell| cell)).map(|()| cells)
            };
            let second_costs = if encoder.has(Field::SecondCost) {
                read(Wanted::SECOND_COSTS)?
            } else {
                Vec::new()
            };
            // Where no column shows the distances, any cells will do.
            let is_alone = self.fields == [Field::SecondCost];
            let cells = if is_alone { second_costs.clone() } else { read(encoder.wanted())? };
            let mut pairs = Vec::with_capacity(cells.len());
            slice.sources.iter().for_each(|n| pairs.extend(slice.targets.iter().map(|k| (n, k))));
            encoder.rows(Batch { pairs, cells, second_costs, ..Batch::default() })
        };
        let writer = RowWriter::new(&encoder, &pool, output, self.size_limit)?;
        progress.start(window.pairs());
        writer.write_all(window.slices(at_once), encode, progress)?.commit()?;
        Ok(window.pairs())
    }

    fn write_near(&self, table: &Table, output: Output, progress: &dyn Progress) -> Result<u64> {
        let encoder = Encoder::new(table, self.format, &self.fields, self.verbatim)?;
        let pool = thread_pool(self.threads)?;
        let rows =
            NearRows::new(table, &self.near, self.include_self, encoder.wanted(), &pool, progress)?;
        let typical = rows.typical.iter().step_by(1 + rows.typical.len() / rows_at_once(&encoder));
        let bytes = encoder.estimate(&Vec::from_iter(typical.copied()), rows.estimate)?;
        output.limit(self.size_limit).admit("the export", bytes, |_| {
            let settings = ["distance", "nearest", "sources", "size_limit"].map(Setting::Named);
            Remedy::new("narrow it with {}, {} or {}, or raise {}", settings)
        })?;
        let (mut writer, mut count) =
            (RowWriter::new(&encoder, &pool, output, self.size_limit)?, 0);
        rows.for_each(&|batch| Ok((batch.pairs.len(), encoder.rows(batch)?)), &mut |(
            len,
            rows,
        )| {
            count += len as u64;
            writer.write(rows, progress)
        })?;
        writer.into_output()?.commit().map(|()| count)
    }

    fn write_matrix(&self, table: &Table, mut out: Output, progress: &dyn Progress) -> Result<u64> {
        let Self { unreachable, threads, ref fields, .. } = *self;
        let (pool, limit) = (thread_pool(threads)?, out.limit(self.size_limit));
        let arrays = Arrays { table, unreachable, threads, progress: &() };
        let window = &table.while_unchanged(|| table.listed_window())?;
        let admitted = |matrix: &MatrixPlan| {
            admit(limit, window, window.pairs() * matrix.element().bytes() + NPY_HEADER_BYTES)
        };
        let matrix =
            MatrixPlan::new(arrays, [window.sources.clone(), window.targets.clone()], fields)?;
        // Choosing the type may read every pair, so a hopeless matrix is refused first.
        admitted(&matrix)?;
        let matrix = pool.install(|| table.while_unchanged(|| matrix.measured(window, &())))?;
        admitted(&matrix)?;
        let path = out.path().to_owned();
        let failed = Error::io("write", &path);
        let header = matrix.element().header(matrix.shape().map(|len| len as u64));
        header.and_then(|header| out.write_all(&header)).map_err(&failed)?;

        let spare = BufferPool::new();
        let decode = |slice: Window| {
            let mut words: Vec<u32> = spare.take().unwrap_or_default();
            words.resize(matrix.words(slice.pairs()), 0);
            table
                .while_unchanged(|| matrix.fill_slice(&slice, &mut words))
                .map(|()| (words, slice.pairs()))
        };
        let write = |(words, pairs): (Vec<u32>, u64)| {
            out.write_all(bytemuck::cast_slice(&words)).map_err(&failed)?;
            spare.give(words);
            progress.step(pairs)
        };
        progress.start(window.pairs());
        map_in_order(&pool, tasks_in_flight(&pool), window.slices(MATRIX_CELLS), decode, write)?;
        out.commit().map(|()| window.pairs())
    }
}

/// Stretches of consecutive rows from all over the window, since Parquet packs those best.
fn typical_pairs(window: &Window, count: u64) -> Vec<Pair> {
    const STRETCHES: u64 = 256;
    let len = (count / STRETCHES).min(window.pairs());
    let firsts = Random::new(0).distinct(STRETCHES, window.pairs() / len);
    let ranks = firsts.into_iter().flat_map(|stretch| stretch * len..(stretch + 1) * len);
    ranks.map(|rank| window.pair_at(rank)).collect()
}

fn admit(limit: Limit, window: &Window, bytes: u64) -> Result<()> {
    limit.admit("the export", bytes, |room| {
        let (false, Some(sources), Some(targets)) =
            (window.table.is_graph(), window.sources.as_range(), window.targets.as_range())
        else {
            let settings = ["sources", "targets", "size_limit"].map(Setting::Named);
            return Remedy::new("narrow it with {} and {}, or raise {}", settings);
        };
        let (height, width) = (sources.len() as u64, targets.len() as u64);
        let fitting = room.fitting(window.pairs(), 1.0);
        let columns = fitting.isqrt().max(fitting / height).clamp(1, width);
        let rows = (fitting / columns).clamp(1, height);
        let first = |name, start: u32, len: u64| {
            Setting::to(name, format_args!("{start}..{}", u64::from(start) + len))
        };
        let narrower =
            [first("sources", sources.start, rows), first("targets", targets.start, columns)];
        Remedy::new("narrow it, for example with {} {}", narrower)
    })
}
