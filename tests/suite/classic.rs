//! The classic moves, against known sums, the recursion and each other's kernels.

use hideseek::{Build, Coverage, Kernel, SimdLevel, Table, solve};

use crate::naive::{self, CLASSIC};
use crate::support::{Folder, classic, data_rows};

#[test]
fn sums_match_the_digests_up_to_a_trillion_pairs() {
    let folder = Folder::new();
    for row in data_rows("digests.tsv") {
        let max: u32 = row[0].parse().unwrap();
        let report = classic(max).run(folder.table_path()).unwrap();
        assert_eq!(report.kernel, if max > 200_000 { Kernel::Sweep } else { Kernel::Lanes });

        let table = Table::open(folder.table_path()).unwrap();
        let stats = table.stats(&()).unwrap();
        assert_eq!(stats.pairs, (u64::from(max) + 1).pow(2));
        assert_eq!(
            (stats.distance_sum, stats.ways_sum),
            (row[1].parse().unwrap(), row[2].parse().ok()),
            "max {max}"
        );
        for (n, k) in [(0, max), (max, 0), (max, max), (max / 3, max - max / 7)] {
            assert_eq!(table.get(n, k).unwrap(), solve(n.into(), k.into()).unwrap());
        }
    }
}

#[test]
fn every_pair_of_every_small_table_matches_the_recursion() {
    let folder = Folder::new();
    for max in 0..=300 {
        let table = folder.build(&classic(max));
        let pairs: Vec<_> = (0..=max).flat_map(|n| (0..=max).map(move |k| (n, k))).collect();
        for (&(n, k), answer) in pairs.iter().zip(table.get_many(&pairs).unwrap()) {
            assert_eq!(answer, solve(n.into(), k.into()).unwrap(), "{n} to {k} under max {max}");
        }
    }
}

#[test]
fn the_recursion_matches_a_naive_search() {
    for n in 0..70 {
        for (k, found) in (0..=1000).zip(naive::search(&CLASSIC, n, 3000)) {
            let answer = solve(n.into(), k).unwrap();
            assert_eq!(answer.distance().zip(answer.ways().map(u128::from)), found, "{n} to {k}");
        }
    }
}

#[test]
fn the_recursion_reaches_its_limit() {
    let limit = hideseek::SOLVE_LIMIT;
    assert_eq!(solve(limit, 0).unwrap().distance(), Some(limit));
    assert_eq!(solve(1, 1 << 59).unwrap().distance(), Some(59));
    assert!(solve(0, limit + 1).is_err());
}

#[test]
fn kernels_simd_levels_and_threads_write_the_same_bytes() {
    let folder = Folder::new();
    for max in [1, 127, 128, 129, 3001] {
        let reference =
            folder.bytes_of(&Build { kernel: Kernel::Queue, threads: Some(1), ..classic(max) });
        let lanes = SimdLevel::available().map(|simd| (Kernel::Lanes, Some(simd)));
        for (kernel, simd) in lanes.chain([(Kernel::Queue, None), (Kernel::Sweep, None)]) {
            for threads in [1, 2, 7] {
                let build = Build { kernel, simd, threads: Some(threads), ..classic(max) };
                assert!(folder.bytes_of(&build) == reference, "{build:?}");
            }
        }
    }
}

#[test]
fn routes_are_fastest_and_may_pass_max() {
    let folder = Folder::new();
    let table = folder.build(&classic(15));
    let route: Result<Vec<u32>, _> = table.route(8, 15).unwrap().collect();
    assert_eq!(route.unwrap(), [8, 16, 15]);

    let table = folder.build(&classic(63));
    (0..64 * 64)
        .for_each(|pair| naive::assert_route(&table, &CLASSIC, u32::MAX, (pair / 64, pair % 64)));
    assert_eq!(table.verify(Coverage::Full, &()).unwrap(), 64 * 64);
}

#[test]
fn a_table_is_shared_between_threads() {
    let table = std::sync::Arc::new(Folder::new().build(&classic(20)));
    let answer = std::thread::spawn(move || table.get(5, 17).unwrap()).join().unwrap();
    assert_eq!(answer.ways(), Some(2));
}
