//! The two programs, run as a user runs them.

use hideseek::{Choice, LayoutChoice};
use serde_json::{Value, json};

use crate::support::{Folder, with_moves};

#[test]
fn a_build_ends_with_a_summary_and_a_command_that_works() {
    let folder = Folder::new();
    let ran = folder.run(r#"hideseek build --max 100 -t "it's \$(here).table""#);
    assert_eq!((ran.status, &*ran.stdout), (Some(0), ""));
    for part in ["10,201 pairs", "pairs/s", "KiB", "kernel lanes", "SIMD level"] {
        assert!(ran.stderr.contains(part), "{}", ran.stderr);
    }
    assert_eq!(folder.stdout(ran.stderr.split("Try: ").nth(1).unwrap()), "4\n2\n");
}

#[test]
fn the_table_is_named_by_option_then_environment_then_default() {
    let folder = Folder::with_table(20);
    folder.stdout("HIDESEEK_TABLE=up hideseek build --max 20 --moves x+1; hideseek -t twos build --max 20 --moves x+2");
    assert_eq!(folder.stdout("hideseek-lookup 5 17"), "4\n2\n");
    assert_eq!(folder.stdout("HIDESEEK_TABLE=up hideseek-lookup 5 17"), "12\n1\n");
    assert_eq!(folder.stdout("HIDESEEK_TABLE=up hideseek-lookup 5 17 --table twos"), "6\n1\n");
}

#[test]
fn every_format_spells_answers_and_unreachable_pairs() {
    let folder = Folder::new();
    folder.build(&with_moves("x*2,x*10+1", None, 200));
    let formats = [
        ("judge", "4\n1\n2 4 8 81 162\n-1\n0\n\n"),
        ("csv", "n,k,distance,ways,route\n2,162,4,1,2 4 8 81 162\n4,42,,0,\n"),
        ("tsv", "n\tk\tdistance\tways\troute\n2\t162\t4\t1\t2 4 8 81 162\n4\t42\t\t0\t\n"),
        (
            "jsonl",
            "{\"n\":2,\"k\":162,\"distance\":4,\"ways\":1,\"route\":[2,4,8,81,162]}\n\
             {\"n\":4,\"k\":42,\"distance\":null,\"ways\":0,\"route\":[]}\n",
        ),
    ];
    for (format, expected) in formats {
        let lookup = "printf '2 162\\n4 42\\n' | hideseek-lookup --fields distance,ways,route";
        assert_eq!(folder.stdout(&format!("{lookup} --format {format}")), expected);
    }
    folder.stdout("hideseek-lookup 4 42 --fields ways,distance -o one.jsonl");
    assert_eq!(folder.read("one.jsonl"), "{\"n\":4,\"k\":42,\"ways\":0,\"distance\":null}\n");
}

#[test]
fn bad_arguments_each_get_their_own_message() {
    let folder = Folder::with_table(20);
    folder.assert_fails("hideseek-lookup 5 21", 1, &["`21` is beyond the table", "0..=20"]);
    folder.assert_fails("hideseek-lookup 5 99999999999999999999999", 1, &["beyond the table"]);
    folder.assert_fails("hideseek-lookup -3 9", 1, &["`-3` is negative"]);
    folder.assert_fails("hideseek-lookup five 9", 1, &["`five` is not a number"]);
    folder.assert_fails("hideseek-lookup 5", 2, &["a source and a target", "--input"]);
    folder.assert_fails("hideseek-lookup 5 17 --fields ways,ways", 2, &["twice"]);
    folder.assert_fails("hideseek-lookup 5 17 -o a.xlsx", 2, &[".xlsx"]);
    folder.assert_fails("hideseek-lookup 5 17 -o a.npy", 2, &["hideseek export"]);
    folder.assert_fails("hideseek solve -1 5", 2, &["negative"]);
    folder.assert_fails("hideseek solve 1 1000000000000000001", 2, &["10^18"]);
    folder.assert_fails("hideseek build --threads 0", 2, &["--threads"]);
    assert_eq!(folder.names(), ["hideseek.table"]);
}

#[test]
fn info_verify_and_solve() {
    let folder = Folder::with_table(7);
    let info: Value = serde_json::from_str(&folder.stdout("hideseek info --json")).unwrap();
    let expected = json!({
        "format_version": 1, "max": 7, "moves": "x-1,x+1,x*2", "pairs": 64, "unreachable_pairs": 0,
        "distance_sum": 145, "ways_sum": 83, "max_distance": 7, "max_ways": 4,
        "bytes": std::fs::metadata(folder.table_path()).unwrap().len(),
        "hardest_pair": {"value": 7, "n": 7, "k": 0}, "most_ways_pair": {"value": 4, "n": 0, "k": 7},
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&info[key], value, "{key}");
    }
    assert!(folder.stdout("hideseek verify --full").contains("64 pairs match"));
    assert_eq!(folder.stdout("hideseek solve 5 100000"), "19\n4\n");
}

#[test]
fn sums_past_64_bits_are_exact_in_json() {
    let folder = Folder::new();
    folder.build(&with_moves("x+1:1000000000", None, 5000));
    let sum = 1_000_000_000u128 * (5000 * 5001 * 5002 / 6);
    assert!(sum > u64::MAX.into());
    assert!(folder.stdout("hideseek info --json").contains(&format!("\"distance_sum\": {sum},")));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with_table(3000);
    for line in [
        "yes 5 17 2>/dev/null | hideseek-lookup",
        "hideseek export",
        "hideseek export --format parquet",
    ] {
        let ran = folder.run(&format!("({line}; echo $? > status) | head -c 1"));
        assert_eq!((&*ran.stderr, &*folder.read("status")), ("", "0\n"), "{line}");
    }
}

#[test]
fn both_programs_have_help_a_version_and_completions() {
    let folder = Folder::new();
    for (program, completions) in
        [("hideseek", "completions"), ("hideseek-lookup", "--completions")]
    {
        assert!(folder.stdout(&format!("{program} --help")).contains("Examples:"));
        assert_eq!(
            folder.stdout(&format!("{program} --version")),
            format!("{program} {}\n", env!("CARGO_PKG_VERSION"))
        );
        for shell in ["bash", "zsh", "fish"] {
            assert!(folder.stdout(&format!("{program} {completions} {shell}")).contains("table"));
        }
    }
}

/// Both programs, and each command that `hideseek -h` lists.
fn every_command(folder: &Folder) -> Vec<String> {
    let help = folder.stdout("hideseek -h");
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands = names.filter(|&name| !["", "help"].contains(&name));
    let mut all = vec!["hideseek".to_owned(), "hideseek-lookup".to_owned()];
    all.extend(commands.map(|name| format!("hideseek {name}")));
    assert!(all.len() >= 13, "{all:?}");
    all
}

#[test]
fn every_help_has_examples_whose_options_exist() {
    let folder = Folder::new();
    for command in every_command(&folder) {
        let help = folder.stdout(&format!("{command} -h"));
        let examples = help.split_once("Examples:\n").expect(&command).1;
        assert!(examples.lines().all(|line| line.len() <= 80), "{examples}");
        // The parser refuses a wrong option or value before it comes to `--help`.
        for example in examples.replace("\\\n", "").lines() {
            if example.starts_with("  hideseek") {
                folder.stdout(&format!("{example} --help"));
            }
        }
    }
    assert!(folder.names().is_empty());
}

#[test]
fn no_help_uses_the_words_of_the_implementation() {
    let folder = Folder::new();
    for command in every_command(&folder) {
        let help = folder.stdout(&format!("{command} -h; {command} --help"));
        for word in help.split(|it: char| !it.is_alphabetic()) {
            let inner = ["arc", "cell", "hub", "plan", "rank", "separator", "slot", "strip"];
            assert!(!inner.contains(&word.trim_end_matches('s')), "{command} says `{word}`");
        }
    }
}

#[test]
fn the_help_describes_every_layout() {
    let folder = Folder::new();
    for command in ["build", "info"] {
        let help = folder.stdout(&format!("hideseek {command} --help"));
        for &(name, _) in LayoutChoice::ALL.iter().filter(|(name, _)| *name != "auto") {
            assert!(help.contains(&format!("  {name}  ")), "{command} lacks {name}");
        }
    }
}
