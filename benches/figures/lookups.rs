//! The time and memory of lookups, as programs and as calls.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::process::Stdio;
use std::time::Instant;

use hideseek::{Answer, Table, solve};

use crate::lab::{
    Cost, Lab, cost, random_pairs, report, report_faster, report_megabytes, report_ratio,
    side_by_side,
};

const MAX: u32 = hideseek::DEFAULT_MAX;

pub fn programs(lab: &Lab) {
    let [nothing, lookup] =
        side_by_side(2001, [&|| lab.run("/bin/true"), &|| lab.run("hideseek-lookup 5 17")]);
    report_ratio("hideseek-lookup 5 17, against /bin/true", lookup, nothing);

    let mut queries = BufWriter::new(File::create(lab.path("queries.csv")).unwrap());
    random_pairs(MAX + 1, MAX)
        .take(10_000_000)
        .for_each(|(n, k)| writeln!(queries, "{n},{k}").unwrap());
    drop(queries);
    let reading = |line| {
        let mut command = lab.command(line);
        command.stdin(File::open(lab.path("queries.csv")).unwrap());
        command
    };
    let rivals = ["formula", "hideseek-lookup --input queries.csv"];
    for (line, answers) in rivals.into_iter().zip(["theirs.csv", "ours.csv"]) {
        cost(reading(line).stdout(File::create(lab.path(answers)).unwrap()));
    }
    lab.run("cmp theirs.csv ours.csv");
    ["theirs.csv", "ours.csv"]
        .into_iter()
        .for_each(|name| fs::remove_file(lab.path(name)).unwrap());
    let [formula, bulk] =
        side_by_side(9, [&|| cost(&mut reading(rivals[0])), &|| cost(&mut reading(rivals[1]))]);
    report_faster("10^7 queries, CSV to CSV, against the formula", bulk, formula);

    let mut cat = lab
        .command(&format!("cat{}", " queries.csv".repeat(10)))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let tenfold = cost(lab.command("hideseek-lookup --input -").stdin(cat.stdout.take().unwrap()));
    cat.wait().unwrap();
    report_megabytes(
        "memory beyond the table, 10^7 queries",
        bulk.megabytes - lab.megabytes("hideseek.table"),
    );
    report_megabytes(
        "memory beyond the table, 10^8 queries",
        tenfold.megabytes - lab.megabytes("hideseek.table"),
    );
    other_files(lab);
}

/// Ten million lines of other kinds, each against as many plain queries.
fn other_files(lab: &Lab) {
    let write = |name, head: &str, line: fn(u32, u32) -> String, foot: &str| {
        let mut file = BufWriter::new(File::create(lab.path(name)).unwrap());
        let lines = random_pairs(MAX + 1, MAX).take(10_000_000).map(|(n, k)| line(n, k));
        let parts = [head.to_owned()].into_iter().chain(lines).chain([foot.to_owned()]);
        parts.for_each(|part| file.write_all(part.as_bytes()).unwrap());
    };
    write("notes.csv", "note,n,k\n", |n, k| format!("\"case {n}, new\",{n},{k}\n"), "");
    write("comments.csv", "", |n, _| format!("# case {n}\n"), "n,k\n5,17\n");
    lab.run("gzip -1 --keep queries.csv");
    let lookup = |options: &str| lab.run(&format!("hideseek-lookup --input {options}"));
    let [plain, others @ ..] = side_by_side(
        5,
        [
            &|| lookup("queries.csv"),
            &|| lookup("notes.csv"),
            &|| lookup("notes.csv --keep-columns"),
            &|| lookup("queries.csv.gz"),
            &|| lookup("comments.csv"),
        ],
    );
    let kinds = [
        "with a quoted text column",
        "and --keep-columns",
        "in gzip",
        "as comments above a header",
    ];
    for (kind, cost) in kinds.into_iter().zip(others) {
        report_ratio(&format!("10^7 lines {kind}, against plain"), cost, plain);
    }
    let table = lab.megabytes("hideseek.table");
    report_megabytes("memory beyond the table, --keep-columns", others[1].megabytes - table);
    report_megabytes("memory beyond the table, gzip", others[2].megabytes - table);
}

pub fn latency(lab: &Lab) {
    let table = Table::open(lab.path("hideseek.table")).unwrap();
    let all: Vec<_> = random_pairs(MAX + 1, MAX).take(10_000_000).collect();
    let [whole] =
        side_by_side(7, [&|| per_pair(&all, || _ = black_box(table.get_many(&all).unwrap()))]);
    report("get_many, 10^7 pairs in one call", format_args!("{:.1} ns", whole.seconds * 1e9));
    for (kind, sources) in [("uniform", MAX + 1), ("N below 100", 100)] {
        let pairs: Vec<_> = random_pairs(sources, MAX).take(2_000_000).collect();
        let few = &pairs[..1000];
        assert!(few.iter().all(|&(n, k)| search_until(n, k) == table.get(n, k).unwrap()));
        let each = |pairs: &[(u32, u32)], answer: &dyn Fn(u32, u32) -> Answer| {
            per_pair(pairs, || pairs.iter().for_each(|&(n, k)| _ = black_box(answer(n, k))))
        };
        let batches =
            || pairs.chunks(4096).for_each(|pairs| _ = black_box(table.get_many(pairs).unwrap()));
        let costs = side_by_side(
            5,
            [
                &|| each(&pairs, &|n, k| table.get(n, k).unwrap()),
                &|| per_pair(&pairs, batches),
                &|| each(&pairs, &|n, k| solve(n.into(), k.into()).unwrap()),
                &|| each(few, &search_until),
            ],
        );
        for (method, cost) in
            ["get", "get_many", "solve", "a BFS that stops at K"].into_iter().zip(costs)
        {
            report(&format!("{method}, {kind}"), format_args!("{:.1} ns", cost.seconds * 1e9));
        }
    }
}

fn per_pair(pairs: &[(u32, u32)], work: impl FnOnce()) -> Cost {
    let started = Instant::now();
    work();
    Cost { seconds: started.elapsed().as_secs_f64() / pairs.len() as f64, megabytes: 0.0 }
}

/// The classic answer by a search that ends when K leaves the queue.
fn search_until(n: u32, k: u32) -> Answer {
    let mut cells = vec![(0u32, 0u32); MAX as usize + 2];
    cells[n as usize] = (0, 1);
    let mut queue = VecDeque::from([n]);
    while let Some(x) = queue.pop_front().filter(|&x| x != k) {
        let (distance, ways) = cells[x as usize];
        for y in [x.wrapping_sub(1), x + 1, 2 * x] {
            match cells.get_mut(y as usize) {
                Some(cell) if cell.1 == 0 => {
                    *cell = (distance + 1, ways);
                    queue.push_back(y);
                }
                Some(cell) if cell.0 == distance + 1 => cell.1 += ways,
                _ => {}
            }
        }
    }
    let (distance, ways) = cells[k as usize];
    Answer::Reachable { distance: distance.into(), ways: Some(ways.into()) }
}
