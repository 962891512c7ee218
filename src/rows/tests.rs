use std::io::Cursor;

use super::*;
use crate::support::random::Random;

/// Keeps each row as `line:cell|cell`, and each error as its message.
#[derive(Default)]
struct Listed(Vec<String>);

fn listed(line: u64, cells: &[Cell]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| String::from_utf8_lossy(&cell.text)).collect();
    format!("{line}:{}", cells.join("|"))
}

impl Sink for Listed {
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        self.0.push(listed(row.line, row.cells));
        Ok(())
    }

    fn doubtful_row(&mut self, _: &Row) -> Result<(), Fault> {
        Ok(())
    }

    fn bad_row(&mut self, error: Error) {
        self.0.push(error.to_string());
    }
}

fn input(text: impl Into<Vec<u8>>) -> Input {
    Input::from_reader("f", Cursor::new(text.into()))
}

fn read(text: &str, wanted: &Wanted, nodes: NodeKind) -> Result<(Shape, Vec<String>)> {
    let (shape, chunks) = open(input(text), wanted, nodes)?;
    let mut rows = Listed::default();
    for chunk in chunks {
        shape.read(&chunk?, &mut rows)?;
    }
    Ok((shape, rows.0))
}

/// The rows of an edge list, with its first row settled by the others.
fn edges(text: &str, wanted: &Wanted) -> Result<String> {
    let (shape, mut rows) = read(text, wanted, NodeKind::Unseen)?;
    if let Some(first) = &shape.first_row {
        let ends = rows.iter().flat_map(|row| row.split([':', '|']).skip(1).take(2));
        let nodes: Vec<&[u8]> = ends.map(str::as_bytes).collect();
        let is_row = first.is_row(|it| nodes.contains(&it), nodes.iter().all(|it| is_number(it)));
        if is_row.map_err(|fault| shape.error(first.line, fault))? {
            rows.insert(0, listed(first.line, &first.cells));
        }
    }
    Ok(rows.join(" "))
}

fn with_further(names: &[&str]) -> Wanted {
    let further = vec![names.iter().map(|&name| name.to_owned()).collect()];
    Wanted { further, ..Wanted::default() }
}

