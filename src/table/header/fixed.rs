//! The bodies of formats 1 to 4, whose fields are fixed. They never change.
//!
//! Formats 1, 2 and 3 are for runs, tiles and labels. Format 4 is for the files of a folder: the
//! body of one of those three, and then a trailer that says which.

use super::body::{Body, Unreadable};
use super::{FolderMember, Header, encoded, take};
use crate::error::Uncounted;
use crate::table::arc_data::ArcSections;
use crate::table::arrays::COMMON_ARRAYS;
use crate::table::catalog::Catalog;
use crate::table::contents::Ways;
use crate::table::layouts::{Tag, labels, runs, tiles};

/// The layouts of formats 1, 2 and 3.
const LAYOUTS: [Tag; 3] = [runs::TAG, tiles::TAG, labels::TAG];
const FOLDER_VERSION: u32 = 4;
const TRAILER_LEN: usize = 25;

/// The bytes of the layout's own fields in format 1, and in formats 2 and 3.
const RUN_FIELDS_LEN: usize = 7;
const OTHER_FIELDS_LEN: usize = 2;

/// The format that is for the header's layout, or 0 if there is none.
fn layout_version(header: &Header) -> u32 {
    LAYOUTS.iter().position(|&tag| tag == header.layout.tag()).map_or(0, |index| index as u32 + 1)
}

pub(super) fn can_hold(header: &Header) -> bool {
    let knows_ways = matches!(
        header.ways,
        Ways::Stored
            | Ways::Unwanted
            | Ways::Dropped(Uncounted::TooManyWays | Uncounted::FreeCycle)
    );
    knows_ways && layout_version(header) > 0 && header.arc_sections == ArcSections::default()
}

pub(super) fn version(header: &Header) -> u32 {
    if header.member.is_some() { FOLDER_VERSION } else { layout_version(header) }
}

pub(super) fn aligns_arrays(header: &Header) -> bool {
    layout_version(header) == 3
}

pub(super) fn encode(header: &Header) -> Vec<u8> {
    let Header { file_len, max, search_ceiling, rules, catalog, array_lens, .. } = header;
    let (has_counts, uncounted) = (header.ways == Ways::Stored, header.ways.reason_dropped());
    let (version, layout_fields) = (layout_version(header), header.layout.fields());
    let start = encoded((file_len, max, search_ceiling, has_counts));
    let mut body = match version {
        1 => {
            let rules = rules.as_ref().expect("only the number line has runs");
            [encoded(file_len), layout_fields, encoded((has_counts, search_ceiling, rules))]
                .concat()
        }
        2 => {
            let lens: [u64; COMMON_ARRAYS] = std::array::from_fn(|index| array_lens[index]);
            let reason = uncounted.map(encoded).unwrap_or_default();
            [start, layout_fields, encoded((catalog, lens, rules)), reason].concat()
        }
        _ => [start, layout_fields, encoded((catalog, array_lens, uncounted, rules))].concat(),
    };
    if let Some(member) = header.member {
        body.extend(encoded((member, version)));
    }
    body
}

pub(super) fn decode(version: u32, mut body: &[u8]) -> Result<Header, Unreadable> {
    let body = &mut body;
    let (member, version) = if version == FOLDER_VERSION {
        let trailer = body.len().checked_sub(TRAILER_LEN).and_then(|start| body.split_off(start..));
        let (member, version): (FolderMember, u32) =
            take(&mut trailer.ok_or(Unreadable::Senseless)?)?;
        (Some(member), version)
    } else {
        (None, version)
    };
    let tag = *LAYOUTS.get((version as usize).wrapping_sub(1)).ok_or(Unreadable::Senseless)?;

    let file_len: u64 = take(body)?;
    // In format 1 this is the first of the layout's own fields.
    let max: u32 = take(&mut &**body)?;
    let (layout_fields, search_ceiling, has_counts, catalog, array_lens, uncounted, rules);
    if version == 1 {
        layout_fields = body.split_off(..RUN_FIELDS_LEN);
        (has_counts, search_ceiling) = take(body)?;
        (catalog, array_lens) = (Catalog::of_line(max.wrapping_add(1)), vec![0; COMMON_ARRAYS]);
        (uncounted, rules) = (None, Some(take(body)?));
    } else {
        (_, search_ceiling, has_counts) = take::<(u32, u32, bool)>(body)?;
        layout_fields = body.split_off(..OTHER_FIELDS_LEN);
        catalog = take(body)?;
        if version == 2 {
            array_lens = take::<[u64; COMMON_ARRAYS]>(body)?.into();
            rules = take(body)?;
            uncounted = take(body).ok();
        } else {
            (array_lens, uncounted, rules) = take(body)?;
        }
    }
    let body = Body {
        has_sections: false,
        file_len,
        max,
        search_ceiling,
        ways: if has_counts {
            Ways::Stored
        } else {
            uncounted.map_or(Ways::Unwanted, Ways::Dropped)
        },
        // A build that stored ways has ruled free cycles out. No other has looked.
        may_have_free_cycle: !has_counts,
        rules,
        catalog,
        arc_sections: ArcSections::default(),
        array_lens,
        layout: (tag, layout_fields.ok_or(Unreadable::Senseless)?),
        member,
    };
    body.into_header()
}
