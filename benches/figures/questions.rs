//! The time of statistics, of near pairs, and of single searches.

use hideseek::Table;

use crate::graphs::write_arcs;
use crate::lab::{Lab, THREADS, random_pairs, report, report_ratio, side_by_side};

/// The files that are looked for in `HIDESEEK_GRAPHS`, with their options.
const REAL: [(&str, &str); 4] = [
    ("PP-Pathways_ppi.csv", "--undirected"),
    ("PP-Pathways_ppi.csv", "--undirected --no-counts"),
    ("cal.cedge", "--undirected --columns 2,3 --cost 4"),
    ("wikispeedia-links.tsv", "--directed"),
];

pub fn stats(lab: &Lab) {
    let is_there = |(name, _): &(&str, _)| lab.fetch(name);
    let real = REAL.into_iter().filter(is_there).map(|(name, how)| format!("--graph {name} {how}"));
    let generated = ["--max 100000", "--generate kron:14", "--generate roads:142"];
    for options in generated.map(String::from).into_iter().chain(real) {
        println!("  {options}");
        let run = |line: &str| lab.run(&format!("hideseek {line} -t stats.table"));
        let [build, histogram, sources, targets, info] = side_by_side(
            5,
            [
                &|| run(&format!("build --force {options}")),
                &|| run("stats"),
                &|| run("stats --by source"),
                &|| run("stats --by target"),
                &|| run("info"),
            ],
        );
        report_ratio("  stats, against the build", histogram, build);
        report_ratio("  stats --by source", sources, build);
        report_ratio("  stats --by target", targets, build);
        report_ratio("  info", info, build);
    }
}

/// Near pairs to a CSV file, in plain searches of the same graph.
pub fn near(lab: &Lab) {
    let name = "USA-road-d.NY.gr.gz";
    let (graph, radius) = match lab.fetch(name) {
        true => (format!("--graph {name}"), 10_000),
        false => ("--generate roads:500".to_owned(), 4000),
    };
    lab.run(&format!("hideseek build -t near.table {graph}"));
    let table = Table::open(lab.path("near.table")).unwrap();
    write_arcs(lab, &table);
    let nodes = table.nodes();
    let targets =
        random_pairs(nodes, 0).take(1000).map(|it| format!("{}\n", table.name(it.0).unwrap()));
    std::fs::write(lab.path("targets"), targets.collect::<String>()).unwrap();
    let export = |options: &str| lab.run(&format!("hideseek export -t near.table {options}"));
    let [all, within, nearest] = side_by_side(
        5,
        [
            &|| lab.baseline(&format!("graph arcs {}", nodes / 16)),
            &|| export(&format!("--distance 0..={radius} -o within.csv")),
            &|| export("--nearest 3 --targets @targets -o nearest.csv"),
        ],
    );
    let search = all.seconds * THREADS / f64::from(nodes);
    let text = std::fs::read(lab.path("within.csv")).unwrap();
    let rows = text.iter().filter(|&&byte| byte == b'\n').count() - 1;
    let per_row = within.seconds / rows as f64 / (search / f64::from(nodes));
    report(&graph, format_args!("{:.1} ms a search", 1e3 * search));
    report(&format!("  {rows} rows within {radius}"), format_args!("{per_row:.2} nodes a row"));
    report("  the 3 nearest of 1,000", format_args!("{:.1} searches", nearest.seconds / search));
}

/// Pairs at each problem's full size, with moves that make the search wide or long.
pub fn solve(lab: &Lab) {
    for (problem, arguments) in [
        ("Baekjoon 12761, upward", "0 99999 --moves x±1,x±3,x±7,x*3,x*7 --ceiling 100000"),
        ("Baekjoon 12761, downward", "100000 0 --moves x±1,x±2,x±3,x*2,x*3 --ceiling 100000"),
        ("Baekjoon 5014, short steps", "0 999999 --moves x+2,x-1 --ceiling 999999"),
        ("Baekjoon 5014, long steps", "0 1 --moves x+499999,x-500001 --ceiling 999999"),
        ("Baekjoon 5014, every floor", "0 500001 --moves x+499999,x-500001 --ceiling 999999"),
        ("Programmers 154538, from 1", "1 999999 --moves x+5,x*2,x*3"),
        ("Programmers 154538, by steps", "500001 1000000 --moves x+1,x*2,x*3"),
        ("Baekjoon 16953", "1 888888888 --moves x*2,x*10+1"),
        ("LeetCode 397", "1431655765 1 --moves x/2,x-1,x+1"),
    ] {
        let line = format!("hideseek solve {arguments} --fields distance");
        let [cost] = side_by_side(5, [&|| lab.run(&line)]);
        report(problem, format_args!("{:.4} s, {:.1} MB", cost.seconds, cost.megabytes));
    }
}
