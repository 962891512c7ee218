//! Reads GraphML as a stream of XML events, without building a tree.
//!
//! A stack holds the elements that are open. Each start tag is judged by its parent, and an edge is
//! added at its end tag, when all its attributes are known. A node's name is its `id`, unless the
//! user names an attribute: the ids are then replaced at the end of the file.

mod chosen;
mod keys;
mod nodes;
mod xml;

use std::mem::take;

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};

use super::attributes::unexplained;
use super::cost::ExactCost;
use super::format::to_convert;
use super::row_rules::{RowRules, Value};
use super::{Edges, Import};
use crate::error::{Error, Result};
use crate::graph::{Name, Network};
use crate::rows::{Fault, Text, may_be_cost};
use chosen::ChosenAttribute;
use keys::Keys;
use nodes::{DeclaredNodes, Node};
use xml::{EVENT_LIMIT, TOO_LONG, XmlSource, attributes, attributes_and_others, malformed};

/// How deep elements may be nested.
const DEPTH_LIMIT: usize = 1000;

/// The kind of an element whose end tag has not come yet.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Root,
    /// A key for the edges.
    Key,
    /// A graph, with its `edgedefault`: whether its edges are directed, if it says so.
    Graph(Option<bool>),
    Node,
    Edge,
    /// A `data` or `default` element whose text is needed.
    Value,
    /// An element that is ignored.
    Other,
}

/// What is known so far of the edge that is being read.
#[derive(Default)]
struct Edge {
    ends: [String; 2],
    line: u64,
    /// The `id` in the edge's own tag. It is kept only if the user has asked for ids.
    tag_id: Option<String>,
    cost: Option<ExactCost>,
    /// The attributes that may be costs. They are collected only if the user has said nothing of
    /// costs.
    possible_costs: Vec<String>,
}

struct GraphMlReader<'a> {
    import: &'a Import,
    rules: RowRules,
    /// The open elements, from the root inwards.
    open: Vec<Element>,
    has_graph: bool,
    edge_keys: Keys,
    node_keys: Keys,
    second_cost: ChosenAttribute,
    edge_id: ChosenAttribute,
    /// The name and the default value of each key for edges that has a default.
    defaults: Vec<(String, String)>,
    /// The attribute to which the open [`Element::Value`] of an edge or a key belongs.
    attribute: String,
    /// The text of the open [`Element::Value`] so far.
    value: String,
    edge: Edge,
    /// The open nodes. There can be several, since a node may hold a graph.
    open_nodes: Vec<Node>,
    nodes: DeclaredNodes,
    edges: Edges,
    /// For each edge, whether it is directed, if the file says.
    directions: Vec<Option<bool>>,
}

pub(super) fn read(import: &Import, text: Text) -> Result<Network> {
    let mut graph = GraphMlReader::new(import);
    let mut xml = quick_xml::Reader::from_reader(XmlSource::new(text));
    let mut buffer = Vec::new();
    loop {
        let is_in_value = graph.open.last() == Some(&Element::Value);
        xml.config_mut().trim_text_start = !is_in_value;
        buffer.clear();
        let event = xml.read_event_into(&mut buffer);
        let source = xml.get_mut();
        source.event_bytes = 0;
        let taken = match event {
            Ok(Event::Start(tag)) => graph.start(&tag, source),
            Ok(Event::Empty(tag)) => graph.start(&tag, source).and_then(|()| graph.end()),
            Ok(Event::End(_)) => graph.end(),
            Ok(Event::Eof) => break,
            Ok(event) if is_in_value => graph.append(&event),
            Ok(_) => continue,
            Err(error) => Err(malformed(error)),
        };
        taken.map_err(|fault| source.error(fault))?;
        graph.edges.require_room()?;
    }
    graph.finish(xml.into_inner())
}

impl<'a> GraphMlReader<'a> {
    fn new(import: &'a Import) -> Self {
        Self {
            import,
            rules: RowRules::new(import),
            open: Vec::new(),
            has_graph: false,
            edge_keys: Keys::wanting(import.cost.clone()),
            node_keys: Keys::wanting(import.node_name.clone()),
            second_cost: ChosenAttribute::named(&import.second_cost),
            edge_id: ChosenAttribute::named(&import.edge_id),
            defaults: Vec::new(),
            attribute: String::new(),
            value: String::new(),
            edge: Edge::default(),
            open_nodes: Vec::new(),
            nodes: DeclaredNodes::default(),
            // With `node_name`, the edges hold ids until the end, while a list of nodes holds
            // names. The list is then applied when the ids are replaced.
            edges: if import.node_name.is_some() {
                Edges::default()
            } else {
                import.no_edges_yet()
            },
            directions: Vec::new(),
        }
    }

