//! Tables of labels: graphs of many shapes against the naive search, and against tiles.

use std::collections::HashSet;

use hideseek::{
    Arrays, Build, By, Coverage, Error, Export, Field, Generator, Import, Input, LayoutChoice,
    Network, NodeSet, Output, Sample, SimdLevel, Storage, Table, Uncounted,
};
use proptest::prelude::*;

use crate::graphs::{Arcs, Edge, any_graph, any_set, doubling, of_graph};
use crate::naive::{self, CLASSIC, step};
use crate::support::{Folder, classic, seeded, with_moves};

fn as_layout(layout: LayoutChoice, build: &Build) -> Build {
    Build { layout, ..build.clone() }
}

/// Builds labels, and checks that every SIMD level and thread count writes the same bytes.
fn labels_of(build: &Build) -> Table {
    let (folder, build) = (Folder::new(), as_layout(LayoutChoice::Labels, build));
    let reference = folder.bytes_of(&Build { threads: Some(1), ..build.clone() });
    for simd in SimdLevel::available() {
        let other = Build { simd: Some(simd), threads: Some(3), ..build.clone() };
        assert!(folder.bytes_of(&other) == reference, "{simd}");
    }
    let table = Table::open(folder.table_path()).unwrap();
    assert_eq!((table.storage(), table.format_version()), (Storage::Labels, 3));
    table
}

/// Every question has the same answer on both.
fn assert_alike(labels: &Table, tiles: &Table) {
    assert_eq!(labels.stats(&()).unwrap(), tiles.stats(&()).unwrap());
    assert_eq!(labels.histogram(&()).unwrap(), tiles.histogram(&()).unwrap());
    for by in [By::Source, By::Target] {
        assert_eq!(labels.totals(by, &()).unwrap(), tiles.totals(by, &()).unwrap());
    }
    let (sources, targets) = (labels.sources().unwrap(), labels.targets().unwrap());
    for (n, k) in sources.iter().zip(targets.iter().rev()).step_by(sources.len().div_ceil(40)) {
        let route =
            |table: &Table| table.route(n, k).unwrap().collect::<Result<Vec<_>, _>>().unwrap();
        assert_eq!(route(labels), route(tiles));
    }
}

/// A grid with a few of its edges missing, some one-way if it is directed, and its ids shuffled.
fn grid(side: u32, most_cost: u64, is_directed: bool) -> (u32, Vec<Edge>) {
    let (nodes, mut edges) = (side * side, Vec::new());
    let id = |node: u32| (u64::from(node) * 7919 % u64::from(nodes)) as u32;
    for node in 0..nodes {
        for (is_in, next) in
            [(node % side + 1 < side, node + 1), (node + side < nodes, node + side)]
        {
            let draw = u64::from(node * 31 + next).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 8;
            let costs = [draw / 16, draw / 256].map(|it| 1 + it % most_cost);
            edges.extend((is_in && draw % 16 > 2).then(|| (id(node), id(next), costs[0])));
            edges.extend(
                (is_in && is_directed && draw % 16 < 13).then(|| (id(next), id(node), costs[1])),
            );
        }
    }
    (nodes, edges)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn random_graphs_match_the_naive_search_and_tiles(
        ((nodes, edges), sources, targets) in any_graph().prop_flat_map(|graph| (Just(graph.clone()), any_set(graph.0), any_set(graph.0))),
        is_directed: bool,
        counts in proptest::bool::weighted(0.8),
    ) {
        let build = Build { sources, targets, counts, ..of_graph(nodes, &edges, is_directed) };
        let labels = labels_of(&build);
        Arcs::new(nodes, &edges, is_directed).assert_table(&labels);
        assert_alike(&labels, &Folder::new().build(&as_layout(LayoutChoice::Tiles, &build)));
    }
}

