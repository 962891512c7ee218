//! Aggregates by every method against the naive search, and the command that gives them.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hideseek::{
    Aggregate, AggregateMethod, Build, By, Decay, Decimal, Error, LayoutChoice, NodeSet, Output,
    Progress, Storage, Table, Values, Weights,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::graphs::{Arcs, Edge, any_graph, any_set, of_graph};
use crate::naive::{self, CLASSIC, step};
use crate::support::{Folder, in_repo, seeded, with_moves};

const METHODS: [Option<AggregateMethod>; 4] = [
    None,
    Some(AggregateMethod::Scan),
    Some(AggregateMethod::Search),
    Some(AggregateMethod::Lanes),
];

/// Each node's distance and ways from one source.
type Found = Vec<Option<(u64, u128)>>;

fn whole(units: u64) -> Decimal {
    Decimal { units: units.into(), places: 0 }
}

/// Whole weights of either sign, and fractions. Only one node in `sparseness` has any.
fn weight(column: usize, node: u32, sparseness: u32) -> f64 {
    let weights = [f64::from(node * 7 % 23) - 5.0, f64::from(node % 13) / 7.0];
    if node.is_multiple_of(sparseness) { weights[column] } else { 0.0 }
}

fn weights_of(table: &Table, sparseness: u32) -> Weights {
    let nodes = Vec::from_iter(0..table.nodes());
    let column = |column| Vec::from_iter(nodes.iter().map(|&it| weight(column, it, sparseness)));
    Weights::new(table, &nodes, [("whole", column(0)), ("fraction", column(1))]).unwrap()
}

/// The nodes of the rows, and each column of sums.
fn sums(aggregate: &Aggregate, table: &Table) -> (Vec<u32>, Vec<Vec<f64>>) {
    let mut columns = aggregate.columns(table, &()).unwrap().into_iter().map(|it| it.values);
    let Some(Values::Nodes(nodes)) = columns.next() else { panic!("the nodes come first") };
    let floats = |values| match values {
        Values::Floats(floats) => floats,
        Values::Counts(counts) => counts.into_iter().map(|count| count as f64).collect(),
        other => panic!("{other:?} are no sums"),
    };
    (nodes, columns.map(floats).collect())
}

/// Compares every method with the definition, on both sides and with each decay. `found` has the
/// naive search from each node.
fn assert_aggregates(table: &Table, found: &[Found], range: (u64, Option<u64>), sparseness: u32) {
    let (weights, (least, most)) = (weights_of(table, sparseness), range);
    let distance = (Included(whole(least)), most.map_or(Unbounded, |it| Included(whole(it))));
    let rate = 2.0 / (most.unwrap_or(9) + 1) as f64;
    let decays = [Decay::Flat, Decay::Exponential(rate), Decay::Linear];
    let sides = [table.sources().unwrap(), table.targets().unwrap()];
    for (by, own) in [(By::Source, 0), (By::Target, 1)] {
        let mut others = Vec::from_iter(sides[1 - own].iter());
        others.sort_unstable();
        others.dedup();
        for &decay in &decays[..2 + usize::from(most.is_some())] {
            let factor = |distance: u64| match decay {
                Decay::Exponential(rate) => (-rate * distance as f64).exp(),
                Decay::Linear if distance > 0 => 1.0 - distance as f64 / most.unwrap() as f64,
                _ => 1.0,
            };
            let expected = |column: usize, node: u32| -> f64 {
                let term = |&other: &u32| {
                    let (source, target) = if own == 0 { (node, other) } else { (other, node) };
                    let (distance, _) = found[source as usize][target as usize]?;
                    let is_in_range = (least..=most.unwrap_or(u64::MAX)).contains(&distance);
                    is_in_range.then(|| weight(column, other, sparseness) * factor(distance))
                };
                others.iter().filter_map(term).sum()
            };
            let expected =
                [0, 1].map(|it| Vec::from_iter(sides[own].iter().map(|node| expected(it, node))));
            for method in METHODS {
                let weights = Some(&weights);
                let aggregate =
                    Aggregate { weights, distance, decay, by, method, ..Aggregate::default() };
                let (nodes, columns) = sums(&aggregate, table);
                assert_eq!(nodes, Vec::from_iter(sides[own].iter()));
                for (sum, expected) in columns.concat().into_iter().zip(expected.concat()) {
                    assert!(
                        (sum - expected).abs() <= 1e-10 * (1.0 + expected.abs()),
                        "{sum} is not {expected}: {method:?} by {by:?}, {decay:?} in {range:?}"
                    );
                }
                assert!(decay != Decay::Flat || columns[0] == expected[0]);
            }
        }
    }
}

