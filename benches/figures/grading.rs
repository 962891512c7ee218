//! The time that grading takes.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::lab::{Lab, random_pairs, report_ratio, side_by_side};

const ROUTES: usize = 1_000_000;
const STEPS: usize = 20;

pub fn routes(lab: &Lab) {
    let create = |column: &str| {
        let mut file = BufWriter::new(File::create(lab.path(&format!("{column}.csv"))).unwrap());
        writeln!(file, "n,k,{column}").unwrap();
        file
    };
    let (mut routes, mut moves) = (create("route"), create("moves"));
    let mut choices = random_pairs(3, 0).map(|(choice, _)| choice);
    for (n, _) in random_pairs(50_000, 0).take(ROUTES) {
        let (mut k, mut positions, mut names) = (n, n.to_string(), Vec::new());
        for choice in choices.by_ref().take(STEPS) {
            let (name, next) = match choice {
                0 if (1..=hideseek::DEFAULT_MAX / 2).contains(&k) => ("x*2", 2 * k),
                1 if k < hideseek::DEFAULT_MAX => ("x+1", k + 1),
                _ if k > 0 => ("x-1", k - 1),
                _ => ("x+1", k + 1),
            };
            k = next;
            positions += &format!(" {k}");
            names.push(name);
        }
        writeln!(routes, "{n},{k},{positions}").unwrap();
        writeln!(moves, "{n},{k},{}", names.join(" ")).unwrap();
    }
    drop((routes, moves));
    for file in ["route.csv", "moves.csv"] {
        let run = |program: &str| lab.run(&format!("{program} -i {file}"));
        let [grade, lookup] =
            side_by_side(5, [&|| run("hideseek grade"), &|| run("hideseek-lookup")]);
        report_ratio(&format!("10^6 routes in {file}, against their lookups"), grade, lookup);
    }
}
