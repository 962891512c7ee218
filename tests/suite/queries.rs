//! Files of queries, as people save them.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use hideseek::{Input, KeepColumns, Lookup, Output, Table, parse_number, solve};
use proptest::prelude::*;

use crate::support::{Folder, LOOKUP, in_repo, seeded};

const ANSWERS: &str = "n,k,distance,ways\n9,40,3,1\n2000,1,1999,1\n";

/// Each holds the queries (9, 40) and (2000, 1).
const ACCEPTED: &[&[u8]] = &[
    b"9 40\n2000 1",
    b"9\t40\r2000 1\r",
    b"# mine\n\n    9    40  # first\n 2000     1\n\n",
    b"2\r\n9 40\r\n2000 1\r\n",
    b"2\nn k\n9 40\n2000 1\n",
    b"9,40\n2000, 1\n",
    b"9;40;\n;;\n2000;1;\n",
    b"9|40\n2000|1\n",
    b"9.000000e+00 4.000000e+01\n2.000000e+03 1.000000e+00\n",
    b"# k n\n40 9\n1 2000\n",
    b"# from 2024\n9 40\n2000 1\n",
    b"# start here\n9 40\n2000 1\n",
    b"# k n\n# from 2024\n40 9\n1 2000\n",
    b"# from 9 to 40\n9 40\n2000 1\n",
    b"\xef\xbb\xbfDST,Src\r\n40,9\r\n1,\"2,000\"\r\n,\r\n",
    b"sep=;\nEnd;Start\n40,0;9,0\n1;2 000\n",
    b"goal,from\n40,9\n1,2000\n",
    b"ann\xe9e,from,to\n\xe9t\xe9,9,40\n,2000,1\n",
    b"endPos,startPos\n40,9\n1,2000\n",
    b"ToNodeId\tFromNodeId\n40\t9\n1\t2000\n",
    b"targets,n_tries,sources\n40,0,9\n1,0,2000\n",
    b"v,u\n40,9\n1,2000\n",
    b"start,end,k,n\n1,2,40,9\n1,2,1,2000\n",
    b"# target_pos start_pos\n# made by a script\n40 9\n1 2000\n",
    b"% counted\n%%\n9 40\n% by hand\n2000 1\n",
    b"Unnamed: 0,x,y\n0,9,40\n1,2000,1\n",
    b"  k | n\n----+-----\n 40 | 9\n  1 | 2000\n(2 rows)\n\n",
    b"+---+---+\n| k | n |\n+---+---+\n| 40 | 9 |\n| 1 | 2000 |\n+---+---+\n2 rows in set (0.00 sec)\n",
    b"| a | b |\n|--:|:-:|\n| 9 | 40 |\n| 2000 | 1 |\n",
    b"```text\n9 40\n2000 1\n```\n",
    b"```json\n[\n {\n  \"k\": 40, \"x\": \"],\\\"\",\n  \"n\": 9\n },\n {\"n\": 2000, \"k\": 1}\n]\n```\n",
    b"[[9,40],[2000,1]]",
    b"{\"endPos\":40,\"startPos\":9}\n{\"startPos\":2000,\"endPos\":1}\n",
    b"note,n,k\n\"a,\",9,40\n# ,\"\n\"\",2000,1\n",
    b"x1 x2\n9 40\n2000 1\n",
    b",n,k\n0,9.0,40.0\n1,2000.0,1.0\n",
    b",0,1\n0,9,40\n1,2000,1\n",
    b"\"\",\"a\",\"b\"\n\"1\",9,40\n\"2\",2e+03,1\n",
    b"\"k\" \"n\"\n\"1\" 40 9\n\"2\" 1 2000\n",
    b"#,k,n\n\"#1\",40,9\n# 2,5,5\n3,1,2000\n",
    b"k,n\n40 9\n1 2000\n",
    b"2026-12-31 12:00\nn,k\n9,40\n2000,1\n",
    b"December 31, 2026\nn,k\n9,40\n#5,17\n#TODO, later\n2000,1\n",
    b"\n   K    N\n   -    -\n  40    9\n   1 2000\n\n",
    b"Start (N),Target (K)\n9,40\n2000,1\n",
    b"target source\n40;9\n1;2000\n",
    b"# k n\n40,9\n1,2000\n",
    b"Queries 1 to 50\nn,k\n9,40\n2000,1\n",
    b"Queries from start to end\na,b\n9,40\n2000,1\n",
    b"{\"a\":9,\"b\":40}\n{\"b\":1,\"a\":2000}\n",
    b"Week 12 of 2026,,\nRows,2\n,,\nk,\"the\nnote\",n\n40,\"a, \"\"b\"\"\n1,2,3\",9\n1,5\" pipe,2000\n",
    b"Queries from start to end\nn,k\n9,40\n2000,1\n",
    b"Queries from start to end\nk n\n40 9\n1 2000\n",
    b"My queries for round 3\n9 40\n2000 1\n",
    b"Round 3\nn k\n9 40\n2000 1\n",
    b"name\tto\tfrom\nfirst one\t40\t9\n\t1\t2000\n",
    b"n,k,start\n9,40,1\n2000,1,1\n",
    b"n,k\n9,40\n\xef\xbb\xbfn,k\n2000,1\n",
    b"{\"K\":40,\"id\":[1,2],\"N\":9.0}\n\n{\"source\":\"2,000\",\"target\":1e0}\n",
    b"[9, 40]\n[2000, 1]\n",
    b"id n k via\na 9 40 9,10,20\nb 2000 1 -\n",
    b"k n\n40;9\n1;2 000\n",
    b"n k note\n9, 40\n2000, 1\n",
    b"n, k, note\n9, 40, easy,\n2000, 1, hard,\n",
    b"k n\n40, 9\n1, 2000\n",
    b"n,k,note\n9,40,easy,\n2000,1,,\n",
    b"n,k\n9,40\n2000,1,\n",
    b"n,k\n9,40\nN,K\n2000,1\n",
    b"#\tn\tk\n9\t40\n#\tlater\n2000\t1\n",
    b"n,note,k\n9,\"a;b\n1,2\",40\n2000,\"c\td|e\",1\n",
    b"# id k n\na 40 9\nb 1 2000\n",
    b"# two of them\n% and more\n9 40\n\"# quoted, by a spreadsheet\"\n2000 1\n",
    ANSWERS.as_bytes(),
];

