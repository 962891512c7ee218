//! What a build asks of the plan in its folder.
//!
//! The *plan* of a table in parts is the file that holds the graph, the sides and the options. The
//! *parts* hold the answers.

use super::arc_data::ArcSections;
use super::arrays::{NAMES, SIDES};
use super::catalog::NO_SLOT;
use super::contents::{Contents, Subject, Ways};
use super::file::TableFile;
use super::header::PartsOptions;
use super::reader::Table;
use super::{SIDE_NAMES, SOURCES, TARGETS};
use crate::error::Result;
use crate::graph::Nodes;

impl Table {
    /// Checks the plan's own checksums, on the current rayon pool.
    pub(crate) fn check_plan(&self) -> Result<()> {
        self.file.own.check_all()
    }

    /// Fails if another build has replaced the plan since this table was opened.
    pub(crate) fn require_plan(&self) -> Result<()> {
        self.file.parts.iter().try_for_each(|parts| parts.require_plan(self.header()))
    }

    /// Opens a part's file afresh. Returns `None` if it is missing, unreadable or of another plan.
    pub(crate) fn open_part(&self, part: u32) -> Option<TableFile> {
        self.file.parts.as_ref()?.open_part(part, self.header()).ok()
    }

    /// Fails unless a part has a file that opens.
    pub(crate) fn require_part(&self, part: u32) -> Result<()> {
        self.part(part).map(drop)
    }

    /// Makes the table read `part` from `file`, which has not taken its name in the folder yet.
    pub(crate) fn adopt(&self, part: u32, file: TableFile) {
        self.file.parts.as_ref().map(|parts| parts.adopt(part, file));
    }

    /// Compares the plan with a build of `contents` with `options`. Returns `None` if they agree,
    /// and otherwise words for what the plan was made for, such as "another graph".
    pub(crate) fn difference(
        &self,
        contents: &Contents,
        options: PartsOptions,
    ) -> Result<Option<String>> {
        let header = self.header();
        let planned = header.member.map_or(options, |member| member.options);
        Ok(Some(match &contents.subject {
            subject if let Some(other) = subject.difference_from(header) => other,
            &Subject::Line { max, .. } if max != header.max => format!("0..={}", header.max),
            Subject::Network(network)
                if (header.catalog.decimals, header.catalog.first_name)
                    != (network.decimals(), network.names.first) =>
            {
                "another graph".to_owned()
            }
            subject if header.arc_sections != ArcSections::of(subject) => {
                "the same graph with another choice of second cost or edge ids".to_owned()
            }
            Subject::Network(network) if !self.has_name_arrays(&network.names.arrays)? => {
                "the same graph with its nodes in another order".to_owned()
            }
            _ if *self.stored_sides()? != contents.listed => "other sources or targets".to_owned(),
            _ if planned.parts != options.parts => format!("a table in {} parts", planned.parts),
            _ if planned.layout != options.layout => "another choice of layout".to_owned(),
            _ if planned.require_counts != options.require_counts
                || (header.ways == Ways::Unwanted) != (contents.ways == Ways::Unwanted) =>
            {
                "another choice of counts".to_owned()
            }
            _ => return Ok(None),
        }))
    }

    /// Whether the table's arrays of names equal `arrays`.
    fn has_name_arrays(&self, arrays: &[Vec<u8>; 4]) -> Result<bool> {
        (NAMES..).zip(arrays).try_fold(true, |is_same, (index, own)| {
            let stored = self.array(index);
            Ok(is_same && stored.slice(0..stored.len())? == own)
        })
    }

    /// The sources and the targets, in the order of their slots.
    pub(crate) fn slotted(&self) -> Result<[Nodes; 2]> {
        let read = |side: usize| {
            let range = self.header().catalog.sides[side].range();
            let slots = self.array(SIDES + 2 * side).to_vec(u32::from_le_bytes)?;
            if slots.is_empty() {
                return Ok(range.into());
            }
            // Inverts the slots. A slot that no node claims keeps `NO_SLOT`, which shows damage.
            let mut nodes = vec![NO_SLOT; range.len()];
            for (node, slot) in (range.start..self.nodes()).zip(slots) {
                nodes.get_mut(slot as usize).into_iter().for_each(|place| *place = node);
            }
            let damaged =
                || self.file.own.damaged(format!("its {} make no sense", SIDE_NAMES[side]));
            (!nodes.contains(&NO_SLOT)).then(|| nodes.into()).ok_or_else(damaged)
        };
        Ok([read(SOURCES)?, read(TARGETS)?])
    }
}
