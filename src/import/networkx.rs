//! Reads NetworkX's default edge list, whose lines end in a Python dict: `a b {'weight': 3}`.

use super::attributes::{lacking, unexplained};
use super::edge_list::name;
use super::row_rules::{Flag, RowRules, Value};
use super::{Cost, Edges, Import};
use crate::error::Setting::{Named, On};
use crate::error::{Error, Result};
use crate::graph::Network;
use crate::rows::{Fault, KnownFlag, Text, comment, may_be_cost, trim};

const TWO_NAMES: &str = "is not two names and a dict, as in NetworkX's edge list; \
                         where names are tuples or have spaces, save with `write_graphml`";

/// The delimiter, if the first line that is no comment looks like NetworkX's.
///
/// With another delimiter than a space, the dict must be the third cell, since a CSV file may have
/// a dict in one of many columns. A line of tuples such as `(0, 1) (0, 2)` is claimed too, so that
/// it is refused with the right advice.
pub(super) fn delimiter(text: &mut Text) -> Result<Option<u8>> {
    let Some((_, line)) = text.preview()?.find(|(_, line)| comment(line).is_none()) else {
        return Ok(None);
    };
    let holds = |part: &[u8]| memchr::memmem::find(line, part).is_some();
    let has_dict = |sign| {
        line.ends_with(&[sign, b'{', b'}']) || line.ends_with(b"}") && holds(&[sign, b'{', b'\''])
    };
    let is_tuples = line.starts_with(b"(") && holds(b", ") && holds(b") (") && !holds(b"\t");
    let other = b"\t;|,".iter().copied().find(|&it| has_dict(it) && split(line, it).is_some());
    Ok(other.or((has_dict(b' ') && !line.starts_with(b"{") || is_tuples).then_some(b' ')))
}

/// Reads the list. Options name the keys of the dicts as they would name columns.
pub(super) fn read(import: &Import, text: &mut Text, delimiter: u8) -> Result<Network> {
    let unused = import.columns.as_ref().filter(|&it| *it != ["1", "2"]).map(|_| Named("columns"));
    if let Some(setting) = unused.or((import.header == Some(true)).then_some(On("header"))) {
        let cause = format!("{} is NetworkX's edge list, which fixes its columns", text.name());
        return Err(Error::advised(cause, "leave out {}", [setting]));
    }
    let (mut edges, rules) = (import.no_edges_yet(), RowRules::new(import));
    while let Some((number, line)) = text.next_line()? {
        let line = trim(line);
        let added = match split(line, delimiter) {
            Some(_) if comment(line).is_some() => {
                let advice = "remove it, or save the graph with `write_graphml`";
                Err(Fault::about(line, "may be a comment or an edge").advise(advice, []))
            }
            Some((ends, dict)) => add(import, &rules, &mut edges, ends, dict, number),
            None if line.is_empty() || comment(line).is_some() => Ok(()),
            None => Err(Fault::about(line, TWO_NAMES)),
        };
        added.map_err(|fault| text.error(number, fault))?;
        edges.require_room()?;
    }
    edges.finish(import.direction(), import.decimals, |line, fault| text.error(line, fault))
}

/// The two names, and what stands between the braces.
#[inline]
fn split(line: &[u8], delimiter: u8) -> Option<([&[u8]; 2], &[u8])> {
    let mut cells = line.splitn(3, |&byte| byte == delimiter).map(trim);
    let (ends, dict) = ([cells.next()?, cells.next()?], cells.next()?);
    Some((ends, dict.strip_prefix(b"{")?.strip_suffix(b"}")?))
}

