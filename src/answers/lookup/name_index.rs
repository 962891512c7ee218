//! A quicker index of a graph's plain names, for a job with many queries.
//!
//! The table's own index takes four reads from memory for a name, each waiting for the last. A plain
//! name is spelled alike in any cell, so it is found and written as it stands. What is not found
//! here is left to the table's index.

use foldhash::HashMap;

use crate::error::Result;
use crate::formats::is_plain_cell;
use crate::graph::{NameKind, Names};
use crate::rows::{BATCH_ROWS, CellBatch, ChosenCell};
use crate::support::slices::bytes_at;
use crate::table::{Array, Table};

/// With more nodes the index would take over 64 MiB.
const NODE_LIMIT: u32 = 900_000;
/// How many bytes of queries it takes, for each node, before the index pays for itself.
const BYTES_PER_NODE: u64 = 64;
/// A [`Key`] holds all of a name up to this length, which any integer is below.
const KEY_BYTES: u32 = 24;

/// The first, middle and last bytes of a name, and its length. Packing leaves room for the node
/// in the same 32 bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(Rust, packed(4))]
struct Key(u64, u64, u64, u32);

pub(crate) struct NameIndex<'a> {
    names: Names<Array<'a>>,
    nodes: HashMap<Key, u32>,
}

impl<'a> NameIndex<'a> {
    pub fn is_worth_making(table: &Table, query_bytes: u64) -> bool {
        table.names().kind != NameKind::Counted
            && table.nodes() <= NODE_LIMIT
            && query_bytes >= BYTES_PER_NODE * u64::from(table.nodes())
    }

    pub fn new(table: &'a Table) -> Result<Self> {
        let mut nodes = HashMap::default();
        nodes.reserve(table.nodes() as usize);
        for node in 0..table.nodes() {
            let name = table.name(node)?.to_string();
            nodes.extend(is_plain_cell(name.as_bytes()).then(|| (key(name.as_bytes()), node)));
        }
        Ok(Self { names: table.names(), nodes })
    }

    /// The two nodes of each row, if it has both.
    pub fn find(&self, cells: &CellBatch) -> [Option<(u32, u32)>; BATCH_ROWS] {
        let (mut keys, mut found) = ([[Key(0, 0, 0, 0); 2]; BATCH_ROWS], [None; BATCH_ROWS]);
        // The lengths of names cannot be predicted. Without them, the waits for memory overlap.
        for (keys, row) in keys.iter_mut().zip(cells.rows()) {
            *keys = [key(&row.cells[0].text), key(&row.cells[1].text)];
        }
        for ((pair, [n, k]), row) in found.iter_mut().zip(&keys).zip(cells.rows()) {
            *pair = self.node(n, &row.cells[0]).zip(self.node(k, &row.cells[1]));
        }
        found
    }

    #[inline(always)]
    fn node(&self, key: &Key, cell: &ChosenCell) -> Option<u32> {
        let node = *self.nodes.get(key)?;
        (key.3 <= KEY_BYTES || self.names.key(node).ok()? == &*cell.text).then_some(node)
    }
}

#[inline(always)]
fn key(name: &[u8]) -> Key {
    let word = |start| u64::from_le_bytes(bytes_at(name, start));
    let half = |start| u64::from(u32::from_le_bytes(bytes_at(name, start)));
    let [first, middle, last] = match name.len() {
        len @ 8.. => [word(0), word((len - 8) / 2), word(len - 8)],
        len @ 4.. => [half(0), 0, half(len - 4)],
        len @ 1.. => [0, len / 2, len - 1].map(|at| name[at].into()),
        0 => [0; 3],
    };
    Key(first, middle, last, name.len() as u32)
}
