//! Tables of labels, each figure in plain searches of the same graph.

use std::fs;
use std::hint::black_box;
use std::time::Instant;

use hideseek::Table;

use crate::graphs::{write_arcs, write_pairs};
use crate::lab::{Cost, Lab, THREADS, random_pairs, report, side_by_side};

/// The files that are looked for in `HIDESEEK_GRAPHS`, with their options.
const REAL: [(&str, &str); 3] = [
    ("USA-road-d.NY.gr.gz", ""),
    ("florida.txt", " --undirected --cost 3"),
    ("bremen.txt.gz", " --directed --columns 2,3 --cost 4"),
];

pub fn roads(lab: &Lab) {
    let found = REAL.iter().filter(|(name, _)| lab.fetch(name));
    let mut graphs: Vec<_> =
        found.map(|(name, options)| format!("--graph {name}{options}")).collect();
    graphs.extend([316, 1000].map(|side| format!("--generate roads:{side}")));
    // Memory comes first, while this process has none for its children to start with.
    for options in &graphs {
        let cost = lab.run(&format!("hideseek build -t labels.table {options}"));
        let (seconds, memory, file) = (cost.seconds, cost.megabytes, lab.megabytes("labels.table"));
        report(
            options,
            format_args!("{seconds:.2} s, {memory:.0} MB of memory, {file:.1} MB on disk"),
        );
        fs::remove_file(lab.path("labels.table")).unwrap();
    }
    graphs[..graphs.len() - 1].iter().for_each(|options| measure(lab, options));
}

fn measure(lab: &Lab, options: &str) {
    let build = |table: &str, more: &str| {
        let _ = fs::remove_file(lab.path(table));
        lab.run(&format!("hideseek build -t {table} {options}{more}"))
    };
    build("labels.table", "");
    let table = Table::open(lab.path("labels.table")).unwrap();
    write_arcs(lab, &table);
    let nodes = table.nodes();
    let pairs: Vec<_> = random_pairs(nodes, nodes - 1).take(10_000_000).collect();
    let name = |node: u32| table.name(node).unwrap();
    write_pairs(lab, "pairs.csv", &table, pairs.len());
    for (file, first) in [("sources", 0), ("targets", 7)] {
        lab.write(file, (0..2000).map(|index| name(first + index * (nodes / 2001)).to_string()));
    }
    lab.run("sync");

    let timed = |job: &dyn Fn()| {
        let started = Instant::now();
        job();
        Cost { seconds: started.elapsed().as_secs_f64(), megabytes: 0.0 }
    };
    let on_table = |line: &str| lab.run(&format!("{line} -t labels.table"));
    let [all, whole, rectangle, file, sample, totals, lookups, routes] = side_by_side(
        5,
        [
            &|| lab.baseline(&format!("graph arcs {}", nodes / 16)),
            &|| build("again.table", ""),
            &|| build("again.table", " --sources @sources --targets @targets"),
            &|| on_table("hideseek-lookup -i pairs.csv"),
            &|| on_table("hideseek sample --count 1000000"),
            &|| on_table("hideseek stats --by source --threads 1 --sources @sources"),
            &|| {
                timed(&|| {
                    pairs[..2_000_000]
                        .chunks(4096)
                        .for_each(|pairs| drop(black_box(table.get_many(pairs))))
                })
            },
            &|| {
                timed(&|| {
                    pairs[..1000]
                        .iter()
                        .for_each(|&(n, k)| drop(black_box(table.route(n, k).map(Iterator::count))))
                })
            },
        ],
    );
    let search = all.seconds * THREADS / f64::from(nodes);
    let searches = |figure: &str, cost: Cost| {
        report(
            figure,
            format_args!("{:.1} searches ({:.3} s)", cost.seconds / search, cost.seconds),
        );
    };
    report(options, format_args!("{nodes} nodes, {:.1} ms a search", 1e3 * search));
    searches("  build", whole);
    searches("  build of 2,000 by 2,000", rectangle);
    searches("  10^7 queries", file);
    searches("  sample of 10^6", sample);
    report(
        "  stats of 2,000 sources, one thread",
        format_args!("{:.0}x faster than their searches", 2000.0 * search / totals.seconds),
    );
    report(
        "  get_many, one thread",
        format_args!(
            "{:.0} pairs a search ({:.0} ns)",
            2e6 * search / lookups.seconds,
            500.0 * lookups.seconds
        ),
    );
    report(
        "  a route",
        format_args!(
            "1/{:.0} of a search ({:.0} µs)",
            1e3 * search / routes.seconds,
            1e3 * routes.seconds
        ),
    );
}
