//! The questions after a lookup: `info`, `stats`, `solve` and the filters of datasets.

use hideseek::kernel::Graph;
use serde_json::{Value, json};

use crate::support::{Folder, with_moves};

/// A table with text names and decimal costs.
fn towns(options: &str) -> Folder {
    let folder = Folder::new();
    folder.write("g.csv", "from,to,km\nAsh,Elm,0.1\nElm,Oak,0.2\nAsh,Oak,0.3\nOak,=Yew,1.25\n");
    folder.stdout(&format!("hideseek build --graph g.csv --directed --cost km {options}"));
    folder
}

#[test]
fn info_speaks_of_names_and_decimals() {
    let folder = towns("--targets Oak");
    let text = folder.stdout("hideseek info --json");
    assert!(text.contains("\"distance_sum\": 0.5,"), "{text}");
    let info: Value = serde_json::from_str(&text).unwrap();
    let expected = json!({
        "nodes": 4, "arcs": 4, "sources": 4, "targets": 1, "pairs": 4, "unreachable_pairs": 1,
        "max": null, "moves": null, "runs": null,
        "hardest_pair": {"value": 0.3, "n": "Ash", "k": "Oak"},
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(info.get(key), Some(value), "{key}");
    }
    let prose = folder.stdout("hideseek info");
    assert!(prose.contains("0.3, from \"Ash\" to \"Oak\"") && !prose.contains("moves"), "{prose}");
    assert_eq!(folder.stdout("hideseek info --nodes"), "Ash\nElm\nOak\n=Yew\n");
    let names: Value =
        serde_json::from_str(&folder.stdout("hideseek info --nodes --json")).unwrap();
    assert_eq!(names, json!(["Ash", "Elm", "Oak", "=Yew"]));
}

#[test]
fn the_arcs_of_the_line_are_those_that_a_search_follows() {
    for moves in ["x-1,x+1,x*2", "x*3-4,x*3-5,x*2+7,x+50", "x/2,x/7,x-41", "x*2-30,x*2-90,x*9+41"] {
        let build = with_moves(moves, Some(40), 40);
        let graph = Graph::new(&build.rules, 40, true).unwrap();
        let arcs: usize = (0..=40).map(|node| graph.successors(node).count()).sum();
        assert_eq!(Folder::new().build(&build).arcs(), arcs as u64, "{moves}");
    }
}

#[test]
fn filters_take_names_and_the_unit_of_the_costs() {
    let folder = towns("");
    folder.write("two.txt", "Oak\nAsh\n");
    for (filters, found) in [
        ("--distance 0.2..=1.250", 3),
        ("--distance 0.2..1.25", 2),
        ("--distance 0.101..0.3001", 2),
        ("--distance 1..", 3),
        ("--distance 0.3", 1),
        ("--sources Elm", 3),
        ("--sources @two.txt --targets @two.txt", 3),
    ] {
        let line = format!("hideseek sample --count 99 {filters}");
        folder.assert_fails(&line, 1, &[&format!("only {found} ")]);
    }
    folder.assert_fails("hideseek sample --count 9 --balance", 1, &["distance 0.1 has just 1"]);
    folder.assert_fails("hideseek sample --distance 0.001", 2, &["empty", "0.01"]);
    folder.assert_fails("hideseek export --sources Fir", 1, &["no node `Fir`"]);
    folder.assert_fails("hideseek export --sources @two.txt -o two.txt", 1, &["an input"]);

    let line = Folder::with_table(20);
    assert_eq!(
        line.stdout("hideseek export --sources 20.. --targets 19"),
        "n,k,distance,ways\n20,19,1,1\n"
    );
    line.assert_fails("hideseek sample --distance 20..", 1, &["only 1 "]);
    line.assert_fails("hideseek sample --distance 1.5", 2, &["not a whole number"]);
    line.assert_fails("hideseek export --targets 0..=1e10", 2, &["--targets", "beyond any table"]);
}
