//! A table described in the user's terms: nodes by name, and distances in the unit of the costs.

use serde::Serialize;

use super::{Extreme, Table, Wanted};
use crate::error::{Error, Result};
use crate::graph::{Decimal, Name};
use crate::support::progress::Progress;

/// The most pairs that [`Table::info`] sums up, in a layout that computes each answer as it is
/// read. Summing that many takes a few seconds.
const MOST_SUMMED: u64 = 1_000_000_000;

/// What a table holds. A figure that does not apply to it, or was not worked out, is `None`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The version of the file's format.
    pub format_version: u32,
    /// The highest position of the number line.
    pub max: Option<u32>,
    /// The moves on the number line.
    pub moves: Option<String>,
    /// The highest position that a route may visit.
    pub ceiling: Option<u32>,
    /// The number of nodes, or of positions up to `max`.
    pub nodes: u32,
    /// The number of arcs between them. An undirected edge is two.
    pub arcs: u64,
    /// The number of sources.
    pub sources: usize,
    /// The number of targets.
    pub targets: usize,
    /// Whether the table holds ways.
    pub counts: bool,
    /// Whether it holds second costs. JSON has this key only if it does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub second_cost: bool,
    /// The same for the ids of its edges.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edge_ids: bool,
    /// How the answers are stored.
    pub storage: String,
    /// Sources times targets.
    pub pairs: u64,
    /// The stored runs.
    pub runs: Option<u64>,
    /// The size of the file or the folder.
    pub bytes: u64,
    /// The number of parts of a folder.
    pub parts: Option<u32>,
    /// The parts that [do not open](Table::missing_parts). If there are any, the figures below are
    /// `None`.
    pub missing_parts: Vec<u32>,
    /// The sum of the distances of the reachable pairs.
    pub distance_sum: Option<Decimal>,
    /// The sum of the ways.
    pub ways_sum: Option<u128>,
    /// The largest distance.
    pub max_distance: Option<Decimal>,
    /// The most ways.
    pub max_ways: Option<u64>,
    /// The pairs with no route.
    pub unreachable_pairs: Option<u64>,
    /// The first pair at the largest distance.
    pub hardest_pair: Option<NamedExtreme>,
    /// The first pair with the most ways.
    pub most_ways_pair: Option<NamedExtreme>,
}

/// An [`Extreme`] with its nodes by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NamedExtreme {
    /// The distance or the ways.
    pub value: Decimal,
    /// The source.
    pub n: Name<'static>,
    /// The target.
    pub k: Name<'static>,
}

impl Table {
    /// Describes the table, with the figures of [`Table::stats`]. A table that works its answers out
    /// as they are read is described without those figures, if it has over 10^9 pairs; see
    /// [`Table::info_with_sums`].
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// assert_eq!(table.info(&())?.moves.as_deref(), Some("x-1,x+1,x*2"));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn info(&self, progress: &dyn Progress) -> Result<Info> {
        self.describe(MOST_SUMMED, progress)
    }

    /// Describes the table as [`Table::info`] does, but sums up all pairs however long that takes.
    pub fn info_with_sums(&self, progress: &dyn Progress) -> Result<Info> {
        self.describe(u64::MAX, progress)
    }

    fn describe(&self, most_summed: u64, progress: &dyn Progress) -> Result<Info> {
        let sides = self.while_unchanged(|| Ok([self.sources()?, self.targets()?]))?;
        let [sources, targets] = sides.map(|side| side.distinct().len());
        let pairs = sources as u64 * targets as u64;
        let sum = || {
            let ways = !self.may_have_free_cycle();
            let window = self.window()?.wanting(Wanted { ways, ..Wanted::ALL });
            match window.stats(progress) {
                Err(Error::TooManyWays { .. }) => window.without_ways().stats(progress),
                stats => stats,
            }
        };
        let missing_parts = self.missing_parts();
        let is_quick = pairs <= most_summed || !self.computes_answers();
        let is_summed = is_quick && missing_parts.is_empty();
        let summed = is_summed.then(|| self.while_unchanged(sum)).transpose()?;
        let stats = summed.unwrap_or_default();
        let named = |extreme: Option<Extreme>, places| -> Result<_> {
            let Some(Extreme { value, n, k }) = extreme else { return Ok(None) };
            let (n, k) = self.while_unchanged(|| Ok((self.name(n)?, self.name(k)?)))?;
            let value = Decimal { units: value.into(), places };
            Ok(Some(NamedExtreme { value, n: n.into_owned(), k: k.into_owned() }))
        };
        let rules = self.header().rules.as_ref();
        Ok(Info {
            format_version: self.format_version(),
            max: rules.map(|_| self.max()),
            moves: rules.map(|rules| rules.moves.to_string()),
            ceiling: self.rules().ceiling,
            nodes: self.nodes(),
            arcs: self.arcs(),
            sources,
            targets,
            counts: self.has_counts(),
            second_cost: self.has_second_cost(),
            edge_ids: self.has_edge_ids(),
            storage: self.storage().to_string(),
            pairs,
            runs: (stats.runs > 0).then_some(stats.runs),
            bytes: self.bytes(),
            parts: self.parts(),
            missing_parts,
            distance_sum: summed.map(|stats| self.decimal(stats.distance_sum)),
            ways_sum: stats.ways_sum,
            max_distance: stats.hardest.map(|extreme| self.decimal(extreme.value)),
            max_ways: stats.most_ways.map(|extreme| extreme.value),
            unreachable_pairs: summed.map(|stats| stats.unreachable_pairs),
            hardest_pair: named(stats.hardest, self.decimals())?,
            most_ways_pair: named(stats.most_ways, 0)?,
        })
    }
}
