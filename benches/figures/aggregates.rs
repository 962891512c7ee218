//! Aggregates of a weight on every node, in plain searches of the same graph.

use std::fs;

use hideseek::Table;

use crate::graphs::write_arcs;
use crate::lab::{Lab, THREADS, report, side_by_side};

const NEW_YORK: &str = "USA-road-d.NY.gr.gz";

pub fn roads(lab: &Lab) {
    let (graph, radii) = match lab.fetch(NEW_YORK) {
        true => (format!("--graph {NEW_YORK}"), [10_000, 50_000]),
        false => ("--generate roads:500".to_owned(), [4000, 20_000]),
    };
    lab.run(&format!("hideseek build -t aggregates.table {graph}"));
    let table = Table::open(lab.path("aggregates.table")).unwrap();
    write_arcs(lab, &table);
    let nodes = table.nodes();
    let rows = (0..nodes).map(|node| format!("{},{}\n", table.name(node).unwrap(), 1 + node % 100));
    fs::write(lab.path("jobs.csv"), format!("node,jobs\n{}", String::from_iter(rows))).unwrap();

    for radius in radii {
        let aggregate = |decay: &str| {
            let options = format!("--weights jobs.csv --distance ..={radius} --decay {decay}");
            lab.run(&format!("hideseek aggregate -t aggregates.table {options} -o sums.csv"))
        };
        let [all, flat, linear, exponential] = side_by_side(
            5,
            [
                &|| lab.baseline(&format!("graph arcs {}", nodes / 16)),
                &|| aggregate("flat"),
                &|| aggregate("linear"),
                &|| aggregate("exp:0.0001"),
            ],
        );
        let search = all.seconds * THREADS / f64::from(nodes);
        report(&graph, format_args!("{:.1} ms a search", 1e3 * search));
        for (decay, cost) in [("flat", flat), ("linear", linear), ("exp", exponential)] {
            let (searches, seconds, memory) = (cost.seconds / search, cost.seconds, cost.megabytes);
            report(
                &format!("  within {radius}, {decay}"),
                format_args!("{searches:.1} searches ({seconds:.3} s), {memory:.0} MB"),
            );
        }
    }
}
