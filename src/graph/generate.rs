//! Seeded graphs for benchmarks, the same on every machine.

use std::str::FromStr;

use super::Network;
use super::adjacency::Triple;
use crate::error::{Error, Result, quoted};
use crate::support::progress::checkpoint_at;
use crate::support::random::Random;

/// How many edges there are for each node, in both the Graph500 and the GAP benchmark.
const EDGE_FACTOR: u64 = 16;
/// The share of junctions that have a road both to the north and to the west.
const TWO_ROADS_PERCENT: u64 = 40;
const LONGEST_ROAD: u64 = 1000;

/// A kind and size of undirected graph, whose nodes are numbered from 0 in random order.
///
/// ```
/// let graph = "kron:10".parse::<hideseek::Generator>()?.generate(1)?;
/// assert_eq!(graph.nodes(), 1024);
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Generator {
    /// `kron:SCALE`: Graph500's Kronecker graph, with 2^SCALE nodes and 16 times as many edges.
    Kron(u32),
    /// `urand:SCALE`: as many nodes and edges, with the ends drawn uniformly, as in GAP.
    Urand(u32),
    /// `roads:SIDE`: a connected square grid that has 70% of its edges, at costs from 1 to 1000.
    Roads(u32),
}

impl Generator {
    /// The graph for `seed`. A graph that would exceed the limits or the memory is refused at once.
    pub fn generate(self, seed: u64) -> Result<Network> {
        let (nodes, most_edges) = match self {
            Self::Kron(scale @ 1..=25) | Self::Urand(scale @ 1..=25) => {
                (1 << scale, EDGE_FACTOR << scale)
            }
            Self::Roads(side @ 1..=10_000) => (side * side, 2 * u64::from(side * side)),
            Self::Roads(_) => {
                return Err(Error::invalid(
                    "the size of `roads` is the side of its grid, from 1 to 10000",
                ));
            }
            _ => {
                return Err(Error::invalid("the size S gives 2^S nodes, and must be from 1 to 25"));
            }
        };
        Network::check_size(nodes.into(), most_edges)?;
        let random = &mut Random::new(seed);
        let mut ids: Vec<u32> = (0..nodes).collect();
        random.shuffle(&mut ids);
        let mut edges: Vec<Triple> = match self {
            Self::Kron(scale) => drawn(most_edges, || kronecker(scale, random)),
            Self::Urand(_) => drawn(most_edges, || uniform(nodes, random)),
            Self::Roads(side) => roads(side, random),
        }?;
        for (turn, (from, to, _)) in edges.iter_mut().enumerate() {
            checkpoint_at(turn)?;
            (*from, *to) = (ids[*from as usize], ids[*to as usize]);
        }
        Network::numbered(nodes, &edges, false)
    }
}

fn drawn(count: u64, mut draw: impl FnMut() -> Triple) -> Result<Vec<Triple>> {
    let mut edges = Vec::with_capacity(count as usize);
    for turn in 0..count as usize {
        checkpoint_at(turn)?;
        edges.push(draw());
    }
    Ok(edges)
}

/// Draws one edge by the R-MAT method (Chakrabarti, Zhan and Faloutsos, 2004). It picks a quarter
/// of the adjacency matrix `scale` times over, with Graph500's odds of 0.57, 0.19, 0.19 and 0.05.
fn kronecker(scale: u32, random: &mut Random) -> Triple {
    // One random number gives this many picks, of two decimal digits each.
    const PICKS_PER_DRAW: u32 = 7;
    let (mut from, mut to, mut draw) = (0, 0, 0);
    for level in 0..scale {
        draw = match level % PICKS_PER_DRAW {
            0 => random.below(100u64.pow(PICKS_PER_DRAW)),
            _ => draw / 100,
        };
        let quarter: u32 = [57, 76, 95].map(|start| u32::from(draw % 100 >= start)).iter().sum();
        (from, to) = (2 * from + quarter / 2, 2 * to + quarter % 2);
    }
    (from, to, 1)
}

fn uniform(nodes: u32, random: &mut Random) -> Triple {
    (random.below(nodes.into()) as u32, random.below(nodes.into()) as u32, 1)
}

/// The edges of a square grid. Every junction but the first has a road to the north or to the west,
/// so the grid is connected.
fn roads(side: u32, random: &mut Random) -> Result<Vec<Triple>> {
    let mut edges = Vec::new();
    for node in 1..side * side {
        checkpoint_at(node as usize)?;
        let mut neighbours = [node.checked_sub(side), (node % side > 0).then(|| node - 1)];
        random.shuffle(&mut neighbours);
        let count = if random.below(100) < TWO_ROADS_PERCENT { 2 } else { 1 };
        let chosen = neighbours.into_iter().flatten().take(count);
        edges.extend(chosen.map(|next| (node, next, 1 + random.below(LONGEST_ROAD))));
    }
    Ok(edges)
}

impl FromStr for Generator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once(':').map(|(kind, size)| (kind, size.parse())) {
            Some(("kron", Ok(scale))) => Ok(Self::Kron(scale)),
            Some(("urand", Ok(scale))) => Ok(Self::Urand(scale)),
            Some(("roads", Ok(side))) => Ok(Self::Roads(side)),
            _ => Err(Error::invalid(format!(
                "{} is not kron:SCALE, urand:SCALE or roads:SIDE, as in kron:14",
                quoted(text.as_bytes())
            ))),
        }
    }
}
