//! Tables that answer by searching give what a table of stored pairs gives.

use std::fmt::Write;

use hideseek::{Answer, Build, By, Error, LayoutChoice, Network, NodeSet, Storage, Table};
use proptest::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::naive::search_arcs;
use crate::support::{Folder, seeded};

type Edge = (u32, u32, u64);

fn build(layout: LayoutChoice, nodes: u32, edges: &[Edge], is_directed: bool) -> Build {
    let graph = Some(Network::numbered(nodes, edges, is_directed).unwrap());
    Build { graph, layout, ..Build::default() }
}

fn route(table: &Table, n: u32, k: u32) -> Vec<u32> {
    table.route(n, k).unwrap().map(Result::unwrap).collect()
}

/// Few costs, so that routes tie. Some graphs have one cost for all edges, and some free edges.
fn any_edges() -> impl Strategy<Value = Vec<Edge>> {
    let costs = prop_oneof![Just(1..=1u64), Just(7..=7), Just(1..=3), Just(0..=2), Just(0..=0)];
    costs.prop_flat_map(|costs| proptest::collection::vec((0..24u32, 0..24u32, costs), 0..70))
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_search_agrees_with_the_naive_one(mut edges in any_edges(), shape in 0..3) {
        // Arcs that only lead upward form no cycle, even if they are free.
        if shape == 2 {
            edges.iter_mut().for_each(|edge| *edge = (edge.0.min(edge.1), edge.0.max(edge.1), edge.2));
        }
        let table = build(LayoutChoice::Search, 24, &edges, shape > 0).in_memory(&()).unwrap();
        let (graph, stored) = (table.graph().unwrap(), build(LayoutChoice::Tiles, 24, &edges, shape > 0));
        let has_free_cycle = !stored.in_memory(&()).unwrap().has_counts();
        for n in 0..24 {
            for (k, found) in (0..).zip(search_arcs(|node| graph.successors(node), n, 23)) {
                prop_assert_eq!(table.distance(n, k).unwrap(), found.map(|it| it.0));
                match (table.get(n, k), found) {
                    // The oracle's count never gets past a free cycle.
                    (Err(Error::Uncountable(_)), Some(_)) => prop_assert!(has_free_cycle && table.routes(n, k).is_err()),
                    (answer, Some((distance, ways))) => {
                        prop_assert_eq!(answer.unwrap(), Answer::Reachable { distance, ways: Some(ways as u64) });
                    }
                    (answer, None) => prop_assert_eq!(answer.unwrap(), Answer::Unreachable),
                }
            }
        }
    }

    #[test]
    fn routes_are_those_of_stored_pairs(edges in any_edges(), is_directed: bool, steps in (1..4usize, 1..4usize)) {
        let every = |step| NodeSet::of((0..24u32).step_by(step));
        let [stored, searched] = [LayoutChoice::Tiles, LayoutChoice::Search].map(|layout| {
            let (sources, targets) = (every(steps.0), every(steps.1));
            Build { sources, targets, ..build(layout, 24, &edges, is_directed) }.in_memory(&()).unwrap()
        });
        for n in stored.sources().unwrap().iter() {
            for k in stored.targets().unwrap().iter() {
                prop_assert_eq!(route(&searched, n, k), route(&stored, n, k));
                let all = |table: &Table| table.routes(n, k).ok().map(|it| Vec::from_iter(it.take(50)));
                prop_assert_eq!(all(&searched), all(&stored));
            }
        }
    }
}

/// A ring with shortcuts, as `from,to,cost,length`. `costs` is how many different costs it has.
fn small_world(nodes: u64, costs: u64) -> String {
    let (mut random, mut text) =
        (ChaCha8Rng::seed_from_u64(costs), "from,to,cost,length\n".to_owned());
    for from in 0..nodes {
        for to in [(from + 1) % nodes, random.next_u64() % (nodes + 9)] {
            let (cost, length) = (1 + random.next_u64() % costs * 40, random.next_u64() % 5);
            writeln!(text, "{from},{to},{cost},{length}").unwrap();
        }
    }
    text
}

