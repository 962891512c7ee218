//! Tables of tiles: random graphs and rectangles against the naive search, with every kernel.

use std::collections::BTreeMap;

use hideseek::{
    Answer, Build, Coverage, Error, Kernel, LayoutChoice, Network, NodeSet, Sample, SimdLevel,
    Storage, Table, Uncounted,
};
use proptest::prelude::*;
use proptest::sample::subsequence;

use crate::naive::{self, CLASSIC};
use crate::support::{Folder, classic, seeded, with_moves};

pub type Edge = (u32, u32, u64);

/// A graph as the oracle sees it: each node's cheapest arc to each other node.
pub struct Arcs(Vec<BTreeMap<u32, u64>>);

impl Arcs {
    pub fn new(nodes: u32, edges: &[Edge], is_directed: bool) -> Self {
        let mut arcs = vec![BTreeMap::new(); nodes as usize];
        let turned = edges.iter().filter(|_| !is_directed).map(|&(a, b, cost)| (b, a, cost));
        for (from, to, cost) in edges.iter().copied().chain(turned).filter(|edge| edge.0 != edge.1)
        {
            let held = arcs[from as usize].entry(to).or_insert(cost);
            *held = cost.min(*held);
        }
        Self(arcs)
    }

    pub fn search(&self, source: u32) -> Vec<Option<(u64, u128)>> {
        let arcs = |node: u32| self.0[node as usize].iter().map(|(&to, &cost)| (to, cost));
        naive::search_arcs(arcs, source, self.0.len() as u32 - 1)
    }

    fn has_free_cycle(&self) -> bool {
        let is_free_loop = |(from, arcs): (u32, &BTreeMap<u32, u64>)| {
            arcs.iter().any(|(&to, &cost)| {
                cost == 0 && matches!(self.search(to)[from as usize], Some((0, _)))
            })
        };
        (0..).zip(&self.0).any(is_free_loop)
    }

    /// Compares every stored pair, some routes and the sums with the oracle.
    pub fn assert_table(&self, table: &Table) {
        let (mut distance_sum, targets) = (0, table.targets().unwrap());
        for n in table.sources().unwrap().iter() {
            let (found, pairs) =
                (self.search(n), targets.iter().map(|k| (n, k)).collect::<Vec<_>>());
            for (&(_, k), answer) in pairs.iter().zip(table.get_many(&pairs).unwrap()) {
                let expected = found[k as usize].map_or(Answer::Unreachable, |(distance, ways)| {
                    Answer::Reachable {
                        distance,
                        ways: table.has_counts().then(|| ways.try_into().unwrap()),
                    }
                });
                assert_eq!(answer, expected, "{n} to {k}");
                distance_sum += u128::from(expected.distance().unwrap_or(0));
                if (n * 31 + k) % 17 == 0 {
                    assert_eq!(table.get(n, k).unwrap(), expected);
                    let route: Vec<u32> = table.route(n, k).unwrap().map(Result::unwrap).collect();
                    let cost =
                        route.windows(2).map(|hop| self.0[hop[0] as usize][&hop[1]]).sum::<u64>();
                    let found = route.first().zip(route.last()).map(|ends| (ends, cost));
                    assert_eq!(found, expected.distance().map(|distance| ((&n, &k), distance)));
                }
            }
        }
        assert_eq!(table.stats(&()).unwrap().distance_sum, distance_sum);
        table.verify(Coverage::Full, &()).unwrap();
    }
}

pub fn of_graph(nodes: u32, edges: &[Edge], is_directed: bool) -> Build {
    Build {
        graph: Some(Network::numbered(nodes, edges, is_directed).unwrap()),
        ..classic(hideseek::DEFAULT_MAX)
    }
}

