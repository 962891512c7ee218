//! Draws a seeded sample of pairs, and writes it.
//!
//! The pairs that pass the filters are numbered in file order. One pass over the runs counts them,
//! the seed picks numbers, and a second pass turns those into pairs. Rare pairs therefore cost no
//! more than common ones. Spares are drawn for the excluded pairs, and for mirror images. A table
//! that computes its answers may have too many pairs to count. Random pairs are then tried until
//! enough have passed, which is rejection sampling. Very near pairs are found by searches, and the
//! table's other pairs are never read.

use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::balanced::Balanced;
use super::exclude::{Excluded, Exclusion};
use super::population::{Method, Population};
use super::reverses;
use super::searched::{NearPairs, Searched};
use super::split::{self, Split, SplitBy};
use super::trials::Trials;
use super::uniform::Uniform;
use super::{Pair, rows_at_once};
use crate::answers::{Batch, Encoder, RowWriter};
use crate::error::Limit;
use crate::error::{Error, Remedy, Result, Setting};
use crate::formats::{Field, Format};
use crate::output::{Output, keep_inputs, parts_of};
use crate::rows::DialectOptions;
use crate::support::limits::DEFAULT_SIZE_LIMIT;
use crate::support::pipeline::{on_threads, thread_pool};
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::support::url::refuse_url;
use crate::table::Table;

/// The memory that each drawn pair takes, at the peak.
const BYTES_PER_PAIR: u64 = 28;
/// What a split adds to that, where it must look for each pair's reverse.
const BYTES_PER_REVERSE: u64 = 80;
/// A sample with more rows has its size estimated from a small one, before it is drawn.
const PILOT_ABOVE: u64 = 1 << 22;

/// A sample of distinct reachable pairs, in random order. Where every arc goes both ways at one
/// cost, (N, K) and (K, N) are one pair. On a directed graph they are two, but never stand in two
/// parts of a split, and excluding one excludes both.
///
/// The same seed gives the same pairs from the same table, on any machine and thread count.
///
/// ```
/// use hideseek::{Sample, Table};
///
/// # let table = Table::open("data/golden/runs.table")?;
/// let sample = Sample { count: 10, distance: Some(3..=3), ..Sample::default() };
/// for (n, k) in sample.draw(&table, &())?.parts.concat() {
///     assert_eq!(table.get(n, k)?.distance(), Some(3));
/// }
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sample {
    /// How many pairs to draw.
    pub count: u64,
    /// Decides which pairs are drawn. The default is a fresh one each time.
    pub seed: u64,
    /// Draw only pairs at these distances. [`Table::distances`] makes them from decimal ones.
    pub distance: Option<RangeInclusive<u64>>,
    /// Give every distance that occurs in the range the same number of pairs, give or take one.
    pub balance: bool,
    /// Draw none of these pairs.
    pub exclude: Vec<Exclusion>,
    /// The delimiter, the lines to skip and the decimal mark of the excluded files.
    pub dialect: DialectOptions,
    /// Divide the sample into parts that share no pair.
    pub split: Option<Split>,
    /// What else the parts must not share.
    pub split_by: SplitBy,
    /// Whether to write a split although [`Self::stale_parts`] stand beside it. They stay.
    pub force: bool,
    /// The format to write.
    pub format: Format,
    /// The fields to write, as in [`Lookup`](crate::Lookup).
    pub fields: Vec<Field>,
    /// Whether to leave a name as it is in CSV and TSV where a spreadsheet would run it.
    pub verbatim: bool,
    /// The most bytes that the files may take together.
    pub size_limit: u64,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
}

impl Default for Sample {
    fn default() -> Self {
        Self {
            count: 1000,
            // A forked child shares its parent's hash keys. Any program's floats hold 53 bits.
            seed: RandomState::new().hash_one((std::process::id(), SystemTime::now())) >> 11,
            distance: None,
            balance: false,
            exclude: Vec::new(),
            dialect: DialectOptions::default(),
            split: None,
            split_by: SplitBy::Pair,
            force: false,
            format: Format::Csv,
            fields: Vec::new(),
            verbatim: false,
            size_limit: DEFAULT_SIZE_LIMIT,
            threads: None,
        }
    }
}

