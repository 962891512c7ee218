//! The time of one route, where the table does not simply show it.

use std::hint::black_box;
use std::time::Instant;

use hideseek::Table;

use crate::lab::{Lab, random_pairs, report};

const ROUTES: usize = 2000;

pub fn all(lab: &Lab) {
    for nodes in [5000, 50_000] {
        let edges = (1..nodes).map(|leaf| format!("0 {leaf} {}\n", 1 + leaf % 7));
        std::fs::write(lab.path("star"), edges.collect::<String>()).unwrap();
        for options in ["--unweighted", "--cost 3", "--cost 3 --sources 1..50 --targets 50..99"] {
            let build = format!("--graph star --columns 1,2 --undirected {options}");
            time(lab, &format!("a star of {nodes}, {options}"), &build);
        }
    }
    let few = "--sources 1000..1040 --targets 200000..200040";
    if lab.fetch("dblp.tsv.gz") {
        time(lab, "dblp, 40 by 40", &format!("--graph dblp.tsv.gz --undirected {few}"));
    }
    time(lab, "urand:18, 40 by 40", &format!("--generate urand:18 {few}"));
    time(lab, "kron:14", "--generate kron:14");
    time(lab, "roads:142", "--generate roads:142");
}

fn time(lab: &Lab, figure: &str, options: &str) {
    lab.run(&format!("hideseek build --force -t routes.table {options}"));
    let table = Table::open(lab.path("routes.table")).unwrap();
    let [sources, targets] =
        [table.sources(), table.targets()].map(|side| Vec::from_iter(side.unwrap().iter()));
    let pairs = random_pairs(sources.len() as u32, targets.len() as u32 - 1).take(ROUTES);
    let pairs = Vec::from_iter(pairs.map(|(n, k)| (sources[n as usize], targets[k as usize])));
    let seconds = || {
        let started = Instant::now();
        for &(n, k) in &pairs {
            black_box(table.route(n, k).unwrap().map(Result::unwrap).count());
        }
        started.elapsed().as_secs_f64()
    };
    // The first pass also checks the table's blocks.
    report(figure, format_args!("{:.2} µs", seconds().min(seconds()) * 1e6 / ROUTES as f64));
}