/// Each with the line, and the words, that its message must hold.
const REFUSED: &[(&[u8], u32, &str)] = &[
    (
        b"9 40\n\n7 2001\n",
        3,
        "`2001` is beyond the table, which holds 0..=2000; build one with --max 2001",
    ),
    (b"9 40\r\n-1 4\r\n", 2, "`-1` is negative"),
    (b"9 4o\n1 2\n", 1, "`4o` is not a number"),
    (b"nine 40\n1 2\n", 1, "--header or --no-header"),
    (b"9 forty\n1,2\n", 1, "`forty` is not a number"),
    (b"9o,4o\n1,2\n", 1, "--header or --no-header"),
    (b"nine forty\n", 1, "`nine forty` is not a row"),
    (b"9\n40\n", 2, "K is missing"),
    (b"null,NaN\n9,40\n", 1, "`null` is a missing value"),
    (b"n,k\n9,40\n#N/A,4\n", 3, "`#N/A` is a missing value"),
    (b"n,k\nsome,words\n9,40\n", 2, "`some` is not a number"),
    (b"n,k\n,40\n", 2, "N is missing from `,40`"),
    (b"n,k\n9,40.25\n", 2, "`40.25` is not a whole number"),
    (b"n;k\n1,000;4\n", 2, "write the digits alone; or give --decimal-mark"),
    (b"n\tk\n1.000\t4\n", 2, "`1.000` is ambiguous"),
    (b"n,k\n9,1,000\n", 2, "needs quotes"),
    (b"9 40\n1 2 3\n", 2, "`1 2 3` has 3 cells"),
    (b"id n k\na 9 40\n9 40\n", 3, "has 2 cells"),
    (b"1 9 40\n", 1, "--columns"),
    (b"1 100,000\n", 1, "`100,000` is ambiguous"),
    (b"9 40 easy\n7 19\n", 1, "--columns"),
    (b"9, 40, first\n7 19\n", 1, "--columns"),
    (b"a,9,40\nid,n,k\nz,7,19\n", 1, "--columns"),
    (b"n;k\n9;40\n#WERT!;4\n", 3, "`#WERT!` is not a number"),
    (b"n,k\n#####,4\n", 2, "`#####` is not a number"),
    (b"later,earlier\n40,9\n", 1, "--columns 1,2 or --columns 2,1"),
    (b"d\xe9part,arriv\xe9e\n9,40\n", 1, "--columns"),
    (b"id,n\n1,9\n", 1, "--columns"),
    (b"b,a\n1,9\n", 1, "--columns"),
    (b"n_tries,target\n1,9\n", 1, "--columns"),
    (b"# id n\n1 9\n", 1, "--columns"),
    (b"nine,forty\nten,eleven\n1,2\n", 1, "--header or --no-header"),
    (b"$5,$17\n1,2\n", 1, "--header or --no-header"),
    (b"k=40 n=9\n1 2\n", 1, "--header or --no-header"),
    (b"0,1\n9,40\n", 1, "--header or --no-header"),
    (b"0;1\n9;40\n", 1, "--header or --no-header"),
    (b"# to check\n9 40\n", 1, "--no-header if it is only a comment"),
    (b"n,k\n-,-\n9,40\n", 2, "`-`"),
    (b"{\"n\":{\"0\":9},\"k\":{\"0\":40}}", 1, "orient=\"records\""),
    (b"Round 3\n9,40\n", 1, "a title or a faulty row; --skip 1"),
    (b"k n\nnote\n40 9\n", 1, "may be a header"),
    (b"later,earlier\nGroup A\n40,9\n", 1, "may be a header"),
    (b"target value   initial value\n40 9\n", 1, "may be a header"),
    (b"first,\n9,40\n", 1, "a faulty row"),
    (b"n,k,note\n1,000,5,\n", 2, "needs quotes"),
    (b"n,k,note\n9,40,\n1,000,5,\n", 3, "needs quotes"),
    (b"#easy,9,40\n#hard,1,2\n", 1, "a comment or a row"),
    (b"tag\tn\tk\n#\t9\t40\nx\t1\t2\n", 2, "a comment or a row"),
    (b"# trips to start\n1 9 40\n", 1, "--no-header if it is only a comment"),
    (b"# n k note\n# k n note\n9 40 x\n", 2, "would change the columns"),
    (b"# id n k\n#easy 9 40\n# next\nx 1 2\n", 2, "a comment or a row"),
    (b"{\"n\":[9,1],\"k\":[40,2]}\n", 1, "a record for each pair"),
    (b"n,k,note\n9,40,\"a\n1,2,x\n3,4,\"b\n", 2, "quote"),
    (b"n,k\n\"1\"7,5\n", 2, "quote"),
    (b"{\"later\":40,\"earlier\":9}\n", 1, "--columns"),
    (b"{\"n\":1,\"k\":2}\n{\"k\":2,\"start\":3,\"end\":4}\n", 2, "N is missing"),
    (b"[\n{\"n\":9,\"k\":40},\n{\"n\":9,\n\"k\":-1}]", 3, "`-1` is negative"),
    (b"[{\"n\":9,\"k\":40}]\n[{\"n\":9,\"k\":40}]\n", 2, "after the JSON array"),
    (b"9 1000000000\n", 1, "`hideseek solve`"),
    (b"# n k\n9 40\n# k n\n1 2000\n", 3, "another header"),
    (b"target source note\n40 9\n", 2, "has 2 cells"),
    (b"tag,n,k\n#easy,9,40\n", 2, "a comment or a row"),
    (b"id,n,k\n# first\n#easy,9,40\n# next\nx,1,2\n", 3, "a comment or a row"),
    (b"id,a,b\nfirst,9,40\n", 1, "--columns"),
    (b"source,target,from,to\n1,2,3,4\n", 1, "--columns"),
    (b"1\n9 40\n1 2\n", 1, "the input holds 2"),
    (b"n,k,note\n9,40,\"a\nb\"\n1,2,\"open\n3,4,x\n", 4, "never closed"),
    (b"n,k,note\n9,40,\"open\n3,4,x\n", 2, "never closed"),
    (b"{\"n\":9,\"k\":40}\n{\"n\":9,\"k\":null}\n", 2, "K is missing"),
    (b"{\"n\":9,\"n\":8,\"k\":40}\n", 1, "--columns"),
    (b"[{\"n\":9,\"k\":40}", 1, "never closed"),
    (b"9 \x1b[2J\n", 1, "`\\u{1b}[2J`"),
    (b"PK\x03\x04\x14\0\0\0", 1, "workbook"),
    (b"\x28\xb5\x2f\xfd\0\0\0\0", 1, "zstd -dc"),
    (b"9\x00 \x004\x000\x00\n\x00", 1, "byte-order mark"),
];

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(to_bytes).collect()
}

