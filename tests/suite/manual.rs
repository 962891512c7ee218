//! Runs the commands that the README and the guides show, and compares what they print.

use std::fs;
use std::path::Path;

use crate::support::{Folder, in_repo};

/// Runs each command of a page's `console` blocks, and returns how many there were.
fn follow(page: &Path, folder: &Folder) -> usize {
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    // Each command gets a new shell, so the page's variables are set again for it.
    let mut exports = String::new();
    for example in &examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        if command.starts_with("export ") {
            exports += &format!("{command}; ");
        }
        // Cargo has built these very binaries, and would wait for the test run that it is in.
        let command = command.replace("cargo run --release -- ", "hideseek ");
        let command =
            command.replace("cargo run --release --bin hideseek-lookup", "hideseek-lookup");
        let printed = folder.stdout(&format!("{exports}{command}"));
        assert_eq!(printed.trim_end(), shown.trim_end(), "{}: {command}", page.display());
    }
    examples.len()
}

/// A reader stays in one folder, so no page's table may stand in the way of another's.
#[test]
fn every_page_does_what_it_shows() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(in_repo("data"), folder.path("data")).unwrap();
    assert!(follow(&in_repo("README.md"), &folder) >= 6);
    let answers = fs::read_to_string(in_repo("data/queries/answers.csv")).unwrap();
    assert_eq!(folder.stdout("hideseek-lookup --input data/queries/sample.csv"), answers);

    let files = fs::read_dir(in_repo("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages = Vec::from_iter(files.filter(|it| it.extension().is_some_and(|it| it == "md")));
    pages.sort();
    assert!(pages.iter().map(|page| follow(page, &folder)).sum::<usize>() >= 40);
}
