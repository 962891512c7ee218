//! Finds the nodes that the cells of a query name.

use std::cell::OnceCell;

use crate::error::quoted;
use crate::graph::{NameKind, Names};
use crate::rows::{self, Cell, Chunks, NodeKind, ROLES, Shape, Wanted};
use crate::table::Array;
use crate::{Error, Input, Name, Remedy, Result, Setting, Table};

pub(crate) struct Finder<'a> {
    table: &'a Table,
    names: Names<Array<'a>>,
    is_graph: bool,
    /// Whether the table stores every pair of its nodes.
    is_full: bool,
}

impl<'a> Finder<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self { table, names: table.names(), is_graph: table.is_graph(), is_full: table.is_full() }
    }

    /// Opens rows whose two columns hold the table's nodes.
    pub fn open(&self, input: Input, wanted: &Wanted) -> Result<(Shape, Chunks)> {
        if !self.has_text() {
            return rows::open(input, wanted, NodeKind::Numbers);
        }
        let damage = OnceCell::new();
        let is_node = |name: &[u8]| {
            let found = self.names.find_key(name).map_err(|error| damage.set(error));
            found.is_ok_and(|node| node.is_some())
        };
        let opened = rows::open(input, wanted, NodeKind::Named(&is_node));
        damage.into_inner().map_or(opened, Err)
    }

    pub fn has_text(&self) -> bool {
        self.names.kind == NameKind::Text
    }

    /// What would mend `error`. A name may be unknown only for the `'` that guards it in our CSV.
    pub fn remedy(&self, error: &Error) -> Option<Remedy> {
        if let Error::UnknownNode { name: Name::Text(name), .. } = error
            && let Some(bare) = name.strip_prefix('\'')
            && self.has_text()
            && matches!(self.names.find_key(bare.as_bytes()), Ok(Some(_)))
        {
            let advice = "the name is a node without its `'`; if hideseek wrote the file, write it again with {}";
            return Some(Remedy::new(advice, [Setting::On("verbatim")]));
        }
        error.remedy()
    }

    /// The last node, if any two numbers up to it are a stored pair as they stand.
    pub fn plain_max(&self) -> Option<u32> {
        let are_indexes = self.names.kind == NameKind::Counted && self.names.first == 0;
        (are_indexes && self.is_full).then(|| self.table.max())
    }

    /// The stored pair that two cells name.
    #[inline(always)]
    pub fn pair(&self, n: &Cell, k: &Cell) -> Result<(u32, u32)> {
        self.stored(self.node(ROLES[0], n)?, self.node(ROLES[1], k)?)
    }

    #[inline(always)]
    pub fn pair_of_numbers(&self, n: u32, k: u32) -> Result<(u32, u32)> {
        self.stored(self.numbered(n.into())?, self.numbered(k.into())?)
    }

    #[inline(always)]
    pub fn stored(&self, n: u32, k: u32) -> Result<(u32, u32)> {
        if !self.is_full {
            self.table.require_stored(n, k)?;
        }
        Ok((n, k))
    }

    /// `role` is N or K.
    #[inline(always)]
    fn node(&self, role: &str, cell: &Cell) -> Result<u32> {
        let bad = |cause| Error::BadPosition(format!("{role} {} {cause}", quoted(&cell.text)));
        let unknown = || self.table.unknown(&Name::Text(String::from_utf8_lossy(&cell.text)));
        if self.has_text() {
            return self.names.find_key(&cell.text)?.ok_or_else(unknown);
        } else if self.is_graph {
            return self.numbered(cell.integer().map_err(bad)?.ok_or_else(unknown)?);
        }
        match cell.number().map_err(bad)? {
            u64::MAX => Err(bad("is far beyond the table")),
            position if position < self.names.len.into() => Ok(position as u32),
            position => Err(Error::BeyondTable { position, max: self.table.max() }),
        }
    }

    #[inline(always)]
    fn numbered(&self, name: i64) -> Result<u32> {
        let name = Name::Integer(name);
        self.names.find(&name)?.ok_or_else(|| self.table.unknown(&name))
    }
}
