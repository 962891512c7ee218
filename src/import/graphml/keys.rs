//! The keys of GraphML, which give the attributes of nodes and edges their names.
//!
//! After `<key id="d0" for="edge" attr.name="km"/>`, an edge's `<data key="d0">` is its `km`.

use foldhash::HashMap;

use crate::error::quoted;
use crate::import::attributes::lacking;
use crate::rows::Fault;

/// The keys for one kind of element: there is one `Keys` for the edges, and one for the nodes.
///
/// Not every program keeps to the standard. Cytoscape declares an edge's key for the nodes, so a
/// key of any kind counts. Neo4j may declare none, so an undeclared key is named by its id.
#[derive(Default)]
pub(super) struct Keys {
    /// The names by their ids.
    names: HashMap<String, String>,
    /// The attributes that this kind of element is known to have, for a message to list.
    own_names: Vec<String>,
    /// The attribute that an option names.
    wanted: Option<String>,
    /// Whether a key has exactly the wanted name. If none has, the case of names is ignored.
    has_exact_name: bool,
    /// Whether the wanted attribute has been declared or met.
    pub has_wanted: bool,
}

impl Keys {
    pub fn wanting(wanted: Option<String>) -> Self {
        Self { wanted, ..Self::default() }
    }

    /// Notes a `key` element. `is_own` says whether it is declared for this kind of element.
    pub fn declare(&mut self, id: &str, name: &str, is_own: bool) {
        if is_own || !self.names.contains_key(id) {
            self.names.insert(id.to_owned(), name.to_owned());
        }
        if is_own {
            self.own_names.push(name.to_owned());
            self.has_exact_name |= self.wanted.as_deref() == Some(name);
            self.has_wanted |= self.is_wanted(name);
        }
    }

    /// Notes an attribute that stands in an element's own tag, so that [`Self::lacking`] lists it.
    pub fn note_in_tag(&mut self, name: &str) {
        // Only a message about a wanted attribute that does not exist lists the names.
        if !self.has_wanted && self.wanted.is_some() {
            self.own_names.push(name.to_owned());
        }
    }

    /// The name of the key with this `id`.
    pub fn name<'a>(&'a self, id: &'a str) -> &'a str {
        self.names.get(id).map_or(id, String::as_str)
    }

    pub fn is_wanted(&self, name: &str) -> bool {
        self.wanted.as_ref().is_some_and(|wanted| match self.has_exact_name {
            true => name == wanted,
            false => name.eq_ignore_ascii_case(wanted),
        })
    }

    /// Refuses an `element`, which is a node or an edge, that lacks the wanted attribute.
    #[cold]
    pub fn lacking(&self, element: &str) -> Fault {
        let wanted = self.wanted.as_deref().unwrap_or_default();
        if self.has_wanted {
            return format!("this {element} has no {}", quoted(wanted.as_bytes())).into();
        }
        lacking(wanted, &format!("{element}s"), self.own_names.iter().map(String::as_bytes))
    }
}
