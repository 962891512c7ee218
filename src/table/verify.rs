//! Checks a table against its checksums, and against plain searches.

use rayon::prelude::*;

use crate::cells::Cell;
use crate::error::Result;
use crate::graph::{Decimal, Graph, Nodes};
use crate::search::{PlainSearch, SecondCostSearch};
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::table::{Table, Wanted, Window};

/// About how many arcs the sampled searches may follow.
const ARC_BUDGET: usize = 1 << 27;
/// The bounds on the number of sampled searches, whatever [`ARC_BUDGET`] allows.
const FEWEST_SEARCHES: usize = 8;
const MOST_SEARCHES: usize = 256;

/// Which answers [`Table::verify`] searches again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coverage {
    /// All answers of up to 256 sources, drawn with this seed. A table with fewer targets than
    /// sources has its targets drawn instead.
    Sample {
        /// Chooses the sources.
        seed: u64,
    },
    /// Every pair.
    Full,
}

impl Table {
    /// Checks every checksum, and compares stored answers with a plain search. Returns the number
    /// of pairs that it compared, which is 0 in a table that stores no answers.
    pub fn verify(&self, coverage: Coverage, progress: &dyn Progress) -> Result<u64> {
        self.while_unchanged(|| {
            self.check_all()?;
            let (window, graph) = (self.window()?, self.graph_with_second_costs()?);
            if self.searches_for(Wanted::DISTANCES) {
                return Ok(0);
            }
            let is_backward = window.targets.len() < window.sources.len()
                || (coverage == Coverage::Full && are_columns_quicker(&window));
            let lines = SearchLines { window: &window, is_backward };
            let ranks = match coverage {
                Coverage::Full => (0..lines.count()).collect(),
                Coverage::Sample { seed } => {
                    let affordable = ARC_BUDGET / graph.arcs_per_search();
                    sample_ranks(
                        seed,
                        affordable.clamp(FEWEST_SEARCHES, MOST_SEARCHES),
                        lines.count(),
                    )
                }
            };
            let second_ranks = if self.has_second_cost() { &ranks[..] } else { &[] };
            progress.start((ranks.len() + second_ranks.len()) as u64);
            if let Some(mismatch) = lines.compare(&graph, &ranks, progress)? {
                return Err(self.damaged(mismatch.describe(self)));
            }
            second_ranks.par_iter().try_for_each(|&rank| {
                match lines.compare_second_costs(&graph, rank)? {
                    Some(mismatch) => Err(self.damaged(mismatch)),
                    None => progress.step(1),
                }
            })?;
            Ok(ranks.len() as u64 * lines.line(0).pairs())
        })
    }
}

/// Whether the layout gives all pairs to one target sooner than all pairs from one source.
fn are_columns_quicker(Window { table, sources, targets, .. }: &Window) -> bool {
    let speed = |sides| table.header().layout.scan_cost(table, sides).pairs_per_step_by_runs;
    let (one_source, one_target) = (sources.slice(0..1), targets.slice(0..1));
    speed([sources, &one_target]) > speed([&one_source, targets])
}

/// Up to `count` distinct numbers below `len`, in rising order. Half are drawn uniformly. The other
/// half are roughly log-uniform, since the few low positions have the most intricate answers.
pub(crate) fn sample_ranks(seed: u64, count: usize, len: u32) -> Vec<u32> {
    if count >= len as usize {
        return (0..len).collect();
    }
    let (mut random, len) = (Random::new(seed), u64::from(len));
    let mut chosen = random.distinct(count as u64 / 2, len);
    for _ in 0..count / 2 {
        let octave = random.below(u64::from(len.ilog2()) + 1);
        chosen.push(random.below(len >> octave));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen.into_iter().map(|rank| rank as u32).collect()
}

/// A window cut into *lines*, each of which one search can check. A line is one source's row, or
/// with `is_backward` one target's column. A line's *rank* is its place in the window.
pub(crate) struct SearchLines<'a> {
    pub window: &'a Window<'a>,
    pub is_backward: bool,
}

impl<'a> SearchLines<'a> {
    pub fn count(&self) -> u32 {
        (if self.is_backward { &self.window.targets } else { &self.window.sources }).len() as u32
    }