#[test]
fn files_as_people_save_them_give_the_same_answers() {
    let folder = Folder::with_table(2000);
    let wide = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|order| utf16("이름\tn\tk\r\n가\t9\t40\r\n나\t2000\t1\r\n", order));
    for content in ACCEPTED.iter().copied().chain(wide.iter().map(Vec::as_slice)) {
        folder.write("queries", content);
        for line in [
            "hideseek-lookup --input queries",
            "cat queries | hideseek-lookup --format csv",
            "gzip < queries | hideseek-lookup -i -",
        ] {
            let ran = folder.run(line);
            assert_eq!(
                (&*ran.stdout, ran.status),
                (ANSWERS, Some(0)),
                "{}: {}",
                content.escape_ascii(),
                ran.stderr
            );
        }
    }
}

#[test]
fn doubtful_files_are_refused_with_line_value_and_cause() {
    let folder = Folder::with_table(2000);
    folder.write("out.csv", "as it was");
    for &(content, line, words) in REFUSED {
        folder.write("queries", content);
        let ran = folder.run("hideseek-lookup --input queries -o out.csv");
        let is_clear =
            ran.stderr.contains(&format!("queries, line {line}: ")) && ran.stderr.contains(words);
        assert!(ran.status == Some(1) && is_clear, "{}: {ran:?}", content.escape_ascii());
        assert_eq!(folder.read("out.csv"), "as it was");
    }
    assert_eq!(folder.names(), ["hideseek.table", "out.csv", "queries"]);
}

