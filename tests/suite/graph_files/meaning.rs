//! Flags, markers, attributes and logs that change what a file's rows mean.

use hideseek::{Edges, Error, Import, Input, NodeList, NodeSet};

use super::{ONE_WAY, assert_reads, assert_refused, graphml, read};
use crate::support::Folder;

#[test]
fn a_flag_gives_each_row_its_direction() {
    let expected = "1: 0 4 9, 2: 4 0 5, 3: - - 0";
    for (no, yes) in [("0", "1"), ("False", "TRUE"), ("no", "Yes"), ("0.0", "1.0")] {
        let rows = |first, second| format!("u,v,f,c\n1,2,{first},4\n2,3,{second},5\n");
        assert_reads(rows(no, yes), "cost=c one-way=f", expected);
        assert_reads(rows(yes, no), "cost=c two-way=f directed", expected);
    }
    assert_reads("1 2 0\n2 3 1\n", "one-way=3", "1: 0 1 2, 2: 1 0 1, 3: - - 0");
    let rows = "u,v,f,c\n1,2,no,4\n2,3,,5\n";
    assert_refused(rows, "cost=c one-way=f", &["line 3", "the flag"]);
    assert_refused(rows, "cost=c one-way=f undirected", &["does not go with `one_way`"]);
    assert_refused(rows, "cost=c one-way=f two-way=f", &["does not go with"]);
    assert_refused(graphml(ONE_WAY, ""), "two-way=f", &["leave out `two_way`"]);
}

#[test]
fn an_unasked_flag_is_refused_only_where_it_changes_the_graph() {
    let listed_both_ways = "u,v,oneway,c\n1,2,False,4\n2,3,True,5\n2.0,1,False,6\n3,3,False,1\n";
    assert_reads(listed_both_ways, "cost=c directed", "1: 0 4 9, 2: 6 0 5, 3: - - 0");
    let listed_once = "u,v,oneway,c\n1,2,True,4\n2,3,False,5\n";
    assert_refused(listed_once, "cost=c directed", &["line 3", "`one_way: oneway`"]);
    assert_reads(listed_once, "cost=c undirected", "1: 0 4 9, 2: 4 0 5, 3: 9 5 0");
    let late = "{\"u\":1,\"v\":2}\n{\"u\":2,\"v\":3,\"directed\":false}\n";
    assert_refused(late, "unweighted directed", &["line 2", "two-way"]);
    let other_keys =
        "{\"u\":1,\"v\":2,\"directed\":true}\n{\"from\":2,\"to\":3}\n{\"u\":3,\"v\":1}\n";
    assert_eq!(read(other_keys, "unweighted directed").unwrap().arcs(), 3);
}

#[test]
fn a_flag_may_be_one_letter() {
    for (no, yes) in [("f", "t"), ("F", "T"), ("n", "y"), ("N", "Y")] {
        let rows = format!("u,v,oneway,c\n1,2,{yes},4\n2,3,{no},5\n");
        assert_refused(&rows, "cost=c directed", &["line 3", "`one_way: oneway`"]);
        assert_reads(&rows, "cost=c one-way=oneway", "1: 0 4 9, 2: - 0 5, 3: - 5 0");
    }
}

#[test]
fn a_weight_in_an_edges_own_tag_is_an_attribute() {
    let edge = |more: &str| graphml(ONE_WAY, &format!("<edge source='p' target='q' {more}/>"));
    assert_refused(edge("weight='3'"), "", &["line 6", "`cost: weight`", "unweighted"]);
    assert_reads(edge("weight='3'"), "cost=weight", "p: 0 3, q: - 0");
    assert_reads(edge("weight='3'"), "unweighted", "p: 0 1, q: - 0");
    assert_refused(edge("weight='3'"), "cost=miles", &["no attribute", "`weight`"]);
    let no_costs = "id='7' sourceport='1' targetport='2' label='&e;' xmlns:time='urn:time'";
    assert_reads(edge(no_costs), "", "p: 0 1, q: - 0");
    let twice = "<edge source='p' target='q' km='3'><data key='a'>4</data></edge>";
    assert_refused(graphml(ONE_WAY, twice), "cost=km", &["two costs"]);
}

#[test]
fn a_bad_row_of_a_graph_is_no_bad_query() {
    let in_file = read("u,v,c\n1,2,4\n2,3,-1\n", "cost=c directed").unwrap_err();
    assert_eq!(in_file.to_string(), "f, line 3: the cost `-1` is negative");
    assert!(in_file.remedy().is_some());
    let not_text = || Input::from_reader("list", &b"a\n\xff\n"[..]);
    for error in [
        in_file,
        Edges::default().push_with_cost(1, 2, -1).unwrap_err(),
        Import::default().read_matrix(2, [0, -1, 1, 0]).unwrap_err(),
        NodeList::of([1, 1]).unwrap_err(),
        NodeList::read(not_text()).unwrap_err(),
        NodeSet::read(not_text()).unwrap_err(),
    ] {
        assert!(matches!(error, Error::BadGraphRow { .. }), "{error:?}");
        assert!(!error.is_about_a_query());
    }
}

