//! Runs and times programs in a scratch folder.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use tempfile::TempDir;
use wait4::Wait4;

/// Every figure is for this many threads.
pub const THREADS: f64 = 2.0;

pub struct Lab {
    folder: TempDir,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// The peak of resident memory, mapped files included.
    pub megabytes: f64,
}

impl Lab {
    /// Compiles the baselines, and builds the default table.
    pub fn new() -> Self {
        let lab = Self { folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap() };
        let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/baselines");
        let baselines = std::env::var_os("HIDESEEK_BASELINES").map_or(own, PathBuf::from);
        for name in ["textbook", "formula", "graph"] {
            let source = std::path::absolute(baselines.join(name).with_extension("cpp")).unwrap();
            cost(lab.command(&format!("g++ -O3 -march=native -o {name}")).arg(source));
        }
        lab.run("hideseek build");
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Copies the real graph `name` from the folder `HIDESEEK_GRAPHS`, if it is there.
    pub fn fetch(&self, name: &str) -> bool {
        let folder = std::env::var_os("HIDESEEK_GRAPHS").map(PathBuf::from).unwrap_or_default();
        fs::copy(folder.join(name), self.path(name)).is_ok()
    }

    pub fn write(&self, name: &str, lines: impl Iterator<Item = String>) {
        let mut file = BufWriter::new(File::create(self.path(name)).unwrap());
        lines.for_each(|line| writeln!(file, "{line}").unwrap());
    }

    /// The command that `line` spells, with its output thrown away.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(match words.next().unwrap() {
            "hideseek" => env!("CARGO_BIN_EXE_hideseek").into(),
            "hideseek-lookup" => env!("CARGO_BIN_EXE_hideseek-lookup").into(),
            baseline @ ("textbook" | "formula" | "graph") => self.path(baseline),
            program => program.into(),
        });
        command
            .args(words)
            .current_dir(self.folder.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        // Cargo's library path would slow the start of every program.
        command
            .env("RAYON_NUM_THREADS", THREADS.to_string())
            .env_remove("HIDESEEK_TABLE")
            .env_remove("LD_LIBRARY_PATH");
        command
    }

    pub fn run(&self, line: &str) -> Cost {
        cost(&mut self.command(line))
    }

    /// The cost of a command, unless it fails or takes over `seconds`.
    pub fn try_within(&self, seconds: f64, line: &str) -> Option<Cost> {
        let command = self.command(line);
        let mut limited = self.command(&format!("timeout -s KILL {seconds}"));
        try_cost(limited.arg(command.get_program()).args(command.get_args()))
    }

    /// What the textbook search of all default sources would take, divided among the threads.
    pub fn textbook(&self) -> Cost {
        self.baseline("textbook 100000 100")
    }

    /// The seconds that a baseline prints, divided among the threads.
    pub fn baseline(&self, line: &str) -> Cost {
        let output = self.command(line).stdout(Stdio::piped()).output().unwrap();
        let seconds: f64 =
            String::from_utf8(output.stdout).unwrap().split(' ').next().unwrap().parse().unwrap();
        Cost { seconds: seconds / THREADS, megabytes: 0.0 }
    }

    pub fn megabytes(&self, name: &str) -> f64 {
        self.path(name).metadata().unwrap().len() as f64 / 1e6
    }
}

pub fn cost(command: &mut Command) -> Cost {
    try_cost(command).unwrap_or_else(|| panic!("{command:?} failed"))
}

fn try_cost(command: &mut Command) -> Option<Cost> {
    let started = Instant::now();
    let usage = command.spawn().and_then(|child| child.wait4()).unwrap();
    let (seconds, megabytes) = (started.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1e6);
    usage.status.success().then_some(Cost { seconds, megabytes })
}

/// Takes turns, so that noise falls on all alike. Gives each one's median time and highest memory.
pub fn side_by_side<const N: usize>(rounds: usize, rivals: [&dyn Fn() -> Cost; N]) -> [Cost; N] {
    let rounds: Vec<[Cost; N]> = (0..rounds).map(|_| rivals.map(|rival| rival())).collect();
    std::array::from_fn(|rival| {
        let mut costs: Vec<Cost> = rounds.iter().map(|round| round[rival]).collect();
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let megabytes = costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max);
        Cost { megabytes, ..costs[costs.len() / 2] }
    })
}

/// Seeded pairs with N below `sources` and K up to `max`.
pub fn random_pairs(sources: u32, max: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut random = ChaCha8Rng::seed_from_u64(1697);
    std::iter::repeat_with(move || {
        let mut below = |bound: u32| (random.next_u64() % u64::from(bound)) as u32;
        (below(sources), below(max + 1))
    })
}

pub fn report(figure: &str, value: impl Display) {
    println!("  {figure:<52} {value}");
}

/// Reports how many times faster `own` is than `other`.
pub fn report_faster(figure: &str, own: Cost, other: Cost) {
    report(
        figure,
        format_args!(
            "{:.2}x faster ({:.4} s against {:.4} s)",
            other.seconds / own.seconds,
            own.seconds,
            other.seconds
        ),
    );
}

/// Reports how many times as long `own` takes as `other`.
pub fn report_ratio(figure: &str, own: Cost, other: Cost) {
    report(
        figure,
        format_args!(
            "{:.2}x the time ({:.4} s against {:.4} s)",
            own.seconds / other.seconds,
            own.seconds,
            other.seconds
        ),
    );
}

pub fn report_megabytes(figure: &str, megabytes: f64) {
    report(figure, format_args!("{megabytes:.1} MB"));
}