#[test]
fn input_without_queries_gives_no_rows() {
    let folder = Folder::with_table(5);
    for content in ["", "\\n\\n", "# nothing\\n", "n,k\\n", "0\\n", "[ ]"] {
        assert_eq!(
            folder.stdout(&format!("printf '{content}' | hideseek-lookup -i -")),
            "n,k,distance,ways\n"
        );
    }
}

#[test]
fn an_endless_line_is_refused() {
    let folder = Folder::with_table(50);
    let endless = "yes 1 2>/dev/null | tr -d '\\n' 2>/dev/null";
    folder.assert_fails(&format!("{endless} | hideseek-lookup"), 1, &["line 1", "1 MiB"]);
    folder.assert_fails(
        &format!("(echo 9 40; {endless}) | hideseek-lookup"),
        1,
        &["line 2", "1 MiB"],
    );
    folder.assert_fails(
        &format!("{endless} | gzip -1 2>/dev/null | hideseek-lookup"),
        1,
        &["1 MiB"],
    );
    for nested in ["yes [ 2>/dev/null", "yes '{\"n\":' 2>/dev/null | tr -d '\\n' 2>/dev/null"] {
        folder.assert_fails(&format!("{nested} | hideseek-lookup"), 1, &["1 MiB"]);
    }
}

#[test]
fn the_top_of_a_file_has_limits() {
    let folder = Folder::with_table(50);
    folder.write("wide", "a,".repeat(70_000) + "n,k\n");
    folder.assert_fails("hideseek-lookup -i wide", 1, &["line 1", "more than 65536 cells"]);
    folder.write("long", ("a".repeat(50_000) + "\n").repeat(3) + "n,k\n9,40\n");
    folder.assert_fails("hideseek-lookup -i long", 1, &["line 1", "is not a row"]);
}

#[test]
fn comments_and_arrays_may_have_any_length() {
    let folder = Folder::with_table(2000);
    let comments = "# a remark, at some length\n".repeat(100_000);
    folder.write("under.csv", format!("k,n\n{comments}40,9\n1,2000\n"));
    folder.write("above.txt", format!("# k n\n{comments}40 9\n1 2000\n"));
    for name in ["under.csv", "above.txt"] {
        assert_eq!(folder.stdout(&format!("hideseek-lookup -i {name}")), ANSWERS);
    }
    folder.write("line.json", format!("[{}[9,40]]", "[9,40],".repeat(300_000)));
    assert!(folder.stdout("hideseek-lookup < line.json") == "3\n1\n".repeat(300_001));
}

#[test]
fn a_gzip_file_that_is_cut_short_is_refused() {
    let cut =
        "yes 9 40 2>/dev/null | head -n 99 | gzip | head -c -4 > q.gz; hideseek-lookup -i q.gz";
    Folder::with_table(50).assert_fails(cut, 1, &["cannot read q.gz"]);
}

