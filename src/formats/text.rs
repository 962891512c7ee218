//! Answers as text: the judge's format, CSV, TSV and JSON Lines. They hold only numbers.

use std::convert::Infallible;

use super::digits::{GRID_LEN, SHORT, push_grid, push_number};
use super::{Field, Format};
use crate::{Cell, Choice};

/// The punctuation of one text format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Judge,
    Separated(u8),
    Json,
}

impl Style {
    pub fn of(format: Format) -> Option<Self> {
        match format {
            Format::Judge => Some(Self::Judge),
            Format::Csv => Some(Self::Separated(b',')),
            Format::Tsv => Some(Self::Separated(b'\t')),
            Format::Jsonl => Some(Self::Json),
            Format::Parquet | Format::Npy => None,
        }
    }

    pub fn header(self, fields: &[Field]) -> Vec<u8> {
        let Self::Separated(separator) = self else { return Vec::new() };
        let names = ["n", "k"].into_iter().chain(fields.iter().map(|field| field.name()));
        let mut header = names.map(str::as_bytes).collect::<Vec<_>>().join(&separator);
        header.push(b'\n');
        header
    }

    /// Appends rows that have no routes.
    pub fn push_rows(
        self,
        text: &mut Vec<u8>,
        fields: &[Field],
        pairs: &[(u32, u32)],
        cells: &[Cell],
    ) {
        const ROWS: usize = GRID_LEN / 4;
        for (pairs, cells) in pairs.chunks(ROWS).zip(cells.chunks(ROWS)) {
            // The default columns mostly hold only short numbers, which print faster together.
            if let (Self::Separated(separator), [Field::Distance, Field::Ways]) = (self, fields) {
                let (mut lines, mut are_short) = ([[0; 4]; ROWS], true);
                for (line, (&(n, k), cell)) in lines.iter_mut().zip(pairs.iter().zip(cells)) {
                    are_short &= cell.is_reachable()
                        & (cell.distance.max(cell.ways).max(n.max(k).into()) < SHORT);
                    *line = [n, k, cell.distance as u32, cell.ways as u32];
                }
                if are_short {
                    push_grid(text, &lines[..pairs.len()], separator);
                    continue;
                }
            }
            for (&pair, &cell) in pairs.iter().zip(cells) {
                let Ok(()) = self.push_row::<Infallible>(text, fields, pair, cell, |_, _| Ok(()));
            }
        }
    }

    /// Appends one row. `push_route` appends the route's positions, joined by the byte it is given.
    #[inline(always)]
    pub fn push_row<E>(
        self,
        text: &mut Vec<u8>,
        fields: &[Field],
        (n, k): (u32, u32),
        cell: Cell,
        mut push_route: impl FnMut(&mut Vec<u8>, u8) -> Result<(), E>,
    ) -> Result<(), E> {
        // Every value is followed by the separator, and the last one is taken back at the end.
        let (separator, no_distance): (u8, &[u8]) = match self {
            Self::Judge => (b'\n', b"-1"),
            Self::Separated(separator) => {
                push_number(text, n.into(), separator);
                push_number(text, k.into(), separator);
                (separator, b"")
            }
            Self::Json => {
                text.extend_from_slice(b"{\"n\":");
                push_number(text, n.into(), b',');
                text.extend_from_slice(b"\"k\":");
                push_number(text, k.into(), b',');
                (b',', b"null")
            }
        };
        for &field in fields {
            if self == Self::Json {
                text.push(b'"');
                text.extend_from_slice(field.name().as_bytes());
                text.extend_from_slice(b"\":");
            }
            match (field, cell.is_reachable().then_some(cell.distance)) {
                (Field::Distance, Some(distance)) => push_number(text, distance, separator),
                (Field::Distance, None) => text.extend(no_distance.iter().chain([&separator])),
                (Field::Ways, _) => push_number(text, cell.ways, separator),
                (Field::Route, _) if self == Self::Json => {
                    text.push(b'[');
                    push_route(text, b',')?;
                    text.extend_from_slice(b"],");
                }
                (Field::Route, _) => {
                    push_route(text, b' ')?;
                    text.push(separator);
                }
            }
        }
        text.pop();
        if self == Self::Json {
            text.push(b'}');
        }
        text.push(b'\n');
        Ok(())
    }
}
