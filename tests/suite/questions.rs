//! The questions after a lookup: `info`, `stats`, `solve` and the filters of datasets.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use hideseek::kernel::Graph;
use hideseek::{
    Answer, Build, By, Error, Exclusion, Extreme, Network, Sample, Solve, Table, Totals,
};
use parquet::file::reader::{FileReader, SerializedFileReader};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::graphs::{any_graph, any_set};
use crate::naive::{self, any_steps};
use crate::support::{Folder, classic, in_repo, seeded, with_moves};

/// A table with text names and decimal costs.
fn towns(options: &str) -> Folder {
    let folder = Folder::new();
    folder.write("g.csv", "from,to,km\nAsh,Elm,0.1\nElm,Oak,0.2\nAsh,Oak,0.3\nOak,=Yew,1.25\n");
    folder.stdout(&format!("hideseek build --graph g.csv --directed --cost km {options}"));
    folder
}

#[test]
fn info_speaks_of_names_and_decimals() {
    let folder = towns("--targets Oak");
    let text = folder.stdout("hideseek info --json");
    assert!(text.contains("\"distance_sum\": 0.5,"), "{text}");
    let info: Value = serde_json::from_str(&text).unwrap();
    let expected = json!({
        "nodes": 4, "arcs": 4, "sources": 4, "targets": 1, "pairs": 4, "unreachable_pairs": 1,
        "max": null, "moves": null, "runs": null,
        "hardest_pair": {"value": 0.3, "n": "Ash", "k": "Oak"},
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(info.get(key), Some(value), "{key}");
    }
    let prose = folder.stdout("hideseek info");
    assert!(prose.contains("0.3, from \"Ash\" to \"Oak\"") && !prose.contains("moves"), "{prose}");
    assert_eq!(folder.stdout("hideseek info --nodes"), "Ash\nElm\nOak\n=Yew\n");
    let names: Value =
        serde_json::from_str(&folder.stdout("hideseek info --nodes --json")).unwrap();
    assert_eq!(names, json!(["Ash", "Elm", "Oak", "=Yew"]));
}

#[test]
fn the_arcs_of_the_line_are_those_that_a_search_follows() {
    for moves in ["x-1,x+1,x*2", "x*3-4,x*3-5,x*2+7,x+50", "x/2,x/7,x-41", "x*2-30,x*2-90,x*9+41"] {
        let build = with_moves(moves, Some(40), 40);
        let graph = Graph::new(&build.rules, 40, true).unwrap();
        let arcs: usize = (0..=40).map(|node| graph.successors(node).count()).sum();
        assert_eq!(Folder::new().build(&build).arcs(), arcs as u64, "{moves}");
    }
}

#[test]
fn filters_take_names_and_the_unit_of_the_costs() {
    let folder = towns("");
    folder.write("two.txt", "Oak\nAsh\n");
    for (filters, found) in [
        ("--distance 0.2..=1.250", 3),
        ("--distance 0.2..1.25", 2),
        ("--distance 0.101..0.3001", 2),
        ("--distance 1..", 3),
        ("--distance 0.3..=0.3", 1),
        ("--sources Elm", 3),
        ("--sources @two.txt --targets @two.txt", 3),
    ] {
        let line = format!("hideseek sample --count 99 {filters}");
        folder.assert_fails(&line, 1, &[&format!("only {found} ")]);
    }
    folder.assert_fails("hideseek sample --count 9 --balance", 1, &["distance 0.1 has just 1"]);
    folder.assert_fails("hideseek sample --distance 0.001..=0.002", 2, &["empty", "0.01"]);
    folder.assert_fails("hideseek export --sources Fir", 1, &["no node `Fir`"]);
    folder.assert_fails("hideseek export --sources @two.txt -o two.txt", 1, &["an input"]);

    let line = Folder::with_table(20);
    assert_eq!(
        line.stdout("hideseek export --sources 20.. --targets 19"),
        "n,k,distance,ways\n20,19,1,1\n"
    );
    line.assert_fails("hideseek sample --distance 20..", 1, &["only 1 "]);
    line.assert_fails("hideseek sample --distance 1.5", 2, &["multiples of 1"]);
    assert_eq!(line.stdout("hideseek export --sources 5 --distance 0.5..=1.5").lines().count(), 4);
    line.assert_fails("hideseek export --targets 0..=1e10", 2, &["--targets", "beyond any table"]);
}

/// Compares every kind of statistic with what single lookups give.
fn assert_statistics(table: &Table) {
    let (sources, targets) = (table.sources().unwrap(), table.targets().unwrap());
    let mut totals = [sources, targets].map(|side| vec![Totals::default(); side.len()]);
    let (mut counts, mut reached) = (BTreeMap::new(), Vec::new());
    for (row, n) in sources.iter().enumerate() {
        for (column, k) in targets.iter().enumerate() {
            let Answer::Reachable { distance, ways } = table.get(n, k).unwrap() else { continue };
            *counts.entry(distance).or_insert(0) += 1;
            reached.push((n, k, distance, ways));
            for (side, rank) in totals.iter_mut().zip([row, column]) {
                let Totals { reachable, sum, max } = side[rank];
                let sum = sum + u128::from(distance);
                side[rank] = Totals { reachable: reachable + 1, sum, max: max.max(distance) };
            }
        }
    }
    assert_eq!([By::Source, By::Target].map(|by| table.totals(by, &()).unwrap()), totals);
    let histogram = table.histogram(&()).unwrap();
    assert_eq!(histogram.unreachable_pairs as usize, sources.len() * targets.len() - reached.len());
    assert_eq!((histogram.distances, histogram.pairs), counts.into_iter().unzip());

    // Of equal values `max_by_key` takes the last.
    reached.sort_unstable_by(|a, b| b.cmp(a));
    let distances = reached.iter().map(|&(n, k, value, _)| Extreme { value, n, k });
    let ways = reached.iter().filter_map(|&(n, k, _, ways)| Some(Extreme { value: ways?, n, k }));
    let stats = table.stats(&()).unwrap();
    assert_eq!(stats.hardest, distances.max_by_key(|it| it.value));
    assert_eq!(stats.most_ways, ways.clone().max_by_key(|it| it.value));
    assert_eq!(
        stats.ways_sum,
        table.has_counts().then(|| ways.map(|it| u128::from(it.value)).sum())
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn statistics_of_tiles_are_those_of_their_pairs(
        ((nodes, edges), sources, targets) in any_graph().prop_flat_map(|graph| (Just(graph.clone()), any_set(graph.0), any_set(graph.0))),
        is_directed: bool,
        counts: bool,
    ) {
        let graph = Some(Network::numbered(nodes, &edges, is_directed).unwrap());
        let counts = counts && edges.iter().all(|edge| edge.2 > 0);
        let table = Folder::new().build(&Build { graph, counts, ..classic(hideseek::DEFAULT_MAX) });
        assert_statistics(&table);
        assert_statistics(&table.select(&sources, &targets).unwrap());
        assert_statistics(&table.select(&sources, &sources).unwrap());
    }

    #[test]
    fn statistics_of_runs_are_those_of_their_pairs(
        (down, up, jump) in (1..6u32, 0..6u32, 1..400u32),
        scaling in proptest::sample::select(&["x*2", "x*3+1", "x/2", "x/7"][..]),
        sources in any_set(600),
        targets in any_set(600),
    ) {
        let rise = if up > 0 { format!("x+1:{up},") } else { String::new() };
        let build = with_moves(&format!("x-1:{down},{rise}{scaling}:{jump}"), None, 599);
        let table = Folder::new().build(&Build { counts: false, ..build });
        assert_statistics(&table.select(&sources, &targets).unwrap());
    }
}

#[test]
fn statistics_cover_every_storage_and_the_widest_sums() {
    for name in ["runs", "transposed", "cells"] {
        assert_statistics(&Table::open(in_repo(&format!("data/golden/{name}.table"))).unwrap());
    }
    // Each of the last 70 nodes is reached in 2^62 ways, and 64 of its distances pass 2^64.
    let layers = (0..124).flat_map(|node| [2, 3].map(|step| (node, node / 2 * 2 + step, 1 << 53)));
    let leaves = (126..196).flat_map(|leaf| [(124, leaf, 1), (125, leaf, 1)]);
    let graph = Network::numbered(196, &layers.chain(leaves).collect::<Vec<_>>(), true).unwrap();
    assert_statistics(
        &Folder::new().build(&Build { graph: Some(graph), ..classic(hideseek::DEFAULT_MAX) }),
    );
}

#[test]
fn stats_writes_names_and_decimals() {
    let folder = towns("");
    for (options, rows) in [
        ("--sources Ash", "distance,pairs\n0,1\n0.1,1\n0.3,1\n1.55,1\n,0\n"),
        ("--targets Elm --format tsv", "distance\tpairs\n0\t1\n0.1\t1\n\t2\n"),
        (
            "--by target --targets =Yew",
            "target,reachable,distance_sum,max_distance\n'=Yew,4,4.25,1.55\n",
        ),
        (
            "--by source --sources =Yew --targets Ash --verbatim",
            "source,reachable,distance_sum,max_distance\n=Yew,0,0,\n",
        ),
        (
            "--by source --sources Oak --targets Ash --format jsonl",
            "{\"source\":\"Oak\",\"reachable\":0,\"distance_sum\":0,\"max_distance\":null}\n",
        ),
    ] {
        assert_eq!(folder.stdout(&format!("hideseek stats {options}")), rows, "{options}");
    }
    folder.stdout("hideseek stats -o h.csv --threads 3");
    assert_eq!(folder.read("h.csv"), folder.stdout("hideseek stats"));
    folder.assert_fails("hideseek stats -o h.npy", 2, &["csv, tsv, jsonl or parquet"]);
    folder.assert_fails("hideseek stats -o hideseek.table --format csv", 1, &["it is a table"]);
}

#[test]
fn what_is_not_excluded_is_drawn_evenly() {
    let table = Folder::new().build(&classic(9));
    let near = |&(n, k): &(u32, u32)| matches!(table.get(n, k).unwrap().distance(), Some(1..=2));
    let (left, mut out): (Vec<_>, Vec<_>) =
        (0..100).map(|rank| (rank / 10, rank % 10)).filter(near).partition(|&(n, _)| n % 2 == 0);
    out.extend([(0, 0), (1, 2), (500, 1)]);
    let exclude = vec![Exclusion::Pairs(out)];
    let sample = Sample { count: 4, distance: Some(1..=2), exclude, ..Sample::default() };
    let too_many = Sample { count: 999, ..sample.clone() }.draw(&table, &());
    assert!(
        matches!(too_many, Err(Error::TooFewPairs { found, .. }) if found == left.len() as u64)
    );

    for balance in [false, true] {
        let mut hits = BTreeMap::new();
        for seed in 0..1500 {
            let drawn =
                Sample { seed, balance, threads: Some(1), ..sample.clone() }.draw(&table, &());
            drawn
                .unwrap()
                .parts
                .concat()
                .into_iter()
                .for_each(|pair| *hits.entry(pair).or_insert(0.0) += 1.0);
        }
        assert!(hits.keys().eq(&left));
        for (&(n, k), hits) in &hits {
            let distance = |n, k| table.get(n, k).unwrap().distance().filter(|_| balance);
            let rivals = left.iter().filter(|other| distance(other.0, other.1) == distance(n, k));
            let expected = if balance { 3000.0 } else { 6000.0 } / rivals.count() as f64;
            assert!((hits - expected).abs() < 4.0 * expected.sqrt(), "{n} to {k}: {hits}");
        }
    }
}

#[test]
fn our_own_samples_can_be_excluded() {
    for (folder, pairs) in [(towns(""), 10), (Folder::with_table(3), 16)] {
        for name in ["a.csv", "a.tsv", "a.jsonl", "a.parquet"] {
            folder.stdout(&format!(
                "hideseek sample --seed 0 --count {} --fields route -o {name}",
                pairs - 1
            ));
            let line = format!("hideseek sample --count 2 --exclude {name} a.csv");
            folder.assert_fails(&line, 1, &["only 1 ", &format!("{} are excluded", pairs - 1)]);
            folder.assert_fails(&format!("{line} -o {name}"), 1, &["it is an input"]);
        }
    }
    let folder = Folder::with_table(3);
    folder.write("far.csv", "k,n\n1,0\n99,1\n");
    folder.assert_fails("hideseek sample --count 16 --exclude far.csv", 1, &["only 15 "]);
    folder.write("bad.csv", "n,k\n1,0\n2,x\n");
    folder.assert_fails("hideseek sample --count 1 --exclude bad.csv", 1, &["bad.csv, line 3"]);

    for (edges, excluded, cause) in [
        (
            "p q\nq r",
            "source,target\np,r\ntarget,source\nq,p",
            "line 3: `target,source` is another",
        ),
        ("1 2\n2 3", "source,target\n1,3\n1,77", "line 3: there is no node 77"),
        ("02134 10001", "source,target\n2134,10001", "line 2: there is no node `2134`"),
    ] {
        folder.write("edges", edges);
        folder.write("bad.csv", excluded);
        folder.stdout("hideseek build --graph edges --directed -t g --force");
        folder.assert_fails("hideseek sample -t g --count 1 --exclude bad.csv", 1, &[cause]);
    }

    folder.stdout("hideseek sample --count 6 --split a=0.5,b=0.5 -o d.csv");
    let old = folder.read("d.b.csv");
    let again = "hideseek sample --count 13 --split x=0.5,y=0.5 -o d.csv --exclude d.b.csv";
    assert!(!folder.assert_fails(again, 1, &["d.a.csv"]).stderr.contains("d.b.csv"));
    folder.assert_fails(&format!("{again} --force"), 0, &["Excluded 3 pairs"]);
    assert_eq!(folder.read("d.b.csv"), old);
}

#[test]
fn a_split_by_source_shares_none_and_says_how_it_was_drawn() {
    let folder = Folder::with_table(50);
    let line = "hideseek sample --count 300 --seed 7 --sources 10.. --distance 2.. \
                --split a=80,b=20 --split-by source";
    folder.stdout(&format!("{line} -o d.csv && {line} -o d.parquet"));
    let [a, b] = ["d.a.csv", "d.b.csv"].map(|name| -> BTreeSet<String> {
        folder.read(name).lines().skip(1).map(|row| row.split(',').next().unwrap().into()).collect()
    });
    assert!(a.is_disjoint(&b) && a.len() > b.len() && !b.is_empty());

    let file = SerializedFileReader::new(File::open(folder.path("d.b.parquet")).unwrap()).unwrap();
    let metadata = file.metadata().file_metadata().key_value_metadata().unwrap();
    for (key, value) in [
        ("seed", "7"),
        ("sources", "10..=50"),
        ("targets", "all"),
        ("distance", "2.."),
        ("split", "a=0.8,b=0.2"),
        ("split_by", "source"),
    ] {
        let found = metadata.iter().find(|it| it.key == format!("hideseek.{key}"));
        assert_eq!(found.and_then(|it| it.value.as_deref()), Some(value), "{key}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn solve_agrees_with_tables(steps in any_steps(7), ceiling in proptest::option::of(40..200u32), first in 0..13u32) {
        let (folder, rules) = (Folder::new(), naive::rules(&steps, ceiling));
        let build = Build { rules: rules.clone(), ..classic(40) };
        let built = build.run(folder.table_path()).or_else(|_| Build { counts: false, ..build }.run(folder.table_path()));
        prop_assume!(!matches!(built, Err(Error::CeilingNeeded { .. })));
        let table = Table::open(folder.table_path()).unwrap();
        let solve = Solve { moves: rules.moves, ceiling: ceiling.map(u64::from), counts: table.has_counts(), route: true };
        for (n, k) in (first..41 * 41).step_by(13).map(|rank| (rank / 41, rank % 41)) {
            let (expected, solution) = (table.get(n, k).unwrap(), solve.run(n.into(), k.into(), &()).unwrap());
            prop_assert_eq!(solution.answer, expected, "{} to {}", n, k);
            let bare = Solve { counts: false, route: false, ..solve.clone() }.run(n.into(), k.into(), &());
            prop_assert_eq!(bare.unwrap().answer.distance(), expected.distance());

            let (mut route, mut cost) = (Vec::from_iter(expected.distance().map(|_| n)), 0);
            for step in solution.moves.iter().map(|&index| steps[usize::from(index)]) {
                route.push(step.from(route[route.len() - 1], ceiling.unwrap_or(u32::MAX)).unwrap());
                cost += step.cost;
            }
            prop_assert_eq!(route.last().map(|&last| (last, cost)), expected.distance().map(|distance| (k, distance)));
            prop_assert!(route.into_iter().map(u64::from).eq(solution.route));
        }
    }
}

#[test]
fn a_search_agrees_with_the_recursion_far_above_any_table() {
    let search = Solve { route: true, ..Solve::default() };
    for (n, k) in [(0, 10u64.pow(18)), (977, 123_456_789_987_654_321), (1 << 40, (1 << 43) + 77)] {
        assert_eq!(search.run(n, k, &()).unwrap().answer, hideseek::solve(n, k).unwrap());
    }
}

#[test]
fn solve_says_what_cannot_be_answered() {
    let folder = Folder::new();
    for (arguments, lines) in [
        ("5 17 --fields route,distance", "5 4 8 16 17\n4\n"),
        ("1 7 --moves x*2:0,x-1 --fields moves", "x*2 x*2 x*2 x-1\n"),
        ("0 1000000000001 --moves x+2,x-6,x*3 --fields distance,ways,route", "-1\n0\n\n"),
        ("10^17 5 --moves x+1,x*2", "-1\n0\n"),
        ("5 17 --moves x*2:0,x-1:0 --ceiling 99 --fields distance", "0\n"),
        // The free cycle lies off the fastest route.
        ("6 7 --moves x*5:0,x/5:0,x-1,x+1 --ceiling 19", "1\n1\n"),
        ("0 301 --moves x+2,x+3,x+5:2 --fields distance", "101\n"),
    ] {
        assert_eq!(
            folder.stdout(&format!("set -f; hideseek solve {arguments}")),
            lines,
            "{arguments}"
        );
    }
    for (arguments, status, word) in [
        ("5 17 --moves x*2:0,x-1:0 --ceiling 99", 1, "endless"),
        ("0 300 --moves x+1,x+2:2", 1, "--fields distance"),
        ("5 17 --moves x*2,x/3", 1, "--ceiling"),
        ("5 17 --ceiling 16", 2, "--ceiling 16"),
    ] {
        folder.assert_fails(&format!("set -f; hideseek solve {arguments}"), status, &[word]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn work_that_outgrows_the_memory_is_refused() {
    let folder = Folder::new();
    let limited = "ulimit -v 300000; hideseek";
    assert_eq!(folder.stdout(&format!("{limited} solve 10^12 0")), "1000000000000\n1\n");
    folder.assert_fails(&format!("{limited} solve 10^12 0 --fields route"), 1, &["of memory"]);

    let edge = |node: u64| format!("{node} {} {}\n", node + 1, node.pow(4) % 999_999_999_989 + 1);
    folder.write("chain.txt", (0..4000).map(edge).collect::<String>());
    folder.stdout("hideseek build --graph chain.txt --directed --cost 3");
    folder.assert_fails(&format!("{limited} stats"), 1, &["of memory", "--sources"]);
}

/// Each row of the page gives a pair at the problem's full size, and its distance.
#[test]
fn the_known_problems_have_the_answers_in_the_manual() {
    let page = std::fs::read_to_string(in_repo("docs/moves.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Problem")).skip(2);
    let rows: Vec<Vec<&str>> = rows
        .take_while(|line| !line.is_empty())
        .map(|row| row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect())
        .collect();
    assert_eq!(rows.len(), 11);
    for row in rows {
        let line = format!("hideseek solve {} --fields distance", row[3]);
        assert_eq!(Folder::new().stdout(&line).trim(), row[4], "{}", row[1]);
    }
}
