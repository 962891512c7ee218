//! Searches of a table's own graph. They give what its layout does not store, or gives more slowly.
//!
//! | File | Job |
//! |---|---|
//! | `arcs` | The graph in the file, as the search from both ends sees it |
//! | `pruning`, `onward_arcs` | The nodes and the arcs that a long job need not search |
//! | `pair` | One pair's distance, ways or second cost, by that search |
//! | `shared_rows` | One plain search in its place, where many pairs share an end |
//! | `fastest_routes` | The nodes of all fastest routes of a pair |
//! | `stored_pair` | A pair whose route is walked, with what the table knows of the nodes on the way |
//! | `batches`, `scan` | A rectangle of pairs, by the kernels |
//! | `tally` | How many of a rectangle's pairs lie at each distance |
//! | `choice`, `sample` | Whether those kernels are quicker than the layout, and what a pair's search takes |

mod arcs;
mod batches;
mod choice;
mod fastest_routes;
mod onward_arcs;
mod pair;
mod pruning;
mod sample;
mod scan;
mod shared_rows;
mod stored_pair;
mod tally;

pub(crate) use batches::Fields;
pub(crate) use pair::SearchCache;
pub(crate) use scan::SearchScan;
pub(crate) use stored_pair::StoredPair;