#[test]
fn a_marker_is_no_edge_but_its_ends_are_nodes() {
    let rows = "u,v,c\n1,2,4\n2,3,9999\n3,1,9.999e3\n";
    assert_reads(rows, "directed cost=c no-edge=9999", "1: 0 4 -, 2: - 0 -, 3: - - 0");
    assert_refused(
        "u,v,c\n1,2,-1\n2,3,-2\n",
        "directed cost=c no-edge=-1",
        &["line 3", "negative"],
    );
    assert_refused("1 2\n", "directed no-edge=-1", &["`no_edge` needs `cost`"]);
    assert_refused("0 1\n1 0\n", "matrix no-edge=-1", &["leave out `no_edge`"]);
    let edge = graphml(ONE_WAY, "<edge source='p' target='q'><data key='a'>NaN</data></edge>");
    assert_reads(edge, "cost=km no-edge=NaN", "p: 0 -, q: - 0");
}

#[test]
fn no_weight_in_graphml_vanishes() {
    let edge = |key: &str, value: &str| {
        let data = format!("<data key='{key}'>{value}</data>");
        graphml(ONE_WAY, &format!("<edge source='p' target='q'>{data}</edge>"))
    };
    // The key `c` is declared for nodes, and `m` not at all.
    for (key, name, value) in
        [("c", "km", "2.5"), ("m", "m", "2.5"), ("a", "km", "0x1.4p+1"), ("a", "km", "0XAP-2")]
    {
        assert_refused(edge(key, value), "", &[&format!("`cost: {name}`")]);
        assert_reads(edge(key, value), &format!("cost={name}"), "p: 0 2.5, q: - 0");
        assert_reads(edge(key, value), "unweighted", "p: 0 1, q: - 0");
    }
    assert_refused(edge("a", "-0x1p+0"), "cost=km", &["negative"]);
    assert_refused(edge("a", "0x1p+9999"), "cost=km", &["not a number"]);
    assert_refused(edge("edgeWeight", "heavy"), "", &["`edgeWeight`", "unweighted"]);
    assert_refused("p q {'weight': tensor(3)}\n", "directed", &["`weight`", "unweighted"]);
}

#[test]
fn graphml_that_declares_nodes_must_declare_all() {
    let body = "<node id='p'/>\n<edge source='p' target='q'/>";
    assert_refused(graphml(ONE_WAY, body), "", &["line 7", "`q`", "no node"]);
    assert_reads(graphml(ONE_WAY, &format!("{body}<node id='q'/>")), "", "p: 0 1, q: - 0");
}

#[test]
fn an_attribute_names_the_nodes() {
    let named = |first: &str, second: &str| {
        let node = |id, name| format!("<node id='{id}'><data key='c'>{name}</data></node>\n");
        let edge = "<edge source='n1' target='n0'/>\n".to_owned();
        graphml(ONE_WAY, &(edge + &node("n0", first) + &node("n1", second)))
    };
    assert_reads(named("A &amp; B", " C "), "name=km", "A & B: 0 -, C: 1 0");
    assert_reads(named("9", "4"), "name=KM", "4: 0 1, 9: - 0");
    assert_reads(named("A", "B"), "name=km nodes=B,C,A", "B: 0 - 1, C: - 0 -, A: - - 0");
    assert_refused(named("A", "A"), "name=km", &["line 8", "`A`", "line 7"]);
    assert_refused(named("A", ""), "name=km", &["line 8", "empty"]);
    assert_refused(named("A", "&e;"), "name=km", &["line 8", "entity"]);
    assert_refused(named("A", "B"), "name=code", &["no attribute of the nodes", "`km`"]);
    assert_refused(graphml(ONE_WAY, "<node id='p'/>"), "name=km", &["has no `km`"]);
    assert_refused(graphml(ONE_WAY, "<edge source='p' target='q'/>"), "name=km", &["no node"]);
    assert_refused("1 2\n", "name=km", &["leave out `node_name`"]);
}

#[test]
fn a_matrix_may_hold_true_and_false() {
    assert_reads("False,True\nFalse,False\n", "matrix", "0: 0 1, 1: - 0");
    assert_reads(",x,y\nx,FALSE,FALSE\ny,TRUE,FALSE\n", "matrix", "x: 0 -, y: 1 0");
}

#[test]
fn a_folder_with_outdated_files_is_refused() {
    let folder = Folder::with_table(20);
    let fresh = "rm -rf t && mkdir -p t/data/y=1 && hideseek-lookup 1 2 -o t/data/y=1/a.parquet";
    let commit = |removed: &str| {
        format!(
            "cd t/data/y=1 && touch _started_7 && echo '{{\"removed\":[\"{removed}\"]}}' > _committed_7"
        )
    };
    for (making, word) in [
        ("mkdir t/_delta_log", "Delta"),
        ("mkdir t/.hoodie", "Hudi"),
        ("mkdir t/metadata && touch t/metadata/v1.metadata.json", "Iceberg"),
        ("touch t/data/y=1/_started_7", "not committed"),
        (&commit("a.parquet"), "outdated"),
    ] {
        folder.stdout(&format!("{fresh} && {making}"));
        folder.assert_fails("hideseek-lookup -i t/data", 1, &[word]);
        folder.assert_fails("cd t/data/y=1 && hideseek build --graph . --directed", 1, &[word]);
    }
    folder.stdout(&format!("{fresh} && mkdir t/metadata && {}", commit("vacuumed.parquet")));
    folder.stdout("hideseek-lookup -i t/data");
}
