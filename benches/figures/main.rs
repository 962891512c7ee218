//! Measures the figures of `docs/performance.md` and more, each beside its baseline and in the same run.
//!
//! `cargo bench` runs all sections but `largest`; `cargo bench -- lookup rules` runs those named.
//! It needs Linux, `g++` and `dd`. `HIDESEEK_BASELINES` names another folder of baselines,
//! and `HIDESEEK_GRAPHS` a folder of real graphs.

mod aggregates;
mod builds;
mod datasets;
mod grading;
mod graphs;
mod lab;
mod labels;
mod loads;
mod lookups;
mod questions;
mod reading;
mod routes;
mod second_cost;
mod worlds;

use lab::Lab;

type Section = (&'static str, fn(&Lab));

/// A child starts with its parent's peak of memory, so the sections that raise it come last.
const SECTIONS: &[Section] = &[
    ("build", builds::classic),
    ("rules", builds::other_rules),
    ("auto", builds::auto),
    ("sweep", builds::sweep),
    ("lookup", lookups::programs),
    ("datasets", datasets::all),
    ("grading", grading::routes),
    ("stats", questions::stats),
    ("solve", questions::solve),
    ("names", graphs::lookups),
    ("graphs", graphs::builds),
    ("shapes", graphs::shapes),
    ("large", graphs::large),
    ("largest", builds::largest),
    ("reading", reading::edge_lists),
    ("labels", labels::roads),
    ("worlds", worlds::all),
    ("near", questions::near),
    ("aggregates", aggregates::roads),
    ("loads", loads::all),
    ("second", second_cost::all),
    ("serial", builds::serial_parts),
    ("routes", routes::all),
    ("latency", lookups::latency),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without that flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let named: Vec<&str> =
        arguments.iter().map(String::as_str).filter(|it| !it.starts_with('-')).collect();
    let lab = Lab::new();
    for &(name, section) in SECTIONS {
        if named.contains(&name) || named.is_empty() && name != "largest" {
            println!("\n{name}");
            section(&lab);
        }
    }
}
