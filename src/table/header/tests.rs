//! Format 5: every layout survives it, and what a later release may add reads as newer.

use std::path::Path;

use super::sections::{Section, Sections};
use super::*;
use crate::table::layouts::Tag;
use crate::{Build, Generator, Table};

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/golden");

fn header_of(golden: &str) -> Header {
    let path = Path::new(GOLDEN).join(golden);
    Header::decode(&std::fs::read(&path).unwrap(), &path).unwrap().0
}

/// The header in format 5, after `change` to its sections.
fn changed(header: &Header, change: impl FnOnce(&mut Sections)) -> Vec<u8> {
    let mut sections: Sections = decoded(&sections::encode(header)).unwrap();
    change(&mut sections);
    sealed(FORMAT_VERSION, &encoded(sections))
}

type Change = fn(&mut Sections);

/// What a later release might do to a header, each with the words of the refusal.
fn additions() -> [(Change, &'static str); 5] {
    [
        (
            |it| {
                let toll = Section { tag: Tag(*b"TOLL"), fields: vec![1], array_lens: vec![8] };
                it.list.insert(3, toll);
            },
            "the section `TOLL`",
        ),
        (|it| (it.layout, it.list[4].tag) = (Tag(*b"NEXT"), Tag(*b"NEXT")), "the layout `NEXT`"),
        (|it| it.list[3].fields[1] = 9, "a form of the section `WAYS`"),
        (|it| it.list[2].array_lens.push(0), "a form of the section `ARCS`"),
        (|it| it.list[4].fields.push(0), "a form of the section `TILE`"),
    ]
}

#[test]
fn format_5_says_all_that_the_older_formats_do() {
    for golden in [
        "runs.table",
        "transposed.table",
        "graph-names.table",
        "graph-rectangle.table",
        "labels-directed.table",
        "parts/plan.hideseek",
        "parts/part-00001.hideseek",
    ] {
        let old = Header { file_len: u64::MAX, ..header_of(golden) };
        let bytes = Header { has_sections: true, ..old.clone() }.encode();
        let (new, len) = Header::decode(&bytes, golden.as_ref()).unwrap();
        assert_eq!((new.version(), len), (5, bytes.len()), "{golden}");
        assert_eq!(Header { has_sections: false, ..new }.encode(), old.encode(), "{golden}");
    }
}

#[test]
fn what_is_unknown_is_from_a_newer_release() {
    for (addition, words) in additions() {
        let error = Table::from_bytes(changed(&header_of("graph-names.table"), addition));
        let message = error.unwrap_err().worded(ToString::to_string);
        assert!(message.contains("from a newer release") && message.contains(words), "{message}");
    }
    let without_names = changed(&header_of("graph-names.table"), |it| drop(it.list.remove(1)));
    assert!(matches!(Table::from_bytes(without_names), Err(Error::Damaged { .. })));
}

#[test]
fn a_folder_from_a_newer_release_is_not_damaged_and_has_not_lost_its_plan() {
    let graph = Some(Generator::Roads(12).generate(1).unwrap());
    let build = Build { graph, parts: Some(2), ..Build::default() };
    for (addition, words) in additions() {
        for (newer_file, loses_plan) in [
            ("plan.hideseek", false),
            ("part-00001.hideseek", false),
            ("part-00001.hideseek", true),
        ] {
            let folder = tempfile::tempdir().unwrap();
            build.run(&folder).unwrap();
            let newer = changed(&header_of(&format!("parts/{newer_file}")), addition);
            std::fs::write(folder.path().join(newer_file), &newer).unwrap();
            if loses_plan {
                std::fs::remove_file(folder.path().join("plan.hideseek")).unwrap();
            } else {
                let reading = Table::open(&folder).and_then(|table| table.stats(&()));
                assert!(reading.unwrap_err().to_string().contains(words));
            }
            assert!(build.run(&folder).unwrap_err().to_string().contains(words));
            assert_eq!(std::fs::read(folder.path().join(newer_file)).unwrap(), newer);
            Build { force: true, ..build.clone() }.run(&folder).unwrap();
            assert!(Table::open(&folder).unwrap().missing_parts().is_empty());
        }
    }
}
