//! Tables of landmarks: graphs of many shapes against the naive search, refusals and damage.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hideseek::{
    Build, Coverage, Error, Generator, LayoutChoice, Limit, Progress, Setting, Storage, Table,
};
use proptest::prelude::*;

use crate::graphs::{Arcs, Edge, any_graph, any_set, of_graph};
use crate::support::{Folder, classic, seeded};

fn as_landmarks(build: Build) -> Build {
    Build { layout: LayoutChoice::Landmarks, ..build }
}

fn generated(generator: Generator) -> Build {
    let graph = Some(generator.generate(1).unwrap());
    as_landmarks(Build { graph, ..classic(hideseek::DEFAULT_MAX) })
}

/// Builds landmarks, and checks that one thread and three write the same bytes.
fn landmarks_of(build: Build) -> Table {
    let (folder, build) = (Folder::new(), as_landmarks(build));
    let reference = folder.bytes_of(&Build { threads: Some(1), ..build.clone() });
    assert!(folder.bytes_of(&Build { threads: Some(3), ..build }) == reference);
    let table = Table::open(folder.table_path()).unwrap();
    assert_eq!((table.storage(), table.format_version()), (Storage::Landmarks, 5));
    table
}

/// Compares the distances from `sources` with the naive search. Only a lookup of the distance alone
/// is sure to come from the labels.
fn assert_distances(table: &Table, arcs: &Arcs, sources: impl Iterator<Item = u32>, shape: &str) {
    for n in sources {
        let found = arcs.search(n);
        for k in table.targets().unwrap().iter() {
            let expected = found[k as usize].map(|(distance, _)| distance);
            assert_eq!(table.distance(n, k).unwrap(), expected, "{shape}: {n} to {k}");
        }
    }
}