    /// Handles a start tag.
    fn start(&mut self, tag: &BytesStart, source: &mut XmlSource) -> Result<(), Fault> {
        use Element::{Edge, Graph, Key, Other, Root, Value};
        let element = match (self.open.last(), tag.local_name().into_inner()) {
            (Some(Edge), "data") if !self.import.unweighted || self.has_chosen_attributes() => {
                let [key] = attributes(tag, ["key"])?;
                self.edge_keys.name(&key).clone_into(&mut self.attribute);
                if self.is_looked_at(&self.attribute) { Value } else { Other }
            }
            (Some(Element::Node), "data") if self.import.node_name.is_some() => {
                let [key] = attributes(tag, ["key"])?;
                if self.node_keys.is_wanted(self.node_keys.name(&key)) { Value } else { Other }
            }
            (Some(&Graph(default)), "edge") => {
                let names = ["source", "target", "directed"];
                let [from, to, directed] =
                    attributes_and_others(tag, names, |other| self.take_tag_attribute(&other))?;
                from.trim().clone_into(&mut self.edge.ends[0]);
                to.trim().clone_into(&mut self.edge.ends[1]);
                self.edge.line = source.line();
                self.directions.push(direction(&directed)?.or(default));
                Edge
            }
            (Some(Graph(_)), "node") => {
                let ([id], line) = (attributes(tag, ["id"])?, source.line());
                let number = self.edges.number(&id.trim().into(), line)?;
                self.nodes.declare(number, id.trim())?;
                self.open_nodes.push(Node { number, line, name: None });
                Element::Node
            }
            (Some(Graph(_)), "hyperedge") => return Err("a hyperedge is no edge".into()),
            (None | Some(Root), "graph" | "graphml") if self.has_graph => {
                return Err("this is a second graph; keep one in each file".into());
            }
            (Some(Edge), "graph") => return Err("an edge holds a graph".into()),
            (Some(Root | Element::Node), "graph") => {
                self.has_graph = true;
                Graph(direction(&attributes(tag, ["edgedefault"])?[0])?)
            }
            (Some(Root), "key") => {
                let [id, name, domain] = attributes(tag, ["id", "attr.name", "for"])?;
                let name = if name.is_empty() { &id } else { &name };
                let is_for = |kind| [kind, "all", ""].contains(&&*domain);
                self.edge_keys.declare(&id, name, is_for("edge"));
                self.second_cost.keys.declare(&id, name, is_for("edge"));
                self.edge_id.keys.declare(&id, name, is_for("edge"));
                self.node_keys.declare(&id, name, is_for("node"));
                self.attribute = name.to_string();
                if is_for("edge") { Key } else { Other }
            }
            (Some(Key), "default") => Value,
            (None, "graphml") => Root,
            (None, "gexf") => return Err(to_convert("GEXF", "read_gexf")),
            (None, root) => {
                let reason = "is the root of this XML, so it is not GraphML";
                return Err(Fault::about(root.as_bytes(), reason));
            }
            _ if self.open.len() > DEPTH_LIMIT => {
                return Err(format!("over {DEPTH_LIMIT} elements lie within each other").into());
            }
            _ => Other,
        };
        self.open.push(element);
        Ok(())
    }

    /// Takes an XML attribute of the open edge's own tag, such as `weight="3"`, as if it stood in a
    /// `data` element. GraphML's own attributes and XML's namespaces are no data.
    fn take_tag_attribute(&mut self, attribute: &Attribute) -> Result<(), Fault> {
        let name = attribute.key.0;
        let is_wanted_id = name == "id" && self.import.edge_id.is_some();
        let is_own = matches!(name, "id" | "sourceport" | "targetport" | "xmlns");
        if is_own && !is_wanted_id || name.starts_with("xmlns:") {
            return Ok(());
        }
        for keys in [&mut self.edge_keys, &mut self.second_cost.keys, &mut self.edge_id.keys] {
            keys.note_in_tag(name);
        }
        if !self.is_looked_at(name) {
            return Ok(());
        }
        // An unknown entity stays as it is written, which makes the value no number.
        let expanded = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = expanded.as_deref().unwrap_or(&attribute.value);
        if is_wanted_id {
            self.edge.tag_id = Some(value.to_owned());
            return Ok(());
        }
        self.take_attribute(name, value)
    }