/// Builds with `queue`, and checks that every other kernel and SIMD level writes the same bytes.
fn build_with_every_kernel(folder: &Folder, build: &Build) -> Table {
    let build = &Build { layout: LayoutChoice::Tiles, ..build.clone() };
    let vectors = SimdLevel::available()
        .flat_map(|simd| [Kernel::Lanes, Kernel::Levels, Kernel::Labels].map(|it| (it, simd)));
    let reference =
        folder.bytes_of(&Build { kernel: Kernel::Queue, threads: Some(1), ..build.clone() });
    for (kernel, simd) in vectors.chain([(Kernel::Auto, SimdLevel::best())]) {
        match (Build { kernel, simd: Some(simd), threads: Some(3), ..build.clone() })
            .run(folder.table_path())
        {
            Err(Error::Unsuited { kernel: "levels", .. }) => {}
            Err(Error::Unsuited { kernel: "labels", .. })
                if build.graph.as_ref().is_some_and(|it| it.nodes() > 256) => {}
            report => {
                assert_eq!(report.unwrap().storage, Storage::Tiles);
                assert!(
                    std::fs::read(folder.table_path()).unwrap() == reference,
                    "{kernel} at {simd}"
                );
            }
        }
    }
    Table::open(folder.table_path()).unwrap()
}

/// Sizes around a tile's edge, from lone nodes to dense, with costs that need each width of lane.
pub fn any_graph() -> impl Strategy<Value = (u32, Vec<Edge>)> {
    let nodes = prop_oneof![1..10u32, 62..67u32, 126..131u32, 10..200u32];
    let costs = prop_oneof![4 => Just(1..=1u64), 1 => Just(3..=3), 2 => Just(1..=4), 1 => Just(0..=30),
        1 => Just(1..=3000), 1 => Just(1 << 30..=1 << 31), 1 => Just(1..=1 << 54)];
    (nodes, costs, 1..8usize).prop_flat_map(|(nodes, costs, density)| {
        (
            Just(nodes),
            proptest::collection::vec((0..nodes, 0..nodes, costs), 0..=nodes as usize * density),
        )
    })
}

pub fn any_set(nodes: u32) -> impl Strategy<Value = NodeSet> {
    let some = subsequence((0..nodes).collect::<Vec<_>>(), 1..=nodes as usize).prop_shuffle();
    let range = (0..i64::from(nodes), 0..i64::from(nodes))
        .prop_map(|(a, b)| NodeSet::Range(a.min(b)..=a.max(b)));
    prop_oneof![3 => Just(NodeSet::All), 2 => some.prop_map(NodeSet::of), 1 => range]
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn random_graphs_match_the_naive_search(
        ((nodes, edges), sources, targets) in any_graph().prop_flat_map(|graph| (Just(graph.clone()), any_set(graph.0), any_set(graph.0))),
        is_directed: bool,
        counts in proptest::bool::weighted(0.7),
    ) {
        let (folder, arcs) = (Folder::new(), Arcs::new(nodes, &edges, is_directed));
        let build = Build { sources, targets, counts, ..of_graph(nodes, &edges, is_directed) };
        if counts && arcs.has_free_cycle() {
            let insisting = Build { require_counts: true, ..build.clone() };
            let is_refused = matches!(insisting.run(folder.table_path()), Err(Error::FreeEdges { .. }));
            prop_assert!(is_refused);
            prop_assert_eq!(build.run(folder.table_path()).unwrap().uncounted, Some(Uncounted::FreeCycle));
        }
        arcs.assert_table(&build_with_every_kernel(&folder, &build));
    }

    #[test]
    fn a_selection_holds_exactly_its_pairs(sources in any_set(100), targets in any_set(100), which in 0..3usize) {
        let ring: Vec<Edge> = (0..100).map(|node| (node, (node * 7 + 1) % 97, 1)).collect();
        let table = Folder::new().build(&[classic(99), of_graph(100, &ring, true), of_graph(100, &ring, false)][which]);
        let few = table.select(&sources, &targets).unwrap();
        let pairs = few.sources().unwrap().iter().flat_map(|n| few.targets().unwrap().iter().map(move |k| (n, k)));
        let key = |(n, k): (u32, u32)| if which == 2 { (n.min(k), n.max(k)) } else { (n, k) };
        let mut reachable: Vec<_> = pairs.filter(|&(n, k)| table.get(n, k).unwrap() != Answer::Unreachable).map(key).collect();
        reachable.sort_unstable();
        reachable.dedup();
        let all = Sample { count: reachable.len() as u64, seed: 0, ..Sample::default() };
        let mut drawn: Vec<_> = all.draw(&few, &()).unwrap().parts.concat().into_iter().map(key).collect();
        drawn.sort_unstable();
        prop_assert_eq!(drawn, reachable);
        few.verify(Coverage::Full, &()).unwrap();
    }
}