/// A number below `bound` that looks random, and is the same for the same `seed`.
fn draw(seed: u32, bound: u32) -> u32 {
    let mixed = u64::from(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as u32 % bound
}

/// Each node from 1 on has arcs to up to `degree` earlier ones, mostly to the first.
fn citations(nodes: u32, degree: u32) -> Vec<Edge> {
    let cited = |node: u32, turn: u32| draw(node * 8 + turn, 1 + draw(!(node * 8 + turn), node));
    (1..nodes).flat_map(|node| (0..degree).map(move |turn| (node, cited(node, turn), 1))).collect()
}

/// A small world of `nodes`, and twice as many more in chains of 40. Every other chain leads back.
fn world_with_chains(nodes: u32) -> Vec<Edge> {
    let mut edges = citations(nodes, 4);
    edges.extend((0..nodes).map(|node| (node / 2, draw(node, nodes), 1)));
    for node in nodes..3 * nodes {
        let (chain, link) = ((node - nodes) / 40, (node - nodes) % 40);
        edges.push((if link == 0 { draw(node, nodes) } else { node - 1 }, node, 1));
        edges.extend((link == 39 && chain % 2 == 0).then(|| (node, draw(node, nodes), 1)));
    }
    edges
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn random_graphs_match_the_naive_search(
        ((nodes, edges), sources, targets) in any_graph().prop_flat_map(|graph| (Just(graph.clone()), any_set(graph.0), any_set(graph.0))),
        cost in prop_oneof![Just(1), Just(7), Just(1u64 << 54)],
        is_directed: bool,
        counts in proptest::bool::weighted(0.8),
    ) {
        let edges: Vec<Edge> = edges.iter().map(|&(from, to, _)| (from, to, cost)).collect();
        let table = landmarks_of(Build { sources, targets, counts, ..of_graph(nodes, &edges, is_directed) });
        let arcs = Arcs::new(nodes, &edges, is_directed);
        assert_distances(&table, &arcs, table.sources().unwrap().iter(), "random");
        arcs.assert_table(&table);
    }
}

#[test]
fn large_graphs_of_every_shape_match_the_naive_search() {
    let linked = |nodes: u32, other: fn(u32) -> u32| -> Vec<Edge> {
        (0..nodes).map(|node| (node, other(node), 1)).collect()
    };
    let grid = (0..2500).flat_map(|node| [(node, node + 1, 1), (node, node + 50, 1)]);
    let grid = grid.filter(|&(from, to, _)| to < 2500 && (to % 50 > 0 || from % 50 == 0));
    let clique = (0..200).flat_map(|from| (0..from).map(move |to| (from, to, 1)));
    let bipartite = (0..9000).map(|edge| (draw(edge, 3000), 3000 + draw(!edge, 1 + edge / 10), 1));
    // Each paper joins all its authors, so most authors are bypassed.
    let authors =
        |paper: u32| (0..2 + paper % 5).map(move |it| draw(paper * 8 + it, 1 + 2 * paper));
    let papers = (0..2000)
        .flat_map(|paper| authors(paper).flat_map(move |a| authors(paper).map(move |b| (a, b, 1))));
    let shapes: [(&str, Vec<Edge>); _] = [
        ("citations", citations(4000, 4)),
        ("chains", world_with_chains(2000)),
        ("papers", papers.collect()),
        ("two sides", bipartite.collect()),
        ("a grid", grid.collect()),
        ("a clique", clique.collect()),
        ("a star", linked(3000, |_| 0)),
        ("a tree", linked(3000, |node| draw(node, node.max(1)))),
        ("islands", linked(3000, |node| node / 6 * 6 + draw(node, 6))),
        ("no edges", linked(700, |node| node)),
    ];
    for (shape, edges) in shapes {
        let nodes = 1 + edges.iter().map(|edge| edge.0.max(edge.1)).max().unwrap();
        for is_directed in [false, true] {
            let table = landmarks_of(of_graph(nodes, &edges, is_directed));
            let sources = (0..30).map(|turn| draw(turn, nodes)).chain([0, nodes - 1]);
            assert_distances(&table, &Arcs::new(nodes, &edges, is_directed), sources, shape);
        }
    }
}

/// The distances, the ranks of the hubs and the nodes all pass 16 bits.
#[test]
fn a_long_cycle_has_long_distances_and_short_labels() {
    const NODES: u32 = 140_000;
    let edges: Vec<Edge> = (0..NODES).map(|node| (node, (node + 1) % NODES, 3)).collect();
    for is_directed in [false, true] {
        let table = as_landmarks(of_graph(NODES, &edges, is_directed)).in_memory(&()).unwrap();
        assert!(table.bytes() < 400 * u64::from(NODES), "{}", table.bytes());
        for turn in 0..40_000 {
            let n = draw(turn, NODES);
            let ahead = draw(!turn, if turn % 2 == 0 { NODES } else { 9 });
            let steps = if is_directed { ahead } else { ahead.min(NODES - ahead) };
            assert_eq!(table.distance(n, (n + ahead) % NODES).unwrap(), Some(3 * u64::from(steps)));
        }
    }
}

#[test]
fn a_folder_of_parts_has_the_same_answers() {
    let (folder, edges) = (Folder::new(), world_with_chains(40));
    let (path, build) = (folder.path("parts"), as_landmarks(of_graph(120, &edges, true)));
    for part in (Build { parts: Some(3), ..build }).plan_parts(&path, &()).unwrap() {
        Build { part: Some(part), ..Build::default() }.run(&path).unwrap();
    }
    let (table, arcs) = (Table::open(path).unwrap(), Arcs::new(120, &edges, true));
    assert_eq!(table.storage(), Storage::Landmarks);
    assert_distances(&table, &arcs, 0..120, "parts");
    arcs.assert_table(&table);
}

fn advises(error: &Error, layout: &str) -> bool {
    error.remedy().unwrap().settings().contains(&Setting::To("layout", layout.to_owned()))
}

#[test]
fn unequal_costs_free_edges_and_the_number_line_are_refused() {
    for costs in [[1, 2], [0, 0]] {
        let build = of_graph(3, &[(0, 1, costs[0]), (1, 2, costs[1])], true);
        let error = as_landmarks(build).in_memory(&()).unwrap_err();
        assert!(
            error.to_string().contains("cost the same") && advises(&error, "search"),
            "{error}"
        );
    }
    let error = as_landmarks(classic(50)).in_memory(&()).unwrap_err();
    assert!(error.to_string().contains("number line") && advises(&error, "auto"), "{error}");
}

#[test]
fn auto_takes_landmarks_where_tiles_would_pass_the_size_limit() {
    let (folder, edges) = (Folder::new(), citations(3000, 4));
    let (auto, arcs) = (of_graph(3000, &edges, false), Arcs::new(3000, &edges, false));
    let (tiles, landmarks) = (auto.in_memory(&()).unwrap(), landmarks_of(auto.clone()));
    assert_eq!(tiles.storage(), Storage::Tiles);

    let limited = Build { size_limit: tiles.bytes() / 2, ..auto };
    assert!(folder.bytes_of(&limited) == landmarks.as_bytes().unwrap());
    assert_eq!(limited.estimate(folder.table_path(), &()).unwrap().storage, Storage::Landmarks);
    for _resumed in [false, true] {
        Build { parts: Some(2), ..limited.clone() }.run(folder.path("parts")).unwrap();
        let parts = Table::open(folder.path("parts")).unwrap();
        assert_eq!(parts.get(5, 2999).unwrap(), tiles.get(5, 2999).unwrap());
        assert_distances(&parts, &arcs, 0..3, "parts");
    }

    let error = Build { size_limit: landmarks.bytes() / 2, ..limited }.in_memory(&()).unwrap_err();
    assert!(advises(&error, "search"), "{error}");
}

/// Counts the work, and cancels once more than `most` is done.
struct Counter {
    total: AtomicU64,
    done: AtomicU64,
    most: u64,
}

impl Counter {
    fn up_to(most: u64) -> Self {
        Self { total: 0.into(), done: 0.into(), most }
    }
}

impl Progress for Counter {
    fn start(&self, total: u64) {
        self.total.store(total, Relaxed);
    }

    fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.done.load(Relaxed) > self.most
    }
}

