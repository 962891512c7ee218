//! Tables that live in memory.

use std::fs;

use hideseek::{Build, Coverage, Error, Generator, LayoutChoice, Limit, NodeSet, Table};

use crate::support::{Folder, classic};

fn generated(generator: Generator) -> Build {
    Build { graph: Some(generator.generate(1).unwrap()), ..Build::default() }
}

#[test]
fn a_table_in_memory_has_the_bytes_of_its_file() {
    let roads = generated(Generator::Roads(9));
    let builds = [
        classic(500),
        generated(Generator::Kron(5)),
        generated(Generator::Kron(10)),
        Build { layout: LayoutChoice::Labels, ..roads.clone() },
        Build { layout: LayoutChoice::Search, ..roads.clone() },
        Build { layout: LayoutChoice::Landmarks, ..generated(Generator::Kron(8)) },
        Build { targets: NodeSet::of([7, 3, 7]), counts: false, ..roads.clone() },
        roads,
    ];
    assert!(builds.iter().any(Build::is_tiny) && !builds.iter().all(Build::is_tiny));
    for build in builds {
        let (folder, table) = (Folder::new(), build.in_memory(&()).unwrap());
        let bytes = folder.bytes_of(&Build { threads: Some(2), ..build });
        assert!(table.is_in_memory() && table.as_bytes() == Some(&bytes[..]));
        Table::from_bytes(bytes.clone()).unwrap().verify(Coverage::Full, &()).unwrap();
        table.save(folder.path("saved"), false).unwrap();
        assert!(fs::read(folder.path("saved")).unwrap() == bytes);
    }
}

#[test]
fn saving_replaces_only_what_a_build_would() {
    let (folder, table) = (Folder::with_table(50), classic(40).in_memory(&()).unwrap());
    folder.write("notes", "mine");
    for (name, force) in [("hideseek.table", false), ("notes", true)] {
        assert!(matches!(table.save(folder.path(name), force), Err(Error::WouldReplace { .. })));
    }
    table.save(folder.table_path(), true).unwrap();
    assert_eq!(Table::open(folder.table_path()).unwrap().max(), 40);
}

#[test]
fn a_table_in_memory_heeds_the_size_limit() {
    let outcome = Build { size_limit: 1000, ..generated(Generator::Kron(8)) }.in_memory(&());
    assert!(matches!(outcome, Err(Error::TooLarge { limit: Limit::Size(1000), .. })));
}
