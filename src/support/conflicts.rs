//! Which settings of a build go together. A setting that would be ignored is an error.

use crate::error::{Error, Result, Setting};

/// Each setting, and the settings that would be ignored beside it.
const EXCLUDES: [(&str, &[&str]); 5] = [
    ("graph", &["max", "moves", "ceiling", "generate"]),
    ("generate", &["max", "moves", "ceiling"]),
    ("unweighted", &["cost", "reverse_cost", "decimals", "no_edge"]),
    ("one_way", &["two_way", "reverse_cost"]),
    ("two_way", &["reverse_cost"]),
];

/// Each setting, and the settings that would be ignored without it.
const ENABLES: [(&str, &[&str]); 5] = [
    ("generate", &["seed"]),
    (
        "graph",
        &["graph_format", "directed", "cost", "reverse_cost", "unweighted", "decimals", "nodes"],
    ),
    ("graph", &["columns", "header", "delimiter", "skip", "decimal_mark"]),
    ("graph", &["one_way", "two_way", "no_edge", "node_name", "second_cost", "edge_id"]),
    ("cost", &["reverse_cost"]),
];

/// Fails if the settings of a build contradict each other. `given` takes a setting's name, and
/// returns the setting as the user gave it, or `None` if the user did not.
///
/// [`Build`](crate::Build) and [`Import`](crate::Import) check their own fields. A front end calls
/// this first, since only it can tell a default that was spelled out from one that was not.
pub fn refuse_conflicts(given: impl Fn(&'static str) -> Option<Setting>) -> Result<()> {
    let first_of = |names: &[&'static str]| names.iter().find_map(|name| given(name));
    let ignored =
        |advice, settings| Err(Error::advised("a setting would be ignored", advice, settings));
    for (name, excluded) in EXCLUDES {
        if let (Some(own), Some(other)) = (given(name), first_of(excluded)) {
            return ignored("{} does not go with {}", [other, own]);
        }
    }
    for (name, enabled) in ENABLES {
        if let (None, Some(other)) = (given(name), first_of(enabled)) {
            return ignored("{} needs {}", [other, Setting::Named(name)]);
        }
    }
    Ok(())
}

/// [`refuse_conflicts`] for the fields of a struct. Each comes as its name, and whether it differs
/// from its default.
pub(crate) fn refuse_conflicts_of(fields: &[(&str, bool)]) -> Result<()> {
    refuse_conflicts(|name| fields.contains(&(name, true)).then_some(Setting::Named(name)))
}
