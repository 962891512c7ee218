//! What a lookup writes: the input's own columns, routes, and no more than it may.

use std::fs;

use hideseek::Table;

use crate::support::Folder;

/// Options, an input and what it becomes with its columns kept.
const KEPT: &[(&str, &str, &str)] = &[
    (
        "",
        "Title\n\nid,K,n,note\r\n007,17,5.0,\"a, \"\"b\"\"\nc\"\r\n# gone\r\n8,2,1\r\n",
        "id,K,n,note,distance,ways\n007,17,5.0,\"a, \"\"b\"\"\nc\",4,2\n8,2,1,,1,2\n",
    ),
    ("--fields route", "n;k;\n5;17;\n", "n;k;route\n5;17;5 4 8 16 17\n"),
    ("--fields route", "5 17\n", "5 17 \"5 4 8 16 17\"\n"),
    ("--format tsv", "5\t17\n", "5\t17\t4\t2\n"),
    ("", "\"n\" \"k\"\n\"r\" 5 17\n", "\"\" \"n\" \"k\" distance ways\n\"r\" 5 17 4 2\n"),
    (
        "",
        "n,k,Ways,hideseek_ways\n5,17,a,b\n",
        "n,k,Ways,hideseek_ways,distance,hideseek_hideseek_ways\n5,17,a,b,4,2\n",
    ),
    (
        "--fields ways",
        "n,k,=a,b,c,d,e,f\n5,17,=1+1,\"@SUM(1,2)\", -2+3,-1.5e3,@ada,+\n",
        "n,k,'=a,b,c,d,e,f,ways\n5,17,'=1+1,\"'@SUM(1,2)\",'-2+3,-1.5e3,@ada,+,2\n",
    ),
    ("--fields ways", "n,k,a\n5,17, \"b,=1,c\" \n", "n,k,a,ways\n5,17,\"b,=1,c\",2\n"),
    ("--fields ways --verbatim", "n,k,=a\n5,17,=1+1\n", "n,k,=a,ways\n5,17,=1+1,2\n"),
    (
        "",
        "{\"ways\":[1.0],\"n\":5,\"k\":17}\n{\"n\":1,\"k\":2,\"distance\":\"=far\"}\n",
        "{\"ways\":[1.0],\"n\":5,\"k\":17,\"distance\":4,\"hideseek_ways\":2}\n\
         {\"n\":1,\"k\":2,\"distance\":\"=far\",\"hideseek_distance\":1,\"hideseek_ways\":2}\n",
    ),
    (
        "--fields route",
        "[\n  {\n    \"n\": 1,\n    \"k\": 2\n  }\n]",
        "{\"n\": 1,\"k\": 2,\"route\":[1,2]}\n",
    ),
    ("", "[5,17]\n", "[5,17,4,2]\n"),
];

#[test]
fn kept_columns_come_back_as_they_were_written() {
    let folder = Folder::with_table(50);
    for (options, input, expected) in KEPT {
        folder.write("queries", input);
        let line = format!("hideseek-lookup -i queries --keep-columns {options}");
        assert_eq!(folder.stdout(&line), *expected);
    }
}

#[test]
fn short_rows_under_a_wide_header_are_filled_up() {
    let folder = Folder::with_table(50);
    let (header, gap) = ("n,k".to_owned() + &",c".repeat(5000), ",".repeat(5000));
    let note = format!("\"{}\"", "\r\n".repeat(400));
    folder.write("q", format!("{header}\r\n{}1,2,{note}\r\n1,x\r\n", "5,17\r\n".repeat(900)));
    let ran =
        folder.assert_fails("hideseek-lookup -i q --keep-columns --fields ways", 1, &["line 1303"]);
    let rows = format!("5,17{gap},2\n").repeat(900);
    assert!(ran.stdout == format!("{header},ways\n{rows}1,2,{note}{gap}2\n"));
}

#[test]
fn columns_are_kept_only_in_their_own_format() {
    let folder = Folder::with_table(50);
    folder.write("q.csv", "n,k\n5,17\n");
    for other in ["--format jsonl", "--format judge", "-o a.tsv", "-o a.parquet"] {
        let line = format!("hideseek-lookup -i q.csv --keep-columns {other}");
        folder.assert_fails(&line, 2, &["the input is csv", "--keep-columns"]);
    }
    assert_eq!(folder.names(), ["hideseek.table", "q.csv"]);
}

