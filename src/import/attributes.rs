//! What to say about the named attributes of edges, in GraphML and in NetworkX's edge list.

use crate::error::Setting::{self, Named, On};
use crate::error::quoted;
use crate::rows::{Fault, is_named_as_cost};

/// A message lists at most this many names.
const LISTED_NAMES: usize = 30;

/// The fault of an edge whose attributes with these `names` may be costs, where the user has
/// neither chosen one nor asked for no costs.
pub(super) fn unexplained(names: &[&[u8]]) -> Fault {
    let all = listed(names.iter().copied());
    let reason = format!("an attribute of the edges may hold costs: {all}");
    let likeliest = match names {
        [only] => Some(only),
        _ => names.iter().find(|name| is_named_as_cost(name)),
    };
    let cost =
        likeliest.map_or(Named("cost"), |it| Setting::to("cost", String::from_utf8_lossy(it)));
    Fault::advised(reason, "name it with {}, or add {}", [cost, On("unweighted")])
}

/// The fault where an option asks for the attribute `wanted`, which does not exist. `owners` is
/// "edges" or "nodes", and `names` are the attributes that they do have.
pub(super) fn lacking<'a>(
    wanted: &str,
    owners: &str,
    names: impl Iterator<Item = &'a [u8]>,
) -> Fault {
    let reason = format!("is no attribute of the {owners}, which have {}", listed(names));
    Fault::about(wanted.as_bytes(), &reason)
}

fn listed<'a>(names: impl Iterator<Item = &'a [u8]>) -> String {
    let mut names: Vec<String> = names.take(LISTED_NAMES).map(quoted).collect();
    names.sort();
    names.dedup();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