/// A grid of streets with uneven costs. Every fifth street is one-way if the graph is directed.
fn grid(side: u32) -> Vec<Edge> {
    let mut edges = Vec::new();
    for node in 0..side * side {
        let right = (node % side + 1 < side).then_some(node + 1);
        for next in right.into_iter().chain((node + side < side * side).then_some(node + side)) {
            let cost = u64::from(10 + (node * 31 + next * 17) % 90);
            edges.push((node, next, cost));
            edges.extend((node % 5 != 0).then_some((next, node, cost + 3)));
        }
    }
    edges
}

fn searches(nodes: u32, edges: &[Edge], is_directed: bool) -> Vec<Found> {
    let arcs = Arcs::new(nodes, edges, is_directed);
    (0..nodes).map(|source| arcs.search(source)).collect()
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn random_graphs_match_the_naive_search(
        ((nodes, edges), sources, targets) in any_graph().prop_flat_map(|graph| (Just(graph.clone()), any_set(graph.0), any_set(graph.0))),
        is_directed: bool,
        is_chosen_in_build: bool,
        layout in select(&[LayoutChoice::Tiles, LayoutChoice::Labels, LayoutChoice::Search][..]),
        sparseness in prop_oneof![2 => Just(1), 1 => Just(5)],
        shares in (0..=10usize, 0..=10usize),
    ) {
        let mut build = Build { layout, counts: false, ..of_graph(nodes, &edges, is_directed) };
        if is_chosen_in_build {
            (build.sources, build.targets) = (sources.clone(), targets.clone());
        }
        let folder = Folder::new();
        let table = folder.build(&build).select(&sources, &targets).unwrap();
        let found = searches(nodes, &edges, is_directed);
        // The ends of the range are distances that occur, so that pairs lie just on them.
        let mut distances = Vec::from_iter(found.iter().flatten().flatten().map(|it| it.0));
        distances.sort_unstable();
        let at = |tenths: usize| distances[(distances.len() - 1) * tenths / 10];
        let (least, most) = (at(shares.0.min(shares.1)), at(shares.0.max(shares.1)));
        for range in [(0, None), (0, Some(most)), (least, Some(most))] {
            assert_aggregates(&table, &found, range, sparseness);
        }
    }
}

#[test]
fn the_number_line_matches_the_naive_search() {
    let halving = [step(1, 1, 1, 1), step(1, -1, 1, 1), step(1, 0, 2, 1)];
    let upward = [step(1, 3, 1, 2), step(2, 0, 1, 0)];
    for (steps, max, ceiling) in
        [(&CLASSIC[..], 2100, 4300), (&halving, 300, 700), (&upward, 200, 200)]
    {
        let moves = naive::rules(steps, None).moves.to_string();
        let folder = Folder::new();
        let table = folder.build(&with_moves(&moves, Some(ceiling), max));
        let found = Vec::from_iter((0..=max).map(|it| naive::search(steps, it, ceiling)));
        assert_aggregates(&table, &found, (2, Some(9)), 1);
        assert_aggregates(&table, &found, (0, None), 40);
        let repeats = table.select(&NodeSet::of([9, 3, 9, 4]), &NodeSet::of([7, 150, 7, 8]));
        assert_aggregates(&repeats.unwrap(), &found, (0, None), 1);
    }
}

#[test]
fn parts_and_swapped_sides_match_the_naive_search() {
    let (edges, folder) = (grid(15), Folder::new());
    let found = searches(225, &edges, false);
    let build = Build { layout: LayoutChoice::Tiles, ..of_graph(225, &edges, false) };
    Build { parts: Some(3), ..build.clone() }.run(folder.path("parts")).unwrap();
    assert_aggregates(&Table::open(folder.path("parts")).unwrap(), &found, (0, Some(300)), 1);
    let few = NodeSet::Range(10..=90);
    let stored = folder.build(&Build { sources: few.clone(), ..build });
    let swapped = stored.select(&NodeSet::Range(0..=224), &few).unwrap();
    assert_aggregates(&swapped, &found, (0, None), 1);
}