#[test]
fn large_graphs_of_every_shape_match_plain_searches() {
    let linked = |nodes: u32, other: fn(u32) -> u32| {
        (
            nodes,
            (1..nodes).map(|node| (other(node), node, u64::from(node % 3))).collect::<Vec<Edge>>(),
        )
    };
    let islands =
        (0..2400).flat_map(|node| [1, 2].map(|step| (node, node / 6 * 6 + (node + step) % 6, 1)));
    let dense = (0..330)
        .flat_map(|from| (0..from).map(move |to| (from, to, u64::from(1 + (from * to) % 4))));
    let between =
        (40..2140u32).flat_map(|node| {
            let hubs = (0..40).filter(move |hub| (node * 7 + hub * node / 5) % 3 > 0);
            hubs.map(move |hub| {
                if hub % 2 == 0 { (node, hub, 2) } else { (hub, node, u64::from(1 + node % 3)) }
            })
        });
    let shapes = [
        ("roads", grid(50, 1000, false), false),
        ("one-way streets with ties", grid(48, 3, true), true),
        ("a mesh", grid(30, 1, false), false),
        ("a mesh with many ways", grid(46, 1, false), false),
        ("long roads", grid(30, 1 << 40, true), true),
        ("a one-way path with free steps", linked(2300, |node| node - 1), true),
        ("a tree", linked(2300, |node| node * 7919 % 10_007 % node), false),
        ("a star", linked(2100, |_| 0), true),
        ("islands", (2500, islands.collect()), false),
        ("many nodes between a few", (2140, between.collect()), true),
        ("a clique", (330, dense.collect()), false),
    ];
    for (shape, (nodes, edges), is_directed) in shapes {
        let (build, arcs) =
            (of_graph(nodes, &edges, is_directed), Arcs::new(nodes, &edges, is_directed));
        let labels = labels_of(&build);
        assert_eq!(labels.has_counts(), shape != "a tree", "{shape}");
        assert_eq!(labels.verify(Coverage::Full, &()).unwrap(), u64::from(nodes).pow(2), "{shape}");
        for n in (0..nodes).step_by(97) {
            let answers = labels.get_many(&(0..nodes).map(|k| (n, k)).collect::<Vec<_>>()).unwrap();
            for (answer, found) in answers.into_iter().zip(arcs.search(n)) {
                assert_eq!(answer.distance(), found.map(|it| it.0), "{shape}");
                assert!(
                    answer.ways().is_none_or(|ways| found.map_or(0, |it| it.1) == ways.into()),
                    "{shape}"
                );
            }
        }
        assert_alike(&labels, &Folder::new().build(&as_layout(LayoutChoice::Tiles, &build)));
    }
}

#[test]
fn decimal_costs_tie_exactly() {
    let (folder, text) = (Folder::new(), "a,b,0.1\nb,c,0.2\na,c,0.3\nc,d,1e-6\n");
    std::fs::write(folder.path("edges.csv"), text).unwrap();
    let import = Import { directed: Some(false), cost: Some("3".to_owned()), ..Import::default() };
    let graph = Some(import.read(Input::open(folder.path("edges.csv")).unwrap()).unwrap());
    let table = labels_of(&Build { graph, ..classic(hideseek::DEFAULT_MAX) });
    let answer = table.get(0, 3).unwrap();
    assert_eq!(table.decimal(answer.distance().unwrap()).to_string(), "0.300001");
    assert_eq!(answer.ways(), Some(2));
}

#[test]
fn a_scan_that_passes_over_pairs_finds_all_that_it_should() {
    for (is_directed, ranges) in
        [(false, [0..=700, 9000..=9001]), (true, [300..=800, 21_000..=u64::MAX])]
    {
        // Two components, so that some groups share no hub.
        let ((half, mut edges), (other, more)) =
            (grid(36, 1000, is_directed), grid(30, 1000, is_directed));
        edges.extend(more.into_iter().map(|(from, to, cost)| (half + from, half + to, cost)));
        let build = of_graph(half + other, &edges, is_directed);
        let tables = [LayoutChoice::Labels, LayoutChoice::Tiles]
            .map(|it| Folder::new().build(&as_layout(it, &build)));
        for distance in ranges {
            let found = tables.each_ref().map(|table| {
                let all = Sample {
                    count: 1 << 40,
                    distance: Some(distance.clone()),
                    ..Sample::default()
                };
                match all.draw(table, &()) {
                    Err(Error::TooFewPairs { found, .. }) => found,
                    other => panic!("{other:?}"),
                }
            });
            assert!(found[0] == found[1] && found[0] > 0, "{distance:?}: {found:?}");
        }
    }
}

#[test]
fn the_number_line_can_be_labelled_when_asked() {
    naive::assert_all_pairs(&labels_of(&classic(150)), &CLASSIC, 1000);
    let steps = [step(1, 4, 1, 1), step(1, -6, 1, 3), step(3, 0, 1, 1), step(1, 0, 2, 1)];
    naive::assert_all_pairs(
        &labels_of(&with_moves("x+4,x-6:3,x*3,x/2", Some(120), 100)),
        &steps,
        120,
    );
    let runs =
        as_layout(LayoutChoice::Runs, &of_graph(2, &[], true)).run(Folder::new().table_path());
    assert!(matches!(runs, Err(Error::Invalid { .. })));
}

