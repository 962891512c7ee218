//! Reads NetworkX's default edge list, whose lines end in a Python dict: `a b {'weight': 3}`.

use super::cost::{Exact, lacks_cost, may_be_costs};
use super::edge_list::name;
use super::{Edges, Import};
use crate::error::Setting::{Named, On};
use crate::error::{Error, Result};
use crate::graph::Network;
use crate::rows::{Fault, Text, comment, is_number, trim};

const TWO_NAMES: &str = "is not two names and a dict, as in NetworkX's edge list; \
                         where names are tuples or have spaces, save with `write_graphml`";

/// The delimiter, if the text is such a list. Between other signs than spaces, a dict may as well
/// be one of many columns.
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

pub(super) fn read(import: &Import, text: &mut Text, delimiter: u8) -> Result<Network> {
    let stray = import.columns.as_ref().filter(|&it| *it != ["1", "2"]).map(|_| Named("columns"));
    if let Some(setting) = stray.or((import.header == Some(true)).then_some(On("header"))) {
        let cause = format!("{} is NetworkX's edge list, which fixes its columns", text.name());
        return Err(Error::advised(cause, "leave out {}", [setting]));
    }
    let mut edges = import.nodes.clone().map_or_else(Edges::default, Edges::among);
    while let Some((number, line)) = text.next_line()? {
        let line = trim(line);
        let added = match split(line, delimiter) {
            Some(_) if comment(line).is_some() => {
                let advice = "remove it, or save the graph with `write_graphml`";
                Err(Fault::about(line, "may be a comment or an edge").advise(advice, []))
            }
            Some((ends, dict)) => add(import, &mut edges, ends, dict, number),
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

fn add(
    import: &Import,
    edges: &mut Edges,
    ends: [&[u8]; 2],
    dict: &[u8],
    line: u64,
) -> Result<(), Fault> {
    let ends = [name(ends[0])?, name(ends[1])?];
    let keys = || items(dict).map(|(key, _)| key);
    let flaws = import.flaws();
    let cost = |name: &String| {
        let find =
            |is_it: fn(&[u8], &[u8]) -> bool| items(dict).find(|it| is_it(it.0, name.as_bytes()));
        match find(<[u8]>::eq).or_else(|| find(<[u8]>::eq_ignore_ascii_case)) {
            Some((_, value)) => Exact::read(value, import.dialect.decimal_mark, flaws),
            None => Err(lacks_cost(name, keys())),
        }
    };
    if import.cost.is_none() && !import.unweighted && items(dict).any(|(_, it)| is_number(it)) {
        return Err(may_be_costs(keys()));
    }
    edges.add(ends, import.cost.as_ref().map(cost).transpose()?, line)?;
    import.reverse_cost.iter().try_for_each(|it| cost(it).map(|it| edges.add_way_back(it, line)))
}

/// The keys and values of a dict, without their quotes, or the type in `np.float64(0.5)`.
fn items(mut dict: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut until = move |stop| {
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
        Some(item.trim_ascii()).filter(|it| !it.is_empty()).map(bare)
    };
    std::iter::from_fn(move || Some((until(b':')?, until(b',')?)))
}

fn bare(value: &[u8]) -> &[u8] {
    match value {
        [b'\'', inner @ .., b'\''] | [b'"', inner @ .., b'"'] => inner,
        [call @ .., b')'] if call.starts_with(b"np.") || call.starts_with(b"Decimal(") => {
            let argument = call.rsplit(|&byte| byte == b'(').next();
            argument.map_or(value, bare)
        }
        _ => value,
    }
}
