//! Near pairs, next nodes, centrality and mirrored rectangles, against the naive search.

use std::ops::RangeInclusive;

use hideseek::{
    Arrays, Build, By, Error, Field, LayoutChoice, Near, NodeSet, Storage, Table, Unreachable,
    Values,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::graphs::{Arcs, Edge, any_graph, any_set, doubling, of_graph};
use crate::naive::{self, CLASSIC, step};
use crate::support::{Folder, classic, seeded, with_moves};

/// Each node's distance and ways from one source.
type Found = Vec<Option<(u64, u128)>>;
type Row = (u32, u32, u64, u64);

fn arrays(table: &Table, threads: usize) -> Arrays<'_, 'static> {
    let unreachable = Some(Unreachable::Whole(-1));
    Arrays { table, unreachable, threads: Some(threads), progress: &() }
}

fn rows(table: &Table, near: &Near, threads: usize) -> Vec<Row> {
    rows_with_self(table, near, None, threads)
}

fn rows_with_self(table: &Table, near: &Near, include: Option<bool>, threads: usize) -> Vec<Row> {
    let columns = arrays(table, threads).near_columns(near, include, &Field::defaults(table));
    let values = Vec::from_iter(columns.unwrap().into_iter().map(|column| column.values));
    let [Values::Nodes(sources), Values::Nodes(targets), Values::Integers(distances), rest @ ..] =
        &values[..]
    else {
        panic!("a pair and its distance come first")
    };
    let ways = |row: usize| if let [Values::Counts(ways)] = rest { ways[row] } else { 0 };
    (0..sources.len()).map(|i| (sources[i], targets[i], distances[i] as u64, ways(i))).collect()
}

fn expected(
    table: &Table,
    near: &Near,
    includes_self: bool,
    search: &dyn Fn(u32) -> Found,
) -> Vec<Row> {
    let mut all = Vec::new();
    for n in table.sources().unwrap().iter() {
        let (found, mut own) = (search(n), Vec::<Row>::new());
        let mut is_taken = vec![false; found.len()];
        for k in table.targets().unwrap().iter() {
            let is_new = !std::mem::replace(&mut is_taken[k as usize], true);
            if let Some((distance, ways)) = found[k as usize]
                && (is_new || near.nearest.is_none())
                && (includes_self || n != k)
            {
                own.push((n, k, distance, if table.has_counts() { ways as u64 } else { 0 }));
            }
        }
        if let Some(count) = near.nearest {
            own.sort_by_key(|row| (row.2, row.0 != row.1));
            own.truncate(count as usize);
        }
        let passes = |row: &Row| near.distance.as_ref().is_none_or(|it| it.contains(&row.2));
        all.extend(own.into_iter().filter(passes));
    }
    all
}

#[track_caller]
fn assert_near(table: &Table, near: &Near, search: &dyn Fn(u32) -> Found) {
    for (includes_self, threads) in [(false, 1), (true, 3)] {
        let expected = expected(table, near, includes_self, search);
        let found = rows_with_self(table, near, Some(includes_self), threads);
        let first = found.iter().zip(&expected).find(|(found, expected)| found != expected);
        let storage = table.storage();
        assert_eq!((found.len(), first), (expected.len(), None), "{near:?} on {storage}");
    }
}

fn within(distances: RangeInclusive<u64>) -> Near {
    Near { distance: Some(distances), nearest: None }
}

fn nearest(count: u64) -> Near {
    Near { distance: None, nearest: Some(count) }
}

/// Questions of every kind, where a step costs about `unit`.
fn questions(unit: u64) -> Vec<Near> {
    let both = |count, distances| Near { nearest: Some(count), ..within(distances) };
    let ranges = [0..=0, 0..=unit, 0..=3 * unit, 2 * unit..=2 * unit, 5 * unit..=u64::MAX];
    let others = [both(2, 0..=2 * unit), both(40, 0..=2 * unit), both(3, 2 * unit..=u64::MAX)];
    let counts = [1, 3, 20, u64::MAX];
    ranges.map(within).into_iter().chain(counts.map(nearest)).chain(others).collect()
}

/// Every `step`-th node, shuffled, with two of them listed twice.
fn scattered(nodes: u32, step: usize) -> NodeSet {
    let some = (0..nodes).step_by(step).chain([0, step as u32]);
    NodeSet::of(some.map(|node| node * 7919 % nodes))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn random_graphs_match_the_naive_search(
        ((nodes, edges), sources, targets) in any_graph().prop_flat_map(|graph| (Just(graph.clone()), any_set(graph.0), any_set(graph.0))),
        is_directed: bool,
        layout in select(&[LayoutChoice::Tiles, LayoutChoice::Labels, LayoutChoice::Search][..]),
    ) {
        let build = Build { sources, targets, layout, ..of_graph(nodes, &edges, is_directed) };
        let (table, arcs) = (Folder::new().build(&build), Arcs::new(nodes, &edges, is_directed));
        let found: Vec<Found> = (0..nodes).map(|node| arcs.search(node)).collect();
        for near in questions(edges.first().map_or(1, |edge| edge.2)) {
            assert_near(&table, &near, &|node| found[node as usize].clone());
        }
    }

    #[test]
    fn an_undirected_rectangle_answers_both_ways_round(
        ((nodes, edges), sources, targets) in any_graph().prop_flat_map(|graph| (Just(graph.clone()), any_set(graph.0), any_set(graph.0))),
        layout in select(&[LayoutChoice::Tiles, LayoutChoice::Labels, LayoutChoice::Search][..]),
    ) {
        let build = Build { sources, targets, layout, ..of_graph(nodes, &edges, false) };
        let (table, arcs) = (Folder::new().build(&build), Arcs::new(nodes, &edges, false));
        let [sources, targets] = [table.targets(), table.sources()].map(|it| NodeSet::of(it.unwrap().iter()));
        let turned = table.select(&sources, &targets).unwrap();
        arcs.assert_table(&turned);
        assert_near(&turned, &nearest(2), &|node| arcs.search(node));
        prop_assert_eq!(turned.totals(By::Source, &()).unwrap(), table.totals(By::Target, &()).unwrap());
        prop_assert_eq!(turned.histogram(&()).unwrap(), table.histogram(&()).unwrap());
        let chosen = table.select(&targets, &sources).unwrap();
        prop_assert_eq!(turned.centralities(By::Target, &()).unwrap(), chosen.centralities(By::Source, &()).unwrap());
    }

    #[test]
    fn centrality_does_not_depend_on_the_stored_pairs(
        ((nodes, edges), sources, targets) in any_graph().prop_flat_map(|graph| (Just(graph.clone()), any_set(graph.0), any_set(graph.0))),
        is_directed: bool,
        layout in select(&[LayoutChoice::Tiles, LayoutChoice::Labels, LayoutChoice::Search][..]),
    ) {
        let all_pairs = Build { layout, ..of_graph(nodes, &edges, is_directed) };
        let whole = all_pairs.in_memory(&()).unwrap();
        let some_pairs = Build { sources: sources.clone(), targets: targets.clone(), ..all_pairs };
        let rectangle = some_pairs.in_memory(&()).unwrap();
        for (by, sides) in [(By::Source, [sources, NodeSet::All]), (By::Target, [NodeSet::All, targets])] {
            let right = whole.select(&sides[0], &sides[1]).unwrap().centralities(by, &()).unwrap();
            prop_assert_eq!(rectangle.centralities(by, &()).unwrap(), right);
        }
    }
}

/// The library chooses the method here. Its own tests force each one.
#[test]
fn larger_graphs_match_the_naive_search() {
    let (side, nodes) = (40, 1600);
    let streets = |least: u64| -> Vec<Edge> {
        let ends =
            (0..nodes).flat_map(|node| [1, side, nodes - 1].map(|it| (node, (node + it) % nodes)));
        let cost = |a: u32, b: u32| u64::from((a * 31 + b * 17).wrapping_mul(2_654_435_761) >> 20);
        // Where arcs may be free, those that lead forward form no cycle.
        let kept = ends.filter(|&(a, b)| cost(a, b) % 7 > 0);
        kept.map(|(a, b)| (a, b, if a < b { least } else { 1 } + cost(a, b) % 3)).collect()
    };
    for (least, is_directed, layout) in [
        (1, false, LayoutChoice::Labels),
        (0, false, LayoutChoice::Tiles),
        (0, true, LayoutChoice::Tiles),
    ] {
        let edges = streets(least);
        let table = Folder::new().build(&Build { layout, ..of_graph(nodes, &edges, is_directed) });
        assert_eq!(table.has_counts(), least > 0 || is_directed);
        let arcs = Arcs::new(nodes, &edges, is_directed);
        let found: Vec<Found> = (0..nodes).map(|node| arcs.search(node)).collect();
        for (sources, targets) in [(9, 1), (1, 7), (1, 100)] {
            let few = table.select(&scattered(nodes, sources), &scattered(nodes, targets)).unwrap();
            questions(2)
                .iter()
                .for_each(|it| assert_near(&few, it, &|n| found[n as usize].clone()));
        }
    }
}

#[test]
fn the_number_line_matches_the_naive_search() {
    let halving = [step(1, 0, 2, 1), step(1, -1, 1, 1), step(1, 1, 1, 2)];
    let free = [step(1, -1, 1, 1), step(1, 1, 1, 1), step(2, 0, 1, 0)];
    for (build, steps, storage) in [
        (classic(600), CLASSIC, Storage::Runs),
        (with_moves("x/2,x-1,x+1:2", None, 600), halving, Storage::TransposedRuns),
        (with_moves("x-1,x+1,x*2:0", None, 600), free, Storage::Runs),
    ] {
        let table = Folder::new().build(&Build { layout: LayoutChoice::Runs, ..build });
        assert_eq!(table.storage(), storage);
        let found: Vec<Found> = (0..=600).map(|n| naive::search(&steps, n, 1300)).collect();
        let all = || NodeSet::All;
        for (sources, targets) in
            [(all(), all()), (scattered(601, 9), all()), (all(), scattered(601, 9))]
        {
            let few = table.select(&sources, &targets).unwrap();
            questions(1)
                .iter()
                .for_each(|it| assert_near(&few, it, &|n| found[n as usize].clone()));
        }
    }
}

#[test]
fn more_rows_than_are_held_at_once_keep_their_order() {
    let table = Folder::new().build(&classic(2200));
    let near = within(2..=u64::MAX);
    assert!(
        rows(&table, &near, 2)
            == expected(&table, &near, true, &|n| naive::search(&CLASSIC, n, 2300))
    );
}

#[test]
fn sources_with_far_more_rows_than_the_sample_lose_none() {
    let star: Vec<Edge> = (1..600).map(|leaf| (0, leaf, 1)).collect();
    let build = Build { layout: LayoutChoice::Labels, ..of_graph(200_000, &star, false) };
    let row = |n: u32, k: u32| (n, k, u64::from(n != k) * (1 + u64::from(n * k > 0)), 1);
    let expected = (0..600).flat_map(|n| (0..600).map(move |k| row(n, k)));
    let expected: Vec<Row> = expected.chain((600..200_000).map(|n| (n, n, 0, 1))).collect();
    assert!(rows(&Folder::new().build(&build), &within(0..=2), 2) == expected);
}

#[test]
fn ways_are_exact_or_else_absent() {
    let (nodes, edges) = doubling(64);
    let table = Folder::new().build(&of_graph(nodes, &edges, true));
    assert_eq!(rows(&table, &within(63..=63), 1)[0], (0, 126, 63, 1 << 62));
    // The search from all targets counts in 32 bits, and has the others looked up.
    let (last, arcs) = (NodeSet::Range(120..=127), Arcs::new(nodes, &edges, true));
    assert_near(&table.select(&NodeSet::All, &last).unwrap(), &nearest(1), &|n| arcs.search(n));
    let (nodes, edges) = doubling(70);
    let table = Folder::new().build(&of_graph(nodes, &edges, true));
    assert!(matches!(arrays(&table, 1).near(&nearest(1), true), Err(Error::NoCounts { .. })));
    assert_eq!(rows(&table, &within(69..=69), 1).len(), 4);
}

#[test]
fn centrality_is_the_same_on_every_layout_and_thread_count() {
    let of = |layout, threads| {
        let table = Folder::new().build(&Build { layout, ..classic(300) });
        let both =
            || Ok([table.centralities(By::Source, &())?, table.centralities(By::Target, &())?]);
        let found = hideseek::on_threads(Some(threads), both).unwrap();
        assert!(found[1].iter().map(|it| it.0).eq(table.totals(By::Target, &()).unwrap()));
        found
    };
    let runs = of(LayoutChoice::Runs, 1);
    assert!(runs == of(LayoutChoice::Tiles, 3) && runs == of(LayoutChoice::Labels, 2));
    // Everything walks down to 0.
    let (to_zero, harmonic) = (runs[1][0].1, (1..=300).map(|it| 1.0 / f64::from(it)).sum::<f64>());
    assert!((to_zero.harmonic - harmonic).abs() < 1e-13);
    assert_eq!(to_zero.closeness, 300.0 / 45150.0);
}

#[test]
fn the_program_writes_near_pairs_in_every_format() {
    let folder = Folder::with_table(100);
    let export = |options: &str| folder.stdout(&format!("hideseek export --sources 5 {options}"));
    assert_eq!(
        export("--distance 0..2"),
        "n,k,distance,ways\n5,4,1,1\n5,5,0,1\n5,6,1,1\n5,10,1,1\n"
    );
    assert_eq!(export("--nearest 4 --distance 2.. --fields route"), "n,k,route\n5,3,5 4 3\n");
    assert_eq!(export("--distance 1000.."), "n,k,distance,ways\n");
    assert_eq!(export("--nearest 1 --format judge"), "1\n1\n");
    let json = export("--nearest 1 --format jsonl --fields next");
    assert_eq!(json, "{\"n\":5,\"k\":4,\"next\":4}\n");
    export("--nearest 2 -o near.parquet");
    assert_eq!(folder.stdout("hideseek-lookup -i near.parquet"), export("--nearest 2"));

    folder.assert_fails("hideseek export --nearest 0", 2, &["--nearest 1"]);
    folder.assert_fails("hideseek export --nearest 2 -o m.npy", 2, &["matrix", "--nearest"]);
    folder.assert_fails("hideseek export --distance 5..5", 2, &["empty"]);
    // The guard goes by the rows, and not by the pairs.
    folder.stdout("hideseek export --distance 0..=1 --size-limit 6kB -o few.csv");
    let many = "hideseek export --distance 0..=30 --size-limit 6kB -o many.csv";
    folder.assert_fails(many, 1, &["the export", "--distance"]);
    assert_eq!(folder.names(), ["few.csv", "hideseek.table", "near.parquet"]);
}

#[test]
fn next_is_the_second_node_of_the_route() {
    let folder = Folder::with_table(15);
    assert_eq!(folder.stdout("hideseek-lookup 8 15 --fields next,distance"), "16\n2\n");
    assert_eq!(folder.stdout("hideseek-lookup 8 8 --fields next,distance"), "\n0\n");
    assert_eq!(folder.stdout("hideseek solve 8 15 --fields next"), "16\n");
    let all = folder.stdout("hideseek-lookup 3 7 --all-routes --fields next,route");
    assert_eq!(all, "6\n3 6 7\n");
    folder.assert_fails("hideseek export --fields next -o m.npy", 2, &["matrix"]);

    folder.write("edges.csv", "from,to\na,\"b,c\"\n\"b,c\",d\n");
    folder.write("pairs.csv", "from,to\na,d\nd,a\nd,d\n");
    folder.stdout("hideseek build --graph edges.csv --directed --force");
    let lookup =
        |more| folder.stdout(&format!("hideseek-lookup -i pairs.csv --fields next {more}"));
    assert_eq!(lookup(""), "source,target,next\na,d,\"b,c\"\nd,a,\nd,d,\n");
    assert_eq!(lookup("--keep-columns"), "from,to,next\na,d,\"b,c\"\nd,a,\nd,d,\n");
    assert!(lookup("--format jsonl").ends_with("\"target\":\"d\",\"next\":null}\n"));
}

#[test]
fn the_programs_turn_a_rectangle_only_if_it_is_undirected() {
    let folder = Folder::new();
    folder.write("edges.csv", "from,to\na,b\nb,c\nc,d\n");
    folder.write("ends", "c\nd\n");
    let build = "hideseek build --graph edges.csv --sources a --targets @ends --force";
    folder.stdout(&format!("{build} --undirected"));
    assert_eq!(folder.stdout("hideseek-lookup d a --fields next,distance"), "c\n3\n");
    assert_eq!(folder.stdout("hideseek-lookup c a --all-routes"), "[\"c\",\"b\",\"a\"]\n");
    let rows = "source,target,distance,ways\nc,a,2,1\nd,a,3,1\n";
    assert_eq!(folder.stdout("printf 'from,to\\nc,a\\nd,a\\n' | hideseek-lookup -i -"), rows);
    assert_eq!(folder.stdout("hideseek export --sources @ends"), rows);
    assert_eq!(folder.stdout("hideseek export --targets a --nearest 1"), rows);
    let graded = folder.stdout("printf 'from,to,route\\nc,a,c b a\\n' | hideseek grade");
    assert!(graded.ends_with("c,a,optimal,2,2,\n"), "{graded}");
    folder.assert_fails("hideseek-lookup c d", 1, &["sources"]);
    folder.stdout(&format!("{build} --directed"));
    folder.assert_fails("hideseek-lookup d a", 1, &["sources"]);
    folder.assert_fails("hideseek export --sources @ends", 1, &["sources"]);

    folder.write("path.csv", "from,to\n0,1\n1,2\n");
    folder.stdout("hideseek build --graph path.csv --undirected --sources 0 --force");
    let open_range = folder.stdout("hideseek export --sources 1..");
    assert_eq!(open_range, "source,target,distance,ways\n1,0,1,1\n2,0,2,1\n");
}

#[test]
fn the_program_writes_centrality_in_the_unit_of_the_costs() {
    let folder = Folder::new();
    folder.write("edges.csv", "from,to,km\na,b,0.5\nb,c,1.5\n");
    folder.stdout("hideseek build --graph edges.csv --directed --cost km");
    assert_eq!(
        folder.stdout("hideseek stats --by source --centrality --targets b"),
        "source,reachable,distance_sum,max_distance,closeness,harmonic\n\
         a,1,0.5,0.5,2.0,2.0\nb,1,0,0,0.0,0.0\nc,0,0,,0.0,0.0\n"
    );
    let whole = folder.stdout("hideseek stats --by source --centrality --format jsonl");
    assert!(whole.contains("\"max_distance\":2,\"closeness\":0.8,\"harmonic\":2.5}\n"), "{whole}");
    folder.assert_fails("hideseek stats --centrality", 2, &["--by source"]);
}

#[test]
fn centrality_is_among_all_nodes_unless_the_call_chooses() {
    let folder = Folder::new();
    folder.write("path.csv", "from,to\n0,1\n1,2\n2,3\n");
    folder.stdout("hideseek build --graph path.csv --undirected --sources 0..=1 --targets 0..=2");
    let closeness = |options: &str| {
        let rows = folder.stdout(&format!("hideseek stats --by source --centrality {options}"));
        rows.lines().nth(1).unwrap().split(',').nth(4).unwrap().parse::<f64>().unwrap()
    };
    assert_eq!(closeness(""), 3.0 / 6.0);
    assert_eq!(closeness("--targets 0..=2"), 2.0 / 3.0);
    assert_eq!(closeness("--targets 2.."), 2.0 / 5.0);
}

#[test]
fn a_home_beside_a_school_gets_that_school() {
    let folder = Folder::new();
    folder.write("streets.csv", "from,to,m\na,b,1200\nb,c,300\n");
    folder.write("schools", "a\nc\n");
    let build = "hideseek build --graph streets.csv --undirected --cost m --force";
    let nearest = |options: &str| {
        let line = format!("hideseek export --sources a --nearest 1 --fields distance {options}");
        folder.stdout(&line).lines().nth(1).unwrap().to_owned()
    };
    folder.stdout(build);
    assert_eq!(nearest("--targets @schools"), "a,a,0");
    assert_eq!(nearest("--targets @schools --no-self"), "a,c,1500");
    assert_eq!(nearest(""), "a,b,1200");
    assert_eq!(nearest("--self"), "a,a,0");
    folder.stdout(&format!("{build} --targets @schools"));
    assert_eq!(nearest(""), "a,a,0");
    folder.assert_fails("hideseek export --no-self", 2, &["--nearest"]);

    for line in ["hideseek export --targets schools", &format!("{build} --targets schools")] {
        folder.assert_fails(line, 2, &["give @schools"]);
    }
}

#[test]
fn one_number_is_no_range_of_costs() {
    let folder = Folder::new();
    folder.write("streets.csv", "from,to,m\n-1,2,900\n2,3,300\n");
    folder.stdout("hideseek build --graph streets.csv --directed --cost m");
    let export = "hideseek export --sources ..=-1 --fields distance --distance";
    for job in [export, "hideseek sample --count 1 --distance"] {
        folder.assert_fails(&format!("{job} 900"), 2, &["--distance ..=900", "900..=900"]);
    }
    let header = "source,target,distance\n";
    for (range, rows, summary) in [
        ("..=900", "-1,-1,0\n-1,2,900\n", "Wrote 2 rows\n"),
        ("900..=900", "-1,2,900\n", "Wrote 1 row\n"),
        ("..900", "-1,-1,0\n", "Wrote 1 row\n"),
        ("1..900", "", "Wrote 0 rows\n"),
    ] {
        let ran = folder.run(&format!("{export} {range}"));
        assert_eq!((ran.stdout, &*ran.stderr), (format!("{header}{rows}"), summary));
    }
    folder.stdout("hideseek build --graph streets.csv --directed --unweighted --force");
    assert_eq!(folder.stdout(&format!("{export} 2")), format!("{header}-1,3,2\n"));
    folder.assert_fails("hideseek export -o m.omx", 2, &[".omx"]);
}

#[test]
fn an_open_start_takes_the_nodes_that_are_stored() {
    let folder = Folder::new();
    folder.stdout("hideseek build --max 30 --sources 5..=9 --targets ..2");
    let rows = folder.stdout("hideseek export --sources ..=5 --fields distance");
    assert_eq!(rows, "n,k,distance\n5,0,5\n5,1,4\n");
}

#[test]
fn a_table_without_counts_fills_no_column_of_ways() {
    let table = Build { counts: false, ..classic(20) }.in_memory(&()).unwrap();
    let (mut distances, pair) = ([0], [&[5][..], &[17][..]]);
    let refused = arrays(&table, 1).look_up(pair, &mut distances, &mut [0]);
    assert!(matches!(refused, Err(Error::NoCounts { .. })));
    arrays(&table, 1).look_up(pair, &mut distances, &mut []).unwrap();
    assert_eq!(distances, [4]);
}

/// Every target ties at 0, so the order of the targets alone decides.
#[test]
fn the_nearest_over_free_edges_are_the_first_targets() {
    let path = |nodes: u32| Vec::from_iter((1..nodes).map(|node| (node - 1, node, 0)));
    let tree = |nodes: u32| Vec::from_iter((1..nodes).map(|node| (node / 3, node, 0)));
    let clique = Vec::from_iter((0..60).flat_map(|a| (0..a).map(move |b| (a, b, 0))));
    for (nodes, edges) in [(50_000, path(50_000)), (50_000, tree(50_000)), (60, clique)] {
        let table = of_graph(nodes, &edges, false).in_memory(&()).unwrap();
        let first_two = |n| (0..3).filter(move |&k| k != n).take(2).map(move |k| (n, k, 0, 0));
        assert!(rows(&table, &nearest(2), 2).into_iter().eq((0..nodes).flat_map(first_two)));
    }
}
