//! Queries and answers by the names of a graph's nodes.

use std::fs;

use hideseek::{Build, Decimal, Edges, Lookup, Table};
use serde_json::{Value, json};

use crate::support::Folder;

const HOSTILE: [&str; 12] = [
    "=1+1",
    "say \"hi\"",
    "a,b",
    "tab\there",
    "two\nlines",
    "-ism",
    "@a b",
    "#1",
    "back\\slash",
    "New York",
    "007",
    "서울",
];

/// A folder whose table is of a one-way chain through `names`.
fn chain(names: &[impl serde::Serialize], options: &str) -> Folder {
    let edges = names.windows(2).map(|two| format!("{}\n", json!({"u": two[0], "v": two[1]})));
    graph(&edges.collect::<String>(), &format!("--directed {options}"))
}

fn graph(edges: &str, options: &str) -> Folder {
    let folder = Folder::new();
    folder.write("edges", edges);
    folder.stdout(&format!("hideseek build --graph edges {options} && rm edges"));
    folder
}

fn records(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_format_is_read_back_as_the_same_queries() {
    let kinds = [
        json!(HOSTILE),
        json!(["source", "-A B", "'-A B", "''=", "~~~", "% c", "NA", "---", "target"]),
        json!([0, 1, 2]),
        json!([1, 2, 3]),
        json!([-2, -1, 0, 1]),
        json!([9_999_998, 9_999_999, 10_000_000]),
        json!([i64::MIN, -7, 3, 12_345_678, i64::MAX]),
    ];
    for names in kinds.iter().map(|names| names.as_array().unwrap()) {
        let folder = chain(names, "");
        let pairs = (0..names.len()).flat_map(|n| (0..names.len()).map(move |k| (n, k)));
        let expected: Vec<Value> = pairs
            .map(|(n, k)| {
                let (distance, route) = (k.checked_sub(n), names.get(n..=k).unwrap_or_default());
                json!({"source": names[n], "target": names[k], "distance": distance, "route": route})
            })
            .collect();
        for format in ["csv", "tsv", "jsonl", "parquet"] {
            let answers = folder.stdout(&format!(
                "hideseek export -o all.{format} &&
                 hideseek-lookup -i all.{format} --format jsonl --fields distance,route"
            ));
            assert_eq!(records(&answers), expected, "{format}");
            let again = folder.stdout(&format!(
                "hideseek build --graph all.{format} --unweighted --directed --force -t again &&
                 hideseek info -t again --json"
            ));
            let nodes = |info: &str| serde_json::from_str::<Value>(info).unwrap()["nodes"].clone();
            assert_eq!(nodes(&again), json!(names.len()), "{format}");
            folder.stdout(
                "hideseek export -o plain.jsonl && hideseek-lookup -t again -i plain.jsonl",
            );
        }
    }
}

#[test]
fn many_queries_get_the_answers_of_few() {
    let alike = (1..40).flat_map(|len| (0..len).map(move |at| (len, at)));
    let texts = alike.map(|(len, at)| format!("{}b{}", "a".repeat(at), "a".repeat(len - 1 - at)));
    let texts: Vec<String> = texts.chain(HOSTILE.map(String::from)).collect();
    let integers: Vec<i64> = (-300..300).map(|it: i64| it.pow(7)).collect();
    for folder in [chain(&texts, ""), chain(&integers, "")] {
        for (format, line_end) in [("csv", "cat"), ("tsv", "sed 's/[0-9]$/&\r/'")] {
            let sample = format!("hideseek sample --seed 0 --count 20000 --format {format}");
            // Every pair has one way, and dropping that leaves the names alone.
            let queries = folder.stdout(&format!("{sample} --verbatim --fields ways | {line_end}"));
            let queries = ["\t1\r", ",1\n", ",ways\n", "\tways\n"]
                .iter()
                .fold(queries, |text, end| text.replace(end, &end[end.len() - 1..]));
            let bad_line = format!("line {}:", queries.lines().count() + 1);
            folder.write("q", queries + if format == "csv" { "ba,5\n" } else { "ba\t5\n" });
            let lookup = format!("hideseek-lookup -i q --format {format}");
            let ran = folder.assert_fails(&lookup, 1, &[&bad_line, "no node"]);
            assert!(ran.stdout == folder.stdout(&sample), "{format}");
        }
    }
}

#[test]
fn short_numbers_are_printed_as_names() {
    for first in [-1, 0, 1, 9_999_999] {
        let (second, folder) = (first + 1, chain(&[first, first + 1], ""));
        let answer = folder.stdout(&format!("hideseek-lookup --format csv {first} {second}"));
        assert_eq!(answer, format!("source,target,distance,ways\n{first},{second},1,1\n"));
    }
}

#[test]
fn text_is_quoted_and_kept_from_spreadsheets() {
    let folder = chain(&HOSTILE, "");
    let row = |arguments: &str| {
        let text = folder.stdout(&format!("hideseek-lookup --fields route {arguments}"));
        text.replace('\t', "<tab>").replace("source,target,route\n", "")
    };
    assert_eq!(row("=1+1 a,b"), "[\"=1+1\",\"say \\\"hi\\\"\",\"a,b\"]\n");
    assert_eq!(row("a,b =1+1"), "[]\n");
    assert_eq!(row("--format csv a,b =1+1"), "\"a,b\",'=1+1,[]\n");
    assert_eq!(row("--format csv --verbatim a,b =1+1"), "\"a,b\",=1+1,[]\n");
    assert_eq!(row("--format csv -- -ism '@a b'"), "-ism,'@a b,\"[\"\"-ism\"\",\"\"@a b\"\"]\"\n");
    assert!(row("--format tsv 'tab\there' a,b").ends_with("\n\"tab<tab>here\"<tab>a,b<tab>[]\n"));
    for command in ["export", "sample --count 78"] {
        assert!(folder.stdout(&format!("hideseek {command}")).contains("\n'=1+1,'=1+1,0,1\n"));
        let verbatim = folder.stdout(&format!("hideseek {command} --verbatim"));
        assert!(verbatim.contains("\n=1+1,=1+1,0,1\n"));
    }
    folder.write("q.csv", "id,from,to\n1,New York,007\n");
    assert_eq!(
        folder.stdout("hideseek-lookup -i q.csv --keep-columns --fields route"),
        "id,from,to,route\n1,New York,007,\"[\"\"New York\"\",\"\"007\"\"]\"\n"
    );
}

#[test]
fn integers_are_read_as_tools_spell_them() {
    let folder = chain(&[-1000, 17, 100_000], "");
    folder.write("q.csv", "u,v\n-1e3,17.0\n\"-1,000\",1e+05\n17,100000\n");
    assert_eq!(folder.stdout("hideseek-lookup --fields distance < q.csv"), "1\n2\n1\n");
    folder.assert_fails("hideseek-lookup -1.000 17", 1, &["ambiguous"]);
    folder.assert_fails("hideseek-lookup 17 9007199254740992.0", 1, &["a float has rounded"]);
    for name in ["18", "Zebra", "-17", "17.5", "99999999999999999999"] {
        let line = format!("hideseek-lookup 17 {name}");
        folder.assert_fails(&line, 1, &["no node", name, "hideseek.table"]);
    }
}

#[test]
fn unknown_and_unstored_nodes_are_bad_rows() {
    let line = Folder::new();
    line.stdout("hideseek build --max 20 --targets 3");
    let folders = [
        (chain(&["1", "2", "3", "a"], "--targets 3"), "no node `77`"),
        (chain(&[1, 2, 3], "--targets 3"), "no node 77"),
        (chain(&[1, 2, 3, 50], "--targets 3"), "no node 77"),
        (line, "`77` is beyond"),
    ];
    for (folder, unknown) in folders {
        folder.write("q.csv", "source,target\n2,3\n77,3\n3,3\n1,2\n2,3\n");
        let lookup = "hideseek-lookup -i q.csv --format judge --fields distance";
        assert_eq!(folder.assert_fails(lookup, 1, &["q.csv, line 3", unknown]).stdout, "1\n");
        let words = ["line 3", "line 5", "outside the stored pairs", "--targets", "skipped 2"];
        let ran = folder.assert_fails(&format!("{lookup} --keep-going"), 1, &words);
        assert_eq!(ran.stdout, "1\n0\n1\n");
        folder.assert_fails("hideseek-lookup 1 2", 1, &["outside the stored pairs"]);
    }
}

#[test]
fn the_nodes_tell_a_header_from_a_query() {
    let folder = chain(&["from", "a", "b"], "");
    let lookup = |text: &str| format!("printf '{text}' | hideseek-lookup --fields distance");
    assert_eq!(folder.stdout(&lookup("target,source\\nb,a\\n")), "1\n");
    assert_eq!(folder.stdout(&lookup("a,b\\nb,a\\n")), "1\n-1\n");
    for first in ["from,to", "left,right"] {
        folder.assert_fails(&lookup(&format!("{first}\\na,b\\n")), 1, &["--header", "--no-header"]);
    }
}

#[test]
fn typed_names_may_hold_spaces() {
    let folder = chain(&HOSTILE, "");
    let table = Table::open(folder.table_path()).unwrap();
    for line in ["\"New York\" -ism", " New York, -ism ", "New York\t-ism"] {
        assert_eq!(Lookup::typed_words(&table, line), ["New York", "-ism"]);
    }
    assert!(Lookup::typed_words(&table, " ").is_empty());
}

#[test]
fn decimal_distances_are_exact() {
    let folder =
        graph("u,v,w\na,b,0.1\nb,c,0.2\na,c,0.3\nc,d,1.7\nd,e,0.005\n", "--directed --cost w");
    let rows = folder.stdout("hideseek export");
    for row in ["a,a,0,1", "a,c,0.3,2", "a,d,2,2", "d,e,0.005,1", "e,a,,0"] {
        assert!(rows.lines().any(|line| line == row), "{row} in {rows}");
    }
    folder.stdout("hideseek export -o m.npy");
    let file = fs::read(folder.path("m.npy")).unwrap();
    let matrix: Vec<f64> = npyz::NpyFile::new(&file[..]).unwrap().into_vec().unwrap();
    assert_eq!(matrix[..6], [0.0, 0.1, 0.3, 2.0, 2.005, f64::INFINITY]);
    for units in [1, 3, (1 << 53) - 1, (1 << 53) + 1, u128::MAX] {
        for places in 0..40 {
            let decimal = Decimal { units, places };
            assert_eq!(f64::from(decimal), decimal.to_string().parse::<f64>().unwrap());
        }
    }
}

#[test]
fn a_damaged_name_ends_the_run_and_blames_the_table() {
    let folder = chain(&["Alder", "Birch"], "");
    let mut file = fs::read(folder.table_path()).unwrap();
    let name = file.windows(5).position(|bytes| bytes == b"Birch").unwrap();
    file[name] ^= 1;
    folder.write("hideseek.table", file);
    for line in [
        "echo Alder Birch | hideseek-lookup",
        "echo Alder Birch | hideseek-lookup --no-header --keep-going",
        "hideseek export",
        "hideseek export -o all.parquet",
    ] {
        let ran = folder.assert_fails(line, 1, &["error: hideseek.table is damaged"]);
        assert!(!ran.stderr.contains("skipped"));
    }
}

#[test]
fn a_query_that_looks_like_the_header_or_a_rule_is_answered() {
    let folder = chain(&["u", "v", "-", "--", "---"], "");
    let lookup = |text| format!("printf '{text}' | hideseek-lookup --header --fields distance");
    for (text, distances) in [
        ("u,v\\nv,--\\nu,v\\n", "2\n1\n"),
        ("n,k\\n-,-\\nn,k\\nu,v\\n", "0\n1\n"),
        ("n k\\n-- ---\\n- ---\\n", "1\n2\n"),
        ("n k\\n==== ====\\nu v\\n", "1\n"),
        ("| n | k |\\n|---|---|\\n| - | --- |\\n", "2\n"),
    ] {
        assert_eq!(folder.stdout(&lookup(text)), distances, "{text}");
    }
    folder.assert_fails(&lookup("n k\\nu v\\n-- ----\\n"), 1, &["line 3", "no node"]);
}

#[test]
fn printed_nodes_are_read_back_as_the_same_list() {
    let names = ["HIDESEEK", "#a", "% b", "%%", "\"c\"", "say \"hi\"", "\"", "a,b", "=d", "'=d"];
    let folder = chain(&names, "");
    folder.stdout("hideseek info --nodes > list");
    let list = hideseek::NodeSet::read(hideseek::Input::open(folder.path("list")).unwrap());
    let Ok(hideseek::NodeSet::List(read)) = list else { panic!("not a list") };
    assert_eq!(read.iter().map(ToString::to_string).collect::<Vec<_>>(), names);
    chain(&HOSTILE, "").assert_fails("hideseek info --nodes", 1, &["line break", "--json"]);
}

#[test]
fn a_guard_is_no_part_of_a_name() {
    let folder = chain(&["=a", "b", "'+c d"], "");
    let answers = folder.stdout("hideseek export");
    assert!(answers.contains("\n'=a,''+c d,2,1\n"));
    for options in ["", "--verbatim"] {
        let line = format!("hideseek export {options} | hideseek-lookup --format csv");
        assert_eq!(folder.stdout(&line), answers);
    }
    let grade = "hideseek export --fields route | hideseek grade --keep-columns | hideseek grade";
    assert!(folder.run(grade).stderr.contains("9 optimal"));
    folder.stdout("hideseek export -o all.csv");
    folder.assert_fails("hideseek sample --count 1 --exclude all.csv", 1, &["only 0"]);
    folder.assert_fails("echo \"b 'c\" | hideseek-lookup", 1, &["no node `'c`"]);
}

#[test]
fn spaces_around_a_name_from_memory_are_read_back() {
    let (folder, mut edges) = (Folder::new(), Edges::default());
    edges.push("a", " a").and_then(|()| edges.push(" a", "a ")).unwrap();
    folder.build(&Build { graph: edges.into_network(Some(true), None).ok(), ..Build::default() });
    for format in ["csv", "tsv", "jsonl", "parquet"] {
        let line = format!("hideseek export --format {format} | hideseek-lookup --format csv");
        assert_eq!(folder.stdout(&line), folder.stdout("hideseek export"));
    }
}

#[test]
fn a_query_is_never_taken_for_a_comment_or_a_missing_value() {
    let folder = chain(&["% Arabica", "C", "NA"], "");
    let lookup = |text: &str| {
        folder.write("q", text);
        "hideseek-lookup --fields distance < q"
    };
    for (text, line) in [
        ("from,to\nC,C\n% Arabica,C\n", "line 3"),
        ("from,to\n% Arabica,C\n", "line 2"),
        ("% Arabica,C\nC,C\n", "line 1"),
        ("% Arabica,C\n", "line 1"),
    ] {
        folder.assert_fails(lookup(text), 1, &[line, "a comment or a row"]);
    }
    assert_eq!(folder.stdout(lookup("% Robusta,C\n\"% Arabica\",NA\n")), "2\n");
    let from_r = "\"from\",\"to\"\n\"C\",\"NA\"\n\"C\",NA\n";
    assert_eq!(folder.assert_fails(lookup(from_r), 1, &["line 3", "missing"]).stdout, "1\n");
}

#[test]
fn the_suggested_lookup_is_between_two_nodes() {
    let folder = Folder::new();
    for (options, pair) in [("", "q r"), ("--sources r", "r q"), ("--sources r --targets r", "r r")]
    {
        let build = "printf 'p q\\nq r\\n' | hideseek build --graph - --undirected --force";
        let ran = folder.run(&format!("{build} {options}"));
        assert!(ran.stderr.contains(&format!("Try: hideseek-lookup {pair}\n")), "{ran:?}");
    }
}
