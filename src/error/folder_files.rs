//! The names of the files in a table's folder. The remedy for a bad file depends on which one it is.

use std::path::Path;

pub(crate) const PLAN_NAME: &str = "plan.hideseek";

pub(crate) fn part_name(part: u32) -> String {
    format!("part-{part:05}.hideseek")
}

/// The number of the part that has this file name.
pub(crate) fn part_named(path: &Path) -> Option<u32> {
    let name = path.file_name()?.to_str()?;
    let part = name.strip_prefix("part-")?.get(..5)?.parse().ok()?;
    (part_name(part) == name).then_some(part)
}