#[test]
fn ways_are_exact_in_every_width_and_never_wrap() {
    for layers in [10, 25, 33, 34, 35, 65] {
        let (nodes, edges) = doubling(layers);
        let table = labels_of(&of_graph(nodes, &edges, true));
        assert_eq!(table.get(0, nodes - 1).unwrap().ways(), Some(1 << (layers - 2)));
        Arcs::new(nodes, &edges, true).assert_table(&table);
    }
    // An overflow that the build sees leaves the distances.
    let (nodes, edges) = doubling(300);
    let build = as_layout(LayoutChoice::Labels, &of_graph(nodes, &edges, false));
    assert_eq!(
        build.run(Folder::new().table_path()).unwrap().uncounted,
        Some(Uncounted::TooManyWays)
    );
    let insisting = Build { require_counts: true, ..build }.run(Folder::new().table_path());
    assert!(matches!(insisting, Err(Error::TooManyWays { .. })));
}

#[test]
fn an_overflow_that_the_build_misses_is_an_error_of_that_pair() {
    // The build's searches start in the larger component.
    let ((small, mut edges), (large, more)) = (doubling(66), grid(30, 1000, true));
    edges.extend(more.into_iter().map(|(from, to, cost)| (small + from, small + to, cost)));
    let (table, folder) = (labels_of(&of_graph(small + large, &edges, true)), Folder::new());
    assert_eq!(table.get(2, small - 1).unwrap().ways(), Some(1 << 63));
    assert_eq!(table.distance(0, small - 1).unwrap(), Some(65));
    assert_eq!(table.route(0, small - 1).unwrap().count(), 66);
    let export = |fields| {
        Export { fields, ..Export::default() }.run(
            &table,
            Output::create(folder.path("all.csv"))?,
            &(),
        )
    };
    for error in [table.get(0, 130).unwrap_err(), table.get_many(&[(1, 2), (0, 130)]).unwrap_err()]
    {
        assert_eq!(error.to_string(), "the number of ways from 0 to 130 does not fit in 64 bits");
    }
    assert!(matches!(export(vec![]), Err(Error::TooManyWays { .. })));
    export(vec![Field::Distance]).unwrap();
    Arrays { table: &table, unreachable: None, threads: None, progress: &() }
        .matrix(Field::Distance)
        .unwrap();
    let info = table.info(&()).unwrap();
    assert!(info.distance_sum.is_some() && info.ways_sum.is_none());
    table.verify(Coverage::Full, &()).unwrap();

    // So few pairs are scanned, and only those that become rows need their ways.
    let few = table.select(&NodeSet::of([0]), &NodeSet::of([2, 130])).unwrap();
    let arrays = Arrays { table: &few, unreachable: None, threads: None, progress: &() };
    let near = |nearest| arrays.near(&hideseek::Near { nearest, distance: None }, true);
    assert_eq!(near(Some(1)).unwrap().ways, [1]);
    assert!(matches!(near(Some(2)), Err(Error::TooManyWays { .. })));

    let build = as_layout(LayoutChoice::Labels, &of_graph(small + large, &edges, true));
    let insisting = Build { require_counts: true, ..build.clone() }.run(folder.table_path());
    assert!(matches!(insisting, Err(Error::TooManyWays { .. })));
    folder.build(&build);
    folder.write("pairs", "0 2\n0 130\n0 4\n");
    let line = "hideseek-lookup -i pairs --keep-going -o kept.csv";
    folder.assert_fails(line, 1, &["line 2", "from 0 to 130", "--fields distance"]);
    assert_eq!(std::fs::read_to_string(folder.path("kept.csv")).unwrap().lines().count(), 3);
    let plot = "hideseek plot --sources 0..4 --targets 128..132 -o ways.png";
    folder.assert_fails(&format!("{plot} --field ways"), 1, &["--field distance"]);
    folder.stdout(&format!("{plot} --field distance"));
}

fn roads(side: u32) -> Build {
    Build {
        graph: Some(Generator::Roads(side).generate(1).unwrap()),
        ..classic(hideseek::DEFAULT_MAX)
    }
}

#[test]
fn auto_takes_the_layout_that_is_clearly_smaller() {
    let few = |build: Build, count: u32| Build {
        sources: NodeSet::of((0..count).map(|it| it * 7)),
        ..build
    };
    let between = Build { targets: NodeSet::Range(0..=99), ..few(roads(60), 100) };
    let world = Build {
        graph: Some(Generator::Urand(11).generate(1).unwrap()),
        ..classic(hideseek::DEFAULT_MAX)
    };
    for (build, storage) in [
        (roads(12), Storage::Tiles),
        (roads(60), Storage::Labels),
        (few(roads(60), 500), Storage::Labels),
        (between, Storage::Tiles),
        (world, Storage::Tiles),
    ] {
        let folder = Folder::new();
        let (auto, bytes) = (folder.build(&build), std::fs::read(folder.table_path()).unwrap());
        assert_eq!(auto.storage(), storage);
        let plain = Build { kernel: hideseek::Kernel::Queue, threads: Some(1), ..build.clone() };
        assert!(folder.bytes_of(&plain) == bytes, "the kernel shows in the file");
        let tiles = folder.build(&as_layout(LayoutChoice::Tiles, &build));
        assert!(auto.bytes() <= tiles.bytes());
        assert_alike(&auto, &tiles);
    }
}

