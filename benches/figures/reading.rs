//! How the time and memory of reading an edge list grow with its length.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Instant;

use hideseek::{Import, Input};

use crate::lab::{Cost, Lab, random_pairs, report, report_ratio, side_by_side};

/// Each graph has a tenth as many nodes.
const EDGES: [u32; 2] = [10_000_000, 1_000_000];

type Spelling = fn(u32, u32) -> String;

/// Each kind of list, its column of costs, and how it spells an edge.
const KINDS: [(&str, Option<&str>, Spelling); 3] = [
    ("integers", None, |from, to| format!("{from},{to}")),
    ("costs", Some("3"), |from, to| format!("{from},{to},{}.{}", from % 90 + 1, to % 100)),
    ("text", None, |from, to| format!("page_{from},page_{to}")),
];

pub fn edge_lists(lab: &Lab) {
    for (kind, cost, spell) in KINDS {
        for edges in EDGES {
            let mut file =
                BufWriter::new(File::create(lab.path(&format!("{kind}{edges}"))).unwrap());
            for (from, to) in random_pairs(edges / 10, edges / 10 - 1).take(edges as usize) {
                writeln!(file, "{}", spell(from, to)).unwrap();
            }
            file.flush().unwrap();
        }
        let (edges, first) = (EDGES[0], spell(0, 0).split(',').next().unwrap().to_owned());
        let cost = cost.map_or("--unweighted".to_owned(), |column| format!("--cost {column}"));
        let build = lab.run(&format!(
            "hideseek build -t {kind}.table --graph {kind}{edges} --undirected --no-header {cost} \
             --sources {first} --targets {first}"
        ));
        report(
            &format!("10^7 edges, {kind}: memory of a build of one pair"),
            format_args!("{:.0} bytes an edge", build.megabytes * 1e6 / f64::from(edges)),
        );
    }
    // These raise this program's own peak of memory, so they come after the builds.
    for (kind, cost, _) in KINDS {
        let (directed, header, cost) = (Some(false), Some(false), cost.map(String::from));
        let import = Import { directed, header, cost, ..Import::default() };
        let read = |edges: u32| {
            let started = Instant::now();
            import.read(Input::open(lab.path(&format!("{kind}{edges}"))).unwrap()).unwrap();
            Cost { seconds: started.elapsed().as_secs_f64(), megabytes: 0.0 }
        };
        let [long, short] = side_by_side(3, [&|| read(EDGES[0]), &|| read(EDGES[1])]);
        report_ratio(&format!("reading 10^7 edges against 10^6, {kind}"), long, short);
    }
}
