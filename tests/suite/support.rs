//! Folders, tables and commands for the tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hideseek::{Build, Rules, Table};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

pub const HIDESEEK: &str = env!("CARGO_BIN_EXE_hideseek");
pub const LOOKUP: &str = env!("CARGO_BIN_EXE_hideseek-lookup");

pub fn in_repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The rows of a TSV file under `data`, without its header.
pub fn data_rows(name: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(in_repo("data").join(name)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

/// So many cases, the same on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(12851),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn classic(max: u32) -> Build {
    Build { max, force: true, ..Build::default() }
}

pub fn with_moves(moves: &str, ceiling: Option<u32>, max: u32) -> Build {
    Build { rules: Rules { moves: moves.parse().unwrap(), ceiling }, ..classic(max) }
}

/// An empty folder to work in.
pub struct Folder(TempDir);

/// What a program did.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds the classic `hideseek.table` for `max`.
    pub fn with_table(max: u32) -> Self {
        let folder = Self::new();
        folder.build(&classic(max));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn table_path(&self) -> PathBuf {
        self.path("hideseek.table")
    }

    pub fn build(&self, build: &Build) -> Table {
        build.run(self.table_path()).unwrap_or_else(|error| panic!("{build:?}: {error}"));
        Table::open(self.table_path()).unwrap()
    }

    /// The file that `build` writes.
    pub fn bytes_of(&self, build: &Build) -> Vec<u8> {
        self.build(build);
        fs::read(self.table_path()).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A program that runs here, with both binaries on its path.
    pub fn command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let binaries = Path::new(HIDESEEK).parent().unwrap().to_owned();
        let path =
            std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&inherited)))
                .unwrap();
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("PATH", path);
        command.env_remove("HIDESEEK_TABLE").env_remove("CARGO_MANIFEST_DIR");
        command
    }

    /// Runs a line of shell here.
    pub fn run(&self, line: &str) -> Ran {
        let output = self.command("sh").args(["-c", line]).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The standard output of a line that must succeed.
    #[track_caller]
    pub fn stdout(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "{line}: {}", ran.stderr);
        ran.stdout
    }

    /// Asserts that a line ends with `status`, and with a message that holds all of `words`.
    #[track_caller]
    pub fn assert_fails(&self, line: &str, status: i32, words: &[&str]) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(status), "{line}: {ran:?}");
        for word in words {
            assert!(ran.stderr.contains(word), "{line}: no `{word}` in: {}", ran.stderr);
        }
        ran
    }
}
