//! Runs the commands that the README shows, and compares what they print.

use std::fs;

use crate::support::{Folder, in_repo};

#[test]
fn the_readme_commands_do_what_it_says() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(in_repo("data"), folder.path("data")).unwrap();
    let readme = fs::read_to_string(in_repo("README.md")).unwrap();
    let blocks = readme.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(examples.len() >= 6);
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        // Cargo has built these very binaries, and would wait for the test run that it is in.
        let command = command.replace("cargo run --release -- ", "hideseek ");
        let command =
            command.replace("cargo run --release --bin hideseek-lookup", "hideseek-lookup");
        assert_eq!(folder.stdout(&command).trim_end(), shown.trim_end(), "{command}");
    }
    let answers = fs::read_to_string(in_repo("data/queries/answers.csv")).unwrap();
    assert_eq!(folder.stdout("hideseek-lookup --input data/queries/sample.csv"), answers);
}
