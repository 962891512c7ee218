//! Reads rows from JSON. A row is a *record*: an object such as `{"n":5,"k":17}`, or an array such
//! as `[5,17]`. The records stand one on each line, or are the elements of one outer array, which
//! `is_array` says throughout this file.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::batch::{Batcher, CellBatch};
use super::cell::{ChosenCell, RawCell, trim};
use super::chunks::Chunk;
use super::columns::{Columns, RowOptions};
use super::dialect::{Dialect, RowFormat};
use super::fault::Fault;
use super::line::{comment, is_decoration};
use super::number::DecimalMark;
use super::text::{LINE_LIMIT, TOO_LONG, Text, first_line, line_ends};
use crate::error::{Result, quoted};

const NESTED: &str = "has lists or objects where nodes are expected; give a record for each pair, \
                      as pandas does with to_json(orient=\"records\")";

/// Whether a line between records is blank, a comment, or decoration such as a code fence.
pub(super) fn is_no_record(line: &[u8]) -> bool {
    trim(line).is_empty() || comment(line).is_some() || is_decoration(line)
}

/// The next two bytes that are not spaces, if they can start JSON. It does not wait for a whole
/// line, since an array may be one line of any length.
fn opening_bytes(text: &mut Text) -> Result<Option<[u8; 2]>> {
    loop {
        let mut bytes = text.rest().iter().copied().skip_while(|byte| b" \t".contains(byte));
        match bytes.next() {
            Some(first @ (b'{' | b'[')) => {
                if let Some(second) = bytes.find(|byte| !byte.is_ascii_whitespace()) {
                    return Ok(b"\"{}[]-0123456789".contains(&second).then_some([first, second]));
                }
            }
            Some(_) => return Ok(None),
            None => {}
        }
        if text.rest().len() > LINE_LIMIT || !text.read_more()? {
            return Ok(None);
        }
    }
}

/// If JSON comes next in `text`, the dialect that its first record shows.
pub(super) fn open(text: &mut Text, wanted: &RowOptions) -> Result<Option<Dialect>> {
    let Some(opening_bytes) = opening_bytes(text)?.filter(|_| wanted.delimiter().is_none()) else {
        return Ok(None);
    };
    let is_array = matches!(opening_bytes, [b'[', b'{' | b'[' | b']']);
    if is_array {
        // Take the opening bracket, and then the spaces before the first record.
        text.take(text.rest().len() - text.rest().trim_ascii_start().len() + 1);
        text.take(text.rest().len() - text.rest().trim_ascii_start().len());
    }
    while record_len(is_array, text.rest()).is_none()
        && text.rest().len() <= LINE_LIMIT
        && text.read_more()?
    {}
    let (rest, mut record) = (text.rest(), JsonRecord::default());
    let columns = match &rest[..record_len(is_array, rest).map_or(0, |(len, _)| len)] {
        // A frame that pandas has saved by its columns is one long line.
        [] if !is_array => Err(format!("{TOO_LONG}, and perhaps {NESTED}").into()),
        [] => Ok(Columns::of_nothing()),
        first => record.read(first).and_then(|()| record.columns(first, wanted)),
    };
    let columns = columns.map_err(|fault| text.error(text.line(), fault))?;
    Ok(Some(Dialect::new(text.name(), wanted, RowFormat::Json(is_array), columns)))
}

/// The length of the first record, without and with the comma, bracket or line end after it. `None`
/// if the record is unfinished.
fn record_len(is_array: bool, text: &[u8]) -> Option<(usize, usize)> {
    if is_array { element_len(text).map(|len| (len, len + 1)) } else { first_line(text) }
}