#[test]
fn the_sums_are_the_same_on_any_number_of_threads() {
    for (layout, storage) in
        [(LayoutChoice::Tiles, Storage::Tiles), (LayoutChoice::Labels, Storage::Labels)]
    {
        let (edges, folder) = (grid(40), Folder::new());
        let table = folder.build(&Build { layout, ..of_graph(1600, &edges, true) });
        assert_eq!(table.storage(), storage);
        let weights = weights_of(&table, 1);
        let on = |method, threads| {
            let aggregate = Aggregate {
                weights: Some(&weights),
                distance: (Unbounded, Excluded(whole(400))),
                decay: Decay::Exponential(0.01),
                threads: Some(threads),
                method,
                ..Aggregate::default()
            };
            sums(&aggregate, &table)
        };
        for method in METHODS {
            assert!([2, 7].into_iter().all(|threads| on(method, threads) == on(method, 1)));
        }
        // With so many groups, a scan of labels passes over those that are out of range.
        assert_aggregates(&table, &searches(1600, &edges, true), (0, Some(400)), 1);
    }
}

#[test]
fn a_linear_decay_ends_where_the_range_was_said_to() {
    let folder = Folder::new();
    let table = folder.build(&of_graph(3, &[(0, 1, 1), (1, 2, 1)], true));
    let first_sum = |end: Bound<Decimal>| {
        let distance = (Unbounded, end);
        sums(&Aggregate { distance, decay: Decay::Linear, ..Aggregate::default() }, &table).1[0][0]
    };
    assert_eq!(first_sum(Excluded(whole(2))), 1.5);
    assert_eq!(first_sum(Included("2.5".parse().unwrap())), 1.8);
    assert_eq!(first_sum(Included(whole(0))), 1.0);
    assert_eq!(first_sum(Excluded(whole(0))), 0.0);
}

#[test]
fn progress_is_reported_and_a_cancelled_aggregate_leaves_no_file() {
    #[derive(Default)]
    struct Watcher {
        total: AtomicU64,
        done: AtomicU64,
        stops: bool,
    }
    impl Progress for Watcher {
        fn start(&self, total: u64) {
            self.total.store(total, Relaxed);
        }
        fn advance(&self, units: u64) {
            self.done.fetch_add(units, Relaxed);
        }
        fn is_cancelled(&self) -> bool {
            self.stops && self.done.load(Relaxed) > 0
        }
    }
    let folder = Folder::new();
    let table = folder.build(&of_graph(900, &grid(30), true));
    for method in METHODS {
        let distance = (Unbounded, Included(whole(200)));
        let aggregate = Aggregate { distance, method, ..Aggregate::default() };
        let watcher = Watcher::default();
        aggregate.columns(&table, &watcher).unwrap();
        assert_eq!(watcher.done.into_inner(), watcher.total.into_inner().max(2));
        let output = Output::create(folder.path("sums.csv")).unwrap();
        let outcome = aggregate.run(&table, output, &Watcher { stops: true, ..Watcher::default() });
        assert!(matches!(outcome, Err(Error::Cancelled)));
        assert_eq!(folder.names(), ["hideseek.table"]);
    }
}

fn ferries() -> Folder {
    let folder = Folder::new();
    std::os::unix::fs::symlink(in_repo("data"), folder.path("data")).unwrap();
    folder.stdout("hideseek build --graph data/graphs/ferries.csv --undirected --cost km");
    folder
}

#[test]
fn weights_are_read_as_users_save_them() {
    let folder = ferries();
    let sum = "hideseek aggregate --sources Alder --distance ..=5 --weights";
    for content in [
        "island,jobs\nAlder,1234.5\nBirch,-4\nElm,7\n",
        "\u{feff}island,jobs\r\n\"Alder\",\"1,234.0\"\r\nAlder,.5\r\n\r\nBirch,-4",
        "island;jobs\nAlder;1.234,5\nBirch;-4,000\n",
        "# saved today\nisland jobs\nAlder 1.2345e3\nBirch -4\n",
        ",jobs\nAlder,1229.5\nBirch,True\nCedar,False\n",
        "source\tjobs\nAlder\t1234.5\nsource\tjobs\nBirch\t-4\n",
        "{\"island\":\"Alder\",\"jobs\":1234.5}\n{\"jobs\":-4,\"island\":\"Birch\"}\n",
    ] {
        folder.write("weights", content);
        let expected = "source,jobs\nAlder,1230.5\n";
        assert_eq!(folder.stdout(&format!("{sum} weights")), expected, "{content}");
        assert_eq!(folder.stdout(&format!("gzip -c weights | {sum} -")), expected, "{content}");
    }
    folder.write("names", "island,2020,\"a,b\",=1+1\nAlder,1,2,3\n");
    let expected = "source,2020,\"a,b\",'=1+1\nAlder,1.0,2.0,3.0\n";
    assert_eq!(folder.stdout(&format!("{sum} names")), expected);
    folder.write("none", "island,jobs\n");
    assert_eq!(folder.stdout(&format!("{sum} none")), "source,jobs\nAlder,0.0\n");
    if cfg!(feature = "parquet") {
        folder.stdout("hideseek aggregate --distance ..=5 -o counts.parquet");
        assert_eq!(folder.stdout(&format!("{sum} counts.parquet")), "source,count\nAlder,10.0\n");
    }
}

