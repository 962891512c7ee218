//! The forms in which answers travel from a search to a table, and from a table to its readers.
//!
//! | Form | Holds |
//! |---|---|
//! | [`Cell`] | One pair's distance and ways. Users get it as an [`Answer`]. |
//! | [`runs`] | Stretches of adjacent pairs on the number line, whose distances change evenly |
//! | [`lanes`] | The cells from up to 64 sources, side by side |

pub(crate) mod lanes;
pub(crate) mod runs;

/// The answer to one query (N, K).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// No sequence of moves leads from N to K.
    Unreachable,
    /// K can be reached from N.
    Reachable {
        /// The least total cost of the moves.
        distance: u64,
        /// How many move sequences cost that much, or `None` in a table built without counts.
        ways: Option<u64>,
    },
}

impl Answer {
    /// The distance, or `None` for an unreachable pair.
    pub fn distance(self) -> Option<u64> {
        match self {
            Self::Unreachable => None,
            Self::Reachable { distance, .. } => Some(distance),
        }
    }

    /// The ways: 0 for an unreachable pair, `None` where the table did not count them.
    pub fn ways(self) -> Option<u64> {
        match self {
            Self::Unreachable => Some(0),
            Self::Reachable { ways, .. } => ways,
        }
    }
}

/// An answer as kernels produce it.
///
/// An unreachable pair is all zeros. A search without counts gives every other pair one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Zeroable)]
pub struct Cell {
    /// The least total cost of the moves.
    pub distance: u64,
    /// How many move sequences cost that much, saturating at [`Cell::TOO_MANY_WAYS`].
    pub ways: u64,
}

impl Cell {
    /// The cell of a pair with no route.
    pub const UNREACHABLE: Self = Self { distance: 0, ways: 0 };
    /// The cell of N = K.
    pub const SOURCE: Self = Self { distance: 0, ways: 1 };
    /// Marks a count that overflowed. It stops a build, and is never stored.
    pub const TOO_MANY_WAYS: u64 = u64::MAX;

    /// The cell for a distance, or for a second cost in its place. `None` means no route.
    pub(crate) fn without_ways(distance: Option<u64>) -> Self {
        distance.map_or(Self::UNREACHABLE, |distance| Self { distance, ways: 1 })
    }

    /// Whether any route exists.
    pub fn is_reachable(self) -> bool {
        self.ways != 0
    }

    pub(crate) fn to_answer(self, counted: bool) -> Answer {
        if self.is_reachable() {
            Answer::Reachable { distance: self.distance, ways: counted.then_some(self.ways) }
        } else {
            Answer::Unreachable
        }
    }
}
