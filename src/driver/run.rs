//! The long part of a build, and its report.

use std::io::Write;
use std::time::{Duration, Instant};

use super::job::Job;
use super::parts::PartsBuild;
use super::replacement::Replacement;
use super::request::{Estimate, Request};
use crate::error::{Error, Result};
use crate::output::Output;
use crate::search::{Kernel, SimdLevel};
use crate::support::progress::Progress;
use crate::table::{Storage, Table, Uncounted};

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

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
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
    /// The SIMD level that it ran with.
    pub simd: SimdLevel,
    /// The threads that searched, which is fewer than were asked for where memory is short. It is
    /// 0 where no part needed a search, and the kernel then means nothing.
    pub threads: usize,
    /// How the answers are stored.
    pub storage: Storage,
    /// Why the table holds no ways, if they were wanted.
    pub uncounted: Option<Uncounted>,
    /// The number of parts that it built.
    pub parts_built: Option<u32>,
}

impl Plan {
    /// What the build is expected to take. Parts that are there already take nothing.
    pub fn estimate(&self) -> Estimate {
        match &self.destination {
            Destination::File(job, _) => job.estimate,
            Destination::Replacement(job, _) => job.wanted_estimate(),
            Destination::Folder(parts) => {
                let (kernel, storage) = (Kernel::Queue, parts.plan.storage());
                let nothing =
                    Estimate { bytes: 0, memory: 0, time: Duration::ZERO, kernel, storage };
                parts.job.as_ref().map_or(nothing, Job::wanted_estimate)
            }
        }
    }

    /// Searches, writes the table, compares it with plain searches and gives it its name.
    pub fn run(self, progress: &dyn Progress) -> Result<Report> {
        let report = |request: &Request, job: Option<&Job>, table: &Table| {
            let (kernel, simd) = job.map_or((Kernel::Queue, request.simd), |job| job.work.kernel());
            Report {
                pairs: request.contents.pairs(),
                bytes: table.bytes(),
                elapsed: self.started.elapsed(),
                kernel,
                simd,
                threads: job.map_or(0, |job| job.pool.count()),
                storage: table.storage(),
                uncounted: table.uncounted(),
                parts_built: None,
            }
        };
        let PartsBuild { asked, plan, missing, job } = match self.destination {
            Destination::File(mut job, output) => {
                let table = write(&mut job, output, progress)?;
                return Ok(report(&job.request, Some(&job), &table));
            }
            Destination::Folder(parts) => parts.run(progress)?,
            Destination::Replacement(job, replacement) => replacement.run(*job, progress)?,
        };
        let parts_built = Some(missing.len() as u32);
        Ok(Report { parts_built, ..report(&asked.request, job.as_ref(), &plan) })
    }
}

fn write(job: &mut Job, mut output: Output, progress: &dyn Progress) -> Result<Table> {
    let path = output.path().to_owned();
    let failed = Error::io("write", &path);
    // A device or pipe cannot be read back, so the table goes there once it is complete.
    let spare = output.file().is_none().then(tempfile::tempfile).transpose().map_err(&failed)?;
    let table = job.fill(spare.as_ref().or(output.file()), &path, progress)?.table;
    job.check(&table, progress)?;
    if let Some(bytes) = spare.and(table.as_bytes()) {
        output.write_all(bytes).map_err(&failed)?;
    }
    progress.step(0)?;
    output.will_hold(&job.request.contents)?;
    output.commit().map(|()| table)
}
