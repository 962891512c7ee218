//! What a user gets without asking: no misleading number, leak or lost file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use hideseek::{Build, Error, Exclusion, LayoutChoice, Network, NodeSet, Sample, Table, Uncounted};
use proptest::prelude::*;

use crate::support::{Folder, seeded, with_moves};

fn npy<T: npyz::Deserialize>(folder: &Folder, options: &str) -> Vec<T> {
    folder.stdout(&format!("hideseek export {options} -o m.npy"));
    npyz::NpyFile::new(&fs::read(folder.path("m.npy")).unwrap()[..]).unwrap().into_vec().unwrap()
}

#[test]
fn a_matrix_has_infinity_unless_all_is_reachable_or_a_marker_is_given() {
    let folder = Folder::new();
    let build = |edges, options| {
        folder.write("g", edges);
        folder.stdout(&format!("hideseek build --graph g --cost 3 --force {options}"));
    };
    build("1 2 7\n", "--directed");
    assert_eq!(npy::<f64>(&folder, ""), [0.0, 7.0, f64::INFINITY, 0.0]);
    assert_eq!(npy::<f64>(&folder, "--sources 1"), [0.0, 7.0]);
    assert_eq!(npy::<i32>(&folder, "--unreachable -1"), [0, 7, -1, 0]);
    assert_eq!(npy::<i64>(&folder, "--unreachable 1e10"), [0, 7, 10_000_000_000, 0]);
    assert!(npy::<f64>(&folder, "--unreachable nan")[2].is_nan());
    assert_eq!(npy::<i32>(&folder, "--fields ways"), [1, 1, 0, 1]);
    for misuse in ["-1 -o m.csv", "-1 --fields ways -o m.npy", "far -o m.npy"] {
        folder.assert_fails(
            &format!("hideseek export --unreachable {misuse}"),
            2,
            &["--unreachable"],
        );
    }
    build("1 2 7\n", "--undirected");
    assert_eq!(npy::<i32>(&folder, ""), [0, 7, 7, 0]);
    build("1 2 0.5\n", "--directed");
    assert_eq!(npy::<f64>(&folder, "--unreachable -1"), [0.0, 0.5, -1.0, 0.0]);
    build("1 2 9007199254740993\n", "--directed");
    folder.assert_fails("hideseek export -o m.npy", 2, &["9007199254740993", "--unreachable -1"]);
    assert_eq!(npy::<i64>(&folder, "--unreachable -1"), [0, (1 << 53) + 1, -1, 0]);
}

#[test]
fn computed_costs_get_ways_only_on_demand() {
    let folder = Folder::new();
    let third = 1.0 / 3.0;
    folder.write("g", format!("1 2 {third}\n2 3 {third}\n3 4 {third}\n1 4 1\n"));
    let build = "hideseek build --graph g --directed --cost 3";
    for (table, options) in [("t", ""), ("l", "--layout labels"), ("p", "--parts 2")] {
        let said = folder.run(&format!("{build} -t {table} {options}")).stderr;
        assert!(
            ["computed", "--decimals", "--counts"].iter().all(|it| said.contains(it)),
            "{said}"
        );
        let opened = Table::open(folder.path(table)).unwrap();
        assert_eq!(
            (opened.uncounted(), opened.format_version()),
            (Some(Uncounted::ComputedCosts), 5)
        );
        let lookup = format!("hideseek-lookup -t {table} 1 4");
        assert_eq!(folder.stdout(&lookup), "0.999999999999999\n");
        folder.assert_fails(&format!("{lookup} --fields ways"), 1, &["computed", "--counts"]);
    }
    let answer =
        |options| folder.stdout(&format!("{build} --force {options} && hideseek-lookup 1 4"));
    assert_eq!(answer("--decimals 0"), "0\n1\n");
    assert_eq!(answer("--counts"), "0.999999999999999\n1\n");
    // The ways that are there now would be lost.
    folder.assert_fails(build, 1, &["--force"]);
}

#[test]
fn info_adds_up_a_billion_computed_answers_only_on_demand() {
    let sum_on_path = |nodes: u32| {
        let edges: Vec<_> = (1..nodes).map(|node| (node - 1, node, 1)).collect();
        let build = Build { layout: LayoutChoice::Labels, ..of_graph(nodes, &edges, false) };
        let table = build.in_memory(&()).unwrap();
        table.info(&()).unwrap().distance_sum.map(|sum| sum.to_string())
    };
    assert_eq!(sum_on_path(3000), Some(((3000u64.pow(3) - 3000) / 3).to_string()));
    assert_eq!(sum_on_path(31_623), None);
}

fn has_all_routes(table: &Table) -> bool {
    table.info(&()).unwrap().unreachable_pairs == Some(0)
}

