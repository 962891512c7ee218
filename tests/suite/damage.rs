//! A damaged table gives right answers or errors, and never a panic.

use std::fs;

use hideseek::{Build, Coverage, Edges, Error, Generator, LayoutChoice, NodeSet, Sample, Table};
use proptest::prelude::*;

use crate::support::{Folder, classic, in_repo, seeded};

fn all_pairs(table: &Table) -> impl Iterator<Item = (u32, u32)> {
    let targets = table.targets().unwrap();
    table.sources().unwrap().iter().flat_map(|n| targets.iter().map(move |k| (n, k)))
}

/// Asserts that `damaged` is found out, and that until then it answers as `intact` does.
fn assert_harmless(folder: &Folder, intact: &Table, damaged: &[u8], stride: usize) {
    let path = folder.path("damaged.table");
    // A new file, because an earlier one may still be mapped.
    let _ = fs::remove_file(&path);
    fs::write(&path, damaged).unwrap();
    let error = Table::open(&path).and_then(|table| {
        for (n, k) in all_pairs(intact).step_by(stride) {
            if let Ok(answer) = table.get(n, k) {
                assert_eq!(answer, intact.get(n, k).unwrap());
            }
            if intact.is_graph()
                && let Ok(route) =
                    table.route(n, k).and_then(Iterator::collect::<Result<Vec<_>, _>>)
            {
                assert!(route.into_iter().eq(intact.route(n, k).unwrap().flatten()));
            }
        }
        for node in 0..intact.nodes() {
            let name = intact.name(node).unwrap();
            assert!(table.name(node).ok().is_none_or(|found| found == name));
            let found = table.node(name);
            assert!(matches!(found, Err(Error::Damaged { .. })) || found.unwrap() == node);
        }
        table.verify(Coverage::Sample { seed: 0 }, &())
    });
    assert!(error.unwrap_err().to_string().contains("damaged.table"));
}

/// A table that has every array of format 2: text names, costs, one-way arcs and listed sides.
fn small_graph() -> Build {
    let mut edges = Edges::default();
    for (from, to, cost) in
        [("a", "b", 2), ("b", "c", 3), ("a", "c", 5), ("c", "d", 1), ("e", "a", 9)]
    {
        edges.push_with_cost(from, to, cost).unwrap();
    }
    let (sources, targets) = (NodeSet::of(["e", "a", "c"]), NodeSet::of(["d", "a", "c", "e"]));
    Build {
        graph: Some(edges.into_network(Some(true), None).unwrap()),
        sources,
        targets,
        ..classic(hideseek::DEFAULT_MAX)
    }
}

#[test]
fn every_flipped_bit_and_every_cut_is_caught() {
    for build in [
        classic(11),
        small_graph(),
        Build { layout: LayoutChoice::Labels, ..small_graph() },
        Build { layout: LayoutChoice::Search, ..small_graph() },
    ] {
        let folder = Folder::new();
        let bytes = folder.bytes_of(&build);
        let intact = Table::open(folder.table_path()).unwrap();
        for bit in 0..8 * bytes.len() {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert_harmless(&folder, &intact, &damaged, 1);
        }
        (0..bytes.len()).for_each(|len| assert_harmless(&folder, &intact, &bytes[..len], 1));
    }
}

