//! What the two binaries share: common options, the progress bar, signals and the exit status.

#[cfg(unix)]
mod limits;
pub mod queries;
pub mod signals;
pub mod terminal;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap_complete::Shell;
use hideseek::{Choice, Error, Field, Format, Output, Setting, Table};

pub const STDOUT: &str = "/dev/stdout";
/// The place in the help of an option that follows a command's own.
const LATE: usize = 900;

#[derive(clap::Args)]
pub struct TableOption {
    /// The table: the file, or folder of parts, that `hideseek build` writes
    #[arg(short = 't', long = "table", value_name = "FILE", global = true, display_order = LATE)]
    #[arg(env = "HIDESEEK_TABLE", hide_env_values = true, default_value = "hideseek.table")]
    pub path: PathBuf,
}

impl TableOption {
    pub fn open(&self) -> hideseek::Result<Table> {
        signals::report_cut_table(&self.path);
        Table::open(&self.path)
    }
}

const FIELDS: &str = "\
What to write for each pair, with commas between [default: distance,ways,second_cost, as far as \
the table has them]

distance     The cost of a fastest route
ways         How many routes are fastest
second_cost  The least --second-cost among those routes
route        The nodes of one fastest route
next         That route's second node
edges        That route's edges, by their --edge-id
moves        That route's moves, on the number line";

/// Where answers go, and in what form.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Write to this file [default: standard output]
    ///
    /// The file appears only once it is complete.
    #[arg(id = "output", short, long, value_name = "FILE")]
    path: Option<PathBuf>,

    /// The format to write [default: by the extension of --output, or csv]
    ///
    /// `judge` is each value on a line of its own, with no header. `npy` is a NumPy matrix of one
    /// field, which only `hideseek export` writes.
    #[arg(long, value_parser = choice::<Format>())]
    format: Option<Format>,

    /// What to write for each pair, with commas between [default: distance,ways,second_cost, as far
    /// as the table has them]
    #[arg(long, value_delimiter = ',', value_parser = choice::<Field>(), long_help = FIELDS)]
    pub fields: Vec<Field>,

    /// In CSV and TSV, write text such as =A1 as it is [default: put a ' before it, so that no
    /// spreadsheet runs it as a formula]
    #[arg(long, hide_short_help = true)]
    pub verbatim: bool,
}

impl OutputOptions {
    /// The file, unless the output is standard output.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// The format that the option or the file's extension names.
    pub fn asked_format(&self) -> hideseek::Result<Option<Format>> {
        match (self.format, self.path()) {
            (None, Some(path)) => Format::of_path(path),
            (format, _) => Ok(format),
        }
    }

    pub fn format(&self, default: Format) -> hideseek::Result<Format> {
        let format = self.asked_format()?.unwrap_or(default);
        if matches!(format, Format::Parquet | Format::Npy) && !self.leaves_terminal_free() {
            return Err(misuse("a terminal cannot show Parquet or npy; name a file with --output"));
        }
        Ok(format)
    }

    pub fn open(&self) -> hideseek::Result<Output> {
        let Some(path) = self.path() else { return Ok(Output::stdout()) };
        signals::cancel_on_signals();
        Output::create(path)
    }

    /// The file, which for standard output is wherever the shell has pointed that.
    #[allow(dead_code, reason = "a lookup compares its output with the input that it has open")]
    pub fn location(&self) -> &Path {
        self.path().unwrap_or(Path::new(STDOUT))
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
    /// How many threads to use [default: one for each core]
    #[arg(id = "threads", long, value_name = "T", value_parser = thread_count(), help_heading = None)]
    pub count: Option<usize>,
}

pub fn thread_count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=hideseek::THREAD_LIMIT as u64)
}

/// Reads one of the names of `T`.
pub fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|&(name, _)| name))
        .try_map(|name| T::named(&name).ok_or("unknown name"))
}

/// An error that ends the program as wrong usage does.
pub fn misuse(cause: impl Into<String>) -> Error {
    Error::Invalid { cause: cause.into(), remedy: None }
}

/// The message for an error, with its settings as flags.
pub fn worded(error: &Error) -> String {
    error.worded(spelled)
}

/// A setting as it is typed.
pub fn spelled(setting: &Setting) -> String {
    let flag = |name: &str| format!("--{}", name.replace('_', "-"));
    match setting {
        Setting::Named(name) | Setting::On(name) => flag(name),
        Setting::Off("directed") => flag("undirected"),
        Setting::Off(name) => flag(&format!("no-{name}")),
        Setting::To(name, value) => format!("{} {}", flag(name), shell_word(value)),
        Setting::Job(name) => format!("`hideseek {name}`"),
        Setting::Part(part, folder) => {
            let folder = shell_word(&folder.to_string_lossy());
            format!("`hideseek build --part {part} --table={folder}`")
        }
        other => other.to_string(),
    }
}

/// The text as one word that a shell takes literally.
pub fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "/._-,=@".contains(c)) {
        return text.to_owned();
    }
    if text.contains(char::is_control) {
        // A terminal would act on these, so the shell has to make them.
        let octal: String = text.bytes().map(|byte| format!(r"\{byte:03o}")).collect();
        return format!(r#""$(printf '{octal}')""#);
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The library turns a panic over a damaged Parquet file into an error, which says enough.
fn hide_caught_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !hideseek::is_panic_caught() {
            print(panic);
        }
    }));
}

/// Prints a line on standard error. Unlike `eprintln!`, it cannot panic.
pub fn note(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Runs a program, reports its failure, and turns the outcome into an exit status.
pub fn run(program: impl FnOnce() -> anyhow::Result<()>) -> ExitCode {
    #[cfg(unix)]
    limits::heed();
    hide_caught_panics();
    let Err(error) = program() else { return ExitCode::SUCCESS };
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let own = error.downcast_ref();
    if let Some(Error::Cancelled) = own {
        return ExitCode::from(signals::interrupted_status());
    }
    note(format_args!("error: {}", own.map_or_else(|| format!("{error:#}"), worded)));
    ExitCode::from(if let Some(Error::Invalid { .. }) = own { 2 } else { 1 })
}

// Loading the unwinder as a shared library would be a twelfth of the time of one query.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "it names a library, and declares nothing")]
#[link(name = "gcc_eh", kind = "static")]
unsafe extern "C" {}