#[test]
fn the_line_is_connected_where_all_pairs_have_routes() {
    let folder = Folder::new();
    for moves in
        ["x-1,x+1", "x+7,x-1", "x+1,x-7", "x+2,x-2", "x+3,x-5", "x*2,x-1", "x+1,x/2", "x+1"]
    {
        for (max, ceiling) in [(0, None), (4, None), (4, Some(4)), (4, Some(7)), (30, Some(30))] {
            let table = folder.build(&with_moves(moves, ceiling, max));
            let found = table.is_strongly_connected().unwrap();
            assert_eq!(found, has_all_routes(&table), "{moves} to {max} under {ceiling:?}");
        }
    }
}

fn of_graph(nodes: u32, edges: &[(u32, u32, u64)], is_directed: bool) -> Build {
    let graph = Some(Network::numbered(nodes, edges, is_directed).unwrap());
    Build { graph, counts: false, force: true, ..Build::default() }
}

fn unordered(pairs: &[(u32, u32)]) -> BTreeSet<(u32, u32)> {
    pairs.iter().map(|&(n, k)| (n.min(k), n.max(k))).collect()
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn a_graph_is_connected_where_all_pairs_have_routes(
        edges in prop::collection::vec((0..5u32, 0..5u32, 0..3u64), 0..16),
        is_directed: bool,
    ) {
        let build = of_graph(5, &edges, is_directed);
        let expected = has_all_routes(&Folder::new().build(&build));
        let one_pair = Build { sources: NodeSet::of([1]), targets: NodeSet::of([1]), ..build };
        prop_assert_eq!(Folder::new().build(&one_pair).is_strongly_connected().unwrap(), expected);
    }

    #[test]
    fn a_pair_and_its_mirror_image_are_one(
        edges in prop::collection::vec((0..9u32, 0..9u32, 0..3u64), 0..16),
        sides in [prop::collection::btree_set(0..9u32, 1..9), prop::collection::btree_set(0..9u32, 1..9)],
        excluded in prop::collection::vec((0..9u32, 0..9u32), 0..9),
        (is_line, least, seed) in (any::<bool>(), 0..3u64, any::<u64>()),
    ) {
        let build = if is_line { with_moves("x+2,x-2,x*3,x/3", Some(20), 8) } else { of_graph(9, &edges, false) };
        let [sources, targets] = sides.clone().map(NodeSet::of);
        let table = Folder::new().build(&Build { sources, targets, ..build });
        let distance = |&(n, k): &(u32, u32)| table.get(n, k).unwrap().distance();
        let stored = sides[0].iter().flat_map(|&n| sides[1].iter().map(move |&k| (n, k)));
        let passing = unordered(&Vec::from_iter(stored.filter(|pair| distance(pair) >= Some(least))));
        let left = &passing - &unordered(&excluded);

        let exclude = vec![Exclusion::Pairs(excluded)];
        let all = Sample { count: left.len() as u64, seed, distance: Some(least..=99), exclude, ..Sample::default() };
        let drawn = all.draw(&table, &()).unwrap();
        prop_assert_eq!(unordered(&drawn.parts[0]), left.clone());
        prop_assert_eq!(drawn.excluded as usize, passing.len() - left.len());
        let too_many = Sample { count: all.count + 1, ..all.clone() }.draw(&table, &());
        let says_how_many = matches!(too_many, Err(Error::TooFewPairs { found, .. }) if found == all.count);
        prop_assert!(says_how_many);

        let nearest = Vec::from_iter(drawn.parts[0].iter().copied().filter(|pair| distance(pair) == Some(least)));
        let balanced = Sample { count: nearest.len() as u64, distance: Some(least..=least), balance: true, ..all };
        prop_assert_eq!(unordered(&balanced.draw(&table, &()).unwrap().parts[0]), unordered(&nearest));
    }
}

#[test]
fn mirrored_pairs_are_as_likely_as_others_and_face_both_ways() {
    let table = Folder::new().build(&with_moves("x-1,x+1", None, 11));
    let table = table.select(&NodeSet::All, &NodeSet::Range(0..=8)).unwrap();
    let mut hits = BTreeMap::new();
    for seed in 0..3000 {
        let sample = Sample { count: 3, seed, threads: Some(1), ..Sample::default() };
        for pair in sample.draw(&table, &()).unwrap().parts.concat() {
            *hits.entry(pair).or_insert(0.0) += 1.0;
        }
    }
    assert_eq!(hits.len(), 12 * 9);
    for ((n, k), hits) in hits {
        let expected: f64 = 9000.0 / 72.0 / if n != k && n <= 8 { 2.0 } else { 1.0 };
        assert!((hits - expected).abs() < 4.0 * expected.sqrt(), "{n} to {k}: {hits}");
    }
}

#[test]
fn a_pair_that_is_stored_the_other_way_round_is_excluded() {
    let folder = Folder::new();
    folder.write("g", "a b\nb c\n");
    folder.write("old.csv", "source,target\nb,a\n");
    for direction in ["undirected", "directed"] {
        folder.stdout(&format!("hideseek build --graph g --{direction} --sources a --force"));
        folder.assert_fails("hideseek sample --count 2 --exclude old.csv", 0, &["Excluded 1 pair"]);
    }
}

