//! Exports, samples and plots. `tests/readers.py` reads the binary formats back with their real
//! readers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use hideseek::{
    Build, Error, Exclusion, Export, Field, Format, LayoutChoice, Network, NodeSet, Output, Sample,
    SplitBy, Table, Unreachable,
};
use proptest::prelude::*;

use crate::support::{Folder, classic, in_repo, seeded, with_moves};

fn goldens() -> [Table; 3] {
    ["runs", "transposed", "cells"]
        .map(|name| Table::open(in_repo(&format!("data/golden/{name}.table"))).unwrap())
}

fn pairs_of(table: &Table) -> Vec<(u32, u32)> {
    let targets = table.targets().unwrap();
    table.sources().unwrap().iter().flat_map(|n| targets.iter().map(move |k| (n, k))).collect()
}

fn distance(table: &Table, (n, k): (u32, u32)) -> Option<u64> {
    table.get(n, k).unwrap().distance()
}

fn histogram(table: &Table, pairs: &[(u32, u32)]) -> BTreeMap<u64, u64> {
    let mut counts = BTreeMap::new();
    pairs.iter().for_each(|&pair| *counts.entry(distance(table, pair).unwrap()).or_default() += 1);
    counts
}

/// A rectangle of a golden table.
fn any_rectangle() -> impl Strategy<Value = Table> {
    (0..3usize, any::<[u32; 4]>()).prop_map(|(which, corners)| {
        let table = goldens().into_iter().nth(which).unwrap();
        let [a, b, c, d] = corners.map(|corner| corner % (table.max() + 1));
        let side = |a: u32, b: u32| NodeSet::Range(a.min(b).into()..=a.max(b).into());
        table.select(&side(a, b), &side(c, d)).unwrap()
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn an_export_holds_the_lookups_of_its_pairs(table in any_rectangle()) {
        let folder = Folder::new();
        let export = |format, fields| {
            let unreachable = (format == Format::Npy).then_some(Unreachable::Whole(-1));
            let export = Export { format, fields, unreachable, ..Export::default() };
            export.run(&table, Output::create(folder.path("out")).unwrap(), &()).unwrap();
            fs::read(folder.path("out")).unwrap()
        };
        let (mut csv, mut matrix) = ("n,k,distance,ways\n".to_owned(), Vec::new());
        for (n, k) in pairs_of(&table) {
            let (distance, ways) = (distance(&table, (n, k)), table.get(n, k).unwrap().ways().unwrap());
            csv += &format!("{n},{k},{},{ways}\n", distance.map_or(String::new(), |it| it.to_string()));
            matrix.push(distance.map_or(-1, |distance| distance as i32));
        }
        prop_assert!(export(Format::Csv, Vec::new()) == csv.as_bytes());
        let npy = export(Format::Npy, vec![Field::Distance]);
        prop_assert!(npyz::NpyFile::new(&npy[..]).unwrap().into_vec::<i32>().unwrap() == matrix);
    }

    #[test]
    fn a_sample_of_all_is_exactly_the_pairs_that_pass(table in any_rectangle(), low in 0..30u64, span in 0..200u64) {
        let passes = |&pair: &(u32, u32)| distance(&table, pair).is_some_and(|it| (low..=low + span).contains(&it));
        let expected: Vec<_> = pairs_of(&table).into_iter().filter(passes).collect();
        let all = Sample { count: expected.len() as u64, seed: low, distance: Some(low..=low + span), ..Sample::default() };
        let mut drawn = all.draw(&table, &()).unwrap().parts.concat();
        drawn.sort_unstable();
        prop_assert_eq!(&drawn, &expected);

        let too_many = Sample { count: all.count + 1, ..all.clone() }.draw(&table, &());
        let says_how_many = matches!(too_many, Err(Error::TooFewPairs { found, .. }) if found == all.count);
        prop_assert!(says_how_many);

        // The largest balanced sample has all of the rarest distance, and one more of the others.
        let sizes = histogram(&table, &expected);
        let fewest = sizes.values().copied().min().unwrap_or(0);
        let most: BTreeMap<_, _> = sizes.iter().map(|(&distance, &size)| (distance, size.min(fewest + 1))).collect();
        let balanced = Sample { count: most.values().sum(), balance: true, ..all };
        let drawn = balanced.draw(&table, &()).unwrap().parts.concat();
        prop_assert_eq!(histogram(&table, &drawn), most);
        prop_assert_eq!(drawn.iter().filter(|pair| expected.binary_search(pair).is_ok()).collect::<BTreeSet<_>>().len(), drawn.len());
        let one_more = Sample { count: balanced.count + 1, ..balanced };
        prop_assert!(one_more.draw(&table, &()).is_err());
    }
}

#[test]
fn wide_ranges_and_steep_runs_balance() {
    let folder = Folder::new();
    for (moves, distances, occurring) in [
        ("x-1,x+1,x*2", 0..=999, 1000),
        ("x-1:6,x+1:4", 0..=800, 268),
        ("x+1:1000000000", 0..=900_000_000_000, 901),
    ] {
        let table = folder.build(&with_moves(moves, None, 2000));
        let sample = Sample {
            count: 50_500,
            seed: 0,
            balance: true,
            distance: Some(distances),
            ..Sample::default()
        };
        let pairs = sample.draw(&table, &()).unwrap().parts.concat();
        let sizes = histogram(&table, &pairs);

        assert_eq!(
            (sizes.len() as u64, pairs.iter().collect::<BTreeSet<_>>().len()),
            (occurring, 50_500),
            "{moves}"
        );
        assert!(sizes.values().all(|size| size.abs_diff(50_500 / occurring) <= 1), "{moves}");
    }
}

#[test]
fn every_pair_is_equally_likely() {
    let table = Folder::new().build(&classic(9));
    for (balance, distance) in [(false, None), (true, Some(2..=2))] {
        let all = pairs_of(&table).into_iter();
        let population = all.filter(|&pair| !balance || self::distance(&table, pair) == Some(2));
        let mut hits: BTreeMap<(u32, u32), f64> = population.map(|pair| (pair, 0.0)).collect();
        for seed in 0..1500 {
            let sample = Sample {
                count: 6,
                seed,
                balance,
                distance: distance.clone(),
                threads: Some(1),
                ..Sample::default()
            };
            sample
                .draw(&table, &())
                .unwrap()
                .parts
                .concat()
                .into_iter()
                .for_each(|pair| *hits.get_mut(&pair).unwrap() += 1.0);
        }
        let (cells, expected) = (hits.len() as f64, 9000.0 / hits.len() as f64);
        let chi_squared: f64 = hits.values().map(|hits| (hits - expected).powi(2) / expected).sum();
        assert!(
            chi_squared < cells + 4.0 * (2.0 * cells).sqrt(),
            "{chi_squared} over {cells} pairs"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_seed_fixes_the_bytes() {
    let folder = Folder::with_table(3000);
    for options in ["", "--distance 1..=12 --balance"] {
        let sample =
            |more| folder.stdout(&format!("hideseek sample --count 20000 {options} {more}"));
        assert!(sample("--seed 7 --threads 1") == sample("--seed 7 --threads 5"));
        assert!(sample("--seed 7") != sample("--seed 8"));
    }
    // Published datasets name their seeds, so these rows must not change between releases.
    assert_eq!(
        folder.stdout("hideseek sample --count 2 --seed 1 --fields distance"),
        "n,k,distance\n883,2186,211\n1198,354,844\n"
    );
    assert_eq!(
        folder.stdout(
            "hideseek sample --count 2 --seed 1 --fields distance --distance 5..=6 --balance"
        ),
        "n,k,distance\n439,444,5\n216,442,6\n"
    );
}

#[test]
fn splits_share_nothing_and_keep_their_shares() {
    let table = Folder::new().build(&classic(3000));
    let split = Some("train=0.8,dev=0.1,test=0.1".parse().unwrap());
    let sample = Sample {
        count: 10_000,
        seed: 0,
        distance: Some(1..=10),
        balance: true,
        split,
        ..Sample::default()
    };
    let parts = sample.draw(&table, &()).unwrap().parts;
    assert_eq!(parts.iter().map(Vec::len).collect::<Vec<_>>(), [8000, 1000, 1000]);
    assert_eq!(parts.concat().into_iter().collect::<BTreeSet<_>>().len(), 10_000);
    assert!(histogram(&table, &parts[2]).values().all(|&size| size == 100));

    let parts = Sample { split_by: SplitBy::Target, ..sample }.draw(&table, &()).unwrap().parts;
    let targets =
        |pairs: &[(u32, u32)]| pairs.iter().map(|pair| pair.1).collect::<BTreeSet<_>>().len();
    assert_eq!(parts.iter().map(|part| targets(part)).sum::<usize>(), targets(&parts.concat()));
    assert!(parts[2].len().abs_diff(1000) < 20);
}

#[cfg(unix)]
#[test]
fn a_split_names_its_files() {
    let folder = Folder::with_table(100);
    folder.stdout("hideseek sample --count 100 --split train=90,test=10 -o d.v1.csv");
    assert_eq!(folder.names(), ["d.v1.test.csv", "d.v1.train.csv", "hideseek.table"]);
    assert_eq!(folder.read("d.v1.test.csv").lines().count(), 11);
    folder.assert_fails(
        "hideseek sample --count 9 --targets 7 --split a=0.9,b=0.1 --split-by target -o d.csv",
        1,
        &["`b` would be empty"],
    );
    for (split, words) in
        [("a=0.5,b=0.4", "add up to 0.9"), ("../a=1", "file name"), ("a=0.5,a=0.5", "twice")]
    {
        folder.assert_fails(&format!("hideseek sample --split {split} -o d.csv"), 2, &[words]);
    }
}

#[cfg(unix)]
#[test]
fn an_oversized_dataset_is_refused_with_a_remedy_that_works() {
    let folder = Folder::with_table(2000);
    for output in ["e.csv", "e.npy", "e.jsonl --fields route", "e.parquet"] {
        let export = format!("hideseek export --size-limit 200KB -o {output}");
        let refused = folder.assert_fails(&export, 1, &["would take about", "--size-limit"]);
        assert_eq!(folder.names(), ["hideseek.table"]);
        folder.stdout(&format!(
            "{export} {} && rm e.*",
            refused.stderr.split("with ").nth(1).unwrap().trim()
        ));
    }
    folder.assert_fails(
        "hideseek sample --count 100000 --size-limit 1KB -o s.csv",
        1,
        &["--count"],
    );
    folder.assert_fails("hideseek sample --count 1e12", 1, &["only 4004001"]);
    folder.assert_fails("hideseek export --sources 0..=2001", 1, &["beyond the table"]);
    folder.assert_fails("hideseek export --sources 5..5", 2, &["empty"]);
    folder.assert_fails("hideseek export --fields distance,ways -o m.npy", 2, &["one field"]);
}

#[cfg(unix)]
#[test]
fn a_plot_colours_each_pair_by_its_answer() {
    let folder = Folder::new();
    folder.build(&with_moves("x+1", None, 9));
    folder.stdout("hideseek plot -o map.png");
    let file = std::io::BufReader::new(fs::File::open(folder.path("map.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let colour =
        |n: usize, k: usize| pixels.as_chunks::<3>().0[(1020 - 100 * n) * width + 180 + 100 * k];
    assert_eq!(colour(1, 4), colour(5, 8));
    assert_eq!(colour(9, 0), [222; 3]);
    // Viridis grows greener all the way.
    assert!((0..9).all(|k| colour(0, k)[1] < colour(0, k + 1)[1]));
    folder.assert_fails("hideseek plot -o map.jpg", 2, &[".png"]);
}

#[cfg(unix)]
#[test]
fn files_that_are_only_named_like_parts_are_not_stale() {
    for format in ["csv", "tsv", "jsonl", "parquet"] {
        let folder = Folder::with_table(100);
        let split =
            |shares| format!("hideseek sample --fields route --split {shares} -o d.{format}");
        folder.stdout(&split("train=80,val=20"));
        folder.stdout(&format!("hideseek grade -i d.val.{format} -o d.graded.{format}"));
        folder.stdout(&format!(
            "hideseek-lookup -i d.val.{format} --fields route --keep-columns -o d.more.{format}"
        ));
        folder.stdout(&format!("hideseek-lookup 5 17 --fields moves -o d.model.{format}"));
        let refused = folder.assert_fails(&split("train=80,test=20"), 1, &[]).stderr;
        assert!(refused.contains(&format!("ones: d.val.{format};")), "{refused}");
    }
}

#[test]
fn a_stale_part_is_named_and_never_removed() {
    let folder = Folder::with_table(100);
    let split = |shares: &str| format!("hideseek sample --count 100 --split {shares} -o d.csv");
    folder.stdout(&split("train=80,val=10,test=10"));
    folder.stdout("for to in d.csv d.v1.train.csv d.val.tsv e.val.csv; do cp d.val.csv $to; done");
    folder.write("d.notes.csv", "what,when\n");
    let before = folder.read("d.train.csv");
    folder.assert_fails(&split("train=90,test=10"), 1, &["d.val.csv", "--force"]);
    assert_eq!(folder.read("d.train.csv"), before);

    let names = folder.names();
    let ran = folder.assert_fails(&split("train=90,test=10 --force"), 0, &["Left ", "d.val.csv"]);
    assert_eq!((folder.names(), ran.stderr.matches("Left ").count()), (names, 1));
    assert_ne!(folder.read("d.train.csv"), before);
    folder.stdout("hideseek sample --count 9 --split a=1 -o d; rm d.val.csv");
    folder.stdout(&split("train=50,test=50"));
    for link in ["ln -f", "ln -sf", "rm d.train.csv; ln -sf"] {
        folder.stdout(&format!("{link} d.train.csv d.test.csv"));
        folder.assert_fails(&split("train=90,test=10 --force"), 1, &["the same file"]);
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_is_read_protects_all_its_files() {
    let folder = Folder::with_table(30);
    folder.stdout(
        "mkdir -p old/year=1 && hideseek sample --count 50 -o old/year=1/test.parquet \
         && touch old/_SUCCESS old/_plot.svg && ln old/year=1/test.parquet linked.parquet \
         && ln -s . old/_circle && hideseek build --max 30 --parts 2 -t d \
         && echo mine > d/notes.csv && : > d/part-00001.hideseek",
    );
    let sums = || folder.stdout("cksum old/year=1/* old/_SUCCESS old/_plot.svg d/*");
    let before = sums();
    let graph = "--graph old --directed --unweighted --columns n,k";
    for command in [
        "hideseek sample --count 9 --exclude old -o old/year=1/test.parquet",
        "hideseek sample --count 9 --exclude old -o linked.parquet",
        "hideseek sample --count 9 --exclude old >> old/year=1/test.parquet",
        "hideseek export --sources @old -o old/year=1/test.parquet",
        "hideseek-lookup -i old/year=1 -o old/year=1/test.parquet",
        &format!("hideseek bench {graph} --json old/year=1/test.parquet"),
        &format!("hideseek bench {graph} --plot old/_plot.svg"),
        &format!("hideseek build {graph} -t old/_SUCCESS"),
        &format!("hideseek build {graph} --parts 2 -t old"),
        "hideseek export -t d -o d/notes.csv",
        "hideseek-lookup -t d 1 2 --format csv -o d/part-00001.hideseek",
    ] {
        folder.assert_fails(command, 1, &["will not replace"]);
        assert_eq!(sums(), before, "{command}");
    }
    folder.stdout("for run in 1 2; do hideseek sample --count 9 --exclude old -o new.csv; done");
    folder.stdout("hideseek sample --count 9 --exclude old -o old/year=1/more.parquet");
}

/// A ring of 40 nodes with two-way streets, and one one-way street across.
fn ring_with_a_one_way_street() -> Table {
    let streets = (0..40).flat_map(|node| [(node, (node + 1) % 40, 1), ((node + 1) % 40, node, 1)]);
    let graph = Network::numbered(40, &Vec::from_iter(streets.chain([(0, 20, 1)])), true).unwrap();
    Build { graph: Some(graph), ..Build::default() }.in_memory(&()).unwrap()
}

fn unordered(pairs: &[(u32, u32)]) -> BTreeSet<(u32, u32)> {
    pairs.iter().map(|&(n, k)| (n.min(k), n.max(k))).collect()
}

#[test]
fn a_split_of_a_directed_graph_shares_no_pair_in_either_direction() {
    let table = ring_with_a_one_way_street();
    let split = Some("train=0.8,test=0.2".parse().unwrap());
    let base = Sample { count: 300, distance: Some(1..=10), split, ..Sample::default() };
    for split_by in [SplitBy::Pair, SplitBy::Source, SplitBy::Target] {
        for (seed, balance) in (0..8).zip([false, true].repeat(4)) {
            let sample = Sample { seed, balance, split_by, ..base.clone() };
            let parts = sample.draw(&table, &()).unwrap().parts;
            assert!(unordered(&parts[0]).is_disjoint(&unordered(&parts[1])), "{sample:?}");
            assert_eq!(BTreeSet::from_iter(parts.concat()).len(), 300);
            let sizes = histogram(&table, &parts.concat());
            assert!(sizes.keys().copied().eq(1..=10));
            assert!(!balance || sizes.values().all(|&size| size == 30), "{sizes:?}");
            if split_by == SplitBy::Pair {
                let sizes = histogram(&table, &parts[1]);
                assert_eq!(parts[1].len(), 60);
                assert!(!balance || sizes.values().all(|size| size.abs_diff(6) <= 1), "{sizes:?}");
            }
        }
    }

    // By pair, all 1,600 pairs can be split. By node, 780 and the 40 from a node to itself can.
    let all = |count, split_by| {
        Sample { count, split_by, seed: 0, distance: None, ..base.clone() }.draw(&table, &())
    };
    let parts = all(1600, SplitBy::Pair).unwrap().parts;
    assert_eq!(unordered(&parts[0]).len() + unordered(&parts[1]).len(), 820);
    assert_eq!(unordered(&all(820, SplitBy::Source).unwrap().parts.concat()).len(), 820);
    assert!(matches!(all(821, SplitBy::Source), Err(Error::TooFewPairs { found: 820, .. })));
}

#[test]
fn excluding_a_pair_excludes_its_reverse_on_a_graph_and_not_on_the_line() {
    let exclude = vec![Exclusion::Pairs(Vec::from_iter((1..40).map(|k| (0, k))))];
    let sample = Sample { count: 1, exclude, ..Sample::default() };
    let ring = ring_with_a_one_way_street();
    let rest = Sample { count: 1600 - 78, ..sample.clone() }.draw(&ring, &()).unwrap();
    assert!(rest.parts[0].iter().all(|&(n, k)| (n == 0) == (k == 0)));
    // The excluded pairs lie outside this selection, and their reverses inside.
    let to_zero = ring.select(&NodeSet::From(1), &NodeSet::of([0])).unwrap();
    assert!(matches!(sample.draw(&to_zero, &()), Err(Error::TooFewPairs { found: 0, .. })));
    assert_eq!(sample.draw(&classic(39).in_memory(&()).unwrap(), &()).unwrap().excluded, 39);
}

/// A ring that has too many pairs to be scanned for its near ones. Where it is directed, it has one
/// one-way street across.
fn long_ring(layout: LayoutChoice, is_directed: bool) -> Table {
    let mut edges = Vec::from_iter((0..RING).map(|node| (node, (node + 1) % RING, 1)));
    if is_directed {
        edges.extend((0..RING).map(|node| ((node + 1) % RING, node, 1)).chain([(0, RING / 2, 9)]));
    }
    let graph = Some(Network::numbered(RING, &edges, is_directed).unwrap());
    Build { graph, layout, ..Build::default() }.in_memory(&()).unwrap()
}

const RING: u32 = 6000;

#[test]
fn a_sample_of_near_pairs_is_the_same_on_every_layout_and_thread_count() {
    let near = Sample { count: 3000, seed: 1, distance: Some(1..=3), ..Sample::default() };
    let left_out = Vec::from_iter((0..2000).map(|node| (node + 1, node)));
    let (exclude, split) = (vec![Exclusion::Pairs(left_out.clone())], "a=0.7,b=0.3".parse().ok());
    let divided = Sample { exclude, split, ..near.clone() };
    let by_source = Sample { split_by: SplitBy::Source, ..divided.clone() };
    for is_directed in [false, true] {
        let [tiles, labels] =
            [LayoutChoice::Tiles, LayoutChoice::Labels].map(|it| long_ring(it, is_directed));
        for (sample, balance) in
            [&near, &divided, &by_source].into_iter().flat_map(|it| [(it, false), (it, true)])
        {
            let on = |threads| Sample { balance, threads: Some(threads), ..sample.clone() };
            let drawn = on(1).draw(&labels, &()).unwrap();
            assert_eq!(drawn, on(3).draw(&tiles, &()).unwrap(), "{:?}", on(1));
            let pairs = drawn.parts.concat();
            assert_eq!(BTreeSet::from_iter(&pairs).len(), 3000);
            let sizes = histogram(&tiles, &pairs);
            assert!(sizes.keys().copied().eq(1..=3));
            assert!(!balance || sizes.values().all(|&size| size == 1000), "{sizes:?}");
            if let [first, second] = &drawn.parts[..] {
                assert!(unordered(first).is_disjoint(&unordered(second)));
                assert!(unordered(&pairs).is_disjoint(&unordered(&left_out)));
            }
        }
    }
}

#[test]
fn a_sample_of_near_pairs_can_take_them_all() {
    let ring = long_ring(LayoutChoice::Labels, false);
    // The sources overlap the targets in part, and one of them is listed twice.
    let sources = NodeSet::of((0..5000).rev().chain([17]));
    let table = ring.select(&sources, &NodeSet::of(1000..RING)).unwrap();
    let around = |n: u32| (RING - 2..=RING + 2).map(move |step| (n, (n + step) % RING));
    let all = unordered(&Vec::from_iter((0..5000).flat_map(around).filter(|&(_, k)| k >= 1000)));
    let sample = |count, balance| {
        let distance = Some(0..=2);
        Sample { count, balance, distance, seed: 1, ..Sample::default() }.draw(&table, &())
    };
    let count = all.len() as u64;
    assert_eq!(unordered(&sample(count, false).unwrap().parts[0]), all);
    for balance in [false, true] {
        let refusal = sample(count + 1, balance);
        assert!(matches!(refusal, Err(Error::TooFewPairs { found, .. }) if found == count));
    }
}
