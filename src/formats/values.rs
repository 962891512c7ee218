//! One Parquet column of a row group. It holds plain numbers until the group is written.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;

use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::writer::SerializedColumnWriter;

use super::{Column, Field};
use crate::support::leaves::Levels;
use crate::{Choice, Table, Verdict};

/// What a column's numbers stand for.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Node,
    Distance,
    Ways,
    Move,
    Verdict,
    Step,
}

impl Kind {
    pub fn of(column: Column) -> Self {
        match column {
            Column::Field(Field::Distance) | Column::Cost => Self::Distance,
            Column::Field(Field::Ways) => Self::Ways,
            Column::Field(Field::Route) => Self::Node,
            Column::Field(Field::Moves) => Self::Move,
            Column::Verdict => Self::Verdict,
            Column::Step => Self::Step,
        }
    }

    /// The type and the name, as a Parquet schema spells them.
    pub fn declare(self, table: &Table, name: &str) -> String {
        match self {
            Self::Node if table.has_text_names() => format!("binary {name} (STRING)"),
            Self::Distance if table.decimals() > 0 => format!("double {name}"),
            Self::Move | Self::Verdict => format!("binary {name} (STRING)"),
            Self::Ways => format!("int64 {name} (INTEGER(64, false))"),
            _ => format!("int64 {name}"),
        }
    }
}

pub(super) struct Values {
    kind: Kind,
    levels: Levels<i64>,
}

impl Values {
    pub fn new(kind: Kind) -> Self {
        Self { kind, levels: Levels::default() }
    }

    pub fn len(&self) -> usize {
        self.levels.values.len()
    }

    #[inline]
    pub fn push(&mut self, value: u64) {
        self.levels.values.push(value.cast_signed());
    }

    #[inline]
    pub fn push_optional(&mut self, value: Option<u64>) {
        self.levels.values.extend(value.map(u64::cast_signed));
        self.levels.definitions.push(value.is_some().into());
    }

    pub fn push_list(&mut self, items: &[impl Copy + Into<i64>]) {
        let Levels { values, definitions, repetitions } = &mut self.levels;
        values.extend(items.iter().map(|&item| item.into()));
        // An empty list takes one level and no value.
        let levels = 0..items.len().max(1);
        definitions.extend(levels.clone().map(|_| i16::from(!items.is_empty())));
        repetitions.extend(levels.map(|index| i16::from(index > 0)));
    }

    /// Writes the column as [`Kind::declare`] has it, and empties it.
    pub fn write(&mut self, table: &Table, writer: &mut SerializedColumnWriter) -> Result<()> {
        let names = table.names();
        match self.kind {
            Kind::Node if table.has_text_names() => {
                // All copies of a name share its bytes.
                let mut texts = HashMap::new();
                self.write_as::<ByteArrayType>(table, writer, |node| match texts.entry(node) {
                    Entry::Occupied(text) => Ok(ByteArray::clone(text.get())),
                    Entry::Vacant(place) => {
                        Ok(place.insert(names.key(node as u32)?.into()).clone())
                    }
                })
            }
            Kind::Node if table.is_graph() => self.write_as::<Int64Type>(table, writer, |node| {
                names.integer(node as u32).map(Option::unwrap_or_default)
            }),
            Kind::Distance if table.decimals() > 0 => {
                self.write_as::<DoubleType>(table, writer, |units| {
                    Ok(table.decimal(units.cast_unsigned()).into())
                })
            }
            Kind::Move => self.write_words(table, writer, table.rules().moves.names()),
            Kind::Verdict => self.write_words(table, writer, Verdict::ALL.iter().map(|it| it.0)),
            _ => write_levels::<Int64Type>(&mut self.levels, writer),
        }
    }

    fn write_words(
        &mut self,
        table: &Table,
        writer: &mut SerializedColumnWriter,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        let words: Vec<ByteArray> = words.into_iter().map(|word| word.as_ref().into()).collect();
        self.write_as::<ByteArrayType>(table, writer, |index| Ok(words[index as usize].clone()))
    }

    fn write_as<T: DataType>(
        &mut self,
        table: &Table,
        writer: &mut SerializedColumnWriter,
        value: impl FnMut(i64) -> crate::Result<T::T>,
    ) -> Result<()> {
        let Levels { values, definitions, repetitions } = std::mem::take(&mut self.levels);
        let values = table.steady(|| values.into_iter().map(value).collect());
        let values = values.map_err(io::Error::other)?;
        write_levels::<T>(&mut Levels { values, definitions, repetitions }, writer)
    }
}

/// Writes `column`, and empties it.
pub(super) fn write_levels<T: DataType>(
    column: &mut Levels<T::T>,
    writer: &mut SerializedColumnWriter,
) -> Result<()> {
    let Levels { values, definitions, repetitions } = column;
    let [defined, repeated] =
        [&*definitions, &*repetitions].map(|levels| (!levels.is_empty()).then_some(&levels[..]));
    writer.typed::<T>().write_batch(values, defined, repeated)?;
    values.clear();
    definitions.clear();
    repetitions.clear();
    Ok(())
}
