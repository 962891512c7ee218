//! A build that is ready to run, and the report on it.

use std::fmt;
use std::io::Write;
use std::time::{Duration, Instant};

use super::job::Job;
use super::parts::{PartsBuild, Replacement};
use crate::error::{Error, Result, Uncounted};
use crate::output::Output;
use crate::search::{Kernel, SimdLevel};
use crate::support::progress::Progress;
use crate::table::build::{Estimate, Request};
use crate::table::{Storage, Table};

/// A build that has passed every check, and has only the long part left.
pub struct Plan {
    pub(super) destination: Destination,
    pub(super) started: Instant,
}

pub(super) enum Destination {
    File(Box<Job>, Output),
    Folder(Box<PartsBuild>),
    /// A folder that holds another table.
    Replacement(Box<Job>, Box<Replacement>),
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("estimate", &self.estimate()).finish()
    }
}

/// What a build did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The number of pairs stored.
    pub pairs: u64,
    /// The size of the file, or of the folder so far.
    pub bytes: u64,
    /// The time from the first check to the rename.
    pub elapsed: Duration,
    /// The kernel that did the most. Never [`Kernel::Auto`].
    pub kernel: Kernel,
    /// The SIMD level that the kernel ran with.
    pub simd: SimdLevel,
    /// The threads that searched. Where memory is short, they are fewer than were asked for. If no
    /// part needed a search, this is 0 and `kernel` means nothing.
    pub threads: usize,
    /// How the answers are stored.
    pub storage: Storage,
    /// Why the table holds no ways, if they were wanted.
    pub uncounted: Option<Uncounted>,
    /// About how long one thread takes for a pair, in a layout that answers by searching.
    pub search_time: Option<Duration>,
    /// How many parts this build made, if the table is a folder.
    pub parts_built: Option<u32>,
}

impl Plan {
    /// What the build is expected to take. Parts that are there already take nothing.
    pub fn estimate(&self) -> Estimate {
        match &self.destination {
            Destination::File(job, _) | Destination::Replacement(job, _) => {
                job.estimate_of_wanted_parts()
            }
            Destination::Folder(parts) => match &parts.job {
                Some(job) => job.estimate_of_wanted_parts(),
                None => Estimate {
                    bytes: 0,
                    memory: 0,
                    time: Duration::ZERO,
                    kernel: Kernel::Queue,
                    storage: parts.plan.storage(),
                    grows_with_pairs: false,
                },
            },
        }
    }

    /// Searches, writes the table, compares it with plain searches and gives it its name.
    pub fn run(self, progress: &dyn Progress) -> Result<Report> {
        let report = |request: &Request, job: Option<&Job>, table: &Table| {
            let (kernel, simd) =
                job.map_or((Kernel::Queue, request.simd), |job| job.build.kernel());
            Report {
                // The table is in place by now, so a failure here is no failure of the build.
                search_time: table.time_of_pair_search().ok().flatten(),
                pairs: request.contents.pairs(),
                bytes: table.bytes(),
                elapsed: self.started.elapsed(),
                kernel,
                simd,
                threads: job.map_or(0, |job| job.build.workers().count()),
                storage: table.storage(),
                uncounted: table.uncounted(),
                parts_built: None,
            }
        };
        let PartsBuild { asked, plan, missing, job } = match self.destination {
            Destination::File(mut job, output) => {
                let table = write_file(&mut job, output, progress)?;
                return Ok(report(&job.request, Some(&job), &table));
            }
            Destination::Folder(parts) => parts.run(progress)?,
            Destination::Replacement(job, replacement) => replacement.run(*job, progress)?,
        };
        let parts_built = Some(missing.len() as u32);
        Ok(Report { parts_built, ..report(&asked.request, job.as_ref(), &plan) })
    }
}

fn write_file(job: &mut Job, mut output: Output, progress: &dyn Progress) -> Result<Table> {
    let path = output.path().to_owned();
    let (failed, planned_ways) = (Error::io("write", &path), job.request.contents.ways);
    // A device or pipe cannot be read back, so the table is made in a temporary file and then copied.
    let temporary =
        output.file().is_none().then(tempfile::tempfile).transpose().map_err(&failed)?;
    let table = job.fill(temporary.as_ref().or(output.file()), &path, progress)?.table;
    job.check(&table, progress)?;
    if let Some(bytes) = temporary.and(table.as_bytes()) {
        output.write_all(bytes).map_err(&failed)?;
    }
    progress.step(0)?;
    job.tell_of_dropped_ways(planned_ways, &mut output)?;
    output.commit().map(|()| table)
}
