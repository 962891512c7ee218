//! Random rules: every kernel and every stored pair against the naive search.

use hideseek::kernel::Graph;
use hideseek::{Build, Coverage, Error, Kernel, NodeSet, SimdLevel, Table};
use proptest::prelude::*;

use crate::naive::{self, any_steps};
use crate::support::{Folder, classic, seeded};

/// Builds with `queue`, and checks that every other kernel and SIMD level writes the same bytes.
fn build_with_every_kernel(folder: &Folder, build: &Build) -> Result<Table, Error> {
    let queue = Build { kernel: Kernel::Queue, ..build.clone() };
    let outcome = |build: &Build| {
        build.run(folder.table_path()).map(|_| std::fs::read(folder.table_path()).unwrap())
    };
    let reference = outcome(&queue);
    let lanes = SimdLevel::available().map(|simd| (Kernel::Lanes, Some(simd)));
    for (kernel, simd) in lanes.chain([(Kernel::Sweep, None), (Kernel::Auto, None)]) {
        let other = outcome(&Build { kernel, simd, ..build.clone() });
        let same = other.as_ref().map_err(Error::to_string)
            == reference.as_ref().map_err(Error::to_string);
        assert!(same, "{kernel} at {simd:?} differs for {build:?}: {:?}", other.err());
    }
    reference.and_then(|_| Table::open(folder.table_path()))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn tables_under_a_ceiling_match_the_naive_search(
        steps in any_steps(7),
        max in 0..200u32,
        headroom in prop_oneof![Just(0), 0..500u32],
        counts in proptest::bool::weighted(0.8),
    ) {
        let (folder, ceiling) = (Folder::new(), max + headroom);
        let build = Build { rules: naive::rules(&steps, Some(ceiling)), counts, ..classic(max) };
        let built = build_with_every_kernel(&folder, &build);
        prop_assert_eq!(matches!(built, Err(Error::FreeCycle { .. })), counts && naive::has_free_cycle(&steps, ceiling));
        match built {
            Ok(table) => {
                naive::assert_all_pairs(&table, &steps, ceiling);
                for pair in (0..(max + 1) * (max + 1)).step_by(211) {
                    naive::assert_route(&table, &steps, ceiling, (pair / (max + 1), pair % (max + 1)));
                }
                table.verify(Coverage::Full, &()).unwrap();
            }
            Err(Error::TooManyWays { n, k }) => {
                let [n, k] = [n, k].map(|name| name.as_integer().unwrap() as u32);
                let (_, ways) = naive::search(&steps, n, ceiling)[k as usize].unwrap();
                prop_assert!(counts && ways >= u64::MAX.into());
            }
            Err(Error::FreeCycle { .. }) => {}
            Err(error) => panic!("{error}"),
        }
    }

    #[test]
    fn raising_a_proven_ceiling_changes_nothing(steps in prop_oneof![any_steps(7), any_steps(25)], max in 0..40u32) {
        let graph = Graph::new(&naive::rules(&steps, None), max, true);
        // Only these two excuse a case, and too many excuses fail the test.
        prop_assume!(!matches!(graph, Err(Error::CeilingNeeded { .. } | Error::FreeCycle { .. })));
        let graph = graph.unwrap();
        for n in 0..=max {
            let [proven, raised] = [graph.ceiling(), 8 * graph.ceiling() + 200]
                .map(|ceiling| naive::search(&steps, n, ceiling)[..=max as usize].to_vec());
            prop_assert_eq!(proven, raised, "from {} under {}", n, graph.ceiling());
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// At this size the tables have many blocks, and runs that cross batches.
    #[test]
    fn kernels_agree_on_larger_tables(steps in any_steps(7), max in 500..1100u32) {
        let folder = Folder::new();
        let build = Build { rules: naive::rules(&steps, Some(max + 20)), ..classic(max) };
        prop_assume!(!naive::has_free_cycle(&steps, max + 20));
        let table = match build_with_every_kernel(&folder, &build) {
            Err(Error::TooManyWays { .. }) => build_with_every_kernel(&folder, &Build { counts: false, ..build }).unwrap(),
            built => built.unwrap(),
        };
        let rows: Vec<_> = (3..=max).step_by(max as usize / 2).collect();
        for n in rows {
            let found = naive::search(&steps, n, max + 20);
            let reached = || found[..=max as usize].iter().flatten();
            let stats = table.select(&NodeSet::of([n]), &NodeSet::All).unwrap().stats(&()).unwrap();
            prop_assert_eq!(stats.pairs - stats.unreachable_pairs, reached().count() as u64);
            prop_assert_eq!(stats.distance_sum, reached().map(|found| u128::from(found.0)).sum::<u128>());
            prop_assert_eq!(stats.ways_sum, table.has_counts().then(|| reached().map(|found| found.1).sum::<u128>()));
            prop_assert_eq!(stats.hardest.map(|hardest| hardest.value), reached().map(|found| found.0).max());
        }
    }
}
