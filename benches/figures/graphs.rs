//! The time, memory and file size of tables of graphs.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use hideseek::Table;

use crate::lab::{
    Cost, Lab, random_pairs, report, report_faster, report_megabytes, report_ratio, side_by_side,
};

const TABLE: &str = "graph.table";

/// The files that are looked for in `HIDESEEK_GRAPHS`, with their options.
const REAL: [(&str, &str); 8] = [
    ("PP-Pathways_ppi.csv", "--undirected"),
    ("PP-Pathways_ppi.csv", "--undirected --no-counts"),
    ("cal.cedge", "--undirected --columns 2,3 --cost 4"),
    ("4elt.graph", "--no-counts"),
    ("astro-ph.graph", "--undirected"),
    ("power.graph", "--undirected"),
    ("wikispeedia-links.tsv", "--directed"),
    ("manhattan_edges.csv", "--directed --cost length"),
];

pub fn builds(lab: &Lab) {
    for (name, options) in REAL {
        if lab.fetch(name) {
            compare(lab, &format!("--graph {name} {options}"));
        }
    }
    for options in [
        "--generate kron:14",
        "--generate urand:14",
        "--generate roads:142",
        "--moves x-1,x+1,x*2,x/2 --ceiling 20000",
        "--moves x±1,x±3,x±7,x*3,x*7 --max 20000",
    ] {
        compare(lab, options);
    }
}

/// Graphs on which one kernel or another collapses.
pub fn shapes(lab: &Lab) {
    let random = |nodes: u32, edges: usize| random_pairs(nodes, nodes - 1).take(edges);
    // An odd multiplier shuffles the numbers below a power of two.
    let shuffled = |(a, b): (u32, u32)| {
        (a.wrapping_mul(40_503) % (1 << 16), b.wrapping_mul(40_503) % (1 << 16))
    };
    let grid = (0..142 * 141)
        .flat_map(|node| [(node, node + 142), (node, node + u32::from(node % 142 < 141))]);
    let islands = random(1 << 16, 1 << 17).map(|(a, b)| (a, a / 8 * 8 + b % 8));
    let shapes: [(_, _, Vec<_>); 10] = [
        ("chain", "--undirected --unweighted", (1..20_000).map(|node| (node - 1, node)).collect()),
        (
            "one-way-chain",
            "--directed --unweighted",
            (1..20_000).map(|node| (node - 1, node)).collect(),
        ),
        ("star", "--undirected --unweighted", (1..20_000).map(|node| (0, node)).collect()),
        ("shuffled-grid", "--undirected --unweighted --no-counts", grid.map(shuffled).collect()),
        ("dense", "--undirected --unweighted", random(2000, 600_000).collect()),
        ("dense-with-costs", "--undirected --cost 3", random(2000, 600_000).collect()),
        ("islands", "--undirected --unweighted", islands.map(shuffled).collect()),
        ("small-world-with-costs", "--undirected --cost 3", random(8000, 50_000).collect()),
        ("thick-world-with-costs", "--undirected --cost 3", random(5000, 70_000).collect()),
        ("sparse-one-way", "--directed --unweighted", random(20_000, 28_000).collect()),
    ];
    for (name, options, edges) in shapes {
        let mut file = BufWriter::new(File::create(lab.path(name)).unwrap());
        for ((from, to), (cost, _)) in edges.into_iter().zip(random_pairs(1000, 0).skip(1 << 20)) {
            writeln!(file, "{from} {to} {}", cost + 1).unwrap();
        }
        drop(file);
        compare(lab, &format!("--graph {name} --columns 1,2 {options}"));
    }
}

pub fn large(lab: &Lab) {
    for (name, first) in [("sources", 0), ("targets", 250)] {
        let nodes = (0..2000).map(|index| format!("{}\n", first + 500 * index));
        fs::write(lab.path(name), nodes.collect::<String>()).unwrap();
    }
    for options in [
        "--generate kron:17 --no-counts",
        "--generate roads:1000 --sources @sources --targets @targets",
        "--generate urand:20 --sources @sources --targets @targets",
        "--moves x/3,x/2,x-1 --max 10^7 --targets 1",
    ] {
        let cost = build(lab, options);
        report(options, format_args!("{:.2} s", cost.seconds));
        report_file(lab, cost, copy(lab));
        report(
            "  verify",
            format_args!("{:.1} s", lab.run(&format!("hideseek verify -t {TABLE}")).seconds),
        );
    }
}