#[test]
fn damaged_parquet_gives_all_its_rows_or_an_error() {
    let folder = Folder::new();
    // Names get a dictionary, which is where the parquet crate is most apt to panic.
    folder.stdout("printf 'a b\\nb c\\n' | hideseek build --graph - --undirected");
    folder.stdout("hideseek export --fields ways -o q.parquet");
    let table = Table::open(folder.table_path()).unwrap();
    let whole = std::fs::read(folder.path("q.parquet")).unwrap();
    for bit in 0..8 * whole.len() {
        let mut damaged = whole.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        folder.write("q.parquet", damaged);
        let keep_columns = [KeepColumns::No, KeepColumns::InAnyFormat][bit % 2];
        let lookup = Lookup { keep_columns, threads: Some(1), ..Lookup::default() };
        let input = Input::open(folder.path("q.parquet")).unwrap();
        let output =
            Output::create(if bit % 2 == 0 { folder.path("out") } else { "/dev/null".into() });
        if lookup.answer_all(&table, input, output.unwrap(), &(), Err).is_ok() && bit % 2 == 0 {
            assert_eq!(folder.read("out").lines().count(), 1 + 9, "bit {bit}");
        }
        if bit % 61 == 0 {
            let ran = folder.run("hideseek-lookup -i q.parquet --keep-columns");
            assert!(ran.status <= Some(1) && !ran.stderr.contains("panicked"), "{ran:?}");
        }
    }
}

#[test]
fn a_reader_that_dies_is_not_the_end_of_the_input() {
    struct Dying;
    impl Read for Dying {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("the reader dies")
        }
    }
    let folder = Folder::with_table(50);
    let table = Table::open(folder.table_path()).unwrap();
    let input = Input::from_reader("q", std::io::Cursor::new("5 17\n".repeat(9)).chain(Dying));
    let output = Output::create(folder.path("out")).unwrap();
    let answer = || Lookup::default().answer_all(&table, input, output, &(), Err);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(answer)).is_err());
    assert_eq!(folder.names(), ["hideseek.table"]);
}

#[test]
fn a_flag_says_what_the_first_row_is() {
    let folder = Folder::with_table(50);
    let answers =
        |text, flags| folder.stdout(&format!("printf '{text}' | hideseek-lookup {flags}"));
    assert_eq!(answers("0,1\\n9,40", "--header"), "3\n1\n");
    assert_eq!(answers("0,1\\n9,40", "--no-header"), "1\n1\n3\n1\n");
    assert_eq!(answers("0,1\\n40,9", "--header --columns 2,1"), "3\n1\n");
    assert_eq!(answers("2025,2026\\n9,40", "--header --columns 2025,2026"), "3\n1\n");
    assert_eq!(answers("# k n\\n40 9", "--header"), "3\n1\n");
    assert_eq!(answers("# to check\\n9 40\\n# k n", "--no-header"), "3\n1\n");
    assert_eq!(answers("# k n\\n9 40", "--no-header"), "3\n1\n");
    assert_eq!(answers("0\\t1\\n9\\t40", ""), "1\n1\n3\n1\n");
    folder.assert_fails("echo n,k | hideseek-lookup --no-header", 1, &["`n` is not a number"]);
}

#[test]
fn options_settle_what_the_rules_do_not() {
    let folder = Folder::with_table(2000);
    for (text, options) in [
        ("9:40\n2000:1\n", "--delimiter :"),
        ("a;b,n,k\n1;2,9,40\n,2000,1\n", "--delimiter ,"),
        ("k\tn\n40\t9\n1\t2 000\n", "--delimiter tab"),
        ("9 40\n2000\t1\n", "--delimiter space"),
        ("Round 3\n\"open\n9,40\n2000,1\n", "--skip 2"),
        ("n;k\n9,000;40\n2.000;1\n", "--decimal-mark ,"),
        ("n;k\n9.000;40\n2,000;1\n", "--decimal-mark ."),
        ("#p q\n9 40\n2000 1\n", "--header --columns 1,2"),
        ("# p q\n9 40\n2000 1\n", "--header --columns 1,2"),
    ] {
        folder.write("q", text);
        assert_eq!(folder.stdout(&format!("hideseek-lookup -i q {options}")), ANSWERS, "{text}");
    }
    folder.write("q", "title\n# my data\n0,1\n9,x\n");
    folder.assert_fails("hideseek-lookup -i q --header", 1, &["line 2", "--skip 2"]);
    folder.assert_fails("hideseek-lookup -i q --header --skip 2", 1, &["line 4"]);
    folder.assert_fails("hideseek-lookup -i q --delimiter ab", 2, &["a delimiter is"]);
    folder.assert_fails("hideseek-lookup 1 2 --skip 1", 2, &["--skip"]);
    folder.stdout("hideseek sample --count 9 -o q.parquet");
    folder.assert_fails("hideseek-lookup -i q.parquet --skip 1", 2, &["leave out --skip"]);
}