#[test]
fn a_sample_without_a_seed_has_a_fresh_one_and_says_it() {
    let folder = Folder::with_table(1000);
    let [first, second] = [(); 2].map(|()| folder.run("hideseek sample --count 20"));
    assert_ne!(first.stdout, second.stdout);
    let seed = first.stderr.strip_prefix("Drew with ").unwrap();
    assert_eq!(folder.stdout(&format!("hideseek sample --count 20 {seed}")), first.stdout);
}

#[test]
fn no_command_writes_to_its_input() {
    let folder = Folder::with_table(20);
    for (content, line) in [
        ("1 2\n", "bench --graph - --directed --json f < f"),
        ("1 2\n", "bench --graph f --directed >> f"),
        ("1 2\n", "build --graph - --directed -t /dev/stdout < f >> f"),
        ("1 2\n", "sample --count 1 --exclude f >> f"),
        ("1\n", "sample --count 1 --sources @f >> f"),
        ("1\n", "export --sources @f >> f"),
        ("1\n", "stats --targets @/dev/stdin -o f < f"),
        ("1\n", "plot --sources @f -o f"),
    ] {
        folder.write("f", content);
        folder.assert_fails(&format!("hideseek {line}"), 1, &["it is an input"]);
        assert_eq!(folder.read("f"), content);
    }
}

#[test]
fn a_limit_on_file_size_is_an_error_that_leaves_nothing() {
    let folder = Folder::with_table(1000);
    for line in [
        "hideseek build --max 5000 -t other",
        "hideseek export -o e.csv",
        "yes 5 17 2>/dev/null | hideseek-lookup -o a.csv",
    ] {
        folder.assert_fails(&format!("ulimit -f 8; {line}"), 1, &["cannot write", "too large"]);
        assert_eq!(folder.names(), ["hideseek.table"]);
    }
}

/// A thread without an arena takes a fresh page for each allocation.
#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_addresses_does_not_cost_a_page_for_each_row() {
    let folder = Folder::with_table(100);
    folder.write("routes.csv", format!("n,k,route\n{}", "5,17,5 10 9 18 17\n".repeat(50_000)));
    let line = "ulimit -v 100000; hideseek grade -i routes.csv -o g.csv && cut -d' ' -f11 /proc/$$/stat; :";
    let faults: u32 = folder.stdout(line).trim().parse().unwrap();
    assert!(faults < 20_000, "{faults}");
}

#[test]
fn a_setting_that_would_be_ignored_is_refused() {
    let folder = Folder::with_table(20);
    let with_max = Build { max: 5, ..of_graph(2, &[], true) }.run(folder.path("t")).unwrap_err();
    assert_eq!(with_max.remedy().unwrap().to_string(), "`max` does not go with `graph`");
    for (options, words) in [
        ("build --graph absent --max 100000", "--max does not go with --graph"),
        ("bench --generate kron:3 --ceiling 9", "--ceiling does not go with --generate"),
        ("build --generate kron:3 --undirected", "--undirected needs --graph"),
        ("build --no-header", "--no-header needs --graph"),
        ("build --seed 1", "--seed needs --generate"),
        ("sample --force", "give --split"),
    ] {
        folder.assert_fails(&format!("hideseek {options}"), 2, &[words]);
    }
    folder.stdout("hideseek bench -t hideseek.table --generate kron:3 --trials 1 --kernels queue");
}

#[test]
fn routes_with_costs_keep_their_order_and_their_estimate_however_long_they_turn_out() {
    const LAST: u32 = 1499;
    let folder = Folder::new();
    let path = Vec::from_iter((0..LAST).map(|node| (node, node + 1, 1 + u64::from(node % 2))));
    folder.build(&Build { targets: NodeSet::of([LAST]), ..of_graph(LAST + 1, &path, true) });
    // The short routes make the long ones seem short enough for one task.
    let sources = [vec![LAST - 1; 2000], vec![0; 400]].concat();
    let queries = sources.iter().map(|n| format!("{n},{LAST}\n"));
    folder.write("q.csv", format!("source,target\n{}", String::from_iter(queries)));
    let route = |n: u32| Vec::from_iter((n..=LAST).map(|node| node.to_string())).join(" ");
    let rows = sources.iter().map(|&n| format!("{n},{LAST},{}\n", route(n)));
    let expected = format!("source,target,route\n{}", String::from_iter(rows));

    let lookup = |bytes| format!("hideseek-lookup -i q.csv --fields route --size-limit {bytes}");
    assert!(folder.stdout(&lookup(expected.len() * 11 / 10)) == expected);
    folder.assert_fails(&lookup(expected.len() * 9 / 10), 1, &["the answers would take about"]);
}