#[test]
fn dense_graphs_with_costs_lose_no_way_to_pruning() {
    let cost = |from: u32, to: u32| u64::from((from * 131 + to).pow(2) % 1009 % 40 + 1);
    let pairs = (0..90).flat_map(|from| (0..80).map(move |to| (from, to)));
    let edges: Vec<Edge> = pairs.map(|(from, to)| (from, to, cost(from, to))).collect();
    for (is_directed, targets) in [(false, 89), (true, 89), (true, 40)] {
        let build =
            Build { targets: NodeSet::Range(0..=targets), ..of_graph(90, &edges, is_directed) };
        let table = build_with_every_kernel(&Folder::new(), &build);
        Arcs::new(90, &edges, is_directed).assert_table(&table);
    }
}

/// Layers of two nodes, each joined to both of the next, so that each layer doubles the ways.
pub fn doubling(layers: u32) -> (u32, Vec<Edge>) {
    let edges =
        (0..2 * (layers - 1)).flat_map(|node| [2, 3].map(|step| (node, node / 2 * 2 + step, 1)));
    (2 * layers, edges.collect())
}

#[test]
fn counts_outgrow_every_width_of_lane() {
    let folder = Folder::new();
    for layers in [9, 10, 17, 18, 33, 34, 65] {
        let (nodes, edges) = doubling(layers);
        let table = build_with_every_kernel(&folder, &of_graph(nodes, &edges, true));
        assert_eq!(table.get(0, nodes - 1).unwrap().ways(), Some(1 << (layers - 2)));
        Arcs::new(nodes, &edges, true).assert_table(&table);
    }
    let (nodes, edges) = doubling(66);
    for kernel in [Kernel::Queue, Kernel::Lanes, Kernel::Levels] {
        let build = Build { kernel, ..of_graph(nodes, &edges, true) };
        let outcome = Build { require_counts: true, ..build.clone() }.run(folder.table_path());
        assert!(matches!(outcome, Err(Error::TooManyWays { .. })), "{outcome:?}");
        assert_eq!(build.run(folder.table_path()).unwrap().uncounted, Some(Uncounted::TooManyWays));
        Arcs::new(nodes, &edges, true).assert_table(&Table::open(folder.table_path()).unwrap());
    }
}

#[test]
fn an_overflow_that_the_plan_misses_still_leaves_the_distances() {
    // Small components fill the strips that the plan samples, and the ends of the order.
    let (nodes, mut edges) = doubling(66);
    edges.extend((200..4000).map(|node| (node, 199, 1)));
    let (folder, build) = (
        Folder::new(),
        Build { force: false, layout: LayoutChoice::Tiles, ..of_graph(6000, &edges, true) },
    );
    let plan =
        Build { require_counts: true, ..build.clone() }.plan(folder.table_path(), &()).unwrap();
    assert!(matches!(plan.run(&()), Err(Error::TooManyWays { .. })));

    // The distances of all pairs do not make up for the ways of some.
    folder.build(&Build { sources: NodeSet::of([200]), ..build.clone() });
    assert!(matches!(build.run(folder.table_path()), Err(Error::WouldReplace { .. })));
    let table = folder.build(&Build { force: true, ..build });
    assert_eq!(table.get(0, nodes - 1).unwrap(), Answer::Reachable { distance: 65, ways: None });
}

#[test]
fn distances_outgrow_narrow_lanes() {
    for (nodes, cost) in [(300, 1), (300, 300), (70, 1 << 26)] {
        let chain: Vec<Edge> = (1..nodes).map(|node| (node - 1, node, cost)).collect();
        let table = build_with_every_kernel(
            &Folder::new(),
            &Build { counts: false, ..of_graph(nodes, &chain, false) },
        );
        Arcs::new(nodes, &chain, false).assert_table(&table);
    }
}