    fn has_chosen_attributes(&self) -> bool {
        self.import.second_cost.is_some() || self.import.edge_id.is_some()
    }

    /// Whether an edge's attribute of this name is its second cost or its id.
    fn is_chosen(&self, name: &str) -> bool {
        self.second_cost.keys.is_wanted(name) || self.edge_id.keys.is_wanted(name)
    }

    /// Whether an edge's attribute of this name is its cost, or must be checked for being one.
    fn may_be_the_cost(&self, name: &str) -> bool {
        self.edge_keys.is_wanted(name) || !self.import.explains_costs() && !self.is_chosen(name)
    }

    fn is_looked_at(&self, name: &str) -> bool {
        self.may_be_the_cost(name) || self.is_chosen(name)
    }

    /// Takes an attribute of the open edge.
    fn take_attribute(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        if self.may_be_the_cost(name) {
            self.edge.take(self.import, &self.rules, name, value)?;
        }
        self.second_cost.take(name, value)?;
        self.edge_id.take(name, value)
    }

    /// Adds text or an entity to the open value. An unknown entity is refused in a node's name. In
    /// an edge's attribute it stays as it is written, which makes the value no number.
    fn append(&mut self, event: &Event) -> Result<(), Fault> {
        match event {
            Event::Text(_) | Event::CData(_) => self.value.push_str(event),
            Event::GeneralRef(name) => {
                if let Some(sign) = name.resolve_char_ref().map_err(malformed)? {
                    self.value.push(sign);
                } else if let Some(sign) = resolve_xml_entity(name) {
                    self.value.push_str(sign);
                } else if self.open.ends_with(&[Element::Node, Element::Value]) {
                    return Err(Fault::about(
                        name.as_bytes(),
                        "is an entity that is not XML's own",
                    ));
                } else {
                    self.value.extend(["&", name, ";"]);
                }
            }
            _ => {}
        }
        (self.value.len() <= EVENT_LIMIT).then_some(()).ok_or_else(|| TOO_LONG.into())
    }

    /// Handles an end tag.
    fn end(&mut self) -> Result<(), Fault> {
        match (self.open.pop(), self.open.last()) {
            (Some(Element::Value), Some(Element::Key)) => {
                let default = take(&mut self.value);
                self.defaults.push((self.attribute.clone(), default));
                Ok(())
            }
            (Some(Element::Value), Some(Element::Node)) => self.end_name(),
            (Some(Element::Value), _) => {
                // Both strings go back afterwards, so that their memory is reused.
                let (name, value) = (take(&mut self.attribute), take(&mut self.value));
                let taken = self.take_attribute(&name, &value);
                (self.attribute, self.value) = (name, value);
                self.value.clear();
                taken
            }
            (Some(Element::Node), _) => self.end_node(),
            (Some(Element::Edge), _) => self.end_edge(),
            _ => Ok(()),
        }
    }

    /// Gives the open node the name that has just been read.
    fn end_name(&mut self) -> Result<(), Fault> {
        let name = take(&mut self.value).trim().to_owned();
        self.node_keys.has_wanted = true;
        match self.open_nodes.last_mut().and_then(|node| node.name.replace(name)) {
            Some(_) => Err("this node has two names".into()),
            None => Ok(()),
        }
    }

    fn end_node(&mut self) -> Result<(), Fault> {
        match self.open_nodes.pop().filter(|_| self.import.node_name.is_some()) {
            Some(Node { name: None, .. }) => return Err(self.node_keys.lacking("node")),
            named => self.nodes.named.extend(named),
        }
        Ok(())
    }