#[test]
fn every_command_gives_the_same_on_every_layout() {
    let folder = Folder::new();
    let queries = (0..400).map(|row| format!("{},{}\n", row * 7 % 300, row * 31 % 300));
    folder.write("queries.csv", String::from_iter(queries));
    folder.write("some", "3\n3\n200\n");
    let commands = [
        "hideseek-lookup --input queries.csv",
        "hideseek-lookup --input queries.csv --fields next,route,second_cost",
        "hideseek export",
        "hideseek export --sources 5..9 --targets 7..11",
        "hideseek export --sources @some --fields ways",
        "hideseek export --targets 100..170",
        "hideseek export --targets 2 --format npy --fields ways",
        "hideseek export --format npy",
        "hideseek export --format npy --fields second_cost --sources 9..140",
        "hideseek export --nearest 3",
        "hideseek export --distance 4..=90 --targets 50..",
        "hideseek stats",
        "hideseek stats --by source --centrality",
        "hideseek stats --by target --centrality --sources 0..100",
        "hideseek stats --by target --targets 0..100",
        "hideseek aggregate --distance ..=45",
        "hideseek loads --by node",
        "hideseek info --json | tr ',' '\n' | grep -E 'sum|max|unreachable'",
    ];
    for (costs, direction) in [(1, "--undirected"), (1, "--directed"), (3, "--directed")] {
        folder.write("edges.csv", small_world(300, costs));
        let answers = |layout: &str| {
            folder.stdout(&format!(
                "hideseek build --graph edges.csv {direction} --cost cost --second-cost length \
                 --layout {layout} --force && hideseek verify"
            ));
            commands.map(|command| folder.stdout(&format!("{command} > out && cksum < out")))
        };
        let expected = answers("tiles");
        for layout in ["search", "labels"].into_iter().chain((costs == 1).then_some("landmarks")) {
            for (command, (found, expected)) in
                commands.iter().zip(answers(layout).iter().zip(&expected))
            {
                assert_eq!(
                    found, expected,
                    "{command}, on {layout} {direction} with {costs} costs"
                );
            }
        }
    }
}

/// Over 256 nodes take more than one batch of the search that only counts.
#[test]
fn counted_distances_give_the_sums_of_stored_pairs() {
    let ring = (0..700).map(|node| (node, (node + 1) % 690, 3));
    let edges: Vec<Edge> = ring.chain((0..200).map(|node| (node * node % 700, node, 3))).collect();
    for is_directed in [false, true] {
        let [stored, searched] = [LayoutChoice::Tiles, LayoutChoice::Search]
            .map(|layout| build(layout, 705, &edges, is_directed).in_memory(&()).unwrap());
        let some = NodeSet::of((0..705u32).rev().step_by(2).chain([4, 4]));
        for sides in
            [[&NodeSet::All; 2], [&some, &NodeSet::All], [&NodeSet::All, &some], [&some; 2]]
        {
            let figures = |table: &Table| {
                let table = table.select(sides[0], sides[1]).unwrap();
                let centralities =
                    [By::Source, By::Target].map(|by| table.centralities(by, &()).unwrap());
                (centralities, table.histogram(&()).unwrap())
            };
            assert_eq!(figures(&searched), figures(&stored));
        }
    }
}

/// So many pairs in a row share an end that most are read from its row.
#[test]
fn pairs_that_share_an_end_have_the_answers_of_stored_pairs() {
    let folder = Folder::new();
    let by_source = (0..900).map(|row| format!("{},{}\n", row / 300 * 7, row % 300));
    let by_target = (0..900).map(|row| format!("{},{}\n", row % 300, row / 300 * 7));
    folder.write("queries.csv", String::from_iter(by_source.chain(by_target)));
    for (costs, direction) in [(1, "--undirected"), (1, "--directed"), (3, "--directed")] {
        folder.write("edges.csv", small_world(300, costs));
        let [stored, searched] = ["tiles", "search"].map(|layout| {
            folder.stdout(&format!(
                "hideseek build --graph edges.csv {direction} --cost cost --second-cost length \
                 --layout {layout} --force && for fields in distance ways second_cost route; \
                 do hideseek-lookup --input queries.csv --fields $fields --threads 1; done"
            ))
        });
        assert!(searched == stored && stored.lines().count() == 4 * 1801, "{direction} {costs}");
    }
}

