//! The writers take any columns, under any names.

use super::*;
use crate::Build;

fn printed(format: Format) -> String {
    let table = Build { max: 9, ..Build::default() }.in_memory(&()).unwrap();
    let cents = Scale { places: 2, may_be_missing: true, largest: None };
    let lists = |items| Values::Lists { items: Box::new(items), ends: vec![2, 2] };
    let columns = vec![
        Column::new("node", Values::Nodes(vec![3, 4])),
        Column::new("jobs, \"all\"", Values::Floats(vec![0.5, 2.0])),
        Column::new("toll", Values::Decimals(vec![150, Values::MISSING], cents)),
        Column::new("street", Values::Texts(vec!["a,b".into(), "c".into()])),
        Column::new("ids", lists(Values::Integers(vec![-1, 7]))),
        Column::new("names", lists(Values::Texts(vec!["x y".into(), "z".into()]))),
    ];
    let schema = Schema::new(&table, format, columns.clone(), false);
    let mut text = style::Style::of(&schema).unwrap().header(&schema);
    match schema.encode(columns, &KeptRows::default()).unwrap() {
        Encoded::Text(rows) => text.extend(rows),
        #[cfg(feature = "parquet")]
        Encoded::Columns(_) => panic!("the format is text"),
    }
    String::from_utf8(text).unwrap()
}

#[test]
fn names_and_text_are_quoted_in_csv() {
    let expected = r#"node,"jobs, ""all""",toll,street,ids,names
3,0.5,1.5,"a,b",-1 7,"[""x y"",""z""]"
4,2.0,,c,,[]
"#;
    assert_eq!(printed(Format::Csv), expected);
}

#[test]
fn names_and_text_are_escaped_in_json() {
    let expected = r#"{"node":3,"jobs, \"all\"":0.5,"toll":1.5,"street":"a,b","ids":[-1,7],"names":["x y","z"]}
{"node":4,"jobs, \"all\"":2.0,"toll":null,"street":"c","ids":[],"names":[]}
"#;
    assert_eq!(printed(Format::Jsonl), expected);
}
