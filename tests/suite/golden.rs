//! Tables that an earlier build wrote. They are never regenerated: a later release must read them.

use hideseek::{
    Build, Coverage, Generator, Import, Input, LayoutChoice, NodeSet, Storage, Table, Uncounted,
};

use crate::graphs::{Arcs, Edge};
use crate::naive::{self, CLASSIC, step};
use crate::support::{Folder, classic, in_repo, with_moves};

#[test]
fn each_way_of_storing_still_opens_whole() {
    let dividing = [step(1, 0, 3, 1), step(1, 0, 2, 2), step(1, -1, 1, 1)];
    let mixed = [step(1, 4, 1, 1), step(1, -6, 1, 3), step(3, 0, 1, 1), step(1, 0, 2, 1)];
    let goldens = [
        ("runs", Storage::Runs, &CLASSIC[..], None, 300),
        ("transposed", Storage::TransposedRuns, &dividing, None, 300),
        ("cells", Storage::Cells, &mixed, Some(120), 100),
    ];
    for (name, storage, steps, ceiling, max) in goldens {
        let table = Table::open(in_repo(&format!("data/golden/{name}.table"))).unwrap();
        assert_eq!(
            (table.storage(), table.rules(), table.max()),
            (storage, &naive::rules(steps, ceiling), max)
        );
        naive::assert_all_pairs(&table, steps, ceiling.unwrap_or(1000));
        table.verify(Coverage::Full, &()).unwrap();
    }
}

#[test]
fn tables_of_runs_keep_their_bytes() {
    for (name, build) in
        [("runs", classic(300)), ("transposed", with_moves("x/3,x/2:2,x-1", None, 300))]
    {
        let golden = std::fs::read(in_repo(&format!("data/golden/{name}.table"))).unwrap();
        assert!(Folder::new().bytes_of(&build) == golden, "{name}");
    }
    // The length and the CRC-32 of the default table that release 0.1.0 writes.
    let default = Folder::new().bytes_of(&classic(100_000));
    assert_eq!((default.len(), crc32fast::hash(&default)), (13_294_505, 667_953_659));
}

#[test]
fn tables_of_tiles_keep_their_bytes_and_their_answers() {
    let import = Import { directed: Some(false), cost: Some("km".to_owned()), ..Import::default() };
    let ferries = import.read(Input::open(in_repo("data/graphs/ferries.csv")).unwrap()).unwrap();
    let roads = "roads:12".parse::<Generator>().unwrap().generate(1).unwrap();
    let goldens = [
        ("names", Build { graph: Some(ferries), ..classic(hideseek::DEFAULT_MAX) }),
        ("mirrored", Build { graph: Some(roads), ..classic(hideseek::DEFAULT_MAX) }),
        (
            "rectangle",
            Build {
                targets: NodeSet::Range(30..=99),
                ..with_moves("x+4,x-6:3,x*3,x/2", Some(120), 100)
            },
        ),
    ];
    for (name, build) in goldens {
        let path = in_repo(&format!("data/golden/graph-{name}.table"));
        assert!(Folder::new().bytes_of(&build) == std::fs::read(&path).unwrap(), "{name}");
        let table = Table::open(path).unwrap();
        assert_eq!((table.format_version(), table.storage()), (2, Storage::Tiles));
        table.verify(Coverage::Full, &()).unwrap();
    }
}

#[test]
fn tables_of_labels_keep_their_answers() {
    let roads = "roads:12".parse::<Generator>().unwrap().generate(1).unwrap();
    let goldens = [
        ("roads", Build { graph: Some(roads), ..classic(hideseek::DEFAULT_MAX) }),
        ("directed", with_moves("x+4,x-6:3,x*3,x/2", Some(120), 100)),
        ("wide", with_moves("x+1:1000000000,x*2:1000000000,x-1", Some(40), 40)),
    ];
    for (name, build) in goldens {
        let table = Table::open(in_repo(&format!("data/golden/labels-{name}.table"))).unwrap();
        assert_eq!((table.format_version(), table.storage()), (3, Storage::Labels));
        let fresh = Folder::new().build(&build);
        assert_eq!(table.histogram(&()).unwrap(), fresh.histogram(&()).unwrap());
        table.verify(Coverage::Full, &()).unwrap();
    }
}

#[test]
fn tables_with_sections_keep_their_answers() {
    for (name, storage) in [
        ("tiles.table", Storage::Tiles),
        ("labels.table", Storage::Labels),
        ("parts", Storage::Tiles),
    ] {
        let table = Table::open(in_repo(&format!("data/golden/sections-{name}"))).unwrap();
        assert_eq!((table.format_version(), table.storage()), (5, storage));
        assert_eq!(table.uncounted(), Some(Uncounted::ComputedCosts));
        assert_eq!(table.get_by_name("a", "d").unwrap().distance(), Some(999_999_999_999_999));
        table.verify(Coverage::Full, &()).unwrap();
    }
}

#[test]
fn tables_of_landmarks_keep_their_answers() {
    let squares = (0..100).map(|node| (node, node * node % 97, 1));
    let edges: Vec<Edge> = (0..150).map(|node| (node, node + 1, 1)).chain(squares).collect();
    for (name, is_directed) in [("undirected", false), ("directed", true)] {
        let table = Table::open(in_repo(&format!("data/golden/landmarks-{name}.table"))).unwrap();
        assert_eq!((table.format_version(), table.storage()), (5, Storage::Landmarks));
        // It also verifies the labels themselves, pair by pair.
        Arcs::new(151, &edges, is_directed).assert_table(&table);
    }
}

#[test]
fn a_table_that_searches_keeps_its_bytes_and_its_answers() {
    let import = Import { directed: Some(false), cost: Some("km".to_owned()), ..Import::default() };
    let graph =
        Some(import.read(Input::open(in_repo("data/graphs/ferries.csv")).unwrap()).unwrap());
    let build = Build { graph, layout: LayoutChoice::Search, ..classic(hideseek::DEFAULT_MAX) };
    let path = in_repo("data/golden/search.table");
    assert!(Folder::new().bytes_of(&build) == std::fs::read(&path).unwrap());
    let table = Table::open(path).unwrap();
    assert_eq!((table.format_version(), table.storage()), (5, Storage::Search));
    let tiles = Table::open(in_repo("data/golden/graph-names.table")).unwrap();
    assert_eq!(table.stats(&()).unwrap(), tiles.stats(&()).unwrap());
}