/// What a [`Sample`] drew.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawn {
    /// The (N, K) pairs of each part of the split, or of the one part if there is none.
    pub parts: Vec<Vec<(u32, u32)>>,
    /// How many pairs that pass the filters were excluded.
    pub excluded: u64,
}

impl Sample {
    /// Draws the pairs.
    pub fn draw(&self, table: &Table, progress: &dyn Progress) -> Result<Drawn> {
        let draw = || self.draw_from(&self.population(table, progress)?, progress);
        on_threads(self.threads, || table.while_unchanged(draw))
    }

    /// Draws the sample and writes it to `path`, or else to standard output. The parts of a split
    /// of `d.csv` are named like `d.train.csv`.
    pub fn run(
        &self,
        table: &Table,
        path: Option<&Path>,
        progress: &dyn Progress,
    ) -> Result<Drawn> {
        let mut encoder = Encoder::new(table, self.format, &self.fields, self.verbatim)?;
        let outputs = self.outputs(path)?;
        let pool = thread_pool(self.threads)?;
        let population =
            pool.install(|| table.while_unchanged(|| self.population(table, progress)))?;
        encoder
            .describe(table.while_unchanged(|| self.metadata(table, population.excluded.len()))?);
        let (limit, at_once) = (outputs[0].limit(self.size_limit), rows_at_once(&encoder));
        let admit = |pairs: &[Pair]| {
            let typical = pairs.iter().copied().step_by(pairs.len().div_ceil(at_once).max(1));
            self.admit(limit, encoder.estimate(&Vec::from_iter(typical), self.count)?)
        };
        let draw = || {
            if self.count > PILOT_ABOVE {
                admit(&population.draw(at_once as u64, &mut Random::new(0), progress)?)?;
            }
            self.draw_from(&population, progress)
        };
        let drawn = pool.install(|| table.while_unchanged(draw))?;
        drop(population);
        admit(drawn.parts.iter().max_by_key(|pairs| pairs.len()).map_or(&[], |pairs| pairs))?;

        progress.start(self.count);
        let encode = |it: &[Pair]| encoder.answer(Batch { pairs: it.to_vec(), ..Batch::default() });
        let mut finished = Vec::new();
        for (pairs, output) in drawn.parts.iter().zip(outputs) {
            let writer = RowWriter::new(&encoder, &pool, output, self.size_limit)?;
            finished.push(writer.write_all(pairs.chunks(at_once), encode, progress)?);
        }
        // No part takes its name before all are written: a new training set beside an old test set
        // could share pairs with it.
        finished.iter_mut().try_for_each(Output::prepare)?;
        finished.into_iter().try_for_each(Output::commit)?;
        Ok(drawn)
    }

    fn outputs(&self, path: Option<&Path>) -> Result<Vec<Output>> {
        let outputs = match (&self.split, path) {
            (Some(split), Some(path)) => {
                let stale = if self.force { Vec::new() } else { self.stale_parts(path)? };
                Output::create_parts(path, &split.paths(path), &stale)?
            }
            (Some(_), None) => {
                let cause = "a split is several files";
                return Err(Error::advised(cause, "name them with {}", [Setting::Named("output")]));
            }
            (None, path) => vec![path.map_or(Ok(Output::stdout()), Output::create)?],
        };
        let excluded: Vec<&Path> = self.exclude.iter().filter_map(Exclusion::path).collect();
        keep_inputs(&excluded, outputs.iter().map(Output::location)).map(|()| outputs)
    }

