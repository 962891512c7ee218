//! Small worlds on the layouts `landmarks` and `search`, each figure in plain searches of the graph.

use std::fs;

use hideseek::Table;

use crate::graphs::{write_arcs, write_pairs};
use crate::lab::{Cost, Lab, THREADS, report, side_by_side};

/// The files that are looked for in `HIDESEEK_GRAPHS`, with their options and the number of pairs
/// whose ways are counted.
const REAL: [(&str, &str, usize); 2] =
    [("dblp.tsv.gz", "--undirected", 1_000_000), ("cnr-2000.tsv", "--directed", 100_000)];

pub fn all(lab: &Lab) {
    for (name, direction, counted) in REAL.into_iter().filter(|(name, ..)| lab.fetch(name)) {
        measure(lab, &format!("--graph {name} {direction}"), counted);
    }
    measure(lab, "--generate kron:17", 1_000_000);
}

fn measure(lab: &Lab, graph: &str, counted: usize) {
    let build = |layout: &str| {
        let _ = fs::remove_file(lab.path(layout));
        lab.run(&format!("hideseek build -t {layout} --layout {layout} {graph}"))
    };
    build("search");
    let table = Table::open(lab.path("search")).unwrap();
    write_arcs(lab, &table);
    write_pairs(lab, "many.csv", &table, 10_000_000);
    write_pairs(lab, "some.csv", &table, counted);
    lab.run("sync");

    let baseline = format!("graph arcs {}", table.nodes() / 64);
    let [all, costs @ ..] = side_by_side(
        3,
        [
            &|| lab.baseline(&baseline),
            &|| build("landmarks"),
            &|| lab.run("hideseek-lookup -t landmarks -i many.csv --fields distance"),
            &|| lab.run("hideseek-lookup -t landmarks -i some.csv"),
            &|| build("search"),
            &|| lab.run("hideseek-lookup -t search -i some.csv"),
            &|| lab.run("hideseek stats -t search --by target --centrality"),
        ],
    );
    let search = all.seconds * THREADS / f64::from(table.nodes());
    report(graph, format_args!("{} nodes, {:.1} ms a search", table.nodes(), 1e3 * search));
    let figures = [
        format!("landmarks: the build, of {:.0} MB", lab.megabytes("landmarks")),
        "landmarks: 10^7 distances".to_owned(),
        format!("landmarks: {counted} pairs with ways"),
        format!("search: the build, of {:.0} MB", lab.megabytes("search")),
        format!("search: {counted} pairs with ways"),
        "search: closeness of every node".to_owned(),
    ];
    for (figure, Cost { seconds, megabytes }) in figures.iter().zip(costs) {
        let value =
            format_args!("{:.0} searches, {seconds:.2} s, {megabytes:.0} MB", seconds / search);
        report(&format!("  {figure}"), value);
    }
}
