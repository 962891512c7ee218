//! Sets of nodes: as people name them, and as indexes.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Bytes, Name, NameKind, Names};
use crate::error::{Error, Result};

/// Some nodes of a graph, or positions of the number line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeSet {
    /// Every node.
    #[default]
    All,
    /// The nodes whose names are whole numbers in this range, in the graph's order.
    Range(RangeInclusive<i64>),
    /// The nodes whose names are whole numbers, from this number up.
    From(i64),
    /// These nodes, in this order. A node that repeats is stored once, but gets a row or a column
    /// each time.
    List(Vec<Name<'static>>),
}

impl NodeSet {
    /// The list of these names.
    pub fn of<'a>(names: impl IntoIterator<Item = impl Into<Name<'a>>>) -> Self {
        Self::List(names.into_iter().map(|name| name.into().into_owned()).collect())
    }

    /// Fails if the set names a position above `max`.
    pub(crate) fn require_on_line(&self, max: u32) -> Result<()> {
        let highest = match self {
            Self::All => None,
            Self::Range(range) => Some(*range.end()),
            Self::From(first) => Some(*first),
            Self::List(list) => list.iter().filter_map(Name::as_integer).max(),
        };
        let beyond = highest.filter(|&highest| highest > max.into());
        beyond.map_or(Ok(()), |position| Err(Error::BeyondTable { position: position as u64, max }))
    }

    /// The indexes of the nodes that the set names.
    ///
    /// `All` and `From` take only the nodes that are among `available`. `unknown` makes the error
    /// for a name that no node has.
    pub(crate) fn resolve<B: Bytes>(
        &self,
        names: &Names<B>,
        available: &Nodes,
        unknown: impl Fn(&Name) -> Error,
    ) -> Result<Nodes> {
        let find = |name: &Name| names.find(name)?.ok_or_else(|| unknown(name));
        let nodes = match self {
            Self::All => available.clone(),
            Self::From(first) => named_within(*first..=i64::MAX, names, available)?,
            Self::Range(open) if *open.start() == i64::MIN => {
                named_within(open.clone(), names, available)?
            }
            Self::Range(range) => named_within(range.clone(), names, &(0..names.len).into())?,
            Self::List(list) => list.iter().map(find).collect::<Result<Vec<_>>>()?.into(),
        };
        if nodes.is_empty() {
            return Err(Error::invalid("the set of nodes is empty"));
        }
        Ok(nodes)
    }
}

/// The nodes of `among` whose names are whole numbers in `range`.
fn named_within<B: Bytes>(
    range: RangeInclusive<i64>,
    names: &Names<B>,
    among: &Nodes,
) -> Result<Nodes> {
    match names.kind {
        NameKind::Text => {
            Err(Error::invalid("a range needs numbered nodes, and this graph's names are text"))
        }
        NameKind::Counted => {
            let node =
                |name: i128| (name - i128::from(names.first)).clamp(0, names.len.into()) as u32;
            Ok(among.within(node((*range.start()).into())..node(i128::from(*range.end()) + 1)))
        }
        NameKind::Integers => {
            let mut chosen = Vec::new();
            for node in among.iter() {
                let name = names.name(node)?.as_integer();
                chosen.extend(name.filter(|name| range.contains(name)).map(|_| node));
            }
            Ok(chosen.into())
        }
    }
}

/// The indexes of some nodes, in order. A node's place in that order is its rank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nodes {
    /// Without a `list`, the nodes themselves. With a `list`, the part of it that holds the nodes.
    range: Range<u32>,
    /// Slices share this list. Consecutive, rising nodes need none.
    list: Option<Arc<[u32]>>,
}

impl Nodes {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    /// The indexes, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u32> + DoubleEndedIterator + Clone {
        (0..self.len() as u32).map(|rank| self.at(rank))
    }

    /// The node that has `rank`.
    #[inline]
    pub(crate) fn at(&self, rank: u32) -> u32 {
        let place = self.range.start + rank;
        self.list.as_ref().map_or(place, |list| list[place as usize])
    }

    /// The nodes, if they are consecutive and rising.
    pub(crate) fn as_range(&self) -> Option<Range<u32>> {
        self.list.is_none().then(|| self.range.clone())
    }

    /// The shortest range that holds all the nodes.
    pub(crate) fn span(&self) -> Range<u32> {
        self.as_range().unwrap_or_else(|| {
            self.iter().min().unwrap_or(0)..self.iter().max().map_or(0, |last| last + 1)
        })
    }

    /// The nodes at these ranks.
    pub(crate) fn slice(&self, ranks: Range<u32>) -> Self {
        let range = self.range.start + ranks.start..self.range.start + ranks.end;
        Self { range, list: self.list.clone() }
    }

    /// The nodes that lie in the range `nodes`, in their order.
    pub(crate) fn within(&self, nodes: Range<u32>) -> Self {
        match self.as_range() {
            Some(own) => (own.start.max(nodes.start)..own.end.min(nodes.end)).into(),
            None => self.iter().filter(|node| nodes.contains(node)).collect::<Vec<_>>().into(),
        }
    }

    pub(crate) fn sorted(&self) -> Self {
        let Some(list) = &self.list else { return self.clone() };
        let mut sorted = list[self.range.start as usize..self.range.end as usize].to_vec();
        sorted.sort_unstable();
        sorted.into()
    }

    /// The nodes as ranges of consecutive ones.
    pub(crate) fn stretches(&self) -> Vec<Range<u32>> {
        let Some(list) = &self.list else { return vec![self.range.clone()] };
        let stretches =
            list[self.range.start as usize..self.range.end as usize].chunk_by(|a, b| a + 1 == *b);
        stretches.map(|stretch| stretch[0]..stretch[0] + stretch.len() as u32).collect()
    }

    /// Whether `node` is among these nodes, which must be sorted.
    pub(crate) fn contains(&self, node: u32) -> bool {
        let places = self.range.start as usize..self.range.end as usize;
        let is_listed = |list: &Arc<[u32]>| list[places].binary_search(&node).is_ok();
        self.list.as_ref().map_or(self.range.contains(&node), is_listed)
    }

    /// The nodes without repeats. Each keeps the place where it first occurs.
    pub(crate) fn distinct(&self) -> Self {
        if self.list.is_none() {
            return self.clone();
        }
        let span = self.span();
        let mut is_seen = vec![false; span.len()];
        let is_new =
            |&node: &u32| !std::mem::replace(&mut is_seen[(node - span.start) as usize], true);
        self.iter().filter(is_new).collect::<Vec<_>>().into()
    }

    /// For each of these nodes, its rank in `distinct`, which must hold them all.
    pub(crate) fn ranks_among(&self, distinct: &Self) -> Vec<usize> {
        let ranks: HashMap<u32, usize> = distinct.iter().zip(0..).collect();
        self.iter().map(|node| ranks[&node]).collect()
    }
}

impl From<Range<u32>> for Nodes {
    fn from(range: Range<u32>) -> Self {
        Self { range, list: None }
    }
}

impl From<Vec<u32>> for Nodes {
    fn from(list: Vec<u32>) -> Self {
        let (first, len) = (list.first().copied().unwrap_or(0), list.len() as u32);
        match first.checked_add(len).map(|end| first..end) {
            Some(range) if range.clone().eq(list.iter().copied()) => range.into(),
            _ => Self { range: 0..len, list: Some(list.into()) },
        }
    }
}

impl From<Nodes> for Vec<u32> {
    fn from(nodes: Nodes) -> Self {
        nodes.iter().collect()
    }
}