    /// Fills in the defaults of the open edge, checks its cost, and adds it.
    fn end_edge(&mut self) -> Result<(), Fault> {
        if let Some(id) = self.edge.tag_id.take() {
            self.edge_id.take_default("id", &id);
        }
        for (name, default) in &self.defaults {
            if self.edge.cost.is_none() && self.may_be_the_cost(name) {
                self.edge.take(self.import, &self.rules, name, default)?;
            }
            self.second_cost.take_default(name, default);
            self.edge_id.take_default(name, default);
        }
        let Edge { ends, line, cost, possible_costs, .. } = &mut self.edge;
        if !possible_costs.is_empty() {
            return Err(unexplained(&Vec::from_iter(possible_costs.iter().map(String::as_bytes))));
        } else if cost.is_none() && self.import.cost.is_some() {
            return Err(self.edge_keys.lacking("edge"));
        }
        self.edge_keys.has_wanted = true;
        let mut numbers = [0; 2];
        for (number, id) in numbers.iter_mut().zip(ends) {
            *number = self.edges.number(&Name::from(&**id), *line)?;
            self.nodes.mention(*number, id, *line);
        }
        self.edges.add_numbered(numbers, cost.take(), *line);
        if self.import.second_cost.is_some() {
            let cost = self.second_cost.finish(self.edges.last_row_has_edge())?;
            let mark = self.import.dialect.decimal_mark;
            self.edges.take_second_cost(Value::Written(cost.as_bytes(), mark), *line)?;
        }
        if self.import.edge_id.is_some() {
            let id = self.edge_id.finish(self.edges.last_row_has_edge())?;
            self.edges.take_id(Value::Written(id.as_bytes(), None))?;
        }
        Ok(())
    }

    /// Checks the nodes, settles the direction, and makes the graph.
    fn finish(mut self, mut source: XmlSource) -> Result<Network> {
        let import = self.import;
        if !self.open.is_empty() || !self.has_graph {
            let cause = "the file ends before a whole graph of GraphML";
            let last = source.line().max(2) - 1;
            return Err(source.text.error(last, cause.into()));
        }
        let locate = |line, fault| source.text.error(line, fault);
        let located = |(line, fault)| locate(line, fault);
        if self.nodes.count > 0 || import.node_name.is_some() {
            self.nodes.require_declared().map_err(located)?;
        }
        if import.node_name.is_some() {
            self.nodes.rename(&mut self.edges, import.nodes.clone()).map_err(located)?;
        }
        let has = |direction| self.directions.contains(&direction);
        let directed = if import.directed == Some(false) {
            Some(false)
        } else if has(Some(false)) && !has(Some(true)) && !has(None) {
            import.refuse_directed(source.text.name(), "an undirected graph")?;
            Some(false)
        } else {
            // In a graph with both kinds of edge, each undirected edge becomes two arcs.
            let two_way = self
                .directions
                .iter()
                .enumerate()
                .filter(|&(_, &directed)| directed == Some(false));
            two_way.for_each(|(edge, _)| self.edges.add_reverse(edge));
            if has(None) { import.directed } else { Some(true) }
        };
        let network = self.edges.finish(directed, import.decimals, locate)?;
        if u64::from(network.nodes()) < self.nodes.count {
            let name = source.text.name();
            return Err(Error::BadGraph(format!("two nodes of {name} have one id, or one number")));
        }
        Ok(network)
    }
}

impl Edge {
    /// Takes one attribute of the edge. If the user has named a cost, the caller passes only that
    /// attribute. Otherwise the attribute is noted if it may be a cost.
    fn take(
        &mut self,
        import: &Import,
        rules: &RowRules,
        name: &str,
        value: &str,
    ) -> Result<(), Fault> {
        let value = value.trim().as_bytes();
        if import.cost.is_some() {
            let cost = rules.cost(Value::Written(value, import.dialect.decimal_mark))?;
            if self.cost.replace(cost).is_some() {
                return Err("this edge has two costs".into());
            }
        } else if may_be_cost(name.as_bytes(), value) {
            self.possible_costs.push(name.to_owned());
        }
        Ok(())
    }
}

/// Whether the value of `edgedefault` or `directed` means directed. It is `None` if it is empty.
fn direction(word: &str) -> Result<Option<bool>, Fault> {
    match word {
        "" => Ok(None),
        "directed" | "true" | "1" => Ok(Some(true)),
        "undirected" | "false" | "0" => Ok(Some(false)),
        _ => Err(Fault::about(word.as_bytes(), "is no direction")),
    }
}
