//! A result: named, typed columns of equal length.
//!
//! The writers and Python look only at the type of a column, which is its variant of [`Values`].
//! So a new kind of result needs nothing but code that makes its columns.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::graph::NameKind;
use crate::table::Table;

/// One column of a result.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name in a header, or its key. It may be any text.
    pub name: Cow<'static, str>,
    /// A value for each row.
    pub values: Values,
}

/// The values of a column, by their type.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Nodes of the table, which are shown by their names.
    Nodes(Vec<u32>),
    /// Nodes that a row may lack.
    OptionalNodes(Vec<Option<u32>>),
    /// Whole numbers from 0 up, which may need all 64 bits.
    Counts(Vec<u64>),
    /// Whole numbers with a sign.
    Integers(Vec<i64>),
    /// Exact numbers below 2^63, in the units of a scale, or else [`Values::MISSING`].
    Decimals(Vec<u64>, Scale),
    /// Exact numbers that may pass 64 bits, such as sums.
    LongDecimals(Vec<Option<u128>>, Scale),
    /// Numbers that are not exact.
    Floats(Vec<f64>),
    /// Indexes into a short vocabulary, whose words need no quotes or escapes.
    Words(Vec<u8>, Arc<[String]>),
    /// Any text.
    Texts(Vec<String>),
    /// A list in each row.
    Lists {
        /// The items of all lists, one list after another.
        items: Box<Values>,
        /// Where each row's list ends among the items.
        ends: Vec<usize>,
    },
}

/// What all the decimals of a column have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    /// A unit is 10^-`places`. With 2 places, 150 units are 1.5.
    pub places: u8,
    /// Whether a row may lack its number.
    pub may_be_missing: bool,
    /// No number has more units, if that is known. Parquet packs small numbers better.
    pub largest: Option<u64>,
}

impl Scale {
    /// Whole numbers, of which every row has one.
    pub(crate) const WHOLE: Self = Self { places: 0, may_be_missing: false, largest: None };
}

impl Column {
    pub(crate) fn new(name: impl Into<Cow<'static, str>>, values: Values) -> Self {
        Self { name: name.into(), values }
    }

    /// How many rows a result has.
    pub(crate) fn rows(columns: &[Self]) -> usize {
        columns.first().map_or(0, |column| column.values.len())
    }

    /// Appends the rows of `more`, which must have the same columns.
    pub(crate) fn append_rows(columns: &mut [Self], more: Vec<Self>) {
        columns.iter_mut().zip(more).for_each(|(column, more)| column.values.append(more.values));
    }
}

impl Values {
    /// Stands in [`Values::Decimals`] for a number that the row lacks.
    pub const MISSING: u64 = u64::MAX;

    /// The units of one of the [`Values::Decimals`], unless it is missing.
    #[inline(always)]
    pub fn present(units: u64) -> Option<u128> {
        (units != Self::MISSING).then_some(units.into())
    }

    /// The items of the list in `row`, given the `ends` of [`Values::Lists`].
    #[inline]
    pub fn list_range(ends: &[usize], row: usize) -> Range<usize> {
        row.checked_sub(1).map_or(0, |before| ends[before])..ends[row]
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Nodes(nodes) => nodes.len(),
            Self::OptionalNodes(nodes) => nodes.len(),
            Self::Counts(numbers) | Self::Decimals(numbers, _) => numbers.len(),
            Self::Integers(numbers) => numbers.len(),
            Self::LongDecimals(numbers, _) => numbers.len(),
            Self::Floats(numbers) => numbers.len(),
            Self::Words(indexes, _) => indexes.len(),
            Self::Texts(texts) => texts.len(),
            Self::Lists { ends, .. } => ends.len(),
        }
    }

    fn append(&mut self, more: Self) {
        match (self, more) {
            (Self::Nodes(all), Self::Nodes(more)) => all.extend(more),
            (Self::OptionalNodes(all), Self::OptionalNodes(more)) => all.extend(more),
            (Self::Counts(all), Self::Counts(more)) => all.extend(more),
            (Self::Integers(all), Self::Integers(more)) => all.extend(more),
            (Self::Decimals(all, _), Self::Decimals(more, _)) => all.extend(more),
            (Self::LongDecimals(all, _), Self::LongDecimals(more, _)) => all.extend(more),
            (Self::Floats(all), Self::Floats(more)) => all.extend(more),
            (Self::Words(all, _), Self::Words(more, _)) => all.extend(more),
            (Self::Texts(all), Self::Texts(more)) => all.extend(more),
            (Self::Lists { items, ends }, Self::Lists { items: more_items, ends: more_ends }) => {
                let before = items.len();
                ends.extend(more_ends.into_iter().map(|end| before + end));
                items.append(*more_items);
            }
            _ => unreachable!("a column has one type in all its rows"),
        }
    }
}

impl Table {
    /// Sets `integers` to the names of a column of `nodes`, in a table whose names are no text.
    /// On the number line a node may lie above the table, where a route can pass.
    #[doc(hidden)]
    pub fn integer_names(&self, nodes: &[u32], integers: &mut [i64]) -> Result<()> {
        let names = self.names();
        let places = integers.iter_mut().zip(nodes);
        if names.kind == NameKind::Counted {
            places.for_each(|(place, &node)| *place = names.first.wrapping_add(node.into()));
        } else {
            for (place, &node) in places {
                *place = names.integer(node)?.unwrap_or_default();
            }
        }
        Ok(())
    }
}
