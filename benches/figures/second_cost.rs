//! What a second cost adds to a build, and the time of its matrix, in plain searches.

use std::fmt::Write;
use std::fs;

use hideseek::Table;

use crate::graphs::write_arcs;
use crate::lab::{Cost, Lab, THREADS, random_pairs, report, report_ratio, side_by_side};

/// The graph that is looked for in `HIDESEEK_GRAPHS`.
const NEW_YORK: &str = "USA-road-d.NY.gr.gz";
const SECOND_COST: &str = " --second-cost length";
const MATRIX_SIDE: usize = 2000;

pub fn all(lab: &Lab) {
    let has_new_york = lab.fetch(NEW_YORK);
    let roads =
        if has_new_york { format!("--graph {NEW_YORK}") } else { "--generate roads:316".into() };
    on_labels(lab, &roads);
    for options in ["--generate roads:100", "--generate kron:13"] {
        on_tiles(lab, options);
    }
}

fn on_labels(lab: &Lab, options: &str) {
    let nodes = write_edges(lab, options);
    let ends = Vec::from_iter(random_pairs(nodes, nodes - 1).take(MATRIX_SIDE));
    let sources: String = ends.iter().map(|(n, _)| format!("{n}\n")).collect();
    let targets: String = ends.iter().map(|(_, k)| format!("{k}\n")).collect();
    fs::write(lab.path("sources"), sources).unwrap();
    fs::write(lab.path("targets"), targets).unwrap();
    let export = "hideseek export -t second.table --sources @sources --targets @targets \
                  --fields second_cost -o second.npy";
    let [search, plain, second, matrix] = side_by_side(
        3,
        [
            &|| one_search(lab, nodes),
            &|| build(lab, "labels", ""),
            &|| build(lab, "labels", SECOND_COST),
            &|| lab.run(export),
        ],
    );
    report_ratio(&format!("{options}, a second cost"), second, plain);
    let searches = matrix.seconds / search.seconds;
    report(
        "  its 2,000 by 2,000",
        format_args!("{searches:.1} searches ({:.3} s)", matrix.seconds),
    );
}

fn on_tiles(lab: &Lab, options: &str) {
    let nodes = write_edges(lab, options);
    let [search, plain, second] = side_by_side(
        3,
        [&|| one_search(lab, nodes), &|| build(lab, "tiles", ""), &|| {
            build(lab, "tiles", SECOND_COST)
        }],
    );
    let searches = |cost: Cost| cost.seconds / search.seconds / f64::from(nodes);
    report(
        &format!("{options}, tiles with a second cost"),
        format_args!("{:.2} searches a source ({:.2} without)", searches(second), searches(plain)),
    );
}

/// Writes the undirected graph of `options` as an edge list with a made-up second cost, and as the
/// baseline's arcs. Returns the number of its nodes.
fn write_edges(lab: &Lab, options: &str) -> u32 {
    lab.run(&format!("hideseek build --force -t graph.table --sources 1 {options}"));
    let table = Table::open(lab.path("graph.table")).unwrap();
    write_arcs(lab, &table);
    let (graph, mut text) = (table.graph().unwrap(), "from,to,time,length\n".to_owned());
    for from in 0..table.nodes() {
        // A loop keeps a node that has no edges.
        let later = graph.successors(from).filter(|&(to, _)| to > from);
        let lone = graph.successors(from).next().is_none().then_some((from, 1));
        for (to, cost) in later.chain(lone) {
            let length = cost * u64::from(5 + (from + 3 * to) % 11);
            writeln!(text, "{from},{to},{cost},{length}").unwrap();
        }
    }
    fs::write(lab.path("edges.csv"), text).unwrap();
    table.nodes()
}

fn build(lab: &Lab, layout: &str, more: &str) -> Cost {
    let _ = fs::remove_file(lab.path("second.table"));
    let graph = "--graph edges.csv --undirected --cost time";
    lab.run(&format!("hideseek build -t second.table {graph} --layout {layout}{more}"))
}

/// One source of the baseline, on one thread.
fn one_search(lab: &Lab, nodes: u32) -> Cost {
    let all = lab.baseline(&format!("graph arcs {}", nodes / 100));
    Cost { seconds: all.seconds * THREADS / f64::from(nodes), ..all }
}
