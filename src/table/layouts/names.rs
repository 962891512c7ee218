//! What the layouts are called: in a header, in a build's options, and in what a table says of itself.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::support::choice::Choice;

/// Four letters that name a layout or a section in a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tag(pub [u8; 4]);

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quoted(&self.0))
    }
}

/// How a table stores its answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// Runs along N, for each K.
    Runs,
    /// Runs along K, for each N.
    TransposedRuns,
    /// A bit-packed cell for each pair, in format 1. Builds write tiles in its place.
    Cells,
    /// Bit-packed tiles of 64 near sources by 64 near targets.
    Tiles,
    /// Each node's routes to a few hubs, for a graph with small separators.
    Labels,
    /// Each node's distances to some well-connected nodes, for a small world. Ways take a search.
    Landmarks,
    /// No answers. Each is found by a search of the graph.
    Search,
}

impl fmt::Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Runs => "runs",
            Self::TransposedRuns => "transposed runs",
            Self::Cells => "cells",
            Self::Tiles => "tiles",
            Self::Labels => "labels",
            Self::Landmarks => "landmarks",
            Self::Search => "search",
        })
    }
}

/// How a build stores its answers. Every layout gives the same answers and the same routes.
// The plan of a folder stores the variant's number, so a new variant goes last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LayoutChoice {
    /// Runs where they suit, labels where those beat tiles, landmarks where tiles would be too
    /// large, and else tiles. It never takes [`Self::Search`].
    #[default]
    Auto,
    /// For every pair of a number line whose answers compress.
    Runs,
    /// For anything, with a lookup in constant time. They grow with the pairs.
    Tiles,
    /// For a graph with small separators, such as roads. They grow with the nodes.
    Labels,
    /// For a social, citation or web graph whose edges all cost the same. They hold the distances,
    /// and a search finds the rest.
    Landmarks,
    /// For any graph. It stores no answers, and so builds at once. Each answer takes a search.
    Search,
}

impl LayoutChoice {
    /// Whether it asks for an index of the whole graph. Making one always takes a pool of threads,
    /// and storing fewer pairs does not make it smaller.
    pub(crate) fn indexes_every_node(self) -> bool {
        match self {
            Self::Auto | Self::Runs | Self::Tiles | Self::Search => false,
            Self::Labels | Self::Landmarks => true,
        }
    }

    /// Whether it stores no ways, and counts them by a search when they are asked for.
    pub(crate) fn searches_for_ways(self) -> bool {
        matches!(self, Self::Landmarks | Self::Search)
    }
}

impl Choice for LayoutChoice {
    const ALL: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("runs", Self::Runs),
        ("tiles", Self::Tiles),
        ("labels", Self::Labels),
        ("landmarks", Self::Landmarks),
        ("search", Self::Search),
    ];
}