#[test]
fn numbers_are_read_as_tools_spell_them() {
    let spellings: [(&[&str], Result<u64, &str>); 12] = [
        (&["17", "+017", "17.", "１７", "17.00", "17,0", "170e-1"], Ok(17)),
        (&["0.000", "-0.0"], Ok(0)),
        (&["1000.000", "1,000", "1,000.00", "1.000,00", "1'000"], Ok(1000)),
        (&["1e+05", "10^5", "1,00,000", "100 000", "100\u{202f}000", "100_000"], Ok(100_000)),
        (&["1.5E4", "1,5E+04"], Ok(15_000)),
        (&["1,000,000", "1.000.000"], Ok(1_000_000)),
        (&["18446744073709551616", "99999999999999999999999", "1e999"], Ok(u64::MAX)),
        (&["1.000", "2.500"], Err("is ambiguous")),
        (&["2.5", "17.000000000000000000001", "1e-1", "1e-30"], Err("is not a whole number")),
        (&["-3", "−3"], Err("is negative")),
        (&["NA", ""], Err("is a missing value")),
        (
            &["l7", "5 17", "1.000.0", "12:45", "/1234567", "1,,000", "1,000 000", "e5", "."],
            Err("is not a number"),
        ),
    ];
    for (texts, expected) in spellings {
        for text in texts {
            match (parse_number(text), expected) {
                (Err(error), Err(cause)) => assert!(error.to_string().contains(cause), "{error}"),
                (read, _) => assert_eq!(read.ok(), Some(expected.unwrap()), "{text}"),
            }
        }
    }
}

#[test]
fn joined_parquet_files_are_refused() {
    let folder = Folder::with_table(50);
    folder.stdout("hideseek sample --count 9 -o a.parquet; hideseek export -o b.parquet");
    for files in ["a.parquet a.parquet", "a.parquet b.parquet", "b.parquet a.parquet"] {
        folder.assert_fails(&format!("cat {files} | hideseek-lookup"), 1, &["joined"]);
    }
}

#[test]
fn a_position_beyond_the_table_gets_advice_that_can_be_followed() {
    let folder = Folder::with_table(50);
    folder.assert_fails("hideseek-lookup 2 51", 1, &["--max 51"]);
    let ran = folder.assert_fails("hideseek-lookup 2 1000000000", 1, &["`hideseek solve`"]);
    assert!(!ran.stderr.contains("--max"));
}

#[test]
fn a_table_that_changes_under_a_lookup_is_an_error() {
    for change in ["cp other.table hideseek.table", "truncate -s 100 hideseek.table"] {
        let folder = Folder::with_table(2000);
        folder.stdout("hideseek build --max 3000 --moves x+1,x*3,x-1 -t other.table");
        let mut lookup = folder.command(LOOKUP);
        let piped = lookup.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let (mut ask, mut answer) = (child.stdin.take().unwrap(), [0; 4]);
        ask.write_all(b"5 17\n").unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut answer).unwrap();
        assert_eq!(&answer, b"4\n2\n");

        folder.stdout(change);
        ask.write_all(b"1500 1999\n").unwrap();
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), &ended.stdout[..]), (Some(1), &b""[..]), "{change}");
        assert!(String::from_utf8_lossy(&ended.stderr).contains("changed while it was being read"));
    }
}

#[test]
fn columns_are_chosen_by_name_or_number() {
    let folder = Folder::with_table(2000);
    folder.write("named.csv", "n,k,Goal,Home\n0,0,40,9\n0,0,1,2000\n");
    folder.write("bare.txt", "40 0 9\n1 0 2000\n");
    folder.write("notes.csv", "9,40,easy\n2000,1,\n");
    assert_eq!(folder.stdout("hideseek-lookup -i notes.csv --columns 1,2"), ANSWERS);
    assert_eq!(folder.stdout("hideseek-lookup -i named.csv --columns home,goal"), ANSWERS);
    assert_eq!(folder.stdout("hideseek-lookup -i bare.txt --columns 3,1"), ANSWERS);
    folder.assert_fails("hideseek-lookup -i named.csv --columns home,away", 1, &["`away`", "Goal"]);
}