#[test]
fn row_numbers_are_not_taken_for_nodes() {
    let (folder, sum) =
        (Folder::with_table(50), "hideseek aggregate --sources 1 --weights weights");
    folder.write("weights", ",zone,jobs\n0,17,2\n1,5,3\n");
    folder.assert_fails(sum, 1, &["line 1", "number the rows"]);
    folder.write("weights", ",people,jobs\n0,1700,2\n1,5,3\n");
    assert_eq!(folder.stdout(sum), "source,people,jobs\n1,1705.0,5.0\n");
}

#[test]
fn bad_weights_are_refused_by_their_line_and_leave_the_output() {
    let folder = ferries();
    folder.write("sums.csv", "as it was");
    for (content, words) in [
        ("island,jobs\nAlder,1\nYew,2\n", &["line 3", "Yew"][..]),
        ("island,jobs\nAlder,\n", &["line 2", "missing"]),
        ("island,jobs,shops\nAlder,1\n", &["line 2", "`shops`", "missing"]),
        ("island,jobs\nAlder,1\n,2\n", &["line 3", "the node is missing"]),
        ("island,jobs\nAlder,NaN\n", &["line 2", "missing"]),
        ("island,jobs\nAlder,1\nElm,-inf\n", &["line 3", "is infinite"]),
        ("island,jobs\nAlder,1e999\n", &["line 2", "not finite"]),
        ("island,jobs\nAlder,many\n", &["line 2", "not a number"]),
        ("island,jobs\nAlder,1\nElm,1,5\n", &["line 3", "3 cells"]),
        ("island,jobs\nAlder,1e308\nAlder,1e308\n", &["line 3", "too large"]),
        ("island,jobs\nAlder,\"1,234\"\n", &["line 2", "--decimal-mark"]),
        ("island;jobs\nAlder;1,234\n", &["line 2", "--decimal-mark"]),
        ("island;jobs\nAlder;1,5\nElm;2.5\n", &["line 3", "--decimal-mark"]),
        ("{\"a\":\"Elm\",\"jobs\":1}\n{\"b\":\"Fir\",\"shops\":2}\n", &["line 2", "missing"]),
        ("Alder,1\nElm,2\n", &["line 1", "header"]),
        (",node,jobs\n0,Alder,1\n", &["line 1", "put the nodes first"]),
        ("island\nAlder\n", &["line 1"]),
        ("", &["header"]),
    ] {
        folder.write("weights.csv", content);
        folder.assert_fails("hideseek aggregate --weights weights.csv -o sums.csv", 1, words);
    }
    for (content, words) in [
        ("island,jobs,jobs\nAlder,1,2\n", "several columns"),
        ("island,source\nAlder,1\n", "rename"),
        ("island,jobs\nAlder,1e308\nElm,1e308\n", "too large"),
    ] {
        folder.write("weights.csv", content);
        folder.assert_fails("hideseek aggregate --weights weights.csv -o sums.csv", 2, &[words]);
    }
    for (options, words) in [
        ("--distance 5", "--distance ..=5"),
        ("--decay linear", "--distance"),
        ("--decay linear --distance 2..", "--distance"),
        ("--decay exp:-1", "from 0 up"),
        ("--decay gauss", "exp:RATE"),
        ("--format npy", "--format"),
        ("--fields ways", "--fields"),
    ] {
        folder.assert_fails(&format!("hideseek aggregate {options} -o sums.csv"), 2, &[words]);
    }
    folder.assert_fails("hideseek aggregate --weights sums.csv -o sums.csv", 1, &["an input"]);
    assert_eq!(folder.read("sums.csv"), "as it was");
}