    /// The parts of an earlier split of `path` that this one neither writes again nor excludes.
    /// They are named like its parts, and have the columns of those that it replaces, or else
    /// of any sample.
    pub fn stale_parts(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let Some(own) = self.split.as_ref().map(|split| split.paths(path)) else {
            return Ok(Vec::new());
        };
        refuse_url(path)?;
        let excluded = self.exclude.iter().filter_map(Exclusion::path);
        let known: Vec<&Path> = own.iter().map(PathBuf::as_path).chain(excluded).collect();
        let mut parts = parts_of(path, &known).map_err(Error::io("list the folder of", path))?;
        // Without an extension, `d.csv` is named like a part of `d`.
        parts
            .retain(|part| path.extension().is_some() || matches!(Format::of_path(part), Ok(None)));
        let earlier = own.iter().filter(|it| it.is_file()).find_map(|it| split::fields_of_part(it));
        let is_alike = |fields| earlier.as_ref().is_none_or(|earlier| *earlier == fields);
        parts.retain(|part| split::fields_of_part(part).is_some_and(is_alike));
        Ok(parts)
    }

    /// Counts the pairs that pass the filters, and fails if they are too few.
    fn population<'a>(&self, table: &'a Table, progress: &dyn Progress) -> Result<Population<'a>> {
        if self.split.is_none() && (self.force || self.split_by != SplitBy::Pair) {
            let setting =
                if self.force { Setting::On("force") } else { Setting::Named("split_by") };
            let settings = [Setting::Named("split"), setting];
            return Err(Error::advised("there are no parts", "give {}, or leave out {}", settings));
        }
        let window = table.window()?.without_ways();
        let distances = self.distance.clone().unwrap_or(0..=u64::MAX);
        let excluded = Excluded::read(self, &window, &distances, progress)?;
        let (count, scanned) = (self.count, window.clone());
        let near = |most_nodes| NearPairs::if_quicker(&window, &distances, most_nodes, progress);
        let method = if self.balance {
            let near = near(f64::INFINITY)?;
            let strata = Balanced::count(scanned, distances, near, count, &excluded, progress)?;
            Method::Balanced(Box::new(strata))
        } else if let Some(near) = near(Trials::break_even(&window, count))? {
            // This comes before the test of trials, whose lookups may each be a search.
            Method::Searched(Searched::count(near, count, &excluded, progress)?)
        } else if let Some(trials) =
            Trials::if_quicker(&window, &distances, count, &excluded, progress)?
        {
            Method::Trials(trials)
        } else if let Some(near) = near(f64::INFINITY)? {
            Method::Searched(Searched::count(near, count, &excluded, progress)?)
        } else {
            Method::Uniform(Uniform::count(scanned, distances, count, &excluded, progress)?)
        };
        Ok(Population { table, method, excluded })
    }

    fn draw_from(&self, population: &Population, progress: &dyn Progress) -> Result<Drawn> {
        let excluded = population.excluded.len();
        let drawn = (self.count + excluded) * (1 + u64::from(population.excluded.mirror.is_some()));
        let seeks_reverses = self.split.is_some() && reverses::are_linked(population.table);
        let pair_bytes = BYTES_PER_PAIR + if seeks_reverses { BYTES_PER_REVERSE } else { 0 };
        self.admit(Limit::of_memory(), drawn.saturating_mul(pair_bytes))?;
        let mut random = Random::new(self.seed);
        let pairs = population.draw(self.count, &mut random, progress)?;
        let mut parts = match &self.split {
            Some(split) => population.divide(pairs, split, self.split_by, &mut random, progress)?,
            None => vec![pairs],
        };
        if self.balance || self.split.is_some() {
            parts.iter_mut().for_each(|pairs| random.shuffle(pairs));
        }
        Ok(Drawn { parts, excluded })
    }

    fn admit(&self, limit: Limit, bytes: u64) -> Result<()> {
        limit.admit("the sample", bytes, |room| {
            Remedy::new("{} would fit", [Setting::to("count", room.fitting(self.count, 1.0))])
        })
    }
}
