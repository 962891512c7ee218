//! Answers queries as users spell them, and writes the answers.

mod finder;
mod forecast;
mod name_index;
mod queries;
mod stream;

pub(crate) use finder::Finder;
pub(crate) use name_index::NameIndex;
pub(crate) use queries::{Queries, Reading};
pub(super) use stream::Stream;

use super::encode::{Encoder, write_one, write_routes};
use crate::error::{Error, Result, Setting};
use crate::formats::{Field, Format};
use crate::output::Output;
use crate::rows::{self, ChosenCell, DialectOptions, Input};
use crate::support::limits::DEFAULT_SIZE_LIMIT;
use crate::support::progress::Progress;
use crate::table::Table;

/// How to answer queries.
///
/// ```
/// use hideseek::{Input, Lookup, Output, Table};
///
/// # let folder = tempfile::tempdir()?;
/// # let answers = folder.path().join("answers.csv");
/// # let table = Table::open("data/golden/runs.table")?;
/// let input = Input::from_reader("queries", "To;From\n17;5\n".as_bytes());
/// Lookup::default().answer_all(&table, input, Output::create(&answers)?, &(), Err)?;
/// assert_eq!(std::fs::read_to_string(&answers)?, "n,k,distance,ways\n5,17,4,2\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Lookup {
    /// The format of the answers.
    pub format: Format,
    /// The fields to write. Empty stands for the distance, and the ways and the second cost if the
    /// table has them.
    pub fields: Vec<Field>,
    /// The names, or the numbers from 1, of the columns of N and K; `None` to recognise them.
    pub columns: Option<[String; 2]>,
    /// Whether the first row is a header; `None` to recognise one.
    pub header: Option<bool>,
    /// The delimiter, the lines to skip and the decimal mark of an input of text.
    pub dialect: DialectOptions,
    /// Whether to write each row of the input whole, before the fields of its answer.
    pub keep_columns: KeepColumns,
    /// Whether kept Parquet gets a column for a pandas `RangeIndex`, which would otherwise lose its
    /// labels if a bad row is skipped.
    pub keep_index: bool,
    /// Whether to leave a name or a kept cell as it is where a spreadsheet would run it. Otherwise
    /// it gets a leading `'`.
    pub verbatim: bool,
    /// The most bytes that the answers may take. `None` stands for [`DEFAULT_SIZE_LIMIT`] in a
    /// file, and for no limit in a stream.
    pub size_limit: Option<u64>,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
}

/// Whether a [`Lookup`] writes its input's columns. That is always done in the input's own format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeepColumns {
    /// It writes N and K alone.
    #[default]
    No,
    /// It writes them, and [`Lookup::format`] is not used.
    InAnyFormat,
    /// It writes them, and fails unless the input has [`Lookup::format`].
    InSameFormat,
}

impl Lookup {
    /// Answers one query whose N and K are spelled as in a file, and commits `output`.
    pub fn answer_one(&self, table: &Table, query: [&str; 2], output: Output) -> Result<()> {
        let encoder = Encoder::new(table, self.format, &self.fields, self.verbatim)?;
        let size_limit = self.size_limit(&output);
        write_one(&encoder, pair(table, query)?, output, size_limit)
    }

    /// Writes a row for each of one query's [`Table::routes`], and commits `output`. The fields
    /// must include the route, which is the default here, or the moves. Progress is in routes.
    pub fn all_routes(
        &self,
        table: &Table,
        query: [&str; 2],
        output: Output,
        progress: &dyn Progress,
    ) -> Result<()> {
        let fields = if self.fields.is_empty() { &[Field::Route] } else { &self.fields[..] };
        let encoder = Encoder::new(table, self.format, fields, self.verbatim)?;
        if !encoder.has_routes() {
            return Err(Error::advised(
                "these fields are the same for all routes",
                "add `route` or `moves` to {}",
                [Setting::Named("fields")],
            ));
        }
        let size_limit = self.size_limit(&output);
        write_routes(&encoder, pair(table, query)?, output, size_limit, progress)
    }

    /// The words of a typed line, for [`Self::answer_one`]. Text names are split as the cells of a
    /// file's first row are, so one with a space in it needs quotes, or a comma or a tab beside it.
    #[doc(hidden)]
    pub fn typed_words(table: &Table, line: &str) -> Vec<String> {
        if table.has_text_names() {
            return rows::cells_of(line.trim());
        }
        let separator = if line.trim().contains([' ', '\t']) { [' ', '\t'] } else { [',', ';'] };
        let words = line.split(separator).map(|word| word.trim_matches([',', ' ']));
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    /// Answers every query of `input`, in order and in flat memory, and commits `output`. An answer
    /// is written as soon as no more input is waiting. Progress is in bytes of input.
    ///
    /// The answers to a file are refused at the start if they would pass the size limit or the free
    /// disk, and those to a stream when they reach it.
    ///
    /// `on_bad_row` gets an [`Error::BadQuery`] for each row that cannot be read. It returns `Ok`
    /// to skip the row, or an error to stop; pass `Err` to stop at the first.
    pub fn answer_all(
        &self,
        table: &Table,
        input: Input,
        output: Output,
        progress: &dyn Progress,
        on_bad_row: impl FnMut(Error) -> Result<()>,
    ) -> Result<()> {
        Stream { lookup: self, table, graded: None }
            .run(input, output, progress, on_bad_row)
            .map(drop)
    }

    pub(super) fn size_limit(&self, output: &Output) -> u64 {
        self.size_limit.unwrap_or(output.file().map_or(u64::MAX, |_| DEFAULT_SIZE_LIMIT))
    }
}

fn pair(table: &Table, query: [&str; 2]) -> Result<(u32, u32)> {
    let [n, k] = query.map(|text| ChosenCell::new(text.as_bytes(), None));
    Finder::new(table).pair(&n, &k)
}