#[test]
fn our_own_parquet_is_read_from_a_file_or_a_pipe() {
    let folder = Folder::with_table(300);
    let expected = folder.stdout("hideseek sample --seed 0 --count 20000");
    folder.stdout("hideseek sample --seed 0 --count 20000 --fields route -o s.parquet");
    for line in [
        "hideseek-lookup -i s.parquet",
        "cat s.parquet | hideseek-lookup -o a.csv --size-limit 1MB && cat a.csv",
        "hideseek-lookup -i s.parquet --keep-columns | hideseek-lookup -i -",
    ] {
        assert!(folder.stdout(line) == expected, "{line}");
    }
    folder.assert_fails("head -c 999 s.parquet | hideseek-lookup", 1, &["cannot read"]);
    let narrow = "hideseek build --max 9 -t nine && hideseek-lookup -t nine -i s.parquet";
    folder.assert_fails(narrow, 1, &["s.parquet, row 1:", "beyond the table"]);
}

#[test]
fn routes_keep_their_order_on_any_number_of_threads() {
    let folder = Folder::with_table(3000);
    let table = Table::open(folder.table_path()).unwrap();
    let (mut queries, mut expected) = (String::new(), String::new());
    for (n, k) in (0..2000).map(|row| (row * 7919 % 3001, row * 104_729 % 2999)) {
        let route = table.route(n, k).unwrap().map(|position| position.unwrap().to_string());
        queries += &format!("{n}\t{k}\n");
        expected += &format!("{n}\t{k}\t{}\n", route.collect::<Vec<_>>().join(" "));
    }
    folder.write("q", queries);
    for threads in [1, 3] {
        let line =
            format!("hideseek-lookup -i q --keep-columns --fields route --threads {threads}");
        assert!(folder.stdout(&line) == expected);
    }
}

#[test]
fn answers_that_would_pass_the_size_limit_are_refused_at_the_start() {
    let folder = Folder::with_table(2000);
    // Sorted, so that all long routes come last.
    folder.write("q", "1 2\n".repeat(60_000) + &"2000 1\n".repeat(200));
    folder.stdout("hideseek-lookup -i q --fields route -o whole.csv");
    let size = fs::metadata(folder.path("whole.csv")).unwrap().len();
    let estimated = ["the answers would take", "--size-limit", "of the 60200 queries would fit"];
    for (lookup, words) in [
        ("hideseek-lookup -i q", &estimated[..]),
        ("hideseek-lookup < q", &estimated),
        ("cat q | hideseek-lookup", &["the rows so far", "--size-limit"]),
    ] {
        let line = |limit| format!("{lookup} --fields route -o a.csv --size-limit {limit}");
        folder.assert_fails(&line(size * 3 / 4), 1, words);
        assert_eq!(folder.names(), ["hideseek.table", "q", "whole.csv"]);
        folder.stdout(&format!("{} && cmp a.csv whole.csv && rm a.csv", line(size * 5 / 4)));
    }
    let ran = folder.assert_fails("hideseek-lookup -i q --size-limit 9KB", 1, &["would fit"]);
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_stream_stops_at_the_size_limit() {
    let endless = "yes 5 17 2>/dev/null | hideseek-lookup --size-limit 1MB";
    let ran = Folder::with_table(50).assert_fails(endless, 1, &["but --size-limit is"]);
    assert!(ran.stdout.len() <= 1_000_000);
}

#[test]
fn an_extension_never_promises_another_format() {
    let folder = Folder::with_table(50);
    for name in ["m.mtx", "m.MAT", "m.pkl", "m.table", "m.csv.gz", "m.xlsx", "m.html"] {
        folder.assert_fails(&format!("hideseek-lookup 5 17 -o {name}"), 2, &["cannot write"]);
    }
    for name in ["m.txt", "m.out", "m.dat", "m.log", "m", "m.v2"] {
        assert_eq!(folder.stdout(&format!("hideseek-lookup 5 17 -o {name}; cat {name}")), "4\n2\n");
    }
}
