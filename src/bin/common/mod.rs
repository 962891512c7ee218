//! What the two binaries share: common options, the progress bar, Ctrl-C and the exit status.

pub mod terminal;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use hideseek::Table;

/// The status that a shell gives a program which Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct TableOption {
    /// The table file
    #[arg(short = 't', long = "table", value_name = "FILE", global = true)]
    #[arg(env = "HIDESEEK_TABLE", default_value = "hideseek.table")]
    pub path: PathBuf,
}

impl TableOption {
    pub fn open(&self) -> hideseek::Result<Table> {
        Table::open(&self.path)
    }
}

pub fn thread_count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1024)
}

/// Prints a line on standard error. Unlike `eprintln!`, it cannot panic.
pub fn note(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Reports a failure, and turns the outcome into an exit status.
pub fn exit_status(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if let Some(hideseek::Error::Cancelled) = error.downcast_ref() {
        return ExitCode::from(INTERRUPTED);
    }
    note(format_args!("error: {error:#}"));
    match error.downcast_ref() {
        Some(hideseek::Error::Invalid(_)) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}
