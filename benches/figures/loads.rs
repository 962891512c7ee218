//! Loads and betweenness, each figure in plain searches of the same graph.

use hideseek::Table;

use crate::graphs::{write_arcs, write_pairs};
use crate::lab::{Cost, Lab, THREADS, report, side_by_side};

const ZONES: u32 = 2000;

/// Builds `loads.table` from the file `name` in `HIDESEEK_GRAPHS`, or else from the `generator`.
fn build(lab: &Lab, name: &str, options: &str, generator: &str) -> Table {
    let graph = match lab.fetch(name) {
        true => format!("--graph {name}{options}"),
        false => format!("--generate {generator}"),
    };
    println!("  {graph}");
    lab.run(&format!("hideseek build --force -t loads.table {graph}"));
    let table = Table::open(lab.path("loads.table")).unwrap();
    write_arcs(lab, &table);
    table
}

/// The names of `count` nodes that are spread over the table.
fn spread(table: &Table, count: u32) -> impl Iterator<Item = String> + Clone {
    let node = move |index| (u64::from(index) * u64::from(table.nodes()) / u64::from(count)) as u32;
    (0..count).map(move |index| table.name(node(index)).unwrap().to_string())
}

/// Reports each figure, for which `hideseek loads` runs with its options.
fn measure<const N: usize>(lab: &Lab, table: &Table, figures: [(&str, &str); N]) {
    let baseline = format!("graph arcs {}", table.nodes() / 32);
    for (figure, options) in figures {
        let loads = || lab.run(&format!("hideseek loads -t loads.table -o loads.csv {options}"));
        let [all, Cost { seconds, megabytes }] =
            side_by_side(3, [&|| lab.baseline(&baseline), &loads]);
        let searches = seconds / (all.seconds * THREADS / f64::from(table.nodes()));
        let value = format_args!("{searches:.0} searches, {seconds:.2} s, {megabytes:.0} MB");
        report(&format!("  {figure}"), value);
    }
}

pub fn all(lab: &Lab) {
    let roads = build(lab, "USA-road-d.NY.gr.gz", "", "roads:500");
    let zones = Vec::from_iter(spread(&roads, ZONES));
    let pairs = zones.iter().flat_map(|source| zones.iter().map(move |target| (source, target)));
    let rows = pairs.zip(0u32..).map(|((n, k), row)| format!("{n},{k},{}.{}", row % 7, row % 97));
    lab.write("demand.csv", ["source,target,trips".to_owned()].into_iter().chain(rows));
    lab.write("sources", spread(&roads, 20_000));
    write_pairs(lab, "pairs.csv", &roads, 1000);
    let figures = [
        ("a full demand of 2,000 by 2,000", "--demand demand.csv"),
        ("1,000 pairs", "--demand pairs.csv"),
        ("betweenness for 20,000 sources", "--sources @sources"),
    ];
    measure(lab, &roads, figures);

    let world = build(lab, "PP-Pathways_ppi.csv", " --undirected", "kron:14");
    write_pairs(lab, "pairs.csv", &world, 10_000);
    let every_source = format!("betweenness for all {} sources", world.nodes());
    let figures = [
        ("10,000 pairs", "--demand pairs.csv"),
        (&every_source, "--by edge"),
        ("the same by node", "--by node"),
    ];
    measure(lab, &world, figures);
}