#[test]
fn labels_that_would_not_fit_are_refused_before_they_are_made() {
    let (folder, build) = (Folder::new(), generated(Generator::Urand(11)));
    let bytes = folder.bytes_of(&build).len() as u64;
    let (build, counter) = (Build { size_limit: bytes / 2, ..build }, Counter::up_to(u64::MAX));
    let error = build.plan(folder.path("refused"), &counter).unwrap_err();
    assert!(matches!(error, Error::TooLarge { limit: Limit::Size(_), .. }), "{error}");
    assert!(advises(&error, "search"));

    let estimate = build.estimate(folder.path("refused"), &counter).unwrap();
    assert!(estimate.bytes.abs_diff(bytes) < bytes / 10, "{} for {bytes}", estimate.bytes);
    assert_eq!((estimate.storage, counter.done.into_inner()), (Storage::Landmarks, 0));
    assert_eq!(folder.names(), ["hideseek.table"]);
}

#[test]
fn a_build_reports_all_its_progress_and_can_be_cancelled() {
    let (folder, build) = (Folder::new(), generated(Generator::Kron(12)));
    let run = |counter: &Counter| build.plan(folder.table_path(), counter)?.run(counter);
    assert!(matches!(run(&Counter::up_to(0)), Err(Error::Cancelled)));
    assert!(folder.names().is_empty());
    let counter = Counter::up_to(u64::MAX);
    run(&counter).unwrap();
    let total = counter.total.into_inner();
    assert!(total > 0 && counter.done.into_inner() == total);
}

#[test]
fn damage_is_caught_and_nonsense_with_valid_checksums_cannot_panic() {
    let edges = world_with_chains(80);
    let intact = Folder::new().bytes_of(&as_landmarks(of_graph(240, &edges, false)));
    let table = Table::from_bytes(intact.clone()).unwrap();
    let pairs = || (0..240).map(|n| (n, draw(n, 240)));

    // The header ends with the lengths of the four arrays, of which the last two are empty.
    let number = |at: usize| u32::from_le_bytes(intact[at..][..4].try_into().unwrap()) as usize;
    let header_end = 16 + number(12);
    let stored = |len: usize| len + 4 * len.div_ceil(4096);
    let lens = [number(header_end - 32), number(header_end - 24)];
    let words = (intact.len() - stored(lens[1])) / 64 * 64;
    let starts = (words - stored(lens[0])) / 64 * 64;

    for (start, len) in [(starts, lens[0]), (words, lens[1])] {
        for at in (0..len).step_by(5) {
            let mut bytes = intact.clone();
            bytes[start + at] ^= [1, 4, 128, 255][at % 4];
            let damaged = Table::from_bytes(bytes.clone()).unwrap();
            for (n, k) in pairs() {
                match damaged.distance(n, k) {
                    Ok(distance) => assert_eq!(distance, table.distance(n, k).unwrap()),
                    Err(error) => assert!(matches!(error, Error::Damaged { .. }), "{error}"),
                }
            }
            assert!(damaged.verify(Coverage::Sample { seed: 0 }, &()).is_err());

            let page = bytes[start..][..len].chunks(4096).nth(at / 4096).unwrap();
            let checksum = crc32fast::hash(page).to_le_bytes();
            bytes[start + len + at / 4096 * 4..][..4].copy_from_slice(&checksum);
            let resealed = Table::from_bytes(bytes).unwrap();
            for (n, k) in pairs() {
                let outcome = resealed.distance(n, k);
                assert!(!outcome.is_err_and(|error| error.to_string().contains("checksum")));
            }
        }
    }
}