/// How far it is to the comma or the bracket that ends an element of an array.
fn element_len(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (0usize, 0);
    loop {
        match *text.get(at)? {
            b',' | b']' if depth == 0 => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => loop {
                at += 1 + memchr::memchr2(b'"', b'\\', text.get(at + 1..)?)?;
                if text[at] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
        at += 1;
    }
}

/// How many bytes of `text` are whole elements of the outer array, each with the comma or the
/// closing bracket after it.
pub(super) fn whole_len(text: &[u8]) -> usize {
    let mut len = 0;
    while !text[..len].ends_with(b"]")
        && let Some(element) = element_len(&text[len..])
    {
        len += element + 1;
    }
    len
}

/// Passes the records of `chunk` to `batcher`.
pub(super) fn read<'a>(
    is_array: bool,
    chunk: &'a Chunk,
    mut batcher: Batcher<'a, '_>,
) -> Result<()> {
    let (mut rest, mut line, dialect) = (&chunk.text[..], chunk.line, batcher.dialect);
    let (mut record, mut chosen) = (JsonRecord::default(), Vec::new());
    while let Some((len, with_end)) = record_len(is_array, rest) {
        let text = trim(&rest[..len]);
        let start = line + line_ends(&rest[..len - rest[..len].trim_ascii_start().len()]);
        line += if is_array { line_ends(&rest[..len]) } else { 1 };
        rest = &rest[with_end..];
        if text.is_empty() || !is_array && is_no_record(text) {
            continue;
        }
        let was_read = record.read(text).and_then(|()| {
            record.choose(dialect, text, &mut chosen)?;
            let values =
                chosen.iter().map(|&it| record.values.get(it).map_or("null", |it| it.get()));
            if values.clone().take(2).any(|value| value.starts_with(['[', '{'])) {
                return Err(Fault::about(text, NESTED));
            }
            let CellBatch { chosen, written, .. } = &mut batcher.cells;
            chosen.extend(values.map(|it| cell(it, dialect.wanted.dialect.decimal_mark)));
            // The keys are only compared with plain names, such as those of flags and of an
            // answer's fields. A key with an escape is left empty, which spares a copy.
            let key = |key: &Cow<'a, str>| if let &Cow::Borrowed(key) = key { key } else { "" };
            written.extend(record.keys.iter().map(|it| RawCell(key(it).as_bytes())));
            Ok(())
        });
        batcher.end_row(start, text, was_read)?;
    }
    batcher.flush()
}

/// The cell for a JSON `value`. A string has the user's decimal `mark`, and a number always has a
/// point.
#[inline(always)]
fn cell(value: &str, mark: Option<DecimalMark>) -> ChosenCell<'_> {
    match value.as_bytes() {
        b"null" => ChosenCell::new(&b""[..], mark),
        [b'"', inner @ .., b'"'] if !inner.contains(&b'\\') => ChosenCell::new(inner, mark),
        [b'"', ..] => ChosenCell::new(
            serde_json::from_str::<String>(value).unwrap_or_default().into_bytes(),
            mark,
        ),
        other => ChosenCell::new(other, Some(DecimalMark::Point)),
    }
}

/// The keys and values of one record, in order and with any repeats. An array has no keys.
#[derive(Default)]
struct JsonRecord<'a> {
    keys: Vec<Cow<'a, str>>,
    values: Vec<&'a RawValue>,
}

impl<'a> JsonRecord<'a> {
    /// Parses `record`, in place of the record that was held before.
    fn read(&mut self, record: &'a [u8]) -> Result<(), Fault> {
        if record.len() > LINE_LIMIT {
            return Err(TOO_LONG.into());
        }
        self.keys.clear();
        self.values.clear();
        let mut json = serde_json::Deserializer::from_slice(record);
        let reason = r#"is not one whole record of JSON, such as {"n":5,"k":17}"#;
        json.deserialize_any(self)
            .and_then(|()| json.end())
            .map_err(|_| Fault::about(record, reason))
    }

    /// Chooses the columns from this record alone, with its keys as the header.
    fn columns(&self, record: &[u8], wanted: &RowOptions) -> Result<Columns, Fault> {
        match self.keys.iter().map(|key| key.as_bytes().trim_ascii()).collect::<Vec<_>>() {
            names if names.is_empty() => wanted.by_place(record, self.values.len()),
            names => wanted.among(&names),
        }
    }

    /// Sets `chosen` to the index of each chosen value in this record.
    ///
    /// The keys of an object may come in any order, so values are found by the keys that were
    /// chosen in the first record. A record that has neither end's key gets its own choice of
    /// columns. So does an array of another length than the first.
    fn choose(
        &self,
        dialect: &Dialect,
        record: &[u8],
        chosen: &mut Vec<usize>,
    ) -> Result<(), Fault> {
        const ABSENT: usize = usize::MAX;
        let Dialect { columns: first, wanted, .. } = dialect;
        let key = |at: usize| self.keys[at].as_bytes().trim_ascii();
        let places =
            |name| (0..self.keys.len()).filter(move |&at| key(at).eq_ignore_ascii_case(name));
        chosen.clone_from(&first.chosen);
        for column in chosen.iter_mut().filter(|_| !first.names.is_empty()) {
            let name = &first.names[*column][..];
            let mut places = places(name);
            *column = places.next().unwrap_or(ABSENT);
            if places.next().is_some() {
                return Err(format!("{} has the key {} twice", quoted(record), quoted(name)).into());
            }
        }
        // A further column may have several possible names. All records must use the name that the
        // first record used.
        let lacking = wanted.further.iter().zip(&chosen[2..]).filter(|it| *it.1 == ABSENT);
        let mut others = lacking.flat_map(|(names, _)| names);
        if let Some(other) = others.find(|name| places(name.as_bytes()).next().is_some()) {
            return Err(format!("{} has `{other}`, unlike the first record", quoted(record)).into());
        }
        let is_alike = match first.names.is_empty() {
            true => self.keys.is_empty() && self.values.len() == first.counted + chosen.len() - 2,
            // Weights are chosen by place, so other keys would be summed under the wrong name.
            false => wanted.are_weights || chosen[..2] != [ABSENT; 2],
        };
        if !is_alike {
            *chosen = self.columns(record, wanted)?.chosen;
            // This record may have more or fewer flags than the first, but all rows need one width.
            chosen.resize(first.chosen.len(), ABSENT);
        }
        Ok(())
    }
}

/// A key, which is copied only if it holds an escape.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for &mut JsonRecord<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((Key(key), value)) = map.next_entry()? {
            self.keys.push(key);
            self.values.push(value);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        while let Some(value) = array.next_element()? {
            self.values.push(value);
        }
        Ok(())
    }
}
