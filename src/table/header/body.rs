//! Makes a [`Header`] from the body of any format. This is where a layout's tag finds its layout.

use std::sync::Arc;

use super::{FolderMember, Header};
use crate::graph::Rules;
use crate::labels::WordFormat;
use crate::table::arc_data::ArcSections;
use crate::table::catalog::Catalog;
use crate::table::columns::Wanted;
use crate::table::contents::Ways;
use crate::table::layouts::landmarks::Landmarks;
use crate::table::layouts::runs::Bands;
use crate::table::layouts::search::Searches;
use crate::table::layouts::tiles::Tiles;
use crate::table::layouts::{Dimensions, Layout, Tag, labels, landmarks, runs, search, tiles};

/// Why a body with a good checksum cannot be read.
pub(super) enum Unreadable {
    /// It has something that this release does not know, such as "the layout `ABCD`".
    Newer(String),
    Senseless,
}

/// Every layout that this release reads.
fn decode_layout(
    tag: Tag,
    fields: &[u8],
    dimensions: Dimensions,
) -> Result<Arc<dyn Layout>, Unreadable> {
    fn shared(layout: impl Layout + 'static) -> Arc<dyn Layout> {
        Arc::new(layout)
    }
    let layout = match tag {
        runs::TAG => Bands::decode(fields, dimensions).map(shared),
        tiles::TAG => Tiles::decode(fields, dimensions).map(shared),
        labels::TAG => WordFormat::decode(fields, dimensions).map(shared),
        landmarks::TAG => Landmarks::decode(fields, dimensions).map(shared),
        search::TAG => Searches::decode(fields, dimensions).map(shared),
        unknown => return Err(Unreadable::Newer(format!("the layout {unknown}"))),
    };
    // Only a layout that searches can give ways that it does not store.
    let gives_ways =
        |it: &Arc<dyn Layout>| dimensions.ways != Ways::OnRequest || it.searches_for(Wanted::ALL);
    layout.filter(gives_ways).ok_or(Unreadable::Senseless)
}

/// All that a body says, with the layout not yet decoded.
pub(super) struct Body<'a> {
    pub has_sections: bool,
    pub file_len: u64,
    pub max: u32,
    pub search_ceiling: u32,
    pub ways: Ways,
    pub may_have_free_cycle: bool,
    pub rules: Option<Rules>,
    pub catalog: Catalog,
    pub arc_sections: ArcSections,
    pub array_lens: Vec<u64>,
    /// The layout's tag, and its own fields.
    pub layout: (Tag, &'a [u8]),
    pub member: Option<FolderMember>,
}

impl Body<'_> {
    pub fn into_header(self) -> Result<Header, Unreadable> {
        let dimensions = Dimensions {
            max: self.max,
            search_ceiling: self.search_ceiling,
            sides: self.catalog.sides.map(|side| side.len),
            parts: self.member.map_or(1, |member| member.options.parts),
            ways: self.ways,
            has_second_costs: self.arc_sections.second_costs.is_some(),
            is_graph: self.rules.is_none(),
        };
        Ok(Header {
            has_sections: self.has_sections,
            file_len: self.file_len,
            max: self.max,
            search_ceiling: self.search_ceiling,
            ways: self.ways,
            may_have_free_cycle: self.may_have_free_cycle,
            rules: self.rules,
            catalog: self.catalog,
            arc_sections: self.arc_sections,
            array_lens: self.array_lens,
            layout: decode_layout(self.layout.0, self.layout.1, dimensions)?,
            member: self.member,
        })
    }
}