#[test]
fn keep_going_reports_and_skips() {
    let folder = Folder::with_table(2000);
    folder.write("queries", "# k n\nx 1\n40 9\n-1 2\n1 2000\n");
    folder.assert_fails(
        "hideseek-lookup -i queries --keep-going -o out.csv",
        1,
        &["line 2", "line 4", "2 bad rows"],
    );
    assert_eq!(folder.read("out.csv"), ANSWERS);

    // Every row after a header in another order would be swapped.
    let joined = "printf 'n,k\\n9,40\\nk,n\\n1,2\\n' | hideseek-lookup --keep-going";
    assert_eq!(folder.assert_fails(joined, 1, &["line 3", "another header"]).stdout, "3\n1\n");
}

#[test]
fn output_never_destroys_what_is_read() {
    let folder = Folder::with_table(50);
    folder.write("q.csv", "9,40\n");
    folder.stdout("ln -s hideseek.table link.csv");
    for line in ["-i q.csv -o ./q.csv", "-o q.csv < q.csv", "-i q.csv >> q.csv"] {
        folder.assert_fails(&format!("hideseek-lookup {line}"), 1, &["it is the input"]);
    }
    for command in ["-lookup -i q.csv", "-lookup 1 2", " export", " sample"] {
        folder.assert_fails(&format!("hideseek{command} -o link.csv"), 1, &["it is a table"]);
    }
    folder.assert_fails(
        "cp hideseek.table other; hideseek-lookup 9 40 -o other",
        1,
        &["it is a table"],
    );
    folder.assert_fails(
        "hideseek-lookup -i q.csv --format csv -o hideseek.table",
        1,
        &["it is a table"],
    );
    assert_eq!(folder.stdout("hideseek-lookup -i q.csv -o /dev/stdout --format judge"), "3\n1\n");
    assert_eq!(
        folder.stdout("echo a > log; hideseek-lookup 9 40 -o /dev/stdout >> log; cat log"),
        "a\n3\n1\n"
    );
}

#[test]
fn a_program_gets_each_answer_before_it_asks_again() {
    let folder = Folder::with_table(50);
    for line_end in ["\n", "\r\n", "\r"] {
        let mut child = folder
            .command(LOOKUP)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut ask, mut answers) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        for (query, expected) in [("1 2", ["1", "2"]), ("5 17", ["4", "2"]), ("9 0", ["9", "1"])] {
            ask.write_all(format!("{query}{line_end}").as_bytes()).unwrap();
            assert_eq!(expected.map(|_| answers.next().unwrap().unwrap()), expected);
        }
        // A bad query ends the run, though the input is still open.
        ask.write_all(format!("1 x{line_end}").as_bytes()).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }
}

#[test]
fn long_files_keep_their_order_and_their_line_numbers() {
    let folder = Folder::with_table(2000);
    let (mut queries, mut expected) = ("note,n,k\r\n".to_owned(), "n,k,distance,ways\n".to_owned());
    for row in 0..150_000u64 {
        let (n, k) = (row * 7919 % 2001, row * 104_729 % 1999);
        queries +=
            &format!("{},{n},{k}\r\n", if row % 1000 == 0 { "\"two\r\n0,1,2\"" } else { "0" });
        let answer = solve(n, k).unwrap();
        expected += &format!("{n},{k},{},{}\n", answer.distance().unwrap(), answer.ways().unwrap());
    }
    folder.write("queries", queries + "0,1,x\r\n");
    for threads in [1, 5] {
        let ran = folder.assert_fails(
            &format!("hideseek-lookup -i queries --threads {threads}"),
            1,
            &["line 150152:"],
        );
        assert!(ran.stdout == expected);
    }
}

#[test]
fn a_long_route_is_written_whole() {
    let folder = Folder::with_table(30_000);
    let walk: Vec<String> = (0..=30_000).rev().map(|position| position.to_string()).collect();
    assert!(folder.stdout("hideseek-lookup 30000 0 --fields route") == walk.join(" ") + "\n");
}

/// Gives out its bytes a few at a time.
struct Trickle(std::io::Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}

/// The answers and the bad rows of `content`, read `step` bytes at a time.
fn answer(table: &Table, content: &[u8], step: usize) -> (Result<String, String>, Vec<String>) {
    answer_with(Lookup::default(), table, content, step)
}