/// Adds the edge of one line. `dict` is the text between its braces.
fn add(
    import: &Import,
    rules: &RowRules,
    edges: &mut Edges,
    ends: [&[u8]; 2],
    dict: &[u8],
    line: u64,
) -> Result<(), Fault> {
    let ends = [name(ends[0])?, name(ends[1])?];
    if !import.explains_costs() {
        let is_cost =
            |&(key, value): &(&[u8], &[u8])| may_be_cost(key, value) || fraction(value).is_some();
        let is_chosen =
            |key: &[u8]| import.value_columns().any(|it| it.as_bytes().eq_ignore_ascii_case(key));
        let keys = items(dict).filter(is_cost).map(|(key, _)| key);
        let keys = Vec::from_iter(keys.filter(|key| !is_chosen(key)));
        if !keys.is_empty() {
            return Err(unexplained(&keys));
        }
    }
    // There are at most three costs, an id and a flag.
    let mut values = [Value::Written(b"", None); 5];
    for (value, key) in values.iter_mut().zip(import.further_columns()) {
        let text = find(dict, key)?;
        let written = Value::Written(text, import.dialect.decimal_mark);
        *value = fraction(text).map_or(written, |it| Value::Given(Cost::Float(it)));
    }
    rules.add(edges, ends, |index| values[index], line)?;
    // Looking for a flag's name spares most lines a second pass through their dict.
    if import.checks_unasked_flags() && KnownFlag::may_be_in(dict) {
        for (key, value) in items(dict) {
            if let Some(flag) = KnownFlag::named(key) {
                Flag::Unasked(flag).apply(edges, Value::Written(value, None), line)?;
            }
        }
    }
    Ok(())
}

/// The value under `key`. If no key matches exactly, the case is ignored.
fn find<'a>(dict: &'a [u8], key: &str) -> Result<&'a [u8], Fault> {
    let exact = items(dict).find(|item| item.0 == key.as_bytes());
    let item =
        exact.or_else(|| items(dict).find(|item| item.0.eq_ignore_ascii_case(key.as_bytes())));
    item.map(|(_, value)| value).ok_or_else(|| lacking(key, "edges", items(dict).map(|it| it.0)))
}

/// The value of Python's `Fraction(1, 2)`.
fn fraction(value: &[u8]) -> Option<f64> {
    let terms = value.strip_prefix(b"Fraction(")?.strip_suffix(b")")?;
    let (numerator, denominator) = str::from_utf8(terms).ok()?.split_once(", ")?;
    let quotient = numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?;
    quotient.is_finite().then_some(quotient)
}

/// The keys and values in the text of a Python dict, each [`unwrapped`].
fn items(mut dict: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    // Takes the text up to the next `stop` that is outside quotes and brackets.
    let mut take_until = move |stop| {
        let (mut depth, mut quote, mut is_escaped) = (0i32, None, false);
        let len = dict.iter().position(|&byte| {
            match (quote, byte) {
                _ if std::mem::take(&mut is_escaped) => {}
                (Some(_), b'\\') => is_escaped = true,
                (Some(open), _) => quote = quote.filter(|_| byte != open),
                (None, b'\'' | b'"') => quote = Some(byte),
                (None, b'(' | b'[' | b'{') => depth += 1,
                (None, b')' | b']' | b'}') => depth -= 1,
                (None, _) => return depth == 0 && byte == stop,
            }
            false
        });
        let (item, rest) = len.map_or((dict, &[][..]), |len| (&dict[..len], &dict[len + 1..]));
        dict = rest;
        Some(item.trim_ascii()).filter(|it| !it.is_empty()).map(unwrapped)
    };
    std::iter::from_fn(move || Some((take_until(b':')?, take_until(b',')?)))
}

/// A value without its quotes, or without the type around it in `np.float64(0.5)` or
/// `Decimal('0.5')`.
fn unwrapped(value: &[u8]) -> &[u8] {
    match value {
        [b'\'', inner @ .., b'\''] | [b'"', inner @ .., b'"'] => inner,
        [call @ .., b')'] if call.starts_with(b"np.") || call.starts_with(b"Decimal(") => {
            let argument = call.rsplit(|&byte| byte == b'(').next();
            argument.map_or(value, unwrapped)
        }
        _ => value,
    }
}
