//! Replaces a table in parts by another, and keeps the old answers until a new part is whole.
//!
//! The new plan and its first part are made in a hidden folder inside the table's folder. Once that
//! part is whole, both files move into the table's folder. The other parts are built in place, as
//! when a build is resumed.

use std::path::Path;

use super::build::PartsBuild;
use super::folder::Staging;
use super::request::{OtherPlan, PartsRequest};
use crate::driver::job::Job;
use crate::error::Result;
use crate::support::progress::Progress;
use crate::table::build::Request;

/// A new plan that waits for its first part, before it replaces a table in parts.
///
/// Dropping it leaves the old table as it was.
pub struct Replacement {
    asked: PartsRequest,
    staging: Staging,
}

impl std::fmt::Debug for Replacement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Replacement").field("folder", &self.folder()).finish()
    }
}

impl Replacement {
    /// Writes the new plan into a hidden folder, and returns the job that builds its parts. Returns
    /// `None` without `force`, or if no old answers would be lost.
    pub(in crate::driver) fn begin(
        asked: &PartsRequest,
        force: bool,
        progress: &dyn Progress,
    ) -> Result<Option<(Self, Job)>> {
        let PartsRequest { folder, request, options } = asked;
        if !force || !folder.has_parts() || asked.has_its_plan()? {
            return Ok(None);
        }
        folder.require_replaceable()?;
        let job = Job::admit_with_preamble(request.clone(), progress)?;
        asked.require_disk(job.estimate().bytes, 0..options.parts)?;
        let staging = folder.stage(&job.build.preamble(progress)?.of_plan(*options))?;
        let asked = PartsRequest { request: job.request.clone(), ..asked.clone() };
        Ok(Some((Self { asked, staging }, job)))
    }

    /// The hidden folder that holds the new plan.
    pub fn folder(&self) -> &Path {
        self.staging.folder.path()
    }

    /// The part to build in [`Self::folder`], with [`Build::part`](crate::Build::part) alone.
    pub fn part(&self) -> u32 {
        self.asked.request.wanted_parts[0]
    }

    /// Puts the new plan and its part in the place of the old table. Fails if that part is missing.
    pub fn commit(self) -> Result<()> {
        let (folder, staged, part) = (&self.asked.folder, &self.staging.folder, self.part());
        // No table stays open here: Windows cannot replace a file that is mapped.
        let new_plan = staged.plan_with_part(part)?;
        // Another build of the same table may have put the new plan in place already.
        if !self.asked.has_its_plan()? {
            folder.require_replaceable()?;
            folder.take_plan_from(staged)?;
        }
        let has_new_plan = folder.plan_header().is_some_and(|plan| plan.is_like(&new_plan));
        if has_new_plan && folder.plan_with_part(part).is_err() {
            folder.take_part_from(staged, part)?;
        }
        folder.remove_parts_from(self.asked.options.parts)
    }

    /// Builds the first part with `job`, replaces the old table, and builds the other wanted parts.
    pub(in crate::driver) fn run(
        mut self,
        job: Job,
        progress: &dyn Progress,
    ) -> Result<PartsBuild> {
        let first = self.part();
        let (request, job) = self.build_first_part(job, progress)?;
        // The first part may have found that the ways cannot be stored.
        self.asked.request = Request { wanted_parts: self.asked.request.wanted_parts, ..request };
        let asked = self.asked.clone();
        self.commit()?;

        let rest = PartsBuild::new(asked, OtherPlan::Refuse, progress)?;
        // The report names the kernel of the last job, so the first job is kept if no other
        // follows. Otherwise it is dropped, to free its memory for the next job.
        let last_job = job.filter(|_| !rest.needs_job());
        let mut built = rest.with_job(progress)?.run(progress)?;
        built.job = built.job.or(last_job);
        if !built.missing.contains(&first) {
            built.missing.push(first);
        }
        Ok(built)
    }

    /// Builds the first part in the hidden folder. Returns the request and the job, which that
    /// build may have changed.
    pub(in crate::driver) fn build_first_part(
        &self,
        job: Job,
        progress: &dyn Progress,
    ) -> Result<(Request, Option<Job>)> {
        let staged = PartsRequest {
            folder: self.staging.folder.clone(),
            request: Request { wanted_parts: vec![self.part()], ..self.asked.request.clone() },
            options: self.asked.options,
        };
        let build =
            PartsBuild { job: Some(job), ..PartsBuild::new(staged, OtherPlan::Refuse, progress)? };
        let built = build.with_job(progress)?.run(progress)?;
        Ok((built.asked.request, built.job))
    }
}
