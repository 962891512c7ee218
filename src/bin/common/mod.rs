//! What the two binaries share: common options, the progress bar, Ctrl-C and the exit status.

pub mod terminal;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use clap_complete::Shell;
use hideseek::{Field, Format, Output, Table};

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

/// Where answers go, and in what form.
#[derive(clap::Args)]
pub struct OutputOptions {
    /// Write to this file, which appears whole or not at all [default: standard output]
    #[arg(id = "output", short, long, value_name = "FILE")]
    path: Option<PathBuf>,

    /// The format to write [default: by the extension of --output]
    #[arg(long)]
    format: Option<Format>,

    /// What to write for each pair [default: distance,ways]
    #[arg(long, value_delimiter = ',')]
    pub fields: Vec<Field>,
}

impl OutputOptions {
    /// The file, unless the output is standard output.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref().filter(|&path| path != Path::new("-"))
    }

    pub fn format(&self, default: Format) -> hideseek::Result<Format> {
        let format = match (self.format, self.path()) {
            (None, Some(path)) => Format::of_path(path)?.unwrap_or(default),
            (format, _) => format.unwrap_or(default),
        };
        if matches!(format, Format::Parquet | Format::Npy) && !self.leaves_terminal_free() {
            return Err(hideseek::Error::Invalid(
                "that format is binary; name a file with --output".to_owned(),
            ));
        }
        Ok(format)
    }

    pub fn open(&self) -> hideseek::Result<Output> {
        self.path().map_or(Ok(Output::stdout()), Output::create)
    }

    /// Whether a progress bar can be drawn without answers scrolling through it.
    pub fn leaves_terminal_free(&self) -> bool {
        self.path().is_some() || !io::stdout().is_terminal()
    }
}

pub fn print_completions<Cli: clap::CommandFactory>(shell: Shell) -> anyhow::Result<()> {
    let (mut command, mut script) = (Cli::command(), Vec::new());
    let name = command.get_name().to_owned();
    // The generator panics where it cannot write, so it writes to memory.
    clap_complete::generate(shell, &mut command, name, &mut script);
    Ok(io::stdout().write_all(&script)?)
}

#[derive(clap::Args)]
pub struct Threads {
    /// The number of threads [default: one for each core]
    #[arg(id = "threads", long, value_name = "T", value_parser = thread_count())]
    pub count: Option<usize>,
}

pub fn thread_count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=hideseek::THREAD_LIMIT as u64)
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
