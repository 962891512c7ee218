//! Reads a query from a line of JSON Lines: an object, or an array of two numbers.

use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::columns::{self, Chosen};
use crate::error::quoted;
use crate::queries::number::{Commas, position};

/// Whether a line starts JSON, and not a title in brackets.
pub(super) fn starts_json(line: &[u8]) -> bool {
    let [b'{' | b'[', rest @ ..] = line else { return false };
    rest.trim_ascii_start().first().is_none_or(|byte| b"\"{}[-0123456789".contains(byte))
}

/// The keys of N and K, where the first object does not name both in a known way. Objects have no
/// order, so the later ones are read by these keys and not by position.
pub(super) fn unknown_keys(first_line: &[u8]) -> Option<[String; 2]> {
    let (names, _) =
        serde_json::Deserializer::from_slice(first_line).deserialize_any(Members).ok()?;
    let header: Vec<_> = names.iter().map(String::as_bytes).collect();
    let columns =
        columns::find(&header, None).ok().filter(|_| !columns::names_both(&header, None))?;
    Some(columns.map(|column| names[column].clone()))
}

pub(super) fn pair(line: &[u8], chosen: Chosen, max: u32) -> Result<(u32, u32), String> {
    let mut json = serde_json::Deserializer::from_slice(line);
    let members = json.deserialize_any(Members).and_then(|members| json.end().map(|()| members));
    let (names, values) = members.map_err(|_| not_json_lines(line))?;
    let [n, k] = if names.is_empty() {
        if values.iter().any(|value| value.get().starts_with(['{', '['])) {
            return Err(not_json_lines(line));
        }
        columns::without_header(line, values.len(), chosen)?
    } else {
        columns::find(&names.iter().map(String::as_bytes).collect::<Vec<_>>(), chosen)?
    };
    let value = |name, column: usize| {
        let raw = values.get(column).map_or("", |value| value.get());
        match raw.starts_with('"').then(|| serde_json::from_str::<String>(raw)) {
            Some(Ok(text)) => position(name, text.trim().as_bytes(), Commas::GroupDigits, max),
            _ => position(name, raw.as_bytes(), Commas::Json, max),
        }
    };
    Ok((value("N", n)?, value("K", k)?))
}

fn not_json_lines(line: &[u8]) -> String {
    format!(
        "{} is not one query in JSON, such as {{\"n\":5,\"k\":17}}; \
         `jq -c '.[]'` turns a JSON array into such lines",
        quoted(line)
    )
}

/// Keeps the members in order, with any repeats, and their values as written.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = (Vec<String>, Vec<&'de RawValue>);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry::<String, &RawValue>().transpose()).collect()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        Ok((
            Vec::new(),
            std::iter::from_fn(|| array.next_element().transpose()).collect::<Result<_, _>>()?,
        ))
    }
}