#[test]
fn a_grid_with_too_many_ways_stops_in_the_plan() {
    let steps = |node: u32| {
        [(node % 50 < 49, node + 1), (node < 2450, node + 50)]
            .map(|(is_in, to)| is_in.then_some((node, to, 1)))
    };
    let grid: Vec<Edge> = (0..2500).flat_map(steps).flatten().collect();
    let error = Build { require_counts: true, ..of_graph(2500, &grid, false) }
        .plan(Folder::new().table_path(), &())
        .unwrap_err();
    assert_eq!(error.remedy().unwrap().settings()[0], hideseek::Setting::Off("counts"));
}

#[test]
fn the_number_line_as_edges_has_the_classic_distances() {
    let moves = |x| CLASSIC.iter().filter_map(move |step| Some((x, step.from(x, 301)?, 1)));
    let table =
        Folder::new().build(&of_graph(302, &(0..=301).flat_map(moves).collect::<Vec<_>>(), true));
    for (n, k) in (0..=300).flat_map(|n| (0..=300).map(move |k| (n, k))) {
        assert_eq!(
            table.get(n, k).unwrap().distance(),
            hideseek::solve(n.into(), k.into()).unwrap().distance()
        );
    }
}

#[test]
fn rectangles_of_the_number_line_have_its_answers_and_routes() {
    let (folder, some) = (Folder::new(), NodeSet::of([200, 8, 15, 0]));
    for (sources, targets) in [
        (some.clone(), NodeSet::All),
        (NodeSet::From(21), some),
        (NodeSet::Range(5..=90), NodeSet::Range(100..=199)),
    ] {
        let table = build_with_every_kernel(&folder, &Build { sources, targets, ..classic(200) });
        for n in table.sources().unwrap().iter() {
            for k in table.targets().unwrap().iter() {
                assert_eq!(table.get(n, k).unwrap(), hideseek::solve(n.into(), k.into()).unwrap());
                naive::assert_route(&table, &CLASSIC, u32::MAX, (n, k));
            }
        }
        assert!(matches!(table.get(4, 4), Err(Error::NotStored { .. })));
        assert!(matches!(table.get(201, 201), Err(Error::BeyondTable { .. })));
    }
    let to_one = Build { targets: NodeSet::of([1]), ..with_moves("x/3,x/2,x-1", None, 1_000_000) };
    assert_eq!(folder.build(&to_one).get(1_000_000, 1).unwrap().distance(), Some(19));
}

#[test]
fn a_graph_replaces_only_a_table_whose_answers_it_has() {
    let (folder, edges) = (Folder::new(), [(0, 1, 1), (1, 2, 1), (2, 3, 1)]);
    let run = |build: Build| Build { force: false, ..build }.run(folder.table_path()).map(drop);
    let from = |sources: &[u32]| Build {
        sources: NodeSet::of(sources.iter().copied()),
        ..of_graph(4, &edges, false)
    };
    run(from(&[2, 0])).unwrap();
    run(from(&[0, 2, 3])).unwrap();
    for other in [
        from(&[0, 1, 2]),
        of_graph(4, &edges, true),
        of_graph(5, &edges, false),
        classic(9),
        Build { counts: false, ..from(&[0, 2, 3]) },
    ] {
        assert!(matches!(run(other), Err(Error::WouldReplace { .. })));
    }
    run(of_graph(4, &[(3, 2, 1), (1, 0, 1), (1, 2, 1), (1, 2, 7)], false)).unwrap();
}

#[test]
fn a_route_does_not_turn_back_along_a_free_edge() {
    let (sources, targets) = (NodeSet::of([0, 2]), NodeSet::of([3]));
    let graph = of_graph(4, &[(0, 1, 1), (1, 2, 0), (1, 3, 1)], false);
    let table = Folder::new().build(&Build { sources, targets, counts: false, ..graph });
    assert!(table.route(0, 3).unwrap().flatten().eq([0, 1, 3]));
    let without_moves = Build { rules: table.rules().clone(), ..classic(9) };
    assert!(matches!(without_moves.run(Folder::new().table_path()), Err(Error::Invalid { .. })));
}
