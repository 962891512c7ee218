//! Reads GraphML as a stream. A node's name is its `id`.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::cost::{Exact, Flaws, lacks_cost, may_be_costs};
use super::format::to_convert;
use super::{Edges, Import};
use crate::error::{Error, Result, quoted};
use crate::graph::{Name, Network};
use crate::rows::{Fault, Text, is_number};

/// The longest tag or text, and the most elements within each other.
const EVENT_LIMIT: usize = 64 << 20;
const DEPTH_LIMIT: usize = 1000;

/// An element that is open.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Root,
    Key,
    /// With whether its edges are directed, if it says.
    Graph(Option<bool>),
    Node,
    Edge,
    /// The `data` or the `default` of a key that is looked at.
    Value,
    Other,
}

/// An attribute of the edges.
struct Key {
    id: String,
    name: String,
}

#[derive(Default)]
struct Reader {
    edges: Edges,
    open: Vec<Element>,
    keys: Vec<Key>,
    /// The values of edges that have no `data`, by the places of their keys.
    defaults: Vec<(usize, String)>,
    /// The places of the keys that may hold costs, once the graph has begun. NetworkX writes one
    /// for each type of value.
    watched: Option<Vec<usize>>,
    /// The text of the open value.
    value: String,
    /// The open edge.
    ends: [String; 2],
    cost: Option<Exact>,
    line: u64,
    nodes: u64,
    /// For each edge, whether it is directed, if the file says.
    directions: Vec<Option<bool>>,
}

pub(super) fn read(import: &Import, text: Text) -> Result<Network> {
    let edges = import.nodes.clone().map_or_else(Edges::default, Edges::among);
    let mut reader = Reader { edges, ..Reader::default() };
    let mut xml = quick_xml::Reader::from_reader(Source { text, used: 0, unfinished: 0 });
    let mut buffer = Vec::new();
    loop {
        let is_in_value = reader.open.last() == Some(&Element::Value);
        xml.config_mut().trim_text_start = !is_in_value;
        buffer.clear();
        let event = xml.read_event_into(&mut buffer);
        let source = xml.get_mut();
        source.unfinished = 0;
        let taken = match event {
            Ok(Event::Start(tag)) => reader.start(import, &tag, source),
            Ok(Event::Empty(tag)) => {
                reader.start(import, &tag, source).and_then(|()| reader.end(import))
            }
            Ok(Event::End(_)) => reader.end(import),
            Ok(Event::Eof) => break,
            Ok(event) if is_in_value => reader.append(&event),
            Ok(_) => continue,
            Err(error) => Err(malformed(error)),
        };
        taken.map_err(|fault| source.error(fault))?;
        reader.edges.require_room()?;
    }
    reader.finish(import, xml.into_inner())
}

impl Reader {
    fn start(
        &mut self,
        import: &Import,
        tag: &BytesStart,
        source: &mut Source,
    ) -> Result<(), Fault> {
        use Element::*;
        let element = match (self.open.last(), tag.local_name().into_inner()) {
            (Some(Edge), "data") => {
                let [key] = attributes(tag, ["key"])?;
                let mut watched = self.watched.iter().flatten();
                if watched.any(|&it| self.keys[it].id == key) { Value } else { Other }
            }
            (Some(&Graph(default)), "edge") => {
                let [from, to, directed] = attributes(tag, ["source", "target", "directed"])?;
                self.ends
                    .iter_mut()
                    .zip([from, to])
                    .for_each(|(end, id)| id.trim().clone_into(end));
                self.directions.push(direction(&directed)?.or(default));
                self.line = source.line();
                Edge
            }
            (Some(Graph(_)), "node") => {
                let [id] = attributes(tag, ["id"])?;
                self.edges.number(&id.trim().into(), source.line())?;
                self.nodes += 1;
                Node
            }
            (Some(Graph(_)), "hyperedge") => return Err("a hyperedge is no edge".into()),
            (None | Some(Root), "graph" | "graphml") if self.watched.is_some() => {
                return Err("this is a second graph; keep one in each file".into());
            }
            (Some(Edge), "graph") => return Err("an edge holds a graph".into()),
            (Some(Root | Node), "graph") => {
                self.watch(import)?;
                Graph(direction(&attributes(tag, ["edgedefault"])?[0])?)
            }
            (Some(Root), "key") => match attributes(tag, ["id", "attr.name", "for"])? {
                [id, name, domain] if matches!(&*domain, "edge" | "all" | "") => {
                    let name = if name.is_empty() { id.clone() } else { name };
                    self.keys.push(self::Key { id: id.into(), name: name.into() });
                    Key
                }
                _ => Other,
            },
            (Some(Key), "default") => Value,
            (None, "graphml") => Root,
            (None, "gexf") => return Err(to_convert("GEXF", "read_gexf")),
            (None, root) => {
                return Err(Fault::about(
                    root.as_bytes(),
                    "is the root of this XML, so it is not GraphML",
                ));
            }
            _ if self.open.len() > DEPTH_LIMIT => {
                return Err(format!("over {DEPTH_LIMIT} elements lie within each other").into());
            }
            _ => Other,
        };
        self.open.push(element);
        Ok(())
    }

    /// Chooses the keys of the costs: those of the very name, or else in any case.
    fn watch(&mut self, import: &Import) -> Result<(), Fault> {
        let places = |is_it: &dyn Fn(&str) -> bool| {
            Vec::from_iter((0..self.keys.len()).filter(|&it| is_it(&self.keys[it].name)))
        };
        let watched = match &import.cost {
            Some(cost) => [places(&|it| it == cost), places(&|it| it.eq_ignore_ascii_case(cost))]
                .into_iter()
                .find(|places| !places.is_empty())
                .ok_or_else(|| lacks_cost(cost, self.names()))?,
            None => places(&|_| !import.unweighted),
        };
        self.defaults.retain(|(key, _)| watched.contains(key));
        self.watched = Some(watched);
        Ok(())
    }

    fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.keys.iter().map(|key| key.name.as_bytes())
    }

    /// Adds to the open value. An entity stays as it is written, which makes it no number.
    fn append(&mut self, event: &Event) -> Result<(), Fault> {
        match event {
            Event::Text(_) | Event::CData(_) => self.value.push_str(event),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(malformed)? {
                Some(sign) => self.value.push(sign),
                None => self.value.extend(["&", name, ";"]),
            },
            _ => {}
        }
        (self.value.len() <= EVENT_LIMIT).then_some(()).ok_or_else(|| TOO_LONG.into())
    }

    fn end(&mut self, import: &Import) -> Result<(), Fault> {
        match (self.open.pop(), self.open.last()) {
            (Some(Element::Value), Some(Element::Key)) => {
                self.defaults.push((self.keys.len() - 1, std::mem::take(&mut self.value)));
            }
            (Some(Element::Value), _) => {
                let cost = self.cost_in(&self.value, import)?;
                self.value.clear();
                if std::mem::replace(&mut self.cost, cost).is_some() {
                    return Err("this edge has two costs".into());
                }
            }
            (Some(Element::Edge), _) => {
                let mut cost = self.cost.take();
                for (_, default) in &self.defaults {
                    cost = if cost.is_none() { self.cost_in(default, import)? } else { cost };
                }
                if let (None, Some(name)) = (cost, &import.cost) {
                    return Err(format!("this edge has no {}", quoted(name.as_bytes())).into());
                }
                self.edges.add(
                    self.ends.each_ref().map(|it| Name::from(&**it)),
                    cost,
                    self.line,
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Where no cost was named, a number is refused, since it may be one.
    fn cost_in(&self, value: &str, import: &Import) -> Result<Option<Exact>, Fault> {
        let value = value.trim().as_bytes();
        match import.cost {
            Some(_) => Exact::read(value, import.dialect.decimal_mark, Flaws::Refused).map(Some),
            None if is_number(value) => Err(may_be_costs(self.names())),
            None => Ok(None),
        }
    }

    fn finish(mut self, import: &Import, mut source: Source) -> Result<Network> {
        if !self.open.is_empty() || self.watched.is_none() {
            let cause = "the file ends before a whole graph of GraphML";
            let last = source.line().max(2) - 1;
            return Err(source.text.error(last, cause.into()));
        }
        let has = |direction| self.directions.contains(&direction);
        let directed = if import.directed == Some(false) {
            Some(false)
        } else if has(Some(false)) && !has(Some(true)) && !has(None) {
            import.refuse_directed(source.text.name(), "an undirected graph")?;
            Some(false)
        } else {
            let two_way = self.directions.iter().enumerate().filter(|it| *it.1 == Some(false));
            two_way.for_each(|(edge, _)| self.edges.add_reverse(edge));
            if has(None) { import.directed } else { Some(true) }
        };
        let locate = |line, fault| source.text.error(line, fault);
        let network = self.edges.finish(directed, import.decimals, locate)?;
        if u64::from(network.nodes()) < self.nodes {
            let name = source.text.name();
            return Err(Error::BadGraph(format!("two nodes of {name} have one id, or one number")));
        }
        Ok(network)
    }
}

/// The values of these attributes, each empty if the tag lacks it. Only XML's own entities expand.
#[inline]
fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], Fault> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| malformed(error.into()))?;
        if let Some(place) = names.iter().position(|&name| name == attribute.key.0) {
            values[place] =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?;
        }
    }
    Ok(values)
}

fn direction(word: &str) -> Result<Option<bool>, Fault> {
    match word {
        "" => Ok(None),
        "directed" | "true" | "1" => Ok(Some(true)),
        "undirected" | "false" | "0" => Ok(Some(false)),
        _ => Err(Fault::about(word.as_bytes(), "is no direction")),
    }
}

#[cold]
fn malformed(error: quick_xml::Error) -> Fault {
    match error {
        quick_xml::Error::Io(error) => error.to_string().into(),
        quick_xml::Error::Encoding(_) => "this is not UTF-8; save the file as UTF-8".into(),
        error => {
            let cause = std::error::Error::source(&error).unwrap_or(&error).to_string();
            format!("the XML cannot be read: {}", quoted(cause.as_bytes())).into()
        }
    }
}

const TOO_LONG: &str = "a tag or a text is longer than the limit of 64 MiB";

/// Text for the parser, whose lines are counted only when one is asked for.
struct Source {
    text: Text,
    /// How much of the text in hand the parser has had, and how much for its next event.
    used: usize,
    unfinished: usize,
}

impl Source {
    fn line(&mut self) -> u64 {
        self.text.take(std::mem::take(&mut self.used));
        self.text.line()
    }

    fn error(&mut self, fault: Fault) -> Error {
        let line = self.line();
        self.text.error(line, fault)
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.line();
        let failed = |error: Error| io::Error::other(error.worded(ToString::to_string));
        while self.text.rest().is_empty() && self.text.read_more().map_err(failed)? {}
        self.unfinished += self.text.rest().len();
        (self.unfinished <= EVENT_LIMIT).then_some(()).ok_or_else(|| io::Error::other(TOO_LONG))
    }
}

impl BufRead for Source {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.text.rest().len() {
            self.refill()?;
        }
        Ok(&self.text.rest()[self.used..])
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.used += len;
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&len| self.consume(len))
    }
}