/// Makes every checksum of a table of one tile right again, as `docs/format.md` says.
fn reseal_tiles(bytes: &mut [u8], intact: &[u8]) {
    let mut seal = |covered: std::ops::Range<usize>| {
        let checksum = crc32fast::hash(&bytes[covered.clone()]);
        bytes[covered.end..][..4].copy_from_slice(&checksum.to_le_bytes());
    };
    let directory = header_len(intact);
    seal(0..directory - 4);
    let mut start = directory + 16;
    for len in intact[72..184].as_chunks().0.iter().map(|&len| u64::from_le_bytes(len) as usize) {
        if len > 0 {
            seal(start..start + len);
            start += len + 4;
        }
    }
    let checksum = crc32fast::hash(&[&bytes[start..], &bytes[directory..][..12], &[0; 8]].concat());
    bytes[directory + 12..][..4].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn a_graph_of_nonsense_with_valid_checksums_cannot_panic() {
    let folder = Folder::new();
    let intact = folder.bytes_of(&small_graph());
    let mut unchanged = intact.clone();
    reseal_tiles(&mut unchanged, &intact);
    assert!(unchanged == intact);
    let mut opened = 0;
    for (at, byte) in (16..intact.len()).flat_map(|at| [0, 1, 2, 64, 255].map(|byte| (at, byte))) {
        let mut bytes = intact.clone();
        bytes[at] = byte;
        reseal_tiles(&mut bytes, &intact);
        fs::remove_file(folder.table_path()).unwrap();
        folder.write("hideseek.table", bytes);
        let Ok(table) = Table::open(folder.table_path()) else { continue };
        opened += 1;
        for (n, k) in (0..25).map(|pair| (pair / 5, pair % 5)) {
            let _ = (table.route(n, k).map(Iterator::count), table.name(n), table.node("c"));
        }
        let _ = (table.stats(&()), table.verify(Coverage::Full, &()));
        let _ = Sample { count: 2, seed: 0, balance: true, threads: Some(1), ..Sample::default() }
            .draw(&table, &());
    }
    assert!(opened > intact.len());
}

#[test]
fn labels_of_nonsense_with_valid_checksums_cannot_panic() {
    let (folder, graph) = (Folder::new(), Some(Generator::Roads(5).generate(1).unwrap()));
    let intact = folder.bytes_of(&Build {
        graph,
        layout: LayoutChoice::Labels,
        ..classic(hideseek::DEFAULT_MAX)
    });
    let lens =
        intact[80..80 + 8 * 22].as_chunks().0.iter().map(|&len| u64::from_le_bytes(len) as usize);
    let mut sealed = Vec::from_iter(Some(0..header_len(&intact) - 4));
    for len in lens.filter(|&len| len > 0) {
        let start = (sealed[sealed.len() - 1].end + 4).next_multiple_of(64);
        sealed.push(start..start + len);
    }
    let mut verified = 0;
    for (at, byte) in (16..intact.len()).flat_map(|at| [0, 3, 255].map(|byte| (at, byte))) {
        let mut bytes = intact.clone();
        bytes[at] = byte;
        for covered in &sealed {
            let checksum = crc32fast::hash(&bytes[covered.clone()]);
            bytes[covered.end..][..4].copy_from_slice(&checksum.to_le_bytes());
        }
        fs::remove_file(folder.table_path()).unwrap();
        folder.write("hideseek.table", bytes);
        let Ok(table) = Table::open(folder.table_path()) else { continue };
        (0..625).for_each(|pair| drop(table.get(pair / 25, pair % 25)));
        let _ = (table.route(0, 24).map(Iterator::count), table.stats(&()));
        verified += usize::from(table.verify(Coverage::Full, &()).is_ok());
    }
    assert!(verified > 0 && verified < 3 * intact.len() / 2, "{verified}");
}

fn golden() -> impl Strategy<Value = std::path::PathBuf> {
    prop_oneof!["runs", "transposed", "cells"]
        .prop_map(|name| in_repo(&format!("data/golden/{name}.table")))
}

/// Where the directory starts.
fn header_len(bytes: &[u8]) -> usize {
    20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize
}

/// Gives the first block of a table the checksum of its present bytes, as `docs/format.md` says.
fn reseal_first_block(bytes: &mut [u8], lines: usize) {
    let at = header_len(bytes);
    let entry: [u8; 40] = bytes[at..at + 40].try_into().unwrap();
    let offset = u64::from_le_bytes(entry[..8].try_into().unwrap()) as usize;
    let run_bits: usize = entry[32..35].iter().map(|&width| usize::from(width)).sum();
    let len = (usize::from(entry[35]) * run_bits * lines).div_ceil(8);
    if let Some(records) = bytes.get(offset..).and_then(|rest| rest.get(..len)) {
        let checksum = crc32fast::hash(&[records, &entry[..36], &0u64.to_le_bytes()].concat());
        bytes[at + 36..at + 40].copy_from_slice(&checksum.to_le_bytes());
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn overwritten_stretches_are_caught(path in golden(), at in 0..13_000usize, len in 1..600usize, fill: u8) {
        let bytes = fs::read(&path).unwrap();
        let mut damaged = bytes.clone();
        damaged.iter_mut().skip(at).take(len).for_each(|byte| *byte = fill);
        prop_assume!(damaged != bytes);
        assert_harmless(&Folder::new(), &Table::open(&path).unwrap(), &damaged, 7);
    }

    /// With its checksums made right, nonsense can give wrong answers, but `verify` finds those.
    #[test]
    fn nonsense_with_valid_checksums_cannot_panic(
        path in golden(),
        changes in proptest::collection::vec((0..76usize, prop_oneof![0..66u8, any::<u8>()]), 1..4),
    ) {
        let (folder, intact) = (Folder::new(), Table::open(&path).unwrap());
        let mut bytes = fs::read(&path).unwrap();
        let body_end = header_len(&bytes) - 4;
        for (at, byte) in changes {
            bytes[if at < 40 { 16 + at } else { body_end + 4 + at - 40 }] = byte;
        }
        let checksum = crc32fast::hash(&bytes[..body_end]);
        bytes[body_end..body_end + 4].copy_from_slice(&checksum.to_le_bytes());
        reseal_first_block(&mut bytes, (intact.max() as usize + 1).min(256));
        folder.write("hideseek.table", &bytes);

        if let Ok(table) = Table::open(folder.table_path()) {
            let _ = table.stats(&());
            let _ = Sample { count: 50, seed: 0, balance: true, distance: Some(0..=9), ..Sample::default() }.draw(&table, &());
            let _ = table.route(0, 17).map(Iterator::count);
            let is_same_game = table.rules() == intact.rules() && table.has_counts() && table.max() == intact.max();
            if is_same_game && all_pairs(&intact).any(|(n, k)| table.get(n, k).ok() != intact.get(n, k).ok()) {
                let is_caught = matches!(table.verify(Coverage::Full, &()), Err(Error::Damaged { .. }));
                prop_assert!(is_caught);
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn verify_finds_a_wrong_answer_behind_a_valid_checksum() {
    let folder = Folder::new();
    let mut bytes = folder.bytes_of(&classic(20));
    let distance_base = header_len(&bytes) + 8;
    bytes[distance_base] += 1;
    reseal_first_block(&mut bytes, 21);
    folder.write("forged.table", bytes);
    for command in ["hideseek verify -t forged.table", "hideseek verify --full -t forged.table"] {
        folder.assert_fails(command, 1, &["forged.table", "from 0 to", "plain search"]);
    }
}

#[cfg(unix)]
#[test]
fn each_unusable_file_has_its_own_message() {
    let folder = Folder::new();
    folder.assert_fails(
        "hideseek-lookup 5 17",
        1,
        &["no table at hideseek.table", "hideseek build"],
    );
    folder.write("notes.txt", "some notes");
    folder.assert_fails(
        "hideseek-lookup -t notes.txt 5 17",
        1,
        &["notes.txt is not a hideseek table"],
    );
    folder.assert_fails("hideseek info -t .", 1, &["not a hideseek table"]);

    let mut bytes = folder.bytes_of(&classic(20));
    folder.write("cut.table", &bytes[..bytes.len() - 1]);
    folder.assert_fails("hideseek-lookup -t cut.table 5 17", 1, &["cut.table is damaged"]);
    bytes[8] = 6;
    folder.write("newer.table", bytes);
    folder.assert_fails(
        "hideseek-lookup -t newer.table 5 17",
        1,
        &["newer table format 6", "upgrade"],
    );
}
