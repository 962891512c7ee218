//! Writes a table's histogram, or the totals of its sources or targets, as rows.

use std::io::Write;

use crate::formats::{push_cell, push_decimal};
use crate::support::pipeline::thread_pool;
use crate::{By, Choice, Decimal, Error, Format, Name, Output, Progress, Result, Setting, Table};

/// Text is written once there is this much.
const BUFFER_LEN: usize = 1 << 16;

/// The rows of [`Table::histogram`] or [`Table::totals`], by name and in the unit of the costs.
///
/// ```
/// use hideseek::{By, NodeSet, Output, Summary, Table};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("totals.csv");
/// # let table = Table::open("data/golden/runs.table")?;
/// let few = table.select(&NodeSet::of([5]), &NodeSet::Range(16..=17))?;
/// Summary { by: Some(By::Source), ..Summary::default() }.run(&few, Output::create(&path)?, &())?;
/// let rows = std::fs::read_to_string(&path)?;
/// assert_eq!(rows, "source,reachable,distance_sum,max_distance\n5,2,7,4\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The side that gets a row for each node, or `None` for a row for each distance.
    pub by: Option<By>,
    /// CSV, TSV or JSON Lines.
    pub format: Format,
    /// Whether to leave a name as it is in CSV and TSV where a spreadsheet would run it.
    pub verbatim: bool,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
}

enum Value<'a> {
    Name(Name<'a>),
    Number(Decimal),
    Missing,
}

impl Summary {
    /// Writes the rows, and commits `output`. Returns how many there are.
    pub fn run(&self, table: &Table, output: Output, progress: &dyn Progress) -> Result<u64> {
        let separator = match self.format {
            Format::Csv => Some(b','),
            Format::Tsv => Some(b'\t'),
            Format::Jsonl => None,
            other => {
                return Err(Error::advised(
                    format!("statistics cannot be written as {}", other.name()),
                    "choose csv, tsv or jsonl with {}",
                    [Setting::Named("format")],
                ));
            }
        };
        let count = |count: u64| Value::Number(Decimal { units: count.into(), places: 0 });
        let distance = |distance: u64| Value::Number(table.decimal(distance));
        let pool = thread_pool(self.threads)?;
        let Some(by) = self.by else {
            let histogram = pool.install(|| table.histogram(progress))?;
            let rows = histogram.distances.into_iter().map(distance).zip(histogram.pairs);
            let rows = rows.chain([(Value::Missing, histogram.unreachable_pairs)]);
            let rows = rows.map(|(distance, pairs)| Ok([distance, count(pairs)]));
            return self.write(table, ["distance", "pairs"], rows, separator, output, progress);
        };
        let totals = pool.install(|| table.totals(by, progress))?;
        let nodes = if by == By::Source { table.sources()? } else { table.targets()? };
        let rows = nodes.iter().zip(totals).map(|(node, totals)| {
            Ok([
                Value::Name(table.name(node)?),
                count(totals.reachable),
                Value::Number(table.decimal(totals.sum)),
                if totals.reachable > 0 { distance(totals.max) } else { Value::Missing },
            ])
        });
        let columns = [by.name(), "reachable", "distance_sum", "max_distance"];
        self.write(table, columns, rows, separator, output, progress)
    }

    /// Without a `separator`, each row is a JSON object.
    fn write<'a, const N: usize>(
        &self,
        table: &Table,
        columns: [&str; N],
        mut rows: impl Iterator<Item = Result<[Value<'a>; N]>>,
        separator: Option<u8>,
        mut output: Output,
        progress: &dyn Progress,
    ) -> Result<u64> {
        let (mut text, mut count) = (Vec::new(), 0);
        if let Some(separator) = separator {
            text = columns.map(str::as_bytes).join(&separator);
            text.push(b'\n');
        }
        loop {
            table.steady(|| {
                while text.len() < BUFFER_LEN
                    && let Some(row) = rows.next()
                {
                    self.push_row(&mut text, columns.into_iter().zip(row?), separator);
                    count += 1;
                }
                Ok(())
            })?;
            if text.is_empty() {
                return output.commit().map(|()| count);
            }
            output.write_all(&text).map_err(Error::io("write", output.path()))?;
            text.clear();
            progress.step(0)?;
        }
    }

    fn push_row<'a>(
        &self,
        text: &mut Vec<u8>,
        row: impl Iterator<Item = (&'a str, Value<'a>)>,
        separator: Option<u8>,
    ) {
        let after = separator.unwrap_or(b',');
        text.extend(separator.is_none().then_some(b'{'));
        for (column, value) in row {
            if separator.is_none() {
                [b"\"", column.as_bytes(), b"\":"].iter().for_each(|part| text.extend(*part));
            }
            match (value, separator) {
                (Value::Number(Decimal { units, places }), _) => {
                    push_decimal(text, units, places, after);
                    continue;
                }
                (Value::Name(Name::Text(name)), Some(separator)) => {
                    push_cell(text, name.as_bytes(), separator, self.verbatim);
                }
                (Value::Name(name), _) => {
                    serde_json::to_writer(&mut *text, &name).expect("memory takes any name");
                }
                (Value::Missing, Some(_)) => {}
                (Value::Missing, None) => text.extend(b"null"),
            }
            text.push(after);
        }
        text.pop();
        text.extend(separator.is_none().then_some(b'}'));
        text.push(b'\n');
    }
}
