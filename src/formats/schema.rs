//! What describes a result's rows to a writer, and the form in which they reach it.

use super::{Column, Format, Kept, Values};
use crate::graph::Rules;
use crate::support::buffer_pool::BufferPool;
use crate::table::Table;

/// All that a writer knows of its rows before it sees one.
pub(crate) struct Schema {
    /// It has the nodes' names.
    pub table: Table,
    pub format: Format,
    /// The columns with no rows, for their names and types.
    pub columns: Vec<Column>,
    /// How many columns at the start only repeat the query. These are the key columns: the judge's
    /// format leaves them out, and kept columns take their place.
    pub key_len: usize,
    pub kept: Option<Kept>,
    /// Whether to leave a name as it is where a spreadsheet would run it.
    pub verbatim: bool,
    /// Keys and values that describe the table, for Parquet.
    pub metadata: Vec<(&'static str, String)>,
    /// Buffers whose text has been written, to be used again.
    pub spare: BufferPool<Vec<u8>>,
}

/// Some rows, as far encoded as a worker can take them. Parquet packs whole columns, so its writer
/// does that.
pub(crate) enum Encoded {
    Text(Vec<u8>),
    #[cfg(feature = "parquet")]
    Columns(Vec<arrow_array::ArrayRef>),
}

impl Schema {
    /// A schema with no key columns, for a result like `columns`.
    pub fn new(table: &Table, format: Format, columns: Vec<Column>, verbatim: bool) -> Self {
        Self {
            table: table.clone(),
            format,
            columns,
            key_len: 0,
            kept: None,
            verbatim,
            metadata: metadata(table),
            spare: BufferPool::new(),
        }
    }

    /// How many columns at the start give way to kept ones.
    pub(super) fn replaced_len(&self) -> usize {
        if self.kept.is_some() { self.key_len } else { 0 }
    }

    /// The columns that follow any kept ones, under the names that the file gives them.
    pub(super) fn own_columns(&self) -> impl Iterator<Item = (&str, &Values)> {
        self.columns[self.replaced_len()..].iter().enumerate().map(|(index, column)| {
            let name = self.kept.as_ref().map_or(&*column.name, |kept| &kept.names[index]);
            (name, &column.values)
        })
    }
}

/// What a Parquet file says of the table that its rows are from.
fn metadata(table: &Table) -> Vec<(&'static str, String)> {
    if table.is_graph() {
        return vec![
            ("hideseek.nodes", table.nodes().to_string()),
            ("hideseek.arcs", table.arcs().to_string()),
            ("hideseek.directed", (!table.is_undirected()).to_string()),
            ("hideseek.decimals", table.decimals().to_string()),
        ];
    }
    let Rules { moves, ceiling } = table.rules();
    vec![
        ("hideseek.moves", moves.to_string()),
        ("hideseek.ceiling", ceiling.map_or("none".to_owned(), |ceiling| ceiling.to_string())),
        ("hideseek.max", table.max().to_string()),
    ]
}
