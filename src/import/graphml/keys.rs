//! The keys of GraphML, which give the attributes of nodes and edges their names.

use foldhash::HashMap;

use crate::error::quoted;
use crate::import::attributes::lacking;
use crate::rows::Fault;

/// The keys as the edges see them, or as the nodes do.
///
/// Not every program keeps to the standard: Cytoscape declares an edge's key for the nodes, and
/// Neo4j may declare none. So a key of any kind counts, and an undeclared one is named by its id.
#[derive(Default)]
pub(super) struct Keys {
    /// The names by their ids.
    names: HashMap<String, String>,
    /// The names of the keys that are declared for this kind of element.
    own_names: Vec<String>,
    /// The attribute that an option names.
    wanted: Option<String>,
    /// Whether a key has exactly that name. If none has, it matches in any case.
    has_exact_name: bool,
    /// Whether the wanted attribute has been declared or met.
    pub has_wanted: bool,
}

impl Keys {
    pub fn wanting(wanted: Option<String>) -> Self {
        Self { wanted, ..Self::default() }
    }

    /// `is_own` says whether the key is declared for this kind of element.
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
        // Once the wanted attribute is known to exist, no message lists the names.
        if !self.has_wanted {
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