pub fn lookups(lab: &Lab) {
    let name = |kind: &str, node: u32| match kind {
        "integers" => (u64::from(node) * 7919 + 42_000_000).to_string(),
        _ => format!("Node_{:x}", node.wrapping_mul(2_654_435_761)),
    };
    let write = |file: &str, kind: &str, nodes: u32, rows: usize| {
        let mut file = BufWriter::new(File::create(lab.path(file)).unwrap());
        writeln!(file, "source,target").unwrap();
        for (from, to) in random_pairs(nodes, nodes - 1).take(rows) {
            match kind {
                "positions" => writeln!(file, "{from},{to}"),
                _ => writeln!(file, "{},{}", name(kind, from), name(kind, to)),
            }
            .unwrap();
        }
    };
    write("classic.csv", "positions", hideseek::DEFAULT_MAX + 1, 10_000_000);
    for kind in ["integers", "text"] {
        write("edges.csv", kind, 20_000, 300_000);
        write("named.csv", kind, 20_000, 10_000_000);
        build(lab, "--graph edges.csv --undirected");
        let one = format!("hideseek-lookup -t {TABLE} {} {}", name(kind, 5), name(kind, 17));
        let [nothing, one] = side_by_side(1001, [&|| lab.run("/bin/true"), &|| lab.run(&one)]);
        report_ratio(&format!("one lookup by name ({kind}), against /bin/true"), one, nothing);
        let bulk = |options: &str| lab.run(&format!("hideseek-lookup {options}"));
        let [classic, named] = side_by_side(
            7,
            [&|| bulk("-i classic.csv"), &|| bulk(&format!("-t {TABLE} -i named.csv"))],
        );
        report_ratio(&format!("10^7 queries ({kind}), against the classic table"), named, classic);
    }
}

fn build(lab: &Lab, options: &str) -> Cost {
    let _ = fs::remove_file(lab.path(TABLE));
    lab.run(&format!("hideseek build -t {TABLE} {options}"))
}

/// What the disk takes for as many bytes as the table has.
fn copy(lab: &Lab) -> Cost {
    let cost = lab.run(&format!("dd if={TABLE} of=copy.table bs=4M conv=fsync"));
    fs::remove_file(lab.path("copy.table")).unwrap();
    cost
}

/// Writes the table's graph as the baseline reads it, which takes no free arcs.
pub fn write_arcs(lab: &Lab, table: &Table) {
    let (graph, mut arcs) =
        (table.graph().unwrap(), BufWriter::new(File::create(lab.path("arcs")).unwrap()));
    for from in 0..=graph.ceiling() {
        graph
            .successors(from)
            .for_each(|(to, cost)| writeln!(arcs, "{from} {to} {}", cost.max(1)).unwrap());
    }
}

/// Writes `count` seeded pairs of the table's nodes, by name.
pub fn write_pairs(lab: &Lab, file: &str, table: &Table, count: usize) {
    let name = |node| table.name(node).unwrap();
    let pairs = random_pairs(table.nodes(), table.max()).take(count);
    lab.write(file, pairs.map(|(n, k)| format!("{},{}", name(n), name(k))));
}

fn compare(lab: &Lab, options: &str) {
    build(lab, options);
    write_arcs(lab, &Table::open(lab.path(TABLE)).unwrap());
    lab.run("sync");
    let [plain, own, copy] = side_by_side(
        5,
        [&|| lab.baseline("graph arcs 37"), &|| build(lab, options), &|| copy(lab)],
    );
    report_faster(options, own, plain);
    report_file(lab, own, copy);
}

fn report_file(lab: &Lab, build: Cost, copy: Cost) {
    let table = Table::open(lab.path(TABLE)).unwrap();
    let pairs = table.sources().unwrap().len() * table.targets().unwrap().len();
    let (megabytes, each) = (lab.megabytes(TABLE), table.bytes() as f64 / pairs as f64);
    report(
        "  file",
        format_args!("{megabytes:.1} MB, {each:.3} bytes a pair, {:.3} s for dd", copy.seconds),
    );
    report_megabytes("  peak memory", build.megabytes);
}
