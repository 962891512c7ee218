//! Finds the nodes that the cells of a query name.

use std::cell::OnceCell;

use crate::error::{Error, Remedy, Result, Setting, quoted};
use crate::graph::{Name, NameKind, Names};
use crate::rows::{
    self, AMBIGUOUS, ChosenCell, Chunks, Dialect, Fault, Input, KnownNodes, RowOptions,
};
use crate::table::{Array, Table, Wanted};

pub(crate) struct Finder<'a> {
    pub(super) table: &'a Table,
    pub(super) names: Names<Array<'a>>,
    pub(super) is_graph: bool,
    /// Whether a pair of nodes may be refused as not stored.
    pub(super) checks_pairs: bool,
    /// What to look up for each pair, to refuse one whose ways overflow or whose part is missing.
    pub(super) trial_lookup: Option<Wanted>,
}

impl<'a> Finder<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self {
            table,
            names: table.names(),
            is_graph: table.is_graph(),
            checks_pairs: !table.is_full(),
            trial_lookup: None,
        }
    }

    /// Opens rows whose two columns hold the table's nodes.
    pub fn open(&self, input: Input, wanted: &RowOptions) -> Result<(Dialect, Chunks)> {
        let input = input.opened(wanted.dialect)?;
        self.with_nodes(|is_node| {
            rows::open(
                input,
                wanted,
                if self.has_text() { KnownNodes::Named(is_node) } else { KnownNodes::Numbers },
            )
        })?
    }

    /// Gives `work` a function that tells whether some text names a node. Fails if that function
    /// meets damage in the table.
    pub fn with_nodes<T>(&self, work: impl FnOnce(&dyn Fn(&[u8]) -> bool) -> T) -> Result<T> {
        let damage = OnceCell::new();
        let done = work(&|name| {
            self.has_text()
                && self
                    .names
                    .find_key(name)
                    .map_err(|it| damage.set(it))
                    .is_ok_and(|it| it.is_some())
        });
        damage.into_inner().map_or(Ok(done), Err)
    }

    pub fn has_text(&self) -> bool {
        self.names.kind == NameKind::Text
    }

    /// Turns `error` into the fault of a row. An error that is the table's fault stays an error.
    pub fn blame(error: Error) -> Result<Fault> {
        let reason = error.to_string();
        let mark = reason
            .ends_with(AMBIGUOUS)
            .then(|| Remedy::new("or give {}", [Setting::Named("decimal_mark")]));
        if error.is_about_a_query()
            || matches!(
                error,
                Error::TooManyWays { .. } | Error::Uncountable(_) | Error::MissingPart { .. }
            )
        {
            Ok(Fault::new(reason, mark.or(error.remedy())))
        } else {
            Err(error)
        }
    }

    /// Whether all these numbers are stored pairs as they stand.
    pub fn are_stored(&self, pairs: &[(u32, u32)]) -> bool {
        let are_indexes = self.names.kind == NameKind::Counted && self.names.first == 0;
        are_indexes
            && !self.checks_pairs
            && pairs.iter().fold(0, |all, &(n, k)| n.max(k).max(all)) < self.names.len
    }

    /// The stored pair that two cells name.
    #[inline(always)]
    pub fn pair(&self, n: &ChosenCell, k: &ChosenCell) -> Result<(u32, u32)> {
        self.stored(self.node("N", n)?, self.node("K", k)?)
    }

    #[inline(always)]
    pub fn pair_of_numbers(&self, (n, k): (u32, u32)) -> Result<(u32, u32)> {
        self.stored(self.numbered(n.into())?, self.numbered(k.into())?)
    }

    #[inline(always)]
    pub fn stored(&self, n: u32, k: u32) -> Result<(u32, u32)> {
        if self.checks_pairs {
            self.table.as_stored(n, k).and_then(|(n, k)| self.table.require_stored(n, k))?;
            if let Some(wanted) = self.trial_lookup {
                self.table.for_each_batch(&[(n, k)], wanted, |_, _| {})?;
            }
        }
        Ok((n, k))
    }

    /// The node that `cell` names. `role` is what a message calls the cell, such as "N".
    #[inline(always)]
    pub fn node(&self, role: &str, cell: &ChosenCell) -> Result<u32> {
        let bad = |cause| Error::BadPosition(format!("{role} {} {cause}", quoted(cell.name())));
        let unknown = || self.table.unknown(&Name::Text(String::from_utf8_lossy(cell.name())));
        if self.has_text() {
            // A name may itself start with a `'`, or have spaces around it.
            let mut found = [cell.unguarded(), &cell.text, cell.name()]
                .into_iter()
                .map(|it| self.names.find_key(it));
            return found.find_map(Result::transpose).unwrap_or_else(|| Err(unknown()));
        } else if self.is_graph {
            return self.numbered(cell.integer().map_err(bad)?.ok_or_else(unknown)?);
        }
        match cell.number().map_err(bad)? {
            u64::MAX => Err(bad("is far beyond the table")),
            position => self.position(position),
        }
    }

    #[inline(always)]
    fn position(&self, position: u64) -> Result<u32> {
        let node = u32::try_from(position).ok().filter(|&node| node < self.names.len);
        node.ok_or_else(|| Error::BeyondTable { position, max: self.table.max() })
    }

    #[inline(always)]
    fn numbered(&self, name: i64) -> Result<u32> {
        if !self.is_graph {
            return self.position(name as u64);
        }
        let name = Name::Integer(name);
        self.names.find(&name)?.ok_or_else(|| self.table.unknown(&name))
    }
}