#[test]
fn a_sample_by_trials_keeps_to_its_distances() {
    let folder = Folder::new();
    folder.stdout("hideseek build --generate roads:100 --layout search");
    let sample = "hideseek sample --count 50 --seed 1 --distance 5000..=9000 --fields distance";
    let rows = folder.stdout(&format!("{sample} --format judge"));
    let distances = Vec::from_iter(rows.lines().map(|line| line.parse::<u64>().unwrap()));
    assert!(distances.len() == 50 && distances.iter().all(|it| (5000..=9000).contains(it)));
}

#[test]
fn the_build_says_that_it_stored_no_answers() {
    let folder = Folder::new();
    let summary = folder.run("hideseek build --generate kron:8 --layout search").stderr;
    assert!(summary.contains("nothing was precomputed"), "{summary}");
    assert!(summary.contains("each pair takes a search of about"), "{summary}");
    assert!(folder.stdout("hideseek info --json").contains(r#""search""#));
    assert!(folder.stdout("hideseek verify").contains("no answers"));
    folder.assert_fails("hideseek build --layout search --force", 2, &["number line", "auto"]);
}

#[test]
fn ways_that_cannot_be_counted_are_an_error_of_their_row_alone() {
    // A chain of 70 diamonds has 2^70 ways, and a free cycle hangs off its start.
    let diamond = |at: u32| [(at, at + 1), (at, at + 2), (at + 1, at + 3), (at + 2, at + 3)];
    let mut edges: Vec<Edge> =
        (0..70).flat_map(|it| diamond(3 * it)).map(|(a, b)| (a, b, 1)).collect();
    let folder = Folder::new();
    folder.build(&build(LayoutChoice::Search, 211, &edges, true));
    folder.assert_fails("hideseek export -o all.csv", 1, &["64 bits"]);
    let info: serde_json::Value = folder.stdout("hideseek info --json").parse().unwrap();
    assert_eq!(info.get("ways_sum"), Some(&serde_json::Value::Null));

    edges.extend([(0, 211, 1), (211, 212, 0), (212, 211, 0)]);
    folder.build(&Build { force: true, ..build(LayoutChoice::Search, 213, &edges, true) });
    assert_eq!(folder.stdout("hideseek-lookup 0 6"), "4\n4\n");
    assert_eq!(folder.stdout("hideseek-lookup 0 212 --fields distance"), "1\n");
    for (bad_row, cause) in [("0,212", "endless"), ("0,210", "64 bits")] {
        folder.write("queries.csv", format!("0,6\n{bad_row}\n"));
        let words = ["line 2", cause, "--fields distance"];
        folder.assert_fails("hideseek-lookup --input queries.csv", 1, &words);
    }
    let clear = "hideseek export --sources 100..200 --targets 100..200 --fields ways | tail -n 1";
    assert_eq!(folder.stdout(clear), "199,199,1\n");
}

#[test]
fn a_table_that_searches_may_be_a_folder() {
    let folder = Folder::new();
    let edges = [(0, 1, 2), (1, 2, 3)];
    let table =
        folder.build(&Build { parts: Some(2), ..build(LayoutChoice::Search, 3, &edges, false) });
    assert_eq!((table.storage(), table.distance(2, 0).unwrap()), (Storage::Search, Some(5)));
}

#[test]
fn next_steps_over_free_edges_lead_to_the_goal() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut node = || random.next_u32() % 60;
    let edges: Vec<Edge> =
        (1..60).map(|it| (it - 1, it, 0)).chain((0..40).map(|_| (node(), node(), 0))).collect();
    let table = build(LayoutChoice::Auto, 60, &edges, false).in_memory(&()).unwrap();
    for n in 0..59 {
        let whole = route(&table, n, 59);
        assert_eq!(route(&table, whole[1], 59).len(), whole.len() - 1, "from {n}");
    }
}
