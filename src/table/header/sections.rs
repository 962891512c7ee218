//! The body of format 5: the layout's tag, and a list of sections.
//!
//! A section is a tag, some fields, and the lengths of the arrays that belong to it. A later release
//! adds a layout, a section or a value of a field, and needs no new format for that. So whatever
//! is unknown here, under a good checksum, is from a newer release and is no damage.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::body::{Body, Unreadable};
use super::{Header, decoded, encoded, take};
use crate::table::arc_data::ArcSections;
use crate::table::arrays::{ARCS, COMMON_ARRAYS, NAMES, SIDES};
use crate::table::catalog::Catalog;
use crate::table::layouts::Tag;

/// The stored sources and targets.
const PAIRS_TAG: Tag = Tag(*b"PAIR");
const NAMES_TAG: Tag = Tag(*b"NAME");
/// The arcs of a graph, or the rules of the number line.
const ARCS_TAG: Tag = Tag(*b"ARCS");
/// Only a graph with second costs has this section, and only one with edge ids the next.
const SECOND_COSTS_TAG: Tag = Tag(*b"SCND");
const EDGE_IDS_TAG: Tag = Tag(*b"EDGE");
const WAYS_TAG: Tag = Tag(*b"WAYS");
/// Only the files of a folder have this section.
const PART_TAG: Tag = Tag(*b"PART");

#[derive(Serialize, Deserialize)]
pub(super) struct Section {
    pub tag: Tag,
    pub fields: Vec<u8>,
    pub array_lens: Vec<u64>,
}

/// The body as it is encoded.
#[derive(Serialize, Deserialize)]
pub(super) struct Sections {
    file_len: u64,
    max: u32,
    search_ceiling: u32,
    /// The layout has a section under this tag.
    pub layout: Tag,
    /// In the order of their arrays.
    pub list: Vec<Section>,
}

pub(super) fn encode(header: &Header) -> Vec<u8> {
    let Catalog { decimals, names, first_name, fingerprint, sides } = header.catalog;
    let (lens, layout) = (&header.array_lens, &header.layout);
    let section = |tag, fields, lens: &[u64]| Section { tag, fields, array_lens: lens.to_vec() };
    let mut list = vec![
        section(PAIRS_TAG, encoded(sides), &lens[SIDES..NAMES]),
        section(NAMES_TAG, encoded((names, first_name)), &lens[NAMES..ARCS]),
        section(
            ARCS_TAG,
            encoded((decimals, fingerprint, &header.rules)),
            &lens[ARCS..COMMON_ARRAYS],
        ),
    ];
    let ArcSections { second_costs, edge_ids } = header.arc_sections;
    let (graph_lens, layout_lens) = lens.split_at(header.graph_arrays());
    let (second_cost_lens, edge_id_lens) =
        graph_lens.split_at(header.arc_sections.edge_ids_start());
    let second_cost_lens = &second_cost_lens[COMMON_ARRAYS..];
    list.extend(second_costs.map(|it| section(SECOND_COSTS_TAG, encoded(it), second_cost_lens)));
    list.extend(edge_ids.map(|it| section(EDGE_IDS_TAG, encoded(it), edge_id_lens)));
    list.push(section(WAYS_TAG, encoded((header.may_have_free_cycle, header.ways)), &[]));
    list.push(section(layout.tag(), layout.fields(), layout_lens));
    list.extend(header.member.map(|member| section(PART_TAG, encoded(member), &[])));
    let Header { file_len, max, search_ceiling, .. } = *header;
    encoded(Sections { file_len, max, search_ceiling, layout: layout.tag(), list })
}

pub(super) fn decode(mut body: &[u8]) -> Result<Header, Unreadable> {
    let Sections { file_len, max, search_ceiling, layout, list } = take(&mut body)?;
    let known = [
        PAIRS_TAG,
        NAMES_TAG,
        ARCS_TAG,
        SECOND_COSTS_TAG,
        EDGE_IDS_TAG,
        WAYS_TAG,
        layout,
        PART_TAG,
    ];
    if let Some(unknown) = list.iter().find(|section| !known.contains(&section.tag)) {
        return Err(Unreadable::Newer(format!("the section {}", unknown.tag)));
    }
    // The sections come in the order of `known`, and some may be absent.
    let mut rest = list.iter().peekable();
    let found = known.map(|tag| rest.next_if(|section| section.tag == tag));
    let (
        None,
        [Some(pairs), Some(names), Some(arcs), second_costs, edge_ids, Some(ways), Some(own), part],
    ) = (rest.next(), found)
    else {
        return Err(Unreadable::Senseless);
    };
    let arc_sections = ArcSections {
        second_costs: second_costs
            .map(|it| it.read(ArcSections::SECOND_COST_ARRAYS))
            .transpose()?,
        edge_ids: edge_ids.map(|it| it.read(ArcSections::EDGE_ID_ARRAYS)).transpose()?,
    };
    let (name_kind, first_name) = names.read(ARCS - NAMES)?;
    let (decimals, fingerprint, rules) = arcs.read(COMMON_ARRAYS - ARCS)?;
    let (may_have_free_cycle, ways) = ways.read(0)?;
    let sides = pairs.read(NAMES - SIDES)?;
    let body = Body {
        has_sections: true,
        file_len,
        max,
        search_ceiling,
        ways,
        may_have_free_cycle,
        rules,
        catalog: Catalog { decimals, names: name_kind, first_name, fingerprint, sides },
        arc_sections,
        array_lens: list.iter().flat_map(|section| &section.array_lens).copied().collect(),
        layout: (layout, &own.fields),
        member: part.map(|part| part.read(0)).transpose()?,
    };
    body.into_header().map_err(|fault| match fault {
        Unreadable::Senseless => own.unknown_form(),
        newer => newer,
    })
}

impl Section {
    /// The fields of a section that is known to have this many `arrays`.
    fn read<T: DeserializeOwned>(&self, arrays: usize) -> Result<T, Unreadable> {
        let fields = decoded(&self.fields).filter(|_| self.array_lens.len() == arrays);
        fields.ok_or_else(|| self.unknown_form())
    }

    fn unknown_form(&self) -> Unreadable {
        Unreadable::Newer(format!("a form of the section {}", self.tag))
    }
}