    pub fn line(&self, rank: u32) -> Window<'a> {
        let Window { sources, targets, .. } = self.window;
        match self.is_backward {
            true => self.window.slice(0..sources.len() as u32, rank..rank + 1),
            false => self.window.slice(rank..rank + 1, 0..targets.len() as u32),
        }
    }

    /// The node that `line` is searched from, and the nodes at the other end of its pairs.
    pub fn ends<'b>(&self, line: &'b Window) -> (u32, &'b Nodes) {
        match self.is_backward {
            true => (line.targets.at(0), &line.sources),
            false => (line.sources.at(0), &line.targets),
        }
    }

    /// Compares the lines at `ranks` with plain searches of `graph`, on the current rayon pool.
    /// Returns the first mismatch in the order of `ranks`.
    pub fn compare(
        &self,
        graph: &Graph,
        ranks: &[u32],
        progress: &dyn Progress,
    ) -> Result<Option<Mismatch>> {
        let compare = |scratch: &mut _, &rank: &u32| {
            let mismatch = self.compare_line(scratch, rank)?;
            progress.step(1).map(|()| mismatch)
        };
        let outcomes = ranks.par_iter().map_init(|| self.scratch(graph), compare);
        outcomes.find_map_first(Result::transpose).transpose()
    }

    /// What one thread needs for [`Self::compare_line`]: a search, and room for a stored line.
    pub fn scratch(&self, graph: &Graph) -> (PlainSearch, Vec<Cell>) {
        let searched = graph.reversed_if(self.is_backward);
        (PlainSearch::new(&searched), Vec::new())
    }

    /// Compares one line with a plain search, on this thread.
    pub fn compare_line(
        &self,
        (search, stored): &mut (PlainSearch, Vec<Cell>),
        rank: u32,
    ) -> Result<Option<Mismatch>> {
        let line = self.line(rank);
        stored.resize(line.pairs() as usize, Cell::UNREACHABLE);
        // Labels may hold pairs whose ways overflow. The plain search saturates at the same value.
        let allows_overflow = true;
        line.clone().fill_as_stored(stored, allows_overflow)?;
        let (origin, others) = self.ends(&line);
        let found = search.row(origin);
        let mut cells = (0..).zip(others.iter().zip(&*stored));
        let wrong = cells.find(|&(_, (node, given))| *given != found[node as usize]);
        Ok(wrong.map(|(at, (node, &given))| Mismatch {
            pair: line.pair_at(at),
            given,
            right: found[node as usize],
        }))
    }

    /// Compares the second costs of one line with a plain search, if `graph` has second costs.
    /// Returns words for the first mismatch.
    pub fn compare_second_costs(&self, graph: &Graph, rank: u32) -> Result<Option<String>> {
        let searched = graph.reversed_if(self.is_backward);
        let Some(mut search) = SecondCostSearch::new(&searched) else { return Ok(None) };
        let line = self.line(rank).without_searches().wanting(Wanted::SECOND_COSTS);
        if line.table.searches_for(Wanted::SECOND_COSTS) {
            return Ok(None);
        }
        let mut stored = vec![Cell::UNREACHABLE; line.pairs() as usize];
        line.fill(&mut stored, |cell| Cell { ways: cell.ways.min(1), ..cell })?;
        let (origin, others) = self.ends(&line);
        search.run(origin);
        let mut cells = (0..).zip(stored.into_iter().zip(others.iter().map(|it| search.cell(it))));
        Ok(cells.find(|(_, (given, right))| given != right).map(|(at, (given, right))| {
            let ((n, k), places) = (line.pair_at(at), line.table.second_decimals().unwrap_or(0));
            let [given, right] = [given, right].map(|cell| match cell.ways {
                0 => "no route".to_owned(),
                _ => format!("the second cost {}", Decimal { units: cell.distance.into(), places }),
            });
            contradiction([n, k].map(|node| shown(line.table, node)), given, right)
        }))
    }
}

/// An answer that differs from the plain search's.
pub(crate) struct Mismatch {
    pub pair: (u32, u32),
    /// The table's answer.
    pub given: Cell,
    /// The plain search's answer.
    pub right: Cell,
}

impl Mismatch {
    pub fn describe(&self, table: &Table) -> String {
        self.in_words(table.decimals(), |node| shown(table, node))
    }

    /// Describes the mismatch without a table. Distances have `places` decimal places.
    pub fn in_words(&self, places: u8, name: impl Fn(u32) -> String) -> String {
        let [given, right] = [self.given, self.right].map(|cell| match cell.ways {
            0 => "no route".to_owned(),
            ways => format!(
                "distance {} and {ways} ways",
                Decimal { units: cell.distance.into(), places }
            ),
        });
        contradiction([self.pair.0, self.pair.1].map(name), given, right)
    }
}

fn shown(table: &Table, node: u32) -> String {
    table.name(node).map_or(node.to_string(), |name| name.shown())
}

fn contradiction([n, k]: [String; 2], given: String, right: String) -> String {
    format!("from {n} to {k} it has {given}, where a plain search finds {right}")
}
