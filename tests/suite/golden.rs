//! Tables that an earlier build wrote. They are never regenerated: a later release must read them.

use hideseek::{Coverage, Storage, Table};

use crate::naive::{self, CLASSIC, step};
use crate::support::in_repo;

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
