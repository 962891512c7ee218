//! What a user should hear about a graph that has been read.

use std::hash::BuildHasher;

use unicode_normalization::UnicodeNormalization;

use super::{NameKind, Network};

/// What reading a [`Network`] has come across.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportNotes {
    /// The first word and its line, where a few words have turned numbered nodes into text.
    pub first_word: Option<(String, u64)>,
    /// Whether the costs had to be rounded to fit, and that has changed one by more than a
    /// billionth of itself. No cost has changed by more than a millionth. [`Network::decimals`]
    /// gives the places.
    pub is_rounded: bool,
    /// The same for the second costs, whose places [`Network::second_decimals`] gives.
    pub is_second_cost_rounded: bool,
    /// Whether the costs seem to be computed floats, which cannot tell which routes tie: three times
    /// 0.333333333333333 is not 1. That holds if a cost with a fraction has over 12 significant
    /// digits, or if the costs were rounded unasked. It never holds where `decimals` was given.
    pub has_computed_costs: bool,
    /// How many edges were left out, since their cost is infinite.
    pub infinite_edges: u64,
}

impl Network {
    /// What reading the graph has come across.
    pub fn notes(&self) -> &ImportNotes {
        &self.notes
    }

    /// The groups of nodes whose names differ only in case or Unicode form, in the nodes' order.
    pub fn lookalikes(&self) -> Vec<Vec<u32>> {
        let folded = |node: u32| {
            let name = self.name(node).map(|name| name.to_string()).unwrap_or_default();
            if name.is_ascii() {
                return name.to_ascii_lowercase();
            }
            name.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfkc().collect()
        };
        let nodes = 0..if self.names.kind == NameKind::Text { self.nodes() } else { 0 };
        let hasher = foldhash::quality::RandomState::default();
        let mut hashed: Vec<(u64, u32)> =
            nodes.map(|node| (hasher.hash_one(folded(node)), node)).collect();
        hashed.sort_unstable();
        let groups = hashed
            .chunk_by(|a, b| a.0 == b.0 && folded(a.1) == folded(b.1))
            .filter(|it| it.len() > 1);
        let mut groups: Vec<Vec<u32>> =
            groups.map(|group| group.iter().map(|it| it.1).collect()).collect();
        groups.sort_unstable();
        groups
    }
}
