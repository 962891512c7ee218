//! Moves as people type them, published answers, and the rules that are refused.

use std::collections::BTreeMap;

use hideseek::{Answer, Build, Error, Kernel, Moves, Storage};

use crate::support::{Folder, data_rows, with_moves};

#[test]
fn every_published_answer_holds() {
    let mut problems: BTreeMap<(String, Option<u32>), Vec<Vec<String>>> = BTreeMap::new();
    for row in data_rows("published.tsv") {
        problems.entry((row[1].clone(), row[2].parse().ok())).or_default().push(row);
    }
    let folder = Folder::new();
    for ((moves, ceiling), rows) in problems {
        let pair = |row: &Vec<String>| [3, 4].map(|column| row[column].parse::<u32>().unwrap());
        let max = rows.iter().flat_map(pair).max().unwrap();
        let table = folder.build(&with_moves(&moves, ceiling, max));
        for row in rows {
            let [n, k] = pair(&row);
            let answer = table.get(n, k).unwrap();
            assert_eq!(answer.distance(), row[5].parse().ok(), "{row:?}");
            assert!(row[6].is_empty() || answer.ways() == row[6].parse().ok(), "{row:?}");
        }
    }
}

#[test]
fn moves_are_read_as_people_type_them() {
    let spellings = [
        (" X - 1 , x + 1 , X * 2 ", "x-1,x+1,x*2"),
        ("-1,+1,*2", "x-1,x+1,x*2"),
        ("2x,3*x,x×5,7×X,/2,x÷3", "x*2,x*3,x*5,x*7,x/2,x/3"),
        ("10x + 1,x*3−2", "x*10+1,x*3-2"),
        ("x±3:2", "x-3:2,x+3:2"),
        ("x*2 : 0,x+1:1,x*1+4:1000000000", "x*2:0,x+1,x+4:1000000000"),
    ];
    for (typed, canonical) in spellings {
        assert_eq!(typed.parse::<Moves>().unwrap().to_string(), canonical);
    }
}

#[test]
fn a_bad_move_is_pointed_at() {
    let many = (1..=33).map(|step| format!("x+{step}")).collect::<Vec<_>>().join(",");
    let faults = [
        ("x+1,x^2", "`x^2` (move 2): expected"),
        ("x+1,,x-1", "(move 2): expected"),
        ("", "(move 1): expected"),
        ("2", "`2` (move 1): expected"),
        ("x+1:-1", "(move 1): expected"),
        ("x+1.5", "(move 1): expected"),
        ("x*2,x+1,2x:5", "`2x:5` (move 3): it repeats"),
        ("x/0", "by 0"),
        ("x*0", "by 0"),
        ("x*1", "stays put"),
        ("x+0", "stays put"),
        ("x/2+1", "cannot also"),
        ("x+1:1000000001", "10^9"),
        ("x-99999999999999999999", "10^9"),
        ("*2 +1", "commas"),
        ("x+1 0", "commas"),
        (&many, "`x+33` (move 33): a set holds at most 32"),
    ];
    for (typed, words) in faults {
        let message = typed.parse::<Moves>().unwrap_err().to_string();
        assert!(message.contains(words), "{typed}: {message}");
    }
}

#[cfg(unix)]
#[test]
fn an_unproven_ceiling_is_asked_for() {
    let folder = Folder::new();
    let traps = [
        ("x*3,x/2", "multiply and divide"),
        ("x-7:0,x*10", "downward for free"),
        ("x+7:0,x/10", "upward for free"),
    ];
    for (moves, reason) in traps {
        folder.assert_fails(
            &format!("hideseek build --moves '{moves}'"),
            1,
            &["--ceiling", reason],
        );
    }
    folder.stdout("hideseek build --moves 'x-7:0,x*10' --ceiling 500");
    assert!(folder.stdout("hideseek info").contains("0..=500"));
}

#[cfg(unix)]
#[test]
fn a_free_cycle_is_refused_by_name() {
    let folder = Folder::new();
    folder.assert_fails(
        "hideseek build --moves 'x*2:0,x*7,x-1:0,x+9'",
        1,
        &["moves x*2:0,x-1:0 cost 0 and form a cycle"],
    );
    folder.assert_fails("hideseek build --moves 'x+3:0,x-5:0' --ceiling 7", 1, &["endless"]);
    folder.stdout("hideseek build --moves 'x+3:0,x-5:0' --ceiling 6");
    folder.stdout("hideseek build --moves 'x-1:0,x+1:0,x*2' --ceiling 9 --no-counts --force");
    assert_eq!(folder.stdout("hideseek-lookup 3 6 --fields distance,route"), "0\n3 4 5 6\n");
}

#[cfg(unix)]
#[test]
fn counts_are_exact_up_to_64_bits_and_stop_the_build_beyond() {
    // Both moves cost 1 for each position, so the ways are Fibonacci numbers.
    let folder = Folder::new();
    for kernel in [Kernel::Queue, Kernel::Lanes, Kernel::Sweep] {
        let fibonacci = |max| Build { kernel, ..with_moves("x+1,x+2:2", None, max) };
        let ways = Some(12_200_160_415_121_876_738);
        assert_eq!(
            folder.build(&fibonacci(92)).get(0, 92).unwrap(),
            Answer::Reachable { distance: 92, ways }
        );
        let error = fibonacci(93).run(folder.table_path()).unwrap_err();
        assert!(
            matches!(error, Error::TooManyWays { .. })
                && error.to_string().contains("from 0 to 93")
        );

        let table = folder.build(&Build { counts: false, ..fibonacci(200) });
        assert_eq!(table.get(0, 200).unwrap(), Answer::Reachable { distance: 200, ways: None });
        assert_eq!(table.get(1, 0).unwrap(), Answer::Unreachable);
    }
    folder.assert_fails(
        "hideseek build --moves x+1,x+2:2 --max 93 -t other",
        1,
        &["from 0 to 93", "--no-counts"],
    );
    assert_eq!(folder.stdout("hideseek-lookup 0 200"), "200\n");
    folder.assert_fails("hideseek-lookup 0 200 --fields ways", 1, &["--no-counts"]);
}

#[test]
fn tables_are_stored_along_the_axis_that_compresses() {
    let folder = Folder::new();
    let expected = [
        ("x-1,x+1,x*2:0", Storage::Runs),
        ("x+1,x*2,x*3", Storage::Runs),
        ("x*2,x*10+1", Storage::Runs),
        ("x-1,x+1,x/2", Storage::TransposedRuns),
        ("x/3,x/2,x-1", Storage::TransposedRuns),
        ("x±1,x±3,x±7,x*3,x*7", Storage::Tiles),
    ];
    for (moves, storage) in expected {
        let plan = with_moves(moves, None, 2500).plan(folder.table_path(), &()).unwrap();
        let (estimate, report) = (plan.estimate(), plan.run(&()).unwrap());
        assert_eq!(report.storage, storage, "{moves}");
        assert!(
            (0.5..2.0).contains(&(estimate.bytes as f64 / report.bytes as f64)),
            "{moves}: {estimate:?} {report:?}"
        );
    }
    let sweep = Build { kernel: Kernel::Sweep, ..with_moves("x±1,x±3,x±7,x*3,x*7", None, 2500) };
    assert!(matches!(sweep.run(folder.table_path()), Err(Error::DoesNotCompress)));
}
