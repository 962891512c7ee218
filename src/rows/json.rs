//! Reads records of JSON, one on each line or all in one array. A record is an object or an array.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::cells::trim;
use super::line::is_passed_over;
use super::text::{LINE_LIMIT, TOO_LONG, Text, first_line, line_ends};
use super::{Cell, Chunk, Columns, Commas, Fault, Form, Row, Shape, Sink, Wanted, Whole};
use crate::Result;
use crate::error::quoted;

const BY_COLUMN: &str = "this JSON holds columns, where records are expected; \
                         in pandas, write it with to_json(orient=\"records\")";

pub(crate) struct Records {
    pub(super) is_array: bool,
    wanted: Wanted,
}

/// Whether JSON comes next, and not a title in brackets.
pub(super) fn may_come(text: &mut Text) -> Result<bool> {
    Ok(opening(text)?.is_some())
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

/// The shape of the JSON that comes next, if any does, by its first record.
pub(super) fn open(text: &mut Text, wanted: &Wanted) -> Result<Option<Shape>> {
    let Some(opening) = opening(text)? else { return Ok(None) };
    let is_array = matches!(opening, [b'[', b'{' | b'[' | b']']);
    let len = if is_array {
        text.take(text.rest().len() - text.rest().trim_ascii_start().len() + 1);
        text.take(text.rest().len() - text.rest().trim_ascii_start().len());
        while element_len(text.rest()).is_none()
            && text.rest().len() <= LINE_LIMIT
            && text.read_more()?
        {}
        element_len(text.rest()).unwrap_or(0)
    } else {
        match text.peek_line() {
            Err(_) if text.rest().len() > LINE_LIMIT && starts_with_column(text.rest()) => {
                return Err(text.error(text.line(), format!("{TOO_LONG}, and {BY_COLUMN}").into()));
            }
            line => line?.map_or(0, |(len, _)| len),
        }
    };
    let (first, mut members) = (&text.rest()[..len], Members::default());
    let columns = match first {
        [] => Ok(Columns::of_nothing()),
        _ => {
            let read = members.read(first);
            let has_only_objects = members.values.iter().all(|it| it.get().starts_with('{'));
            match !is_array && has_only_objects && starts_with_column(first) {
                true => Err(BY_COLUMN.into()),
                false => read.and_then(|()| members.columns(first, wanted)),
            }
        }
    };
    let columns = columns.map_err(|fault| text.error(text.line(), fault))?;
    let records = Records { is_array, wanted: wanted.clone() };
    Ok(Some(Shape::new(text.name(), Form::Json(records), columns)))
}

/// Whether the first member of an object is an object, as each column is in pandas' default form.
fn starts_with_column(text: &[u8]) -> bool {
    let colon = memchr::memmem::find(text, b"\":");
    colon.is_some_and(|at| text[at + 2..].trim_ascii_start().starts_with(b"{"))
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

impl Records {
    pub(super) fn read(&self, shape: &Shape, chunk: &Chunk, sink: &mut impl Sink) {
        let (mut rest, mut line) = (&chunk.text[..], chunk.line);
        let (mut members, mut chosen, mut cells) = (Members::default(), Vec::new(), Vec::new());
        let next = |rest| match self.is_array {
            true => element_len(rest).map(|len| (len, len + 1)),
            false => first_line(rest),
        };
        while let Some((len, with_end)) = next(rest) {
            let text = trim(&rest[..len]);
            let start = line + line_ends(&rest[..len - rest[..len].trim_ascii_start().len()]);
            line += if self.is_array { line_ends(&rest[..len]) } else { 1 };
            rest = &rest[with_end..];
            if text.is_empty() || !self.is_array && is_passed_over(text) {
                continue;
            }
            let passed = members.read(text).and_then(|()| {
                self.choose(&shape.columns, &members, text, &mut chosen)?;
                let is_nested = |&column: &usize| {
                    members.values.get(column).is_some_and(|it| it.get().starts_with(['[', '{']))
                };
                if chosen[..2].iter().any(is_nested) {
                    let reason = "has a list or an object for a node; give a record for each pair";
                    return Err(format!("{} {reason}", quoted(text)).into());
                }
                cells.clear();
                cells
                    .extend(chosen.iter().map(|&column| cell(members.values.get(column).copied())));
                let whole = Whole::Json { text, keys: &members.keys };
                Row { line: start, cells: &cells, whole }.pass(text, false, sink)
            });
            if let Err(fault) = passed {
                sink.bad_row(shape.error(start, fault));
            }
        }
    }

    /// Objects have no order, so they are read by the keys that were chosen in the `first`. One
    /// that has neither of the two is read as a first one is.
    fn choose(
        &self,
        first: &Columns,
        members: &Members,
        text: &[u8],
        chosen: &mut Vec<usize>,
    ) -> Result<(), Fault> {
        const ABSENT: usize = usize::MAX;
        chosen.clone_from(&first.chosen);
        if first.names.is_empty() {
            if members.keys.is_empty() && members.values.len() == first.counted + chosen.len() - 2 {
                return Ok(());
            }
        } else {
            let places = |name| {
                let is_named = move |&at: &usize| {
                    members.keys[at].as_bytes().trim_ascii().eq_ignore_ascii_case(name)
                };
                (0..members.keys.len()).filter(is_named)
            };
            for column in chosen.iter_mut() {
                let name = &first.names[*column][..];
                let mut places = places(name);
                *column = places.next().unwrap_or(ABSENT);
                if places.next().is_some() {
                    return Err(
                        format!("{} has the key {} twice", quoted(text), quoted(name)).into()
                    );
                }
            }
            // A further column is the first of several names, and must be the same in all records.
            let lacking = self.wanted.further.iter().zip(&chosen[2..]).filter(|it| *it.1 == ABSENT);
            let mut others = lacking.flat_map(|(names, _)| names);
            if let Some(other) = others.find(|name| places(name.as_bytes()).next().is_some()) {
                return Err(
                    format!("{} has `{other}`, unlike the first record", quoted(text)).into()
                );
            }
            if chosen[..2] != [ABSENT; 2] {
                return Ok(());
            }
        }
        *chosen = members.columns(text, &self.wanted)?.chosen;
        Ok(())
    }
}

fn cell(value: Option<&RawValue>) -> Cell<'_> {
    let (text, commas) = match value.map_or("null", RawValue::get) {
        "null" => (Cow::Borrowed(&b""[..]), Commas::Json),
        raw => match raw.as_bytes() {
            [b'"', inner @ .., b'"'] if !inner.contains(&b'\\') => {
                (trim(inner).into(), Commas::GroupDigits)
            }
            [b'"', ..] => {
                let text: String = serde_json::from_str(raw).unwrap_or_default();
                (trim(text.as_bytes()).to_vec().into(), Commas::GroupDigits)
            }
            raw => (raw.into(), Commas::Json),
        },
    };
    Cell { text, commas }
}

/// The members of a record in order, with any repeats, and their values as written.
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
        json.deserialize_any(self).and_then(|()| json.end()).map_err(|_| {
            let example = r#"{"n":5,"k":17}"#;
            format!("{} is not one whole record of JSON, such as {example}", quoted(record)).into()
        })
    }

    fn columns(&self, record: &[u8], wanted: &Wanted) -> Result<Columns, Fault> {
        match self.keys.iter().map(|key| key.as_bytes().trim_ascii()).collect::<Vec<_>>() {
            names if names.is_empty() => wanted.by_place(record, self.values.len()),
            names => wanted.among(&names),
        }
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
