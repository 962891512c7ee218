//! Reads records of JSON, one on each line or all in one array. A record is an object or an array.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::batch::{Batcher, Cells};
use super::cell::{Cell, Written, trim};
use super::chunks::Chunk;
use super::columns::{Columns, RowOptions};
use super::dialect::{Dialect, Form};
use super::fault::Fault;
use super::line::{comment, is_frame};
use super::number::DecimalMark;
use super::text::{LINE_LIMIT, TOO_LONG, Text, first_line, line_ends};
use crate::error::{Result, quoted};

const NESTED: &str = "has lists or objects where nodes are expected; give a record for each pair, \
                      as pandas does with to_json(orient=\"records\")";

pub(super) fn is_passed_over(line: &[u8]) -> bool {
    trim(line).is_empty() || comment(line).is_some() || is_frame(line)
}

/// The first two marks of the JSON that comes next. It reads no whole line, since an array may be
/// one line of any length.
fn opening(text: &mut Text) -> Result<Option<[u8; 2]>> {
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

/// The dialect of the JSON that comes next, if any does, by its first record.
pub(super) fn open(text: &mut Text, wanted: &RowOptions) -> Result<Option<Dialect>> {
    let Some(opening) = opening(text)?.filter(|_| wanted.delimiter().is_none()) else {
        return Ok(None);
    };
    let is_array = matches!(opening, [b'[', b'{' | b'[' | b']']);
    if is_array {
        text.take(text.rest().len() - text.rest().trim_ascii_start().len() + 1);
        text.take(text.rest().len() - text.rest().trim_ascii_start().len());
    }
    while record_len(is_array, text.rest()).is_none()
        && text.rest().len() <= LINE_LIMIT
        && text.read_more()?
    {}
    let (rest, mut members) = (text.rest(), Members::default());
    let columns = match &rest[..record_len(is_array, rest).map_or(0, |(len, _)| len)] {
        // A frame that pandas has saved by its columns is one long line.
        [] if !is_array => Err(format!("{TOO_LONG}, and perhaps {NESTED}").into()),
        [] => Ok(Columns::of_nothing()),
        first => members.read(first).and_then(|()| members.columns(first, wanted)),
    };
    let columns = columns.map_err(|fault| text.error(text.line(), fault))?;
    Ok(Some(Dialect::new(text.name(), wanted, Form::Json(is_array), columns)))
}

/// The length of the first record without and with what ends it, if it is whole.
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

/// How much of `text` is whole elements, each with its comma, up to the end of their array.
pub(super) fn whole_len(text: &[u8]) -> usize {
    let mut len = 0;
    while !text[..len].ends_with(b"]")
        && let Some(element) = element_len(&text[len..])
    {
        len += element + 1;
    }
    len
}

pub(super) fn read<'a>(is_array: bool, chunk: &'a Chunk, mut out: Batcher<'a, '_>) -> Result<()> {
    let (mut rest, mut line, dialect) = (&chunk.text[..], chunk.line, out.dialect);
    let (mut members, mut chosen) = (Members::default(), Vec::new());
    while let Some((len, with_end)) = record_len(is_array, rest) {
        let text = trim(&rest[..len]);
        let start = line + line_ends(&rest[..len - rest[..len].trim_ascii_start().len()]);
        line += if is_array { line_ends(&rest[..len]) } else { 1 };
        rest = &rest[with_end..];
        if text.is_empty() || !is_array && is_passed_over(text) {
            continue;
        }
        let was_read = members.read(text).and_then(|()| {
            members.choose(dialect, text, &mut chosen)?;
            let values =
                chosen.iter().map(|&it| members.values.get(it).map_or("null", |it| it.get()));
            if values.clone().take(2).any(|value| value.starts_with(['[', '{'])) {
                return Err(Fault::about(text, NESTED));
            }
            let Cells { chosen, written, .. } = &mut out.cells;
            chosen.extend(values.map(|it| cell(it, dialect.wanted.dialect.decimal_mark)));
            // A key with an escape in it is none of those that an answer adds.
            let key = |key: &Cow<'a, str>| if let &Cow::Borrowed(key) = key { key } else { "" };
            written.extend(members.keys.iter().map(|it| Written(key(it).as_bytes())));
            Ok(())
        });
        out.end_row(start, text, was_read)?;
    }
    out.flush()
}

/// The cell for a value, in which a string has the decimal `mark`.
#[inline(always)]
fn cell(value: &str, mark: Option<DecimalMark>) -> Cell<'_> {
    match value.as_bytes() {
        b"null" => Cell::new(&b""[..], mark),
        [b'"', inner @ .., b'"'] if !inner.contains(&b'\\') => Cell::new(inner, mark),
        [b'"', ..] => {
            Cell::new(serde_json::from_str::<String>(value).unwrap_or_default().into_bytes(), mark)
        }
        other => Cell::new(other, Some(DecimalMark::Point)),
    }
}

/// The members of a record in order, with any repeats.
#[derive(Default)]
struct Members<'a> {
    keys: Vec<Cow<'a, str>>,
    values: Vec<&'a RawValue>,
}

impl<'a> Members<'a> {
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

    fn columns(&self, record: &[u8], wanted: &RowOptions) -> Result<Columns, Fault> {
        match self.keys.iter().map(|key| key.as_bytes().trim_ascii()).collect::<Vec<_>>() {
            names if names.is_empty() => wanted.by_place(record, self.values.len()),
            names => wanted.among(&names),
        }
    }

    /// Objects have no order, so they are read by the keys that were chosen in the first. One that
    /// has neither of the two is read as a first one is.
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
        // A further column is the first of several names, and must be the same in all records.
        let lacking = wanted.further.iter().zip(&chosen[2..]).filter(|it| *it.1 == ABSENT);
        let mut others = lacking.flat_map(|(names, _)| names);
        if let Some(other) = others.find(|name| places(name.as_bytes()).next().is_some()) {
            return Err(format!("{} has `{other}`, unlike the first record", quoted(record)).into());
        }
        let is_alike = match first.names.is_empty() {
            true => self.keys.is_empty() && self.values.len() == first.counted + chosen.len() - 2,
            false => chosen[..2] != [ABSENT; 2],
        };
        if !is_alike {
            *chosen = self.columns(record, wanted)?.chosen;
            // Its flags need not be those of the first record.
            chosen.resize(first.chosen.len(), ABSENT);
        }
        Ok(())
    }
}

/// A key, which is copied only if it holds an escape.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for &mut Members<'de> {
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