fn answer_with(
    lookup: Lookup,
    table: &Table,
    content: &[u8],
    step: usize,
) -> (Result<String, String>, Vec<String>) {
    let (folder, mut bad_rows) = (Folder::new(), Vec::new());
    let input =
        Input::from_reader("queries", Trickle(std::io::Cursor::new(content.to_vec()), step));
    let lookup = Lookup { threads: Some(1), ..lookup };
    let outcome = lookup.answer_all(
        table,
        input,
        Output::create(folder.path("out")).unwrap(),
        &(),
        |error| {
            bad_rows.push(error.to_string());
            Ok(())
        },
    );
    (outcome.map(|()| folder.read("out")).map_err(|error| error.to_string()), bad_rows)
}

#[test]
fn the_size_of_reads_does_not_matter() {
    let table = Folder::new().build(&crate::support::classic(2000));
    for content in ACCEPTED {
        for step in [1, 2, 5] {
            assert_eq!(
                answer(&table, content, step),
                (Ok(ANSWERS.to_owned()), Vec::new()),
                "{}",
                content.escape_ascii()
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    /// However the lines are mixed, each one that starts as a query is answered or reported, and
    /// none is read as N and K below a line that says `k n`.
    #[test]
    fn no_query_vanishes_or_turns_round(lines in proptest::collection::vec(
        prop_oneof![
            (Just(1), "(NA[ ,;\t])?[1-4]{1,2}[ ,;\t][5-9]{1,2}([ ,;\t](easy|7|))?"),
            (Just(0), "(n|k|to|id|Round 3|# note|)([ ,;\t](n|k|from|x)){0,2}"),
            (Just(0), "k[ ,;\t]n|note"),
        ],
        1..6,
    )) {
        let table = Table::open(in_repo("data/golden/runs.table")).unwrap();
        let text: String = lines.iter().map(|(_, line)| format!("{line}\n")).collect();
        let outcome = answer(&table, text.as_bytes(), usize::MAX);
        prop_assert_eq!(&outcome, &answer(&table, text.as_bytes(), 1));
        if let (Ok(answers), bad_rows) = outcome {
            let is_reported = |line: &usize| bad_rows.iter().any(|bad| bad.contains(&format!("line {line}:")));
            let unreported = (1..).zip(&lines).filter(|(line, (is_query, _))| *is_query == 1 && !is_reported(line));
            prop_assert_eq!(answers.lines().count() - 1, unreported.count());
            let mut headers = lines.iter().filter(|(is_query, line)| *is_query == 0 && line != "note");
            let has_k_first = matches!(text.as_bytes(), [b'k', _, b'n', b'\n', ..]) && headers.nth(1).is_none();
            let is_turned = |row: &str| has_k_first && row.starts_with(['1', '2', '3', '4']);
            prop_assert!(!answers.lines().any(is_turned), "{answers}");
        }
    }

    /// Keeping the columns takes the general path, and rows of bare digits take a faster one.
    #[test]
    fn the_plain_path_equals_the_general_one(
        delimiter in "[ ,;\t]",
        rows in proptest::collection::vec("0?[0-9]{1,2}_[0-9]{1,2}_(7|x|\"y_\")(\n|\r\n|\r)|[0-9_#./:]{0,9}\n", 0..60),
    ) {
        let table = Table::open(in_repo("data/golden/runs.table")).unwrap();
        let text = format!("k_n_id\n1_2_3\n{}", rows.concat()).replace('_', &delimiter);
        let [plain, general] = [KeepColumns::No, KeepColumns::InAnyFormat].map(|keep_columns| {
            let lookup = Lookup { keep_columns, ..Lookup::default() };
            let (answers, bad_rows) = answer_with(lookup, &table, text.as_bytes(), usize::MAX);
            let figures = |row: &str| row.rsplit([' ', ',', ';', '\t']).take(2).collect::<Vec<_>>().join(" ");
            (answers.map(|rows| rows.lines().map(figures).collect::<Vec<_>>()), bad_rows)
        });
        prop_assert_eq!(plain, general);
    }

    #[test]
    fn no_input_panics(text in "(n|k|to|[0-9]{1,3}|NA|[ ,;\t\"#.e{\\[é-]|\r|\n|\r\n){0,24}") {
        let table = Table::open(in_repo("data/golden/runs.table")).unwrap();
        prop_assert_eq!(answer(&table, text.as_bytes(), 3), answer(&table, text.as_bytes(), usize::MAX));
    }
}

#[test]
fn a_bad_first_query_is_refused_without_waiting_for_more() {
    let folder = Folder::with_table(50);
    let mut child =
        folder.command(LOOKUP).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut ask = child.stdin.take().unwrap();
    ask.write_all(b"5 x\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