#[test]
fn edge_lists_are_read_by_their_names() {
    for (text, expected) in [
        ("p q\rq r\r", "1:p|q 2:q|r"),
        ("a b\nb c\n", "1:a|b 2:b|c"),
        ("% note\n%20 x#1\nx#1 y\n", "2:%20|x#1 3:x#1|y"),
        ("to,from\nNA,FR\n", "2:FR|NA"),
        (",source,target\n0,New York,\"Paris, \"\"TX\"\"\"\n", "2:New York|Paris, \"TX\""),
        ("# ToNode\tFromNode\n# more\n\n01\t2\n", "4:2|01"),
        ("1\t2\nSan Jose\t2\n", "1:1|2 2:San Jose|2"),
        ("V1,V2\n1,2\n", "2:1|2"),
        ("Edges\nsrc | dst\n----+----\n p | q\n(1 row)\n", "4:p|q"),
        ("u,v\np,q\n\nu,v\nq,\n", "2:p|q f, line 5: K is missing from `q,`"),
        ("{\"dst\":\"\\u00e9\",\"src\":9007199254740993}\n", "1:9007199254740993|é"),
    ] {
        assert_eq!(edges(text, &Wanted::default()).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_first_row_that_may_be_either_is_refused() {
    for text in ["left,right\np,q\n", "from,to\nto,be\n", "left,right\n1,2\n", "0,1\n1,2\n"] {
        let error = edges(text, &Wanted::default()).unwrap_err();
        assert!(error.to_string().contains("line 1: "), "{text}");
        assert_eq!(error.remedy().unwrap().settings()[0], crate::Setting::On("header"));
    }
    let told = |header| Wanted { header: Some(header), ..Wanted::default() };
    assert_eq!(edges("from,to\nto,be\n", &told(true)).unwrap(), "2:to|be");
    assert_eq!(edges("from,to\nto,be\n", &told(false)).unwrap(), "1:from|to 2:to|be");
    assert!(edges("#p q\nq r\n", &Wanted::default()).is_err());
}

#[test]
fn known_nodes_settle_the_first_row_at_once() {
    let rows = |text| read(text, &Wanted::default(), NodeKind::Named(&|name| name == b"end"));
    assert_eq!(rows("end typo\n").unwrap().1, ["1:end|typo"]);
    assert_eq!(rows("to from\np q\n").unwrap().1, ["2:q|p"]);
    assert!(rows("start end\n").is_err() && rows("p q\n").is_err());
}

#[test]
fn further_columns_do_not_count() {
    let by_number = Wanted { columns: Some(["2".into(), "3".into()]), ..with_further(&["4"]) };
    assert_eq!(edges("0 7 8 0.5\n", &by_number).unwrap(), "1:7|8|0.5");
    assert_eq!(edges("p 2 q\nq 3 r\n", &with_further(&["2"])).unwrap(), "1:p|q|2 2:q|r|3");
    assert_eq!(edges("x, Km, y\np, 2, q\n", &with_further(&["km"])).unwrap(), "2:p|q|2");
    let graded = "{\"n\":1,\"moves\":[\"x+1\"],\"k\":2}\n";
    assert_eq!(edges(graded, &with_further(&["route", "moves"])).unwrap(), "1:1|2|[\"x+1\"]");

    let counted = |wanted| read(",u,v,w\n", &wanted, NodeKind::Unseen).unwrap().0.columns.counted;
    assert_eq!([counted(Wanted::default()), counted(with_further(&["w"]))], [3, 2]);
}

#[cfg(feature = "parquet")]
#[test]
fn a_list_in_parquet_is_spelled_as_in_json() {
    use crate::{Field, Format, Lookup, Output, Table};
    let folder = tempfile::tempdir().unwrap();
    let (path, table) = (folder.path().join("a"), Table::open("data/golden/runs.table").unwrap());
    let lookup =
        Lookup { format: Format::Parquet, fields: vec![Field::Route], ..Lookup::default() };
    lookup.answer_all(&table, input("1 3\n4 4"), Output::create(&path).unwrap(), &(), Err).unwrap();
    let (shape, mut chunks) =
        open(Input::open(path).unwrap(), &with_further(&["route"]), NodeKind::Numbers).unwrap();
    let mut rows = Listed::default();
    shape.read(&chunks.next().unwrap().unwrap(), &mut rows).unwrap();
    assert_eq!(rows.0, ["1:1|3|[1,2,3]", "2:4|4|[4]"]);
}

#[test]
fn plain_lines_have_their_numbers() {
    let utf16 = "\u{feff}é\r\n\rb c\nlast".encode_utf16().flat_map(u16::to_le_bytes);
    let mut text = input(utf16.collect::<Vec<_>>()).text().unwrap();
    for (number, line) in (1..).zip(["é", "", "b c", "last"]) {
        assert_eq!(text.next_line().unwrap(), Some((number, line.as_bytes())));
    }
    assert_eq!(text.next_line().unwrap(), None);
}

/// Takes pairs up to `MAX`, by the short cut too if it may.
#[derive(Debug, Default)]
struct Pairs {
    takes_plain: bool,
    pairs: Vec<(u32, u32)>,
    general_rows: usize,
    errors: Vec<String>,
}

const MAX: u32 = 5_000_000;

impl Sink for Pairs {
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        let (n, k) = (row.cells[0].number()?, row.cells[1].number()?);
        if n.max(k) > MAX.into() {
            return Err("too large".into());
        }
        self.general_rows += 1;
        self.pairs.push((n as u32, k as u32));
        Ok(())
    }

    fn bad_row(&mut self, error: Error) {
        self.errors.push(error.to_string());
    }

    fn plain_pairs(&mut self) -> Option<(&mut Vec<(u32, u32)>, u32)> {
        self.takes_plain.then_some((&mut self.pairs, MAX))
    }
}

#[test]
fn the_plain_path_equals_the_general_one() {
    let mut random = Random::new(1);
    let mut below = |bound: usize| random.below(bound as u64) as usize;
    let mut plain_rows = 0;
    for _ in 0..3000 {
        let (delimiter, width) = (b" ,;\t"[below(4)], 2 + below(3));
        let mut text = Vec::new();
        for cell in 1..=width * 8 {
            let bound = 10usize.pow(below(9) as u32);
            text.extend(format!("{:01$}", below(bound), below(4)).bytes());
            let line_end: &[u8] = [&b"\n"[..], b"\r\n", b"\r"][below(3)];
            text.extend(if cell % width == 0 {
                line_end
            } else {
                std::slice::from_ref(&delimiter)
            });
        }
        for _ in 0..below(4) {
            let noise = b"0123456789 ,;\t\n\r\"#.-e/:\0\xb0\xff";
            text.insert(below(text.len()), noise[below(noise.len())]);
        }
        let columns = Columns { chosen: vec![below(width), below(width)], ..Columns::of_nothing() };
        let shape = Shape::new("f", Form::Delimited(Grid::bare(delimiter, width)), columns);
        let chunk = Chunk { text, line: 1, input_bytes: 0 };
        let [plain, general] = [true, false].map(|takes_plain| {
            let mut pairs = Pairs { takes_plain, ..Pairs::default() };
            shape.read(&chunk, &mut pairs).unwrap_or_else(|error| pairs.bad_row(error));
            pairs
        });
        plain_rows += general.general_rows - plain.general_rows;
        let shown = chunk.text.escape_ascii();
        assert_eq!((plain.pairs, plain.errors), (general.pairs, general.errors), "{shown}");
    }
    assert!(plain_rows > 3000, "the plain path took only {plain_rows} rows");
}