#[test]
fn auto_takes_the_layout_that_is_clearly_quicker_to_build() {
    let lattice = |side: u32, dimensions: u32, most_cost: u64| {
        let nodes = side.pow(dimensions);
        let steps = (0..nodes).flat_map(|it| (0..dimensions).map(move |axis| (it, side.pow(axis))));
        let inside = steps.filter(|&(node, step)| node / step % side + 1 < side);
        let cost = |node: u32| 1 + u64::from(node) * 7919 % most_cost;
        let edges = inside.map(|(node, step)| (node, node + step, cost(node + step / 2)));
        of_graph(nodes, &Vec::from_iter(edges), false)
    };
    let complete = |few: u32, many: u32| {
        let edges = (0..few).flat_map(|a| (few..few + many).map(move |b| (a, b, 1)));
        of_graph(few + many, &Vec::from_iter(edges), false)
    };
    let rows = NodeSet::Range(0..=2999);
    for (shape, build, storage) in [
        ("a grid, whose tiles are about as small", lattice(100, 2, 1), Storage::Labels),
        ("some of its rows", Build { sources: rows, ..lattice(100, 2, 1) }, Storage::Labels),
        ("a cube with costs, whose labels are long", lattice(18, 3, 100), Storage::Labels),
        ("a few items", complete(5, 5000), Storage::Labels),
        ("many items", Build { counts: false, ..complete(120, 4000) }, Storage::Tiles),
    ] {
        let table = build.in_memory(&()).unwrap();
        assert_eq!(table.storage(), storage, "{shape}");
        let alone = Build { threads: Some(1), ..build }.in_memory(&()).unwrap();
        assert!(table.as_bytes() == alone.as_bytes(), "{shape}");
    }
}

#[test]
fn labels_that_would_not_fit_are_refused() {
    let world = Build {
        graph: Some(Generator::Urand(15).generate(1).unwrap()),
        ..classic(hideseek::DEFAULT_MAX)
    };
    let run =
        |build: Build| as_layout(LayoutChoice::Labels, &build).run(Folder::new().table_path());
    assert!(matches!(run(world.clone()), Err(Error::LabelsTooLong { .. })));
    for build in [world, roads(60)] {
        assert!(matches!(run(Build { size_limit: 300_000, ..build }), Err(Error::TooLarge { .. })));
    }
}

#[test]
fn a_vast_table_is_described_and_sampled_without_its_pairs() {
    const NODES: u32 = 200_000;
    let path: Vec<Edge> = (1..NODES).map(|node| (node - 1, node, 1)).collect();
    let table = Folder::new().build(&Build {
        graph: Some(Network::numbered(NODES, &path, false).unwrap()),
        ..classic(hideseek::DEFAULT_MAX)
    });
    let info = table.info(&()).unwrap();
    assert_eq!(
        (info.pairs, info.distance_sum, info.unreachable_pairs),
        (u64::from(NODES).pow(2), None, None)
    );

    let sample = Sample { count: 20_000, seed: 1, distance: Some(0..=99_999), ..Sample::default() };
    let pairs = sample.draw(&table, &()).unwrap().parts.concat();
    assert_eq!(
        pairs,
        Sample { threads: Some(1), ..sample }.draw(&table, &()).unwrap().parts.concat()
    );
    assert_eq!(
        pairs.iter().map(|&(n, k)| (n.min(k), n.max(k))).collect::<HashSet<_>>().len(),
        20_000
    );
    // A path has NODES - d pairs at distance d, so these have a mean of 4/9 of the range.
    let mean = pairs.iter().map(|&(n, k)| f64::from(n.abs_diff(k))).sum::<f64>() / 20_000.0;
    assert!(
        pairs.iter().all(|&(n, k)| n.abs_diff(k) < 100_000) && (mean - 44_444.0).abs() < 800.0,
        "{mean}"
    );
    for (distance, balance) in [(2, false), (2, true), (NODES - 50, false)] {
        let only = u64::from(distance);
        let rare = Sample { count: 50, distance: Some(only..=only), balance, ..Sample::default() };
        let pairs = rare.draw(&table, &()).unwrap().parts.concat();
        assert!(pairs.len() == 50 && pairs.iter().all(|&(n, k)| n.abs_diff(k) == distance));
    }
}
