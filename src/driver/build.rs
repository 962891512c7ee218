//! What a [`Build`] can do: write a file or a folder, make a table in memory, or only estimate.

use std::path::Path;
use std::time::{Duration, Instant};

use super::job::Job;
use super::options::Build;
use super::parts::{Folder, OtherPlan, PartsBuild, Replacement};
use super::plan::{Destination, Plan, Report};
use super::stand_in::stand_in;
use crate::error::{Error, Limit, Result, Setting};
use crate::support::memory;
use crate::support::progress::Progress;
use crate::table::build::{Estimate, Request, Sampling};
use crate::table::{IN_MEMORY, Table};

/// To correct a rough size, a dry run builds a table that takes about this long.
const TRIAL_BUILD: Duration = Duration::from_secs(1);

impl Build {
    /// Builds the table at `path`, where it appears whole or not at all.
    pub fn run(&self, path: impl AsRef<Path>) -> Result<Report> {
        self.plan(path, &())?.run(&())
    }

    /// Checks the options and the path, picks the layout, and estimates the build from a sample of its
    /// work. It refuses a build that would pass the size limit, the free disk or the memory.
    pub fn plan(&self, path: impl AsRef<Path>, progress: &dyn Progress) -> Result<Plan> {
        let (started, path) = (Instant::now(), path.as_ref());
        let destination = match self.parts.or(self.part) {
            Some(_) => self.folder_destination(path, progress)?,
            None => self.file_destination(path, progress)?,
        };
        Ok(Plan { destination, started })
    }

    fn file_destination(&self, path: &Path, progress: &dyn Progress) -> Result<Destination> {
        let request = self.request()?;
        let asked_ways = request.contents.ways;
        let mut output = request.contents.output_at(path, self.force)?;
        let job = Job::admit(Request { room: output.limit(self.size_limit), ..request }, progress)?;
        job.tell_of_dropped_ways(asked_ways, &mut output)?;
        Ok(Destination::File(Box::new(job), output))
    }

    fn folder_destination(&self, path: &Path, progress: &dyn Progress) -> Result<Destination> {
        let asked = self.parts_request(path)?;
        if let Some((replacement, job)) = Replacement::begin(&asked, self.force, progress)? {
            return Ok(Destination::Replacement(Box::new(job), Box::new(replacement)));
        }
        let parts = PartsBuild::new(asked, self.other_plan(), progress)?;
        Ok(Destination::Folder(Box::new(parts.with_job(progress)?)))
    }

    /// Writes only the plan of a table in parts, and returns the parts that are left to build. A
    /// build that sets [`Build::part`] alone then makes one, on any machine that sees the folder.
    ///
    /// Where [`Build::force`] replaces another table, this call also builds the first part, so that
    /// the old answers last until then.
    ///
    /// ```
    /// use hideseek::{Build, Generator, Table};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let build = Build { graph: Some(Generator::Kron(9).generate(1)?), parts: Some(3), ..Build::default() };
    /// for part in build.plan_parts(&folder, &())? {
    ///     Build { part: Some(part), ..Build::default() }.run(&folder)?;
    /// }
    /// assert!(Table::open(&folder)?.missing_parts().is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn plan_parts(&self, path: impl AsRef<Path>, progress: &dyn Progress) -> Result<Vec<u32>> {
        let asked = self.parts_request(path.as_ref())?;
        if let Some((replacement, job)) = Replacement::begin(&asked, self.force, progress)? {
            replacement.build_first_part(job, progress)?;
            replacement.commit()?;
        }
        Ok(PartsBuild::new(asked, self.other_plan(), progress)?.missing)
    }

    /// Plans a table in parts beside the other table that [`Build::force`] would replace, and leaves
    /// the first part to the caller. It gives `None` where the folder has no answers to lose. Either
    /// way, [`Build::plan_parts`] comes next.
    #[doc(hidden)]
    pub fn plan_replacement(
        &self,
        path: impl AsRef<Path>,
        progress: &dyn Progress,
    ) -> Result<Option<Replacement>> {
        let asked = self.parts_request(path.as_ref())?;
        Ok(Replacement::begin(&asked, self.force, progress)?.map(|(replacement, _)| replacement))
    }

    fn other_plan(&self) -> OtherPlan {
        if self.force { OtherPlan::Replace } else { OtherPlan::ReplaceIfNoParts }
    }

    /// Builds the table in memory, and touches no disk. [`Table::save`] can write it later.
    pub fn in_memory(&self, progress: &dyn Progress) -> Result<Table> {
        if self.parts.or(self.part).is_some() {
            let table = [Setting::Named("table")];
            return Err(Error::advised("parts need a folder", "name one with {}", table));
        }
        let mut request = self.request()?;
        request.room = Limit::Size(self.size_limit).or_tighter(Some(request.memory()));
        if request.is_tiny {
            request.sampling = Sampling::UNCHECKED;
        }
        let mut job = Job::admit(request, progress)?;
        let table = job.fill(None, IN_MEMORY.as_ref(), progress)?.table;
        job.check(&table, progress).map(|()| table)
    }

    /// What the build, or its one part, would take, however large that is. It writes nothing. It
    /// reads `path` only for the plan that a lone [`Build::part`] needs.
    ///
    /// It does more of the work than [`Build::plan`] does, and so comes closer. It makes labels in
    /// full, and for runs it builds a table that takes about a second.
    ///
    /// The memory is that of the whole process, as a job scheduler counts it. On Linux it is at least
    /// the process's peak so far, and so covers reading the graph.
    pub fn estimate(&self, path: impl AsRef<Path>, progress: &dyn Progress) -> Result<Estimate> {
        let path = path.as_ref();
        if self.parts.is_none() && self.part.is_some() {
            return self.as_planned(&Folder::at(path)?)?.estimate(path, progress);
        }
        let started = Instant::now();
        let request = Request { sampling: Sampling::DRY_RUN, ..self.request()? };
        let memory_before = memory::resident();
        let job = Job::admit_with_preamble(request, progress)?;
        let mut estimate = job.estimate_of_wanted_parts();
        // A build that grows with its pairs was only sampled. Any other repeats all of this work.
        if !estimate.grows_with_pairs && estimate.bytes > 0 {
            estimate.time += started.elapsed();
        }
        if job.build.has_rough_size() && estimate.bytes > 0 {
            let rough_bytes = job.build.estimate().bytes;
            let corrected = (rough_bytes as f64 * size_correction(&job, progress)?) as u64;
            estimate.bytes = estimate.bytes - rough_bytes + corrected;
        }
        estimate.memory = (memory_before + estimate.memory).max(memory::peak().unwrap_or(0));
        Ok(estimate)
    }
}

/// The true size over the estimated size, for as large a stand-in of the job as is quick to build.
fn size_correction(job: &Job, progress: &dyn Progress) -> Result<f64> {
    let share = TRIAL_BUILD.div_duration_f64(job.estimate().time).min(1.0);
    let max = (f64::from(job.request.graph.max()) * share) as u32;
    let mut trial = Job::admit(stand_in(&job.request, max), progress)?;
    let estimated = trial.estimate().bytes;
    let built = trial.fill(None, IN_MEMORY.as_ref(), progress)?.table.bytes();
    Ok(built as f64 / estimated as f64)
}
