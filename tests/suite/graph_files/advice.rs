//! A refusal's advice, followed word for word, gives the right graph.

use super::{ONE_WAY, graphml};
use crate::support::Folder;

/// The message that refuses the graph `g`.
#[track_caller]
fn refusal(folder: &Folder, options: &str) -> String {
    folder.assert_fails(&format!("hideseek build --graph g {options}"), 1, &[]).stderr
}

/// The distance for `pair`, after a build that is refused and is then given the first option that
/// its message names, with that option's value.
#[track_caller]
fn distance_as_advised(folder: &Folder, options: &str, pair: &str) -> String {
    let message = refusal(folder, options);
    let words = message.split_whitespace().skip_while(|word| !word.starts_with("--"));
    let advice = Vec::from_iter(words.take(2)).join(" ");
    assert!(!advice.is_empty(), "{message}");
    let advice = advice.trim_end_matches(',');
    folder.stdout(&format!("hideseek build --force --graph g {options} {advice}"));
    folder.stdout(&format!("hideseek-lookup {pair} --fields distance")).trim().to_owned()
}

#[track_caller]
fn assert_advice_gives(cases: &[(&str, &str, &str, &str)]) {
    for (text, options, pair, distance) in cases {
        let folder = Folder::new();
        folder.write("g", text);
        assert_eq!(distance_as_advised(&folder, options, pair), *distance, "{text}");
    }
}

#[test]
fn a_flag_that_contradicts_the_direction_is_followed() {
    let (weighted, unweighted) = ("--directed --cost s", "--directed --unweighted");
    assert_advice_gives(&[
        ("from,to,is_bidirectional,s\np,q,1,7\nq,r,0,2\n", weighted, "q p", "7"),
        ("from,to,is_bidirectional,s\np,q,1,7\nq,r,0,2\n", "--cost s", "r p", "-1"),
        ("u,v,s,Directed\n1,2,7,TRUE\n2,3,2,FALSE\n", weighted, "3 2", "2"),
        ("u,v,oneway\n1,2,1\n2,3,0\n", unweighted, "3 2", "1"),
        ("u,v,oneway\n1,2,1\n2,3,0\n", unweighted, "2 1", "-1"),
        ("{\"u\":1,\"v\":2,\"s\":4,\"one_way\":false}\n", weighted, "2 1", "4"),
        ("p q {'s': 3, 'bidirectional': True}\n", weighted, "q p", "3"),
    ]);
}

#[test]
fn a_negative_or_missing_cost_may_be_no_edge() {
    let options = "--directed --cost s";
    assert_advice_gives(&[
        ("u,v,s\n1,3,-1\n1,2,4\n2,3,5\n3,1,-1.0\n", options, "1 3", "9"),
        ("u,v,s\n1,3,\n1,2,4\n2,3,5\n", options, "1 3", "9"),
        ("u,v,s\n1,2,4\n2,3,NA\n", options, "1 3", "-1"),
        ("u,v,s\n1,2,4\n2,3,-Inf\n", options, "1 3", "-1"),
        ("{\"u\":1,\"v\":2,\"s\":null}\n", options, "1 2", "-1"),
        ("p q {'s': None}\n", options, "p q", "-1"),
    ]);
}

#[test]
fn the_advised_columns_hold_the_ends() {
    let options = "--directed --cost d";
    assert_advice_gives(&[
        (
            ",geom_num,edge_id,from_id,from_lon,from_lat,to_id,to_lon,to_lat,d\n\
             1,1,1,70,0.5,0.5,80,0.6,0.6,4\n2,1,2,80,0.6,0.6,90,0.7,0.7,5\n",
            options,
            "70 90",
            "9",
        ),
        ("to_x,to_stop_id,from_x,from_stop_id,d\n1,q,2,p,4\n", options, "p q", "4"),
        ("id,node1,node2,d\n7,1,2,4\n", options, "1 2", "4"),
    ]);
    // These names do not show the ends, so an example could only mislead.
    let folder = Folder::new();
    folder.write("g", "id,head,tail,d\n7,1,2,4\n");
    assert!(refusal(&folder, options).contains("with --columns, by name"));
}

#[test]
fn a_title_is_skipped() {
    assert_advice_gives(&[
        ("Ferry report\nsource,target\nA,B\nB,C\n", "--directed", "A C", "2"),
        ("Ferry report\nsource target\n1 2\n2 3\n", "--directed", "1 3", "2"),
        ("Ferry report\nSpring season\n\nA,B\nB,C\n", "--directed", "A C", "2"),
        ("Ferries of the north\nfrom,to,km\nA,B,4\n", "--directed --cost km", "A B", "4"),
    ]);
}

#[test]
fn the_advised_attribute_is_a_cost_and_no_name() {
    let data =
        "<data key='n'>Elm Street</data><data key='lanes'>2</data><data key='length'>7</data>";
    let streets = graphml(ONE_WAY, &format!("<edge source='p' target='q'>{data}</edge>"));
    let list = "p q {'road': 'Elm Street', 'lanes': 2, 'length': 7}\n";
    for text in [&streets[..], list] {
        assert_advice_gives(&[(text, "--directed", "p q", "7")]);
        let folder = Folder::new();
        folder.write("g", text);
        assert!(!refusal(&folder, "--directed").contains("road"));
    }
    let fractions = "p q {'w': Fraction(1, 2)}\nq r {'w': Fraction(3, 4)}\n";
    assert_advice_gives(&[(fractions, "--directed", "p r", "1.25")]);
}

#[test]
fn a_table_of_nodes_is_cut_to_the_advised_column() {
    let folder = Folder::new();
    folder.write("g", "1 2\n");
    folder.write("table", "name,id,lat\nOslo,2,59.9\nRiga,3,56.9\nBern,1,46.9\n");
    let message = refusal(&folder, "--directed --nodes table");
    let (_, advice) = message.split_once("keep only column ").expect(&message);
    let (column, rest) = advice.split_once(' ').unwrap();
    assert!(rest.contains("leave out any header"));
    folder.stdout(&format!("tail -n +2 table | cut -d, -f{column} > list"));
    folder.stdout("hideseek build --graph g --directed --nodes list");
    assert_eq!(folder.stdout("hideseek info --nodes"), "2\n3\n1\n");
}

#[test]
fn a_partition_is_a_column() {
    let folder = Folder::with_table(20);
    for (partition, pair) in [("_w=2.5/side=a", "1 2"), ("_w=1e%2B1/side=b", "2 3")] {
        folder.stdout(&format!(
            "mkdir -p g/{partition} && hideseek-lookup {pair} -o g/{partition}/part.parquet"
        ));
    }
    assert_eq!(
        folder.stdout("hideseek-lookup -i g --fields distance --format csv").lines().count(),
        3
    );
    folder.stdout("hideseek build --force --graph g --directed --cost _w");
    assert_eq!(folder.stdout("hideseek-lookup 1 3"), "12.5\n1\n");

    folder.stdout("mv g/_w=2.5 g/oneway=false && mv g/_w=1e* g/oneway=true");
    assert_eq!(distance_as_advised(&folder, "--directed --unweighted", "2 1"), "1");
}
